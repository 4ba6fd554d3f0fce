"""A drive in a user's own SDF world, where the track has its scenarios."""

from .file import World, load_world
from .trip import Arrival, Trip, drive

__all__ = ["Arrival", "Trip", "World", "drive", "load_world"]
