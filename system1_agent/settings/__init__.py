"""One file describes a robot; these are its contents, checked."""

from .robot_file import load_settings
from .settings import Settings

__all__ = ["Settings", "load_settings"]
