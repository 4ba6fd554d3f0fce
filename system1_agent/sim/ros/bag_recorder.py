"""Records a simulated drive as the MCAP bag that `ros2 bag record` would make of a real one."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rclpy.serialization import serialize_message
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import Range

from ...settings import Settings
from ...vocabulary import Input, InputError, Odometry, Reading, Step
from .messages import as_published, command_to_message, mounts_to_message, odometry_to_transform

if TYPE_CHECKING:
    from ..track import Guard

_NEVER = QosTime(0, 0)
_KEPT = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _NEVER,
    _NEVER,
    QosLiveliness.AUTOMATIC,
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
        self._connections: dict[str, Connection] = {}
        try:
            self._writer.open()
        except OSError as error:
            raise self._unwritable(error) from None

    def __enter__(self) -> BagRecorder:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        """An interrupted drive is kept; a bag in which nothing happened is not."""
        try:
            self._writer.close()
        except OSError as error:
            if kind is None:
                raise self._unwritable(error) from None
        if not self._connections:
            with suppress(OSError):
                for file in list(self._folder.iterdir()):
                    file.unlink()
                self._folder.rmdir()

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
        if published := as_published(self._settings, time, given):
            self._write(time, *published)
        if isinstance(given, Odometry):
            self._write(time, "tf", odometry_to_transform(given, self._settings.robot.base_frame))

    def _write(self, time: float, topic: str, message: Any) -> None:
        try:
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
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"{self._folder} cannot be written: {error.strerror}")
