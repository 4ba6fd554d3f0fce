"""What the robot feels: impacts, tilt, being lifted, falling, and wheels that get it nowhere."""

from .judge import ImuJudge

__all__ = ["ImuJudge"]
