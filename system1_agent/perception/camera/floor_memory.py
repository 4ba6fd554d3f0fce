"""The pictures of ground that the robot has driven over, and an index of what was new in them.

The model is adapted to the pictures. Until then, each new frame is compared with the index. That
can move the end of the floor further away, and never nearer, so another floor does no harm.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ..models.model import Model
from .floor_cells import DROP, FREE, OBSTACLE, Cells, by_cell, in_cells
from .images import Picture
from .sectors import DOUBT_REACH

MAX_CELLS, MAX_SAMPLES = 2048, 500
ENOUGH = 200  # samples to adapt the model to; further ones must show news, or a mistake
# Distances between cells. Up to the first they count as the same, and from the second as not.
FAMILIAR = (0.22, 0.28)
NEW = 0.12  # from which a crossed cell adds something to the memory
OTHER_FLOOR = 0.25  # between the means of two samples
NEGLIGIBLE = 0.03  # the chance that the floor ends in one cell
UNKNOWN, UPRIGHT, CROSSED, NEWS = map(np.uint8, (96, 176, 224, 255))  # labels, and opacities
RECENT = 10  # samples that show the floor underfoot, and are never let go


@dataclass(eq=False)
class FloorSample:
    """A picture is kept, and not its features, so that it also serves the next model."""

    picture: Picture  # upright, at the model's size
    labels: Picture  # a grid of any size; it is replaced and never changed, as it is being saved
    floor: int = 0  # the number of the floor that it shows
    number: int = 0

    @property
    def crossed(self) -> Picture:
        return np.asarray(self.labels >= CROSSED)


class FloorMemory:
    def __init__(self) -> None:
        self.relied_on: set[FloorSample] = set()  # to move the floor's end; the caller empties it
        self.count = self._floors = 0  # the highest numbers so far
        self.restore([])

    def restore(self, samples: Iterable[FloorSample]) -> None:
        """They count once `catch_up` has shown them to the model, those of rare floors first."""
        self.samples = list(samples)[-MAX_SAMPLES:]
        self.count = max([self.count, *(sample.number for sample in self.samples)])
        self._floors = max([self._floors, *(sample.floor for sample in self.samples)])
        sizes = Counter(sample.floor for sample in self.samples)
        self._waiting = [sample for sample in self.samples if (sample.labels == NEWS).any()]
        self._waiting.sort(key=lambda sample: -sizes[sample.floor])
        self.released: dict[FloorSample, Cells] = {}  # on this very crossing; the caller keeps it
        self._looks: dict[int, Picture] = {}  # of each floor
        self._features, self._said, self._owners = (
            np.zeros((0, 0)),
            np.zeros(0),
            np.zeros(0, object),
        )

    def catch_up(self, model: Model) -> bool:
        """Takes as long as one frame. Returns whether there was anything to do."""
        if not (self._waiting and model.manifest.output.cells):
            return False
        sample = self._waiting.pop()
        cells = Cells.of(model.predict(sample.picture), sample.picture)
        if (news := in_cells(sample.labels == NEWS, *cells.said.shape)).any():
            self._looks.setdefault(sample.floor, _look(cells, news))
            self._index(sample, cells, news)
        return True

    def admit(self, sample: FloorSample, cells: Cells, crossed: Picture) -> bool:
        """These cells of the sample were floor too. Returns whether it is kept."""
        news = self._news(cells, crossed)
        sample.labels = np.select([news, crossed], [NEWS, CROSSED], sample.labels)
        is_wanted = news.any() or cells.said[crossed].any() or len(self.samples) < ENOUGH
        if is_wanted and not sample.number:
            sample.number = self.count = self.count + 1
            self.samples.append(sample)
            self._make_room()
        if is_kept := sample in self.samples:
            sample.floor = self._floor_of(_look(cells, sample.crossed))
            self._index(sample, cells, news)
        return is_kept

    def forget(self, samples: Collection[FloorSample]) -> None:
        self.samples = [sample for sample in self.samples if sample not in samples]
        self._waiting = [sample for sample in self._waiting if sample not in samples]
        self.released = {s: cells for s, cells in self.released.items() if s not in samples}
        self._keep(np.array([owner not in samples for owner in self._owners], bool))

    def corrected(self, floor: Picture, cells: Cells, wide: Picture, reach: Picture) -> Picture:
        """The chances of where the floor ends, moved up each column past remembered ground.

        An end moves only from a cell that the model has been wrong about before, in the same way.
        So a wall with the floor's colour stays, and a known rug excuses no drop.
        It crosses only `wide` ground. `reach` has each cell's distance, as a share of the sight.
        """
        doubted = (cells.said != FREE) & wide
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
        if not self.released:  # a step at which a shadow ends has the same colours as that shadow
            is_known &= cells.said != DROP
        for sample, released in self.released.items():
            is_known |= cells.with_edge_of(released, sample.crossed, reverse=True)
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

    def _news(self, cells: Cells, crossed: Picture) -> Picture:
        """A mistake is only known if the model made the same mistake there."""
        news, is_as_bad = crossed.copy(), self._said >= cells.said[crossed][:, None]
        apart = self._apart(cells.features[crossed])
        news[crossed] = apart.min(1, initial=np.inf, where=is_as_bad) >= NEW
        return news

    def _floor_of(self, look: Picture) -> int:
        """Each floor keeps its first look, or one floor would drift into the next."""
        apart = {floor: np.square(first - look).sum() / 2 for floor, first in self._looks.items()}
        if apart and min(apart.values()) < OTHER_FLOOR:
            return min(apart, key=apart.__getitem__)
        self._floors += 1
        self._looks[self._floors] = look
        return self._floors

    def _make_room(self) -> None:
        """The commonest floor gives way first, and what corrects the model last."""
        if len(self.samples) > MAX_SAMPLES:
            sizes = Counter(sample.floor for sample in self.samples)
            corrects = set(self._owners[self._said != FREE])
            self.forget(
                [min(self.samples[:-RECENT], key=lambda s: (s in corrects, -sizes[s.floor]))]
            )

    def _index(self, sample: FloorSample, cells: Cells, news: Picture) -> None:
        if not news.any():
            return
        features = cells.features[news]
        self._features = np.concatenate([self._features, features]) if self._said.size else features
        self._said = np.concatenate([self._said, cells.said[news]])
        self._owners = np.concatenate([self._owners, [sample] * len(features)])
        order = self._said.argsort(kind="stable")  # so that the model's mistakes are one slice
        floors = np.array([owner.floor for owner in self._owners[order]])
        numbers, sizes = np.unique(floors, return_counts=True)
        commonest = np.flatnonzero(floors == numbers[sizes.argmax()])
        self._keep(np.delete(order, commonest[: max(len(order) - MAX_CELLS, 0)]))

    def _keep(self, cells: Picture) -> None:
        self._said, self._owners = self._said[cells], self._owners[cells]
        self._features = self._features[cells]
        self._halves = np.square(self._features).sum(1) / 2


def _look(cells: Cells, crossed: Picture) -> Picture:
    """The mean of the crossed cells; of those that the model would refuse, if there are any."""
    refused = crossed & (cells.said != FREE)
    return np.asarray(cells.features[refused if refused.any() else crossed].mean(0))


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
