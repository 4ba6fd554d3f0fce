"""Sectors laid out in the fixed frame: the shape of all ground that a sensor shows to be free."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...vocabulary import Judgment, Sector
from .geometry import FixedPose, Floats, Mask, Points

FEW_WEDGES = 24


@dataclass
class Wedges:
    """A column for each wedge. `captured` and `travelled` say when it was seen."""

    columns: Points

    def __post_init__(self) -> None:
        self.origin, self.unturn = self.columns[0], self.columns[1]
        self.half_width, self.near, self.far, self.captured, self.travelled = self.columns[2:7].real

    @classmethod
    def of(cls, judgment: Judgment, sectors: Sequence[Sector], pose: FixedPose) -> Wedges:
        origin, overhead = pose.to_fixed(complex(judgment.x, judgment.y)), judgment.overhead
        when = judgment.captured, pose.travelled
        rows = []
        for _, bearing, width, distance, _, near in sectors:
            unturn, side = cmath.rect(1, -bearing - pose.yaw), cmath.rect(1, -width / 2)
            blind = near and max(near, overhead)
            rows.append((origin, unturn, width / 2, blind, distance, *when, side, near))
        return cls(np.array(rows, np.complex128).reshape(-1, 9).T)

    @property
    def floor_begins(self) -> Floats:
        """That is nearer than `near`, for a sensor that sees the robot's height only from afar."""
        return np.asarray(self.columns[8].real)

    @classmethod
    def joined(cls, groups: Sequence[Points]) -> Wedges:
        """From the columns of several."""
        return cls(np.concatenate(groups, axis=1) if groups else np.empty((9, 0), np.complex128))

    def only(self, kept: Mask) -> Wedges:
        return Wedges(self.columns.compress(kept, axis=1))

    def hold(
        self,
        points: Points,
        *,
        beside: float = 0.0,
        near: float | Floats = 0.0,
        far: float | Floats = 0.0,
    ) -> Mask:
        """Which points (rows) lie in which wedges (columns), once those are grown by the metres."""
        if len(self.origin) <= FEW_WEDGES:
            return self.offsets(points, near=near, far=far) <= beside
        # Of a lidar's many, a point can lie only in those whose middle line it is close to.
        local, reach = (points[:, None] - self.origin) * self.unturn, self.far + far
        held: Mask = np.abs(local.imag) <= self.half_width * reach + beside + 1e-9
        columns, close = np.nonzero(held)[1], local[held]
        distance = np.abs(close)
        held[held] = (
            (_beside(close, distance, self.columns[7, columns]) <= beside)
            & (distance >= (self.near - near)[columns])
            & (distance <= reach[columns])
        )
        return held

    def offsets(
        self, points: Points, *, near: float | Floats = 0.0, far: float | Floats = 0.0
    ) -> Floats:
        """How far each point lies beside each wedge; infinite if it is too near or too far."""
        local = (points[:, None] - self.origin) * self.unturn
        distance = np.abs(local)
        offsets = _beside(local, distance, self.columns[7])
        offsets[(distance < self.near - near) | (distance > self.far + far)] = np.inf
        return offsets


def _beside(local: Points, distance: Floats, side: Points) -> Floats:
    """From a wedge's nearer side, or from its tip. It overwrites `local`."""
    np.abs(local.imag, out=local.imag)
    local *= side
    return np.where((local.real < 0) & (local.imag > 0), distance, local.imag)
