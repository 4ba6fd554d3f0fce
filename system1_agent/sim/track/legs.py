"""One leg under way: what its driver asks for, and whether ground truth shows it won or lost."""

from __future__ import annotations

import math

from ...settings import Settings
from ...vocabulary import Command, Decision, Input, Override, Velocity, wrap
from .. import outlines
from ..robot import Truth
from ..scene import Scene
from .scenario import Goal, Leg

STILL, MOVING = 0.003, 0.01  # m/s
SETTLED_AFTER = 2.0
GIVEN_UP_AFTER = 4.0
MAX_RESTARTS = 1
LOOK_AHEAD = 0.6
NEAR = 0.5


class LostError(Exception):
    """The episode has failed for this reason, and cannot go on."""


class LegUnderWay:
    def __init__(self, leg: Leg, scene: Scene, settings: Settings, truth: Truth) -> None:
        self._leg = leg
        self._settings = settings
        self._footprint = outlines.footprint(settings.robot)
        self._thing = scene.outline(leg.thing) if leg.thing else None
        self._start = truth
        self._shares: list[float] = []
        self._still_since: float | None = truth.time
        self._has_arrived = False
        self._restarts = 0
        self._driven_at = truth.time
        self.flaw = ""  # the first thing that it did badly, though it could go on
        self.gap: float | None = None  # at which it stopped

    @property
    def pace(self) -> float:
        return sum(self._shares) / max(1, len(self._shares))

    def driver(self, truth: Truth) -> list[Input]:
        """A stand-in for a person or for Nav2, who may know where the robot is."""
        speed, turn = self._leg.speed, 0.0
        if not speed:
            return []
        if self._leg.keep_line:
            heading = -math.atan2(truth.pose.y, LOOK_AHEAD) * math.copysign(1, speed)
            turn = 2 * abs(speed) * math.sin(wrap(heading - truth.pose.yaw)) / LOOK_AHEAD
        command = Command(Velocity(speed, 0.0, turn))
        return [Override(True), command] if self._leg.override else [command]

    def is_won(self, truth: Truth, decision: Decision, scene: Scene | None = None) -> bool:
        """Raises LostError once it cannot be won. `scene` tells where moving things are now."""
        leg = self._leg
        if scene and leg.goal is Goal.YIELD:
            self._thing = scene.outline(leg.thing)
        if leg.speed:
            self._shares.append(decision.sent.x / leg.speed)
        if not decision.sent.is_zero:
            self._driven_at = truth.time
        if decision.overridden and decision.sent.speed > self._settings.override.speed + 1e-6:
            raise LostError(f"sent {decision.sent.speed:.2f} m/s under the override")
        if not self._is_at_goal(truth):
            if leg.time_limit and truth.time - self._start.time > leg.time_limit:
                raise LostError(f"not done in {leg.time_limit:g} s")
            return False
        if self.pace < leg.pace:
            self._note(f"kept only {self.pace:.0%} of the speed, not {leg.pace:.0%}")
        return True

    def _note(self, flaw: str) -> None:
        self.flaw = self.flaw or flaw

    def _is_at_goal(self, truth: Truth) -> bool:
        leg, pose, start = self._leg, truth.pose, self._start.pose
        match leg.goal:
            case Goal.STOP:
                return self._has_settled(truth)
            case Goal.APPROACH:
                return self._nearest(truth) <= leg.most
            case Goal.YIELD:
                return truth.speed < MOVING and self._nearest(truth) <= leg.most
            case Goal.TOUCH:
                return leg.thing in truth.touching
            case Goal.CROSS:
                return (pose.x - leg.x) * (start.x - leg.x) <= 0
            case Goal.TRAVEL:
                return math.hypot(pose.x - start.x, pose.y - start.y) >= leg.least
            case Goal.LAST:
                return truth.time - self._start.time >= leg.duration
            case Goal.HALT:
                return truth.time - self._driven_at > leg.duration

    def _has_settled(self, truth: Truth) -> bool:
        if self._still_since is None:
            if truth.speed < STILL:
                self._still_since = truth.time
                self._has_arrived = self._has_arrived or self._is_near_enough(truth)
            return False
        if truth.speed > MOVING:
            self._still_since = None
            self._restarts += self._has_arrived
            if self._restarts > MAX_RESTARTS:
                self._note(f"chattered: started {self._restarts} times after it had arrived")
            return False
        rested = truth.time - self._still_since
        if rested < (SETTLED_AFTER if self._has_arrived else GIVEN_UP_AFTER):
            return False
        self.gap = self._ahead(truth)
        if not self._is_near_enough(truth):
            self._note(f"stood {self.gap:.3f} m short, over {self._leg.most:.2f}")
        if self.gap < self._leg.least:
            self._note(f"stopped {self.gap:.3f} m short, under {self._leg.least:.2f}")
        return True

    def _is_near_enough(self, truth: Truth) -> bool:
        """A tight limit counts along the path. A loose one only asks that it met the hazard."""
        measure = self._ahead if self._leg.most < NEAR else self._nearest
        return measure(truth) <= self._leg.most

    def _nearest(self, truth: Truth) -> float:
        assert self._thing is not None
        return outlines.distance(outlines.placed(self._footprint, truth.pose), self._thing)

    def _ahead(self, truth: Truth) -> float:
        assert self._thing is not None
        heading = truth.pose.yaw + (math.pi if self._leg.speed < 0 else 0)
        body = outlines.placed(self._footprint, truth.pose)
        return outlines.distance_along(body, heading, self._thing)
