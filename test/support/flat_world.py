"""A robot on a flat floor with posts, walls and an edge, driven in closed loop through `Agent`.

It has the flaws of real drivers, and runs far faster than Gazebo. Points are complex numbers.
"""

import cmath
import math
import random
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from system1_agent.agent import Agent
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Action,
    BaseHazardsReading,
    Command,
    Finding,
    ImuReading,
    Judgment,
    Odometry,
    Pose,
    RangeReading,
    ScanReading,
    Sector,
    Sense,
    Velocity,
)

TICK = 0.025


@dataclass(eq=False)
class Post:
    """A wall is a post with a large radius."""

    at: complex
    radius: float = 0.02
    height: float = 1.0
    velocity: complex = 0j


def wall(x, toward=0.0):
    return Post(cmath.rect(x + 200, toward), 200.0)


def box(length, width):
    x, y = length / 2, width / 2
    return [x, y, -x, y, -x, -y, x, -y]


@dataclass(kw_only=True)
class Sensor:
    x: float = 0.0
    y: float = 0.0
    z: float = 0.1
    yaw: float = 0.0
    period: float = 0.05
    late: float = 0.025
    clock_error: float = 0.0
    frozen: bool = False
    stated: dict = field(default_factory=dict)  # further settings

    def described(self, name, kind, **mount):
        mount = {"x": self.x, "y": self.y, "z": self.z, "yaw": self.yaw, **mount}
        return {"type": kind, "topic": name, "mount": mount, **self.stated}

    def cast(self, world, angles, least=0.0, nearest_only=False):
        """The distance along each ray. It notes when each post was shown from near by."""
        origin = world.to_world(complex(self.x, self.y))
        rays = np.exp(-1j * (world.yaw + self.yaw + angles))
        posts = [post for post in world.posts if post.height > self.z]
        hits = np.full((len(posts) + 1, len(angles)), np.inf)
        for row, post in enumerate(posts):
            local = (post.at - origin) * rays
            inside = post.radius**2 - local.imag**2
            met = (inside > 0) & (local.real > 0)
            hits[row, met] = np.maximum(local.real[met] - np.sqrt(inside[met]), 0.001)
        for row, post in enumerate(posts):
            shown = hits[row][hits[row] <= (hits.min() if nearest_only else hits.min(axis=0))]
            if least < shown.min(initial=np.inf) < 0.6:
                world.sightings.setdefault(post, []).append(world.travelled)
        return hits.min(axis=0)


@dataclass(kw_only=True)
class Sonar(Sensor):
    width: float = 0.5
    least: float = 0.02
    random_share: float = 0.0  # of its readings while the motors run, up to `random_to`
    random_to: float = 4.0

    def settings(self, name):
        return self.described(name, "range")

    def read(self, name, world, stamp):
        angles = np.linspace(-0.5, 0.5, 41) * self.width
        heard = self.cast(world, angles, self.least, nearest_only=True).min()
        heard += world.random.gauss(0, 0.003)
        if world.moving.speed and world.random.random() < self.random_share:
            heard = world.random.uniform(0.02, self.random_to)
        heard = float(heard) if self.least <= heard <= 4 else math.inf
        return RangeReading(name, stamp, heard, self.least, 4.0, self.width)


@dataclass(kw_only=True)
class Lidar(Sensor):
    period: float = 0.1
    least: float = 0.12
    most: float = 3.5
    too_near: float = 0.0
    no_return: float = math.inf
    false_beams: int = 0

    def settings(self, name):
        return self.described(name, "scan")

    def read(self, name, world, stamp):
        ranges = self.cast(world, np.radians(np.arange(360)))
        ranges += np.random.default_rng(world.random.getrandbits(32)).normal(0, 0.005, 360)
        ranges = np.where(
            ranges < self.least, self.too_near, np.where(ranges > self.most, self.no_return, ranges)
        )
        for _ in range(self.false_beams):
            ranges[world.random.randrange(360)] = world.random.uniform(0.2, 1.0)
        return ScanReading(name, stamp, ranges, 0.0, math.radians(1), self.least, self.most)


