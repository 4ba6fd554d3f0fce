"""The truth: a hall with boxes and edges, and a base that is as bad as its robot file admits.

Points on the floor are complex numbers. Nothing here comes from the agent's own geometry.
"""

from __future__ import annotations

import cmath
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from system1_agent.vocabulary import Velocity

from .scenario import Edge, Robot, Scenario, Thing

Array = NDArray[Any]
TICK = 0.05
HALL_CENTRE, HALL_RADIUS = 1.5 + 0.5j, 9.0
NOTHING, FLOOR, LOWER_FLOOR = -1, -2, -3  # what a ray meets; a box is known by its number
RIM_POINTS = np.exp(1j * np.linspace(-math.pi, math.pi, 120, endpoint=False))


def along(point: Any, direction: complex) -> Any:
    return (point * direction.conjugate()).real


def beyond(edge: Edge, point: Any) -> Any:
    return along(point, cmath.rect(1, edge.bearing)) - edge.distance


class Box(NamedTuple):
    thing: Thing
    at: complex

    @property
    def facing(self) -> complex:
        return cmath.rect(1, self.thing.yaw)

    @property
    def corners(self) -> Array:
        half = complex(self.thing.depth, self.thing.width) / 2
        corners = (half, half.conjugate(), -half, -half.conjugate())
        return np.array([self.at + self.facing * corner for corner in corners])

    def gaps(self, points: Array) -> Array:
        """Negative inside."""
        local = (points - self.at) / self.facing
        x, y = abs(local.real) - self.thing.depth / 2, abs(local.imag) - self.thing.width / 2
        outside = np.hypot(np.maximum(x, 0), np.maximum(y, 0))
        return np.asarray(outside + np.minimum(np.maximum(x, y), 0))

    def inward(self, point: complex) -> complex:
        here, x, y = self.gaps(point + np.array([0, 1e-4, 1e-4j]))
        return cmath.rect(1, math.atan2(here - y, here - x))

    def ranges(self, origin: complex, height: float, flat: Array, rise: Array) -> Array:
        thing, start, rays = self.thing, (origin - self.at) / self.facing, flat / self.facing
        enters, leaves = np.full(len(flat), -np.inf), np.full(len(flat), np.inf)
        for low, high, at, rate in (
            (-thing.depth / 2, thing.depth / 2, start.real, rays.real),
            (-thing.width / 2, thing.width / 2, start.imag, rays.imag),
            (thing.bottom, thing.top, height, rise),
        ):
            first, second = (low - at) / rate, (high - at) / rate
            enters = np.fmax(enters, np.minimum(first, second))
            leaves = np.fmin(leaves, np.maximum(first, second))
        return np.where((leaves > 0) & (enters <= leaves), np.maximum(enters, 1e-3), np.inf)


class Scene(NamedTuple):
    """The world at one instant."""

    boxes: dict[int, Box]
    edges: tuple[Edge, ...]

    def cast(self, origin: complex, height: float, flat: Array, rise: Array) -> tuple[Array, Array]:
        """For each ray, the multiple of its length at which it ends, and what it meets there."""
        with np.errstate(all="ignore"):
            ranges = np.where(rise < 0, -height / rise, np.inf)
            met = np.where(rise < 0, FLOOR, NOTHING)
            for edge in self.edges:
                is_lower = (met == FLOOR) & (beyond(edge, origin + flat * ranges) > 0)
                ranges[is_lower] *= 1 + edge.depth / height
                met[is_lower] = LOWER_FLOOR
            start, length = origin - HALL_CENTRE, flat.real**2 + flat.imag**2
            outward = along(flat, start)
            room = np.sqrt(outward**2 + length * (HALL_RADIUS**2 - abs(start) ** 2))
            others = {NOTHING: (room - outward) / length}
            others |= {n: box.ranges(origin, height, flat, rise) for n, box in self.boxes.items()}
        for number, own in others.items():
            is_nearer = own < ranges
            ranges[is_nearer], met[is_nearer] = own[is_nearer], number
        return ranges, met


class Body:
    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.rim = np.array([self.rim_at(cmath.phase(each)) for each in RIM_POINTS])
        self.reach = math.hypot(robot.length / 2, robot.radius)
        self.inner_radius = min(robot.front, robot.radius)
        self.wheel_reach = self.inner_radius / 2
        if robot.length:
            corner = complex(robot.front, robot.radius)
            self.corners = [corner, -corner.conjugate(), -corner, corner.conjugate()]
            self.rim = np.append(self.rim, self.corners)

    def rim_at(self, bearing: float) -> complex:
        robot, way = self.robot, cmath.rect(1, bearing)
        if not robot.length:
            return way * robot.radius
        return way / max(abs(way.real) / robot.front, abs(way.imag) / robot.radius)


