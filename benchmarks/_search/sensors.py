"""Sensors and their drivers: from the truth to raw readings, with flaws.

Each reading comes with a `View`, which records for the oracle what it truly showed.
"""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from system1_agent import vocabulary as v
from system1_agent.vocabulary.rotations import rotation

from .incidents import Schedule
from .scenario import Incident, Sensor
from .world import FLOOR, LOWER_FLOOR, NOTHING, TICK, Array, Base, Scene, World, along, beyond

Message = v.Reading | v.Judgment
NONE = np.zeros(0, complex)
GRAVITY = 9.81


@dataclass
class View:
    driver: Driver
    time: float
    base: Base
    scene: Scene
    points: Array = field(default_factory=NONE.copy)  # on the floor, below each thing that it met
    heights: Array = field(default_factory=NONE.real.copy)
    met: Array = field(default_factory=NONE.real.copy)
    arrives: float = 0.0
    # The driver had plainly failed, and this is what a sound one would have shown.
    is_withheld: bool = False
    lost: Array | None = None  # the rays that a flaw has spoilt
    ghosts: tuple[Array, Array] | None = None  # the points and heights that a flaw has invented


class Driver:
    """A subclass gives its entry in the robot file, and `measure`."""

    type: ClassVar[str]
    period: ClassVar[float] = 0.1
    has_noise: ClassVar[bool] = False  # so that two equal readings give a frozen driver away
    notices_in: ClassVar[float] = 0.5  # s after a failure: a timeout, and one period

    def __init__(self, sensor: Sensor, world: World, schedule: Schedule) -> None:
        self.sensor, self.world, self.schedule = sensor, world, schedule
        self.random = np.random.default_rng([world.scenario.noise, *sensor.name.encode()])
        rim = world.body.rim_at(sensor.bearing)
        self.at = rim * max(1 - sensor.inset / abs(rim), 0.0)
        self._last: Message | None = None

    def described(self) -> dict[str, Any]:
        sensor = self.sensor
        mount = {"x": self.at.real, "y": self.at.imag, "z": sensor.z}
        mount |= {"pitch": sensor.pitch, "yaw": sensor.bearing}
        return {"type": self.type, "topic": sensor.name, "mount": mount}

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        raise NotImplementedError

    def read(self, stamp: float) -> tuple[list[Message], View]:
        world, flaws = self.world, {e.kind: e for e in self.schedule.active(self.sensor.name)}
        view = View(self, world.time, world.base, world.scene)
        late = flaws["late"].amount if "late" in flaws else 0.0
        view.arrives = world.time + self.sensor.delay + late
        message = self.measure(view, stamp, {str(kind): each for kind, each in flaws.items()})
        if "frozen" in flaws and "empty" not in flaws and isinstance(self._last, v.Reading):
            message = replace(self._last, stamp=stamp)
        self._last = message
        if failures := [flaws[k] for k in ("dead", "empty", "frozen", "turned") if k in flaws]:
            view.is_withheld = True
            is_old = (
                self.schedule.age(e) > self.notices_in
                for e in failures
                if self.has_failed(e) or e.kind == "turned"
            )
            if not any(is_old):
                view.met = np.full(len(view.met), NOTHING)
        return [] if "dead" in flaws else [message], view

    def looks_toward(self, bearing: float, slack: float = 0.0) -> bool:
        return abs(v.wrap(bearing - self.sensor.bearing)) <= self.sensor.width / 2 + slack

    def has_failed(self, flaw: Incident) -> bool:
        """Whether the readings alone show that they are of no use."""
        return flaw.kind in ("dead", "empty") or (flaw.kind == "frozen" and self.has_noise)


