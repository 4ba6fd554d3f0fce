"""The camera's judge: a picture goes through a model, and comes out as sectors of floor."""

from .judge import CameraJudge
from .shipped import shipped_model

__all__ = ["CameraJudge", "shipped_model"]
