"""The `sensors` section of a new robot file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

from ..perception.sensor_type import SensorType, sensor_types
from ..settings.sensor import SensorSettings, check_graph_name
from ..vocabulary import Entry, InputError, Mount, TopicSample
from .graph_sample import GraphSample, delay_of, timeout_for

# m. A sensor that is guessed too far in makes things seem nearer, which is the safe error.
SMALL_RADIUS = 0.08
_FILLERS = {"data", "raw", "image", "compressed", "range", "sensor", "sensors", "color"}


class FoundSensor(NamedTuple):
    type: str
    record: SensorType
    topic: TopicSample


def find_sensors(heard: GraphSample, notes: list[str]) -> list[FoundSensor]:
    """One topic for each physical sensor. `notes` gets why the others are left out."""
    chosen: dict[tuple[str, str], FoundSensor] = {}
    for found in _candidates(heard):
        topic, name = found.topic, heard.relative(found.topic.name)
        if why := _unusable(found, name):
            notes.append(f"{name} is left out: {why}.")
            continue
        is_shared = found.record.shares_frames or not topic.frame
        # A depth camera's cloud holds the same as its image, and is far larger.
        group = found.record.node if found.record.node == "depth_judge" else found.type
        first = chosen.setdefault((group, name if is_shared else topic.frame), found).topic
        if first is not topic:
            notes.append(f"{name} is left out: it has the frame of {heard.relative(first.name)}.")
    by_name = sorted(chosen.values(), key=lambda found: found.topic.name)
    return [each for found in by_name for each in _split(found)]


def _candidates(heard: GraphSample) -> Iterator[FoundSensor]:
    # A type that asks for a word in the topic's name goes before one that takes any topic.
    records = sorted(sensor_types().items(), key=lambda item: not item[1].topic_word)
    topics = heard.of_type({kind for _, record in records for kind in record.messages})
    # The shortest name is most often the driver's own, and the longer ones are made from it.
    for topic in sorted(topics, key=lambda topic: (topic.type.endswith("Cloud2"), len(topic.name))):
        name = heard.relative(topic.name)
        fitting = [
            FoundSensor(word, record, topic)
            for word, record in records
            if topic.type in record.messages and record.topic_word in name.lower()
        ]
        if fitting and "system1" not in name.split("/"):
            yield next((each for each in fitting if not _unusable(each, name)), fitting[0])


def _split(found: FoundSensor) -> list[FoundSensor]:
    topic = found.topic
    if not hasattr(found.record.settings, "frame_id") or len(topic.frames) < 2:
        return [found]
    return [found._replace(topic=topic.of_frame(frame)) for frame in topic.frames]


def sensor_entries(
    heard: GraphSample, sensors: list[FoundSensor], base_frame: str, radius: float | None
) -> list[Entry]:
    entries: dict[str, Entry] = {}
    rim = radius or SMALL_RADIUS
    for kind, record, topic in sensors:
        name = heard.relative(topic.name)
        words = _words(topic, name)
        stem = "_".join(dict.fromkeys(word for word in words if word not in _FILLERS))
        key = stem = re.sub(r"^[^a-z]+", "", stem)[:30] or kind
        while key in entries:
            key = f"{stem}_{len(entries) + len(key)}"
        own = list(record.draft(topic, heard.of_type(record.companions)))
        fields = [Entry("type", kind), Entry("topic", name)]
        fields += [Entry("frame_id", topic.frame)] * topic.is_shared
        fields += [_mount(heard, topic, record, base_frame, rim)] if record.has_mount else []
        fields += [] if record.may_be_silent and not topic.period else _timeout(topic)
        if kind == "camera" and any(each.type == "depth" for each in sensors):
            why = "the depth camera guards too, so a dark picture only slows the robot"
            own.append(Entry("required", False, why))
        rate = f"{1 / topic.period:.3g} Hz" if topic.period else ""
        entries[key] = Entry(key, fields + own, rate)
    return list(entries.values())


def _words(topic: TopicSample, name: str) -> list[str]:
    """Of its name, or of its frame where that tells it from others on the topic."""
    return re.split(r"[\W_]+", (topic.frame if topic.is_shared else name).lower(), flags=re.ASCII)


def _unusable(found: FoundSensor, name: str) -> str:
    try:
        check_graph_name("topic", name)
    except InputError:
        return "that is no ROS 2 name"
    return found.record.why_unusable(found.topic, name)


def _mount(
    heard: GraphSample, topic: TopicSample, record: SensorType, base_frame: str, radius: float
) -> Entry:
    found = record.mount_in(heard.tree, topic.frame, base_frame)
    if measured := record.measured_mount(topic, found):
        return Entry("mount", _rounded(measured), "as its readings show")
    if found is None or (record.needs_own_frame and topic.frame.lstrip("/") == base_frame):
        guess = record.guess_mount(set(_words(topic, topic.name)), radius)
        why = f"TF does not place {topic.frame or 'it'}; measure it"
        return Entry("mount", _rounded(guess), why, True)
    if found.z <= 0.01 and record.needs_height(found):
        why = "z must be its height above the floor, which TF does not give"
        return Entry("mount", {**_rounded(found), "z": 0.1}, why, True)
    return Entry("mount", _rounded(found), f"from TF, {topic.frame}")


def _rounded(mount: Mount) -> dict[str, float]:
    values = {key: round(value, 3) for key, value in asdict(mount).items()}
    return {key: value for key, value in values.items() if value} or {"x": 0.0}


def _timeout(topic: TopicSample) -> Iterator[Entry]:
    if topic.period is None:
        yield Entry("timeout", 2.0, "only one reading came, so its rate is unknown", True)
    elif (timeout := timeout_for(topic.period, delay_of(topic))) > SensorSettings.timeout:
        yield Entry("timeout", min(timeout, 60.0), "s; the default is too short for this sensor")
