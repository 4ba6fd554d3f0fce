"""The `robot` section of a new robot file."""

from __future__ import annotations

import math
import re

from ..ros_data.conversion import COMMANDS, ODOMETRY, command_from_message
from ..settings.robot import DriveType, RobotSettings
from ..vocabulary import Entry, TopicSample, Velocity
from .draft_sensors import FoundSensor
from .graph_sample import GraphSample
from .nav2 import nav2_entries

SIDEWAYS = 0.05  # m/s, which is more than a differential drive's odometry shows
_DRIVE_WORDS = {
    DriveType.OMNIDIRECTIONAL: "mecanum|omni_?wheel",
    DriveType.CAR_LIKE: "ackerman|steer(ing)?_(link|joint|hinge)",
}
_STEERED = [
    Entry("drive", DriveType.CAR_LIKE.value, "it takes Ackermann commands"),
    Entry("wheelbase", 0.25, "m between the axles", True),
]


def is_command(topic: TopicSample) -> bool:
    """A Twist may also be a measured velocity."""
    return "cmd_vel" in topic.name or COMMANDS.get(topic.type) == "ackermann"


def base_frame_of(heard: GraphSample, sensors: list[TopicSample]) -> str:
    """The first of the likely frames that places the most sensors."""
    driven = [t.first.child_frame_id.lstrip("/") for t in heard.of_type([ODOMETRY]) if t.messages]
    usual = RobotSettings.base_frame
    likely = [usual, f"{heard.namespace}/{usual}".lstrip("/"), *filter(None, driven)]
    return max(likely, key=lambda base: sum(bool(heard.tree.mount(t.frame, base)) for t in sensors))


def robot_entries(
    heard: GraphSample,
    sensors: list[FoundSensor],
    base_frame: str,
    radius: float | None,
    is_steered: bool,
) -> list[Entry]:
    mounts = [m for each in sensors if (m := heard.tree.mount(each.topic.frame, base_frame))]
    reach = max([RobotSettings.radius, *(round(math.hypot(each.x, each.y), 2) for each in mounts)])
    commands = [
        command_from_message(message)
        for topic in heard.of_type(COMMANDS)
        for _, message in topic.messages
        if is_command(topic)
    ]
    fastest = max((each.speed for each in commands if 0.05 <= each.speed <= 5), default=0.0)
    why = "the fastest command that was heard" if fastest else "your robot's top speed"
    entries = [
        Entry("radius", radius or min(reach, 3.0), "m to the rim; or give a footprint", not radius),
        Entry("max_speed", round(fastest, 2) or RobotSettings.max_speed, f"m/s; {why}", True),
        Entry("braking", RobotSettings.braking, "m/s2; system1 calibrate measures it", True),
        Entry("margin", RobotSettings.margin, "m kept from a hazard"),
        *(_STEERED if is_steered else _drive(heard, commands)),
    ]
    if any(each.record.node == "depth_judge" for each in sensors):
        top = max((mount.z for mount in mounts), default=0.2)
        height = min(round(max(top, 0.0) + 0.15, 2), 3.0)
        entries.insert(1, Entry("height", height, "m; it drives under what is higher", True))
    planned = nav2_entries(heard.nav2)
    known = planned | {entry.key: entry for each in sensors for entry in each.record.robot}
    entries = [known.get(each.key, each) if each.guessed else each for each in entries]
    entries += [each for key, each in planned.items() if key == "max_turn_rate"]
    return entries + [Entry("base_frame", base_frame)] * (base_frame != RobotSettings.base_frame)


def _drive(heard: GraphSample, commands: list[Velocity]) -> list[Entry]:
    moves = [m.twist.twist.linear.y for t in heard.of_type([ODOMETRY]) for _, m in t.messages]
    if any(abs(y) > SIDEWAYS for y in (*moves, *(each.y for each in commands))):
        return [Entry("drive", DriveType.OMNIDIRECTIONAL.value, "it was driven sideways")]
    description = " ".join(str(m.data) for _, m in heard.description.messages[:1])
    description = re.sub("<!--.*?-->", "", description, flags=re.DOTALL)
    for drive, words in _DRIVE_WORDS.items():
        if found := re.search(words, description, re.IGNORECASE):
            return [Entry("drive", drive.value, f"robot_description speaks of {found[0]}", True)]
    return []
