"""All the checks of a live robot against its robot file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..perception.sensor_type import sensor_types, type_of
from ..recording.latch_file import LatchFile
from ..recording.storage import storage_folder
from ..settings import Settings
from ..vocabulary import Problem, TopicSample
from .command_problems import clock_problems, command_problems, odometry_problems
from .coverage_problems import coverage_problems, standing_problems
from .graph_sample import GraphSample
from .load import Load, measure_load
from .nav2 import nav2_problems
from .planner_problems import planner_problem
from .sensor_check import SensorCheck


def needed_topics(settings: Settings, heard: GraphSample) -> list[TopicSample]:
    names = [
        name for sensor in settings.sensors.values() for name in type_of(sensor).topics(sensor)
    ]
    lenses = [type_of(sensor).lens_topic(sensor) for sensor in settings.sensors.values()]
    return [heard.topic(name) for name in (*names, *lenses, "odom", "cmd_vel_in") if name]


class Checkup(NamedTuple):
    problems: list[Problem]  # those that make the robot unfit come first
    load: Load


def check_robot(
    settings: Settings, heard: GraphSample, progress: Callable[[str], None] = lambda _: None
) -> Checkup:
    checks = [SensorCheck(name, settings, heard) for name in settings.sensors]
    load = measure_load(settings, checks, heard.listening_share)
    about_odometry = list(odometry_problems(heard))
    problems = [
        *clock_problems(settings, heard),
        *(problem for check in checks for problem in check.problems),
        *_unused_sensors(settings, heard),
        *coverage_problems(settings, checks, has_odometry=not about_odometry),
        *command_problems(settings, heard),
        *nav2_problems(settings, heard.nav2),
        *about_odometry,
        *load.problems(),
        *_storage_problems(settings, heard),
    ]
    if not any(problem.unfit for problem in problems):
        problems += standing_problems(settings, checks, has_odometry=not about_odometry)
    if settings.planner.runs_here:
        progress(f"Asking {settings.planner.model}")
    if problem := planner_problem(settings.planner, heard):
        problems.append(problem)
    return Checkup(sorted(problems, key=lambda problem: not problem.unfit), load)


def _storage_problems(settings: Settings, heard: GraphSample) -> Iterator[Problem]:
    latches = LatchFile(storage_folder(settings, heard.namespace))
    latches.try_out()
    if latches.fault:
        symptom = f"{latches.fault}, so it would start with an emergency stop"
        yield Problem("storage", symptom, "set storage.directory to a folder that can be written")


def _unused_sensors(settings: Settings, heard: GraphSample) -> Iterator[Problem]:
    used = {sensor.type for sensor in settings.sensors.values()}
    for word, record in sensor_types().items():
        for topic in heard.of_type(record.messages) if record.is_essential else ():
            if topic.publishers and word not in used:
                remedy = f"add a sensor with type: {word} and topic: {heard.relative(topic.name)}"
                yield Problem("sensors", f"the robot file ignores {topic.name}", remedy)
