"""What the robot feels: impacts, tilt, being lifted, falling, and wheels that get it nowhere."""

from .judge import ImuJudge
from .units import WrongUnitError

__all__ = ["ImuJudge", "WrongUnitError"]
