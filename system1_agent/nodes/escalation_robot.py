"""The robot as the escalation server hears and orders it, over ROS."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger

from system1_agent import msg

from ..deliberation.trends import Trends
from ..settings.camera import CameraSettings
from ..settings.planner import Backend
from ..vocabulary import ImageReading, InputError, Order, Pose, Sense
from .agent_node import AgentNode, best_effort
from .coroutines import Coroutines
from .messages import judgment_from_message, odometry_from_message

FRESH = 2.0  # s
RELEASE_PATIENCE = 5.0


class _Latest:
    """A topic's newest message, which is unpacked only when somebody wants it."""

    def __init__(self, node: AgentNode, kind: type, topic: str) -> None:
        self._kind = kind
        self._heard = (-math.inf, b"")
        node.create_subscription(kind, topic, self._take, best_effort(1), raw=True)

    def fresh(self) -> Any:
        arrived, raw = self._heard
        return deserialize_message(raw, self._kind) if time.monotonic() - arrived < FRESH else None

    def _take(self, raw: bytes) -> None:
        self._heard = time.monotonic(), raw


class RosRobot:
    def __init__(self, node: AgentNode, coroutines: Coroutines) -> None:
        self.trends = Trends()
        self.now = node.now
        self._coroutines = coroutines
        self._sensors = node.settings.sensors
        self._orders = node.create_publisher(msg.Order, "system1/orders", 10)
        self._release = node.create_client(Trigger, "system1/release")
        self._decision = _Latest(node, msg.Decision, "system1/decision")
        self._odometry = self._camera = None
        planner = node.settings.planner
        if planner.backend == Backend.NONE:  # then nobody would read the rest
            return
        node.listen(msg.Judgment, "system1/judgments", self._on_judgment, best_effort(100))
        self._odometry = _Latest(node, Odometry, "odom")
        cameras = [s for s in node.settings.sensors.values() if isinstance(s, CameraSettings)]
        if cameras and (planner.runs_here or planner.send_frames):
            camera = min(cameras, key=lambda one: one.sense is not Sense.VISION)
            kind = CompressedImage if camera.is_compressed else Image
            self._camera = _Latest(node, kind, camera.topic)

    def pose(self) -> Pose | None:
        message = self._odometry.fresh() if self._odometry else None
        pose = odometry_from_message(message, 0.0).pose if message else None
        return pose if pose and math.isfinite(pose.x + pose.y + pose.yaw) else None

    def frame(self) -> bytes:
        image = self._camera.fresh() if self._camera else None
        if image is None:
            return b""
        from ..deliberation.frames import small_jpeg
        from ..perception.images import decode

        if isinstance(image, CompressedImage):
            reading = ImageReading("", 0.0, bytes(image.data), image.format, compressed=True)
        else:
            layout = image.width, image.height, image.step, bool(image.is_bigendian)
            reading = ImageReading("", 0.0, bytes(image.data), image.encoding, *layout)
        try:
            return small_jpeg(decode(reading))
        except InputError:  # the camera's judge reports that
            return b""

    def status(self) -> str:
        if not (decision := self._decision.fresh()):
            return "the arbiter is silent"
        doing = f" ({decision.manoeuvre})" if decision.manoeuvre else ""
        return f"{decision.mode} mode, {decision.action}{doing}: {decision.reason}"

    def send(self, order: Order) -> None:
        message = msg.Order(id=order.id, move=order.move.value, amount=float(order.amount))
        self._coroutines.on_executor(self._orders.publish, message)

    async def release(self) -> bool:
        response = await self._coroutines.call(self._release, Trigger.Request(), RELEASE_PATIENCE)
        return bool(response and response.success)

    def _on_judgment(self, message: msg.Judgment) -> None:
        if message.sensor not in self._sensors:
            return
        judgment, now = judgment_from_message(message), self.now()
        if abs(now - judgment.captured) > FRESH:  # someone else's judge, on another clock
            judgment = replace(judgment, captured=now)
        self._coroutines.on_loop(self.trends.take, judgment)