class Rays(Driver):
    """Measures a range along each of its rays."""

    has_noise = True
    most: ClassVar[float]
    noise: ClassVar[float] = 0.003
    rows: ClassVar[int] = 1
    columns: ClassVar[int]

    def __init__(self, sensor: Sensor, world: World, schedule: Schedule) -> None:
        super().__init__(sensor, world, schedule)
        rows, columns = np.indices((self.rows, self.columns)).reshape(2, -1)
        self.across, self.down = (columns + 0.5) / self.columns, (rows + 0.5) / self.rows
        self.rays = self.directions()
        self.turn = rotation(0.0, sensor.pitch, sensor.bearing)
        x, y, self.rise = self.turn @ self.rays
        self.flat = x + 1j * y

    def directions(self) -> Array:
        angles = (self.across - 0.5) * self.sensor.width
        return np.array([np.cos(angles), np.sin(angles), 0 * angles])

    def holds(self, x: Array, y: Array, z: Array) -> Array:
        """Whether these points in its own frame are within its field of view."""
        is_in_range = np.hypot(x, y) > self.sensor.least
        return np.asarray(is_in_range & (abs(np.arctan2(y, x)) <= self.sensor.width / 2))

    def message(self, ranges: Array, stamp: float, flaws: dict[str, Incident]) -> Message:
        raise NotImplementedError

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        origin, flat = view.base.placed(self.at), self.flat * view.base.facing
        height = self.sensor.z + self.world.height
        ranges, met = view.scene.cast(origin, height, flat, self.rise)
        is_in_range = (ranges >= self.sensor.least) & (ranges <= self.most)
        ranges = np.where(is_in_range, ranges, self.most)
        view.points, view.heights = origin + flat * ranges, height + self.rise * ranges
        view.met = np.where(is_in_range, met, NOTHING)
        ranges += self.noise_at(ranges) * self.random.standard_normal(len(ranges))
        ranges[~is_in_range] = self.blank(self.sensor.blank)
        view.lost = np.zeros(len(ranges), bool)
        for flaw in [flaws["empty"]] if "empty" in flaws else flaws.values():
            if flaw.kind == "empty":
                ranges[:] = 0.0 if flaw.blank == "zero" else math.nan
            elif flaw.kind in ("masked", "lossy", "ghost"):
                part = self._part(flaw)
                if flaw.kind == "ghost":
                    part &= self.is_before(flaw.amount, ranges)
                    ranges[part] = flaw.amount + self.noise * self.random.standard_normal()
                    ghosts = origin + flat[part] * flaw.amount
                    view.ghosts = ghosts, height + self.rise[part] * flaw.amount
                else:
                    ranges[part] = self.blank(flaw.blank)
                view.lost |= part
        view.met[view.lost] = NOTHING
        return self.message(ranges, stamp, flaws)

    def noise_at(self, ranges: Array) -> Any:
        return self.noise

    def is_before(self, ghost: float, ranges: Array) -> Any:
        return ~((ranges > 0) & (ranges < ghost))

    def blank(self, word: str) -> float:
        return {"inf": math.inf, "nan": math.nan, "zero": 0.0, "beyond": self.most + 1}[word]

    def shows(self, view: View, points: Array, heights: Array) -> Array:
        """Whether that view held each of these places, with no box and no flaw in the way."""
        origin, height = view.base.placed(self.at), self.sensor.z
        flat, rise = (points - origin) / view.base.facing, heights - height
        x, y, z = self.turn.T @ np.array([flat.real, flat.imag, rise])
        is_shown = self.holds(x, y, z)
        if is_shown.any():
            is_shown &= view.scene.cast(origin, height, points - origin, rise)[0] > 0.99
        if is_shown.any() and view.lost is not None and view.lost.any():
            nearest = (np.array([x, y, z]).T @ self.rays / np.hypot.reduce(self.rays)).argmax(1)
            is_shown &= ~view.lost[nearest]
        return is_shown

    def _part(self, flaw: Incident) -> Array:
        count = len(self.across)
        if flaw.kind == "lossy":
            return np.resize(self.random.random(count if count > 20 else 1) < flaw.amount, count)
        if count <= 20:
            return np.ones(count, bool)
        across = (self.across - flaw.across + 0.5) % 1 - 0.5
        is_row = abs(self.down - flaw.down) < flaw.size / 2 if self.rows > 1 else True
        return np.asarray((abs(across) < flaw.size / 2) & is_row)


class Sonar(Rays):
    """Also a time-of-flight ranger. It tells only the nearest range in its cone."""

    type, period, most, columns = "range", 0.05, 4.0, 19
    has_noise = False  # many round their readings, and none has noise without an echo

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        message = super().measure(view, stamp, flaws)
        ranges = abs(view.points - view.base.placed(self.at))
        view.met[ranges > ranges.min() + 0.02] = NOTHING
        return message

    def noise_at(self, ranges: Array) -> Any:
        return self.noise / 2

    def message(self, ranges: Array, stamp: float, flaws: dict[str, Incident]) -> Message:
        sensor, nearest = self.sensor, float(ranges.min())
        return v.RangeReading(sensor.name, stamp, nearest, sensor.least, self.most, sensor.width)


