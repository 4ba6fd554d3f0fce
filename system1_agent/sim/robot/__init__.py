"""A robot in Gazebo, built from a robot file and as flawed as a real one."""

from .hardware import Hardware, load_hardware
from .robot import TICK, SimulatedRobot, Truth

__all__ = ["TICK", "Hardware", "SimulatedRobot", "Truth", "load_hardware"]
