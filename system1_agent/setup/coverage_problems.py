"""Asks a real arbiter how fast it would go each way, were all that the sensors see clear."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from ..arbitration.arbiter import Arbiter
from ..arbitration.safety.envelope import TICK
from ..settings import Settings
from ..settings.robot import DriveType
from ..vocabulary import (
    Authority,
    Command,
    Decision,
    Finding,
    Input,
    Judgment,
    Mode,
    Odometry,
    Pose,
    Problem,
    Sense,
    Status,
    Velocity,
)
from .guard_problems import guard_problems
from .sensor_check import SensorCheck

TRIAL_STEPS = 120
NEARLY = 0.8  # the share of its top speed above which the sensors all but suffice
_SEEING = (Sense.RANGE, Sense.DEPTH, Sense.VISION, Sense.FLOOR)
_WAYS = {"forward": (1, 0), "backward": (-1, 0), "to the left": (0, 1), "to the right": (0, -1)}


def coverage_problems(
    settings: Settings, checks: list[SensorCheck], has_odometry: bool
) -> Iterator[Problem]:
    robot = settings.robot
    senses = {
        check.name: check.judgments[-1].sense
        for check in checks
        if check.judgments and check.sensor.sense != Sense.LABEL
    }
    unguarded = list(guard_problems(settings, senses))
    yield from unguarded
    if any(problem.unfit for problem in unguarded):
        return
    checks = [check for check in checks if check.sensor.authority is Authority.STOP]
    clear = {check.name: _cleared(check) for check in checks if check.sensor.sense != Sense.LABEL}
    seeing = {name: one for name, one in clear.items() if one and one.sense in _SEEING}
    if any(c.sensor.sense in _SEEING and not clear[c.name] for c in checks):
        return  # what a sensor covers is known only once it works
    ages = {check.name: check.oldest_evidence for check in checks}
    ways = list(_WAYS.items())[: 4 if robot.drive is DriveType.OMNIDIRECTIONAL else 2]
    for way, (x, y) in ways:
        wanted = Velocity(x * robot.max_speed, y * robot.max_speed)
        decision = _trial(settings, seeing, ages, wanted, has_odometry)
        speed = math.floor(decision.allowed.speed * 100) / 100
        if not decision.rule.endswith("_coverage"):
            continue
        if decision.sensor:
            symptom = (
                f"the sensors could not stop it from {robot.max_speed:g} m/s {way}: "
                f"{decision.reason}, so it is held to {speed:g} m/s"
            )
            remedy = f"set max_speed: {speed:g}, or let that sensor look further or more often"
            is_unfit = x > 0 and speed < NEARLY * robot.max_speed
            yield Problem("max_speed", symptom, remedy, is_unfit)
        else:
            symptom = f"{way}, {decision.reason}, so it may go there blind at {speed:g} m/s"
            remedy = "add a sensor" + (", or forbid it with blind_speed: 0" if x <= 0 else "")
            if speed or x > 0:
                yield Problem("coverage", symptom, remedy, unfit=x > 0)


def _cleared(check: SensorCheck) -> Judgment | None:
    """The sensor's judgment as it would be in an empty room; None if it gave none."""
    working = [each for each in check.judgments if each.status is Status.OK and each.sectors]
    if not working:
        return None
    judgment, sight = working[-1], check.record.sight(check.sensor, check.topic.first)
    is_placed = judgment.sense is Sense.FLOOR
    sectors = tuple(
        sector._replace(
            finding=Finding.FREE, confidence=1.0, distance=sector.distance if is_placed else sight
        )
        if sector.width
        else sector
        for sector in judgment.sectors
    )
    return replace(judgment, label="free", confidence=1.0, sectors=sectors, unchanged_for=0.0)


def _trial(
    settings: Settings,
    judgments: dict[str, Judgment],
    ages: dict[str, float],
    wanted: Velocity,
    has_odometry: bool,
) -> Decision:
    if not judgments:
        allowed = wanted.scaled(min(settings.robot.blind_speed / wanted.speed, 1.0))
        blind = Arbiter(settings).decision
        return replace(blind, allowed=allowed, rule="obstacle_coverage", reason="no sensor looks")
    sensors = {name: replace(settings.sensors[name], timeout=60.0) for name in judgments}
    robot = replace(settings.robot, acceleration=20.0)
    arbiter = Arbiter(replace(settings, mode=Mode.OBSERVE, robot=robot, sensors=sensors))
    x = y = 0.0
    for step in range(TRIAL_STEPS):
        now, moving = 100 + step * TICK, arbiter.decision.allowed
        x, y = x + moving.x * TICK, y + moving.y * TICK
        inputs: list[Input] = [Odometry(now, Pose(x, y), moving)] if has_odometry else []
        inputs += [replace(j, captured=now - ages[n], valid_for=60.0) for n, j in judgments.items()]
        arbiter.step(now, [*inputs, Command(wanted)])
    return arbiter.decision
