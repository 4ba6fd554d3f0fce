"""Laser scanners."""

from __future__ import annotations

import cmath
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from ...vocabulary import Mount, Problem, ScanReading, Sector, TopicSample, seconds, wrap
from ..sensor_type import IN_METRES, OR_MOVE_IT, SensorType
from .judge import SIGHT, ScanJudge, facing
from .settings import ScanSettings

# A small robot's scan is in another unit if its nearest and its usual return are beyond these.
NEAREST_RETURN, USUAL_RETURN = 15.0, 100.0
PADDING = 0.06  # rad added to each side of a mask


def scan_reading(name: str, m: Any) -> ScanReading:
    stamp = seconds(m.header.stamp)
    return ScanReading(
        name, stamp, m.ranges, m.angle_min, m.angle_increment, m.range_min, m.range_max, m.scan_time
    )


class LidarType(SensorType):
    settings, judge = ScanSettings, ScanJudge
    messages: ClassVar = {"sensor_msgs/msg/LaserScan": scan_reading}
    simulated = "system1_agent.sim.robot.sensors:SimulatedLidar"
    usual_mount = Mount(z=0.15)

    def queue_depth(self, settings: ScanSettings) -> int:
        return 1

    def guess_mount(self, words: set[str], radius: float) -> Mount:
        return Mount(z=0.1)

    def problems(
        self, name: str, settings: ScanSettings, topics: Mapping[str, TopicSample]
    ) -> Iterator[Problem]:
        returns = [value for value in topics[settings.topic].first.ranges if 0 < value < math.inf]
        is_far = len(set(returns)) > 2 and min(returns) > NEAREST_RETURN
        if is_far and (usual := statistics.median(returns)) > USUAL_RETURN:
            yield Problem(name, f"it reads {usual:.0f}, which looks like cm or mm", IN_METRES)

    def own_body_problem(self, name: str, mount: Mount, found: list[list[Sector]]) -> Problem:
        counts = Counter(sector.bearing for sectors in found for sector in sectors)
        bearings = [bearing for bearing, count in counts.items() if count > len(found) / 10]
        mask = ", ".join(f"{angle:.2f}" for angle in _mask(bearings or list(counts), mount))
        problem = super().own_body_problem(name, mount, found)
        return problem._replace(remedy=f"add {mask} to its mask; {OR_MOVE_IT}")

    def sight(self, settings: ScanSettings, message: Any) -> float:
        return min(float(message.range_max), SIGHT) if message.range_max > 0 else SIGHT


def _mask(bearings: list[float], mount: Mount) -> list[float]:
    """The bearings as pairs of angles in the scan's own frame, with neighbours joined."""
    ahead, upright = facing(mount)
    angles = sorted(cmath.phase(cmath.rect(1, upright * (each - ahead))) for each in bearings)
    spans: list[list[float]] = []
    for angle in angles:
        if spans and angle - PADDING <= spans[-1][1]:
            spans[-1][1] = angle + PADDING
        else:
            spans.append([angle - PADDING, angle + PADDING])
    return [wrap(edge) for span in spans for edge in span]
