"""The `sensors` section of a new robot file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from ..perception.imu.units import Units, WrongUnitError
from ..perception.stamps import MAX_AGE
from ..recording.conversion import READINGS, imu_reading
from ..settings.imu import ImuSettings
from ..settings.rangers import looks_down
from ..settings.sensor import SensorSettings, check_graph_name
from ..vocabulary import InputError, Mount
from .draft_text import Entry
from .heard import CAMERA_INFO, Heard, HeardTopic

_DERIVED = re.compile(
    r"(^|/)(depth|(aligned_)?depth_(to|registered)\w*|disparity|infra\d*)(/|$)"
    r"|mono$|theora|debug|mask|annotated"
)
_DEPTH_ENCODING = re.compile(r"16UC1|32FC1|depth", re.IGNORECASE)
_FISHEYES = ("equidistant", "fisheye", "kannala_brandt")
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
    return [
        each for topic in sorted(chosen.values(), key=lambda t: t.name) for each in _split(topic)
    ]


def _split(topic: HeardTopic) -> list[HeardTopic]:
    is_shared = READINGS[topic.type][0] == "range" and len(topic.frames) > 1
    return [topic.of_frame(frame) for frame in topic.frames] if is_shared else [topic]


def sensor_entries(
    heard: Heard, topics: list[HeardTopic], base_frame: str, radius: float
) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for topic in topics:
        kind, name = READINGS[topic.type][0], heard.relative(topic.name)
        own = topic.frame if topic.is_shared else name
        words = [
            word
            for word in re.split(r"[\W_]+", own.lower(), flags=re.ASCII)
            if word not in _FILLERS
        ]
        key = stem = re.sub(r"^[^a-z]+", "", "_".join(dict.fromkeys(words)))[:30] or kind
        while key in entries:
            key = f"{stem}_{len(entries) + len(key)}"
        fields = [Entry("type", kind), Entry("topic", name)]
        fields += [Entry("frame_id", topic.frame)] * topic.is_shared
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
        encoding = getattr(topic.first, "encoding", "") or getattr(topic.first, "format", "")
        if _DEPTH_ENCODING.search(encoding) or _DERIVED.search(name.lower()):
            return "it looks like depth, or like a picture that is made from another"
    if kind == "imu" and not imu_reading(name, topic.first).has_acceleration:
        return "its covariance says that it measures no acceleration"
    return ""


def _mount(heard: Heard, topic: HeardTopic, kind: str, base_frame: str, radius: float) -> Entry:
    found = heard.tree.mount(topic.frame, base_frame, kind)
    # A driver that names the base's own frame does not say where a ranger or a camera is.
    is_vague = topic.frame.lstrip("/") == base_frame and kind in ("range", "camera")
    if found is None or is_vague:
        why = f"tf_static does not place {topic.frame or 'it'}; measure it"
        return Entry(
            "mount",
            _rounded(_guessed_mount(topic.frame if topic.is_shared else topic.name, kind, radius)),
            why,
            True,
        )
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
    lenses = (_lens(info, is_rectified="rect" in topic.name) for info in infos)
    angle, is_fisheye = next((lens for lens in lenses if 0.11 < lens[0] < 3), (0.0, False))
    if angle:
        yield Entry("field_of_view", round(angle, 2), "rad, from camera_info")
    else:
        yield Entry("field_of_view", 1.4, "rad; no calibrated camera_info came", True)
    if is_fisheye:
        yield Entry("lens", "fisheye", "from camera_info")


def _lens(info: Any, *, is_rectified: bool) -> tuple[float, bool]:
    """The field of view, or zero if it is not calibrated, and whether it is a fisheye's."""
    # ROS 1 writes these in capitals.
    k, p, d = (getattr(info, key if hasattr(info, key) else key.upper()) for key in "kpd")
    if not (focal := float(p[0] if is_rectified and p[0] else k[0])) > 0:
        return 0.0, False
    edge = info.width / 2 / focal
    if is_rectified or info.distortion_model not in _FISHEYES:
        return 2 * math.atan(edge), False
    angles = np.linspace(0, math.pi / 2, 200)
    reach = angles * np.polynomial.polynomial.polyval(angles**2, [1.0, *d[:4]])
    return min(2 * float(np.interp(edge, np.maximum.accumulate(reach), angles)), 2.99), True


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
