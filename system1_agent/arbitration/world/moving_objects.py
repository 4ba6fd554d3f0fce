"""Follows things from one judgment to the next, and finds those that move.

A thing's middle also shifts when it is hidden in part, seen from another side, or cut off by the
edge of the view. So it counts as moving only if it has crossed free space to a new place.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ...vocabulary import Velocity
from .clusters import Outline, outline_of
from .geometry import Points, gaps
from .projection import Observation
from .scan_alignment import align

FASTEST = 1.8  # m/s
TRAVEL_ERROR, TURN_ERROR = 0.1, 0.15  # shares of the robot's own motion, with odometry
JITTER = 0.12  # m by which a thing's middle may jump
LEAST_TIME, LEAST_SIGHTINGS = 0.19, 3
HISTORY, PERIOD = 0.65, 0.045  # s that are kept, and the least between two judgments that are used
COASTS = 0.55  # s for which a thing goes on while it is hidden, or merges with a wall
HIDES_FOR = 1.5  # s for which it goes on where the sensor cannot show it to be gone
BRISK = 0.5  # m/s; a slower one is found anew in time
FINDS_IN = 0.35  # s that it takes to find what moves
SAME_PLACE, ALONE = 0.12, 0.4  # m, and the share of its points
LEAST_SHARE = 0.3  # of its points, that must have entered or left free space
PROVEN = 3  # judgments in which it moved, after which it may hide or falter
LEAST_POINTS = 10  # of all its sightings; as the view shifts, thin things glint and vanish
GROWTH = 3.0  # times its points
AT_REST = 0.01  # m and rad
MOST_THINGS = 40


class MovingObject(NamedTuple):
    sensor: str
    points: Points
    velocity: complex
    captured: float

    def may_hide_from(self, outline: Outline) -> bool:
        elapsed = outline.captured - self.captured
        is_free = outline.saw_free(self.points + self.velocity * elapsed)
        return elapsed <= HIDES_FOR and abs(self.velocity) > BRISK and not is_free.any()


class _Sighting(NamedTuple):
    captured: float
    middle: complex  # like the points, in the frame of its outline
    points: Points


@dataclass
class _Track:
    sightings: list[_Sighting]
    velocity: complex = 0j
    moved_for: int = 0  # judgments

    @property
    def is_moving(self) -> bool:
        return self.moved_for > 0


@dataclass
class _View:
    """One sensor's."""

    outlines: list[Outline] = field(default_factory=list)
    tracks: list[_Track] = field(default_factory=list)
    hidden: list[MovingObject] = field(default_factory=list)  # whose tracks have ended
    was_interrupted: bool = False  # while something came nearer, which it has yet to find anew

    @property
    def is_approached(self) -> bool:
        spans = ((t.sightings[0], t.sightings[-1]) for t in self.tracks if t.is_moving)
        return self.was_interrupted or any(abs(b.middle) <= abs(a.middle) for a, b in spans)

    def at(self, sighting: _Sighting) -> Outline:
        return next(each for each in reversed(self.outlines) if each.captured == sighting.captured)

    def objects(self, sensor: str, moved_for: int) -> list[MovingObject]:
        lasts = ((t.sightings[-1], t.velocity) for t in self.tracks if t.moved_for >= moved_for)
        return [
            MovingObject(sensor, self.at(last).pose.to_fixed(last.points), velocity, last.captured)
            for last, velocity in lasts
        ]