@dataclass(kw_only=True)
class Cliff(Sensor):
    z: float = 0.16
    pitch: float = 0.43

    def settings(self, name):
        return self.described(name, "range", pitch=self.pitch)

    def read(self, name, world, stamp):
        spot = complex(self.x, self.y) + cmath.rect(self.z / math.tan(self.pitch), self.yaw)
        floor = self.z / math.sin(self.pitch) + world.random.gauss(0, 0.003)
        seen = math.inf if world.to_world(spot).real > world.edge else floor
        return RangeReading(name, stamp, seen, 0.02, 1.2, 0.02)


@dataclass(kw_only=True)
class Imu(Sensor):
    period: float = TICK
    bias: float = 0.0
    sign: float = 1.0
    noise: float = 0.01

    def settings(self, name):
        return self.described(name, "imu")

    def read(self, name, world, stamp):
        true = 0, 0, 9.8, 0, 0, self.sign * world.moving.turn + self.bias
        felt = tuple(world.random.gauss(each, self.noise) for each in true)
        return ImuReading(name, stamp, felt[:3], felt[3:])


@dataclass(kw_only=True)
class OwnJudge(Sensor):
    """A user's depth camera: it finds posts and the edge, beyond its blind zone."""

    z: float = 0.0
    period: float = 0.1
    near: float = 0.45
    sense: Sense = Sense.RANGE
    sectors: int = 15
    width: float = 1.2
    clings: bool = True  # it still reports the drop at its blind zone's rim once the edge is inside

    def settings(self, name):
        return {"type": "external", **self.stated}

    def read(self, name, world, stamp):
        each = self.width / self.sectors
        bearings = (np.arange(self.sectors) - (self.sectors - 1) / 2) * each
        rays = (bearings[:, None] + np.linspace(-0.5, 0.5, 7) * each).ravel()
        posts = self.cast(world, rays, self.near)
        posts[posts < self.near] = np.inf
        origin, along = world.to_world(complex(self.x, self.y)), np.cos(world.yaw + rays)
        edges = np.where(along > 0.01, (world.edge - origin.real) / np.maximum(along, 0.01), np.inf)
        edges = np.where(edges < self.near, self.near if self.clings else np.inf, edges)
        sectors = []
        for bearing, post, edge in zip(
            bearings.tolist(),
            *(d.reshape(-1, 7).min(axis=1).tolist() for d in (posts, edges)),
            strict=True,
        ):
            distance, finding = min(
                (post, Finding.OBSTACLE),
                (edge, Finding.DROP),
                (2.0, Finding.FREE),
                key=lambda pair: pair[0],
            )
            sectors.append(Sector(finding, bearing, each, distance, near=self.near))
        return Judgment(name, self.sense, stamp, 0.4, x=self.x, y=self.y, sectors=tuple(sectors))


ODOMETRY = {
    "right": lambda pose, velocity: (pose, velocity),
    "absent": None,
    "zero": lambda pose, velocity: (Pose(), Velocity()),
    "no twist": lambda pose, velocity: (pose, Velocity()),
    "no pose": lambda pose, velocity: (Pose(), velocity),
    "backwards": lambda p, v: (Pose(-p.x, -p.y, p.yaw), Velocity(-v.x, -v.y, v.turn)),
}


