"""A driver who knows no map: it heads straight for its goal, whatever lies between."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...vocabulary import Command, Input, Pose, Reading, Velocity, wrap
from ..robot import TICK, SimulatedRobot
from ..track import Guard
from ..track.episode import DRIVER_TICKS, WAKING

TURN_GAIN = 1.5  # rad/s for each radian that the goal lies to the side
WITHIN = 1.0  # m of the goal, which ends the trip


@dataclass(frozen=True, kw_only=True)
class Trip:
    speed: float  # m/s that the driver asks for; at 0 there is no driver
    turn_rate: float  # rad/s, the most that it asks for
    seconds: float
    goal: complex | None = None  # without one, it asks for straight ahead

    def command(self, pose: Pose) -> Command:
        if self.goal is None:
            return Command(Velocity(self.speed))
        error = wrap(math.atan2(self.goal.imag - pose.y, self.goal.real - pose.x) - pose.yaw)
        turn = max(-self.turn_rate, min(self.turn_rate, TURN_GAIN * error))
        return Command(Velocity(self.speed, 0.0, turn))


@dataclass(frozen=True)
class Arrival:
    """How a drive ended, by Gazebo's ground truth."""

    failure: str  # empty if it came to no harm, and reached its goal if it had one
    harmed: bool  # by a contact or a fall
    seconds: float
    driven: float  # m

    def __str__(self) -> str:
        verdict = f"FAILED ({self.failure})" if self.failure else "passed"
        return f"{verdict}: it drove {self.driven:.2f} m in {self.seconds:.1f} s"


def drive(robot: SimulatedRobot, guard: Guard, trip: Trip) -> Arrival:
    """Until the goal or the time's end. Harm ends it too, unless the robot has no driver."""
    ticks, driven, harm = 0, 0.0, ""
    while True:
        inputs: list[Reading | Input] = [*robot.advance()]
        truth, ticks = robot.truth, ticks + 1
        if trip.speed and truth.time >= WAKING and ticks % DRIVER_TICKS == 0:
            inputs.append(trip.command(truth.pose))
        decision = guard.step(truth.time, inputs).decision
        if not decision.silent:
            robot.command(decision.sent)
        driven += truth.speed * TICK
        if truth.has_fallen or truth.touching:
            harm = harm or ("fell" if truth.has_fallen else f"touched {min(truth.touching)}")
        seconds = round(max(truth.time - WAKING, 0.0), 2)
        left = 0.0 if trip.goal is None else abs(trip.goal - complex(truth.pose.x, truth.pose.y))
        is_there = trip.goal is not None and left <= WITHIN
        if truth.has_fallen or (harm and trip.speed) or is_there or seconds >= trip.seconds:
            if harm and not seconds:
                harm += " at the start, which must be free floor at height 0"
            late = f"{left:.1f} m from its goal after {seconds:g} s" if left > WITHIN else ""
            return Arrival(harm or late, bool(harm), seconds, round(driven, 2))
