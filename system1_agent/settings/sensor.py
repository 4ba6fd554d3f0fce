"""What every sensor's settings have in common."""

import math
import re
from dataclasses import dataclass
from typing import ClassVar

from ..vocabulary import Authority, InputError, Mount, Sense
from .fields import REQUIRED, setting

USUAL_WIDTH = 0.5  # rad
Field = list[tuple[float, float]]  # bearings, each with half its width, in rad

GRAPH_NAME = r"(/|~/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*"


def check_graph_name(key: str, name: str) -> None:
    if not re.fullmatch(GRAPH_NAME, name, re.ASCII):
        raise InputError(f"{key} must be a ROS name such as range/front, not {name!r}")


@dataclass(frozen=True, kw_only=True)
class SensorSettings:
    """Its subclasses also tell the arbiter what that type of sensor can see."""

    noun: ClassVar[str] = ""  # follows the sensor's name in messages, as in "front sonar"
    has_false_echoes: ClassVar[bool] = False  # so a reading that is not sure changes no memory
    sees_motion: ClassVar[bool] = False  # it outlines things well enough to follow them
    is_precise: ClassVar[bool] = False  # to a centimetre, so the robot may creep close by
    uses_light: ClassVar[bool] = False  # it measures with light, and so passes glass by
    # The bearings at which it feels drops at the robot's rim, in time if the robot creeps.
    feels_drops: ClassVar[tuple[float, ...]] = ()
    # Whether one such sensor may clear what another of its type found at the same height.
    sees_like_others: ClassVar[bool] = True

    type: str = setting(REQUIRED, "the kind of sensor")
    topic: str = setting(REQUIRED, "where its readings arrive")
    mount: Mount | None = setting(
        None,
        "its x, y, z (m above the floor), roll, pitch (positive looks down) and yaw (rad); "
        "without one it is found in TF by the reading's `frame_id`",
    )
    authority: Authority = setting(Authority.STOP, "the most that it may do to the command")
    required: bool = setting(
        True, "true if its failure stops the motion that it guards, and false if it only slows it"
    )
    timeout: float = setting(0.4, "the age at which a reading is stale, in s", least=0.15, most=60)
    latency: float = setting(
        0.0,
        "the least age of a reading when it arrives, whatever its stamp says, in s",
        least=0,
        most=2,
    )
    qos: str = setting(
        "best_effort",
        "the subscription's reliability; best effort hears every publisher",
        choices=("best_effort", "reliable"),
    )

    def __post_init__(self) -> None:
        check_graph_name("topic", self.topic)
        if self.latency >= self.timeout:
            raise InputError("timeout must be longer than latency, or every reading is stale")
        for angle in ("roll", "pitch", "yaw") if self.mount else ():
            if abs(value := getattr(self.mount, angle)) > math.tau:
                raise InputError(
                    f"mount.{angle} is in radians: for {value:g} degrees "
                    f"write {math.radians(value):.3f}"
                )

    @property
    def sense(self) -> Sense:
        """How the sensor perceives, as far as the file tells."""
        raise NotImplementedError

    @property
    def field(self) -> Field | None:
        """Where it looks, until its first judgment tells; None if that may be anywhere."""
        width = getattr(self, "field_of_view", None) or USUAL_WIDTH
        return [(self.mount.yaw, width / 2)] if self.mount else None
