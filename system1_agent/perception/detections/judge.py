"""Puts detected people and animals on the floor, each with the margin of its class round it."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from ...vocabulary import Detection, DetectionsReading, Finding, InputError, Judgment, Sector, wrap
from ...vocabulary.rotations import rotation
from ..judge import Judge
from ..lens import Lens
from .settings import ClassSettings, DetectionsSettings

MOST_DETECTIONS = 300
HOLD = 0.6  # s for which a detection outlasts frames that lack it
FARTHEST = 20.0  # m
USUAL_WIDTH = 0.4  # m
CUT_OFF = 0.98  # of the picture's height; a box that ends lower has its feet out of view
RIM = 7  # sectors along the near half of the circle round a thing


class _Found(NamedTuple):
    name: str
    settings: ClassSettings
    place: complex  # from the sensor, with x as the robot looks
    radius: float


class DetectionsJudge(Judge[DetectionsSettings, DetectionsReading]):
    def forget(self) -> None:
        self._held: dict[str, tuple[float, list[_Found]]] = {}  # by class, with when it was seen
        self._warning = ""

    def judge(self, reading: DetectionsReading, captured: float) -> Judgment:
        if len(reading.detections) > MOST_DETECTIONS:
            raise InputError(f"it sends more than {MOST_DETECTIONS} detections at once")
        for name, settings in self.settings.classes.items():
            ids = {name.lower(), *map(str, settings.ids)}
            own = (
                d for d in reading.detections if d.class_id.strip().lower().replace(" ", "_") in ids
            )
            placed = [
                self._placed(d, reading) for d in own if not d.score < self.settings.min_score
            ]
            if placed:
                self._held[name] = captured, [_Found(name, settings, *each) for each in placed]
        if any(d.class_id.isdigit() for d in reading.detections) and not any(
            each.ids for each in self.settings.classes.values()
        ):
            self._warning = "its classes are numbers, so give each of yours its `ids`"
        found = [one for at, each in self._held.values() if captured - at <= HOLD for one in each]
        found = sorted(found, key=lambda one: abs(one.place))[:20]
        speeds = [one.settings.speed for one in found if abs(one.place) <= one.settings.within]
        return self.judgment(
            captured,
            label=found[0].name if found else "nothing",
            reason=f"{found[0].name} at {abs(found[0].place):.1f} m" if found else "nothing",
            sectors=tuple(sector for one in found for sector in self._round(one)),
            speed_limit=min(speeds, default=0.0),
            warning=self._warning,
        )

    def _placed(self, detection: Detection, reading: DetectionsReading) -> tuple[complex, float]:
        assert self.mount
        mount, settings = self.mount, self.settings
        turn = rotation(mount.roll, mount.pitch, mount.yaw)
        if not math.isfinite(sum(detection.position or detection.box or [math.nan])):
            raise InputError(f"a detection of {detection.class_id[:40]} has no usable place")
        if detection.position:
            x, y, z = detection.position
            place = complex(*(turn @ ((z, -x, -y) if reading.is_optical else (x, y, z)))[:2])
            width = detection.width if 0 < detection.width < math.inf else USUAL_WIDTH
        else:
            assert detection.box
            column, row, across, down = detection.box
            lens = Lens.of_angle(settings.field_of_view, settings.width, settings.height)
            left = (0.5 - column / settings.width) / lens.focal_x
            bottom = (row + down / 2) / settings.height
            x, y, z = turn @ (1.0, left, (0.5 - min(bottom, 1.0)) / lens.focal_y)
            # It stands where the box's lower edge meets the floor, or nearer if that is cut off.
            reach = mount.z / -z if z < 0 else FARTHEST
            place = complex(x, y) * (min(reach, 1.0) / 2 if bottom > CUT_OFF else reach)
            width = across / settings.width / lens.focal_x * abs(place)
        return place * min(1.0, FARTHEST / max(abs(place), 1e-9)), min(abs(width), 2.0) / 2

    def _round(self, found: _Found) -> list[Sector]:
        """The arbiter adds the robot's own side margin to this circle."""
        distance, toward = cmath.polar(found.place)
        radius = found.radius + max(found.settings.margin - self.robot.side_margin, 0.0)
        if distance <= radius:
            return [Sector(Finding.OBSTACLE, toward, 2.0, 0.0)]
        half = math.acos(radius / distance)
        steps = (half * (2 * step / (RIM - 1) - 1) for step in range(RIM))
        rim = [cmath.polar(found.place - cmath.rect(radius, toward + each)) for each in steps]
        width = 2 * (math.pi / 2 - half) / (RIM - 2)
        return [Sector(Finding.OBSTACLE, wrap(bearing), width, at) for at, bearing in rim]
