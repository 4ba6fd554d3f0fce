"""The process that judges depth images and point clouds, so that they delay no sonar."""

from ..base.process import run_nodes
from .judge_node import JudgeNode

if __name__ == "__main__":
    run_nodes(lambda: JudgeNode("depth_judge"))
