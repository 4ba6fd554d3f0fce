"""The judgments still valid, with the hazards remembered."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from ...settings import Settings
from ...vocabulary import Finding, Judgment, Motion, Odometry, Sense, Status, Velocity
from ...vocabulary.twists import is_still
from ..safety.envelope import WHEELS_AT, Envelope
from .bumper_update import BumperUpdate
from .camera_update import CameraUpdate
from .depth_update import DepthUpdate
from .geometry import along_arc
from .hazard_map import HazardMap
from .hazards import Stage
from .lifts import Lifts
from .odometry_check import OdometryCheck
from .pose_tracker import PoseTracker
from .projection import Observation
from .scan_alignment import locate
from .seen_ground import TRAIL_SLACK, TRAIL_STEP
from .sensor_state import SensorState
from .sonar_update import SonarUpdate
from .update import CliffUpdate, LidarUpdate, Update
from .zones import Zones

UPDATES: dict[Sense, type[Update]] = {
    Sense.RANGE: LidarUpdate,
    Sense.DEPTH: DepthUpdate,
    Sense.FLOOR: CliffUpdate,
    Sense.VISION: CameraUpdate,
    Sense.TOUCH: BumperUpdate,
}
FELT = (Sense.MOTION, Sense.TOUCH)
LOOK_AHEAD = 1.2  # m beyond the stopping distance, for steering and for Nav2's costmap
RETREAT = 0.92  # m, the most that it backs up by itself
EDGE_SLACK = 0.02  # m
TRAIL_TIME = 60.0


class Evidence:
    tracker: PoseTracker
    hazard_map: HazardMap
    zones: Zones
    sensors: dict[str, SensorState]
    faults: dict[str, str]  # why each failed sensor cannot be relied on
    _carried_until: float
    _lifts: Lifts

    def __init__(self, settings: Settings, now: float) -> None:
        self.tracker = PoseTracker(now)
        self.hazard_map, self.zones = HazardMap(), Zones()
        self.sensors = {name: SensorState(name, s, now) for name, s in settings.sensors.items()}
        self.faults, self._carried_until, self._lifts = {}, -math.inf, Lifts()
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.envelope = Envelope(settings.robot)
        top_speed = settings.robot.max_speed * (1 + settings.robot.speed_error)
        self._reach = (
            self.envelope.stopping_distance(top_speed) + settings.robot.margin + LOOK_AHEAD
        )
        for name, sensor in self.sensors.items():
            sensor.settings = settings.sensors[name]

    def rewind(self, now: float) -> None:
        """The clock has gone back, and the robot is where it was."""
        self.tracker.rewind(now)
        self._carried_until, self._lifts = -math.inf, Lifts()
        for name, old in self.sensors.items():
            self.hazard_map.lose(name, self.tracker.pose)
            self.sensors[name] = SensorState(name, old.settings, now)
        self.hazard_map.ground.rewind(now)
        self.hazard_map.release_by_verdict(None)

    def advance(self, now: float, sent: Velocity) -> None:
        if not self.settings.inferences.wrong_odometry:
            self.tracker.check = OdometryCheck()
        self.tracker.advance(now, sent, self.settings.robot)
        for name, sensor in self.sensors.items() if self.tracker.possible else ():
            sensor.expire()
            self.hazard_map.lose(name, self.tracker.pose)
        self._correct()

    def take_odometry(self, odometry: Odometry) -> None:
        self.tracker.take(odometry)
        self._correct()

    def take(self, judgment: Judgment) -> Judgment | None:
        """The judgment as it is used, or None for one that says nothing of the present."""
        sensor, is_felt = self.sensors.get(judgment.sensor), judgment.sense in FELT
        if sensor is None or (self.tracker.possible and not is_felt):
            return None
        is_inferred = judgment.sense is Sense.MOTION and judgment.label == Motion.LIFTED
        if is_inferred and not self.settings.inferences.lifting:
            judgment = replace(judgment, label=Motion.STEADY.value, reason="")
        taken = sensor.take(judgment, self.tracker)
        if sensor.is_false:
            self.hazard_map.ground.distrust(sensor.name, self.tracker.pose)
        if taken is None or sensor.fault(self.tracker.now):
            return None
        sensor.has_worked = True
        if not sensor.counts:
            self.hazard_map.lose(sensor.name, sensor.pose)
        elif is_felt and _is_carried(taken):
            self._carried_until = max(self._carried_until, taken.captured)
            self.hazard_map.lose(sensor.name, sensor.pose)
            self._forget()
        elif taken.status is not Status.OK and not taken.sectors:
            self.hazard_map.lose(sensor.name, sensor.pose)
            self.hazard_map.ground.distrust(sensor.name, sensor.pose)
        elif taken.sense is not Sense.MOTION:
            self._update(sensor, taken)
        elif sensor.turn_rate is not None:
            self.tracker.take_turn_rate(taken.captured, sensor.turn_rate)
        return taken

    def refresh(self) -> None:
        """Finds the sensors that have failed by now, and lets old hazards fade."""
        now, pose = self.tracker.now, self.tracker.pose
        self.faults = {}
        for name, sensor in self.sensors.items():
            if fault := sensor.fault(now):
                self.faults[name] = fault
                # Each time, since it may have worked for one judgment in between.
                self.hazard_map.lose(name, pose)
                if sensor.failed_since is None:
                    sensor.failed_since = now
            else:
                sensor.failed_since = None
        self.hazard_map.ground.tread(now, pose)
        self.hazard_map.fade(pose, self.settings.memory.distance)
        self.zones.follow(pose)

    def release(self, way: Velocity, *, drop: bool) -> str:
        """The operator's, for what holds a robot that wants to go that way. Says what it was."""
        if self.hazard_map.release(self.tracker.pose, way, self.envelope, drop=drop):
            return "the operator calls the way ahead harmless"
        return "nothing that a release could free is in its way"

    def crossed(
        self, way: Velocity, most: float, since: float = -math.inf, *, or_seen: bool = False
    ) -> float:
        """How far it can go that way over ground that it has crossed, or has seen to be floor."""
        ground, pose = self.hazard_map.ground, self.tracker.pose
        steps = np.arange(0.0, most + TRAIL_SLACK + 2 * TRAIL_STEP, TRAIL_STEP)
        curvature, ahead = way.turn / way.speed, cmath.rect(1, way.direction)
        path = along_arc(steps, curvature)
        is_known = ground.was_crossed(pose.to_fixed(path * ahead), since)
        if or_seen and not is_known.all():
            aside = WHEELS_AT * self.envelope.footprint.aside(way.direction)
            wheels = self.envelope.wheel_reach + EDGE_SLACK + 1j * np.array([[aside], [-aside]])
            tracks = pose.to_fixed((path + wheels * np.exp(1j * curvature * steps)) * ahead)
            is_known |= ground.is_floor(tracks.ravel(), TRAIL_STEP).reshape(2, -1).all(axis=0)
        known = int(np.append(is_known, False).argmin())
        return max((known - 1) * TRAIL_STEP - TRAIL_SLACK, 0.0)

    def crossed_behind(self) -> float:
        """How far the robot may back up by itself, with nothing likely to have come there since."""
        return self.crossed(Velocity(-1.0), RETREAT, self.tracker.now - TRAIL_TIME)

    def valid(self, *senses: Sense) -> list[tuple[SensorState, Judgment]]:
        """The judgments of these senses that count now."""
        return [
            (sensor, sensor.judgment)
            for sensor in self.sensors.values()
            if sensor.sense in senses
            and sensor.judgment
            and sensor.failed_since is None
            and sensor.counts
        ]

    @property
    def finds_drops_nearby(self) -> bool:
        """Whether a sensor would stop a creeping robot at an edge that nothing else has found."""
        at_rim = (sensor.settings.feels_drops for sensor, _ in self.valid(Sense.TOUCH))
        return bool(self.valid(Sense.FLOOR)) or any(at_rim)

    def lines(self) -> tuple[str, ...]:
        """What each sensor says, for people and planners."""
        now = self.tracker.now
        return tuple(f"{sensor.title}: {sensor.account(now)}" for sensor in self.sensors.values())

    def _update(self, sensor: SensorState, judgment: Judgment) -> None:
        body, tracker, is_precise = (
            self.envelope.footprint,
            self.tracker,
            sensor.settings.is_precise,
        )
        # A filter may hide a lidar's wall at any time, and then it must be on the map.
        reach = body.reach + max(self._reach, self.settings.memory.distance * is_precise)
        seen = Observation(judgment, sensor.seen_from, self.settings, body, reach)
        travel_error = 0.0 if tracker.measured else self.settings.robot.speed_error
        is_reckoned = not (tracker.measured or is_still(tracker.velocity))
        is_in_doubt = is_reckoned or tracker.check.is_at_odds or tracker.check.fault
        may_match = is_in_doubt and is_precise and not judgment.unchanged_for
        if may_match and (pair := self.hazard_map.moving.last_pair(seen)):
            sensor.pose = locate(tracker, *pair, seen.pose)
            seen = Observation(judgment, sensor.pose, self.settings, body, reach)
        if sensor.settings.sees_motion:
            self.hazard_map.moving.follow(seen, tracker.velocity, travel_error)
        if judgment.sense is Sense.DEPTH:
            until = self._lifts.carried_until(seen, self.hazard_map)
            self._carried_until = self._carried_until if until is None else until
        is_sonar = _is_one_beam(seen, self.hazard_map)
        update = SonarUpdate if is_sonar else UPDATES.get(judgment.sense, Update)
        update(self.hazard_map, seen, travel_error).apply()
        if judgment.captured <= self._carried_until:
            self._forget()  # it was taken in the air
        elif sensor.name in self._lifts.aloft:
            self.hazard_map.table.put(Stage.CONFIRMED, sensor.name, [])

    def _forget(self) -> None:
        self.hazard_map.forget()
        self.zones.placements = []

    def _correct(self) -> None:
        """Follows what has turned out about the robot's own motion."""
        tracker = self.tracker
        while tracker.corrections:
            self.hazard_map.move(*tracker.corrections.pop(0))
        if tracker.possible and tracker.now > tracker.awaits_odometry_until:
            self.hazard_map.blur(tracker.pose, tracker.possible, self.envelope.footprint)
            tracker.possible = []


def _is_carried(judgment: Judgment) -> bool:
    """A wheel that hangs over an edge is lifted too, but then that edge is felt."""
    feels_drop = any(each.finding is Finding.DROP for each in judgment.sectors)
    return judgment.label == Motion.LIFTED and not feels_drop


def _is_one_beam(seen: Observation, hazard_map: HazardMap) -> bool:
    confirmed = hazard_map.table.of(Stage.CONFIRMED, seen.sensor)
    return (
        seen.judgment.sense is Sense.RANGE
        and len(seen.judgment.sectors) == len(seen.sectors) == 1
        and seen.sectors[0].confidence >= seen.sure
        and Finding.DROP not in [seen.sectors[0].finding, *(each.finding for each in confirmed)]
    )
