"""The judgments still valid, with the hazards remembered."""

from __future__ import annotations

from ...settings import Settings
from ...vocabulary import Judgment, Motion, Sense, Status
from ..safety.envelope import Envelope
from .hazard_map import HazardMap
from .pose_tracker import PoseTracker
from .projection import Observation
from .sensor_state import SensorState
from .zones import Zones

LOOK_AHEAD = 1.2  # m beyond the stopping distance, for steering and for Nav2's costmap


class Evidence:
    tracker: PoseTracker
    hazard_map: HazardMap
    zones: Zones
    sensors: dict[str, SensorState]
    faults: dict[str, str]  # why each failed sensor cannot be relied on

    def __init__(self, settings: Settings, now: float) -> None:
        self.tracker = PoseTracker(now)
        self.hazard_map, self.zones = HazardMap(), Zones()
        self.sensors = {name: SensorState(name, s, now) for name, s in settings.sensors.items()}
        self.faults = {}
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
        for name, old in self.sensors.items():
            self.hazard_map.lose(name, self.tracker.place)
            self.sensors[name] = SensorState(name, old.settings, now)
        self.hazard_map.release_by_verdict(None)

    def take(self, judgment: Judgment) -> Judgment | None:
        """The judgment as it is used, or None for one that says nothing of the present."""
        sensor = self.sensors.get(judgment.sensor)
        taken = sensor.take(judgment, self.tracker) if sensor else None
        if sensor is None or taken is None or sensor.fault(self.tracker.now):
            return None
        if not sensor.counts:
            self.hazard_map.ignore(sensor.name)
        elif taken.sense is Sense.MOTION:
            if taken.label == Motion.LIFTED:
                self.hazard_map.forget()
                self.tracker.forget_trail()
        elif taken.status is not Status.OK and not taken.sectors:
            self.hazard_map.lose(sensor.name, sensor.place)
        elif taken.sense is Sense.TOUCH:
            self.hazard_map.take_touch(taken, sensor.place, self.envelope.footprint)
        else:
            body = self.envelope.footprint
            seen = Observation(taken, sensor.place, self.settings, body, self._reach + body.reach)
            self.hazard_map.take(seen, self.settings, self.tracker)
        return taken

    def refresh(self) -> None:
        """Finds the sensors that have failed by now, and lets old hazards fade."""
        now, place = self.tracker.now, self.tracker.place
        self.faults = {}
        for name, sensor in self.sensors.items():
            if fault := sensor.fault(now):
                self.faults[name] = fault
                if sensor.failed_since is None:
                    sensor.failed_since = now
                    self.hazard_map.lose(name, place)
            else:
                sensor.failed_since = None
        if stall := self.tracker.pop_stall():
            self.hazard_map.store.memory.move(*stall)
        self.hazard_map.store.memory.fade(place, self.settings.memory.distance)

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
