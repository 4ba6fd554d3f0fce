"""A localiser with flaws, and the way from its transforms to the arbiter's `KeepOut`."""

from __future__ import annotations

import cmath
import math
from types import SimpleNamespace as Message

from system1_agent.deliberation.memory.places import NamedPlace
from system1_agent.ros_data.keep_out import Mask, ZoneWatch
from system1_agent.ros_data.mounts import Localisation
from system1_agent.vocabulary import KeepOut, Pose

from .incidents import Schedule
from .world import TICK, Base, World

PERIOD = 0.2  # s between two `KeepOut`, as in the arbiter's node


class Localiser:
    def __init__(self, world: World, schedule: Schedule) -> None:
        self._world, self._schedule, zones = world, schedule, world.scenario.zones
        self._mask = Mask.of([NamedPlace((Pose(zone.x, zone.y),), zone.radius) for zone in zones])
        self.restart()

    def restart(self) -> None:
        self._past: list[tuple[Base, Base]] = []
        self._tree, self._told_at = Localisation("map", "base_link"), -math.inf
        self._watch = ZoneWatch(self._tree)
        self._watch.take("places", lambda: self._mask)

    def publish(self, now: float, wheels: Base) -> None:
        """`wheels` is where the odometry puts the robot."""
        schedule, via_odometry = self._schedule, self._world.scenario.zones[0].via_odometry
        self._past.append((self._world.base, wheels))
        if via_odometry:
            self._send(now, "odom", "base_link", wheels.at, wheels.yaw)
        if schedule.event("pose_dies"):
            return
        lag, jump = schedule.event("pose_lags"), schedule.event("pose_jumps")
        ticks = min(round(lag.amount / TICK) if lag else 0, len(self._past) - 1)
        true, wheels = self._past[-1 - ticks]
        at, yaw = true.at + (cmath.rect(jump.amount, jump.toward) if jump else 0), true.yaw
        if via_odometry:
            at, yaw = at - wheels.at * cmath.rect(1, yaw - wheels.yaw), yaw - wheels.yaw
        self._send(now - ticks * TICK, "map", "odom" if via_odometry else "base_link", at, yaw)

    def inputs(self, now: float) -> list[KeepOut]:
        if self._world.time - self._told_at < PERIOD - TICK / 2:
            return []
        self._told_at = self._world.time
        return [self._watch.around(now)]

    def _send(self, stamp: float, parent: str, child: str, at: complex, yaw: float) -> None:
        time = Message(sec=math.floor(stamp), nanosec=round(stamp % 1 * 1e9))
        transform = Message(
            translation=Message(x=at.real, y=at.imag, z=0.0),
            rotation=Message(w=math.cos(yaw / 2), x=0.0, y=0.0, z=math.sin(yaw / 2)),
        )
        header = Message(stamp=time, frame_id=parent)
        stamped = Message(header=header, child_frame_id=child, transform=transform)
        self._tree.add(Message(transforms=[stamped]), "/tf")
