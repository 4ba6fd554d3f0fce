"""Puts the simulated robot on the ROS graph, under the real nodes."""

from .bridge import Bridge
from .nodes import real_nodes

__all__ = ["Bridge", "real_nodes"]
