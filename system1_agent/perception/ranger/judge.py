"""Judges a sonar, infrared or time-of-flight ranger, facing out or pointed down."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

from ...vocabulary import (
    Finding,
    InputError,
    Judgment,
    Mount,
    RangeReading,
    Sector,
    Sense,
    Status,
    wrap,
)
from ..judge import Judge
from .echoes import NEAR, Echoes
from .floor_noise import FloorNoise
from .settings import RangeSettings, looks_down

# For drivers that leave these at zero: an HC-SR04's.
USUAL_MIN_RANGE = 0.02
USUAL_MAX_RANGE = 4.0
USUAL_FIELD_OF_VIEW = 0.52
# A lost echo after a reading this close to the minimum means that the obstacle came closer still.
CLOSE = 0.08
# Many drivers send their maximum for no echo, which is also what they get this near the minimum.
BLIND = 0.04
LEFT_BEHIND, TURNED_AWAY = 0.15, 0.8  # m and rad, after which nothing is taken to be that close
AHEAD = 0.9  # a cosine
UNCONFIRMED = 0.6
LOST_MOMENT, LOST_READINGS = 0.5, 8
LOST_FOR_GOOD = 3.0
DROP_WIDTH = 0.2
SURELY = 0.9  # of `drop_depth`, so that a step of just that depth is found in spite of the noise
# Over a ramp's crest the floor sinks away too, but smoothly, and no further than this slope.
SMOOTH_STEP, CREST_SLOPE = 0.012, 0.0625


class RangeJudge(Judge[RangeSettings, RangeReading]):
    @property
    def sense(self) -> Sense:
        return Sense.FLOOR if looks_down(self.mount) else Sense.RANGE

    def forget(self) -> None:
        self.has_stamps = not self.settings.value
        self._echoes, self._floor_noise = Echoes(), FloorNoise()
        self._good: Judgment | None = None
        self._was_close, self._heard_at = False, self.locate()
        self._sag = 0.0
        self._lost, self._lost_since = 0, 0.0
        self._value, self._value_since = math.nan, 0.0

    def judge(self, reading: RangeReading, captured: float) -> Judgment | None:
        assert self.mount
        least, most = self._limits(reading)
        self._was_close = self._was_close and not self._has_left()
        distance = self._distance(reading.range, least, most)
        if distance is None:
            return self._without_echo(captured)
        self._lost = 0
        if self.sense is Sense.FLOOR:
            if not distance and least < min(most, self.mount.z / math.sin(self.mount.pitch) / 2):
                raise InputError("something is too close to measure, and hides the floor")
            still = self._floor_noise.unchanged_for(distance, captured)
            self._good = self._floor(self.mount, distance, captured, still)
            return self._good
        if reading.range != self._value or not least < distance < most:
            self._value, self._value_since = reading.range, captured
        width = self.settings.field_of_view or _positive(reading.field_of_view, USUAL_FIELD_OF_VIEW)
        near = least if least < most else 0.0
        free = Sector(Finding.FREE, self.mount.yaw, min(width, math.pi), most, near=near)
        judgment = self._heard(free, distance, captured)
        if judgment and self._echoes.is_noisy:
            reason = f"it is noisy, {self._echoes.noise:.0%} of its readings are false"
            return replace(judgment, status=Status.CANNOT_TELL, reason=reason)
        if judgment and not distance and most <= reading.range:
            advice = "if nothing is there, back away or turn away"
            return replace(judgment, reason=f"{judgment.reason}; {advice}")
        return judgment

    def _has_left(self) -> bool:
        """Whether the robot has moved or turned away from where the last real echo came."""
        (then, faced), (here, faces) = self._heard_at, self.locate()
        return abs(here - then) > LEFT_BEHIND or abs(wrap(faces - faced)) > TURNED_AWAY

    def _has_advanced(self) -> bool:
        """Along the beam, as it does while it brakes. Backing off counts from the deepest point."""
        assert self.mount
        (then, faced), (here, _) = self._heard_at, self.locate()
        return here != then and math.cos(cmath.phase(here - then) - faced - self.mount.yaw) > AHEAD

    def _heard(self, free: Sector, distance: float, captured: float) -> Judgment | None:
        if self._echoes.believe(captured, distance):
            if distance or not self._was_close or self._has_advanced():
                self._heard_at = self.locate()
            self._was_close = distance <= free.near + CLOSE
            self._good = self._outward(free, distance, captured)
            return self._good
        if distance > self._echoes.distance:
            kept = self._kept(captured)
            is_at_rim = free.near > BLIND and self._echoes.distance <= free.near + BLIND
            if kept and is_at_rim and distance == math.inf:
                # An echo that ends at the rim of a long blind zone may now be well inside it.
                last = kept.sectors[0]
                return replace(kept, sectors=(last, last._replace(distance=last.distance / 2)))
            return kept
        doubt = free._replace(finding=Finding.OBSTACLE, distance=distance, confidence=UNCONFIRMED)
        return self.judgment(
            captured,
            label="obstacle",
            confidence=UNCONFIRMED,
            reason=f"{distance:.2f} m, not yet confirmed",
            sectors=(doubt, *(self._good.sectors if self._good else ())),
        )

    def _limits(self, reading: RangeReading) -> tuple[float, float]:
        least = self.settings.min_range
        if least is None:
            least = _positive(reading.min_range, USUAL_MIN_RANGE)
        most = self.settings.max_range or _positive(reading.max_range, USUAL_MAX_RANGE)
        if least > most:
            raise InputError(f"its min_range {least:g} is above its max_range {most:g}")
        return least, most

    def _distance(self, value: float, least: float, most: float) -> float | None:
        """Infinite for open space, zero for too close to measure, None for a lost echo."""
        if math.isnan(value):
            if not self.settings.nan_means_clear:
                raise InputError(
                    "it reads NaN; check its driver, or set nan_means_clear if that is open space"
                )
            value = most
        if value == -math.inf:
            return 0.0
        if least == most:  # a fixed-distance ranger tells only whether something is within it
            return 0.0 if value < most else math.inf
        if value >= most:
            # What enters a longer blind zone is remembered there by the arbiter.
            went_blind = self._was_close and least <= BLIND and self._echoes.was_approached
            went_blind &= self._echoes.distance <= least + BLIND
            return 0.0 if went_blind and value < math.inf else math.inf
        if value >= least and value > 0:
            # The outer parts of a wall that has entered the blind zone still answer from its rim.
            is_inside = self._was_close and not self._echoes.distance and least > BLIND
            return 0.0 if is_inside and value <= least + BLIND else value
        if self._was_close:
            return 0.0
        return math.inf if self.settings.zero_means_clear else None

    def _outward(self, free: Sector, distance: float, captured: float) -> Judgment:
        if distance == math.inf:
            return self.judgment(captured, label="free", reason="no echo", sectors=(free,))
        return self.judgment(
            captured,
            label="obstacle",
            reason=f"{distance:.2f} m" if distance else "too close to measure",
            sectors=(free._replace(finding=Finding.OBSTACLE, distance=distance),),
            unchanged_for=captured - self._value_since,
        )

    def _floor(self, mount: Mount, distance: float, captured: float, still: float) -> Judgment:
        """The sector is the spot where the beam should meet the floor, seen from the centre."""
        if mount.z <= 0:
            raise InputError("it looks down from no height; give its mount in the robot file")
        expected = mount.z / math.sin(mount.pitch)
        depth = (distance - expected) * math.sin(mount.pitch)
        # Something in the beam hides the floor behind it.
        reach = min(distance or expected, expected) * math.cos(mount.pitch)
        x, y = mount.x + reach * math.cos(mount.yaw), mount.y + reach * math.sin(mount.yaw)
        radius = max(math.hypot(x, y), 0.01)
        if depth < self._sag + SMOOTH_STEP:
            self._sag = min(max(depth, 0.0), CREST_SLOPE * reach)
        if depth <= SURELY * self.settings.drop_depth + self._sag:
            finding, reason = Finding.FREE, "floor"
        else:
            fall = "no floor" if depth == math.inf else f"the floor {depth:.2f} m lower"
            finding, reason = Finding.DROP, f"{fall}, {reach:.2f} m ahead of it"
        spot = Sector(finding, math.atan2(y, x), min(DROP_WIDTH / radius, 1.0), radius, near=radius)
        return self.judgment(
            captured,
            label=finding.value,
            reason=reason,
            sectors=(spot,),
            x=0.0,
            y=0.0,
            unchanged_for=still if finding is Finding.FREE else 0.0,
        )

    def _without_echo(self, captured: float) -> Judgment | None:
        self._echoes.lost()
        if not self._lost:
            self._lost_since = captured
        self._lost += 1
        lasted = captured - self._lost_since
        is_brief = lasted < LOST_MOMENT or (self._lost < LOST_READINGS and lasted < 1.5)
        is_near = self._echoes.distance < NEAR and lasted < LOST_FOR_GOOD
        if self._good and (is_brief or is_near):
            return self._kept(captured)
        self._good = None
        raise InputError(
            "it keeps losing its echo; if its driver sends zero in open space, set zero_means_clear"
        )

    def _kept(self, captured: float) -> Judgment | None:
        """The last good judgment, under its own time, so the arbiter allows for motion since."""
        if self._good is None:
            return None
        age = captured - self._good.captured
        return replace(self._good, valid_for=age + self.settings.timeout)


def _positive(value: float, usual: float) -> float:
    return value if 0 < value < math.inf else usual
