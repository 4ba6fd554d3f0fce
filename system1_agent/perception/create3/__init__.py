"""The hazard reports of an iRobot Create 3, which is a TurtleBot 4's base."""

from __future__ import annotations

from typing import Any, ClassVar

from ...vocabulary import BaseHazardsReading, Entry, seconds
from ..sensor_type import SensorType
from .judge import Create3Judge
from .settings import Create3Settings

HAZARDS = "irobot_create_msgs/msg/HazardDetectionVector"


def hazards_reading(name: str, m: Any) -> BaseHazardsReading:
    hazards = [(int(each.type), str(each.header.frame_id)) for each in m.detections]
    return BaseHazardsReading(name, seconds(m.header.stamp), hazards)


class Create3Type(SensorType):
    settings = Create3Settings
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

    def make_judge(self, name: str, settings: Create3Settings) -> Create3Judge:
        return Create3Judge(name, settings)

    def queue_depth(self, settings: Create3Settings) -> int:
        return 20
