"""Follows small things from one judgment to the next, and finds those that move.

A thing's middle also shifts when it is hidden in part, or seen from another side. So it counts as
moving only if it has also entered space that was seen free, or has left space that is free now.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...vocabulary import Velocity
from .clusters import Outline, outline_of
from .geometry import Points
from .projection import Observation

FASTEST = 1.8  # m/s
SLOWEST = 0.15  # m/s, besides what the errors of the robot's own motion could feign
TRAVEL_ERROR, TURN_ERROR = 0.1, 0.15  # shares of that motion, with odometry
JITTER = 0.12  # m by which a thing's middle may jump
LEAST_TIME, LEAST_SIGHTINGS = 0.19, 3
HISTORY, PERIOD = 0.65, 0.045  # s that are kept, and the least between two judgments that are used
COASTS = 0.55  # s for which a thing goes on while it is hidden, or merges with a wall
# If this share of the walls seems to have moved, then it is the robot's own pose that is wrong.
WALLS_MOVED = 0.15
LEAST_MISFITS = 4  # points
MOST_THINGS = 40


class MovingObject(NamedTuple):
    sensor: str
    points: Points
    velocity: complex
    captured: float


@dataclass
class _Track:
    sightings: list[tuple[float, complex, Points]]  # when, its middle, and its points
    velocity: complex = 0j
    is_moving: bool = False


@dataclass
class MovingObjects:
    _outlines: dict[str, deque[Outline]] = field(default_factory=dict)
    _tracks: dict[str, list[_Track]] = field(default_factory=dict)

    @property
    def found(self) -> list[MovingObject]:
        return [
            MovingObject(sensor, track.sightings[-1][2], track.velocity, track.sightings[-1][0])
            for sensor, tracks in self._tracks.items()
            for track in tracks
            if track.is_moving
        ]

    def lose(self, sensor: str) -> None:
        self._outlines.pop(sensor, None)
        self._tracks.pop(sensor, None)

    def follow(self, seen: Observation, own: Velocity, travel_error: float) -> None:
        past = self._outlines.setdefault(seen.sensor, deque())
        if past and seen.judgment.captured - past[-1].captured < PERIOD:
            return
        now = outline_of(seen)
        while past and now.captured - past[0].captured > HISTORY:
            past.popleft()
        tracks = self._tracks[seen.sensor] = _continued(self._tracks.get(seen.sensor, []), now)
        is_lost = bool(past) and _walls_moved(past[0], now)
        for track in (each for each in tracks if each.sightings[-1][0] == now.captured):
            distance = abs(track.sightings[-1][1] - now.origin)
            feigned = max(travel_error, TRAVEL_ERROR) * own.speed
            feigned += max(travel_error, TURN_ERROR) * abs(own.turn) * distance
            is_steady = _fit_velocity(track)
            speed = abs(track.velocity)
            if track.is_moving:
                track.is_moving = speed > SLOWEST / 2 + feigned
            elif is_steady and not is_lost and SLOWEST + feigned < speed < FASTEST + 0.5:
                track.is_moving = _has_moved(track, past, now)
            if track.is_moving and past and _walls_move_alike(track.velocity, past[0], now):
                track.is_moving = False
        past.append(now)


def _continued(tracks: list[_Track], now: Outline) -> list[_Track]:
    """Gives each thing to the track that expected it nearest, or to a new one."""
    tracks = [each for each in tracks if now.captured - each.sightings[-1][0] <= COASTS]
    things = [(complex(points.sum()) / len(points), points) for points in now.things]
    things = sorted(things, key=lambda thing: abs(thing[0] - now.origin))[:MOST_THINGS]
    pairs = []
    for number, track in enumerate(tracks):
        time, middle, _ = track.sightings[-1]
        elapsed = now.captured - time
        expected = middle + track.velocity * elapsed
        within = JITTER + FASTEST * elapsed / (2 if track.is_moving else 1)
        offsets = ((abs(at - expected), number, index) for index, (at, _) in enumerate(things))
        pairs += [pair for pair in offsets if pair[0] < within]
    taken = set()
    for _, number, index in sorted(pairs):
        sightings = tracks[number].sightings
        if index not in taken and sightings[-1][0] < now.captured:
            taken.add(index)
            sightings[:] = [each for each in sightings if now.captured - each[0] <= HISTORY]
            sightings.append((now.captured, *things[index]))
    new = (thing for index, thing in enumerate(things) if index not in taken)
    return tracks + [_Track([(now.captured, *thing)]) for thing in new]


def _fit_velocity(track: _Track) -> bool:
    """Whether it has been seen for long enough, and its places lie on a line."""
    times, places = [s[0] for s in track.sightings], [s[1] for s in track.sightings]
    if len(times) < LEAST_SIGHTINGS or times[-1] - times[0] < LEAST_TIME:
        return False
    mean_time, mean_place = sum(times) / len(times), sum(places) / len(times)
    offsets = [(t - mean_time, p - mean_place) for t, p in zip(times, places, strict=True)]
    track.velocity = sum(t * p for t, p in offsets) / sum(t * t for t, _ in offsets)
    error = max(abs(p - track.velocity * t) for t, p in offsets)
    return error < min(JITTER, abs(track.velocity) * (times[-1] - times[0]) / 5)


def _has_moved(track: _Track, past: deque[Outline], now: Outline) -> bool:
    (began, _, then), (_, _, points) = track.sightings[0], track.sightings[-1]
    earlier = next((each for each in past if each.captured >= began), None)
    entered = earlier.saw_free(points).sum() if earlier else 0
    # A dark surface comes and goes, so one point is no proof.
    return bool(max(entered, now.saw_free(then).sum()) >= 2)


def _walls_moved(then: Outline, now: Outline) -> bool:
    moved = np.append(then.saw_free(now.structure), now.saw_free(then.structure))
    return bool(moved.sum() > WALLS_MOVED * max(len(moved), 20))


def _walls_move_alike(velocity: complex, then: Outline, now: Outline) -> bool:
    """If the walls fit better when they move too, it is the robot that has slipped."""
    if_still, if_moving = (
        then.saw_free(now.structure - shift).sum() + now.saw_free(then.structure + shift).sum()
        for shift in (0j, velocity * (now.captured - then.captured))
    )
    return bool(if_still >= LEAST_MISFITS and if_moving < 0.7 * if_still)
