"""The escalation server's process."""

from rclpy.executors import SingleThreadedExecutor

from ..base.process import run_nodes
from .node import EscalationNode

# The events executor cannot let a service wait for its tool.
run_nodes(EscalationNode, executor=SingleThreadedExecutor)
