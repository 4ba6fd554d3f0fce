"""The speed benchmark's world: what the demo robot senses in a corridor without end.

Its wheels keep their speed whatever is commanded, so every frame of the box meets the same robot.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from system1_agent.perception.depth.settings import DepthSettings
from system1_agent.settings import Settings, load_settings
from system1_agent.settings.sensor import SensorSettings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.robot.hardware import Camera
from system1_agent.sim.scene import WORLD, Floor, Pattern, Scene, Stage, Thing
from system1_agent.vocabulary import (
    ImageReading,
    ImuReading,
    Mount,
    Pose,
    RangeReading,
    Reading,
    ScanReading,
    Sense,
)

from ._tables import ROOT

SPEED = 0.5  # m/s
RATES = {"camera": 15.0, "range": 20.0, "imu": 100.0, "scan": 10.0, "depth": 15.0}  # Hz
DRIVER_RATE = 20.0  # Hz of commands, and of odometry
WIDTH, HEIGHT = 640, 480
VARIANTS, PICTURES = 211, 7  # of each sensor's noise, and of each view
WALLS = {"front": 3.0, "left": 0.9, "right": 0.9, "rear": 3.0}  # m
BOARD = 0.18  # m from a lidar
BOX = Thing(x=0.6, length=0.3, width=0.3, hue=0.6, saturation=0.7)
BEAMS, WALKERS_LANE, WALKERS_RADIUS, PASSING = 720, 0.7, 0.1, 1.3  # m, m and m/s
# Every so often the wheels rest.
HALT_EVERY, HALT = 30.0, 1.5  # s
# What a TurtleBot 3 has in TF.
TURTLEBOT3 = {"sensors.lidar.mount.z": 0.18, "sensors.imu.mount.z": 0.08}
FRAMES = ROOT / f"out/speed/frames_{WIDTH}x{HEIGHT}.npy"


def demo_robot(copies: int = 1) -> Settings:
    """In `guard` mode, with so many of each sensor. Each copy has a topic of its own."""
    settings = load_settings(ROOT / "config/demo.yaml").changed({"mode": "guard"})
    more = {
        f"{name}_{copy}": replace(sensor, topic=f"copy_{copy}/{sensor.topic}")
        for name, sensor in settings.sensors.items()
        for copy in range(1, copies)
    }
    return replace(settings, sensors={**settings.sensors, **more})


def turtlebot4() -> Settings:
    """Without the base's hazards, whose messages the sandbox lacks."""
    settings = load_settings(ROOT / "config/turtlebot4.yaml")
    return replace(settings, sensors={n: s for n, s in settings.sensors.items() if n != "base"})


def is_halted(seconds: float) -> bool:
    return seconds % HALT_EVERY >= HALT_EVERY - HALT


def readings(name: str, sensor: SensorSettings) -> Iterator[Reading]:
    """Unstamped, and as noisy as the simulator's. A camera's show the free floor."""
    if sensor.type == "camera":
        yield from frames(name, blocked=False)
        return
    random, own = np.random.default_rng(list(name.encode())), Hardware()
    if sensor.mount and sensor.type in ("scan", "depth"):
        yield from (_scans if sensor.type == "scan" else _depths)(name, sensor.mount, random)
        return
    for _ in range(VARIANTS):
        if sensor.type == "imu":
            # The floor is smooth: with readings dropped, heaves would add up to a lift.
            shaking = own.imu.noise + own.imu.vibration * SPEED * np.array([1, 1, 0])
            x, y, z = random.normal(0, shaking).tolist()
            yield ImuReading(name, 0.0, (x, y, z + 9.81), (x / 20, y / 20, z / 20))
        elif sensor.sense is Sense.FLOOR and sensor.mount:
            floor = random.normal(sensor.mount.z / np.sin(sensor.mount.pitch), own.cliff.noise)
            yield RangeReading(name, 0.0, floor, 0.02, own.cliff.max_range, 0.02)
        else:
            wall = random.normal(WALLS[name.partition("_")[0]], own.sonar.noise)
            yield RangeReading(name, 0.0, wall, 0.02, own.sonar.max_range, own.sonar.field_of_view)


