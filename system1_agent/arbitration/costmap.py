"""The hazards as a path planner needs them. Nothing here limits a speed.

A planner knows only the faces that were seen, passes a mark within a cell, and turns back as soon
as one goes. So a mark is wider and deeper than its hazard, and outlasts the sensor's view.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..vocabulary import Sense
from .world.evidence import Evidence
from .world.geometry import NO_POINTS, FixedPose, Floats, Mask, Points, gaps, joined
from .world.hazards import SAME_THING, Hazard, points_of

KEPT_FOR = 30.0  # s; a planner never comes to look whether a blocked door has opened
GRID, MOST_SPOTS = 0.04, 400  # m, and of one sensor
SONAR_REACH = 0.7  # m from the body; further out an echo's arc is wider than a door
LASTING, CLOSE = 0.35, 0.4  # s for which an echo must be heard, if it is within so many m
DEPTHS = np.array([0.0, 0.1, 0.2])  # m behind a face
UNSEEN_WIDTH = 0.12  # m to each side, behind a spot that was only felt or looked down on
ELBOW_ROOM = 0.07  # m; a mark any nearer may share a cell with the body, and Nav2 then gives up
SET_BACK = 0.04  # m; a drop is found so close by that its mark would leave no room to turn
SEEN_PAST, STANDING = 0.06, 0.005  # m
_DISC = np.append(0, np.exp(1j * np.pi * np.arange(8) / 4))
_SEE_ONE_SPOT = (Sense.FLOOR, Sense.TOUCH, Sense.MOTION)


class _Spots(NamedTuple):
    at: Points = NO_POINTS
    away: Points = NO_POINTS  # the unit vector from where each was found
    time: Floats = np.empty(0)  # when it was last on the arbiter's map

    def only(self, kept: Mask) -> _Spots:
        return _Spots(self.at[kept], self.away[kept], self.time[kept])


class CostmapMarks:
    def __init__(self) -> None:
        self._spots: dict[str, _Spots] = {}
        self._silent_at: dict[str, float] = {}
        self._ground: object = None
        self._pose, self._time = FixedPose(), 0.0

    def update(self, evidence: Evidence) -> Points:
        """The marks, in the robot's frame. Nav2 reads a lidar itself, so that has none."""
        hazard_map, body = evidence.hazard_map, evidence.envelope.footprint
        pose, now = evidence.tracker.pose, evidence.tracker.now
        if hazard_map.ground is not self._ground:  # the robot was carried, or has lost its place
            self._spots, self._ground = {}, hazard_map.ground
        sure = [h for h in hazard_map.hazards if h.confidence >= evidence.settings.confidence.sure]
        scanned = points_of(h for h in sure if evidence.sensors[h.sensor].settings.is_precise)
        marks = []
        for name, sensor in evidence.sensors.items():
            if not sensor.settings.is_precise:
                found = [_unexplained(h, scanned, evidence) for h in sure if h.sensor == name]
                if sensor.settings.has_false_echoes:
                    found = self._lasting(name, found, now)
                kept = self._kept(name, points_of(found), evidence)
                if sensor.sense is Sense.FLOOR:
                    found, kept = self._anchored(name, found, kept, evidence)
                spots = self._spots[name] = _merged(found, kept, now)
                width = evidence.envelope.side_margin + GRID / 2
                behind = UNSEEN_WIDTH if sensor.sense in _SEE_ONE_SPOT else width
                depths = DEPTHS + SET_BACK * (sensor.sense is Sense.FLOOR)
                middles = spots.at[:, None] + spots.away[:, None] * depths
                marks.append(
                    (middles[..., None] + np.outer([width, behind, behind], _DISC)).ravel()
                )
        self._pose, self._time = pose, now
        points = pose.to_robot(np.unique(np.round(joined(marks) / GRID)) * GRID)
        lacking = np.maximum(ELBOW_ROOM - body.clearance(points), 0.0)
        return np.asarray(points + lacking * np.exp(1j * np.angle(points)))

    def _lasting(self, sensor: str, found: list[Hazard], now: float) -> list[Hazard]:
        """A brief echo may be false, and close by, the ends of its arc would trap the robot."""
        if all(h.remembered or not len(h.points) for h in found):
            self._silent_at[sensor] = now
        since = self._silent_at.setdefault(sensor, now)
        return [
            h.only(np.abs(h.points - h.pose.position) > CLOSE)
            if abs(h.captured - since) < LASTING and not h.remembered
            else h
            for h in found
        ]

    def _anchored(
        self, sensor: str, found: list[Hazard], kept: _Spots, evidence: Evidence
    ) -> tuple[list[Hazard], _Spots]:
        """A robot that turns at an edge finds more of it on that side. If the mark grew there,
        the plan would change sides with each turn."""
        self._spots[sensor] = kept
        floors = (n for n in self._spots if evidence.sensors[n].sense is Sense.FLOOR)
        marked = joined([self._spots[name].at for name in floors])
        time = np.where(gaps(kept.at, points_of(found)) <= GRID, evidence.tracker.now, kept.time)
        return [h.apart_from(marked, UNSEEN_WIDTH) for h in found], kept._replace(time=time)

    def _kept(self, sensor: str, found: Points, evidence: Evidence) -> _Spots:
        spots, pose = self._spots.get(sensor, _Spots()), evidence.tracker.pose
        age = evidence.tracker.now - spots.time
        kept = (age >= 0) & (age < KEPT_FOR) & (evidence.sensors[sensor].sense is not Sense.OBJECT)
        kept &= evidence.envelope.footprint.clearance(pose.to_robot(spots.at)) > -GRID
        # Nothing leaves a standing robot's view, so what leaves its map has gone or was released.
        if pose.moved_from(self._pose) < STANDING:
            last = spots.at[spots.time >= self._time]
            kept &= gaps(spots.at, last[gaps(last, found) > GRID]) > SAME_THING
        if views := evidence.hazard_map.ground.views.get(sensor):
            kept &= ~views.newest.hold(spots.at, far=-SEEN_PAST).any(axis=1)
        return spots.only(kept)


def _unexplained(hazard: Hazard, scanned: Points, evidence: Evidence) -> Hazard:
    """A rougher copy of what the lidar shows would only close doors."""
    if hazard.may_be_drop or hazard.sense in _SEE_ONE_SPOT:
        return hazard
    kept = gaps(hazard.points, scanned) > SAME_THING
    if evidence.sensors[hazard.sensor].settings.has_false_echoes:
        apart = np.abs(hazard.points - evidence.tracker.pose.position)
        kept &= apart < evidence.envelope.footprint.reach + SONAR_REACH
        kept &= hazard.remembered or kept.all()  # one thing on its arc explains an echo
    return hazard.only(kept)


def _merged(found: list[Hazard], old: _Spots, now: float) -> _Spots:
    new = points_of(found)
    away = np.exp(1j * np.angle(joined([h.points - h.pose.position for h in found])))
    at, time = np.append(new, old.at), np.append(np.full(len(new), now), old.time)
    kept = np.zeros(len(at), bool)
    kept[np.sort(np.unique(np.round(at / GRID), return_index=True)[1])[:MOST_SPOTS]] = True
    return _Spots(at, np.append(away, old.away), time).only(kept)
