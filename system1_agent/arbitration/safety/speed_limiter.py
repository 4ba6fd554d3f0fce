"""Turns a wanted velocity into an allowed one, and remembers what makes that smooth."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...settings.robot import DriveType
from ...vocabulary import Velocity
from ..world.hazards import points_of
from .hazard_checks import doubts, measured_obstacle
from .rules import Effect, Ruling, rulings
from .situation import Situation

RAMP_START = 0.05
FREEING_TURNS = 0.25, 0.5  # rad
STEERING_RADIUS, ASIDE = 1.0, 0.2  # m of an arc, and rad by which a drop lies off the heading
SAME_WAY = 0.7  # the cosine between two motions that count as alike


class LimitedVelocity(NamedTuple):
    allowed: Velocity
    found: list[Ruling]


@dataclass
class SpeedLimiter:
    doubted_since: dict[str, float] = field(default_factory=dict)
    _held: Velocity | None = None  # the motion that a hazard has stopped
    _ramp_from: tuple[float, float] = (-math.inf, 0.0)  # when, and from what speed

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def limit(
        self, situation: Situation, hurry: Callable[[float], None] | None = None
    ) -> LimitedVelocity:
        now, wanted = situation.now, situation.wanted
        since, speed = self._ramp_from
        ramp = max(speed, RAMP_START) + situation.settings.robot.acceleration * (now - since)
        situation = replace(situation, held=self._is_held(situation), ramp=ramp)
        limited = _scaled(situation, hurry)
        binding = next((r for r in limited.found if r.rule.name != "top_speed"), None)
        is_braking = binding is not None and binding.rule.effect is Effect.BRAKE
        if not wanted.is_zero:
            self._held = wanted if is_braking and limited.allowed.is_zero else None
        hardest = limited.found[0].rule.name if limited.allowed != wanted else ""
        if hardest not in ("", "ramp", "top_speed"):
            self._ramp_from = now, _speed_left(situation, limited.allowed)
        self._time_doubts(situation)
        return _with_turn_kept(situation, limited) if is_braking else limited

    def _is_held(self, situation: Situation) -> bool:
        held, wanted = self._held, situation.wanted
        if held is None:
            return False
        if held.speed and wanted.speed:
            return math.cos(held.direction - wanted.direction) > SAME_WAY
        return not held.speed and not wanted.speed and held.turn * wanted.turn > 0

    def _time_doubts(self, situation: Situation) -> None:
        if situation.wanted.speed:
            sensors = {encounter.hazard.sensor for encounter in doubts(situation)}
        else:
            # Standing or spinning has no path, and must not wipe a doubt that is still there.
            sure, hazards = (
                situation.settings.confidence.sure,
                situation.evidence.hazard_map.hazards,
            )
            sensors = {h.sensor for h in hazards if h.confidence < sure} & set(self.doubted_since)
        self.doubted_since = {s: self.doubted_since.get(s, situation.now) for s in sensors}


def _scaled(situation: Situation, hurry: Callable[[float], None] | None = None) -> LimitedVelocity:
    found = rulings(situation, hurry)
    scale = found[0].limit.scale if found else 1.0
    return LimitedVelocity(
        situation.wanted if scale >= 1 else situation.wanted.scaled(scale), found
    )


def _speed_left(situation: Situation, allowed: Velocity) -> float:
    """Were the slowing to end now. After a false echo the wheels have hardly slowed at all."""
    envelope, moving = situation.evidence.envelope, situation.evidence.tracker.velocity
    wanted, robot = situation.wanted, envelope.robot
    along = (moving.x * wanted.x + moving.y * wanted.y) / wanted.speed if wanted.speed else 0.0
    rolling = 0.0 if allowed.is_zero else along - robot.braking * robot.reaction_time / 2
    return max(envelope.footprint.pace(allowed), rolling)


def _with_turn_kept(situation: Situation, braked: LimitedVelocity) -> LimitedVelocity:
    """A tighter arc or a turn on the spot is another path, so it is checked afresh."""
    robot, wanted = situation.settings.robot, situation.wanted
    if robot.drive is DriveType.CAR_LIKE or not (wanted.turn and wanted.speed):
        return braked
    if robot.keep_curvature and not _is_freed_by_turning(situation, braked):
        return braked
    for velocity in (replace(braked.allowed, turn=wanted.turn), Velocity(turn=wanted.turn)):
        allowed = _scaled(replace(situation, wanted=velocity, held=False, ramp=math.inf)).allowed
        if abs(allowed.turn) > abs(braked.allowed.turn):
            return LimitedVelocity(allowed, braked.found)
    return braked


def _is_freed_by_turning(situation: Situation, braked: LimitedVelocity) -> bool:
    """A driver that steers round an obstacle would else ask for the same blocked arc for ever."""
    wanted, body = situation.wanted, situation.evidence.envelope.footprint
    holding = {each.rule.name for each in braked.found if not each.limit.scale}
    if "drop" in holding and wanted.speed < abs(wanted.turn) * body.inner_radius / 2:
        return True  # it is all but a turn on the spot
    if "drop" in holding and _steers_from_drop(situation):
        return True
    turns = (math.copysign(turn, wanted.turn) for turn in FREEING_TURNS)
    return holding == {"obstacle"} and any(
        all(limit.scale for limit in measured_obstacle(replace(situation, turned=turn, held=True)))
        for turn in turns
    )


def _steers_from_drop(situation: Situation) -> bool:
    """The drop is already to one side, and the driver steers to the other."""
    wanted = situation.wanted
    drops = points_of(e.hazard for e in situation.encounters if e.hazard.is_measured_drop)
    middle = situation.evidence.tracker.pose.to_robot(drops).sum()
    is_steering = 0 < wanted.x < abs(wanted.turn) * STEERING_RADIUS
    return is_steering and cmath.phase(middle) * math.copysign(1, wanted.turn) < -ASIDE
