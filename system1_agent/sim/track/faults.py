"""What befalls the robot in a scenario: bad light, a sensor that fails, a shove, a tipping hand."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from ...perception.camera.images import Picture, decode, small_jpeg
from ...settings import Settings
from ...vocabulary import ImageReading, Odometry, RangeReading, Reading, Sense
from ..robot import TICK, SimulatedRobot
from ..robot.body import half_track
from ..robot.sonar import LOST
from ..scene import Scene
from .scenario import Fault

FINGER = np.array([110, 45, 35], np.float32)
GAIN_NOISE = 4.0  # grey levels that a camera's gain adds in the dimmest light
SHOVE_FORCE, SHOVE_TWIST, SHOVE_TIME = 32.0, 1.5, 0.1  # N, Nm and s: a kick from the side
TIP_ANGLE, TIP_TIME = 0.43, 0.4  # rad, and s to get there
WEIGHT, STIFFNESS, DAMPING = 21.0, 12.0, 0.8  # N, and the hand's Nm for each rad and rad/s


class Faults:
    """Stands between the simulated robot and its guard."""

    def __init__(self, robot: SimulatedRobot, settings: Settings, scene: Scene, seed: int) -> None:
        self._robot = robot
        self._scene = scene
        self._lever = half_track(settings.robot)
        self._random = np.random.default_rng([seed, 1])
        self._side = float(self._random.choice([-1, 1]))
        self._sun = self._random.uniform(0.3, 0.7)
        self._began: dict[Fault, float] = {}
        self._last: dict[str, Reading] = {}
        self._roll = 0.0
        forward = {
            name: math.cos(sensor.mount.yaw)
            for name, sensor in settings.sensors.items()
            if sensor.sense is Sense.RANGE and sensor.mount
        }
        self._front = max(forward, key=forward.__getitem__, default="")

    def begin(self, fault: Fault) -> None:
        self._began.setdefault(fault, self._robot.time)

    def advance(self) -> list[Reading | Odometry]:
        self._push()
        arrived = self._robot.advance()
        spoiled = (self._spoil(each) if isinstance(each, Reading) else each for each in arrived)
        return [each for each in spoiled if each]

    def _push(self) -> None:
        truth = self._robot.truth
        ahead = cmath.rect(self._side, truth.pose.yaw)
        if truth.time - self._began.get(Fault.SHOVED, -math.inf) < SHOVE_TIME - TICK / 2:
            force = SHOVE_FORCE * ahead * 1j
            self._robot.push((force.real, force.imag, 0.0), (0.0, 0.0, self._side * SHOVE_TWIST))
        if Fault.TIPPED in self._began:
            roll, before = self._side * truth.roll, self._roll
            self._roll = roll
            wanted = TIP_ANGLE * min((truth.time - self._began[Fault.TIPPED]) / TIP_TIME, 1.0)
            holding = WEIGHT * (self._lever * math.cos(roll) - 0.03 * math.sin(roll))
            hand = holding + STIFFNESS * (wanted - roll) - DAMPING * (roll - before) / TICK
            self._robot.push((0.0, 0.0, 0.0), (hand * ahead.real, hand * ahead.imag, 0.0))

    def _spoil(self, reading: Reading) -> Reading | None:
        began, frozen = self._began, False
        if isinstance(reading, ImageReading) and not reading.is_depth:
            reading, frozen = self._seen(reading), Fault.CAMERA_FROZEN in began
        elif isinstance(reading, RangeReading) and reading.sensor == self._front:
            if Fault.SONAR_SILENT in began:
                return None
            if Fault.SONAR_DEAF in began:
                return replace(reading, range=LOST)
            frozen = Fault.SONAR_FROZEN in began
        if frozen and reading.sensor in self._last:
            return replace(self._last[reading.sensor], stamp=reading.stamp)
        self._last[reading.sensor] = reading
        return reading

    def _seen(self, frame: ImageReading) -> ImageReading:
        scene, is_covered = self._scene, Fault.CAMERA_COVERED in self._began
        if not (is_covered or scene.glare or scene.exposure < 1):
            return frame
        pixels = decode(frame).astype(np.float32)
        shape = pixels.shape
        frame = replace(frame, height=shape[0], width=shape[1])
        noise = GAIN_NOISE * (1 - scene.exposure)
        if is_covered:
            # A finger or a cloth lets some light through.
            pixels, noise = _glow(frame, self._sun, 0.5, 0.6, 0.6) * FINGER, 2.0
        else:
            pixels = pixels * scene.exposure + 255 * scene.glare * _glare(frame, self._sun)
        pixels = pixels + noise * self._random.standard_normal(shape, np.float32)
        seen = pixels.clip(0, 255).astype(np.uint8)
        data = small_jpeg(seen, longest=max(shape)) if frame.compressed else seen.tobytes()
        return replace(frame, data=data)


def _glare(frame: ImageReading, sun: float) -> Picture:
    """A low lamp ahead: its bloom, its streak on a glossy floor, and a veil over everything."""
    return _glow(frame, sun, 0.15, 0.2, 0.25) + 0.7 * _glow(frame, sun, 0.6, 0.07, 0.3) + 0.15


def _glow(frame: ImageReading, x: float, y: float, width: float, height: float) -> Picture:
    """A soft spot of light, placed and sized in shares of the picture."""
    across = np.exp(-(((np.linspace(0, 1, frame.width) - x) / width) ** 2))
    down = np.exp(-(((np.linspace(0, 1, frame.height) - y) / height) ** 2))
    return np.outer(down, across).astype(np.float32)[..., None]
