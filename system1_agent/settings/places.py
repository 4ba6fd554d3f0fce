"""Settings of named places, keep-out zones and the dock."""

from dataclasses import dataclass

from .fields import setting
from .sensor import check_graph_name


@dataclass(frozen=True, kw_only=True)
class PlaceSettings:
    frame: str = setting("map", "the TF frame in which places and zones lie")
    radius: float = setting(
        1.0, "how far a place reaches from where it was named, in m", least=0.1, most=10
    )
    keepout_mask: str = setting("keepout_filter_mask", "the topic of Nav2's keep-out mask")

    def __post_init__(self) -> None:
        check_graph_name("keepout_mask", self.keepout_mask)


@dataclass(frozen=True, kw_only=True)
class DockSettings:
    when_low: bool = setting(False, "whether the robot docks by itself at `battery.low`")
    id: str = setting("", "the dock's name in Nav2's docking server, which is not used without one")
