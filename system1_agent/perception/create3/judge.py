"""Judges a Create 3's reports of bumps, cliffs, dropped wheels and stalls."""

from __future__ import annotations

from ...vocabulary import BaseHazardsReading, Finding, Judgment, Motion, Sector
from ..judge import Judge
from .settings import Create3Settings

# The constants of HazardDetection. The base itself acts on the other two, its limit on backing up
# and its infrared proximity, and neither is a contact.
BUMP, CLIFF, STALL, WHEEL_DROP = 1, 2, 3, 4
BEARINGS = {"front_left": 0.5, "front_right": -0.5, "left": 1.1, "right": -1.1}  # by frame's name
WIDTH, WHOLE_FRONT = 0.8, 2.0  # rad
MOST_HAZARDS = 32


class Create3Judge(Judge[Create3Settings, BaseHazardsReading]):
    needs_mount = False

    def forget(self) -> None:
        pass

    def judge(self, reading: BaseHazardsReading, captured: float) -> Judgment:
        hazards = sorted(set(reading.hazards))[:MOST_HAZARDS]
        kinds = {kind for kind, _ in hazards}
        sectors = tuple(
            Sector(Finding.OBSTACLE if kind == BUMP else Finding.DROP, _bearing(frame), WIDTH, 0.0)
            for kind, frame in hazards
            if kind in (BUMP, CLIFF)
        )
        label, reason = next(
            (words for kind, words in _GRAVEST_FIRST.items() if kind in kinds), ("free", "free")
        )
        sectors += (Sector(Finding.FREE, 0.0, WHOLE_FRONT, 0.0),)
        return self.judgment(captured, label=label, reason=reason, sectors=sectors, x=0.0, y=0.0)


_GRAVEST_FIRST = {
    WHEEL_DROP: (Motion.LIFTED.value, "a wheel has dropped"),
    CLIFF: ("drop", "a cliff sensor finds no floor"),
    BUMP: ("pressed", "the bumper is pressed"),
    STALL: (Motion.STALL.value, "a wheel has stalled"),
}


def _bearing(frame: str) -> float:
    return next((at for ending, at in BEARINGS.items() if frame.endswith(ending)), 0.0)
