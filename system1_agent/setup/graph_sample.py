"""What was heard of a robot, whether live or from a bag."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..perception.sensor_type import sensor_types
from ..perception.stamps import MAX_AGE
from ..ros_data.conversion import COMMANDS, ODOMETRY
from ..ros_data.mounts import StaticTree
from ..vocabulary import TopicSample

UNNAMED = "a node whose name is not known"


def short(message_type: str) -> str:
    return message_type.rpartition("/")[2]


def delay_of(topic: TopicSample, latency: float = 0.0) -> float:
    """How old the judge will take a reading to be when it arrives."""
    age = topic.age or 0.0
    return max(age if age <= MAX_AGE else 0.0, latency)


def timeout_for(period: float, delay: float, longest_pause: float = 0.0) -> float:
    """One that outlasts a lost reading."""
    return math.ceil((max(2.5 * period, longest_pause) + delay) * 10) / 10


def telling_types() -> set[str]:
    """The types of message from which a robot file can be written."""
    kinds = sensor_types().values()
    return {*COMMANDS, ODOMETRY, *(each for k in kinds for each in (*k.messages, *k.companions))}


@dataclass
class GraphSample:
    namespace: str = ""  # empty, or as in /robot1
    topics: dict[str, TopicSample] = field(default_factory=dict)
    tree: StaticTree = field(default_factory=StaticTree)
    is_live: bool = True
    remaps: dict[str, str] = field(default_factory=dict)
    nav2: dict[str, dict[str, Any]] = field(default_factory=dict)  # its nodes' parameters
    listening_share: float = 0.0  # of a core, that receiving these topics took

    def __post_init__(self) -> None:
        self.namespace = f"/{self.namespace.strip('/')}".rstrip("/")

    def absolute(self, name: str) -> str:
        def in_namespace(name: str) -> str:
            return name if name.startswith("/") else f"{self.namespace}/{name}"

        renamed = {in_namespace(old): new for old, new in reversed(self.remaps.items())}
        return in_namespace(renamed.get(in_namespace(name), name))

    def relative(self, name: str) -> str:
        return name.removeprefix(f"{self.namespace}/")

    def topic(self, name: str) -> TopicSample:
        """An empty one, if nobody has it."""
        name = self.absolute(name)
        return self.topics.get(name) or TopicSample(name, "")

    def of_type(self, types: Collection[str]) -> list[TopicSample]:
        """Those in the robot's namespace, by name."""
        return [
            topic
            for name, topic in sorted(self.topics.items())
            if topic.type in types and name.startswith(f"{self.namespace}/")
        ]

    def telling(self) -> list[TopicSample]:
        """Those from which a robot file can be written."""
        return [each for each in (*self.of_type(telling_types()), self.description) if each.type]

    @property
    def description(self) -> TopicSample:
        """The URDF."""
        topic = self.topic("robot_description")
        return topic if topic.type == "std_msgs/msg/String" else TopicSample(topic.name, "")

    @property
    def has_simulated_clock(self) -> bool:
        return self.is_live and bool(self.topic("/clock").publishers)
