"""Records a simulated drive as the MCAP bag that `ros2 bag record` would make of a real one."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rclpy.serialization import serialize_message
from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import Range

from ...settings import Settings
from ...vocabulary import Input, InputError, Reading, Step
from ..track import Guard
from .messages import as_published, command_to_message, mounts_to_message

_NEVER = interfaces.QosTime(0, 0)
_KEPT = interfaces.Qos(
    interfaces.QosHistory.KEEP_LAST,
    1,
    interfaces.QosReliability.RELIABLE,
    interfaces.QosDurability.TRANSIENT_LOCAL,
    _NEVER,
    _NEVER,
    interfaces.QosLiveliness.AUTOMATIC,
    _NEVER,
    False,
)


class BagRecorder:
    """A guard that wraps another. The bag's times are simulated ones, and it holds no truth."""

    def __init__(self, guard: Guard, settings: Settings, folder: Path) -> None:
        if folder.exists():
            raise InputError(f"{folder} exists, and a recording replaces nothing")
        self._guard, self._settings, self._folder = guard, settings, folder
        # Range gained this field after Humble.
        is_humble = not hasattr(Range, "variance")
        self._types = get_typestore(Stores.ROS2_HUMBLE if is_humble else Stores.ROS2_JAZZY)
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, interfaces.Connection] = {}
        with self._writing():
            self._writer.open()

    def __enter__(self) -> BagRecorder:
        return self

    def __exit__(self, *_: object) -> None:
        """An interrupted drive is kept; a bag in which nothing happened is not."""
        with self._writing():
            self._writer.close()
        if not self._connections:
            shutil.rmtree(self._folder, ignore_errors=True)

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        given, settings = list(inputs), self._settings
        if not self._connections:
            self._write(time, "tf_static", mounts_to_message(settings))
        for each in given:
            self.record(time, each)
        step = self._guard.step(time, given)
        if not step.decision.silent:
            sent = command_to_message(step.decision.sent, settings.cmd_vel.output, time)
            self._write(time, "cmd_vel", sent)
        return step

    def record(self, time: float, given: Reading | Input) -> None:
        for topic, message in as_published(self._settings, time, given):
            self._write(time, topic, message)

    def _write(self, time: float, topic: str, message: Any) -> None:
        with self._writing():
            if topic not in self._connections:
                package = type(message).__module__.partition(".")[0]
                self._connections[topic] = self._writer.add_connection(
                    f"/{topic.lstrip('~/')}",
                    f"{package}/msg/{type(message).__name__}",
                    typestore=self._types,
                    offered_qos_profiles=[_KEPT] if topic == "tf_static" else [],
                )
            nanoseconds = round(time * 1e9)
            self._writer.write(self._connections[topic], nanoseconds, serialize_message(message))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._folder} cannot be written: {error.strerror}") from None
