"""The velocities from which the robot can still stop.

The footprint is slid along the commanded arc to find how far it may travel before each point comes
too close, and that distance gives a speed. Scaling a command keeps its arc, so one pass serves.
"""

from __future__ import annotations

import cmath
import math

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Velocity
from ..world.geometry import Floats, Points
from .footprint import Footprint

TICK = 0.05  # s between decisions at the most, so it adds to the reaction time
AIM = 0.03  # m beyond the margin at which to stop, so that noise does not carry the robot inside
CRAWL = 0.03  # m/s below which an approach is over
READING_AGE = 0.2
WHEELS_AT = 0.65  # of the half width, at the least
STEP, FINE_STEP, FIRST_STEP = 0.025, 0.01, 0.002
GRAZE = 0.0005
HEAD_ON = 0.8  # the cosine of the angle within which a point is met squarely
FEW_POINTS = 100  # up to which a formula in plain Python is quicker than NumPy


class Envelope:
    def __init__(self, robot: RobotSettings) -> None:
        self.robot = robot
        self.footprint = Footprint(robot)
        self.delay = robot.reaction_time + TICK
        self.side_margin = min(robot.side_margin, robot.margin)
        self.least_speed = max(robot.min_speed, CRAWL)
        self.least_turn_rate = robot.min_speed / (WHEELS_AT * self.footprint.half_width)
        reach = robot.wheel_reach
        self.wheel_reach = self.footprint.inner_radius / 2 if reach is None else reach

    def stopping_distance(self, speed: float) -> float:
        return speed * self.delay + speed**2 / (2 * self.robot.braking)

    def drift(self, moving: Velocity, wanted: Velocity) -> Velocity:
        """The shift and the turn, as if in one second, that the present motion adds to the path."""
        if wanted.speed:
            share = (moving.x * wanted.x + moving.y * wanted.y) / wanted.speed**2
        else:
            share = moving.turn / wanted.turn if wanted.turn else 0.0
        kept = wanted.scaled(max(share, 0.0))
        slide = Velocity(moving.x - kept.x, moving.y - kept.y)
        slide = slide.scaled(self.delay + slide.speed / (2 * self.robot.braking))
        # Nearly on the spot, the turn that is missing is no more than a wait.
        most = self.robot.max_turn_rate
        turn = moving.turn - max(-most, min(most, kept.turn))
        braking_time = abs(turn) * self.footprint.half_width / self.robot.braking
        return Velocity(slide.x, slide.y, turn * (self.delay + braking_time / 2))

    def speed_within(self, room: float, moving_at: float, *, measured: bool) -> float:
        """The highest speed to command if the robot must be able to stop within `room`."""
        braking = self.robot.braking
        error = 1.0 if measured else 1.0 + self.robot.speed_error
        # Since the last reading, such a robot may also have come further than it reckons.
        room -= (error - 1) * moving_at * READING_AGE
        lag = braking * self.delay
        steady = math.sqrt(lag**2 + 2 * braking * max(room, 0.0)) - lag
        # A robot that is faster than that must brake harder. Taking off the whole excess would
        # make it hunt, since its motors answer late.
        excess = max(moving_at * error - steady - braking * TICK, 0.0)
        return max(steady - excess / 2, 0.0) / error

    def room(
        self, points: Points, velocity: Velocity, horizon: float, side: float | None = None
    ) -> Floats:
        """How far the robot may travel for each point; infinite if not met within `horizon`.

        With a narrower `side` margin, the margin ahead is kept only from what is met squarely.
        """
        speed = self.footprint.sweep_speed(velocity)
        lead = self.robot.margin + AIM - (self.side_margin if side is None else side)
        length, room = horizon + lead, np.full(len(points), np.inf)
        near = np.flatnonzero(np.abs(points) < length + self.footprint.reach + self.side_margin)
        if speed < 1e-9 or not len(near):
            return room
        if side is None and self.footprint.is_round and len(near) <= FEW_POINTS:
            ahead, curvature = complex(velocity.x, -velocity.y) / speed, velocity.turn / speed
            met = (self._round_contact(point * ahead, curvature) for point in points[near].tolist())
            room[near] = [math.inf if at > length else at - lead * (not gains) for at, gains in met]
        else:
            room[near] = self._swept_room(points[near], velocity, length, lead, side)
        return room

    def _round_contact(self, point: complex, curvature: float) -> tuple[float, bool]:
        """How far a circle that sets off along x goes until the point is too close, and whether it
        first draws away from it."""
        limit = max(min(abs(point) - GRAZE, self.footprint.reach + self.side_margin), 0.0)
        if abs(curvature) < 1e-6:
            if point.real <= 0 or abs(point.imag) >= limit:
                return math.inf, False
            return point.real - math.sqrt(limit**2 - point.imag**2), False
        radius = 1 / abs(curvature)
        # Seen from the turn's centre, where the robot starts at angle 0 and goes anticlockwise.
        distance, angle = cmath.polar(
            complex(radius - math.copysign(1, curvature) * point.imag, point.real)
        )
        overlap = limit**2 - (distance - radius) ** 2
        if overlap <= 0:
            return math.inf, False
        half_span = 2 * math.asin(min(math.sqrt(overlap / (4 * distance * radius)), 1.0))
        return (angle % math.tau - half_span) * radius, angle < 0

    def _swept_room(
        self, points: Points, velocity: Velocity, length: float, lead: float, side: float | None
    ) -> Floats:
        room, speed = np.full(len(points), np.inf), self.footprint.sweep_speed(velocity)
        if velocity.turn:
            length = min(length, math.tau * speed / abs(velocity.turn))
        steps = max(math.ceil(length / (STEP if side is None else FINE_STEP)), 8)
        travel = np.arange(-1.0, steps + 1) * (length / steps)
        travel[:2] = 0.0, min(FIRST_STEP, length / steps / 2)
        clearance = self.footprint.clearance(_seen_along(points, velocity, travel / speed))
        # What is already within the side margin is in the way only of motion that closes on it.
        limit = np.minimum(clearance[0] - GRAZE, self.side_margin if side is None else side)
        too_close = clearance < limit
        first = too_close.argmax(axis=0)
        met = np.flatnonzero(first)
        if len(met):
            first = first[met]
            before, after = clearance[first - 1, met], clearance[first, met]
            closing = (before - after) / (travel[first] - travel[first - 1])
            contact = travel[first - 1] + (before - limit[met]) / closing
            squarely = 1.0 if side is None else np.minimum(closing / HEAD_ON, 1.0) ** 2
            room[met] = contact - lead * squarely * (clearance[1, met] <= clearance[0, met])
        return room


def _seen_along(points: Points, velocity: Velocity, times: Floats) -> Points:
    """The points as the robot would see them at each time: a row a time."""
    linear = complex(velocity.x, velocity.y)
    if abs(velocity.turn) * times[-1] < 1e-6:
        return points - (linear * times)[:, None]
    centre = 1j * linear / velocity.turn
    seen: Points = (points - centre) * np.exp(-1j * velocity.turn * times)[:, None] + centre
    return seen
