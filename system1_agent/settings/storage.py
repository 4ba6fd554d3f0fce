"""Settings of what is kept on disk: the trace, and habits."""

from dataclasses import dataclass

from .fields import setting


@dataclass(frozen=True, kw_only=True)
class StorageSettings:
    directory: str = setting(
        "",
        "the folder for all that is stored; by default under `ROS_HOME`, by ROS domain and "
        "namespace",
    )
    trace: bool = setting(True, "whether to write a trace")
    max_megabytes: float = setting(
        200.0, "the size of all traces at which the oldest parts are deleted", least=1, most=1e6
    )
    frames: str = setting(
        "drive",
        "which frames the trace keeps: those round stops and cases, or also all along the drive",
        choices=("drive", "stops", "none"),
    )
    frame_rate: float = setting(
        2.0, "how many frames of each camera are kept in a second", least=0.1, most=30
    )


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
