"""A Gazebo that advances only when asked to."""

from .client import STEP, Gazebo, stamp_of
from .modules import gz

__all__ = ["STEP", "Gazebo", "gz", "stamp_of"]
