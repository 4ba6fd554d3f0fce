"""The record of a sensor type: all that the nodes, bags, `init`, `doctor` and simulator ask of it.

A subclass gives `settings`, `messages` and `judge`. Everything else has a default. What the
arbiter must know, such as where the sensor looks, is told by its settings.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from ..settings import Settings
from ..settings.sensor import SensorSettings
from ..settings.sensor_types import SENSOR_TYPES, load_record
from ..vocabulary import Entry, InputError, Mount, Problem, Reading, Sector, TopicSample
from .judge import Judge
from .message_fields import field_value

ToReading = Callable[[str, Any], Reading]  # from the sensor's name and a ROS message
_ALWAYS_THERE = ("sensor_msgs", "std_msgs", "geometry_msgs", "nav_msgs", "system1_agent")
USUAL_SIGHT = 3.0  # m
IN_METRES = "have its driver send metres, as sensor_msgs asks"
OR_MOVE_IT = "if something else touches the robot, move it away"


class SensorType:
    settings: ClassVar[type[SensorSettings]]
    judge: ClassVar[type[Judge[Any, Any]]]
    # By the name of each type of message that it sends, as in sensor_msgs/msg/Range.
    messages: ClassVar[Mapping[str, ToReading]] = {}
    # The node that runs its judge. A judge that takes milliseconds belongs in features_judge,
    # where it cannot delay the arbiter. Empty if the user's own node sends the judgments.
    node = "range_judge"
    needs_odometry = False
    may_be_silent = False  # whether a driver that works may send nothing for long
    has_optical_frame = False  # whether a frame with "optical" in its name looks along z

    def make_judge(self, name: str, settings: Any) -> Judge[Any, Any] | None:
        """Override it in place of `judge`, to import a heavy library only where it is used."""
        return self.judge(name, settings)

    def mount_in(self, tree: Any, frame: str, base_frame: str) -> Mount | None:
        """By the StaticTree of TF."""
        is_picture = any(kind.endswith("Image") for kind in self.messages)
        found: Mount | None = tree.mount(frame, base_frame, self.has_optical_frame, is_picture)
        return found

    def topics(self, settings: Any) -> list[str]:
        return [settings.topic]

    def message_types(self, settings: Any) -> list[str]:
        """What a live sensor with these settings may send; empty if that may be anything."""
        return [] if getattr(settings, "value", "") else list(self.messages)

    def converter(self, judge: Any, topic: str, message_type: str) -> ToReading:
        """Its result raises InputError for a message that lacks the field `value`."""
        if judge and (path := getattr(judge.settings, "value", "")):
            return lambda name, m: self.reading_of(name, judge.settings, field_value(m, path))
        return self.messages[message_type]

    def reading_of(self, name: str, settings: Any, value: float) -> Reading:
        """For a type whose settings have `value`: what that number in any message stands for."""
        raise NotImplementedError

    def lens_topic(self, settings: Any) -> str:
        """Where a CameraInfo may come, which then becomes its judge's `lens`."""
        return ""

    def queue_depth(self, settings: Any) -> int:
        return 5

    # For `system1 init`.

    topic_word = ""  # which its topic's name must hold, if other things send the same message
    has_mount = True
    guessed_height = 0.05  # m, where TF gives no mount
    shares_frames = False  # whether two such sensors may well have the same frame_id
    needs_own_frame = False  # whether naming the base's frame fails to say where it is
    robot: ClassVar[tuple[Entry, ...]] = ()  # what its presence tells about the robot itself
    companions: ClassVar[tuple[str, ...]] = ()  # other types of message that describe it

    def why_unusable(self, topic: TopicSample, name: str) -> str:
        """Empty if the topic is such a sensor's. `name` is without the robot's namespace."""
        is_there = topic.messages or (self.may_be_silent and topic.publishers and topic.is_known)
        return "" if is_there else f"nothing came on it{installed_hint(topic)}"

    def guess_mount(self, words: set[str], radius: float) -> Mount:
        """On the rim of a round robot, facing the way that the words of its name suggest."""
        side = ("left" in words) - ("right" in words)
        is_rear = bool(words & {"rear", "back"})
        yaw = math.atan2(side, -1 if is_rear else int(not side or bool(words & {"front", "cliff"})))
        return Mount(radius * math.cos(yaw), radius * math.sin(yaw), self.guessed_height, yaw=yaw)

    def measured_mount(self, topic: TopicSample, told: Mount | None) -> Mount | None:
        """What its readings show, where TF has `told` nothing or something else."""
        return None

    def needs_height(self, mount: Mount) -> bool:
        """Whether its judge needs to know how far above the floor it is."""
        return False

    def draft(self, topic: TopicSample, companions: Sequence[TopicSample]) -> Iterable[Entry]:
        """Its own settings in a new robot file."""
        return ()

    # For `system1 doctor`.

    is_essential = False  # a robot that has one is unfit to drive if its file leaves it out

    def problems(
        self, name: str, settings: Any, topics: Mapping[str, TopicSample]
    ) -> Iterable[Problem]:
        """What is wrong with its messages that its judge would not say. No topic is silent."""
        return ()

    def own_body_problem(self, name: str, mount: Mount, found: list[list[Sector]]) -> Problem:
        """`found` holds, for each judgment, the sectors that end on the robot itself."""
        nearest = min(sector.distance for sectors in found for sector in sectors)
        symptom = f"it sees the robot's own body, {nearest:.2f} m from it"
        return Problem(name, symptom, f"clear its view or correct its mount; {OR_MOVE_IT}")

    def sight(self, settings: Any, message: Any) -> float:
        """How far it would show the floor to be free in an empty room, in m."""
        return USUAL_SIGHT

    # For the simulator.

    simulated = ""  # the Gazebo model that makes its readings, as module:class
    usual_mount: Mount | None = None  # assumed where the robot file gives none


def installed_hint(topic: TopicSample) -> str:
    package = topic.type.partition("/")[0]
    return "" if package in _ALWAYS_THERE else f"; is {package} installed here?"


def type_of(settings: SensorSettings) -> SensorType:
    record: SensorType = load_record(settings.type)
    return record


def make_judge(name: str, settings: Settings) -> Judge[Any, Any] | None:
    """None for a sensor whose judge is somebody else's node."""
    sensor = settings.sensors[name]
    if judge := type_of(sensor).make_judge(name, sensor):
        judge.robot = settings.robot
    return judge


def sensor_types() -> dict[str, SensorType]:
    """The built-in ones first. One that cannot be loaded is an error only where it is used."""
    records = {}
    for name in SENSOR_TYPES:
        with suppress(InputError):
            records[name] = load_record(name)
    return records
