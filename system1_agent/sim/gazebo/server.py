"""The process that hosts Gazebo, and does what `client.Gazebo` asks of it.

Services and subscriptions stay inside this process, where they need no discovery and lose nothing.
Wheel speeds go straight to the joints, so they cannot race with the step that they are meant for.
"""

import os
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any

from .client import IRREGULAR_MESSAGES, stamp_of
from .modules import gz

sim, transport, Boolean = gz("sim"), gz("transport"), gz("msgs.boolean_pb2").Boolean
EntityWrench = gz("msgs.entity_wrench_pb2").EntityWrench

PATIENCE = 60.0


@dataclass
class _Subscription:
    kind: Any
    period: int  # ms; 0 for a topic that is not waited for
    count: int = 0
    newest: int = 0  # ms
    unread: list[bytes] = field(default_factory=list)

    def is_behind(self, now: int) -> bool:
        if not self.period or self.count < IRREGULAR_MESSAGES:
            return False
        return self.newest < now - now % self.period


class GazeboServer:
    def __init__(self, world_file: str) -> None:
        self._node = transport.Node()
        self._wrenches = self._node.advertise("/world/system1/wrench", EntityWrench)
        self._subscriptions: dict[str, _Subscription] = {}
        self._arrived = threading.Condition()
        self._joint_speeds: Mapping[tuple[str, str], float] = {}
        self._pushes: list[bytes] = []
        self._now = 0
        self._fixture = sim.TestFixture(world_file)
        self._fixture.on_pre_update(self._before_physics)
        self._fixture.finalize()
        self._server = self._fixture.server()

    def step(
        self, count: int, joint_speeds: Mapping[tuple[str, str], float]
    ) -> tuple[int, dict[str, list[bytes]]]:
        self._joint_speeds = joint_speeds
        pushes, self._pushes = self._pushes, []
        # A wrench lasts for one step. Published raw, it has arrived when the call returns.
        for steps in [1] * count if pushes else [count]:
            for push in pushes:
                self._wrenches.publish_raw(push, EntityWrench.DESCRIPTOR.full_name)
            if not self._server.run(True, steps, False):
                raise RuntimeError("the world did not load")
        with self._arrived:
            if not self._arrived.wait_for(lambda: not self._late(), PATIENCE):
                raise RuntimeError(f"{', '.join(self._late())} fell silent at {self._now} ms")
            messages = {}
            for topic, subscription in self._subscriptions.items():
                messages[topic], subscription.unread = subscription.unread, []
        return self._now, messages

    def is_watched(self) -> bool:
        return any(name.startswith("/gui/") for name in self._node.service_list())

    def push(self, wrench: bytes) -> None:
        self._pushes.append(wrench)

    def request(self, service: str, kind: str, request: bytes) -> None:
        answered, reply = self._node.request_raw(
            service, request, kind, Boolean.DESCRIPTOR.full_name, 5000
        )
        if not (answered and Boolean.FromString(reply).data):
            raise RuntimeError(f"{service} failed")

    def subscribe(self, topic: str, module: str, name: str, period: int) -> None:
        kind = getattr(gz(f"msgs.{module}"), name)
        subscription = self._subscriptions[topic] = _Subscription(kind, period)

        def keep(raw: bytes, _info: object) -> None:
            with self._arrived:
                subscription.unread.append(raw)
                subscription.count += 1
                if period:
                    subscription.newest = round(stamp_of(kind.FromString(raw)) * 1000)
                    self._arrived.notify()

        options = transport.SubscribeOptions()
        self._node.subscribe_raw(topic, keep, kind.DESCRIPTOR.full_name, options)

    def unsubscribe(self, topic: str) -> None:
        self._node.unsubscribe(topic)
        del self._subscriptions[topic]

    def _late(self) -> list[str]:
        return [topic for topic, each in self._subscriptions.items() if each.is_behind(self._now)]

    def _before_physics(self, info: Any, entities: Any) -> None:
        self._now = round(info.sim_time.total_seconds() * 1000)
        world = sim.World(sim.world_entity(entities))
        for (model, joint), speed in self._joint_speeds.items():
            found = sim.Model(world.model_by_name(entities, model)).joint_by_name(entities, joint)
            if found != sim.K_NULL_ENTITY:
                sim.Joint(found).set_velocity(entities, [speed])


def serve(world_file: str, descriptor: int) -> None:
    client = Connection(descriptor)
    server = GazeboServer(world_file)
    while True:
        try:
            method, arguments = client.recv()
        except EOFError:
            os._exit(0)  # Gazebo's renderer can hang in its own shutdown.
        try:
            client.send(getattr(server, method)(*arguments))
        except RuntimeError as error:
            client.send(error)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
