"""What the sensors leave unguarded, and what a real arbiter would let the robot do with them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..arbitration.arbiter import Arbiter
from ..arbitration.safety.envelope import TICK
from ..settings import Settings
from ..settings.robot import DriveType, RobotSettings
from ..vocabulary import (
    Action,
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
    warning,
)
from .sensor_check import SensorCheck

NEARLY = 0.8  # the share of its top speed above which the sensors all but suffice
STEPS, FIRST_STEPS = 120, 2
SEEING = (Sense.RANGE, Sense.DEPTH, Sense.VISION, Sense.FLOOR)
_WAYS = {"forward": (1, 0), "backward": (-1, 0), "to the left": (0, 1), "to the right": (0, -1)}
_NO_DROPS = "if it can reach no stairs or ledge, set robot.no_drops: true"
_OPEN_FLOOR = "stand it on open floor; if nothing is there, correct that sensor's mount or its view"


def guard_problems(
    settings: Settings, senses: Mapping[str, Sense] | None = None
) -> Iterator[Problem]:
    """`senses` are those that the sensors turned out to have, where the file cannot tell."""
    known = {name: sensor.sense for name, sensor in settings.sensors.items()} | dict(senses or {})
    seeing = {name: sense for name, sense in known.items() if sense in SEEING}
    weak = [name for name in seeing if settings.sensors[name].authority is not Authority.STOP]
    stopping = {sense for name, sense in seeing.items() if name not in weak}
    remedy = f"set authority: stop for {' and '.join(weak)}" if weak else "add a sensor"
    if weak and not stopping & {Sense.RANGE, Sense.DEPTH, Sense.VISION}:
        yield Problem("authority", "no sensor may stop the robot for an obstacle", remedy)
    at_rim = (s.feels_drops and s.authority is Authority.STOP for s in settings.sensors.values())
    if stopping & {Sense.FLOOR, Sense.DEPTH} or any(at_rim) or settings.robot.no_drops:
        return
    symptom = "nothing that may stop the robot watches for drops"
    if Sense.VISION in stopping:
        symptom = "only a camera watches for drops, and it can miss an edge"
    remedy = "keep it from stairs, or add a depth camera or a ranger that is pointed down"
    yield warning("drops", symptom, remedy)


def standing_problems(
    settings: Settings, checks: list[SensorCheck], has_odometry: bool
) -> Iterator[Problem]:
    """The directions in which it would not move, with what its sensors say now."""
    robot = settings.robot
    said = [(check.judgments[-1], check.oldest_evidence) for check in checks if check.judgments]
    ways = [(f"drive {way}", wanted) for way, wanted in _ways(robot)]
    ways += [("turn", Velocity(turn=robot.max_turn_rate))] * (robot.drive is not DriveType.CAR_LIKE)
    for way, wanted in ways:
        decision = _trial(settings, said, wanted, has_odometry, FIRST_STEPS)
        is_forbidden = decision.rule.endswith("_coverage") and not robot.blind_speed
        if decision.action is Action.STOP and (wanted.x > 0 or not is_forbidden):
            remedy = _NO_DROPS if decision.rule == "drop_coverage" else _OPEN_FLOOR
            symptom = f"as it stands, it would not {way}: {decision.reason}"
            yield Problem(decision.sensor or "arbiter", symptom, remedy, unfit=wanted.x > 0)


def coverage_problems(
    settings: Settings, checks: list[SensorCheck], has_odometry: bool
) -> Iterator[Problem]:
    """The directions in which it would be blind or slow, even if all in view were clear."""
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
    for way, wanted in _ways(robot):
        decision, x = _trial(settings, seeing, wanted, has_odometry), wanted.x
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


def _ways(robot: RobotSettings) -> Iterator[tuple[str, Velocity]]:
    """Each direction in which it can drive, at its top speed."""
    for way, (x, y) in _WAYS.items():
        if x or robot.drive is DriveType.OMNIDIRECTIONAL:
            yield way, Velocity(x * robot.max_speed, y * robot.max_speed)


def _trial(
    settings: Settings,
    judgments: Iterable[tuple[Judgment, float]],
    wanted: Velocity,
    has_odometry: bool,
    driven: int = STEPS,
) -> Decision:
    """Each judgment is repeated, with the age beside it. It drives for the last `driven` steps."""
    said = {judgment.sensor: (judgment, age) for judgment, age in judgments}
    changes: dict[str, object] = {"mode": Mode.OBSERVE.value, "estop.heartbeat": 0.0}
    changes["robot.acceleration"] = 20.0
    for name in settings.sensors:
        key, value = ("timeout", 60.0) if name in said else ("authority", "advise")
        changes[f"sensors.{name}.{key}"] = value
    arbiter, x, y = Arbiter(settings.changed(changes)), 0.0, 0.0
    for step in range(STEPS):
        now, moving = 100 + step * TICK, arbiter.decision.allowed
        x, y = x + moving.x * TICK, y + moving.y * TICK
        inputs: list[Input] = [Odometry(now, Pose(x, y), moving)] if has_odometry else []
        inputs += [replace(j, captured=now - age, valid_for=60.0) for j, age in said.values()]
        arbiter.step(now, [*inputs, Command(wanted if step >= STEPS - driven else Velocity())])
    return arbiter.decision
