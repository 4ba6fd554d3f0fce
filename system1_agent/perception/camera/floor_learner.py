"""Puts crossed ground into the floor memory, until an impact refutes it."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...vocabulary import Decision, Odometry
from ..models.manifest import PictureInput
from .crossed_ground import CrossedGround, KeptFrame
from .floor_cells import FREE, Cells
from .floor_memory import UNKNOWN, UPRIGHT, FloorMemory, FloorSample
from .images import Picture, resize
from .surfaces import upright
from .view import View

BLAME_METRES = 1.5  # before an impact, in which whatever cleared the way or was learnt is wrong
RELEASED_METRES, CLEAR_AHEAD = 2.5, 0.25  # m of travel after a release, and m from the lens


class _Candidate(NamedTuple):
    sample: FloorSample
    cells: Cells
    spots: Picture  # where the cells lie
    waiting: Picture  # the cells of wide ground that are yet to be crossed


class FloorLearner:
    def __init__(self, memory: FloorMemory) -> None:
        self.ground = CrossedGround()
        self._memory, self._is_due = memory, False
        self._released_at = -math.inf  # m travelled
        self._candidates: dict[KeptFrame, _Candidate] = {}
        self._blamed: dict[FloorSample, float] = {}  # by the distance travelled then

    @property
    def _is_released(self) -> bool:
        return self.ground.travelled - self._released_at < RELEASED_METRES

    def follow(
        self, decision: Decision, events: Collection[str], odometry: Odometry | None
    ) -> None:
        if "impact" in events:
            self._memory.forget([*self._blamed, *self._memory.relied_on])
            self._released_at = -math.inf
        if "released" in events:
            self._released_at = self.ground.travelled
        self.ground.follow(decision, events, odometry)
        if not self._is_released:
            self._memory.released.clear()

    def see(
        self,
        time: float,
        picture: Picture,
        cells: Cells,
        wide: Picture,
        view: View,
        size: PictureInput,
    ) -> None:
        """Takes each sound frame, upright."""
        self._blamed.update(dict.fromkeys(self._memory.relied_on, self.ground.travelled))
        self._memory.relied_on.clear()
        rows, columns = cells.said.shape
        spots, distances = view.cells(rows, columns)
        # On a plain floor no picture proves that the robot moves, but the operator's word does.
        is_vouched = self._is_released and not cells.said[distances <= CLEAR_AHEAD].any()
        self._is_due |= is_vouched and self.ground.wants(time)
        if not (frame := self.ground.see(time, picture, view, is_vouched=is_vouched)):
            return
        # What the model doubts may stand anywhere in its cell, so all of that must be crossed.
        spots = np.where(cells.said, view.cells(4 * rows, columns)[0][::4], spots)
        # These keep an adapted model from taking all of the place for floor.
        stands = upright(cells.colours, distances) & (distances <= view.sight)
        labels = np.where(stands & (cells.said != FREE), UPRIGHT, UNKNOWN)
        sample = FloorSample(resize(picture, size.width, size.height), labels)
        self._candidates[frame] = _Candidate(sample, cells, spots, wide.copy())
        self._is_due = True

    def learn(self, half_width: float) -> None:
        """Called between frames."""
        if not self._is_due:
            return
        self._is_due, travelled = False, self.ground.travelled
        self._blamed = {s: at for s, at in self._blamed.items() if travelled - at < BLAME_METRES}
        self._candidates = {frame: self._candidates[frame] for frame in self.ground.frames}
        for frame, (sample, cells, spots, waiting) in self._candidates.items():
            crossed = np.zeros_like(waiting)
            crossed[waiting] = frame.covered(spots[waiting], half_width)
            waiting[crossed] = False
            frame.is_compared = bool(cells.said[waiting].any())  # only doubts correct the model
            if crossed.any():
                crossed[crossed.copy()] = frame.unchanged(spots[crossed])
            if crossed.any() and self._memory.admit(sample, cells, crossed):
                self._blamed[sample] = travelled
                if self._is_released and cells.said[crossed].any():
                    self._memory.released[sample] = cells
