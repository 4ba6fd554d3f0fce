"""The process of the judges that cost microseconds: rangers, scans, bumpers and IMUs."""

from __future__ import annotations

from sensor_msgs.msg import Imu, LaserScan, Range
from std_msgs.msg import Bool

from ..recording.conversion import bumper_reading, imu_reading, range_reading, scan_reading
from ..vocabulary import Odometry
from .agent_node import Diagnosis, run_nodes
from .judge_node import JudgeNode
from .odometry import listen_to_odometry
from .watchdog import Watchdog

IDLE_PERIOD = 0.1


class RangeJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("range_judge", "range", "scan", "bumper")
        for name, judge in self.judges.items():
            if judge.settings.type == "range":
                self.connect(name, Range, range_reading, depth=30 if judge.settings.frame_id else 5)
            elif judge.settings.type == "scan":
                self.connect(name, LaserScan, scan_reading, depth=1)
            else:
                self.connect(name, Bool, bumper_reading)
        if any(judge.settings.type == "bumper" for judge in self.judges.values()):
            self.every(IDLE_PERIOD, self._idle)
        self._watchdog = Watchdog(self)

    def diagnose(self) -> list[Diagnosis]:
        return self._watchdog.diagnose()

    def _idle(self) -> None:
        for judge in self.judges.values():
            self.publish(judge.idle(self.now()))


class ImuJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("imu_judge", "imu")
        for name in self.judges:
            self.connect(name, Imu, imu_reading, depth=20)
        if self.judges:
            listen_to_odometry(self, self._on_odometry)

    def _on_odometry(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry


if __name__ == "__main__":
    run_nodes(RangeJudgeNode, ImuJudgeNode)
