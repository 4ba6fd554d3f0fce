"""Views from above: the whole route, and the hazards round the robot at one incident."""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from ...arbitration.world.geometry import FixedPose
from ...settings.robot import RobotSettings
from ...vocabulary import Action, Velocity
from ..moments import Moment, Spot
from ..replay.incidents import Incident
from .timeline import round_step

MAX_POINTS = 4000
WIDTH, TALLEST, BORDER = 1000.0, 460.0, 30.0
CLOSE_UP, CLOSE_UP_SPAN = 240.0, 2.4  # in pixels and in metres
PIN_SPACING, NUMBERED = 46.0, 60  # pixels, as wide as a phone draws one; and the most with numbers
LOOK_AHEAD = 1.5  # s of the wanted motion that a close-up shows


class _Point(NamedTuple):
    at: complex
    action: Action | None  # that brought the robot here; None after a gap


class RouteMap(NamedTuple):
    height: float
    lines: list[tuple[Action, str]]  # SVG paths
    hazards: dict[str, str]
    pins: list[tuple[Incident, float, float, str]]  # each with a line to its spot
    start: tuple[float, float]
    ruler: tuple[float, float]  # in pixels and in metres


class CloseUp(NamedTuple):
    """Forward is up, and the robot's centre is at 0, 0."""

    body: str
    wanted: str
    hazards: list[tuple[str, str]]  # each style, and its path
    rings: list[float]  # half a metre apart


class RouteTracker:
    def __init__(self) -> None:
        self._points: list[_Point] = []
        self._spacing = 0.01
        self._is_broken = True

    def take(self, moment: Moment) -> None:
        at, points = complex(moment.pose.x, moment.pose.y), self._points
        self._is_broken |= bool(moment.gap)
        if self._is_broken or abs(at - points[-1].at) >= self._spacing:
            points.append(_Point(at, None if self._is_broken else moment.step.decision.action))
            self._is_broken = False
        if len(points) > MAX_POINTS:
            pairs = zip(points[1::2], points[2::2], strict=False)
            thinned = (b if a.action else b._replace(action=None) for a, b in pairs)
            self._points, self._spacing = [points[0], *thinned], 2 * self._spacing

    def draw(self, incidents: Iterable[Incident], sure: float) -> RouteMap:
        placed = [(i, FixedPose(complex(i.pose.x, i.pose.y), i.pose.yaw)) for i in incidents]
        hazards: dict[str, list[complex]] = {}
        for incident, place in placed:
            for spot in incident.snapshot.hazards if incident.snapshot else ():
                if spot.confidence < sure:
                    continue
                near = (point for point in _points(spot) if abs(point) < CLOSE_UP_SPAN / 2)
                hazards.setdefault(spot.finding.value, []).extend(map(place.to_fixed, near))
        everything = [point.at for point in self._points] or [0j]
        everything += [point for points in hazards.values() for point in points]
        xs, ys = [at.real for at in everything], [at.imag for at in everything]
        middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
        across, down = max(max(xs) - min(xs), 1.0), max(max(ys) - min(ys), 1.0)
        scale = min((WIDTH - 2 * BORDER) / across, (TALLEST - 2 * BORDER) / down)
        height = round(down * scale + 2 * BORDER)

        def pixel(at: complex) -> complex:
            return (at - middle).conjugate() * scale + complex(WIDTH, height) / 2

        lines = []
        for action, same in groupby(pairwise(self._points), lambda pair: pair[1].action):
            pairs = list(same)
            if action:
                lines.append(
                    (action, _line(map(pixel, [pairs[0][0].at, *(b.at for _, b in pairs)])))
                )
        metres = round_step(WIDTH / scale, 12)
        return RouteMap(
            height,
            lines,
            {finding: _dots(map(pixel, points)) for finding, points in hazards.items()},
            list(_pins([(incident, pixel(place.position)) for incident, place in placed], height)),
            _pair(pixel(everything[0])),
            (round(metres * scale, 1), metres),
        )


def _pins(
    spots: list[tuple[Incident, complex]], height: float
) -> Iterator[tuple[Incident, float, float, str]]:
    """Each takes the first free place on a spiral round its spot, so that none hides another."""
    taken: list[complex] = []
    apart = PIN_SPACING if len(spots) <= NUMBERED else PIN_SPACING / 3
    for incident, spot in spots:
        spiral = (spot + cmath.rect(apart * n**0.5 / 2, 2.4 * n) for n in range(1000))
        inside = (
            p
            for p in spiral
            if apart / 2 < p.real < WIDTH - apart / 2 and apart / 2 < p.imag < height - apart / 2
        )
        taken.append(
            at := next((p for p in inside if all(abs(p - t) >= apart for t in taken)), spot)
        )
        yield incident, *_pair(at), _line([spot, at])


def close_up(incident: Incident, robot: RobotSettings, sure: float) -> CloseUp:
    corners = robot.corners or [cmath.rect(robot.radius, n * cmath.tau / 32) for n in range(32)]
    scale = CLOSE_UP / max(CLOSE_UP_SPAN, 6 * max(map(abs, corners)))

    def pixel(at: complex) -> complex:
        return complex(-at.imag, -at.real) * scale

    wanted = incident.decision.wanted if incident.decision.wanted.is_finite else Velocity()
    ahead = [FixedPose()]
    for _ in range(15):
        ahead.append(ahead[-1].after(wanted, LOOK_AHEAD / 15))
    hazards = []
    for spot in incident.snapshot.hazards if incident.snapshot else ():
        style = spot.finding.value if spot.confidence >= sure else "doubt"
        hazards.append((style + " remembered" * spot.remembered, _dots(map(pixel, _points(spot)))))
    return CloseUp(
        _line(map(pixel, corners)) + "Z",
        _line(pixel(place.position) for place in ahead),
        hazards,
        [round(scale * 0.5 * n, 1) for n in range(1, round(CLOSE_UP / scale) + 2)],
    )


def _points(spot: Spot) -> list[complex]:
    points = map(complex, spot.points[::2], spot.points[1::2])
    return [point for point in points if abs(point.real) + abs(point.imag) < 1e3]


def _pair(pixel: complex) -> tuple[float, float]:
    return round(pixel.real, 1), round(pixel.imag, 1)


def _line(pixels: Iterable[complex]) -> str:
    return "M" + "L".join(f"{at.real:.1f} {at.imag:.1f}" for at in pixels)


def _dots(pixels: Iterable[complex]) -> str:
    return "".join(dict.fromkeys(f"M{at.real:.0f} {at.imag:.0f}h0" for at in pixels))
