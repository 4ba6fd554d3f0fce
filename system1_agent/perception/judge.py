"""What all judges share: stamps, mounts, refusals, and when a judgment is worth publishing."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Generic, TypeVar

from ..settings.robot import RobotSettings
from ..settings.sensor import SensorSettings
from ..vocabulary import Decision, InputError, Judgment, Mount, Odometry, Reading, Sense, Status
from .lens import Lens
from .stamps import Stamps

R = TypeVar("R", bound=Reading)
S = TypeVar("S", bound=SensorSettings)

REPEAT_PERIOD = 0.09
SAME_DISTANCE = 0.01
SAME_CONFIDENCE = 0.02


class Judge(ABC, Generic[S, R]):
    """Turns one sensor's readings into judgments. A subclass writes `judge` and `forget`."""

    needs_mount = True
    has_stamps = True  # false where the message has no header, so that none is missed

    def __init__(self, name: str, settings: S) -> None:
        self.name = name
        self.settings = settings
        self.mount: Mount | None = settings.mount  # or set later, from TF
        self.odometry: Odometry | None = None  # the newest, where the robot has any
        self.robot = RobotSettings()  # `make_judge` puts the real one here
        # The position and yaw that the arbiter tracks, for a judge in the arbiter's process.
        self.locate: Callable[[], tuple[complex, float]] = lambda: (0j, 0.0)
        self.lens: Lens | None = None  # from camera_info, for a type that has a `lens_topic`
        self.has_publisher: bool | None = None  # None where there is no ROS graph to tell
        self._now = self._fresh_at = -math.inf
        self._start_afresh()

    @abstractmethod
    def judge(self, reading: R, captured: float) -> Judgment | None:
        """Raises InputError for nonsense, which makes the sensor broken for that reason."""

    @abstractmethod
    def forget(self) -> None:
        """Empties the filters: at the start, and when the clock is rewound."""

    @property
    def sense(self) -> Sense:
        return self.settings.sense

    def take(self, now: float, reading: R) -> Judgment | None:
        """The judgment to publish, if it is news or the last one is due to be repeated."""
        if now < self._now:
            self._start_afresh()
        self._now = now
        captured = self._stamps.captured(now, reading.stamp)
        if captured is None:
            if now - self._fresh_at <= self.settings.timeout:
                return None
            return self._publish(self.broken(now, "its stamps repeat or go backwards"))
        self._fresh_at = now
        return self._tell(reading, captured)

    def _tell(self, reading: R, captured: float) -> Judgment | None:
        try:
            if self.needs_mount and self.mount is None:
                raise InputError("it has no mount in the robot file, and none in TF yet")
            judgment = self.judge(reading, captured)
        except InputError as error:
            judgment = self.broken(captured, str(error))
        return self._publish(judgment) if judgment else None

    def idle(self, now: float) -> Judgment | None:
        """Called between readings, for a judge whose sensor may rightly be silent."""
        return None

    def follow(self, decision: Decision, events: Collection[str]) -> None:
        """Called with what the arbiter did, for a judge that learns from the drive."""
        return

    def judgment(self, captured: float, **fields: Any) -> Judgment:
        """A judgment with this sensor's name, sense, validity and origin filled in."""
        mount = self.mount or Mount()
        defaults = {"valid_for": self.settings.timeout, "x": mount.x, "y": mount.y, "z": mount.z}
        return Judgment(self.name, self.sense, captured, **{**defaults, **fields})

    def broken(self, captured: float, reason: str) -> Judgment:
        return self.judgment(captured, status=Status.BROKEN, label="broken", reason=reason)

    def _start_afresh(self) -> None:
        self._stamps = Stamps(self.settings.latency)
        self._published: Judgment | None = None
        self._published_at = self._fresh_at = -math.inf
        self.forget()

    def _publish(self, judgment: Judgment) -> Judgment | None:
        due = self._now - self._published_at >= min(REPEAT_PERIOD, self.settings.timeout / 4)
        if not due and self._published and _says_the_same(judgment, self._published):
            return None
        if self.has_stamps and self._stamps.warning and not judgment.warning:
            judgment = replace(judgment, warning=self._stamps.warning)
        self._published, self._published_at = judgment, self._now
        return judgment


def _says_the_same(new: Judgment, old: Judgment) -> bool:
    return (
        (new.status, new.label, len(new.sectors)) == (old.status, old.label, len(old.sectors))
        and new.speed_limit == old.speed_limit
        and abs(new.confidence - old.confidence) < SAME_CONFIDENCE
        and all(
            a.finding is b.finding
            and abs(a.distance - b.distance) < SAME_DISTANCE
            and a.near <= b.near + SAME_DISTANCE
            and abs(a.confidence - b.confidence) < SAME_CONFIDENCE
            for a, b in zip(new.sectors, old.sectors, strict=True)
        )
    )