@dataclass
class MovingObjects:
    """Following takes long, so it waits until its result is asked for, and a stop can go first."""

    _views: dict[str, _View] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._waiting: list[tuple[Observation, Velocity, float]] = []

    def catch_up(self) -> None:
        """Call this before a checkpoint, which holds nothing that waits."""
        while self._waiting:
            self._follow(*self._waiting.pop())

    @property
    def found(self) -> list[MovingObject]:
        self.catch_up()
        return [
            each
            for name, view in self._views.items()
            for each in view.objects(name, 1) + view.hidden
        ]

    @property
    def finding_anew(self) -> list[str]:
        """The sensors that are back, and cannot tell yet where the thing has got to."""
        self.catch_up()
        return [
            name for name, view in self._views.items() if view.was_interrupted and view.outlines
        ]

    def lose(self, sensor: str) -> None:
        self.catch_up()
        if (view := self._views.pop(sensor, None)) and view.is_approached:
            self._views[sensor] = _View(was_interrupted=True)

    def last_pair(self, seen: Observation) -> tuple[Outline, Outline] | None:
        """The sensor's last outline and this one, if they are fit to be matched."""
        self.catch_up()
        view = self._views.get(seen.sensor)
        last = view.outlines[-1] if view and view.outlines else None
        if last and PERIOD <= seen.judgment.captured - last.captured <= HISTORY:
            return last, outline_of(seen)
        return None

    def follow(self, seen: Observation, own: Velocity, travel_error: float) -> None:
        self.catch_up()
        self._waiting.append((seen, own, travel_error))

    def _follow(self, seen: Observation, own: Velocity, travel_error: float) -> None:
        view, captured = self._views.setdefault(seen.sensor, _View()), seen.judgment.captured
        if view.outlines and captured - view.outlines[-1].captured < PERIOD:
            return
        past = [each for each in view.outlines if captured - each.captured <= HISTORY]
        # Once a sensor that is too slow for this has been given its chance, it holds nothing up.
        view.was_interrupted &= not view.outlines or bool(
            past and captured - past[0].captured < FINDS_IN
        )
        # After a step of the clock, the thing is as near as it was.
        view.was_interrupted |= not past and any(each.is_moving for each in view.tracks)
        ended = [e for e in view.objects(seen.sensor, PROVEN) if captured - e.captured > COASTS]
        view.outlines = [*past, outline_of(seen)]
        view.hidden = [e for e in view.hidden + ended if e.may_hide_from(view.outlines[-1])]
        _continue(view)
        inferences = seen.settings.inferences
        moves = partial(_moves, view, own, travel_error, inferences.slowest_thing)
        seen_now = (each for each in view.tracks if each.sightings[-1].captured == captured)
        suspects = list(filter(moves, seen_now)) if inferences.moving_things else []
        if suspects:  # matching takes long, so it waits until it could change something
            align(view.outlines)
            suspects = list(filter(moves, suspects))
        for track in view.tracks:
            if any(track is each for each in suspects):
                track.moved_for += 1
            elif track.sightings[-1].captured == captured or track.moved_for < PROVEN:
                track.moved_for = 0


def _continue(view: _View) -> None:
    """Gives each thing to the track that expected it nearest, or to a new one."""
    *past, now = view.outlines
    for track in view.tracks:
        track.sightings = [s for s in track.sightings if now.captured - s.captured <= HISTORY]
    tracks = [t for t in view.tracks if t.sightings and now.captured - t.sightings[-1][0] <= COASTS]
    places = [_expected(view, track) for track in tracks]
    awaited = [at for at, track in zip(places, tracks, strict=True) if _may_move(view, track)]
    found = (
        _Sighting(now.captured, complex(p.sum()) / len(p), p) for p in now.things(past, awaited)
    )
    things = sorted(found, key=lambda thing: abs(thing.middle))[:MOST_THINGS]
    pairs = []
    for number, (track, expected) in enumerate(zip(tracks, places, strict=True)):
        elapsed = now.captured - track.sightings[-1].captured
        within = JITTER + FASTEST * elapsed / (2 if track.is_moving else 1)
        offsets = ((abs(t.middle - expected), number, index) for index, t in enumerate(things))
        pairs += [pair for pair in offsets if pair[0] < within]
    taken = set()
    for _, number, index in sorted(pairs):
        sightings = tracks[number].sightings
        if index not in taken and sightings[-1].captured < now.captured:
            taken.add(index)
            sightings.append(things[index])
            # A thing that is still coming into sight has no middle yet.
            least = 0 if tracks[number].is_moving else len(things[index].points) / GROWTH
            while len(sightings[0].points) < least:
                del sightings[0]
    view.tracks = tracks + [_Track([t]) for index, t in enumerate(things) if index not in taken]


