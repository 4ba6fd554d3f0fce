"""Plays the robot's drivers and its base on the ROS graph, and keeps `/clock`.

Simulated time never runs faster than real time, and it waits for a node that falls behind. So a
loaded machine slows the world down, where it would otherwise make every sensor stale.
"""

from __future__ import annotations

import math
import time as wall
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from system1_agent import msg

from ...nodes.base import messages
from ...nodes.base.agent_node import best_effort
from ...nodes.startup.processes import remap_arguments
from ...perception.sensor_type import type_of
from ...ros_data.conversion import (
    command_from_message,
    decision_from_message,
    judgment_from_message,
)
from ...settings import Settings
from ...vocabulary import (
    Action,
    Command,
    Decision,
    Event,
    Input,
    InputError,
    Judgment,
    Reading,
    Step,
    Velocity,
    seconds,
)
from ..robot import TICK
from .messages import as_published, mounts_to_message, sensor_message_type

# The arbiter and every judge speak at least this often, in simulated seconds, when they keep up.
MAX_SILENCE = 0.15
PATIENCE = 1.0  # real seconds after which time goes on without one of them
ARBITER_PATIENCE = 3.0  # before that, since the wheels would turn on unguarded
ARBITER = ""
DISCOVERY = 4.0  # real seconds: Fast DDS repeats a lost announcement only after 3
TWISTS = {"twist": Twist, "stamped": TwistStamped}


class Bridge(ExitStack):
    """A guard for `Track.run`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        context = rclpy.Context()
        context.init()
        self.callback(context.try_shutdown)
        renaming = ["--ros-args", *remap_arguments(settings.topics.remaps())]
        self._node = node = rclpy.create_node("simulator", context=context, cli_args=renaming)
        self.callback(node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self.callback(self._executor.shutdown)
        self._executor.add_node(node)
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._drivers = {
            "odom": node.create_publisher(OdometryMessage, "odom", 5),
            "cmd_vel_in": node.create_publisher(TWISTS[settings.cmd_vel.input], "cmd_vel_in", 1),
            "system1/override": node.create_publisher(Bool, "system1/override", 1),
            **{
                sensor.topic: node.create_publisher(sensor_message_type(sensor), sensor.topic, 5)
                for sensor in settings.sensors.values()
                if type_of(sensor).simulated
            },
        }
        self._publishers = {**self._drivers, "tf": node.create_publisher(TFMessage, "tf", 5)}
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._mounts = node.create_publisher(TFMessage, "tf_static", kept)
        commands = TWISTS[settings.cmd_vel.output]
        self._subscriptions = [
            node.create_subscription(commands, "cmd_vel", self._on_command, 5),
            node.create_subscription(msg.Decision, "system1/decision", self._on_decision, 20),
            node.create_subscription(msg.Judgment, "system1/judgments", self._on_judgment, 100),
            node.create_subscription(msg.Event, "system1/events", self._on_event, 50),
        ]
        self._decision = Decision(
            0.0, settings.mode, Velocity(), Velocity(), Velocity(), Action.IDLE
        )
        self._sent = Velocity()
        self._is_commanded = False
        self._ours_alone: list[str] = []  # topics
        self._judgments: list[Judgment] = []
        self._events: list[Event] = []
        self._heard: dict[str, float] = {}  # when each sensor's judge, and the arbiter, last spoke
        self._now, self._due = 0.0, -math.inf

    def check_alone(self) -> None:
        """Before anything is published on a graph that others share. The check then goes on."""
        topics = (sensor.topic for sensor in self._settings.sensors.values())
        sensors = [self._drivers[topic] for topic in topics if topic in self._drivers]
        self._ours_alone = [
            one.topic_name for one in (self._clock, self._drivers["odom"], *sensors)
        ]
        self._spin_until(self._refuse_company, DISCOVERY)

    def other_bases(self) -> list[str]:
        """The nodes that subscribe to `cmd_vel` besides this one."""
        others = self._node.get_subscriptions_info_by_topic(self._subscriptions[0].topic_name)
        return sorted({each.node_name for each in others} - {self._node.get_name()})

    def overhear_driver(self, hear: Callable[[float, Command], None]) -> None:
        """Tells of each command on `cmd_vel_in`, with its time."""
        self._node.create_subscription(
            TWISTS[self._settings.cmd_vel.input],
            "cmd_vel_in",
            lambda message: hear(self._now, Command(command_from_message(message))),
            best_effort(5),
        )

    def await_nodes(self, patience: float) -> None:
        """Until they have discovered the bridge. From then on, time waits for them."""

        def is_connected() -> bool:
            self._refuse_company()
            heard = [self._clock, *self._drivers.values()]
            return all(publisher.get_subscription_count() for publisher in heard) and all(
                self._node.count_publishers(each.topic_name) for each in self._subscriptions
            )

        if not self._spin_until(is_connected, patience):
            raise InputError(f"the agent's nodes were not found in {patience:g} s")
        self._heard = dict.fromkeys([ARBITER, *self._settings.sensors], MAX_SILENCE)
        self._mounts.publish(mounts_to_message(self._settings))

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        self._refuse_company()
        self._now = time
        self._clock.publish(Clock(clock=messages.to_stamp(time)))
        for each in inputs:
            for topic, message in as_published(self._settings, time, each):
                self._publishers[topic].publish(message)
        # Half the tick at least is the nodes' to answer in, however long Gazebo took.
        self._due = max(self._due + TICK, wall.monotonic() + TICK / 2)
        self._spin_until(lambda: False, self._due - wall.monotonic())
        self._spin_until(lambda: ARBITER not in self._late(), ARBITER_PATIENCE)
        if not self._spin_until(lambda: not self._late(), PATIENCE):
            self._heard.update(dict.fromkeys(self._late(), time))
        # What moves the wheels is `cmd_vel` itself, whatever the decision says of it.
        decision = replace(self._decision, sent=self._sent, silent=not self._is_commanded)
        step = Step(decision, events=tuple(self._events), judgments=tuple(self._judgments))
        self._is_commanded, self._events, self._judgments = False, [], []
        return step

    def _refuse_company(self) -> None:
        for topic in self._ours_alone:
            if self._node.count_publishers(topic) > 1:
                raise InputError(f"a robot or another simulation already publishes {topic}")

    def _late(self) -> list[str]:
        return [name for name, heard in self._heard.items() if self._now - heard > MAX_SILENCE]

    def _spin_until(self, condition: Callable[[], bool | None], patience: float) -> bool:
        deadline = wall.monotonic() + patience
        while not condition():
            if (left := deadline - wall.monotonic()) <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left, 0.05))
        return True

    def _on_command(self, message: Any) -> None:
        self._sent, self._is_commanded = command_from_message(message), True

    def _on_decision(self, message: Any) -> None:
        self._decision = decision_from_message(message)
        self._heard[ARBITER] = self._now

    def _on_judgment(self, message: Any) -> None:
        self._judgments.append(judgment_from_message(message))
        self._heard[message.sensor] = self._now

    def _on_event(self, message: Any) -> None:
        self._events.append(Event(seconds(message.stamp), message.name, message.detail))
