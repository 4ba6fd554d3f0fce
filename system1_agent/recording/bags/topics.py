"""Which of a bag's topics stand for the agent's, and what their messages become."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from ...perception.camera import COMPRESSED
from ...perception.judge import Judge
from ...perception.sensor_type import sensor_types, type_of
from ...perception.stamps import Stamps
from ...ros_data import conversion
from ...ros_data.conversion import COMMANDS, ODOMETRY
from ...settings import Settings
from ...settings.fields import suggestion
from ...vocabulary import (
    Command,
    EmergencyStop,
    Input,
    InputError,
    Judgment,
    Odometry,
    Override,
    Reading,
    Sense,
    seconds,
)
from .bag import Bag, Topic

BOOL = "std_msgs/msg/Bool"

Convert = Callable[[float, Any], Reading | Input | None]  # from the time and a message


class Choices(NamedTuple):
    """What a user may have to say about a bag."""

    namespace: str = ""
    commands: str = ""
    odometry: str = ""


class BagTopics:
    def __init__(self, bag: Bag, settings: Settings, choices: Choices) -> None:
        self._bag, self._settings = bag, settings
        self.namespace = choices.namespace
        self.notes: list[str] = []
        self.sensors = {name: self._of_sensor(name) for name in settings.sensors}
        if not any(self.sensors.values()):
            wanted = ", ".join(sensor.topic for sensor in settings.sensors.values())
            types = [kind for each in sensor_types().values() for kind in each.messages]
            raise InputError(
                f"none of the sensors' topics ({wanted}) is in the bag, which has "
                f"{self._listed(types)}"
            )
        self.odometry = self._named(choices.odometry, [ODOMETRY]) or self._any_odometry()
        self.commands = (
            self._named(choices.commands, COMMANDS)
            or self._find("cmd_vel_in", COMMANDS)
            or self._find("cmd_vel", COMMANDS)
        )
        if not self.commands:
            others = any(t.type in COMMANDS and t.messages for t in bag.topics.values())
            instead = "odometry's velocity stands in" if self.odometry else "nothing is wanted"
            hint = f"; --commands can name {self._listed(COMMANDS)}" if others else ""
            self.notes.append(f"the bag has no cmd_vel_in or cmd_vel, so {instead}{hint}")

    def converters(self, judges: dict[str, Judge[Any, Any]]) -> dict[str, list[Convert]]:
        """By topic. They remember stamps, so each pass over the bag needs its own."""
        battery_type, battery_name = conversion.battery_topic(self._settings.battery)
        pairs: list[tuple[Topic | None, Convert]] = [
            (self.odometry, partial(_odometry, Stamps(0.0))),
            (self.commands, partial(_command, self._settings.robot.wheelbase)),
            (self._find("system1/estop", [BOOL]), lambda _, m: EmergencyStop(bool(m.data))),
            (self._find("system1/override", [BOOL]), lambda _, m: Override(bool(m.data))),
            (
                self._find(battery_name, [battery_type]),
                lambda _, m: conversion.battery_from_message(m, self._settings.battery.volts),
            ),
        ]
        if not self.commands:
            pairs.append((self.odometry, lambda time, m: _command(0.0, time, m.twist)))
        for name, topics in self.sensors.items():
            for wanted, topic in topics.items():
                pairs.append((topic, self._converter(name, wanted, topic, judges)))
        found: dict[str, list[Convert]] = {}
        for each, convert in pairs:
            if each:
                found.setdefault(each.name, []).append(convert)
        return found

    def _converter(self, name: str, wanted: str, topic: Topic, judges: dict[str, Any]) -> Convert:
        sensor = self._settings.sensors[name]
        if not type_of(sensor).node:
            return partial(_judgment, name, Stamps(sensor.latency))
        to_reading = type_of(sensor).converter(judges.get(name), wanted, topic.type)
        return lambda _, m: to_reading(name, m) if conversion.is_from(sensor, m) else None

    def _of_sensor(self, name: str) -> dict[str, Topic]:
        """By the names that the robot file has for them; empty if the bag lacks any."""
        sensor, found = self._settings.sensors[name], {}
        record = type_of(sensor)
        types = record.message_types(sensor) and list(record.messages)
        for wanted in record.topics(sensor):
            topic = self._bag.find(wanted, self.namespace)
            if topic is None and COMPRESSED in types:  # few people record raw frames
                suffix = "compressedDepth" if sensor.sense is Sense.DEPTH else "compressed"
                topic = self._bag.find(f"{wanted}/{suffix}", self.namespace)
            if topic is None:
                hint = suggestion(wanted, [key.lstrip("/") for key in self._bag.topics])
                self.notes.append(f"{name} is left out: the bag has nothing on {wanted}{hint}")
                return {}
            if types and topic.type not in types:
                raise InputError(
                    f"sensors.{name}: {topic.name} is a {topic.type}, "
                    f"and a {sensor.type} sensor takes a {' or a '.join(types)}"
                )
            found[wanted] = topic
        return found

    def _find(self, name: str, types: Collection[str]) -> Topic | None:
        own = self._settings.topics.remaps().get(name, name)
        topic = self._bag.find(own, self.namespace) or self._bag.find(name, self.namespace)
        return topic if topic and topic.type in types else None

    def _named(self, name: str, types: Collection[str]) -> Topic | None:
        if name and not self._find(name, types):
            raise InputError(
                f"the bag has no {' or '.join(types)} on {name}; it has {self._listed(types)}"
            )
        return self._find(name, types) if name else None

    def _any_odometry(self) -> Topic | None:
        if topic := self._find("odom", [ODOMETRY]):
            return topic
        others = [
            topic
            for topic in self._bag.topics.values()
            if topic.type == ODOMETRY and topic.messages
            if topic.name.startswith(f"/{self.namespace.strip('/')}")
        ]
        if len(others) == 1:
            self.notes.append(f"the bag has no odom, so {others[0].name} stands in")
            return others[0]
        hint = f"; --odometry can name {self._listed([ODOMETRY])}" if others else ""
        self.notes.append(f"the bag has no odom, so the route is reckoned from commands{hint}")
        return None

    def _listed(self, types: Collection[str]) -> str:
        names = sorted(t.name for t in self._bag.topics.values() if t.type in types and t.messages)
        return ", ".join(names[:12]) or "none of that kind"


def _command(wheelbase: float, _: float, message: Any) -> Command:
    return Command(conversion.command_from_message(message, wheelbase))


def _odometry(stamps: Stamps, now: float, message: Any) -> Odometry | None:
    captured = stamps.captured(now, seconds(message.header.stamp))
    return None if captured is None else conversion.odometry_from_message(message, captured)


def _judgment(sensor: str, stamps: Stamps, now: float, message: Any) -> Judgment | None:
    if message.sensor != sensor:
        return None
    judgment = conversion.judgment_from_message(message)
    if (captured := stamps.captured(now, judgment.captured)) is None:
        return None
    return replace(judgment, captured=captured, warning=judgment.warning or stamps.warning)
