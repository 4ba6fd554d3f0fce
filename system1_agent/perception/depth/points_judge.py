"""What the judges of depth images and of point clouds share: from points to sectors."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ...vocabulary import Finding, InputError, Judgment, Sector, Status, wrap
from ...vocabulary.rotations import rotation
from ..judge import Judge, R
from .floor_plane import FloorPlane
from .grid import RING, Array, Grid
from .own_body import OwnBody
from .settings import PointsSettings
from .terrain import FINE, HOLE, USUAL_HEIGHT, Sampling, Terrain, survey

S = TypeVar("S", bound=PointsSettings)
UNSEEN = 0.4  # the confidence of a free sector that ends because its floor gives no depth
UNSEEN_WITHIN = 0.8  # m beyond the blind zone; further out it only shortens the sector
DROP_WITHIN = 1.2  # the same for a drop, since at a grazing angle a shiny floor is a mirror
MIDDLE = 0.7  # of the view; at its edges, stereo cameras lose depth by design
# m that are allowed for things that leave the view by its top; less if the height is only assumed.
LONGEST_BLIND_ZONE, ASSUMED_BLIND_ZONE = 1.4, 0.8
DROP_SLACK = 0.02  # m
FACE = 0.08  # m before a thing in which a slice of its own face can pass for floor
LEAST_SHARE = 0.01  # of its points; fewer may all be strays
TOO_LOW = "all that it sees lies below the floor; if no step is ahead, its mount's z is too small"
# What may end a sector, in the order in which it counts.
_KINDS = (
    (Finding.DROP, 1.0),
    (Finding.FREE, UNSEEN),
    (Finding.OBSTACLE, 1.0),
    (Finding.UNKNOWN, 1.0),
    (Finding.FREE, 1.0),
)


@dataclass
class Coverage:
    """Where the sensor can see the floor at all, in m for each sector."""

    begins: Array
    ends: Array
    steepest: float  # the highest rise of any of its rays, for each m of range


class PointsJudge(Judge[S, R]):
    def forget(self) -> None:
        self._plane, self._level = FloorPlane(), np.zeros(FINE)
        self._due = -math.inf
        self._body: OwnBody | None = None
        self._hidden = np.zeros(FINE)
        self._previous, self._changed_at = b"", 0.0

    def is_due(self, captured: float) -> bool:
        if captured < self._due:
            return False
        period = 1 / self.settings.max_rate
        self._due = max(self._due + period, captured + period / 2)
        return True

    def check_shows_something(self, usable: int, expected: int) -> None:
        if usable <= LEAST_SHARE * expected:
            raise InputError(
                f"it shows nothing, with {usable} usable points; is it covered, or at a wall?"
            )

    def levelled(self, points: Array) -> Array:
        """From the sensor's frame to one that is level, and has its origin on the floor below."""
        assert self.mount
        if self.mount.z <= 0:
            raise InputError("its mount must give z, its height above the floor")
        turned: Array = rotation(self.mount.roll, self.mount.pitch, 0.0).astype(np.float32) @ points
        turned[2] += self.mount.z
        return turned

    def gaps(self, angle: float) -> Array:
        """Between the floor's samples in each ring, for rays that are this far apart."""
        assert self.mount
        radii, height = (np.arange(math.ceil(self.settings.sight / RING)) + 1) * RING, self.mount.z
        grazing = np.arctan2(height, radii) - 1.2 * angle
        return np.asarray(height / np.tan(np.maximum(grazing, 1e-3)) - radii)

    def survey(self, points: Array, sampling: Sampling) -> tuple[Grid, Terrain]:
        assert self.mount
        if not self._body or (self._body.robot, self._body.mount) != (self.robot, self.mount):
            self._body = OwnBody(self.robot, self.mount)
        points, self._hidden = self._body.apart(points, sampling.sectors)
        grid = Grid(points, sampling.sectors, self.settings.sight, self.mount.z)
        self._plane.level(grid)
        noise = self._plane.noise_at(grid.radii)
        return grid, survey(
            grid,
            noise,
            sampling,
            self.robot,
            self.settings.drop_depth,
            self._level[: sampling.sectors],
        )

    def summed_up(self, captured: float, grid: Grid, terrain: Terrain, view: Coverage) -> Judgment:
        assert self.mount
        begins = np.where(self._hidden <= view.ends, np.maximum(view.begins, self._hidden), np.inf)
        sectors = tuple(self._sectors(grid, terrain, replace(view, begins=begins)))
        if (content := grid.heights[::7].tobytes()) != self._previous or not content:
            self._previous, self._changed_at = content, captured
        found = [each for each in sectors if each.finding in (Finding.OBSTACLE, Finding.DROP)]
        nearest = min(found, key=lambda each: each.distance, default=None)
        is_free = any(each.finding is Finding.FREE and each.confidence == 1 for each in sectors)
        label, reason = ("free", "free") if is_free else ("unknown", "it measures no floor")
        if nearest:
            label, reason = nearest.finding.value, f"{nearest.finding} at {nearest.distance:.2f} m"
        return self.judgment(
            captured,
            status=Status.OK if nearest or is_free else Status.CANNOT_TELL,
            label=label,
            reason=reason,
            sectors=sectors,
            warning=TOO_LOW if terrain.falls.any() and terrain.floor_begins.min() == np.inf else "",
            unchanged_for=captured - self._changed_at,
        )

    def _sectors(self, grid: Grid, terrain: Terrain, view: Coverage) -> Iterator[Sector]:
        assert self.mount
        mount, robot, sight = self.mount, self.robot, self.settings.sight
        bearings, sees_floor = grid.bearings, view.begins < np.inf
        # The floor is missing from the start if it begins much later than it should.
        has_floor = terrain.floor_begins < 1.3 * view.begins + 0.15
        begins = np.where(has_floor, terrain.floor_begins, view.begins)
        ends = np.where(has_floor, terrain.floor_ends, view.begins)
        half_view = np.abs(bearings[sees_floor]).max(initial=0.0)
        is_unseen = (
            sees_floor
            & (np.abs(bearings) <= (MIDDLE * half_view if half_view < 3 else math.pi))
            & (ends < np.minimum(0.7 * view.ends, view.begins + UNSEEN_WITHIN))
            & (terrain.obstacle > ends + 0.2)
        )
        is_unseen &= np.roll(is_unseen, 1) | np.roll(is_unseen, -1)
        # With no floor in the robot's own lane, the edge may be anywhere in the blind zone.
        is_in_lane = np.minimum(ends, sight) * np.abs(np.sin(bearings)) < robot.half_width
        # So may one that shows only beside the lane, while a thing hides all the floor in it.
        is_ahead = begins.clip(max=sight) * np.abs(np.sin(bearings)) < robot.half_width
        shows_lane = (is_ahead & has_floor & (begins + FACE < terrain.obstacle)).any()
        is_placed = has_floor | (~is_in_lane & shows_lane)
        edges = np.where(is_placed, np.maximum(ends - DROP_SLACK, 0.0), 0.0)
        last_drop = np.minimum(
            np.minimum(terrain.obstacle + 0.1, sight) - 0.2, begins + DROP_WITHIN
        )
        kinds = [
            terrain.falls & (edges < last_drop),
            is_unseen & (has_floor | is_in_lane),
            terrain.obstacle < sight,
            sees_floor.any() & ~(sees_floor & has_floor),
        ]
        kind = np.select(kinds, range(len(kinds)), len(kinds))
        distances = np.select(kinds[:3], [edges, edges, terrain.obstacle], np.minimum(ends, sight))
        overhead = (robot.height or USUAL_HEIGHT) - mount.z
        top_begins = overhead / view.steepest if min(overhead, view.steepest) > 0 else 0.0
        top_begins = min(top_begins, LONGEST_BLIND_ZONE if robot.height else ASSUMED_BLIND_ZONE)
        nears = np.where(sees_floor, begins, 0.0)
        has_overhead = sees_floor.any() and top_begins > nears[sees_floor].min()
        hangs = terrain.underside > mount.z + nears * view.steepest
        is_overhang = has_overhead & hangs & (kind == _KINDS.index((Finding.OBSTACLE, 1.0)))
        nears[is_overhang] = np.maximum(nears[is_overhang], top_begins)
        shown, width = sees_floor | grid.has_points, math.tau / len(bearings)
        resumes = np.where(has_floor, terrain.floor_resumes, terrain.floor_begins)
        resumes[~is_unseen | terrain.falls | (resumes + HOLE > terrain.obstacle)] = np.inf
        columns = (each[shown].tolist() for each in (kind, bearings, distances, nears, resumes))
        for index, bearing, distance, near, again in zip(*columns, strict=True):
            (finding, confidence), toward = _KINDS[index], wrap(mount.yaw + bearing)
            yield Sector(finding, toward, width, distance, confidence, near)
            if confidence == UNSEEN and again < near + UNSEEN_WITHIN:
                yield Sector(Finding.FREE, toward, width, again + HOLE, 1.0, again)
        if has_overhead:
            yield Sector(Finding.UNKNOWN, wrap(mount.yaw + math.pi), 0.0, top_begins)
