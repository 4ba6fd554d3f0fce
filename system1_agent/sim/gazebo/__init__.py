"""A Gazebo that advances only when asked to."""

from .client import STEP, Gazebo, GazeboError, stamp_of
from .modules import gz

__all__ = ["STEP", "Gazebo", "GazeboError", "gz", "stamp_of"]
