"""What a check of a live robot finds."""

from typing import NamedTuple


class Problem(NamedTuple):
    subject: str  # a sensor's name, or a part such as cmd_vel
    symptom: str
    remedy: str
    unfit: bool = True  # false for a warning, with which the robot may still drive


def warning(subject: str, symptom: str, remedy: str) -> Problem:
    return Problem(subject, symptom, remedy, unfit=False)