class World:
    """The motors are as bad as the robot file admits. There is no floor beyond x = `edge`."""

    def __init__(
        self, sensors, posts=(), *, edge=math.inf, odometry="right", seed=0, gain=1.0, **settings
    ):
        described = {name: sensor.settings(name) for name, sensor in sensors.items()}
        self.settings = Settings.from_dict({"sensors": described, **settings})
        self.agent = Agent(self.settings)
        self.sensors, self.posts, self.edge = sensors, list(posts), edge
        self.odometry, self.gain, self.random = odometry, gain, random.Random(seed)
        self.time, self.position, self.yaw, self.moving = 1000.0, 0j, 0.0, Velocity()
        self.steps, self.sightings, self.touched = [], {}, {}
        self.least_gap, self.travelled, self.fell = math.inf, 0.0, False
        self._ticks, self._on_the_way, self._last = 0, [], {}
        delay = round(self.settings.robot.reaction_time / TICK)
        self._sent = deque([Velocity()] * delay)
        corners = self.settings.robot.corners
        self._half_width = max((c.imag for c in corners), default=self.settings.robot.radius)

    @property
    def decision(self):
        return self.steps[-1].decision

    @property
    def stops(self):
        stopped = [step.decision.action is Action.STOP for step in self.steps[20:]]
        return sum(new and not old for old, new in pairwise(stopped))

    def to_world(self, point):
        return self.position + point * cmath.rect(1, self.yaw)

    def gap(self, post):
        local = (post.at - self.position) * cmath.rect(1, -self.yaw)
        if not (corners := self.settings.robot.corners):
            return abs(local) - self.settings.robot.radius - post.radius
        x, y = abs(local.real) - corners[0].real, abs(local.imag) - corners[0].imag
        return math.hypot(max(x, 0), max(y, 0)) - post.radius

    def drive(self, seconds, x=0.0, turn=0.0, y=0.0, give=()):
        """`give` holds further inputs for every tick. It ends early at a contact or a fall."""
        for _ in range(max(round(seconds / TICK), 1)):
            if self.touched or self.fell:
                break
            self._move(self.decision.sent if self.steps else Velocity())
            inputs = [*self._readings(), *give, Command(Velocity(x, y, turn))]
            self.steps.append(self.agent.step(self.time, inputs))
        return self

    def stall(self, seconds, runs_on):
        """The arbiter hears nothing, and the base obeys its last command for `runs_on` seconds."""
        for tick in range(round(seconds / TICK)):
            self._move(self.decision.sent if tick * TICK < runs_on else Velocity())
        self._on_the_way.clear()
        return self

    def step_clock(self, by):
        self.time += by
        self._on_the_way.clear()

    def _move(self, sent):
        self._sent.append(sent)
        goal, old = self._sent.popleft().scaled(self.gain), self.moving
        change = Velocity(goal.x - old.x, goal.y - old.y, goal.turn - old.turn)
        needed = max(change.speed, abs(change.turn) * self._half_width, 1e-9)
        change = change.scaled(min(self.settings.robot.braking * TICK / needed, 1.0))
        self.moving = Velocity(old.x + change.x, old.y + change.y, old.turn + change.turn)
        if self.moving.speed + abs(self.moving.turn) < 1e-9:
            self.moving = Velocity()
        heading = self.yaw + self.moving.turn * TICK / 2
        self.position += complex(self.moving.x, self.moving.y) * TICK * cmath.rect(1, heading)
        self.yaw += self.moving.turn * TICK
        self.travelled += self.moving.speed * TICK
        self.time, self._ticks = self.time + TICK, self._ticks + 1
        for post in self.posts:
            post.at += post.velocity * TICK
            self.least_gap = min(self.least_gap, self.gap(post))
            if self.gap(post) <= 0:
                self.touched[post] = self.moving
        self.fell = self.position.real + self._half_width / 2 > self.edge

    def _readings(self):
        for name, sensor in self.sensors.items():
            if (self._ticks - 1) % round(sensor.period / TICK) == 0:
                stamp = self.time + sensor.clock_error
                reading = sensor.read(name, self, stamp)
                if isinstance(reading, ImuReading):
                    self._last[name] = self._last[name] if sensor.frozen else reading
                    reading = replace(self._last[name], stamp=stamp)
                elif sensor.frozen:
                    reading = RangeReading(name, stamp, *self._last[name])
                elif isinstance(reading, RangeReading):
                    self._last[name] = (
                        reading.range,
                        reading.min_range,
                        reading.max_range,
                        reading.field_of_view,
                    )
                self._on_the_way.append((self.time + sensor.late - 1e-6, reading))
        arrived = [reading for due, reading in self._on_the_way if due <= self.time]
        self._on_the_way = [each for each in self._on_the_way if each[0] > self.time]
        if spoil := ODOMETRY[self.odometry]:
            pose = Pose(self.position.real, self.position.imag, self.yaw)
            arrived.insert(0, Odometry(self.time, *spoil(pose, self.moving)))
        return arrived


@dataclass(kw_only=True)
class Create3(Sensor):
    hazards: tuple = ()

    def settings(self, name):
        return {"type": "create3"}

    def read(self, name, world, stamp):
        return BaseHazardsReading(name, stamp, tuple(self.hazards))
