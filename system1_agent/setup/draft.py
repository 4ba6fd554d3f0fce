"""Writes a robot file from what was heard, and marks what had to be guessed."""

from __future__ import annotations

import math
from typing import NamedTuple

import yaml

from ..perception.sensor_type import sensor_types
from ..ros_data.conversion import ODOMETRY, TWISTS, velocity_from_message
from ..settings import Settings
from ..settings.robot import RobotSettings
from ..settings.robot_file import unwrap
from ..vocabulary import Endpoint, Entry, InputError, TopicSample
from .draft_sensors import FoundSensor, find_sensors, sensor_entries
from .draft_text import GUESS, guesses, text_of
from .graph_sample import GraphSample


class Draft(NamedTuple):
    text: str
    settings: Settings
    guesses: list[str]
    notes: list[str]


def draft(heard: GraphSample) -> Draft:
    notes: list[str] = []
    sensors = find_sensors(heard, notes)
    topics = [each.topic for each in sensors]
    if not topics:
        kinds = ", ".join(
            m.rpartition("/")[2] for kind in sensor_types().values() for m in kind.messages
        )
        hint = "; are its drivers running, with this ROS_DOMAIN_ID?" if heard.is_live else ""
        raise InputError(f"no sensor was heard under {heard.namespace or '/'} ({kinds}){hint}")
    base_frame = _base_frame(heard, topics)
    radius = _radius(heard, topics, base_frame)
    entries = [Entry("mode", "observe", "tells what it would do; make it guard when that is right")]
    if heard.has_simulated_clock:
        entries.append(Entry("use_sim_time", True, "something publishes /clock"))
    entries += [
        Entry("robot", _robot(heard, sensors, base_frame, radius)),
        Entry("cmd_vel", _command_types(heard, notes)),
        Entry("sensors", sensor_entries(heard, sensors, base_frame, radius)),
    ]
    notes += _odometry_notes(heard)
    head = f"Written by `system1 init`. Check each {GUESS}, and then take that word out."
    text = text_of([head, *notes], entries)
    settings = Settings.from_dict(unwrap(yaml.safe_load(text)))
    return Draft(text, settings, list(guesses(entries)), notes)


def _base_frame(heard: GraphSample, sensors: list[TopicSample]) -> str:
    """The first of the likely frames that places the most sensors."""
    driven = [t.first.child_frame_id.lstrip("/") for t in heard.of_type([ODOMETRY]) if t.messages]
    usual = RobotSettings.base_frame
    likely = [usual, f"{heard.namespace}/{usual}".lstrip("/"), *filter(None, driven)]
    return max(likely, key=lambda base: sum(bool(heard.tree.mount(t.frame, base)) for t in sensors))


def _radius(heard: GraphSample, sensors: list[TopicSample], base_frame: str) -> float:
    mounts = filter(None, (heard.tree.mount(topic.frame, base_frame) for topic in sensors))
    reach = max((math.hypot(mount.x, mount.y) for mount in mounts), default=0.0)
    return min(max(round(reach, 2), RobotSettings.radius), 3.0)


def _robot(
    heard: GraphSample, sensors: list[FoundSensor], base_frame: str, radius: float
) -> list[Entry]:
    commands = [
        velocity_from_message(getattr(message, "twist", message)).speed
        for topic in heard.of_type(TWISTS)
        for _, message in topic.messages
        if "cmd_vel" in topic.name
    ]
    fastest = max((speed for speed in commands if 0.05 <= speed <= 5), default=0.0)
    why = "the fastest command that was heard" if fastest else "your robot's top speed"
    entries = [
        Entry("radius", radius, "m from the centre to the rim; or give a footprint", True),
        Entry("max_speed", round(fastest, 2) or RobotSettings.max_speed, f"m/s; {why}", True),
        Entry(
            "braking",
            RobotSettings.braking,
            "m/s2; docs/getting-started/first-robot.md measures it",
            True,
        ),
        Entry("margin", RobotSettings.margin, "m kept from a hazard"),
    ]
    if any(each.record.node == "depth_judge" for each in sensors):
        mounts = filter(None, (heard.tree.mount(each.topic.frame, base_frame) for each in sensors))
        height = min(round(max((mount.z for mount in mounts), default=0.2) + 0.15, 2), 3.0)
        entries.insert(
            1, Entry("height", max(height, 0.15), "m; it drives under what is higher", True)
        )
    for each in sensors:
        known = {entry.key: entry for entry in each.record.robot}
        entries = [known.get(entry.key, entry) for entry in entries]
    return entries + [Entry("base_frame", base_frame)] * (base_frame != RobotSettings.base_frame)


def _command_types(heard: GraphSample, notes: list[str]) -> list[Entry]:
    def others(ends: list[Endpoint]) -> list[Endpoint]:
        return [end for end in ends if end.type in TWISTS and not end.node.endswith("/arbiter")]

    named = [topic for topic in heard.of_type(TWISTS) if "cmd_vel" in topic.name]
    mine = [heard.topic("cmd_vel_in"), heard.topic("cmd_vel")]
    candidates = [t for t in (mine[1], *named) if t is not mine[0] and t.type in TWISTS]
    base = next((t for t in candidates if others(t.subscribers) or not heard.is_live), None)
    if base is None:
        output = Entry("output", "twist", "or stamped; no base listens to any cmd_vel", True)
    elif heard.is_live:
        end = others(base.subscribers)[0]
        output = Entry("output", TWISTS[end.type], f"what {end.node} listens to")
    else:
        output = Entry("output", TWISTS[base.type], f"as on {base.name} in the bag")
    if base and base is not mine[1]:
        notes.append(f"The base seems to listen to {base.name}: remap cmd_vel to that.")
    drivers = [end for topic in (*mine, base) if topic for end in others(topic.publishers)]
    if drivers:
        given = Entry("input", TWISTS[drivers[0].type], f"what {drivers[0].node} sends")
    elif not heard.is_live and mine[0].type in TWISTS:
        given = Entry("input", TWISTS[mine[0].type], f"as on {mine[0].name} in the bag")
    else:
        given = Entry("input", output.value, "what your teleop or Nav2 sends", True)
    notes.append("Send your teleop or Nav2 to cmd_vel_in. Only the arbiter may command the base.")
    return [given, output]


def _odometry_notes(heard: GraphSample) -> list[str]:
    topics = [topic.name for topic in heard.of_type([ODOMETRY]) if topic.messages]
    if heard.absolute("odom") in topics:
        return []
    if topics:
        return [f"Odometry is on {topics[0]}: remap odom to that."]
    return ["No odometry was heard, so speed is reckoned from commands: see robot.speed_error."]
