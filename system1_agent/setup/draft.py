"""Writes a robot file from what was heard, and marks what had to be guessed."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ..perception.sensor_type import sensor_types
from ..ros_data.conversion import BATTERY, COMMANDS, ODOMETRY
from ..settings import Settings
from ..settings.robot_file import parse_settings
from ..vocabulary import Endpoint, Entry, InputError, TopicSample
from .draft_body import base_frame_of, is_command, robot_entries
from .draft_sensors import find_sensors, sensor_entries
from .graph_sample import GraphSample, short, telling_types

GUESS = "GUESS"
_NO_ODOMETRY = "No odometry was heard, so speed is reckoned from commands: see robot.speed_error."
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


def draft(heard: GraphSample, radius: float | None = None) -> Draft:
    notes: list[str] = []
    sensors = find_sensors(heard, notes)
    if not sensors:
        kinds = ", ".join(short(m) for kind in sensor_types().values() for m in kind.messages)
        hint = "; are its drivers running, with this ROS_DOMAIN_ID?" if heard.is_live else ""
        raise InputError(f"no sensor was heard under {heard.namespace or '/'} ({kinds}){hint}")
    base_frame = base_frame_of(heard, [each.topic for each in sensors])
    entries = [Entry("mode", "observe", "tells what it would do; make it guard when that is right")]
    if heard.has_simulated_clock:
        entries.append(Entry("use_sim_time", True, "something publishes /clock"))
    base, odometry = _base_topic(heard), _usual_or_other(heard, "odom", ODOMETRY)
    battery = _usual_or_other(heard, "battery_state", BATTERY)
    renamed = [
        Entry(usual, heard.relative(topic.name))
        for usual, topic in (("cmd_vel", base), ("odom", odometry), ("battery_state", battery))
        if topic and topic.name != heard.absolute(usual)
    ]
    commands = _command_types(heard, base)
    is_steered = any(entry.value == "ackermann" for entry in commands)
    entries += [
        Entry("robot", robot_entries(heard, sensors, base_frame, radius, is_steered)),
        Entry("cmd_vel", commands),
        *[Entry("topics", renamed)] * bool(renamed),
        Entry("sensors", sensor_entries(heard, sensors, base_frame, radius)),
    ]
    notes.append("Send your teleop or Nav2 to cmd_vel_in. Only the arbiter may command the base.")
    notes += ["Nav2 runs here, and `system1 nav2` sets it up."] * bool(heard.nav2)
    notes += [_NO_ODOMETRY] * (not odometry) + list(_left_out(heard))
    if battery and battery.messages and not battery.first.percentage > 0:
        notes.append(
            "The battery tells no percentage. Set battery.volts to its empty and full volts."
        )
    head = f"Written by `system1 init`. Check each {GUESS}, and then take that word out."
    comments = [f"# {_one_line(note)}" for note in (head, *notes)]
    text = "\n".join([*comments, "/**:", "  ros__parameters:", *_lines(entries, "    "), ""])
    return Draft(text, parse_settings(text), list(_guesses(entries)), notes)


def _others(ends: list[Endpoint]) -> list[Endpoint]:
    return [end for end in ends if end.type in COMMANDS and not end.node.endswith("/arbiter")]


def _base_topic(heard: GraphSample) -> TopicSample | None:
    """At the end of the chain of commands: a mux or a smoother listens too, but passes them on."""
    topics = [t for t in heard.of_type(COMMANDS) if is_command(t) or t is heard.topic("cmd_vel")]
    senders = {end.node for topic in topics for end in topic.publishers}
    return min(
        (
            topic
            for topic in topics
            if topic is not heard.topic("cmd_vel_in")
            and (_others(topic.subscribers) or not heard.is_live)
        ),
        key=lambda topic: (
            all(end.node in senders for end in topic.subscribers),
            topic is not heard.topic("cmd_vel"),
        ),
        default=None,
    )


def _command_types(heard: GraphSample, base: TopicSample | None) -> list[Entry]:
    if base is None:
        output = Entry("output", "twist", "or stamped; no base listens to any cmd_vel", True)
    elif heard.is_live:
        end = _others(base.subscribers)[0]
        output = Entry("output", COMMANDS[end.type], f"what {end.node} listens to")
    else:
        output = Entry("output", COMMANDS[base.type], f"as on {base.name} in the bag")
    mine = heard.topic("cmd_vel_in")
    topics = (mine, heard.topic("cmd_vel"), base or mine)
    if drivers := [end for topic in topics for end in _others(topic.publishers)]:
        given = Entry("input", COMMANDS[drivers[0].type], f"what {drivers[0].node} sends")
    elif not heard.is_live and mine.type in COMMANDS:
        given = Entry("input", COMMANDS[mine.type], f"as on {mine.name} in the bag")
    else:
        given = Entry("input", output.value, "what your teleop or Nav2 sends", True)
    return [given, output]


def _usual_or_other(heard: GraphSample, usual: str, kind: str) -> TopicSample | None:
    """A filter's odometry is better than the raw one that it is made from."""
    return min(
        (topic for topic in heard.of_type([kind]) if topic.publishers or not heard.is_live),
        key=lambda t: (t is not heard.topic(usual), not t.messages, "/filtered" not in t.name),
        default=None,
    )


def _left_out(heard: GraphSample) -> Iterator[str]:
    """Topics that sound as if they mattered, and whose type does not tell how to read them."""
    for topic in heard.of_type({each.type for each in heard.topics.values()} - telling_types()):
        name, words = heard.relative(topic.name), f"{topic.name} {topic.type}".lower()
        way = next((way for pattern, way in _WAYS.items() if re.search(pattern, words)), "")
        if way and topic.type != BATTERY and "system1" not in words:
            yield f"{name} ({short(topic.type)}) is left out: {way}."


def _guesses(entries: list[Entry], prefix: str = "") -> Iterator[str]:
    """The settings that are marked, each with its comment."""
    for key, value, comment, guessed in entries:
        if guessed:
            yield f"{prefix}{key}: {_one_line(comment)}"
        if isinstance(value, list):
            yield from _guesses(value, f"{prefix}{key}.")


def _lines(entries: list[Entry], indent: str) -> Iterator[str]:
    for key, value, comment, guessed in entries:
        remark = f"  # {GUESS + ': ' if guessed else ''}{_one_line(comment)}" if comment else ""
        if isinstance(value, list):
            yield f"{indent}{_flow(key)}:{remark}"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{key}: {_flow(value)}{remark}"


def _flow(value: Any) -> str:
    dumped = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return dumped.strip()[1:-1]


def _one_line(text: str) -> str:
    """A frame's name comes from a driver or a bag, and must not break out of its comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
