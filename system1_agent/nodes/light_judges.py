"""The process of the judges that cost microseconds: rangers, scans, bumpers and IMUs."""

from __future__ import annotations

from sensor_msgs.msg import Imu, LaserScan, Range
from std_msgs.msg import Bool

from ..vocabulary import BumperReading, ImuReading, Odometry, RangeReading, ScanReading
from .agent_node import run_nodes
from .judge_node import JudgeNode
from .messages import seconds
from .odometry import listen_to_odometry

IDLE_PERIOD = 0.1


class RangeJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("range_judge", "range", "scan", "bumper")
        for name, judge in self.judges.items():
            if judge.settings.type == "range":
                self.connect(name, Range, _range_reading)
            elif judge.settings.type == "scan":
                self.connect(name, LaserScan, _scan_reading, depth=1)
            else:
                self.connect(name, Bool, lambda name, bump: BumperReading(name, 0.0, bump.data))
        if any(judge.settings.type == "bumper" for judge in self.judges.values()):
            self.every(IDLE_PERIOD, self._idle)

    def _idle(self) -> None:
        for judge in self.judges.values():
            self.publish(judge.idle(self.now()))


class ImuJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("imu_judge", "imu")
        for name in self.judges:
            self.connect(name, Imu, _imu_reading, depth=20)
        if self.judges:
            listen_to_odometry(self, self._on_odometry)

    def _on_odometry(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry


def _range_reading(name: str, m: Range) -> RangeReading:
    stamp = seconds(m.header.stamp)
    return RangeReading(name, stamp, m.range, m.min_range, m.max_range, m.field_of_view)


def _scan_reading(name: str, m: LaserScan) -> ScanReading:
    stamp = seconds(m.header.stamp)
    return ScanReading(
        name, stamp, m.ranges, m.angle_min, m.angle_increment, m.range_min, m.range_max, m.scan_time
    )


def _imu_reading(name: str, m: Imu) -> ImuReading:
    a, w = m.linear_acceleration, m.angular_velocity
    return ImuReading(name, seconds(m.header.stamp), (a.x, a.y, a.z), (w.x, w.y, w.z))


if __name__ == "__main__":
    run_nodes(RangeJudgeNode, ImuJudgeNode)
