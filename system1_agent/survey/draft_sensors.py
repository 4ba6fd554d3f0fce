"""The `sensors` section of a new robot file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import asdict

from ..perception.imu.units import Units, WrongUnitError
from ..perception.stamps import MAX_AGE
from ..recording.conversion import READINGS, imu_reading
from ..settings.imu import ImuSettings
from ..settings.rangers import looks_down
from ..settings.sensor import SensorSettings, check_graph_name
from ..vocabulary import InputError, Mount
from .draft_text import Entry
from .heard import CAMERA_INFO, Heard, HeardTopic

_DERIVED = re.compile(r"depth|disparity|infra|rect|mono$|theora|debug|mask|annotated")
_FILLERS = {"data", "raw", "image", "compressed", "range", "sensor", "sensors", "color"}


def sensor_topics(heard: Heard, notes: list[str]) -> list[HeardTopic]:
    """One topic for each physical sensor. `notes` gets why the others are left out."""
    chosen: dict[tuple[str, str], HeardTopic] = {}
    # The shortest name is most often the driver's own, and the longer ones are made from it.
    for topic in sorted(heard.of_type(READINGS), key=lambda topic: len(topic.name)):
        kind, name = READINGS[topic.type][0], heard.relative(topic.name)
        if "system1" in name.split("/") or (kind == "bumper" and "bump" not in name.lower()):
            continue
        if why := _unusable(topic, kind, name):
            notes.append(f"{name} is left out: {why}.")
            continue
        # Cheap drivers give all their rangers one frame.
        is_shared = kind in ("range", "bumper") or not topic.frame
        first = chosen.setdefault((kind, name if is_shared else topic.frame), topic)
        if first is not topic:
            notes.append(f"{name} is left out: it has the frame of {heard.relative(first.name)}.")
    return sorted(chosen.values(), key=lambda topic: topic.name)


def sensor_entries(
    heard: Heard, topics: list[HeardTopic], base_frame: str, radius: float
) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for topic in topics:
        kind, name = READINGS[topic.type][0], heard.relative(topic.name)
        words = [word for word in re.split(r"[/_]+", name.lower()) if word not in _FILLERS]
        key = stem = re.sub(r"^[^a-z]+", "", "_".join(dict.fromkeys(words)))[:30] or kind
        while key in entries:
            key = f"{stem}_{len(entries) + len(key)}"
        fields = [Entry("type", kind), Entry("topic", name)]
        fields.append(_mount(heard, topic, kind, base_frame, radius))
        fields += _timing(topic, kind)
        fields += _camera(heard, topic) if kind == "camera" else []
        fields += _imu_units(topic) if kind == "imu" else []
        rate = f"{1 / topic.period:.3g} Hz" if topic.period else ""
        entries[key] = Entry(key, fields, rate)
    return list(entries.values())


def _unusable(topic: HeardTopic, kind: str, name: str) -> str:
    try:
        check_graph_name("topic", name)
    except InputError:
        return "that is no ROS 2 name"
    if not topic.messages and not (kind == "bumper" and topic.publishers):
        return "nothing came on it"
    if kind == "camera":
        encoding = getattr(topic.first, "encoding", "")
        if encoding in ("16UC1", "32FC1") or _DERIVED.search(name.lower()):
            return "it looks like depth, or like a picture that is made from another"
    return ""


def _mount(heard: Heard, topic: HeardTopic, kind: str, base_frame: str, radius: float) -> Entry:
    found = heard.tree.mount(topic.frame, base_frame)
    # A driver that names the base's own frame does not say where a ranger or a camera is.
    is_vague = topic.frame.lstrip("/") == base_frame and kind in ("range", "camera")
    if found is None or is_vague:
        why = f"tf_static does not place {topic.frame or 'it'}; measure it"
        return Entry("mount", _rounded(_guessed_mount(topic.name, kind, radius)), why, True)
    if found.z <= 0.01 and (kind == "camera" or (kind == "range" and looks_down(found))):
        why = "z must be its height above the floor, which tf_static does not give"
        return Entry("mount", {**_rounded(found), "z": 0.1}, why, True)
    return Entry("mount", _rounded(found), f"from tf_static, {topic.frame}")


def _guessed_mount(name: str, kind: str, radius: float) -> Mount:
    if kind in ("imu", "scan"):
        return Mount(z=0.1)
    words = set(re.split(r"[/_]+", name.lower()))
    side = ("left" in words) - ("right" in words)
    is_rear = bool(words & {"rear", "back"})
    ahead = -1 if is_rear else int(not side or bool(words & {"front", "cliff"}))
    yaw = math.atan2(side, ahead)
    pitch = 0.25 if kind == "camera" else math.pi / 2 if "cliff" in words else 0.0
    z = 0.12 if kind == "camera" else 0.05
    return Mount(radius * math.cos(yaw), radius * math.sin(yaw), z, pitch=pitch, yaw=yaw)


def _rounded(mount: Mount) -> dict[str, float]:
    values = {key: round(value, 3) for key, value in asdict(mount).items()}
    return {key: value for key, value in values.items() if value} or {"x": 0.0}


def _timing(topic: HeardTopic, kind: str) -> Iterator[Entry]:
    if kind == "bumper" and len(topic.messages) < 5:
        yield Entry("on_change", True, "it was all but silent", True)
    elif topic.period is None:
        yield Entry("timeout", 2.0, "only one reading came, so its rate is unknown", True)
    else:
        age = topic.age if topic.age and 0 < topic.age <= MAX_AGE else 0.0
        timeout = min(math.ceil((2.5 * topic.period + age) * 10) / 10, 60.0)
        if timeout > SensorSettings.timeout:
            yield Entry("timeout", timeout, "s; the default is too short for its rate and delay")


def _camera(heard: Heard, topic: HeardTopic) -> Iterator[Entry]:
    is_compressed = topic.type.endswith("CompressedImage")
    if is_compressed != topic.name.endswith("/compressed"):
        yield Entry("compressed", is_compressed)
    infos = [i.first for i in heard.of_type([CAMERA_INFO]) if i.stamps and i.frame == topic.frame]
    # ROS 1 calls the matrix K.
    lenses = [(i.width, float((i.k if hasattr(i, "k") else i.K)[0])) for i in infos]
    angles = [2 * math.atan(width / 2 / focal) for width, focal in lenses if focal > 0]
    if angles and 0.11 < angles[0] < 3:
        yield Entry("field_of_view", round(angles[0], 2), "rad, from camera_info")
    else:
        yield Entry("field_of_view", 1.4, "rad; no calibrated camera_info came", True)
    yield Entry("authority", "slow", "make it stop once you have seen that it is right here")


def _imu_units(topic: HeardTopic) -> Iterator[Entry]:
    units: dict[str, str] = {}
    converter = Units()
    for time, message in topic.messages:
        settings = ImuSettings(type="imu", topic="imu", **units)  # type: ignore[arg-type]
        try:
            converter.convert(imu_reading("imu", message), settings, time, topic.period or 0.01)
        except WrongUnitError as error:
            units, converter = units | error.remedy, Units()
        except InputError:
            continue  # `system1 doctor` names it
    for key, unit in units.items():
        yield Entry(key, unit, "by the size of its readings", True)
