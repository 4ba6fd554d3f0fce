"""A headless Gazebo that advances only when asked to."""

from .client import Gazebo, stamp_of

__all__ = ["Gazebo", "stamp_of"]
