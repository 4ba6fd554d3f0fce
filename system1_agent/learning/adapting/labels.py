"""Where the floor may end in a drive's frames. What the drive only suggests is left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arbitration.world.geometry import Points
from ...perception.camera.images import Picture
from ...perception.camera.looks import SLACK
from ...perception.camera.view import View
from ...vocabulary import Sense
from .labelled_frame import COLUMNS, DROP, ROW, ROWS, LabelledFrame, by_cell

NEIGHBOURS = 10  # frames on each side, whose floor is taken to be lit like this one's
RARE_SHARE = 0.03  # of the floor's pixels: those of its rarest colours, such as blurred edges
STANDS_OUT = 0.7  # the share of its pixels that must differ from the floor
_BINS = 16


class FrameHazard(NamedTuple):
    """What another sense found, in the cells of a frame."""

    sense: Sense
    columns: Picture
    rows: Picture  # for each of those columns, the furthest that it may be in


class DriveFrame(NamedTuple):
    picture: Picture  # upright, at the model's size
    crossed: Picture
    hazards: list[FrameHazard]


def placed(sense: Sense, arc: Points, view: View) -> FrameHazard:
    """For a hazard that lies somewhere on an arc, in the robot's frame."""
    spots, distances = view.cells(ROWS, COLUMNS)
    reach = np.abs(arc - view.lens)
    # For each point of the arc and each column, the row at that distance.
    rows = (distances > reach[:, None, None]).sum(1).clip(0, ROWS - 1)
    cells = spots[rows, range(COLUMNS)] - view.lens
    across = np.abs(np.angle(cells * (arc - view.lens).conj()[:, None]))
    columns = across.argmin(1)
    is_seen = distances[rows, range(COLUMNS)][range(len(arc)), columns] <= view.sight
    is_seen &= (columns > 0) & (columns < COLUMNS - 1) | (across.min(1) < 0.03)
    columns, first = np.unique(columns[is_seen], return_index=True)
    furthest = (distances[:, columns] > reach[is_seen][first] * (1 + SLACK)).sum(0) - 1
    inside = furthest >= 2
    return FrameHazard(sense, columns[inside], furthest[inside])


def examples_of(
    frames: Sequence[DriveFrame], sources: Counter[str], left_out: Counter[str]
) -> Iterator[LabelledFrame]:
    """It also counts the frames, by what labelled them and by what was doubtful in them."""
    tallies = list(map(_floor_colours, frames))
    for index, frame in enumerate(frames):
        floor = _usual(tallies[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1])
        unlike = 1 - floor[_colours(frame.picture)].mean(2)
        shown = [_shown(hazard, unlike) for hazard in frame.hazards]
        hazards = [hazard for hazard in shown if len(hazard.columns)]
        if any(_was_crossed(hazard, frame.crossed) for hazard in hazards):
            left_out["moved"] += 1
            continue
        if len(hazards) < len(shown):
            left_out["unseen"] += 1
        sources.update({"hit" if h.sense is Sense.TOUCH else "measured" for h in hazards})
        sources["driven_over"] += bool(frame.crossed.any())
        if hazards or frame.crossed.any():
            yield LabelledFrame(frame.picture, _possible(frame.crossed, hazards))


def _shown(hazard: FrameHazard, unlike: Picture) -> FrameHazard:
    """Just beyond its foot the camera must see something else than floor. If not, it is glass or
    it overhangs, or it stands in another part of the beam."""
    sense, columns, rows = hazard
    beyond = (rows - 1 >= ROW) & (rows - 3 <= ROW)
    shows = (unlike[:, columns] * beyond).sum(0) > STANDS_OUT * np.maximum(beyond.sum(0), 1)
    return FrameHazard(sense, columns[shows], rows[shows])


def _was_crossed(hazard: FrameHazard, crossed: Picture) -> bool:
    return bool(crossed[np.minimum(hazard.rows + 1, ROWS - 1), hazard.columns].sum() > 1)


def _possible(crossed: Picture, hazards: list[FrameHazard]) -> Picture:
    possible = np.stack([~crossed, ~crossed])
    for sense, columns, rows in hazards:
        known = possible[:, :, columns] & (rows <= ROW)
        known[DROP] &= sense is Sense.FLOOR
        agrees = known.any((0, 1))
        possible[:, :, columns[agrees]] = known[:, :, agrees]
    return possible


def _colours(picture: Picture) -> Picture:
    """Each cell's pixels, as the numbers of their bins."""
    red, green, blue = (picture // (256 // _BINS)).astype(np.int16).transpose(2, 0, 1)
    return by_cell((red * _BINS + green) * _BINS + blue)


def _floor_colours(frame: DriveFrame) -> Picture:
    """Not from beyond a hazard: that may be somebody who then stepped aside."""
    floor = frame.crossed & (max((each.rows.min() for each in frame.hazards), default=0) + 3 < ROW)
    return np.bincount(_colours(frame.picture)[floor].ravel(), minlength=_BINS**3)


def _usual(tallies: Sequence[Picture]) -> Picture:
    """For each bin, whether the floor has that colour. With no floor to go by, it may have any."""
    tally = np.sum(tallies, 0)
    rising = np.sort(tally)
    return np.asarray(tally >= rising[np.searchsorted(rising.cumsum(), RARE_SHARE * tally.sum())])
