"""The robot as the escalation server hears and orders it, over ROS."""

from __future__ import annotations

import math
from dataclasses import replace

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage
from std_srvs.srv import Trigger

from system1_agent import msg

from ...arbitration.safety.interlocks import TOLD_TO_STOP
from ...deliberation.deciders.trends import Trends
from ...ros_data.conversion import judgment_from_message, odometry_from_message
from ...settings.planner import Backend
from ...vocabulary import Order, Pose
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.discovery import Discovery
from ..base.planner_frames import FRAME_TOPIC, shown_camera
from ..base.polled_topic import PolledTopic

FRESH = 2.0  # s
CATCH_UP_PERIOD, MOST_JUDGMENTS = 0.25, 500
RELEASE_PATIENCE = 5.0


class RosRobot:
    def __init__(self, node: AgentNode, coroutines: Coroutines) -> None:
        self._trends = Trends()
        self.now = node.now
        self._coroutines = coroutines
        self._sensors = node.settings.sensors
        self._orders = node.create_publisher(msg.Order, "system1/orders", 10)
        self._release = node.create_client(Trigger, "system1/release")
        self._release_drop = node.create_client(Trigger, "system1/release_drop")
        self._discovery = Discovery()
        self._decision = PolledTopic(node, msg.Decision, "system1/decision")
        self._judgments = self._odometry = self._camera = None
        if node.settings.planner.backend == Backend.NONE:  # then nobody would read the rest
            return
        self._judgments = PolledTopic(node, msg.Judgment, "system1/judgments", MOST_JUDGMENTS)
        node.every(CATCH_UP_PERIOD, lambda: coroutines.on_loop(self._catch_up))
        self._odometry = PolledTopic(node, Odometry, "odom")
        if shown_camera(node.settings):
            self._camera = PolledTopic(node, CompressedImage, FRAME_TOPIC)

    @property
    def trends(self) -> Trends:
        self._catch_up()
        return self._trends

    def pose(self) -> Pose | None:
        message = self._odometry.newest(FRESH) if self._odometry else None
        pose = odometry_from_message(message, 0.0).pose if message else None
        return pose if pose and math.isfinite(pose.x + pose.y + pose.yaw) else None

    def frame(self) -> bytes:
        image = self._camera.newest(FRESH) if self._camera else None
        return bytes(image.data) if image else b""

    def status(self) -> str:
        if not (decision := self._decision.newest(FRESH)):
            return "the arbiter is silent"
        doing = f" ({decision.manoeuvre})" if decision.manoeuvre else ""
        return f"{decision.mode} mode, {decision.action}{doing}: {decision.reason}"

    def is_stopped(self) -> bool:
        decision = self._decision.newest(FRESH)
        return bool(decision and decision.rule == TOLD_TO_STOP)

    async def find_arbiter(self) -> None:
        """An order that is sent before it has been discovered is lost."""
        await self._discovery.wait_for(self._release.service_is_ready)

    def send(self, order: Order) -> None:
        message = msg.Order(id=order.id, move=order.move.value, amount=float(order.amount))
        self._coroutines.on_executor(self._orders.publish, message)

    async def release(self, *, drop: bool) -> bool:
        service = self._release_drop if drop else self._release
        response = await self._coroutines.call(service, Trigger.Request(), RELEASE_PATIENCE)
        return bool(response and response.success)

    def _catch_up(self) -> None:
        for message in self._judgments.take() if self._judgments else ():
            self._on_judgment(message)

    def _on_judgment(self, message: msg.Judgment) -> None:
        if message.sensor not in self._sensors:
            return
        judgment, now = judgment_from_message(message), self.now()
        if abs(now - judgment.captured) > FRESH:  # someone else's judge, on another clock
            judgment = replace(judgment, captured=now)
        self._trends.take(judgment)
