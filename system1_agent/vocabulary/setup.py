"""What `system1 init` writes, and what `system1 doctor` finds."""

from typing import Any, NamedTuple


class Entry(NamedTuple):
    """One commented line of a new robot file."""

    key: str
    value: Any  # a list of entries makes a section
    comment: str = ""
    guessed: bool = False


class Problem(NamedTuple):
    subject: str  # a sensor's name, or a part such as cmd_vel
    symptom: str
    remedy: str
    unfit: bool = True  # false for a warning, with which the robot may still drive


def warning(subject: str, symptom: str, remedy: str) -> Problem:
    return Problem(subject, symptom, remedy, unfit=False)
