"""The robot as the escalation server hears and orders it, over ROS."""

from __future__ import annotations

import asyncio
import math
from contextlib import suppress
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from system1_agent import msg
from system1_agent.srv import Answer, Evidence, Frame

from ...arbitration.safety.interlocks import TOLD_TO_STOP
from ...deliberation.deciders.trends import Summary
from ...deliberation.memory.places import Places
from ...deliberation.missions.moves import apart
from ...deliberation.missions.route import Route
from ...ros_data.conversion import (
    battery_from_message,
    judgment_from_message,
    odometry_from_message,
)
from ...ros_data.keep_out import Mask
from ...ros_data.mounts import Localisation, tf_topics
from ...vocabulary import Action, Battery, Case, InputError, MarkedFrame, Mode, Order, Pose
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.discovery import Discovery
from ..base.frame_messages import frame_from_response
from ..base.message_types import battery_source
from ..base.messages import stop_named, to_stamp
from ..base.planner_frames import FRAME_SERVICE, FRAME_TOPIC, may_send_frames, shown_camera
from ..base.polled_topic import PolledTopic
from ..base.records import to_message
from ..base.transforms import kept
from .zone_masks import ZoneMasks

FRESH, BATTERY_FRESH = 2.0, 120.0  # s
MOVING_PERIOD, RESTING_PERIOD = 0.25, 1.0  # s between looks at the odometry
AT_REST = 0.005  # m from one look to the next
DOCKING_PERIOD, MOST_TRANSFORMS = 0.25, 200
PATIENCE, FRAME_PATIENCE = 5.0, 1.0
SAVED_EVERY = 5  # points of the route
_SERVICES = ("status", "holding", "reset", "release", "release_drop", "drive_without_zones")


