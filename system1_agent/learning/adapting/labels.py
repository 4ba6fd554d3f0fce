"""What a recorded drive proves about each of its frames. What it only suggests is left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arbitration.safety.footprint import Footprint
from ...arbitration.world.geometry import Points
from ...perception.camera.crossed_ground import SLACK, Look, covered, unchanged
from ...perception.camera.images import Picture
from ...perception.camera.view import View
from ...vocabulary import Finding, Mount, Sense
from .labelled_frame import COLUMNS, HEIGHT, OBSTACLE, ROW, ROWS, WIDTH, LabelledFrame, by_cell
from .recorded_drive import DriveFrame, RecordedDrive

# Floor counts as driven over only soon after the frame: odometry drifts, and things are moved.
ONWARD_SECONDS, ONWARD_METRES = 15.0, 2.5
RECKONED_SECONDS, RECKONED_METRES = 3.0, 0.7  # the same, with only the commands to go by
ONWARD_FRAMES = 20
BEFORE_A_HIT = 5.0  # s
NEIGHBOURS = 10  # frames on each side, whose floor is taken to be lit like this one's
RARE_SHARE = 0.03  # of the floor's pixels: those of its rarest colours, such as blurred edges
STANDS_OUT = 0.7  # the share of its pixels that must differ from the floor
_BINS = 16


class _Hazard(NamedTuple):
    sense: Sense
    columns: Picture
    rows: Picture  # for each of those columns, the furthest that it may be in


class Labeller:
    def __init__(self, recorded_drive: RecordedDrive) -> None:
        camera = recorded_drive.view_settings
        mount = camera.mount or Mount()
        self.counts: Counter[str] = Counter()  # frames, by what they were labelled from
        self.left_out: Counter[str] = Counter()
        self._drive, self._footprint = recorded_drive, Footprint(recorded_drive.settings.robot)
        self._onward = (RECKONED_SECONDS, RECKONED_METRES)
        if recorded_drive.has_odometry:
            self._onward = (ONWARD_SECONDS, ONWARD_METRES)
        self._lens = complex(mount.x, mount.y)
        self._view = View(camera, mount, WIDTH, HEIGHT)
        self._points = self._view.points(ROWS, COLUMNS)
        self._distances = np.abs(self._points - self._lens)
        self._in_sight = self._distances <= camera.sight

    def examples(self) -> list[LabelledFrame]:
        frames, looks = self._drive.frames, self._looks()
        driven = [
            self._driven(frame, looks[at : at + ONWARD_FRAMES]) for at, frame in enumerate(frames)
        ]
        hazards = [list(self._hazards(frame)) for frame in frames]
        tallies = list(map(_floor_colours, frames, driven, hazards))
        examples = []
        for index, frame in enumerate(frames):
            floor = _usual(tallies[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1])
            unlike = 1 - floor[_colours(frame.picture)].mean(2)
            if example := self._lesson(frame, driven[index], hazards[index], unlike):
                examples.append(example)
        return examples

    def _looks(self) -> list[Look]:
        """Each frame's, compared with those that followed it."""
        frames, route = self._drive.frames, self._drive.route

        def look(frame: DriveFrame) -> Look:
            return Look(frame.picture, self._view, *route.place_at(frame.time)[:2])

        later = {time: look(frame) for time, frame in self._drive.before_leaving.items()}
        looks = list(map(look, frames))
        for index, each in enumerate(looks):
            for at in range(index, min(index + ONWARD_FRAMES, len(frames))):
                each.compare(looks[at])
                if last := later.get(frames[at].time):
                    each.compare(last)
        return looks

    def _driven(self, frame: DriveFrame, looks: list[Look]) -> Picture:
        track, gone = self._drive.route.onward(frame.time, *self._onward)
        driven, points = np.zeros((ROWS, COLUMNS), bool), self._points[self._in_sight]
        half = self._footprint.inner_radius
        driven[self._in_sight] = covered(points, self._lens, track, gone, half)
        fixed = self._drive.route.place_at(frame.time).to_fixed(self._points[driven])
        driven[driven.copy()] = unchanged(fixed, looks[0].lens, looks)
        driven[0] = False  # it stands for floor that goes on beyond the picture
        return driven

    def _lesson(
        self, frame: DriveFrame, driven: Picture, hazards: list[_Hazard], unlike: Picture
    ) -> LabelledFrame | None:
        possible = np.stack([~driven, ~driven])
        sources, doubts = {"driven_over"} if driven.any() else set(), set()
        for sense, columns, rows in hazards:
            # Just beyond its foot the camera must see something else than floor. If not, it is
            # glass or it overhangs, or it stands in another part of the beam.
            beyond = (rows - 1 >= ROW) & (rows - 3 <= ROW)
            shows = (unlike[:, columns] * beyond).sum(0) > STANDS_OUT * np.maximum(beyond.sum(0), 1)
            if not shows.any():
                doubts.add("unseen")
                continue
            columns, rows = columns[shows], rows[shows]
            if driven[np.minimum(rows + 1, ROWS - 1), columns].sum() > 1:
                self.left_out["moved"] += 1
                return None
            known = possible[:, :, columns] & (rows <= ROW)
            if sense is not Sense.FLOOR:
                known[1 - OBSTACLE] = False
            agrees = known.any((0, 1))
            possible[:, :, columns[agrees]] = known[:, :, agrees]
            sources.add("hit" if sense is Sense.TOUCH else "measured")
        self.counts.update(sources)
        self.left_out.update(doubts)
        return LabelledFrame(frame.picture, possible) if sources else None

    def _hazards(self, frame: DriveFrame) -> Iterator[_Hazard]:
        """Those in the picture. Each lies somewhere on an arc."""
        route = self._drive.route
        hits = [hit for hit in self._drive.hits if 0 < hit.time - frame.time < BEFORE_A_HIT]
        for found in [*frame.measured, *hits]:
            if not route.is_whole(*sorted((frame.time, found.time))):
                continue
            sector = found.sector
            width = 0.1 if sector.finding is Finding.DROP else sector.width
            bearings = sector.bearing + width * np.linspace(-0.5, 0.5, 2 * COLUMNS)
            if found.sense is Sense.TOUCH:
                arc = self._footprint.rim(bearings)
            else:
                arc = found.origin + sector.distance * np.exp(1j * bearings)
            then, now = route.place_at(found.time), route.place_at(frame.time)
            columns, rows = self._place(now.to_robot(then.to_fixed(arc)))
            if len(columns):
                yield _Hazard(found.sense, columns, rows)

    def _place(self, arc: Points) -> tuple[Picture, Picture]:
        """The columns that the arc crosses, and for each the furthest row that it may be in."""
        reach = np.abs(arc - self._lens)
        # For each point of the arc and each column, the row at that distance.
        rows = (self._distances > reach[:, None, None]).sum(1).clip(0, ROWS - 1)
        cells = self._points[rows, range(COLUMNS)] - self._lens
        across = np.abs(np.angle(cells * (arc - self._lens).conj()[:, None]))
        columns = across.argmin(1)
        is_seen = self._in_sight[rows, range(COLUMNS)][range(len(arc)), columns]
        is_seen &= (columns > 0) & (columns < COLUMNS - 1) | (across.min(1) < 0.03)
        columns, first = np.unique(columns[is_seen], return_index=True)
        furthest = (self._distances[:, columns] > reach[is_seen][first] * (1 + SLACK)).sum(0) - 1
        inside = furthest >= 2
        return columns[inside], furthest[inside]


def _colours(picture: Picture) -> Picture:
    """Each cell's pixels, as the numbers of their bins."""
    red, green, blue = (picture // (256 // _BINS)).astype(np.int16).transpose(2, 0, 1)
    return by_cell((red * _BINS + green) * _BINS + blue)


def _floor_colours(frame: DriveFrame, driven: Picture, hazards: list[_Hazard]) -> Picture:
    """Not from beyond a hazard: that may be somebody who then stepped aside."""
    floor = driven & (max((each.rows.min() for each in hazards), default=0) + 3 < ROW)
    return np.bincount(_colours(frame.picture)[floor].ravel(), minlength=_BINS**3)


def _usual(tallies: Sequence[Picture]) -> Picture:
    """For each bin, whether the floor has that colour. With no floor to go by, it may have any."""
    tally = np.sum(tallies, 0)
    rising = np.sort(tally)
    return np.asarray(tally >= rising[np.searchsorted(rising.cumsum(), RARE_SHARE * tally.sum())])
