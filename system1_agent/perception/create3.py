"""An iRobot Create 3, which is a TurtleBot 4's base, reports bumps, cliffs and hanging wheels."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar

from ..settings.fields import setting
from ..settings.sensor import Field, SensorSettings
from ..vocabulary import (
    BaseHazardsReading,
    Entry,
    Finding,
    Judgment,
    Motion,
    Sector,
    Sense,
    seconds,
)
from .quiet_judge import QuietJudge
from .sensor_type import SensorType

HAZARDS = "irobot_create_msgs/msg/HazardDetectionVector"
# The constants of HazardDetection. The base itself acts on the other two, its limit on backing up
# and its infrared proximity, and neither is a contact.
BUMP, CLIFF, STALL, WHEEL_DROP = 1, 2, 3, 4
BEARINGS = {"front_left": 0.5, "front_right": -0.5, "left": 1.1, "right": -1.1}  # by frame's name
WIDTH, WHOLE_FRONT = 0.8, 2.0  # rad
STREAM = 5  # equal reports in a row, which show that it does not only report changes
MOST_HAZARDS, CLIFF_SENSORS = 32, 4
LANDING = 1.0  # s by which the wheels may touch down before the cliff sensors find the floor
_GRAVEST_FIRST = {
    WHEEL_DROP: (Motion.LIFTED.value, "a wheel has dropped"),
    CLIFF: ("drop", "a cliff sensor finds no floor"),
    BUMP: ("pressed", "the bumper is pressed"),
    STALL: (Motion.STALL.value, "a wheel has stalled"),
}


@dataclass(frozen=True, kw_only=True)
class Create3Settings(SensorSettings):
    feels_drops = tuple(BEARINGS.values())

    topic: str = setting("hazard_detection", "where its reports arrive")

    @property
    def sense(self) -> Sense:
        return Sense.TOUCH

    @property
    def field(self) -> Field | None:
        return [(0.0, 1.0)]


class Create3Judge(QuietJudge[Create3Settings, BaseHazardsReading]):
    needs_mount = False

    def forget(self) -> None:
        self._aloft_at = -math.inf
        self._last: BaseHazardsReading | None = None
        self._repeats = 0

    def implied(self, now: float) -> BaseHazardsReading | None:
        """Since firmware H.2.5 it reports only changes. Its odometry shows that it is there."""
        if self.odometry and now - self.odometry.stamp > self.settings.timeout:
            return None
        if self._last is None and self.has_publisher:
            self._last = BaseHazardsReading(self.name, 0.0, [])
        return self._last if self.has_publisher or self.odometry else None

    def judge(self, reading: BaseHazardsReading, captured: float) -> Judgment:
        if reading is not self._last:
            is_same = self._last and self._last.hazards == reading.hazards
            self._last, self._repeats = reading, self._repeats + 1 if is_same else 0
            self.streams |= self._repeats >= STREAM
        hazards = sorted(set(reading.hazards))[:MOST_HAZARDS]
        counts = Counter(kind for kind, _ in hazards)
        # Some bases report a hanging wheel as a stalled one.
        wheels, was_aloft = counts[WHEEL_DROP] + counts[STALL], captured - self._aloft_at < LANDING
        if counts[WHEEL_DROP] > 1 or (wheels and (was_aloft or counts[CLIFF] >= CLIFF_SENSORS)):
            self._aloft_at = captured
        elif not counts[CLIFF]:
            self._aloft_at = -math.inf
        label, reason = next(
            (words for kind, words in _GRAVEST_FIRST.items() if counts[kind]), ("free", "free")
        )
        if captured - self._aloft_at < LANDING:
            hazards, label, reason = [], Motion.LIFTED.value, "it is off the floor"
        sectors = tuple(
            Sector(Finding.OBSTACLE if kind == BUMP else Finding.DROP, _bearing(frame), WIDTH, 0.0)
            for kind, frame in hazards
            if kind in (BUMP, CLIFF)
        )
        sectors += (Sector(Finding.FREE, 0.0, WHOLE_FRONT, 0.0),)
        return self.judgment(captured, label=label, reason=reason, sectors=sectors, x=0.0, y=0.0)


def _bearing(frame: str) -> float:
    return next((at for ending, at in BEARINGS.items() if frame.endswith(ending)), 0.0)


def hazards_reading(name: str, m: Any) -> BaseHazardsReading:
    hazards = [(int(each.type), str(each.header.frame_id)) for each in m.detections]
    return BaseHazardsReading(name, seconds(m.header.stamp), hazards)


class Create3Type(SensorType):
    settings, judge = Create3Settings, Create3Judge
    messages: ClassVar = {HAZARDS: hazards_reading}
    has_mount = False
    needs_odometry = may_be_silent = True
    robot = (
        Entry("radius", 0.171, "m, of a Create 3"),
        Entry("max_speed", 0.306, "m/s; a Create 3 goes no faster while its safety is on"),
        Entry("braking", 0.9, "m/s2; a Create 3's limit on acceleration"),
        Entry("height", 0.36, "m, of a TurtleBot 4; a Lite has 0.2", True),
    )
    is_essential = True
    simulated = "system1_agent.sim.robot.unrendered:SimulatedCreate3"

    def queue_depth(self, settings: Create3Settings) -> int:
        return 20
