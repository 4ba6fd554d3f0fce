"""The voice's process."""

from rclpy.executors import SingleThreadedExecutor

from ..nodes.base.process import run_nodes
from .node import VoiceNode

run_nodes(VoiceNode, executor=SingleThreadedExecutor)
