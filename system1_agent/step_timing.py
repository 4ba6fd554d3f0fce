"""When the arbiter takes a step, on the robot and in a bag's playback alike.

Most judgments only repeat the last, or put things further off. Those wait for the next step, a tick
at the most, which the envelope allows for.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from .arbitration.safety.envelope import AIM, READING_AGE, Envelope
from .perception.judge import SAME_CONFIDENCE, SAME_DISTANCE
from .settings import Settings
from .vocabulary import Action, Decision, Finding, Input, Judgment, KeepOut, Odometry, Sector, Sense

SAME_ANGLE = 0.02  # rad
MOST_WAITING = 30  # inputs; all that waits delays the next stop


class WaitingInputs:
    """What changes no command at once, and so rides along with the next step."""

    def __init__(self, settings: Settings) -> None:
        self._inputs: list[Input] = []
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        far = beyond_reach(Envelope(settings.robot))
        self._news = UrgentJudgments(far, settings.confidence.sure)

    def add(self, item: Input) -> None:
        if isinstance(item, Odometry | KeepOut):  # of which only the newest counts
            self._inputs = [each for each in self._inputs if type(each) is not type(item)]
        self._inputs.append(item)

    def hold(self, judgments: Sequence[Judgment], last: Decision) -> bool:
        """Keeps them all for the next step, unless they need one now."""
        urgent = [each for each in judgments if self._news.is_urgent(each)]
        # An idle robot has no command to lower.
        if (urgent and last.action is not Action.IDLE) or len(self._inputs) >= MOST_WAITING:
            return False
        self._inputs += judgments
        return True

    def take(self) -> list[Input]:
        inputs, self._inputs = self._inputs, []
        return inputs


class UrgentJudgments:
    def __init__(self, far: float = math.inf, sure: float = 1.0) -> None:
        """A sonar's echo may come nearer unnoticed as long as it stays beyond `far`, and a
        sector's confidence may change as long as it stays at least `sure`."""
        self._far, self._sure = far, sure
        self._last: dict[str, Judgment] = {}
        self._last_urgent: dict[str, Judgment] = {}  # or small changes would add up unnoticed

    def is_urgent(self, judgment: Judgment) -> bool:
        sensor = judgment.sensor
        last, self._last[sensor] = self._last.get(sensor), judgment
        if (
            last
            and 0 <= judgment.captured - last.captured < last.valid_for
            and _adds_nothing(judgment, last, self._far, self._sure)
            and _adds_nothing(judgment, self._last_urgent[sensor], self._far, self._sure)
        ):
            return False
        self._last_urgent[sensor] = judgment
        return True


def beyond_reach(envelope: Envelope) -> float:
    """The distance from a sensor past which nothing that stands still can slow the robot."""
    robot = envelope.robot
    fastest = robot.max_speed * (1 + robot.speed_error)
    stopping = envelope.stopping_distance(fastest) + (fastest - robot.max_speed) * READING_AGE
    return stopping + robot.margin + AIM + 2 * envelope.footprint.reach


def _adds_nothing(new: Judgment, old: Judgment, far: float, sure: float) -> bool:
    # A sensor with many sectors may see a thing that moves, which counts from further off.
    far = far if new.sense is Sense.RANGE and len(new.sectors) == 1 else math.inf
    return (
        _gist(new) == _gist(old)
        and abs(new.confidence - old.confidence) < SAME_CONFIDENCE
        and all(
            _is_no_worse(a, b, far, sure) for a, b in zip(new.sectors, old.sectors, strict=True)
        )
    )


def _gist(j: Judgment) -> tuple[object, ...]:
    return j.sense, j.status, j.label, j.valid_for, j.speed_limit, j.x, j.y, len(j.sectors)


def _is_no_worse(new: Sector, old: Sector, far: float, sure: float) -> bool:
    slack = SAME_DISTANCE if new.finding is Finding.FREE else 0.0
    return (
        new.finding is old.finding
        and abs(new.bearing - old.bearing) + abs(new.width - old.width) < SAME_ANGLE
        and new.distance >= min(old.distance - slack, far)
        and new.near < old.near + SAME_DISTANCE
        and (new.confidence >= sure) == (old.confidence >= sure)
        and (new.confidence >= sure or abs(new.confidence - old.confidence) < SAME_CONFIDENCE)
    )
