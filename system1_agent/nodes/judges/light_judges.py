"""The process of the judges that cost microseconds: rangers, scans, bumpers and IMUs."""

from __future__ import annotations

from ..base.agent_node import Diagnosis, run_nodes
from ..watchdog import Watchdog
from .judge_node import JudgeNode


class RangeJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("range_judge")
        for sensor in self.judges:
            self.connect(sensor)
        self._watchdog = Watchdog(self)

    def diagnose(self) -> list[Diagnosis]:
        return self._watchdog.diagnose()


class ImuJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("imu_judge")
        for sensor in self.judges:
            self.connect(sensor)


if __name__ == "__main__":
    run_nodes(RangeJudgeNode, ImuJudgeNode)
