"""A robot in Gazebo, built from a robot file and as flawed as a real one."""

from .fitting import fitted
from .hardware import Hardware, load_hardware
from .robot import TICK, SimulatedRobot, Truth

__all__ = ["TICK", "Hardware", "SimulatedRobot", "Truth", "fitted", "load_hardware"]