class Cliff(Rays):
    type, period, most, columns = "range", 0.05, 1.2, 1
    has_noise = False  # one that rounds its readings rightly repeats itself over a level floor
    message = Sonar.message

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        message = super().measure(view, stamp, flaws)
        reach = cmath.rect(self.sensor.z / math.tan(self.sensor.pitch), self.sensor.bearing)
        if view.met[0] == LOWER_FLOOR:
            view.points[0] = view.base.placed(self.at + reach)
        return message

    def is_before(self, ghost: float, ranges: Array) -> Any:
        return True  # a black spot reads as a hole


class Lidar(Rays):
    type, most, columns, noise = "scan", 10.0, 360, 0.005

    def message(self, ranges: Array, stamp: float, flaws: dict[str, Incident]) -> Message:
        sensor, step = self.sensor, self.sensor.width / self.columns
        first = (step - sensor.width) / 2
        return v.ScanReading(sensor.name, stamp, ranges, first, step, sensor.least, self.most)  # type: ignore[arg-type]


class Depth(Rays):
    type, most, rows, columns = "depth", 8.0, 48, 64

    def described(self) -> dict[str, Any]:
        return {**super().described(), "field_of_view": self.sensor.width}

    def directions(self) -> Array:
        span = 2 * math.tan(self.sensor.width / 2)
        left, up = (0.5 - self.across) * span, (0.5 - self.down) * span * self.rows / self.columns
        return np.array([np.ones(len(left)), left, up])

    def holds(self, x: Array, y: Array, z: Array) -> Array:
        _, left, up = self.rays[:, 0]
        return np.asarray((x > self.sensor.least) & (abs(y) < x * left) & (abs(z) < x * up))

    def noise_at(self, ranges: Array) -> Any:
        return 0.001 + self.noise * ranges**2

    def message(self, ranges: Array, stamp: float, flaws: dict[str, Incident]) -> Message:
        pixels = np.where(ranges <= self.most, ranges * 1000, 0).astype("<u2").tobytes()
        return v.ImageReading(self.sensor.name, stamp, pixels, "16UC1", self.columns, self.rows)


class Cloud(Depth):
    type = "cloud"
    described = Driver.described

    def message(self, ranges: Array, stamp: float, flaws: dict[str, Incident]) -> Message:
        x, y, z = self.rays * np.where(ranges <= self.most, ranges, math.nan)
        points = np.array([-y, -z, x] if "turned" in flaws else [x, y, z], np.float32).T
        return v.CloudReading(self.sensor.name, stamp, points)


class Lidar3d(Cloud):
    """Sixteen rings all round, from 45° down to a little up."""

    rows, columns = 16, 240

    def directions(self) -> Array:
        around, up = (self.across - 0.5) * math.tau, 0.15 - 0.95 * self.down
        return np.array([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)])

    def holds(self, x: Array, y: Array, z: Array) -> Array:
        up, is_in_range = np.arctan2(z, np.hypot(x, y)), np.hypot(x, y) > self.sensor.least
        return np.asarray(is_in_range & (up > -0.75) & (up < 0.1))

    def noise_at(self, ranges: Array) -> Any:
        return self.noise


