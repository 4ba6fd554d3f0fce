"""Settings of habits."""

from dataclasses import dataclass

from .fields import setting


@dataclass(frozen=True, kw_only=True)
class HabitSettings:
    enabled: bool = setting(True, "false neither learns habits nor uses them, and keeps the file")
    repeats: int = setting(
        3,
        "how many similar cases in a row an answer must settle to become a habit",
        least=2,
        most=100,
    )
    releases: bool = setting(True, "whether the operator's releases become habits")
    ground: float = setting(
        0.6,
        "the side of the square of floor that a habit compares and may release, in m",
        least=0.3,
        most=3,
    )
