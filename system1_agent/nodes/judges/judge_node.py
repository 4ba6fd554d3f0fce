"""Feeds sensors' messages to their judges, and publishes the judgments."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo

from system1_agent import msg

from ...perception.judge import Judge
from ...perception.lens import Lens
from ...perception.sensor_type import ToReading, make_judge, type_of
from ...ros_data.conversion import is_from
from ...vocabulary import InputError, Judgment, Odometry, Reading, Sense
from ..base.agent_node import AgentNode, best_effort
from ..base.message_types import message_type
from ..base.messages import judgment_to_message
from ..base.odometry import listen_to_odometry
from ..base.polling import Polled
from ..base.wiring import unheard_publishers
from .mount_finder import MountFinder
from .raw_frames import BothWays

WIRING_PERIOD, IDLE_PERIOD, MATCH_PERIOD = 1.0, 0.1, 0.5


class JudgeNode(AgentNode):
    """Has a judge for each sensor whose type names this node."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.judges: dict[str, Judge[Any, Any]] = {
            key: judge
            for key, sensor in self.settings.sensors.items()
            if type_of(sensor).node == name and (judge := make_judge(key, self.settings))
        }
        self.judgments = self.create_publisher(msg.Judgment, "system1/judgments", 100)
        self._connections: list[tuple[str, Any]] = []
        self._taken_at: dict[str, float] = {}
        self._heard: set[str] = set()
        self._mounts = MountFinder(self, self.judges.values())
        if any(type_of(judge.settings).needs_odometry for judge in self.judges.values()):
            listen_to_odometry(self, self._on_odometry, Polled.ALWAYS)
        self._both_ways: list[BothWays] = []
        if any(
            type(judge).idle is not Judge.idle or judge.settings.qos == "auto"
            for judge in self.judges.values()
        ):
            self.every(IDLE_PERIOD, self._idle)
        self.every(WIRING_PERIOD, self._explain_silences)

    def connect(self, sensor: str, convert: ToReading | None = None) -> None:
        """Subscribes to what the sensor's record names. `convert` replaces the record's own."""
        judge = self.judges[sensor]
        record, topic = type_of(judge.settings), judge.settings.topic
        kinds = {name: message_type(name) for name in record.message_types(judge.settings)}
        if missing := [name for name, kind in kinds.items() if kind is None]:
            package = missing[0].partition("/")[0]
            raise InputError(f"sensors.{sensor} needs the ROS package {package}; install it")

        def subscribe(name: str, heard_reliably: Callable[[], None] | None = None) -> Any:
            to_reading = convert or record.converter(judge, topic, name)
            return self.connect_topic(sensor, topic, message_type(name), to_reading, heard_reliably)

        if len(kinds) != 1:
            self._when_published(topic, kinds, subscribe)
        else:
            (name,) = kinds
            first = subscribe(name)
            if judge.settings.qos == "auto" and "Compressed" not in name:
                timeout, again = judge.settings.timeout, partial(subscribe, name)
                self._both_ways.append(BothWays(self, first, timeout, again, self._disconnect))
                self.every(MATCH_PERIOD, self._both_ways[-1].match)
        if lens_topic := record.lens_topic(judge.settings):
            self.listen(CameraInfo, lens_topic, partial(_take_lens, judge), best_effort(1))

    def connect_topic(
        self,
        sensor: str,
        topic: str,
        kind: Any,
        convert: ToReading,
        heard_reliably: Callable[[], None] | None = None,
    ) -> Any:
        judge = self.judges[sensor]
        record = type_of(judge.settings)
        depth = record.queue_depth(judge.settings)
        is_reliable = heard_reliably or judge.settings.qos == "reliable"
        qos = QoSProfile(depth=depth) if is_reliable else best_effort(depth)

        def on_message(message: Any) -> None:
            if heard_reliably:
                heard_reliably()
            if not is_from(judge.settings, message):
                return
            self._heard.add(sensor)
            if judge.settings.mount is None and hasattr(message, "header"):
                self._mounts.place(judge, message.header.frame_id)
            try:
                self.judge(judge, convert(sensor, message))
            except InputError as error:
                self.publish(judge.broken(self.now(), str(error)))

        subscription = self.listen(
            kind,
            topic,
            on_message,
            qos,
            # A press is told only once, and on a shared topic the newest may be another ranger's.
            droppable=judge.sense is not Sense.TOUCH
            and not getattr(judge.settings, "frame_id", ""),
            polled=_polled(judge),
        )
        self._connections.append((sensor, subscription))
        return subscription

    def judge(self, judge: Judge[Any, Any], reading: Reading) -> None:
        # Readings without stamps need their own times, and those must never run backwards.
        came, last = self.arrived(), self._taken_at.get(judge.name, -math.inf)
        self._taken_at[judge.name] = last if came < last <= self.now() else came
        self.publish(judge.take(self._taken_at[judge.name], reading))

    def publish(self, judgment: Judgment | None) -> None:
        if judgment:
            self.judgments.publish(judgment_to_message(judgment))

    def _when_published(
        self, topic: str, types: Collection[str], then: Callable[[str], Any]
    ) -> None:
        """A process cannot subscribe to one topic with two types, so it waits for a publisher.

        Without `types`, any that is installed will do.
        """

        def look() -> None:
            for publisher in self.get_publishers_info_by_topic(self.resolve_topic_name(topic)):
                name = publisher.topic_type
                if (name in types if types else message_type(name)) and not timer.is_canceled():
                    timer.cancel()
                    then(name)

        timer = self.every(MATCH_PERIOD, look)

    def _disconnect(self, subscription: Any) -> None:
        self._connections = [each for each in self._connections if each[1] is not subscription]
        self.destroy_subscription(subscription)

    def _on_odometry(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry

    def _idle(self) -> None:
        for each in self._both_ways:
            each.watch()
        for name, judge in self.judges.items():
            if type(judge).idle is not Judge.idle:
                self._taken_at[name] = now = self.now()
                self.publish(judge.idle(now))

    def _explain_silences(self) -> None:
        for sensor, subscription in self._connections:
            why = "" if sensor in self._heard else unheard_publishers(self, subscription)
            is_there = sensor in self._heard or self.count_publishers(subscription.topic_name) > 0
            self.judges[sensor].has_publisher = is_there and not why
            if why:
                broken = self.judges[sensor].broken(self.now(), why)
                self.publish(replace(broken, valid_for=2 * WIRING_PERIOD))
        self._heard.clear()


def _polled(judge: Judge[Any, Any]) -> Polled:
    record = type_of(judge.settings)
    if record.is_batched:
        return Polled.ALWAYS
    # A queue of one would lose readings between two decisions, and no press may be lost.
    may_wait = record.queue_depth(judge.settings) > 1 and judge.sense is not Sense.TOUCH
    return Polled.AT_REST if may_wait else Polled.NEVER


def _take_lens(judge: Judge[Any, Any], info: CameraInfo) -> None:
    judge.lens = Lens.of_info(info)
