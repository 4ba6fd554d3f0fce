"""Writes a robot file from what was heard, and marks what had to be guessed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from ..perception.sensor_type import sensor_types
from ..ros_data.conversion import BATTERY, COMMANDS, ODOMETRY
from ..settings import Settings
from ..settings.robot_file import unwrap
from ..vocabulary import Endpoint, Entry, InputError
from .draft_body import base_frame_of, is_command, radius_of, robot_entries
from .draft_sensors import find_sensors, sensor_entries
from .draft_text import GUESS, guesses, text_of
from .graph_sample import GraphSample, telling_types
from .topic_problems import short

_WAYS = {
    "bump": "add a sensor with type: bumper, and name its field as the value",
    "sonar|ultrason|range|cliff": "add a sensor with type: range for each, with a value as data[0]",
    "batter|volt": "if it is a Float32 in volts, set battery.voltage_topic and battery.volts",
    "scan|detect|hazard": "no type of sensor reads that message",
}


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
    base_frame = base_frame_of(heard, topics)
    radius = radius_of(heard, topics, base_frame)
    entries = [Entry("mode", "observe", "tells what it would do; make it guard when that is right")]
    if heard.has_simulated_clock:
        entries.append(Entry("use_sim_time", True, "something publishes /clock"))
    commands = _command_types(heard, notes)
    is_steered = any(entry.value == "ackermann" for entry in commands)
    entries += [
        Entry("robot", robot_entries(heard, sensors, base_frame, radius, is_steered)),
        Entry("cmd_vel", commands),
        Entry("sensors", sensor_entries(heard, sensors, base_frame, radius)),
    ]
    notes += [*_odometry_notes(heard), *_left_out(heard)]
    head = f"Written by `system1 init`. Check each {GUESS}, and then take that word out."
    text = text_of([head, *notes], entries)
    settings = Settings.from_dict(unwrap(yaml.safe_load(text)))
    return Draft(text, settings, list(guesses(entries)), notes)


def _command_types(heard: GraphSample, notes: list[str]) -> list[Entry]:
    def others(ends: list[Endpoint]) -> list[Endpoint]:
        return [end for end in ends if end.type in COMMANDS and not end.node.endswith("/arbiter")]

    named = [topic for topic in heard.of_type(COMMANDS) if is_command(topic)]
    mine = [heard.topic("cmd_vel_in"), heard.topic("cmd_vel")]
    candidates = [t for t in (mine[1], *named) if t is not mine[0] and t.type in COMMANDS]
    base = next((t for t in candidates if others(t.subscribers) or not heard.is_live), None)
    if base is None:
        output = Entry("output", "twist", "or stamped; no base listens to any cmd_vel", True)
    elif heard.is_live:
        end = others(base.subscribers)[0]
        output = Entry("output", COMMANDS[end.type], f"what {end.node} listens to")
    else:
        output = Entry("output", COMMANDS[base.type], f"as on {base.name} in the bag")
    if base and base is not mine[1]:
        notes.append(f"The base seems to listen to {base.name}: remap cmd_vel to that.")
    drivers = [end for topic in (*mine, base) if topic for end in others(topic.publishers)]
    if drivers:
        given = Entry("input", COMMANDS[drivers[0].type], f"what {drivers[0].node} sends")
    elif not heard.is_live and mine[0].type in COMMANDS:
        given = Entry("input", COMMANDS[mine[0].type], f"as on {mine[0].name} in the bag")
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


def _left_out(heard: GraphSample) -> Iterator[str]:
    """Topics that sound as if they mattered, and whose type does not tell how to read them."""
    for topic in heard.of_type({each.type for each in heard.topics.values()} - telling_types()):
        name, words = heard.relative(topic.name), f"{topic.name} {topic.type}".lower()
        way = next((way for pattern, way in _WAYS.items() if re.search(pattern, words)), "")
        if topic.type == BATTERY:
            way = "remap battery_state to it" if name != "battery_state" else ""
        if way and "system1" not in words:
            yield f"{name} ({short(topic.type)}) is left out: {way}."
