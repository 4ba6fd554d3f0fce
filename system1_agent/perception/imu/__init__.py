"""Inertial sensors, which feel impacts, tilt, being lifted, falling, and wheels that slip."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ...vocabulary import (
    Entry,
    ImuReading,
    InputError,
    Mount,
    TopicSample,
    seconds,
)
from ..sensor_type import SensorType
from .attitude import NEAR_LEVEL, level_of
from .filters import angle
from .judge import ImuJudge
from .settings import ImuSettings
from .units import NO_GRAVITY, Units, WrongUnitError, in_si


def imu_reading(name: str, m: Any) -> ImuReading:
    a, w = m.linear_acceleration, m.angular_velocity
    # A covariance that begins with -1 says that the driver does not measure that.
    has_force = m.linear_acceleration_covariance[0] != -1
    has_rates = m.angular_velocity_covariance[0] != -1
    rates = (w.x, w.y, w.z) if has_rates else (0.0, 0.0, 0.0)
    stamp = seconds(m.header.stamp)
    return ImuReading(name, stamp, (a.x, a.y, a.z), rates, bool(has_force), bool(has_rates))


class ImuType(SensorType):
    settings, judge = ImuSettings, ImuJudge
    messages: ClassVar = {"sensor_msgs/msg/Imu": imu_reading}
    node = "imu_judge"
    needs_odometry = True
    simulated = "system1_agent.sim.robot.sensors:SimulatedImu"
    usual_mount = Mount()

    def queue_depth(self, settings: ImuSettings) -> int:
        return 100  # a reading at 1 kHz waits for the next step of a resting robot

    def why_unusable(self, topic: TopicSample, name: str) -> str:
        if topic.messages and not imu_reading(name, topic.first).has_acceleration:
            return "its covariance says that it measures no acceleration"
        return super().why_unusable(topic, name)

    def measured_mount(self, topic: TopicSample, told: Mount | None) -> Mount | None:
        """Only which way is up matters, and gravity tells that better than many a robot's TF."""
        forces = [imu_reading("imu", message).linear_acceleration for _, message in topic.messages]
        x, y, z = force = tuple(map(statistics.median, zip(*forces, strict=True)))
        mount = told or Mount(z=0.1)
        if math.hypot(*force) > NO_GRAVITY and angle((x, y, z), level_of(mount)) > NEAR_LEVEL:
            return replace(mount, roll=math.atan2(y, z), pitch=math.atan2(-x, math.hypot(y, z)))
        return None if told else mount

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterator[Entry]:
        units: dict[str, str] = {}
        converter = Units()
        for time, message in topic.messages:
            settings = ImuSettings(type="imu", topic="imu", **units)  # type: ignore[arg-type]
            try:
                values = in_si(imu_reading("imu", message), settings)
                converter.check(*values, settings, time, topic.period or 0.01)
            except WrongUnitError as error:
                units, converter = units | error.remedy, Units()
            except InputError:
                continue  # `system1 doctor` names it
        for key, unit in units.items():
            yield Entry(key, unit, "by the size of its readings", True)
