"""A random robot that its owner drives as `system1 calibrate` asks, as the messages that it sends.

The motors have a dead band, a top speed and a soft end to each ramp, and the wheels may skid. The
lidar smears its sweep. Each driver's stamps are right, or taken on arrival, or zero.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from system1_agent.settings import Settings
from system1_agent.setup.calibration.drive import Drive
from system1_agent.setup.calibration.fitting import Array
from system1_agent.vocabulary import Mount
from system1_agent.vocabulary.rotations import rotation

STEP, START = 0.005, 1_700_000_000.0
WIDTH, HEIGHT, FOCAL = 80, 60, 62.0
Make = Callable[..., Any]  # builds a message from its type, as in geometry_msgs/Twist, and fields
Message = tuple[float, str, Any]


@dataclass(frozen=True)
class Robot:
    """The truth. Each sensor's topic has its name."""

    sensors: tuple[str, ...] = ("odom", "scan")
    braking: float = 0.8
    reverse_braking: float = math.inf  # if that is less
    acceleration: float = 1.0
    reaction: float = 0.15
    softness: float = 0.02  # s, the time constant at the end of a ramp
    top_speed: float = 0.5
    least_speed: float = 0.05
    gain: float = 0.9
    turn_gain: float = 0.7
    timeout: float = 0.5
    wheel_braking: float = 0.0  # if it is above `braking`, they skid
    wheel_scale: float = 1.0
    echoes: bool = False  # odometry repeats the commands
    is_analog: bool = False  # a joystick, which trembles and takes a moment to come back
    lidar: Mount = field(default_factory=Mount)
    lidar_view: float = math.tau
    post: float | None = None  # the angle at which the lidar sees a part of the body
    camera: Mount = field(default_factory=lambda: Mount(x=0.1, z=0.25, pitch=0.2))
    least_range: float = 0.3
    noise: float = 0.008  # m, of a range
    rates: dict[str, float] = field(default_factory=dict)
    delays: dict[str, float] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)  # "arrival" or "zero"

    def file(self) -> dict[str, Any]:
        """What its owner has, before anything is measured."""
        known: dict[str, dict[str, Any]] = {
            "scan": {"type": "scan", "mount": {"z": 0.1}, "timeout": 0.8},
            "imu": {"type": "imu", "mount": {"z": 0.1}},
            "sonar": {"type": "range", "mount": {"x": 0.15, "z": 0.05}},
            "depth": {"type": "depth", "mount": {"x": 0.1, "z": 0.2}},
        }
        sensors = {name: {**known[name], "topic": name} for name in self.sensors if name in known}
        return {"robot": {"radius": 0.2}, "sensors": sensors}


def random_robot(seed: int, sensors: tuple[str, ...], **fixed: Any) -> Robot:
    random = np.random.default_rng(seed)
    between = random.uniform
    rates = {"odom": (10, 50), "scan": (5, 12), "imu": (30, 100), "sonar": (10, 20)}
    delays = {"odom": 0.03, "scan": 0.25, "imu": 0.03, "sonar": 0.15, "depth": 0.2}
    mirrored = math.pi * (random.random() < 0.3)
    robot = Robot(
        sensors,
        braking=math.exp(between(math.log(0.3), math.log(2.5))),
        acceleration=between(0.4, 2),
        reaction=between(0.03, 0.35),
        softness=between(0.005, 0.04),
        top_speed=between(0.25, 0.7),
        least_speed=between(0, 0.1),
        gain=between(0.6, 1.2),
        turn_gain=between(0.5, 1.2),
        timeout=random.choice([0.3, 0.5, 1.0, math.inf]),
        wheel_scale=between(0.98, 1.02),
        is_analog=random.random() < 0.4,
        lidar=Mount(between(-0.1, 0.1), between(-0.03, 0.03), 0.1, mirrored, 0, between(-3.2, 3.2)),
        lidar_view=random.choice([math.tau, math.tau, 4.2]),
        camera=Mount(0.1, 0, between(0.1, 0.5), between(-0.05, 0.05), between(-0.05, 0.5)),
        least_range=between(0.15, 0.6),
        noise=between(0.003, 0.015),
        rates={name: between(*each) for name, each in rates.items()},
        delays={name: between(0.002, most) for name, most in delays.items()},
        stamps={n: random.choice(["", "arrival", "zero"]) for n in ("scan", "sonar", "depth")},
    )
    return replace(robot, **fixed)