def _expected(view: _View, track: _Track) -> complex:
    now, last = view.outlines[-1], track.sightings[-1]
    moved = track.velocity * (now.captured - last.captured)
    return now.pose.to_robot(view.at(last).pose.to_fixed(last.middle) + moved)


def _may_move(view: _View, track: _Track) -> bool:
    """Also one that is coming into sight, on ground that was free a moment ago."""
    if track.is_moving or len(track.sightings) < 2:
        return track.is_moving
    *_, before, last = track.sightings
    entered = view.at(before).saw_free(view.at(last).pose.to_fixed(last.points))
    grows = len(last.points) > len(before.points)
    return grows and bool(entered.sum() >= max(2, ALONE * len(entered)))


def _moves(view: _View, own: Velocity, travel_error: float, slowest: float, track: _Track) -> bool:
    feigned = max(travel_error, TRAVEL_ERROR) * own.speed
    feigned += max(travel_error, TURN_ERROR) * abs(own.turn) * abs(track.sightings[-1].middle)
    is_steady, speed = _fit_velocity(view, track), abs(track.velocity)
    first, last = track.sightings[0], track.sightings[-1]
    if track.is_moving:
        return speed > slowest / 2 + feigned and (
            track.moved_for >= PROVEN or _is_elsewhere(view, track)
        )
    if not (is_steady and slowest + feigned < speed < FASTEST + 0.5):
        return False
    if view.at(first).pose.moved_from(view.at(last).pose) < AT_REST:
        return _has_crossed_free_space(view, track, 0.0)
    # What keeps its place in the view is a part of the robot, or where the view ends.
    rides_along = abs(last.middle - first.middle) < slowest * (last.captured - first.captured)
    sizes = [len(each.points) for each in track.sightings]
    is_solid = sum(sizes) >= LEAST_POINTS and min(sizes[0], sizes[-1]) > 1
    return (
        is_solid
        and not rides_along
        and _has_crossed_free_space(view, track, LEAST_SHARE)
        and _is_elsewhere(view, track)
    )


def _fit_velocity(view: _View, track: _Track) -> bool:
    """Whether it has been seen for long enough, and its places lie on a line."""
    times = [each.captured for each in track.sightings]
    if len(times) < LEAST_SIGHTINGS or times[-1] - times[0] < LEAST_TIME:
        return False
    places = [view.at(each).pose.to_fixed(each.middle) for each in track.sightings]
    mean_time, mean_place = sum(times) / len(times), sum(places) / len(times)
    offsets = [(t - mean_time, p - mean_place) for t, p in zip(times, places, strict=True)]
    track.velocity = sum(t * p for t, p in offsets) / sum(t * t for t, _ in offsets)
    error = max(abs(p - track.velocity * t) for t, p in offsets)
    return error < min(JITTER, abs(track.velocity) * (times[-1] - times[0]) / 5)


def _has_crossed_free_space(view: _View, track: _Track, share: float) -> bool:
    """A dark surface comes and goes, so neither one point nor one judgment is proof."""
    first, second, *_, last = track.sightings
    now, then = (view.at(each).pose.to_fixed(each.points) for each in (last, first))
    entered = view.at(first).saw_free(now)
    left = view.at(last).saw_free(then)
    if len(track.sightings) > 3:
        entered &= view.at(second).saw_free(now)
        left &= view.at(track.sightings[-2]).saw_free(then)
    return any(each.sum() >= max(2, share * len(each)) for each in (entered, left))


def _is_elsewhere(view: _View, track: _Track) -> bool:
    """Nothing was where it is, and nothing is where it was. Else the track has slid along a
    surface, or has hopped from one thing to the next."""
    first, last = track.sightings[0], track.sightings[-1]
    apart = min(abs(track.velocity) * (last.captured - first.captured) / 2, SAME_PLACE)

    def is_alone(sighting: _Sighting, other: Outline) -> bool:
        points = other.pose.to_robot(view.at(sighting).pose.to_fixed(sighting.points))
        return bool((gaps(points, other.points) > apart).mean() >= ALONE)

    return is_alone(last, view.at(first)) and (track.is_moving or is_alone(first, view.at(last)))
