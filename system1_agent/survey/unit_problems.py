"""Numbers that make sense only in another unit. The IMU's judge finds its own."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator

from ..settings.sensor import SensorSettings
from ..vocabulary import Mount
from .heard import HeardTopic
from .problem import Problem

FARTHEST_ECHO, FARTHEST_SCAN = 15.0, 100.0  # m that a small robot's sensors could report
MOST_OVERHANG = 0.3  # m by which a sensor may stick out of the body


def unit_problems(name: str, sensor: SensorSettings, topic: HeardTopic) -> Iterator[Problem]:
    in_metres = "have its driver send metres, as sensor_msgs asks"
    if sensor.type == "range":
        echoes = [m.range for _, m in topic.messages if 0 < m.range < math.inf]
        # One large value, over and over, is how some drivers say that there is no echo.
        is_real = len(set(echoes)) > 1 or (echoes and echoes[0] < topic.first.max_range)
        if (
            is_real
            and (usual := statistics.median(echoes)) > FARTHEST_ECHO
            and (min(echoes) > FARTHEST_ECHO / 3)
        ):
            yield Problem(name, f"it reads {usual:.0f}, which looks like cm or mm", in_metres)
        width = topic.first.field_of_view
        if math.pi < width <= 180 and not getattr(sensor, "field_of_view", None):
            symptom = f"its field_of_view is {width:g}, which looks like degrees"
            yield Problem(name, symptom, f"set field_of_view: {math.radians(width):.2f}")
    elif sensor.type == "scan":
        returns = [value for value in topic.first.ranges if 0 < value < math.inf]
        if len(set(returns)) > 2 and min(returns) > FARTHEST_ECHO:
            usual = statistics.median(returns)
            if usual > FARTHEST_SCAN:
                yield Problem(name, f"it reads {usual:.0f}, which looks like cm or mm", in_metres)


def mount_problem(name: str, mount: Mount, reach: float) -> Problem | None:
    offset = math.hypot(mount.x, mount.y)
    if offset <= reach + MOST_OVERHANG:
        return None
    symptom = f"it is mounted {offset:.2f} m from the centre of a robot that reaches {reach:.2f} m"
    return Problem(name, symptom, "give its mount in metres, or correct robot.radius")