def plain(kind: str, **fields: Any) -> Any:
    return SimpleNamespace(**fields)


def heard(robot: Robot, seed: int = 0, seconds: float = 70) -> Drive:
    drive = Drive(Settings.from_dict(robot.file()))
    kinds = {"scan": "LaserScan", "imu": "Imu", "sonar": "Range", "depth": "Image"}
    for time, topic, message in HandDrive(robot, seed, seconds).messages(plain):
        if topic in kinds:
            drive.take_reading(topic, f"sensor_msgs/msg/{kinds[topic]}", time, message)
        elif topic == "camera_info":
            drive.take_lens("depth", time, message)
        else:
            (drive.take_odometry if topic == "odom" else drive.take_command)(time, message)
    return drive


class HandDrive:
    def __init__(self, robot: Robot, seed: int = 0, seconds: float = 70) -> None:
        self.robot, self._random = robot, np.random.default_rng([seed, 1])
        self._times = np.arange(0, seconds, STEP)
        self._commands = [(0.0, 0.0, 0.0), *(each for each in self._owner() if each[0] < seconds)]
        sent, *wanted = np.array(self._commands).T
        last = np.searchsorted(sent, self._times - robot.reaction) - 1
        is_fresh = (last >= 0) & (self._times - robot.reaction - sent[last] < robot.timeout)
        speed, turn = (each[last] * is_fresh for each in wanted)
        speed = speed * robot.gain * (np.abs(speed) >= robot.least_speed)
        speed = speed.clip(-0.95 * robot.top_speed, robot.top_speed)
        wheels = self._ramped(speed, max(robot.wheel_braking, robot.braking), robot.acceleration)
        turn = self._ramped(turn * robot.turn_gain, 6 * robot.braking, 6 * robot.acceleration)
        self._true = self._path(self._ramped(speed, robot.braking, robot.acceleration), turn)
        self._wheels = self._path(wheels * robot.wheel_scale, turn * self._random.uniform(1, 1.1))
        if robot.echoes:
            last = np.searchsorted(sent, self._times) - 1
            self._wheels = self._path(*(each[last] * (last >= 0) for each in wanted))
        self._walls = self._room()

    def _owner(self) -> Iterator[tuple[float, float, float]]:
        robot, between, time, before = self.robot, self._random.uniform, 1.0, np.zeros(2)
        top, pause = robot.top_speed, 1 + robot.top_speed / robot.braking
        plan: list[tuple[float, float, float]] = []
        while sum(each[0] for each in plan) < 26:
            lasts = between(1.5, 2) + 0.5 * top / robot.acceleration
            plan += [(lasts, top, 0), (pause, 0, 0), (lasts, -top, 0), (pause, 0, 0)]
        for _ in range(2):
            lasts = between(1.2, 2)
            plan += [(lasts, 0, 1), (1.2, 0, 0), (lasts, 0, -1), (1.2, 0, 0)]
        plan += [(2, speed, 0) for speed in (0.15, 0.11, 0.08, 0.05, 0.02)]
        for lasts, *wanted in [*plan, (1, 0, 0), (1, 0, 0.4), (-3, 0, 0), (9, 0, 0)]:
            for at in np.arange(0, lasts, 0.05):
                share = min((at + 0.05) / 0.1, 1) if robot.is_analog else 1
                tremor = 1 + 0.01 * math.sin(3 * (time + at)) * robot.is_analog
                speed, turn = (before + share * (wanted - before)) * tremor
                yield time + at + between(0, 0.004), speed, turn
            time, before = time + math.ceil(abs(lasts) * 20) / 20, np.array(wanted)

    def _ramped(self, targets: Array, falling: float, rising: float) -> Array:
        speeds = [0.0]
        for target in targets[1:].tolist():
            gap = target - speeds[-1]
            rate = min(falling, self.robot.reverse_braking) if speeds[-1] < 0 else falling
            rate = rate if gap * speeds[-1] < 0 else rising
            step = min(rate, abs(gap) / self.robot.softness) * STEP
            speeds.append(speeds[-1] + math.copysign(step, gap))
        return np.array(speeds)

    def _path(self, speeds: Array, turns: Array) -> list[Array]:
        yaws = turns.cumsum() * STEP
        return [(speeds * np.exp(1j * yaws)).cumsum() * STEP, yaws, speeds, turns]

    def _room(self) -> Array:
        """The two ends of each wall. The robot faces one of them, but not squarely."""
        between, places = self._random.uniform, self._true[0]
        front, back = places.real.max() + between(0.4, 0.8), places.real.min() - between(0.6, 2)
        left, right = between(1.2, 3), -between(1.2, 3)
        outlines = [
            np.array([front, front, back, back]) + 1j * np.array([right, left, left, right])
        ]
        for side in (left, right, left):
            middle = complex(between(back, front), side * 0.8)
            outlines.append(
                middle + 0.3 * np.exp(1j * (between(0, 2) + np.arange(4) * math.pi / 2))
            )
        walls = np.hstack([[each, np.roll(each, 1)] for each in outlines])
        return np.asarray(walls * np.exp(1j * between(-0.15, 0.15)))

    def _at(self, path: list[Array], time: Any) -> list[Any]:
        return [each[np.clip(np.rint(time / STEP), 0, len(each) - 1).astype(int)] for each in path]

    def _cast(self, time: Any, mount: Mount, bearings: Array) -> Array:
        place, yaw, _, _ = self._at(self._true, time)
        origin = place + complex(mount.x, mount.y) * np.exp(1j * yaw)
        a, b = (self._walls[..., None] - origin) * np.exp(-1j * (yaw + mount.yaw + bearings))
        reach = a.real - a.imag * (b - a).real / ((b - a).imag + 1e-12)
        return np.asarray(np.where((a.imag * b.imag <= 0) & (reach > 0), reach, 99).min(axis=0))

    def messages(self, make: Make) -> list[Message]:
        self._make = make
        found = [(time, "cmd_vel", self._twist(*wanted)) for time, *wanted in self._commands]
        for name in self.robot.sensors:
            period = 1 / self.robot.rates.get(name, {"scan": 5, "depth": 10}.get(name, 20))
            # A sweep is captured at its middle, and is stamped at its start.
            half = period / 2 if name == "scan" else 0.0
            for time in np.arange(0.2, self._times[-1], period).tolist():
                time = round(time / STEP) * STEP
                arrival = time + self.delay(name) + self._random.normal(0, 0.002)
                stamps = {"arrival": START + arrival - 0.001, "zero": 0.0}
                stamp = stamps.get(self.robot.stamps.get(name, ""), START + time - half)
                whole, part = divmod(round(stamp * 1e9), 10**9)
                stamp = make("builtin_interfaces/Time", sec=whole, nanosec=part)
                header = make("std_msgs/Header", stamp=stamp, frame_id=name)
                found.append((arrival, name, getattr(self, f"_{name}")(time, header, period)))
        if "depth" in self.robot.sensors:
            lens = [FOCAL, 0, (WIDTH - 1) / 2, 0, FOCAL, (HEIGHT - 1) / 2, 0, 0, 1]
            found.append((0.0, "camera_info", plain("", width=WIDTH, height=HEIGHT, k=lens)))
        return sorted(((START + t, topic, m) for t, topic, m in found), key=lambda each: each[0])

    def delay(self, name: str) -> float:
        sweep = 1 / self.robot.rates.get(name, 5) if name == "scan" else 0.0
        return self.robot.delays.get(name, 0.01) + sweep / 2

    def _vector(self, x: float = 0, y: float = 0, z: float = 0, kind: str = "Vector3") -> Any:
        return self._make(f"geometry_msgs/{kind}", x=float(x), y=float(y), z=float(z))

    def _twist(self, speed: float, turn: float) -> Any:
        linear, angular = self._vector(speed), self._vector(z=turn)
        return self._make("geometry_msgs/Twist", linear=linear, angular=angular)

    def _turned(self, yaw: float) -> Any:
        parts = {"x": 0.0, "y": 0.0, "z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
        return self._make("geometry_msgs/Quaternion", **parts)

    def _odom(self, time: float, header: Any, period: float) -> Any:
        make, (place, yaw, speed, turn) = self._make, self._at(self._wheels, time)
        if not self.robot.echoes:
            place += speed * np.exp(1j * yaw) * self._random.normal(0, 0.002)
            speed *= self._random.normal(1, 0.02)
        at = self._vector(place.real, place.imag, kind="Point")
        pose = make("geometry_msgs/Pose", position=at, orientation=self._turned(yaw))
        twist, unknown = self._twist(speed, turn), np.zeros(36)
        return make(
            "nav_msgs/Odometry",
            header=header,
            child_frame_id="base_link",
            pose=make("geometry_msgs/PoseWithCovariance", pose=pose, covariance=unknown),
            twist=make("geometry_msgs/TwistWithCovariance", twist=twist, covariance=unknown),
        )

    def _scan(self, time: float, header: Any, period: float) -> Any:
        robot, step = self.robot, math.tau / 360
        angles = np.arange(-robot.lidar_view / 2, robot.lidar_view / 2 - step / 2, step)
        times = time + np.linspace(-period / 2, period / 2, len(angles))
        ranges = self._cast(times, robot.lidar, angles * math.cos(robot.lidar.roll))
        if robot.post is not None:
            ranges[np.abs(angles - robot.post) < 0.1] = 0.1
        ranges += self._random.normal(0, robot.noise, len(angles))
        ranges[self._random.random(len(angles)) < 0.05] = 0
        return self._make(
            "sensor_msgs/LaserScan",
            header=header,
            angle_min=float(angles[0]),
            angle_max=float(angles[-1]),
            angle_increment=step,
            time_increment=period / len(angles),
            scan_time=period,
            range_min=0.05,
            range_max=8.0,
            ranges=ranges.astype(np.float32),
            intensities=np.zeros(0, np.float32),
        )

    def _imu(self, time: float, header: Any, period: float) -> Any:
        """It is upside down, which the robot file does not say."""
        rate = -self._at(self._true, time)[3] + self._random.normal(0.02, 0.01)
        return self._make(
            "sensor_msgs/Imu",
            header=header,
            orientation=self._turned(0),
            angular_velocity=self._vector(z=rate),
            linear_acceleration=self._vector(z=self._random.normal(-9.8, 0.1)),
            orientation_covariance=np.zeros(9),
            angular_velocity_covariance=np.zeros(9),
            linear_acceleration_covariance=np.zeros(9),
        )

    def _sonar(self, time: float, header: Any, period: float) -> Any:
        echo = self._cast(time, Mount(x=0.15), np.linspace(-0.2, 0.2, 9)).min()
        echo += self._random.normal(0, self.robot.noise / 2)
        if self._random.random() < 0.04:
            echo = self._random.choice([0.0, self._random.uniform(0.1, 3)])
        limits = {"field_of_view": 0.4, "min_range": 0.02, "max_range": 4.0, "radiation_type": 0}
        return self._make("sensor_msgs/Range", header=header, range=float(echo), **limits)

    def _depth(self, time: float, header: Any, period: float) -> Any:
        mount = self.robot.camera
        down, right = np.indices((HEIGHT, WIDTH)).reshape(2, -1)
        rays = [np.full(len(down), FOCAL), (WIDTH - 1) / 2 - right, (HEIGHT - 1) / 2 - down]
        x, y, z = rotation(mount.roll, mount.pitch, 0) @ np.array(rays) / FOCAL
        bearings = np.linspace(-1, 1, 200)
        walls = np.interp(np.arctan2(y, x), bearings, self._cast(time, mount, bearings))
        depths = np.minimum(walls / np.hypot(x, y), mount.z / np.maximum(-z, 1e-6))
        depths += self._random.normal(0, self.robot.noise / 2, len(depths)) * depths**2
        pixels = (1000 * depths * ((depths > self.robot.least_range) & (depths < 6))).astype("<u2")
        layout = {"width": WIDTH, "height": HEIGHT, "step": 2 * WIDTH, "is_bigendian": 0}
        data = pixels.view(np.uint8)
        return self._make("sensor_msgs/Image", header=header, encoding="16UC1", data=data, **layout)
