"""All the checks of a live robot against its robot file."""

from __future__ import annotations

from collections.abc import Callable

from ..perception.sensor_type import type_of
from ..settings import Settings
from ..vocabulary import Problem, TopicSample
from .command_problems import clock_problems, command_problems, odometry_problems
from .coverage_problems import coverage_problems
from .graph_sample import GraphSample
from .planner_problems import planner_problem
from .sensor_check import SensorCheck


def needed_topics(settings: Settings, heard: GraphSample) -> list[TopicSample]:
    names = [
        name for sensor in settings.sensors.values() for name in type_of(sensor).topics(sensor)
    ]
    return [heard.topic(name) for name in (*names, "odom")]


def find_problems(
    settings: Settings, heard: GraphSample, progress: Callable[[str], None] = lambda _: None
) -> list[Problem]:
    """Those that make the robot unfit come first."""
    checks = [SensorCheck(name, settings, heard) for name in settings.sensors]
    about_odometry = list(odometry_problems(heard))
    problems = [
        *clock_problems(settings, heard),
        *(problem for check in checks for problem in check.problems),
        *coverage_problems(settings, checks, has_odometry=not about_odometry),
        *command_problems(settings, heard),
        *about_odometry,
    ]
    if settings.planner.runs_here:
        progress(f"Asking {settings.planner.model}")
    if problem := planner_problem(settings.planner, heard):
        problems.append(problem)
    return sorted(problems, key=lambda problem: not problem.unfit)
