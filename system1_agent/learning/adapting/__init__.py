"""Fits the camera's model to a place, from what the robot's other senses found on a drive there.

A `journey` gathers the drive, `labels` says what it proves about each frame, and the `course` keeps
those lessons. `rehearsal` adds the hazards that a drive seldom meets. `teaching` fits a
`correction` to both, puts it into the shipped model's `graph`, and holds the result to a `trial`.
"""

from .course import Course
from .teaching import teach
from .trial import Adaptation, Marks

__all__ = ["Adaptation", "Course", "Marks", "teach"]
