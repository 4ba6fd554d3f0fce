"""Asks a real arbiter what it would make of a command, given what the sensors say."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..arbitration.arbiter import Arbiter
from ..arbitration.safety.envelope import TICK
from ..settings import Settings
from ..settings.robot import DriveType, RobotSettings
from ..vocabulary import Command, Decision, Input, Judgment, Mode, Odometry, Pose, Velocity

STEPS = 120
_WAYS = {"forward": (1, 0), "backward": (-1, 0), "to the left": (0, 1), "to the right": (0, -1)}


def ways_of(robot: RobotSettings) -> Iterator[tuple[str, Velocity]]:
    """Each direction in which it can drive, at its top speed."""
    for way, (x, y) in _WAYS.items():
        if x or robot.drive is DriveType.OMNIDIRECTIONAL:
            yield way, Velocity(x * robot.max_speed, y * robot.max_speed)


def trial(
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
