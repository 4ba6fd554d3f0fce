"""The dispatcher and an agent's calls on the real arbiter, which drives a robot in a flat world."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

from system1_agent.arbitration.motion.free_ways import free_ways
from system1_agent.deliberation.missions.agent_calls import AgentCalls
from system1_agent.nodes.arbiter.status import Status
from system1_agent.ros_data.keep_out import Mask, ZoneWatch
from system1_agent.vocabulary import (
    Change,
    Move,
    Order,
    Pose,
    Release,
    Reset,
    WithoutZones,
)

from .flat_world import World
from .rig import Rig

SERVICES = {
    "reset": Reset(),
    "release": Release(),
    "release_drop": Release(drop=True),
    "drive_without_zones": WithoutZones(),
}


class DrivenRig(Rig):
    """The world takes a step each time that the event loop does, while `running`."""

    def __init__(self, folder, sensors, posts=(), *, edge=float("inf"), **settings):
        self.world = World(sensors, posts, edge=edge, **settings)
        super().__init__(folder, **settings)
        self.arbiter, self.path, self.fastest = self.world.agent.arbiter, [], 0.0
        self.agent = AgentCalls(self.means, self.dispatcher.task)
        self.given, self.driver = [], 0.0
        self._status = Status(self.arbiter)
        self._zones = ZoneWatch(SimpleNamespace(pose=lambda _: self.pose(), age=lambda _: 0.0))
        for _ in range(20):
            self._step()

    def tell(self, *texts):
        async def tell_all():
            async with self.running():
                return [await self.told(text) for text in texts][-1]

        return asyncio.run(tell_all())

    async def told(self, text, question=""):
        result = await self.telling(text, question)
        await self.passes(0.6)  # so that it has come to rest
        return result

    async def passes(self, seconds):
        ends = self.now() + seconds
        while self.now() < ends:
            await asyncio.sleep(0)

    @asynccontextmanager
    async def running(self):
        async def run():
            while not (self.world.touched or self.world.fell):
                self._step()
                await asyncio.sleep(0)
            self.world.time = float("inf")  # nobody waits any longer

        task = asyncio.create_task(run())
        try:
            yield self
        finally:
            task.cancel()
        assert not (self.world.touched or self.world.fell)

    def _step(self):
        world, given, self.given = self.world, self.given, []
        zones = [self._zones.around(world.time)] * (len(self.path) % 8 == 0)
        step = world.drive(0, self.driver, give=[*given, *zones]).steps[-1]
        del world.steps[:-1]
        self.path.append(world.position)
        self.fastest = max(self.fastest, world.moving.speed)
        self.route.add(self.pose())
        self._status.follow(step.decision)
        for judgment in step.judgments:
            self.trends.take(judgment)
        for report in step.reports:
            self.orders.take(report)
            self.agent.orders.take(report)
        for hearer in (self.dispatcher, self.agent):
            for order in (each for each in given if isinstance(each, Order)):
                hearer.take_order(order)
            for event in step.events:
                hearer.take_event(event)

    def send(self, order):
        self.given.append(order)

    async def give(self, item):
        self.given.append(item)
        await self.passes(0.05)

    async def call(self, service):
        if service != "status":
            await self.give(SERVICES[service])
        return True, self._status.lines()

    async def holding(self):
        return self._status.holding()

    async def evidence(self):
        ways = tuple(free_ways(self.arbiter.evidence))
        return self.trends.summary(self.now())._replace(ways=ways)

    async def set_mode(self, mode):
        await self.give(Change({"mode": mode.value}))

    async def enforce_zones(self):
        self._zones.take("own", lambda: Mask.of(self.places.all().values()))
        await self.passes(0.25)
        return True

    async def stop_robot(self, agent=""):
        await self.give(Order(f"stop at {self.now()}", Move.STOP, agent=agent))

    def now(self):
        return self.world.time

    def pose(self):
        return Pose(self.world.position.real, self.world.position.imag, self.world.yaw)

    def mode(self):
        return self.arbiter.settings.mode

    def is_stopped(self):
        return bool(self.arbiter.interlocks.stop.reason)

    def last_stop(self, waited=0.0):
        return self.arbiter.interlocks.stop.number

    def wanders(self):
        return self.arbiter.decision.manoeuvre == "wander"
