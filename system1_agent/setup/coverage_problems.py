"""Whether the robot would move each way as it stands, and how fast if all in view were clear."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from ..settings import Settings
from ..settings.robot import DriveType
from ..vocabulary import Action, Authority, Finding, Judgment, Problem, Sense, Status, Velocity
from .guard_problems import SEEING, guard_problems
from .sensor_check import SensorCheck
from .trial import trial, ways_of

NEARLY = 0.8  # the share of its top speed above which the sensors all but suffice
FIRST_STEPS = 2
_NO_DROPS = "if it can reach no stairs or ledge, set robot.no_drops: true"
_OPEN_FLOOR = "stand it on open floor; if nothing is there, correct that sensor's mount or its view"


def standing_problems(
    settings: Settings, checks: list[SensorCheck], has_odometry: bool
) -> Iterator[Problem]:
    robot = settings.robot
    said = [(check.judgments[-1], check.oldest_evidence) for check in checks if check.judgments]
    ways = [(f"drive {way}", wanted) for way, wanted in ways_of(robot)]
    ways += [("turn", Velocity(turn=robot.max_turn_rate))] * (robot.drive is not DriveType.CAR_LIKE)
    for way, wanted in ways:
        decision = trial(settings, said, wanted, has_odometry, FIRST_STEPS)
        is_forbidden = decision.rule.endswith("_coverage") and not robot.blind_speed
        if decision.action is Action.STOP and (wanted.x > 0 or not is_forbidden):
            remedy = _NO_DROPS if decision.rule == "drop_coverage" else _OPEN_FLOOR
            symptom = f"as it stands, it would not {way}: {decision.reason}"
            yield Problem(decision.sensor or "arbiter", symptom, remedy, unfit=wanted.x > 0)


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
    if any(c.sensor.sense in SEEING and not clear[c.name] for c in checks):
        return  # what a sensor covers is known only once it works
    ages = {check.name: check.oldest_evidence for check in checks}
    seeing = [(one, ages[name]) for name, one in clear.items() if one and one.sense in SEEING]
    for way, wanted in ways_of(robot):
        decision, x = trial(settings, seeing, wanted, has_odometry), wanted.x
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