class Camera(Driver):
    """A user's judge of pictures. It tells where the floor ends, from `least` on."""

    type = "external"
    SECTORS, RAYS, SIGHT, ANKLE = 11, 5, 1.5, 0.025

    def described(self) -> dict[str, Any]:
        return {"type": self.type}

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        sensor, count = self.sensor, self.SECTORS * self.RAYS
        bearings = sensor.bearing + ((np.arange(count) + 0.5) / count - 0.5) * sensor.width
        origin, flat = view.base.placed(self.at), np.exp(1j * bearings) * view.base.facing
        ranges, met = np.full(count, self.SIGHT), np.full(count, NOTHING)
        with np.errstate(all="ignore"):
            for number, box in view.scene.boxes.items():
                own = box.ranges(origin, self.ANKLE, flat, np.zeros(count))
                is_seen = (own < ranges) & (box.thing.top > sensor.z * (1 - own / sensor.least))
                ranges[is_seen], met[is_seen] = own[is_seen], number
            for edge in view.scene.edges:
                own = -beyond(edge, origin) / along(flat, cmath.rect(1, edge.bearing))
                is_seen = (beyond(edge, origin + flat * self.SIGHT) > 0) & (own < ranges)
                ranges[is_seen], met[is_seen] = own[is_seen], LOWER_FLOOR
        # A sector tells only of the nearest thing in it.
        nearest = ranges.reshape(-1, self.RAYS).argmin(1) + np.arange(0, count, self.RAYS)
        is_told = (ranges >= sensor.least) & (ranges < ranges[nearest].repeat(self.RAYS) + 0.02)
        view.points, view.heights = origin + flat * ranges, np.full(count, self.ANKLE)
        view.met = np.where(is_told & ("masked" not in flaws), met, NOTHING)
        view.lost = np.ones(count, bool) if "masked" in flaws else None
        findings = {NOTHING: v.Finding.FREE, LOWER_FLOOR: v.Finding.DROP}
        sectors, width, ghost = [], sensor.width / self.SECTORS, flaws.get("ghost")
        for index, ray in enumerate(nearest.tolist()):
            finding, distance = findings.get(met[ray], v.Finding.OBSTACLE), float(ranges[ray])
            is_ghost = ghost and abs(ray / count - ghost.across) < ghost.size / 2
            if ghost and is_ghost and ghost.amount < distance:
                finding, distance = v.Finding.OBSTACLE, ghost.amount
                view.met[index * self.RAYS : (index + 1) * self.RAYS] = NOTHING
            if "masked" in flaws:  # by glare or darkness, so that it cannot tell
                finding, distance = v.Finding.UNKNOWN, self.SIGHT
            bearing = v.wrap(float(bearings[index * self.RAYS + self.RAYS // 2]))
            distance = max(distance, sensor.least)
            sectors.append(v.Sector(finding, bearing, width, distance, 0.95, sensor.least))
        judgment = v.Judgment(sensor.name, v.Sense.VISION, stamp, 0.4, x=self.at.real)
        return replace(judgment, y=self.at.imag, sectors=tuple(sectors))


class Detector(Driver):
    type, notices_in, SIGHT = "detections", 1.1, 8.0

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        missed, found = flaws["lossy"].amount if "lossy" in flaws else 0.0, {}
        for number, box in view.scene.boxes.items():
            if box.thing.is_person and self.sees(box.at) and self.random.random() >= missed:
                found[number] = box.at
        view.points, view.met = np.array([*found.values()], complex), np.array([*found], int)
        view.heights = np.full(len(found), 0.1)
        places = [self._local(at) for at in found.values()]
        places += [complex(flaws["ghost"].amount)] if "ghost" in flaws else []
        people = [v.Detection("person", 0.9, None, (at.real, at.imag, 0.0), 0.4) for at in places]
        return v.DetectionsReading(self.sensor.name, stamp, people)

    def sees(self, at: complex) -> bool:
        distance, bearing = cmath.polar(self._local(at))
        return distance < self.SIGHT and abs(bearing) < self.sensor.width / 2

    def _local(self, at: complex) -> complex:
        base = self.world.base
        return complex((at - base.placed(self.at)) / cmath.rect(1, base.yaw + self.sensor.bearing))


class Bumper(Driver):
    type, period, TOP = "bumper", 0.05, 0.08

    def described(self) -> dict[str, Any]:
        return {**super().described(), "field_of_view": self.sensor.width}

    def felt(self, view: View) -> list[float]:
        """The bearings at which it is pressed."""
        things, base = self.world.scenario.things, view.base
        bearings = {e: cmath.phase((e.point - base.at) / base.facing) for e in self.world.touches}
        own = [
            touch
            for touch, bearing in bearings.items()
            if self.looks_toward(bearing) and things[touch.number].bottom < self.TOP
        ]
        view.points = np.array([touch.point for touch in own], complex)
        view.met, view.heights = np.array([e.number for e in own], int), np.full(len(own), 0.05)
        return [bearings[touch] for touch in own]

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        return v.BumperReading(self.sensor.name, 0.0, bool(self.felt(view)) or "ghost" in flaws)


class Create3(Bumper):
    type = "create3"
    BUMP, CLIFF, STALL, WHEEL_DROP = 1, 2, 3, 4
    CLIFFS: ClassVar = {
        "side_left": 1.1,
        "front_left": 0.4,
        "front_right": -0.4,
        "side_right": -1.1,
    }
    BUMPS: ClassVar = {
        "left": 1.1, "front_left": 0.5, "front_center": 0, "front_right": -0.5, "right": -1.1
    }  # fmt: skip

    def described(self) -> dict[str, Any]:
        return {"type": self.type}

    def measure(self, view: View, stamp: float, flaws: dict[str, Incident]) -> Message:
        world, ghost = self.world, flaws.get("ghost")
        hazards = [
            (self.BUMP, "bump_" + min(self.BUMPS, key=lambda name: abs(self.BUMPS[name] - bearing)))
            for bearing in self.felt(view)
        ]
        for index, (name, bearing) in enumerate(self.CLIFFS.items()):
            spot = view.base.placed(0.95 * world.body.rim_at(bearing))
            is_over = any(beyond(edge, spot) > 0 for edge in view.scene.edges)
            if is_over:
                view.points, view.heights = np.append(view.points, spot), np.append(view.heights, 0)
                view.met = np.append(view.met, LOWER_FLOOR)
            if is_over or world.height > 0.04 or (ghost and int(ghost.across * 4) == index):
                hazards.append((self.CLIFF, f"cliff_{name}"))
        if world.height > 0.02:
            # Its manual calls a dropped wheel type 4, and shows a lifted robot with type 3.
            kind = self.STALL if self.sensor.blank == "zero" else self.WHEEL_DROP
            hazards += [(kind, "wheel_drop_left"), (kind, "wheel_drop_right")]
        return v.BaseHazardsReading(self.sensor.name, stamp, hazards)


class Imu(Driver):
    type, period, has_noise, RATE = "imu", TICK, True, 100

    def described(self) -> dict[str, Any]:
        return {"type": self.type, "topic": self.sensor.name}

    def read(self, stamp: float) -> tuple[list[Message], View]:
        world, name = self.world, self.sensor.name
        base, count = world.base, round(self.RATE * TICK)
        push = (base.velocity - world.before.velocity) / TICK / base.facing
        shaking = 0.02 if base.moving.is_zero else 0.15
        true = np.array([push.real, push.imag, GRAVITY + world.heave, 0, 0, base.moving.turn])
        samples = true + self.random.standard_normal((count, 6)) * np.repeat([1, 0.05], 3) * shaking
        messages: list[Message] = []
        for index, sample in enumerate(samples):
            earlier = (count - 1 - index) / self.RATE
            flaws = {each.kind: each for each in self.schedule.active(name, earlier)}
            if "ghost" in flaws:
                sample[int(flaws["ghost"].across * 3) % 3] += 100 * flaws["ghost"].amount
            if "empty" in flaws:
                sample[:] = 0.0 if flaws["empty"].blank == "zero" else math.nan
            x, y, z, *rates = sample.tolist()
            if "frozen" not in flaws or self._last is None:
                self._last = v.ImuReading(name, 0.0, (x, y, z), (rates[0], rates[1], rates[2]))
            if "dead" not in flaws and isinstance(self._last, v.Reading):
                messages.append(replace(self._last, stamp=stamp - earlier))
        return messages, View(self, world.time, base, world.scene, arrives=world.time)


DRIVERS: dict[str, type[Driver]] = {
    "sonar": Sonar,
    "cliff": Cliff,
    "lidar": Lidar,
    "depth": Depth,
    "cloud": Cloud,
    "lidar3d": Lidar3d,
    "camera": Camera,
    "bumper": Bumper,
    "create3": Create3,
    "imu": Imu,
    "detector": Detector,
}


def floor_shown(views: list[View], points: Array) -> Array:
    """Whether a sound depth sensor has measured the floor at each of these points, from near by."""
    is_shown = np.zeros(len(points), bool)
    for view in reversed(views):
        driver = view.driver
        if isinstance(driver, Depth) and not view.is_withheld and (view.met == FLOOR).any():
            is_near = abs(points - view.base.placed(driver.at)) < 6 * driver.sensor.z
            is_shown |= is_near & driver.shows(view, points, np.zeros(len(points)))
            if is_shown.all():
                break
    return is_shown
