"""Feeds sensors' messages to their judges, and publishes the judgments."""

from __future__ import annotations

import math
from collections.abc import Callable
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
from ..base.wiring import unheard_publishers
from ..startup.processes import LIGHT_NODES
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
        self._both_ways: list[BothWays] = []
        # A light judge's node is given the arbiter's.
        if name not in LIGHT_NODES and any(
            type_of(judge.settings).needs_odometry for judge in self.judges.values()
        ):
            listen_to_odometry(self, self.take_odometry)
        for judge in self.judges.values():
            self._connect(judge)
        self._idlers = [each for each in self.judges.values() if type(each).idle is not Judge.idle]
        if self._idlers or self._both_ways:
            self.every(IDLE_PERIOD, self._idle)
        self.every(WIRING_PERIOD, self._explain_silences)

    def converter(self, judge: Judge[Any, Any], topic: str, kind: str) -> ToReading:
        return type_of(judge.settings).converter(judge, topic, kind)

    def awaits(self, judge: Judge[Any, Any], topic: str, why: str) -> None:
        """Called while the type of a topic is looked for, with why nothing has come on it."""

    def judge(self, judge: Judge[Any, Any], reading: Reading) -> None:
        # Readings without stamps need their own times, and those must never run backwards.
        came, last = self.arrived(), self._taken_at.get(judge.name, -math.inf)
        self._taken_at[judge.name] = last if came < last <= self.now() else came
        self.publish(judge.take(self._taken_at[judge.name], reading))

    def publish(self, judgment: Judgment | None) -> None:
        if judgment:
            self.judgments.publish(judgment_to_message(judgment))

    def take_odometry(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry

    def _connect(self, judge: Judge[Any, Any]) -> None:
        record = type_of(judge.settings)
        kinds = record.message_types(judge.settings)
        if missing := [kind for kind in kinds if not message_type(kind)]:
            package = missing[0].partition("/")[0]
            raise InputError(f"sensors.{judge.name} needs the ROS package {package}; install it")
        for topic in record.topics(judge.settings):
            if len(kinds) != 1:
                self._subscribe_once_published(judge, topic, kinds)
                continue
            subscribe = partial(self._subscribe, judge, topic, kinds[0])
            first = subscribe()
            if judge.settings.qos == "auto" and "Compressed" not in kinds[0]:
                both = BothWays(self, first, judge.settings.timeout, subscribe, self._disconnect)
                self._both_ways.append(both)
                self.every(MATCH_PERIOD, both.match)
        if lens_topic := record.lens_topic(judge.settings):
            self.listen(CameraInfo, lens_topic, partial(_take_lens, judge), best_effort(1))

    def _subscribe_once_published(
        self, judge: Judge[Any, Any], topic: str, kinds: list[str]
    ) -> None:
        """A process cannot subscribe to one topic with two types. Without `kinds`, any will do."""

        def look() -> None:
            why = f"nothing publishes {topic}"
            for publisher in self.get_publishers_info_by_topic(self.resolve_topic_name(topic)):
                kind = publisher.topic_type
                why = f"{topic} is a {kind}, which is not installed here"
                if (kind in kinds if kinds else message_type(kind)) and not timer.is_canceled():
                    timer.cancel()
                    self._subscribe(judge, topic, kind)
            self.awaits(judge, topic, f"nothing arrives on {topic}" if timer.is_canceled() else why)

        timer = self.every(MATCH_PERIOD, look)

    def _subscribe(
        self,
        judge: Judge[Any, Any],
        topic: str,
        kind: str,
        heard_reliably: Callable[[], None] | None = None,
    ) -> Any:
        settings, convert = judge.settings, self.converter(judge, topic, kind)
        depth = type_of(settings).queue_depth(settings)
        is_touch = judge.sense is Sense.TOUCH
        is_reliable = heard_reliably or settings.qos == "reliable"

        def on_message(message: Any) -> None:
            if heard_reliably:
                heard_reliably()
            if not is_from(settings, message):
                return
            self._heard.add(judge.name)
            if settings.mount is None and hasattr(message, "header"):
                self._mounts.place(judge, message.header.frame_id)
            try:
                self.judge(judge, convert(judge.name, message))
            except InputError as error:
                self.publish(judge.broken(self.now(), str(error)))

        subscription = self.listen(
            message_type(kind),
            topic,
            on_message,
            QoSProfile(depth=depth) if is_reliable else best_effort(depth),
            # A press is told only once, and on a shared topic the newest may be another ranger's.
            droppable=not is_touch and not getattr(settings, "frame_id", ""),
            # A queue of one would lose readings between two decisions, and no press may be lost.
            may_wait=type_of(settings).node in LIGHT_NODES and depth > 1 and not is_touch,
        )
        self._connections.append((judge.name, subscription))
        return subscription

    def _disconnect(self, subscription: Any) -> None:
        self._connections = [each for each in self._connections if each[1] is not subscription]
        self.destroy_subscription(subscription)

    def _idle(self) -> None:
        for each in self._both_ways:
            each.watch()
        for judge in self._idlers:
            self._taken_at[judge.name] = now = self.now()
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


def _take_lens(judge: Judge[Any, Any], info: CameraInfo) -> None:
    judge.lens = Lens.of_info(info)