class RosRobot:
    def __init__(self, node: AgentNode, coroutines: Coroutines, places: Places) -> None:
        self.now, self.odometry_frame = node.now, "odom"
        self.route = Route(node.launch.read("route", ()))
        self._node, self._coroutines, self._places = node, coroutines, places
        self._discovery = Discovery()
        self._orders = node.create_publisher(msg.Order, "system1/orders", 10)
        self._services = {
            name: node.create_client(Trigger, f"system1/{name}") for name in _SERVICES
        }
        self._answers = node.create_client(Answer, "system1/answer")
        self._parameters = node.create_client(SetParameters, "arbiter/set_parameters")
        self._frames = node.create_client(Frame, FRAME_SERVICE)
        self._zones = ZoneMasks(node, coroutines)
        self._zones_taken = asyncio.Event()
        self._docking, self._is_near_dock = node.create_publisher(Bool, "system1/docking", 1), False
        self._docking_beat = node.every(
            DOCKING_PERIOD, partial(self._docking.publish, Bool(data=True))
        )
        self._docking_beat.cancel()
        self._decision = PolledTopic(node, msg.Decision, "system1/decision")
        self._odometry = PolledTopic(node, Odometry, "odom")
        self._battery = PolledTopic(node, *battery_source(node.settings))
        self._volts = node.settings.battery.volts
        self._evidence = node.create_client(Evidence, "system1/evidence")
        self._camera = (
            PolledTopic(node, CompressedImage, FRAME_TOPIC) if shown_camera(node.settings) else None
        )
        self._localisation = Localisation(
            node.settings.places.frame, node.settings.robot.base_frame
        )
        self._transforms = {
            topic: PolledTopic(node, TFMessage, topic, MOST_TRANSFORMS)
            for topic in tf_topics(node.get_namespace(), "tf")
        }
        for topic in tf_topics(node.get_namespace(), "tf_static"):
            add = partial(self._localisation.add, topic=topic)
            node.create_subscription(TFMessage, topic, partial(coroutines.on_loop, add), kept(100))

    async def follow(self) -> None:
        """Keeps the route and Nav2's mask up to date. It wakes the executor for neither."""
        with suppress(InputError):  # the arbiter reads the file too, and tells if it is damaged
            if (zones := Mask.of(self._places.all().values())).forbidden.any():
                self._zones.publish(zones)
        last, new_points = None, 0
        while True:
            self._zones.follow(self.map_pose)
            if (pose := self.pose()) and self.route.add(pose):
                if not new_points % SAVED_EVERY:
                    self._node.launch.write("route", self.route.as_kept())
                new_points += 1
            is_moving, last = pose and last and apart(pose, last) > AT_REST, pose
            await asyncio.sleep(MOVING_PERIOD if is_moving else RESTING_PERIOD)

    async def evidence(self) -> Summary:
        await self._discovery.wait_for(self._evidence.service_is_ready, FRAME_PATIENCE)
        if self._evidence.service_is_ready() and (
            told := await self._coroutines.call(self._evidence, Evidence.Request(), FRAME_PATIENCE)
        ):
            latest = list(map(judgment_from_message, told.latest))
            return Summary(list(told.lines), latest, tuple(told.ways))
        return Summary([], [])

    def pose(self) -> Pose | None:
        if not (message := self._odometry.newest(FRESH)):
            return None
        self.odometry_frame = message.header.frame_id
        pose = odometry_from_message(message, 0.0).pose
        return pose if math.isfinite(pose.x + pose.y + pose.yaw) else None

    def map_pose(self) -> Pose | None:
        for topic, polled in self._transforms.items():
            for message in polled.take():
                self._localisation.add(message, topic)
        return self._localisation.pose(self.now())

    def battery(self) -> Battery | None:
        message = self._battery.newest(BATTERY_FRESH)
        return battery_from_message(message, self._volts) if message else None

    def frame(self) -> bytes:
        image = self._camera.newest(FRESH) if self._camera else None
        return bytes(image.data) if image else b""

    async def frame_of(self, case: Case) -> MarkedFrame | None:
        may_send = may_send_frames(self._node.settings.planner)
        if not (may_send and case.sensor and self._frames.service_is_ready()):
            return None
        # The case's own frame is kept only for a moment, but a standing robot sees the same.
        for at in (case.opened, *[0.0] * case.stops):
            request = Frame.Request(sensor=case.sensor, at=to_stamp(at))
            response = await self._coroutines.call(self._frames, request, FRAME_PATIENCE)
            if frame := frame_from_response(response):
                return frame
        return None

    def mode(self) -> Mode | None:
        decision = self._decision.newest(FRESH)
        return Mode(decision.mode) if decision else None

    def is_stopped(self) -> bool:
        decision = self._decision.newest(FRESH)
        return bool(decision and decision.rule == TOLD_TO_STOP)

    def hold(self) -> dict[str, str]:
        """The rule that stops the robot now, if any, and its reason."""
        decision = self._decision.newest(FRESH)
        is_held = decision and decision.action == Action.STOP
        return {decision.rule: decision.reason} if is_held else {}

    def last_stop(self, waited: float = 0.0) -> int:
        return stop_named(self._decision.newest(FRESH), waited - self._decision.age)

    def wanders(self) -> bool:
        decision = self._decision.newest(FRESH)
        return bool(decision and decision.mode == Mode.AUTO and decision.manoeuvre)

    async def find_arbiter(self) -> None:
        """An order that is sent before it has been discovered is lost."""
        await self._discovery.wait_for(
            lambda: self._services["status"].service_is_ready() and bool(self.mode())
        )

    def send(self, order: Order) -> None:
        self._coroutines.on_executor(self._orders.publish, to_message(msg.Order, order))

    async def answer(self, case_id: str, *, drop: bool) -> tuple[bool, str]:
        response = await self._ask(self._answers, Answer.Request(case_id=case_id, drop=drop))
        return response.success, response.message

    async def call(self, service: str) -> tuple[bool, str]:
        response = await self._ask(self._services[service], Trigger.Request())
        return response.success, response.message

    async def holding(self) -> str:
        return " ".join((await self.call("holding"))[1].split("\n")[1:]).strip()

    async def set_mode(self, mode: Mode) -> None:
        request = SetParameters.Request(
            parameters=[Parameter("mode", value=mode.value).to_parameter_msg()]
        )
        if not (result := (await self._ask(self._parameters, request)).results[0]).successful:
            raise InputError(result.reason)

    async def enforce_zones(self) -> bool:
        self._zones_taken.clear()
        self._zones.publish(Mask.of(self._places.all().values()))
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(self._zones_taken.wait(), PATIENCE)
        return self._zones_taken.is_set()

    def zones_were_taken(self) -> None:
        self._zones_taken.set()

    def near_dock(self, is_near: bool) -> None:
        if is_near != self._is_near_dock:
            self._is_near_dock = is_near
            beat = self._docking_beat
            self._coroutines.on_executor(beat.reset if is_near else beat.cancel)
            self._coroutines.on_executor(self._docking.publish, Bool(data=is_near))

    async def _ask(self, client: Any, request: Any) -> Any:
        if response := await self._coroutines.call(client, request, PATIENCE):
            return response
        raise InputError("the arbiter did not answer; is it running?")
