"""Settings of habits."""

from dataclasses import dataclass

from .fields import setting


@dataclass(frozen=True, kw_only=True)
class HabitSettings:
    enabled: bool = setting(True, "false neither learns habits nor uses them, and keeps the file")
    repeats: int = setting(
        3, "like cases that a skill must settle in a row to become a habit", least=2, most=100
    )
    releases: bool = setting(True, "whether the operator's releases become habits")
    ground: float = setting(
        0.6,
        "m, the side of the square of floor before a camera that a habit compares and may release",
        least=0.3,
        most=3,
    )
