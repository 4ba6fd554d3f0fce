"""Puts detected people and animals on the floor, each with the margin of its class round it."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

from ...vocabulary import (
    Detection,
    DetectionsReading,
    Finding,
    InputError,
    Judgment,
    Sector,
    Velocity,
    wrap,
)
from ...vocabulary.rotations import rotation
from ...vocabulary.twists import Twists, is_still
from ..lens import Lens
from ..quiet_judge import QuietJudge
from .settings import ClassSettings, DetectionsSettings

MOST_DETECTIONS, MOST_THINGS = 300, 20
# A detection outlasts frames that lack it by 0.6 s, and by some times its longest gap so far.
HOLD, GAPS, LONGEST_HOLD = 0.6, 8, 3.0
SAME_THING = 0.5  # m between two sightings
# What has stayed within so many m for so many s is still there when the robot loses sight of it.
STAYS_WITHIN, STAYS_FOR = 0.25, 1.0
KEPT_WITHIN = 2.5  # m
HIGHEST = 2.0  # m above the sensor; a thing up there shows that z looks forward
FARTHEST = 20.0  # m
USUAL_WIDTH = 0.4  # m
CUT_OFF = 0.98  # of the picture's height; a box that ends lower has its feet out of view
RIM = 7  # sectors along the near half of the circle round a thing


@dataclass
class _Found:
    name: str
    settings: ClassSettings
    place: complex  # from the sensor, with x as the robot looks
    radius: float
    seen: float
    gap: float = 0.0  # s, the longest for which the detector has lost it and found it again
    rest: tuple[complex, float] | None = None  # how far it has strayed, and since when
    hidden: float = -math.inf  # when it last lay out of view
    was_driving: bool = False  # the robot, when it was seen

    @property
    def lasts(self) -> float:
        return HOLD + GAPS * self.gap


class DetectionsJudge(QuietJudge[DetectionsSettings, DetectionsReading]):
    def forget(self) -> None:
        self._held: list[_Found] = []
        self._twists, self._last = Twists(), -math.inf
        self._looks_along_z = self._sends_numbers = self._sends_names = False
        self._nothing = DetectionsReading(self.name, 0.0, [], False)

    @property
    def needs_mount(self) -> bool:  # type: ignore[override]
        """Until it has spoken, there is no frame to look up and nothing to place."""
        return self._fresh_at > -math.inf

    def implied(self, now: float) -> DetectionsReading | None:
        return self._nothing if self.has_publisher else None

    def judge(self, reading: DetectionsReading, captured: float) -> Judgment:
        if len(reading.detections) > MOST_DETECTIONS:
            raise InputError(f"it sends more than {MOST_DETECTIONS} detections at once")
        self.streams |= not reading.detections and reading is not self._nothing
        self._check_classes(reading)
        new = [
            _Found(name, settings, *self._placed(each, reading), captured)
            for name, settings in self.settings.classes.items()
            for each in reading.detections
            if each.class_id.strip().lower().replace(" ", "_")
            in (name.lower(), *map(str, settings.ids))
            and not each.score < self.settings.min_score
        ]
        self._follow(sorted(new, key=lambda one: abs(one.place))[:MOST_THINGS], captured)
        held = [one for one in self._held if captured - max(one.seen, one.hidden) <= one.lasts]
        found = [one for one in held if captured - one.seen <= one.lasts]
        speeds = [one.settings.speed for one in found if abs(one.place) <= one.settings.within]
        reason = f"{held[0].name} at {abs(held[0].place):.1f} m" if held else "nothing"
        return self.judgment(
            captured,
            label=found[0].name if found else "nothing",
            reason=reason if held[:1] == found[:1] else f"{reason}, which is now out of view",
            sectors=tuple(sector for one in held for sector in self._round(one, one in found)),
            speed_limit=min(speeds, default=0.0),
        )

    def _check_classes(self, reading: DetectionsReading) -> None:
        kinds = {each.class_id.strip().isdigit() for each in reading.detections}
        self._sends_numbers |= True in kinds
        self._sends_names |= False in kinds
        if self._sends_numbers and not self._sends_names:
            classes = self.settings.classes.items()
            if missed := [name for name, each in classes if not (each.ids or name.isdigit())]:
                raise InputError(
                    f"it sends classes as numbers, so {', '.join(missed)} can never match; give "
                    "each class its `ids`: a person is 0 to most YOLO models, and 15 to MobileNet"
                )

    def _follow(self, new: list[_Found], captured: float) -> None:
        """Each thing is held by itself, so that seeing one says nothing of another."""
        held = [one for one in self._held if captured - max(one.seen, one.hidden) <= LONGEST_HOLD]
        own = self._twists.velocity(self.odometry) if self.odometry else Velocity()
        if held and self.mount and own.is_finite:
            moved, mount = own.scaled(captured - self._last), complex(self.mount.x, self.mount.y)
            for one in held:
                ahead = one.place + mount - complex(moved.x, moved.y)
                one.place = ahead * cmath.rect(1, -moved.turn) - mount
                # What vanishes before a robot at rest has left.
                is_lost_now = one.was_driving and captured - one.seen <= one.lasts
                has_stayed = one.rest and one.seen - one.rest[1] >= STAYS_FOR
                if (
                    (is_lost_now or one.hidden == self._last)
                    and has_stayed
                    and self._is_hidden(one.place)
                ):
                    one.hidden = captured
        pairs = [(old, one) for old in held for one in new if old.name == one.name]
        matched: set[int] = set()
        for old, one in sorted(pairs, key=lambda pair: abs(pair[0].place - pair[1].place)):
            if abs(old.place - one.place) < SAME_THING and matched.isdisjoint((id(old), id(one))):
                matched |= {id(old), id(one)}
                one.was_driving = not is_still(own)
                one.gap = max(old.gap, self._last - max(old.seen, old.hidden))
                strayed, since = old.rest or (0j, old.seen)
                strayed += one.place - old.place
                one.rest = (strayed, since) if abs(strayed) < STAYS_WITHIN else None
        unseen = [old for old in held if id(old) not in matched]
        self._held = sorted(new + unseen, key=lambda one: abs(one.place))[: 2 * MOST_THINGS]
        self._last = captured

    @property
    def _lens(self) -> Lens:
        return Lens.of_angle(self.settings.field_of_view, self.settings.width, self.settings.height)

    def _is_beside(self, place: complex) -> bool:
        assert self.mount
        return abs(wrap(cmath.phase(place) - self.mount.yaw)) > self.settings.field_of_view / 2

    def _is_hidden(self, place: complex) -> bool:
        """Near by, and beside the picture or below it."""
        assert self.mount
        lowest = self.mount.pitch + math.atan(0.5 / self._lens.focal_y)
        is_below = math.atan2(self.mount.z, abs(place)) > lowest
        return abs(place) < KEPT_WITHIN and (is_below or self._is_beside(place))

    def _placed(self, detection: Detection, reading: DetectionsReading) -> tuple[complex, float]:
        assert self.mount
        mount, settings = self.mount, self.settings
        turn = rotation(mount.roll, mount.pitch, mount.yaw)
        if not math.isfinite(sum(detection.position or detection.box or [math.nan])):
            raise InputError(f"a detection of {detection.class_id[:40]} has no usable place")
        if detection.position:
            x, y, z = detection.position
            self._looks_along_z |= bool(turn[2] @ (x, y, z) > HIGHEST and z > abs(x))
            is_optical = z > 0 and (reading.is_optical or self._looks_along_z)
            place = complex(*(turn @ ((z, -x, -y) if is_optical else (x, y, z)))[:2])
            width = detection.width if 0 < detection.width < math.inf else USUAL_WIDTH
        else:
            assert detection.box
            column, row, across, down = detection.box
            lens = self._lens
            left = (0.5 - column / settings.width) / lens.focal_x
            bottom = (row + down / 2) / settings.height
            x, y, z = turn @ (1.0, left, (0.5 - min(bottom, 1.0)) / lens.focal_y)
            # It stands where the box's lower edge meets the floor, or nearer if that is cut off.
            reach = mount.z / -z if z < 0 else FARTHEST
            place = complex(x, y) * (min(reach, 1.0) / 2 if bottom > CUT_OFF else reach)
            width = across / settings.width / lens.focal_x * abs(place)
        return place * min(1.0, FARTHEST / max(abs(place), 1e-9)), min(abs(width), 2.0) / 2

    def _round(self, found: _Found, is_seen: bool) -> list[Sector]:
        """The arbiter adds the robot's own side margin to this circle."""
        distance, toward = cmath.polar(found.place)
        radius = found.radius + max(found.settings.margin - self.robot.side_margin, 0.0)
        if self.mount and not is_seen and self._is_beside(found.place):
            # Somebody who may well have gone must neither bar a whole lane nor pin the robot.
            room = abs(found.place + complex(self.mount.x, self.mount.y)) - self.robot.half_width
            radius = max(min(found.radius, room - 2 * self.robot.side_margin), 0.0)
        if distance <= radius:
            return [Sector(Finding.OBSTACLE, toward, 2.0, 0.0)]
        half = math.acos(radius / distance)
        steps = (half * (2 * step / (RIM - 1) - 1) for step in range(RIM))
        rim = [cmath.polar(found.place - cmath.rect(radius, toward + each)) for each in steps]
        width = 2 * (math.pi / 2 - half) / (RIM - 2)
        return [Sector(Finding.OBSTACLE, wrap(bearing), width, at) for at, bearing in rim]
