"""From a model's answer to sectors, and from sectors to words."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ...vocabulary import Finding, Sector
from .images import Picture
from .view import SECTORS, View

FINDINGS = {"free": Finding.FREE, "blocked": Finding.OBSTACLE, "drop": Finding.DROP}
DOUBT_BEGINS = 0.2  # the chance that the floor has ended
# What lies this little further is the same hazard, placed a bit differently.
SAME_HAZARD_RATIO, SAME_HAZARD_ROWS = 1.25, 0.04
# Beyond this share of the sight, marks and low things look alike. Doubt there shortens the sight.
DOUBT_REACH = 0.5
# A classifier gives no distance: its hazards count as this near, and its free floor as this far.
AT_THE_LENS, CLASSIFIER_SIGHT = 0.05, 0.5
DISPUTED = 0.7  # the confidence in an obstacle that the user's own classifier calls free


def is_about_driving(labels: Sequence[str]) -> bool:
    return "free" in labels and FINDINGS.keys() >= set(labels)


def floor_sectors(floor: Picture, view: View) -> list[Sector]:
    """`floor` has the chance that the floor ends in an obstacle, or a drop, by row and column."""
    rows, columns = floor.shape[1:]
    ended = np.zeros((2, columns, rows + 1))  # by the lower edge of each row, from the bottom up
    floor[:, ::-1].transpose(0, 2, 1).cumsum(2, out=ended[..., 1:])
    either = ended.sum(0)
    without_floor = either.sum(1).tolist()
    sectors = []
    for number, distances in enumerate(view.distances(rows).T.tolist()):
        share = range(number * columns // SECTORS, math.ceil((number + 1) * columns / SECTORS))
        # The column with the least floor speaks for the sector, so that a table's leg counts.
        column = max(share, key=without_floor.__getitem__)
        finding, distance, confidence = _first_hazard(
            either[column].tolist(), ended[1, column], distances, view.sight
        )
        bearing, width, near = view.bearings[number], view.widths[number], distances[0]
        sectors.append(Sector(finding, bearing, width, distance, confidence, min(near, distance)))
    return sectors


def _first_hazard(
    ended: list[float], dropped: Picture, distances: list[float], sight: float
) -> tuple[Finding, float, float]:
    """Each list goes by the rows' edges: the chance that the floor has ended, and how far off."""
    last = len(ended) - 2  # the top row also stands for floor that goes on beyond the picture
    seen = min(bisect_left(distances, sight) - 1, last)
    begins = bisect_left(ended, DOUBT_BEGINS) - 1
    if seen < 1:
        return Finding.UNKNOWN, 0.0, 0.0
    if begins >= seen:
        return Finding.FREE, min(sight, distances[last]), 1 - ended[seen]
    further = bisect_left(distances, distances[begins] * SAME_HAZARD_RATIO)
    ends = min(max(further, begins + round(SAME_HAZARD_ROWS * last)) + 1, last)
    chance = min(ended[ends], 1.0)
    if chance < 1 - DOUBT_BEGINS and distances[begins] > DOUBT_REACH * sight:
        return Finding.FREE, distances[begins], 1 - ended[begins]
    if chance < 0.5:
        return Finding.FREE, distances[begins], 1 - chance
    # Where a third of its chance has passed: a little short of the likeliest place.
    row = bisect_left(ended, chance / 3) - 1
    within = (chance / 3 - ended[row]) / (ended[row + 1] - ended[row])
    distance = distances[row] + within * (min(distances[row + 1], 2 * sight) - distances[row])
    return Finding.DROP if dropped[ends] > chance / 2 else Finding.OBSTACLE, distance, chance


def label_sectors(finding: Finding, confidence: float, view: View) -> list[Sector]:
    """One finding for the whole view, from the lens on, so that free clears what blocked left."""
    is_clear = finding is Finding.FREE and confidence >= 1 - DOUBT_BEGINS
    distance = min(CLASSIFIER_SIGHT, view.sight) if is_clear else AT_THE_LENS
    return [
        Sector(finding, bearing, width, distance, confidence)
        for bearing, width in zip(view.bearings, view.widths, strict=True)
    ]


def with_label(sectors: list[Sector], finding: Finding, confidence: float) -> list[Sector]:
    """Joins a label that was trained on the user's photos with the sectors straight ahead.

    A hazard that the sectors place keeps its distance, and a drop always stands.
    """
    third = len(sectors) // 3
    ahead = sectors[third:-third]
    near = [s.finding is not Finding.FREE and s.distance <= CLASSIFIER_SIGHT for s in ahead]
    is_placed = any(
        n and s.confidence >= 1 - DOUBT_BEGINS for n, s in zip(near, ahead, strict=True)
    )

    def corrected(sector: Sector, is_near: bool) -> Sector:
        if sector.finding is Finding.DROP:
            return sector
        if finding is not Finding.FREE:
            unplaced = Sector(finding, sector.bearing, sector.width, AT_THE_LENS, confidence)
            return sector if is_placed else unplaced
        is_disputed = is_near and confidence >= 1 - DOUBT_BEGINS
        return (
            sector._replace(confidence=min(sector.confidence, DISPUTED)) if is_disputed else sector
        )

    return [*sectors[:third], *map(corrected, ahead, near), *sectors[-third:]]


def doubted(sector: Sector, most: float, plain: float) -> Sector:
    """With no more confidence than `most`, unless it is a drop or at least as sure as `plain`."""
    if sector.finding is Finding.FREE:
        return sector._replace(confidence=min(sector.confidence, most), distance=sector.near)
    if sector.finding is Finding.DROP or sector.confidence >= plain:
        return sector
    return sector._replace(confidence=min(sector.confidence, most))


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
