"""Short, bounded manoeuvres. A skill only wants a velocity; the rules decide what is sent."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

from ...vocabulary import Skill, Velocity, Word
from ..safety.envelope import Envelope
from ..world.geometry import FixedPose

WAIT = 1.0
CREEP = 0.3
BACK_UP, LEAST_BACK_UP = 0.25, 0.06
TURN_RATE, TURN_GAIN, LEAST_TURN_RATE = 1.2, 3.0, 0.3
ALIGNED = 0.04
GIVE_UP = 1.5  # s for which a leg may be stopped by the rules


class Ending(Word):
    COMPLETED = "completed"
    STOPPED = "stopped"  # by a rule
    STALLED = "stalled"
    INTERRUPTED = "interrupted"


class WaitLeg(NamedTuple):
    duration: float


class TurnLeg(NamedTuple):
    angle: float
    share: float = 1.0  # of the usual rate


class StraightLeg(NamedTuple):
    distance: float  # negative for backwards
    speed: float


Leg = WaitLeg | TurnLeg | StraightLeg


def legs_of(skill: Skill, envelope: Envelope) -> list[Leg]:
    robot = envelope.robot
    side = -1 if skill in (Skill.TURN_RIGHT, Skill.GO_ROUND_RIGHT) else 1
    match skill:
        case Skill.CREEP:
            return [StraightLeg(CREEP, robot.creep_speed)]
        case Skill.BACK_UP:
            return [StraightLeg(-BACK_UP, robot.slow_speed)]
        case Skill.TURN_LEFT | Skill.TURN_RIGHT:
            return [TurnLeg(side * math.pi / 2)]
        case Skill.GO_ROUND_LEFT | Skill.GO_ROUND_RIGHT:
            # Out, along, and back to the old line and heading.
            offset = envelope.footprint.reach + 0.3
            out, back, speed = math.pi / 2, 0.85, robot.wander_speed
            return [
                *(TurnLeg(side * out), StraightLeg(offset, speed)),
                *(TurnLeg(-side * out), StraightLeg(offset + 0.35, speed)),
                *(TurnLeg(-side * back), StraightLeg(offset / math.sin(back), speed)),
                TurnLeg(side * back),
            ]
    return [WaitLeg(WAIT)]


def turn_rate(error: float, envelope: Envelope, share: float = 1.0) -> float:
    """Toward a heading, and never so slowly that the wheels stay inside their deadband."""
    robot = envelope.robot
    least = max(LEAST_TURN_RATE, envelope.least_turn_rate)
    most = share * min(TURN_RATE, robot.max_turn_rate)
    rate = min(max(min(TURN_GAIN * abs(error), most), least), robot.max_turn_rate)
    return math.copysign(rate, error)


@dataclass
class Manoeuvre:
    """Legs, run one after another. `outcome` is empty until it ends."""

    name: str
    legs: list[Leg]
    start: FixedPose
    overrules_camera: bool = False
    outcome: str = ""
    ending: Ending | None = None
    _heading: float = 0.0
    _began: tuple[float, FixedPose] | None = None  # the present leg
    _moving_at: float = 0.0
    _most_reverse: float = 0.0

    @classmethod
    def begin(cls, name: str, legs: list[Leg], start: FixedPose) -> Manoeuvre:
        return cls(name, legs, start, _heading=start.yaw)

    @property
    def reverses(self) -> bool:
        return (
            bool(self.legs) and isinstance(self.legs[0], StraightLeg) and self.legs[0].distance < 0
        )

    @property
    def has_begun(self) -> bool:
        return self._began is not None

    def end(self, ending: Ending, outcome: str) -> None:
        self.legs, self.ending, self.outcome = [], ending, outcome

    def wanted(
        self, now: float, pose: FixedPose, envelope: Envelope, crossed: float, stopped_by: str
    ) -> Velocity:
        """`crossed` is how far it may reverse, `stopped_by` why the last decision was a stop."""
        while self.legs:
            if self._began is None:
                self._began, self._moving_at, self._most_reverse = (now, pose), now, crossed
            if not stopped_by:
                self._moving_at = now
            velocity, allowance = self._follow(self.legs[0], now, pose, envelope)
            if velocity is None:
                self.legs, self._began = self.legs[1:], None
            elif now - self._moving_at > GIVE_UP:
                self.end(Ending.STOPPED, f"was stopped: {stopped_by}")
            elif now - self._began[0] > allowance:
                self.end(Ending.STALLED, "made no progress")
            else:
                return velocity
        if not self.outcome:
            self.end(Ending.COMPLETED, "was completed")
        return Velocity()

    def _follow(
        self, leg: Leg, now: float, pose: FixedPose, envelope: Envelope
    ) -> tuple[Velocity | None, float]:
        """The velocity, or None once the leg is over, and the time that the leg may take."""
        assert self._began
        began, start = self._began
        if isinstance(leg, WaitLeg):
            return (Velocity() if now - began < leg.duration else None), math.inf
        if isinstance(leg, TurnLeg):
            error = self._heading + leg.angle - pose.yaw
            if error * math.copysign(1, leg.angle) < ALIGNED:
                self._heading += leg.angle
                return None, 0.0
            rate = turn_rate(error, envelope, leg.share)
            return Velocity(turn=rate), 3 + abs(leg.angle) / LEAST_TURN_RATE
        sign = math.copysign(1, leg.distance)
        length = min(-leg.distance, self._most_reverse) if sign < 0 else leg.distance
        left = (
            length - sign * ((pose.position - start.position) * cmath.rect(1, -self._heading)).real
        )
        # Brakes toward the leg's end, so that a creep of 0.3 m is not longer than that.
        ending = envelope.speed_within(left, 0.0, measured=True)
        if ending < envelope.least_speed:
            return None, 0.0
        speed = min(max(leg.speed, envelope.least_speed), ending, envelope.robot.max_speed)
        correction = max(-1.0, min(1.0, 5 * (self._heading - pose.yaw))) * speed
        allowance = 3 + 1.5 * length / min(leg.speed, envelope.robot.creep_speed)
        return Velocity(sign * speed, 0.0, correction), allowance