def blocked_scans(name: str, sensor: SensorSettings) -> Iterator[ScanReading]:
    """A board stands right before the robot."""
    for scan in _scans(name, sensor.mount or Mount(), np.random.default_rng(0)):
        angles = scan.angle_min + scan.angle_increment * np.arange(BEAMS)
        ranges = np.where(np.abs(angles) < 0.6, BOARD / np.cos(angles), scan.ranges)
        yield replace(scan, ranges=ranges.tolist())


def _scans(name: str, mount: Mount, random: np.random.Generator) -> Iterator[ScanReading]:
    """Somebody walks past on the left, again and again."""
    lidar, step = Hardware().lidar, math.tau / BEAMS
    beams = np.exp(1j * (np.arange(BEAMS) * step - math.pi + mount.yaw))
    walls = WALLS["left"] / np.maximum(np.abs(beams.imag), 1e-6)
    for ahead in np.arange(4.0, -4.0, -PASSING / RATES["scan"]):
        walker = complex(ahead, WALKERS_LANE) / beams
        is_hit = (walker.real > 0) & (np.abs(walker.imag) < WALKERS_RADIUS)
        front = walker.real - np.sqrt(np.abs(WALKERS_RADIUS**2 - walker.imag**2))
        ranges = random.normal(np.where(is_hit, front, walls), lidar.noise)
        ranges[ranges > lidar.max_range] = np.inf
        yield ScanReading(
            name, 0.0, ranges.tolist(), -math.pi, step, lidar.min_range, lidar.max_range
        )


def _depths(name: str, mount: Mount, random: np.random.Generator) -> Iterator[ImageReading]:
    camera, focal = Hardware().depth, WIDTH / 2 / math.tan(DepthSettings.field_of_view / 2)
    down, right = np.mgrid[-HEIGHT / 2 : HEIGHT / 2, -WIDTH / 2 : WIDTH / 2] + 0.5
    depths = focal * np.minimum(mount.z / np.maximum(down, 1e-6), WALLS["left"] / np.abs(right))
    for _ in range(PICTURES):
        is_measured = (depths < 8) & (random.random(depths.shape) > camera.holes)
        noisy = random.normal(depths, camera.noise * depths**2) * is_measured
        data = (1000 * noisy).astype("<u2").tobytes()
        yield ImageReading(name, 0.0, data, "16UC1", WIDTH, HEIGHT, 2 * WIDTH)


def frames(name: str, *, blocked: bool) -> list[ImageReading]:
    return [
        ImageReading(name, 0.0, picture.tobytes(), "rgb8", WIDTH, HEIGHT, 3 * WIDTH)
        for picture in _pictures()[int(blocked)]
    ]


@cache
def _pictures() -> NDArray[np.uint8]:
    """Of the floor and of the box. Gazebo renders them once, and has ended before any timing."""
    if not FRAMES.exists():
        settings = demo_robot()
        settings = replace(settings, sensors={"camera": settings.sensors["camera"]})
        hardware, views = Hardware(camera=Camera(width=WIDTH, height=HEIGHT)), []
        with Gazebo(WORLD) as gazebo:
            stage = Stage(gazebo)
            for things in ({}, {"box": BOX}):
                stage.show(Scene(floor=Floor(pattern=Pattern.TILES), things=things))
                robot, seen = SimulatedRobot(gazebo, settings, hardware, Pose(), 0), list[bytes]()
                while len(seen) < PICTURES:
                    seen += [bytes(r.data) for r in robot.advance() if isinstance(r, ImageReading)]
                views.append([np.frombuffer(each, np.uint8) for each in seen])
                robot.remove()
        FRAMES.parent.mkdir(parents=True, exist_ok=True)
        np.save(FRAMES, np.array(views))
    return np.asarray(np.load(FRAMES))
