"""Our own versions of the simple rules that robots are usually guarded by."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from statistics import median

import numpy as np

from system1_agent.perception.camera.images import decode
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.ranger.settings import RangeSettings, looks_down
from system1_agent.settings import Settings
from system1_agent.sim.outlines import footprint
from system1_agent.vocabulary import (
    Action,
    Command,
    Decision,
    ImageReading,
    Input,
    Odometry,
    RangeReading,
    Reading,
    Step,
    Velocity,
)

MEDIAN_OF = 3
SLOW_SHARE = 0.5
SENSOR_LAG = 0.2  # s that the zones allow for a reading's age and the filter
BLOCKED = 0.5
TURN_AWAY = 1.0  # rad/s


class NoGuard:
    """Passes the driver's command. The other rivals change it in `_guarded`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._command = Velocity()

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        for item in inputs:
            if isinstance(item, Command):
                self._command = item.velocity
            elif isinstance(item, Reading | Odometry):
                self.read(time, item)
        wanted = self._command
        sent = self._guarded(time, wanted)
        action = Action.GO if sent == wanted else Action.SLOW if sent.speed else Action.STOP
        return Step(Decision(time, self._settings.mode, wanted, sent, sent, action))

    def read(self, time: float, reading: Reading | Odometry) -> None:
        pass

    def _guarded(self, time: float, wanted: Velocity) -> Velocity:
        return wanted


class Zones(NoGuard):
    """The rule of Nav2's collision monitor: a stop zone and a slow zone on the side that it drives
    toward, each just long enough for the robot's top speed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        robot, self._outline = settings.robot, footprint(settings.robot)
        self._rangers = {n: s for n, s in settings.sensors.items() if isinstance(s, RangeSettings)}
        self._ranges: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MEDIAN_OF))
        self._newest: dict[str, tuple[float, RangeReading]] = {}

        def stopping(speed: float) -> float:
            return speed * (robot.reaction_time + SENSOR_LAG) + speed**2 / (2 * robot.braking)

        self._stop = robot.margin + stopping(SLOW_SHARE * robot.max_speed)
        self._slow = robot.margin + stopping(robot.max_speed)
        self._half_width = self._outline.imag.max() + robot.side_margin

    def read(self, time: float, reading: Reading | Odometry) -> None:
        if isinstance(reading, RangeReading):
            is_echo = reading.min_range <= reading.range <= reading.max_range
            self._ranges[reading.sensor].append(reading.range if is_echo else math.inf)
            self._newest[reading.sensor] = time, reading

    def _guarded(self, time: float, wanted: Velocity) -> Velocity:
        way = math.copysign(1, wanted.x)
        gap = min((self._gap(name, time, way) for name in self._rangers), default=math.inf)
        if gap < self._stop:
            return Velocity()
        return wanted.scaled(SLOW_SHARE) if gap < self._slow else wanted

    def _gap(self, name: str, time: float, way: float) -> float:
        """From the body to what this ranger finds in the lane; zero for a drop or for silence."""
        ranger = self._rangers[name]
        mount = ranger.mount
        assert mount
        if name not in self._newest or time - self._newest[name][0] > ranger.timeout:
            return 0.0
        distance = median(self._ranges[name])
        if looks_down(mount):
            is_drop = distance * math.sin(mount.pitch) - mount.z > ranger.drop_depth
            return 0.0 if is_drop and way * math.cos(mount.yaw) > 0 else math.inf
        if distance == math.inf:
            return distance
        bearings = mount.yaw + np.linspace(-0.5, 0.5, 15) * self._newest[name][1].field_of_view
        arc = way * (complex(mount.x, mount.y) + distance * np.exp(1j * bearings))
        in_lane = arc.real[(np.abs(arc.imag) < self._half_width) & (arc.real > 0)]
        return float(in_lane.min(initial=math.inf) - (way * self._outline.real).max())


class CameraAlone(NoGuard):
    """JetBot's rule, on our model: no way forward while the picture is more likely blocked than
    free. It then turns left, where the mode lets a guard steer."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        cameras = (s for s in settings.sensors.values() if isinstance(s, CameraSettings))
        self._model = CameraJudge.load(next(cameras))
        self._is_blocked = False

    def read(self, time: float, reading: Reading | Odometry) -> None:
        if isinstance(reading, ImageReading):
            chances = self._model.predict(decode(reading)).probabilities
            self._is_blocked = 1 - chances[self._model.manifest.labels.index("free")] > BLOCKED

    def _guarded(self, time: float, wanted: Velocity) -> Velocity:
        if not (self._is_blocked and wanted.x > 0):
            return wanted
        return Velocity(turn=TURN_AWAY * self._settings.mode.steers)
