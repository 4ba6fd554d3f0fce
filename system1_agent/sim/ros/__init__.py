"""Puts the simulated robot on the ROS graph, under the real nodes."""

from .bag_recorder import BagRecorder
from .bridge import Bridge
from .nodes import joined, real_nodes

__all__ = ["BagRecorder", "Bridge", "joined", "real_nodes"]
