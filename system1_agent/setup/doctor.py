"""All the checks of a live robot against its robot file."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..deliberation.deciders.case_prompt import Background, case_request
from ..deliberation.planner.planner import Planner
from ..deliberation.planner.request import PlannerError
from ..perception.sensor_type import sensor_types, type_of
from ..recording.latch_file import LatchFile
from ..recording.storage import storage_folder
from ..settings import Settings
from ..settings.planner import Backend, PlannerSettings
from ..vocabulary import Case, CaseKind, Mode, Problem, Skill, TopicSample, warning
from .command_problems import clock_problems, command_problems, odometry_problems
from .coverage_problems import coverage_problems, standing_problems
from .graph_sample import GraphSample
from .load import Load, measure_load
from .nav2 import nav2_problems
from .sensor_check import SensorCheck

LOAD_PATIENCE = 120.0
_CASE = Case(
    id="doctor",
    kind=CaseKind.DOUBT,
    opened=0.0,
    mode=Mode.GUARD,
    summary="the camera is unsure of something 0.5 m ahead",
    answers=(Skill.WAIT.value, Skill.CREEP.value, Skill.ASK_OPERATOR.value),
)


def needed_topics(settings: Settings, heard: GraphSample) -> list[TopicSample]:
    names = ["odom", "cmd_vel_in"]
    for sensor in settings.sensors.values():
        names += [*type_of(sensor).topics(sensor), type_of(sensor).lens_topic(sensor)]
    return [heard.topic(name) for name in names if name]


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
    if problem := _planner_problem(settings.planner, heard):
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


def _planner_problem(settings: PlannerSettings, heard: GraphSample) -> Problem | None:
    """Puts one case to it. Its faults are warnings, since the fallback then decides."""
    if settings.backend == Backend.REMOTE:
        if heard.topic(f"{settings.action}/_action/status").publishers:
            return None
        return warning("planner", f"nothing serves {settings.action}", "start planner.launch.py")
    try:
        if settings.backend != Backend.NONE:
            asyncio.run(_ask(settings))
    except asyncio.TimeoutError:
        return warning("planner", f"{settings.model} is still loading", "use a smaller model")
    except PlannerError as error:
        symptom, _, remedy = str(error).partition("; ")
        slow = "use a smaller model or a faster machine, or raise planner.deadline"
        return warning("planner", symptom, remedy or slow)
    return None


async def _ask(settings: PlannerSettings) -> None:
    planner = Planner(settings)
    await asyncio.wait_for(planner.warm_up(), LOAD_PATIENCE)
    if not planner.is_warm:
        raise PlannerError(planner.outage)
    await planner.consult(case_request(_CASE, Background(), settings.deadline), lambda _: None)
