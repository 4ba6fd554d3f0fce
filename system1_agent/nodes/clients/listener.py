"""Listens to a live robot. It has no publisher on any topic of the robot's, so it moves nothing."""

from __future__ import annotations

import signal
import statistics
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import rclpy
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.exceptions import InvalidNamespaceException
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from tf2_msgs.msg import TFMessage

from ...ros_data.mounts import tf_topics
from ...setup import nav2
from ...setup.graph_sample import UNNAMED, GraphSample
from ...vocabulary import Endpoint, InputError, TopicSample
from ..base.agent_node import best_effort
from ..base.message_types import message_type
from ..base.process import quickest_executor, see_whole_graph
from ..base.transforms import kept
from ..startup.output import NO_LOG_FILES

LOOK_PERIOD = 0.25
DISCOVERY_TIME = 10.0  # s for which a topic that turns up late prolongs the listening
FIRST_CONTACT = 7.0  # s; a node that misses our first calls hears another only every 3 s


def listen(
    heard: GraphSample,
    seconds: float,
    wanted: Callable[[GraphSample], Iterable[TopicSample]],
    use_sim_time: bool | None = None,
) -> None:
    """Fills `heard`. Unless told which clock to use, it takes `/clock` where there is one."""
    see_whole_graph()
    context = rclpy.Context()
    rclpy.init(args=NO_LOG_FILES, context=context, signal_handler_options=SignalHandlerOptions.NO)
    # A KeyboardInterrupt inside rclpy comes out as some other error, so it is raised from here.
    interrupted: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: interrupted.append(number))
    try:
        listener = _Listener(heard, context)
        started = time.monotonic()
        ends = started + seconds
        while (now := time.monotonic()) < ends and not interrupted:
            listener.look()
            listener.use_sim_time(
                heard.has_simulated_clock if use_sim_time is None else use_sim_time
            )
            if listener.subscribe(wanted(heard)) and now < started + DISCOVERY_TIME:
                ends = now + seconds
            elif not listener.has_topics:
                ends = max(ends, started + FIRST_CONTACT)
            listener.spin(LOOK_PERIOD)
        listener.close()
    except InvalidNamespaceException:
        raise InputError(f"{heard.namespace!r} is no ROS namespace, such as /robot1") from None
    finally:
        context.try_shutdown()
        signal.signal(signal.SIGINT, usual)
    if interrupted:
        raise KeyboardInterrupt


class _Listener:
    def __init__(self, heard: GraphSample, context: Any) -> None:
        self._heard, self._name = heard, f"listener_{uuid.uuid4().hex[:8]}"
        self._node = rclpy.create_node(self._name, namespace=heard.namespace, context=context)
        self._executor = quickest_executor(context)
        self._executor.add_node(self._node)
        self._subscribed: set[str] = set()
        self._shares: deque[float] = deque(maxlen=8)  # of a core, in the last spins
        self._nav2_clients = {
            node: [
                self._node.create_client(kind, f"{node}/{verb}_parameters")
                for kind, verb in ((ListParameters, "list"), (GetParameters, "get"))
            ]
            for node in nav2.NODES
        }
        for name, qos in (("tf_static", kept(100)), ("tf", best_effort(100))):
            for topic in tf_topics(heard.namespace, name):
                add = partial(heard.tree.add, topic=topic)
                self._node.create_subscription(TFMessage, topic, add, qos)

    @property
    def has_topics(self) -> bool:
        return bool(self._subscribed)

    def look(self) -> None:
        node = self._node
        for name, _ in node.get_topic_names_and_types():
            publishers = self._endpoints(node.get_publishers_info_by_topic(name))
            subscribers = self._endpoints(node.get_subscriptions_info_by_topic(name))
            topic = self._heard.topics.setdefault(name, TopicSample(name, ""))
            topic.publishers, topic.subscribers = publishers, subscribers
            if name not in self._subscribed:
                topic.type = next((end.type for end in (*publishers, *subscribers)), "")
        for name, clients in self._nav2_clients.items():
            if name not in self._heard.nav2 and all(each.service_is_ready() for each in clients):
                listed = clients[0].call_async(ListParameters.Request())
                listed.add_done_callback(partial(self._get_parameters, name, clients[1]))

    def _get_parameters(self, node: str, client: Any, listed: Any) -> None:
        """rclcpp answers with nothing if one of the names is unknown."""
        names = list(filter(nav2.WANTED.fullmatch, listed.result().result.names))

        def take(got: Any) -> None:
            self._heard.nav2[node] = {
                name: value.string_value or list(value.string_array_value) or value.double_value
                for name, value in zip(names, got.result().values, strict=False)
            }

        client.call_async(GetParameters.Request(names=names)).add_done_callback(take)

    def use_sim_time(self, wanted: bool) -> None:
        if wanted != self._node.get_parameter("use_sim_time").value:
            self._node.set_parameters([Parameter("use_sim_time", value=wanted)])
            for topic in self._heard.topics.values():  # these were timed by the other clock
                topic.messages, topic.arrivals, topic.stamps = [], [], []

    def subscribe(self, topics: Iterable[TopicSample]) -> bool:
        """Whether any was new."""
        before = len(self._subscribed)
        for topic in topics:
            if not topic.publishers or topic.name in self._subscribed:
                continue
            self._subscribed.add(topic.name)
            if (kind := message_type(topic.type)) is None:
                topic.is_known = False
                continue
            # Best effort loses many of the frames that overflow Fast DDS's default buffers.
            is_large = topic.type.endswith(("/Image", "Cloud2")) and all(
                p.reliable for p in topic.publishers
            )
            qos = QoSProfile(depth=2) if is_large else best_effort(10)
            qos = kept() if topic is self._heard.description and topic.publishers[0].kept else qos
            self._node.create_subscription(kind, topic.name, partial(self._take, topic), qos)
        return len(self._subscribed) > before

    def spin(self, seconds: float) -> None:
        began, used = time.monotonic(), time.process_time()
        while (left := began + seconds - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)
        self._shares.append((time.process_time() - used) / (time.monotonic() - began))
        self._heard.listening_share = statistics.median(self._shares)

    def close(self) -> None:
        self._executor.shutdown()
        self._node.destroy_node()

    def _take(self, topic: TopicSample, message: Any) -> None:
        topic.take(self._node.get_clock().now().nanoseconds / 1e9, message)

    def _endpoints(self, infos: list[Any]) -> list[Endpoint]:
        return [
            Endpoint(
                # The middleware may learn of an endpoint before its node, and micro-ROS has none.
                UNNAMED
                if "_UNKNOWN_" in info.node_name
                else f"{info.node_namespace.rstrip('/')}/{info.node_name}",
                info.topic_type,
                info.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT,
                info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
            )
            for info in infos
            if info.node_name != self._name
        ]
