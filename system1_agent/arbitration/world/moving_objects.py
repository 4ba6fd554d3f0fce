"""Follows things from one judgment to the next, and finds those that move.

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
GROWTH, BESIDE = 2.0, 0.2  # times its points, and m, that may still be the same large thing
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
        while past and seen.judgment.captured - past[0].captured > HISTORY:
            past.popleft()
        now = outline_of(seen, past)
        tracks = self._tracks[seen.sensor] = _continued(self._tracks.get(seen.sensor, []), now)
        for track in (each for each in tracks if each.sightings[-1][0] == now.captured):
            distance = abs(track.sightings[-1][1] - now.origin)
            feigned = max(travel_error, TRAVEL_ERROR) * own.speed
            feigned += max(travel_error, TURN_ERROR) * abs(own.turn) * distance
            is_steady = _fit_velocity(track)
            speed, is_new = abs(track.velocity), not track.is_moving
            if track.is_moving:
                track.is_moving = speed > SLOWEST / 2 + feigned
            elif is_steady and SLOWEST + feigned < speed < FASTEST + 0.5:
                track.is_moving = _has_moved(track, past, now)
            if track.is_moving and past:
                track.is_moving = not _is_feigned(track, tracks, past[0], now, is_new=is_new)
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
    sizes = [len(each[2]) for each in track.sightings[-LEAST_SIGHTINGS:]]
    if points[0] in now.structure and max(sizes) > GROWTH * min(sizes):
        return False  # a wall that comes into sight bit by bit
    earlier = next((each for each in past if each.captured >= began), None)
    entered = earlier.saw_free(points).sum() if earlier else 0
    # A dark surface comes and goes, so one point is no proof.
    return bool(max(entered, now.saw_free(then).sum()) >= 2)


def _is_feigned(
    track: _Track, tracks: list[_Track], then: Outline, now: Outline, *, is_new: bool
) -> bool:
    """If the walls have moved too, or fit better when they do, it is the robot that has slipped."""
    old, new = then.structure, now.structure
    for each in tracks:
        is_alike = abs(each.velocity - track.velocity) < abs(track.velocity) / 3
        if (each.is_moving or is_alike) and each.sightings[-1][2][0] in now.structure:
            old, new = _without(old, each), _without(new, each)
    if_still, if_moving = (
        then.saw_free(new - shift).sum() + now.saw_free(old + shift).sum()
        for shift in (0j, track.velocity * (now.captured - then.captured))
    )
    is_lost = is_new and if_still > WALLS_MOVED * max(len(old) + len(new), 20)
    return bool(is_lost or (if_still >= LEAST_MISFITS and if_moving < 0.7 * if_still))


def _without(walls: Points, track: _Track) -> Points:
    """What lies in the wake of a large thing's front may be the rest of it."""
    back = track.velocity.conjugate() / abs(track.velocity)
    own, others = track.sightings[-1][2] * back, walls * back
    is_abreast = (others.imag > own.imag.min() - BESIDE) & (others.imag < own.imag.max() + BESIDE)
    return np.asarray(walls[~is_abreast | (others.real > own.real.max() + BESIDE)])
