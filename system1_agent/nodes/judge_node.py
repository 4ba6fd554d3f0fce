"""Feeds sensors' messages to their judges, and publishes the judgments."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from system1_agent import msg

from ..perception.judge import Judge
from ..perception.judges import make_judge
from ..recording.conversion import is_from
from ..recording.mounts import StaticTree
from ..settings import Settings
from ..vocabulary import InputError, Judgment, Reading, Sense
from .agent_node import AgentNode, best_effort
from .messages import judgment_to_message
from .wiring import unheard_publishers

WIRING_PERIOD = 1.0


class JudgeNode(AgentNode):
    """Has a judge for each sensor of these types. A subclass calls `connect` for each."""

    def __init__(self, name: str, *types: str) -> None:
        super().__init__(name)
        sensors = {key: s for key, s in self.settings.sensors.items() if s.type in types}
        self.judges: dict[str, Judge[Any, Any]] = {
            key: judge for key, sensor in sensors.items() if (judge := make_judge(key, sensor))
        }
        self._judgments = self.create_publisher(msg.Judgment, "system1/judgments", 100)
        self._connections: list[tuple[str, Any]] = []
        self._heard: set[str] = set()
        self._frames: dict[str, str] = {}  # for which each mount was last looked up
        self._tree = StaticTree()
        if any(judge.mount is None for judge in self.judges.values()):
            kept = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            # Without a namespace the two are one. With one, robots differ in which they use.
            for topic in {self.resolve_topic_name("tf_static"), "/tf_static"}:
                self.create_subscription(TFMessage, topic, self._on_transforms, kept)
        self.every(WIRING_PERIOD, self._explain_silences)

    def connect(
        self,
        sensor: str,
        kind: type,
        convert: Callable[[str, Any], Reading],
        *,
        depth: int = 5,
        topic: str = "",
    ) -> None:
        """`convert` makes a reading from the sensor's name and a message."""
        judge = self.judges[sensor]
        qos = best_effort(depth) if judge.settings.qos == "best_effort" else QoSProfile(depth=depth)

        def on_message(message: Any) -> None:
            if not is_from(judge.settings, message):
                return
            self._heard.add(sensor)
            if judge.settings.mount is None and hasattr(message, "header"):
                self._find_mount(judge, message.header.frame_id)
            self.publish(judge.take(self.now(), convert(sensor, message)))

        subscription = self.listen(
            kind,
            topic or judge.settings.topic,
            on_message,
            qos,
            # A press is told only once, and on a shared topic the newest may be another ranger's.
            perishable=judge.sense is not Sense.TOUCH
            and not getattr(judge.settings, "frame_id", ""),
        )
        self._connections.append((sensor, subscription))

    def publish(self, judgment: Judgment | None) -> None:
        if judgment:
            self._judgments.publish(judgment_to_message(judgment))

    def change(self, settings: Settings) -> None:
        raise InputError("set this on the arbiter")

    def _on_transforms(self, message: TFMessage) -> None:
        self._tree.add(message)
        self._frames.clear()

    def _find_mount(self, judge: Judge[Any, Any], frame: str) -> None:
        if self._frames.get(judge.name) != frame:
            self._frames[judge.name] = frame
            judge.mount = self._tree.mount(
                frame, self.settings.robot.base_frame, judge.settings.type
            )

    def _explain_silences(self) -> None:
        for sensor, subscription in self._connections:
            if sensor not in self._heard and (why := unheard_publishers(self, subscription)):
                broken = self.judges[sensor].broken(self.now(), why)
                self.publish(replace(broken, valid_for=2 * WIRING_PERIOD))
        self._heard.clear()
