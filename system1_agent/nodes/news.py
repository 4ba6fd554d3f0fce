"""Tells the judgments that need a decision at once from those that can wait for the next one.

Most only repeat the last, or put things further off. Those wait a tick at the most, which the
envelope allows for, and that saves the arbiter a third of its decisions.
"""

from ..perception.judge import SAME_CONFIDENCE, SAME_DISTANCE
from ..vocabulary import Finding, Judgment, Sector

SAME_ANGLE = 0.02  # rad


class News:
    def __init__(self) -> None:
        self._last: dict[str, Judgment] = {}

    def is_urgent(self, judgment: Judgment) -> bool:
        last, self._last[judgment.sensor] = self._last.get(judgment.sensor), judgment
        return not (
            last
            and _gist(judgment) == _gist(last)
            and 0 <= judgment.captured - last.captured < last.valid_for
            and abs(judgment.confidence - last.confidence) < SAME_CONFIDENCE
            and all(map(_is_no_worse, judgment.sectors, last.sectors))
        )


def _gist(j: Judgment) -> tuple[object, ...]:
    return j.sense, j.status, j.label, j.valid_for, j.x, j.y, len(j.sectors)


def _is_no_worse(new: Sector, old: Sector) -> bool:
    slack = SAME_DISTANCE if new.finding is Finding.FREE else 0.0
    return (
        new.finding is old.finding
        and abs(new.bearing - old.bearing) + abs(new.width - old.width) < SAME_ANGLE
        and new.distance >= old.distance - slack
        and new.near < old.near + SAME_DISTANCE
        and abs(new.confidence - old.confidence) < SAME_CONFIDENCE
    )
