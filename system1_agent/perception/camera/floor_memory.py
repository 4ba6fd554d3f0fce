"""What the model saw on ground that the robot has driven over, to compare each new frame with.

The memory can move the end of the floor further away, and never nearer. So a memory of another
floor does no harm.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from ..models.model import Model
from .floor_cells import DROP, FREE, OBSTACLE, Cells, by_cell
from .images import Picture
from .sectors import DOUBT_REACH

MAX_CELLS, MAX_SAMPLES = 2048, 200
# Distances between cells. Up to the first they count as the same, and from the second as not.
FAMILIAR = (0.22, 0.28)
NEW = 0.12  # from which a crossed cell adds something to the memory
OTHER_FLOOR = 0.25  # between the means of two samples
NEGLIGIBLE = 0.03  # the chance that the floor ends in one cell
RECENT = 10  # samples that show the floor underfoot, and are never let go


@dataclass(eq=False)
class FloorSample:
    """A picture is kept, and not its features, so that it also serves the next model."""

    picture: Picture  # upright, at the model's size
    crossed: Picture  # the cells that it adds to the memory
    floor: int = 0  # the number of the floor that it shows
    number: int = 0
    cells: Cells | None = field(default=None, repr=False)

    @property
    def corrects(self) -> bool:
        """Whether the model by itself would refuse some of it."""
        return self.cells is not None and bool(self.cells.said[self.crossed].any())

    @property
    def look(self) -> Picture:
        """The mean of its cells; of those that the model would refuse, if there are any."""
        assert self.cells
        chosen = self.crossed & (self.cells.said != FREE) if self.corrects else self.crossed
        return np.asarray(self.cells.features[chosen].mean(0))


class FloorMemory:
    def __init__(self) -> None:
        self.samples: list[FloorSample] = []  # the one that was of use last comes last
        self.relied_on: set[FloorSample] = set()  # to move the floor's end; the caller empties it
        self.released: set[FloorSample] = set()  # on this very crossing; the caller keeps it
        self._count = self._floors = 0
        self._gather()

    def restore(self, samples: Iterable[FloorSample]) -> None:
        """They count once `catch_up` has shown them to the model."""
        self.samples = [replace(sample, cells=None) for sample in samples][-MAX_SAMPLES:]
        self._count = max([self._count, *(sample.number for sample in self.samples)])
        self._floors = max([self._floors, *(sample.floor for sample in self.samples)])
        self._gather()

    def catch_up(self, model: Model) -> bool:
        """Takes as long as one frame. Returns whether there was anything to do."""
        waiting = [sample for sample in self.samples if sample.cells is None]
        if not (waiting and model.manifest.output.cells):
            return False
        sample = waiting[-1]
        sample.cells = Cells.of(model.predict(sample.picture), sample.picture)
        size = sample.cells.said.shape[::-1]
        sample.crossed = cv2.resize(sample.crossed.astype(np.float32), size) > 0.99
        self._gather()
        return True

    def admit(self, sample: FloorSample, crossed: Picture) -> bool:
        """These cells of the sample were floor. Returns whether any of them was news."""
        assert sample.cells
        apart, said = self._apart(sample.cells.features[crossed]), sample.cells.said[crossed]
        # A mistake is only known if the model made the same mistake there.
        is_new = apart.min(1, initial=np.inf, where=self._said >= said[:, None]) >= NEW
        of_use = {self._owners[row.argmin()] for row in apart if row.min(initial=NEW) < NEW}
        self.samples.sort(key=of_use.__contains__)
        if not is_new.any():
            return False
        sample.crossed = sample.crossed.copy()
        sample.crossed[crossed] |= is_new
        sample.floor = self._floor_of(sample)
        if not sample.number:
            sample.number = self._count = self._count + 1
            self.samples.append(sample)
        self._make_room()
        return True

    def forget(self, samples: Collection[FloorSample]) -> None:
        self.samples = [sample for sample in self.samples if sample not in samples]
        self.released.clear()
        self._gather()

    def corrected(self, floor: Picture, cells: Cells, reach: Picture) -> Picture:
        """The chances of where the floor ends, moved up each column past remembered ground.

        An end moves only from a cell that the model has been wrong about before, in the same way.
        So a wall with the floor's colour stays, and a known rug excuses no drop.
        `reach` has each cell's distance, as a share of the camera's sight.
        """
        doubted = (cells.said != FREE) & (reach <= 1)
        # Most ends are real, and a look at the few cells that hold them shows that.
        holds = doubted & (by_cell(floor, *doubted.shape).sum(0) >= NEGLIGIBLE)
        leaving, matches = self._mistakes_like(cells, holds)
        if not (leaving.any() or self.released):
            return floor
        self.relied_on.update(self._owners[cell] for cell in matches[leaving > 0])
        passes, leaves = np.zeros((2, *doubted.shape), np.float32)
        passes[doubted] = _familiarity(self._apart(cells.features[doubted]).min(1))
        leaves[doubted] = self._mistakes_like(cells, doubted)[0]
        # The model's features vary along an edge, and between a rug's near edge and its far one.
        is_known = cells.with_edge_of(cells, leaves == 1)
        for sample in self.released:
            assert sample.cells
            is_known |= cells.with_edge_of(sample.cells, sample.crossed, reverse=True)
        passes[is_known & doubted] = leaves[is_known & doubted] = 1
        return _moved(floor, passes, leaves, reach > DOUBT_REACH)

    def knows(self, cells: Cells) -> bool:
        """Whether most of the floor just ahead is remembered, however new the room is."""
        nearest = self._apart(cells.features[cells.ahead]).min(1, initial=np.inf)
        return bool(np.median(nearest) <= FAMILIAR[1])

    def _mistakes_like(self, cells: Cells, chosen: Picture) -> tuple[Picture, Picture]:
        """How like each is to a remembered cell that the model thought as bad, and to which."""
        features, said = cells.features[chosen], cells.said[chosen]
        alike, matches = np.zeros(len(said), np.float32), np.zeros(len(said), int)
        for kind in (OBSTACLE, DROP):
            first = int(np.searchsorted(self._said, kind))
            if first < len(self._said) and (these := said == kind).any():
                apart = self._apart(features[these], first)
                alike[these], matches[these] = _familiarity(apart.min(1)), first + apart.argmin(1)
        return alike, matches

    def _apart(self, features: Picture, first: int = 0) -> Picture:
        """Half the squared distance of each (rows) from each remembered cell (columns)."""
        if not len(self._owners):
            return np.zeros((len(features), 0), np.float32)
        apart = self._halves[first:] - features @ self._features[first:].T
        apart += np.square(features).sum(1, keepdims=True) / 2
        return np.asarray(apart)

    def _floor_of(self, sample: FloorSample) -> int:
        """Each floor is known by its first sample, or one floor would drift into the next."""
        firsts = {each.floor: each for each in sorted(self.samples, key=lambda s: -s.number)}
        if firsts.get(sample.floor) is sample:
            return sample.floor
        apart = {
            floor: np.square(first.look - sample.look).sum() / 2
            for floor, first in firsts.items()
            if first.cells
        }
        if apart and min(apart.values()) < OTHER_FLOOR:
            return min(apart, key=apart.__getitem__)
        self._floors += 1
        return self._floors

    def _make_room(self) -> None:
        """What corrects the model, such as a released rug, stays longer than plain floor."""
        cells = sum(int(sample.crossed.sum()) for sample in self.samples)
        for sample in sorted(self.samples[:-RECENT], key=lambda sample: sample.corrects):
            if cells <= MAX_CELLS and len(self.samples) <= MAX_SAMPLES:
                break
            cells -= int(sample.crossed.sum())
            self.samples.remove(sample)
        self._gather()

    def _gather(self) -> None:
        seen = [(sample, sample.cells) for sample in self.samples if sample.cells]
        owners = [sample for sample, _ in seen for _ in range(sample.crossed.sum())]
        said = np.concatenate([[], *(cells.said[each.crossed] for each, cells in seen)])
        order = said.argsort(kind="stable")  # so that the model's mistakes are one slice
        self._owners, self._said = [owners[cell] for cell in order], said[order]
        if features := [cells.features[each.crossed] for each, cells in seen]:
            self._features = np.concatenate(features)[order]
            self._halves = np.square(self._features).sum(1) / 2


def _moved(floor: Picture, passes: Picture, leaves: Picture, is_far: Picture) -> Picture:
    """By cell: the share of chance from below that passes it, and that of its own that leaves."""
    rows, columns = floor.shape[1:]
    tall, wide = rows // len(is_far), columns // is_far.shape[1]
    passes, is_far = passes.repeat(wide, 1), is_far.repeat(wide, 1)
    leaving = floor * leaves.repeat(tall, 0).repeat(wide, 1)
    moved, by_cell = floor - leaving, leaving.reshape(2, -1, tall, columns).sum(2)
    carried = np.zeros((2, columns), np.float32)
    for row in reversed(range(len(passes))):
        stopped = carried * (1 - passes[row])
        # Far ground that is merely unknown is half a hazard, which only shortens the sight.
        beyond = stopped * is_far[row] / 2
        moved[:, (row + 1) * tall - 1] += stopped - beyond
        moved[:, 0] += beyond
        carried += by_cell[:, row] - stopped
    moved[:, 0] += carried
    return np.asarray(moved)


def _familiarity(apart: Picture) -> Picture:
    same, other = FAMILIAR
    return np.asarray(((other - apart) / (other - same)).clip(0, 1))
