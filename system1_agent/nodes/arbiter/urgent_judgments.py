"""Tells the judgments that need a decision at once from those that can wait for the next one.

Most only repeat the last, or put things further off. Those wait a tick at the most, which the
envelope allows for, and that saves the arbiter a third of its decisions.
"""

from ...perception.judge import SAME_CONFIDENCE, SAME_DISTANCE
from ...vocabulary import Finding, Judgment, Sector

SAME_ANGLE = 0.02  # rad


class UrgentJudgments:
    def __init__(self) -> None:
        self._last: dict[str, Judgment] = {}
        self._last_urgent: dict[str, Judgment] = {}  # or small changes would add up unnoticed

    def is_urgent(self, judgment: Judgment) -> bool:
        sensor = judgment.sensor
        last, self._last[sensor] = self._last.get(sensor), judgment
        if (
            last
            and 0 <= judgment.captured - last.captured < last.valid_for
            and _adds_nothing(judgment, last)
            and _adds_nothing(judgment, self._last_urgent[sensor])
        ):
            return False
        self._last_urgent[sensor] = judgment
        return True


def _adds_nothing(new: Judgment, old: Judgment) -> bool:
    return (
        _gist(new) == _gist(old)
        and abs(new.confidence - old.confidence) < SAME_CONFIDENCE
        and all(map(_is_no_worse, new.sectors, old.sectors))
    )


def _gist(j: Judgment) -> tuple[object, ...]:
    return j.sense, j.status, j.label, j.valid_for, j.speed_limit, j.x, j.y, len(j.sectors)


def _is_no_worse(new: Sector, old: Sector) -> bool:
    slack = SAME_DISTANCE if new.finding is Finding.FREE else 0.0
    return (
        new.finding is old.finding
        and abs(new.bearing - old.bearing) + abs(new.width - old.width) < SAME_ANGLE
        and new.distance >= old.distance - slack
        and new.near < old.near + SAME_DISTANCE
        and abs(new.confidence - old.confidence) < SAME_CONFIDENCE
    )
