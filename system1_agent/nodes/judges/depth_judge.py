"""The process that judges depth images and point clouds, so that they delay no sonar."""

from ..base.process import run_nodes
from .judge_node import JudgeNode


class DepthJudgeNode(JudgeNode):
    def __init__(self) -> None:
        super().__init__("depth_judge")
        for sensor in self.judges:
            self.connect(sensor)


if __name__ == "__main__":
    run_nodes(DepthJudgeNode)
