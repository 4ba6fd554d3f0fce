"""From a model's answer to sectors, and from sectors to words."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...vocabulary import Finding, Sector
from ..images import Picture
from .view import SECTORS, View

FINDINGS = {"free": Finding.FREE, "blocked": Finding.OBSTACLE, "drop": Finding.DROP}
DOUBT_BEGINS = 0.2  # the chance that the floor has ended
# What lies this little further is the same hazard, placed a bit differently.
SAME_HAZARD_RATIO, SAME_HAZARD_ROWS = 1.25, 0.04
# Beyond this share of the sight, marks and low things look alike. Doubt there shortens the sight.
DOUBT_REACH = 0.5
# A classifier gives no distance: its hazards count as this near, and its free floor as this far.
AT_THE_LENS, CLASSIFIER_SIGHT = 0.05, 0.5


def is_about_driving(labels: Sequence[str]) -> bool:
    return "free" in labels and FINDINGS.keys() >= set(labels)


def floor_sectors(floor: Picture, view: View) -> list[Sector]:
    """`floor` has the chance that the floor ends in an obstacle, or a drop, by row and column."""
    rows, columns = floor.shape[1:]
    ended = floor[:, ::-1].cumsum(1)
    edges = view.distances(rows)
    sectors = []
    for number in range(SECTORS):
        share = range(number * columns // SECTORS, math.ceil((number + 1) * columns / SECTORS))
        distances = edges[:, number]
        # The column with the least floor speaks for the sector, so that a table's leg counts.
        column = max(share, key=lambda each: ended[:, :, each].sum())
        finding, distance, confidence = _first_hazard(ended[:, :, column], distances, view.sight)
        near = min(float(distances[0]), distance)
        bearing, width = view.bearings[number], view.widths[number]
        sectors.append(Sector(finding, bearing, width, distance, confidence, near))
    return sectors


def _first_hazard(ended: Picture, distances: Picture, sight: float) -> tuple[Finding, float, float]:
    either = ended.sum(0)
    last = len(either) - 1
    # The top row also stands for floor that goes on beyond the picture.
    seen = min(int(np.searchsorted(distances, sight)) - 1, last)
    begins = int(np.searchsorted(either, DOUBT_BEGINS))
    if seen < 1:
        return Finding.UNKNOWN, 0.0, 0.0
    if begins >= seen:
        return Finding.FREE, min(sight, float(distances[last])), 1 - float(either[seen - 1])
    further = int(np.searchsorted(distances, distances[begins] * SAME_HAZARD_RATIO))
    ends = min(max(further, begins + round(SAME_HAZARD_ROWS * last)), last - 1)
    chance = min(float(either[ends]), 1.0)
    if chance < 1 - DOUBT_BEGINS and distances[begins] > DOUBT_REACH * sight:
        return (
            Finding.FREE,
            float(distances[begins]),
            1 - float(either[begins - 1]) if begins else 1,
        )
    if chance < 0.5:
        return Finding.FREE, float(distances[begins]), 1 - chance
    finding = Finding.DROP if ended[1, ends] > ended[0, ends] else Finding.OBSTACLE
    # Where a third of its chance has passed: a little short of the likeliest place.
    row = np.interp(chance / 3, np.append(0, either), np.arange(last + 2))
    return finding, float(np.interp(row, np.arange(last + 2), distances)), chance


def label_sectors(finding: Finding, confidence: float, view: View) -> list[Sector]:
    """One finding for the whole view."""
    sectors = []
    for bearing, width, near in zip(view.bearings, view.widths, view.distances(1)[0], strict=True):
        distance = AT_THE_LENS
        if finding is Finding.FREE:
            is_sure = confidence >= 1 - DOUBT_BEGINS
            distance = max(near, min(CLASSIFIER_SIGHT, view.sight)) if is_sure else near
        distance = float(min(distance, view.sight))
        sectors.append(
            Sector(finding, bearing, width, distance, confidence, min(float(near), distance))
        )
    return sectors


def doubted(sector: Sector, most: float) -> Sector:
    """With no more confidence than `most`, from as near as it sees."""
    distance = sector.near if sector.finding is Finding.FREE else sector.distance
    return sector._replace(confidence=min(sector.confidence, most), distance=distance)


def describe(sectors: Sequence[Sector]) -> str:
    third = len(sectors) // 3
    parts = {"left": sectors[:third], "centre": sectors[third:-third], "right": sectors[-third:]}
    return ", ".join(f"{name} {_worst(part)}" for name, part in parts.items())


def _worst(sectors: Sequence[Sector]) -> str:
    known = [sector for sector in sectors if sector.finding is not Finding.UNKNOWN]
    if not known:
        return "unseen"
    unclear = [s for s in known if s.finding is not Finding.FREE or s.confidence < 1 - DOUBT_BEGINS]
    if not unclear:
        return "free"
    nearest = min(unclear, key=lambda sector: sector.distance)
    if nearest.finding is Finding.FREE:
        return f"unsure from {nearest.distance:.2f} m"
    word = "drop" if nearest.finding is Finding.DROP else "blocked"
    maybe = "maybe " if nearest.confidence < 1 - DOUBT_BEGINS else ""
    return f"{maybe}{word} at {nearest.distance:.2f} m"
