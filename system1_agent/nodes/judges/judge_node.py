"""Feeds sensors' messages to their judges, and publishes the judgments."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from system1_agent import msg

from ...perception.judge import Judge
from ...perception.sensor_type import ToReading, type_of
from ...ros_data.conversion import is_from
from ...ros_data.mounts import StaticTree
from ...settings import Settings
from ...vocabulary import InputError, Judgment, Odometry, Sense
from ..base.agent_node import AgentNode, best_effort
from ..base.message_types import message_type
from ..base.messages import judgment_to_message
from ..base.odometry import listen_to_odometry
from ..base.wiring import unheard_publishers

WIRING_PERIOD, IDLE_PERIOD = 1.0, 0.1


class JudgeNode(AgentNode):
    """Has a judge for each sensor whose type names this node."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.judges: dict[str, Judge[Any, Any]] = {
            key: judge
            for key, sensor in self.settings.sensors.items()
            if type_of(sensor).node == name and (judge := type_of(sensor).make_judge(key, sensor))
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
        if any(type_of(judge.settings).needs_odometry for judge in self.judges.values()):
            listen_to_odometry(self, self._on_odometry)
        if any(type(judge).idle is not Judge.idle for judge in self.judges.values()):
            self.every(IDLE_PERIOD, self._idle)
        self.every(WIRING_PERIOD, self._explain_silences)

    def connect(self, sensor: str, convert: ToReading | None = None) -> None:
        """Subscribes to the type of message that the sensor's record names."""
        settings = self.judges[sensor].settings
        name = type_of(settings).message_types(settings)[0]
        if (kind := message_type(name)) is None:
            raise InputError(f"sensors.{sensor} sends {name}, which is not installed here")
        self.connect_topic(
            sensor, settings.topic, kind, convert or type_of(settings).messages[name]
        )

    def connect_topic(self, sensor: str, topic: str, kind: type, convert: ToReading) -> None:
        judge = self.judges[sensor]
        depth = type_of(judge.settings).queue_depth(judge.settings)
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
            topic,
            on_message,
            qos,
            # A press is told only once, and on a shared topic the newest may be another ranger's.
            droppable=judge.sense is not Sense.TOUCH
            and not getattr(judge.settings, "frame_id", ""),
        )
        self._connections.append((sensor, subscription))

    def publish(self, judgment: Judgment | None) -> None:
        if judgment:
            self._judgments.publish(judgment_to_message(judgment))

    def change(self, settings: Settings) -> None:
        raise InputError("set this on the arbiter")

    def _on_odometry(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry

    def _idle(self) -> None:
        for judge in self.judges.values():
            self.publish(judge.idle(self.now()))

    def _on_transforms(self, message: TFMessage) -> None:
        self._tree.add(message)
        self._frames.clear()

    def _find_mount(self, judge: Judge[Any, Any], frame: str) -> None:
        if self._frames.get(judge.name) != frame:
            self._frames[judge.name] = frame
            judge.mount = self._tree.mount(
                frame, self.settings.robot.base_frame, type_of(judge.settings).has_optical_frame
            )

    def _explain_silences(self) -> None:
        for sensor, subscription in self._connections:
            if sensor not in self._heard and (why := unheard_publishers(self, subscription)):
                broken = self.judges[sensor].broken(self.now(), why)
                self.publish(replace(broken, valid_for=2 * WIRING_PERIOD))
        self._heard.clear()