class Base(NamedTuple):
    at: complex = 0j
    yaw: float = 0.0
    moving: Velocity = Velocity()
    on_the_way: tuple[Velocity, ...] = ()  # commands that the motors have yet to follow
    swept: float = 0.0  # m by which the outline has moved in all

    @property
    def facing(self) -> complex:
        return cmath.rect(1, self.yaw)

    @property
    def velocity(self) -> complex:
        return complex(self.moving.x, self.moving.y) * self.facing

    def placed(self, points: Any) -> Any:
        return self.at + points * self.facing

    def after(self, sent: Velocity, body: Body) -> Base:
        robot, old = body.robot, self.moving
        goal, *on_the_way = (*self.on_the_way, sent)
        sideways = goal.y if robot.drive == "omnidirectional" else 0.0
        change = Velocity(goal.x - old.x, sideways - old.y, goal.turn - old.turn)
        needed = max(change.speed, abs(change.turn) * robot.radius)
        if needed <= robot.braking * TICK:
            new = Velocity(goal.x, sideways, goal.turn)
        else:
            change = change.scaled(robot.braking * TICK / needed)
            new = Velocity(old.x + change.x, old.y + change.y, old.turn + change.turn)
        turn = (old.turn + new.turn) / 2 * TICK
        shift = complex(old.x + new.x, old.y + new.y) / 2 * TICK
        return Base(
            self.at + shift * cmath.rect(1, self.yaw + turn / 2),
            self.yaw + turn,
            new,
            tuple(on_the_way),
            self.swept + abs(shift) + (abs(turn) * body.reach if robot.length else 0.0),
        )

    def stopped(self, body: Body) -> tuple[Base, float]:
        """Where it comes to rest if it is sent only zeros from now on, and how long that takes."""
        base, took = self, 0.0
        while not all(each.is_zero for each in (base.moving, *base.on_the_way)):
            base, took = base.after(Velocity(), body), took + TICK
        return base, took


class Touch(NamedTuple):
    number: int
    point: complex
    closing: float  # m/s at which that point of the body moves into the box


class World:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.body, self.time = scenario, Body(scenario.robot), 0.0
        delay = round(scenario.robot.reaction_time / TICK)
        self.base = self.before = Base(on_the_way=(Velocity(),) * delay)
        boxes = {n: Box(each, complex(each.x, each.y)) for n, each in enumerate(scenario.things)}
        self.scene = Scene(boxes, scenario.edges)
        self.height = self.heave = 0.0  # while it is carried, in m and m/s²
        self.touches: list[Touch] = []
        self.shoved = dict.fromkeys(boxes, 0.0)

    def advance(self, sent: Velocity) -> None:
        """Every box is light enough to be shoved. One that moves leaves when it meets the robot."""
        self.time = round(self.time + TICK, 6)
        self.before, self.base = self.base, self.base.after(sent, self.body)
        self.touches, boxes = [], {}
        for number, (thing, at) in self.scene.boxes.items():
            box = Box(thing, at + cmath.rect(thing.speed * TICK, thing.yaw))
            is_near = abs(box.at - self.base.at) < self.body.reach + thing.depth + thing.width
            if is_near and thing.bottom < self.body.robot.height and not self.height:
                rim = self.base.placed(self.body.rim)
                gaps = box.gaps(rim)
                if (depth := -float(gaps.min())) > -0.001:
                    point = complex(rim[gaps.argmin()])
                    inward = box.inward(point)
                    # A round body that turns takes no new ground.
                    swing = 1j * self.base.moving.turn if self.body.robot.length else 0j
                    moves = self.base.velocity + swing * (point - self.base.at)
                    self.touches.append(Touch(number, point, along(moves, inward)))
                    if thing.speed:
                        continue
                    self.shoved[number] += max(depth, 0.0)
                    box = Box(thing, box.at + inward * max(depth, 0.0))
            boxes[number] = box
        self.scene = Scene(boxes, self.scene.edges)

    def gap(self, box: Box, base: Base | None = None) -> float:
        """Negative where they overlap, also for a post that lies wholly within the rim."""
        base = base or self.base
        distance, bearing = cmath.polar((box.at - base.at) / base.facing)
        to_centre = distance - abs(self.body.rim_at(bearing))
        return min(float(box.gaps(base.placed(self.body.rim)).min()), to_centre)

    def zone_depth(self, at: complex) -> float:
        """How far the body reaches into a zone if its centre is there; negative outside."""
        depths = (zone.radius - abs(at - complex(zone.x, zone.y)) for zone in self.scenario.zones)
        return max(depths, default=-math.inf) + self.body.inner_radius

    def room(self, base: Base) -> float:
        """From the body to the nearest hazard."""
        edges = (-beyond(edge, base.at) - self.body.reach for edge in self.scene.edges)
        boxes = (self.gap(box, base) for box in self.scene.boxes.values())
        return float(min([-self.zone_depth(base.at), *edges, *boxes]))
