"""A headless Gazebo that advances only when asked to."""

from .client import STEP, Gazebo, stamp_of

__all__ = ["STEP", "Gazebo", "stamp_of"]
