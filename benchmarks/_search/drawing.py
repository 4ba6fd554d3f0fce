"""Draws scenarios. Hazards lie on the driver's way, and incidents begin as the robot nears them."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import fields, replace
from random import Random
from typing import Any, TypeVar

from .scenario import FOR_EVER, Edge, Incident, Leg, Robot, Scenario, Sensor, Thing, Zone
from .world import Base, World

T = TypeVar("T")
PI = 3.14
# How often each is drawn, and what can go wrong with its driver.
SENSORS = {
    "lidar": (4, "dead empty frozen late masked masked lossy ghost"),
    "sonar": (3, "dead empty frozen late lossy ghost"),
    "cliff": (2, "dead empty frozen late lossy ghost"),
    "depth": (5, "dead empty frozen late masked masked lossy ghost ghost"),
    "cloud": (3, "dead empty frozen late masked lossy ghost turned"),
    "lidar3d": (1, "dead empty frozen late masked lossy ghost"),
    "camera": (2, "dead masked late ghost"),
    "bumper": (1, "dead late ghost"),
    "create3": (2, "dead late ghost ghost"),
    "imu": (2, "dead empty frozen ghost ghost"),
    "detector": (2, "dead late lossy lossy ghost"),
}
EVENTS = "estop estop stop reset release docking docking lift lift restart reboot stall stall clock"
POSE_FLAWS = "pose_jumps pose_jumps pose_lags pose_dies"
ODOMETRY_FLAWS = "odometry_dies odometry_lags odometry_resets"
FAR_SIGHTED = ("lidar", "sonar", "depth", "cloud", "lidar3d", "camera")


def draw(seed: int, number: int) -> Scenario:
    random = Random(f"{seed} {number}")
    robot = _robot(random)
    count = random.choice([1, 1, 1, 2, 2, 3, 5])
    kinds = random.choices(list(SENSORS), [weight for weight, _ in SENSORS.values()], k=count)
    if set(kinds).isdisjoint(FAR_SIGHTED) and random.random() < 0.6:
        kinds.append(random.choice(["lidar", "sonar"]))
    sensors = tuple(each for kind in dict.fromkeys(kinds) for each in _sensors(random, kind, robot))
    legs = tuple(_legs(random, robot, creeps=set(kinds).isdisjoint(FAR_SIGHTED)))
    scenario = Scenario(robot, sensors, legs=legs, noise=random.randrange(1000))
    for _ in range(random.choice([0, 1, 1, 1, 1, 2, 3])):
        more = _with_hazard(random, scenario, kinds)
        world = World(replace(more, zones=()))
        scenario = more if world.room(Base()) > 0.02 else scenario
    incidents = [
        _incident(random, scenario) for _ in range(random.choice([0, 1, 1, 1, 1, 2, 2, 3]))
    ]
    return replace(scenario, incidents=tuple(incidents))


def _rounded(item: Any) -> Any:
    values = {each.name: getattr(item, each.name) for each in fields(item)}
    floats = {name: value for name, value in values.items() if isinstance(value, float)}
    return replace(item, **{n: round(x, 3) if abs(x) > 1e-6 else x for n, x in floats.items()})


def _spread(random: Random, least: float, most: float) -> float:
    """As often small as large."""
    return math.exp(random.uniform(math.log(least), math.log(most)))


def _mostly(random: Random, usual: T, *others: T) -> T:
    return usual if random.random() < 0.65 else random.choice(others)


def _robot(random: Random) -> Any:
    drive: Any = _mostly(random, "differential", "omnidirectional", "car_like")
    mode: Any = (
        "guard" if drive == "car_like" else _mostly(random, *["guard"] * 3, "assist", "auto")
    )
    odometry: Any = _mostly(random, "right", "right", "right", "no twist", "absent")
    robot = Robot(
        radius=random.uniform(0.1, 0.25),
        length=_mostly(random, 0.0, random.uniform(0.25, 0.6)),
        height=random.uniform(0.3, 0.6),
        drive=drive,
        max_speed=_mostly(random, 0.5, 0.3, 0.8),
        braking=_mostly(random, 1.0, 0.6, 2.0),
        reaction_time=_mostly(random, 0.1, 0.05, 0.2),
        mode=mode,
        odometry=odometry,
        nearly_zero=random.choice([0.0, random.choice([-1, 1]) * 10.0 ** -random.randint(7, 15)]),
    )
    return _rounded(robot)


def _sensors(random: Random, kind: Any, robot: Robot) -> Iterator[Sensor]:
    uniform, choice = random.uniform, random.choice
    sensor = Sensor(kind, kind, delay=_mostly(random, 0.05, 0.0, 0.15))
    bearings = [0.0]
    if kind == "sonar":
        bearings = choice(
            [[0.0], [0.0, PI], [-0.45, 0.0, 0.45], [-1.57, -0.45, 0.0, 0.45, 1.57, PI]]
        )
        sensor = replace(sensor, z=uniform(0.04, 0.15), width=choice([0.44, 0.52]))
        sensor = replace(sensor, least=_mostly(random, 0.02, 0.2), blank=choice(["inf", "beyond"]))
    elif kind == "cliff":
        bearings = choice([[0.0], [-0.4, 0.4], [-0.6, 0.0, 0.6], [0.0, PI]])
        sensor = replace(sensor, z=uniform(0.1, 0.18), pitch=uniform(0.4, 0.7), width=0.11)
    elif kind == "lidar":
        inset, width = _mostly(random, (1.0, math.tau), (0.03, math.tau), (0.03, 4.2))
        sensor = replace(sensor, inset=inset, width=width, z=uniform(0.1, 0.25), least=0.12)
        sensor = replace(sensor, blank=choice(["inf", "nan", "zero", "beyond"]))
    elif kind in ("depth", "cloud"):
        sensor = replace(sensor, inset=uniform(0.01, 0.08), z=uniform(0.12, 0.3), blank="zero")
        sensor = replace(sensor, pitch=uniform(0.0, 0.4), width=uniform(1.0, 1.5))
        sensor = replace(sensor, least=choice([0.1, 0.2]))
    elif kind == "lidar3d":
        sensor = replace(sensor, inset=1.0, z=robot.height, width=math.tau, least=0.1, blank="nan")
    elif kind == "camera":
        sensor = replace(sensor, least=uniform(0.1, 0.35))
    elif kind in ("bumper", "create3"):
        sensor = replace(sensor, width=2.6, delay=0.0, blank=choice(["inf", "zero"]))
    for index, bearing in enumerate(bearings):
        name = f"{kind}{index}" if len(bearings) > 1 else kind
        yield _rounded(replace(sensor, name=name, bearing=bearing))


def _legs(random: Random, robot: Robot, *, creeps: bool) -> Iterator[Leg]:
    ways = ["on", "on", "back", "back", "arc", "wait"]
    ways += ["turn"] * 4 * (robot.drive != "car_like")
    ways += ["aside"] * 2 * (robot.drive == "omnidirectional")
    chosen = [
        _mostly(random, "on", "back", "back", *ways),
        *random.choices(ways, k=random.choice([0, 0, 1, 1, 2])),
    ]
    for way in chosen:
        speed, sign = _mostly(random, robot.max_speed, 0.15, 0.3, 2.0), random.choice([-1, 1])
        far = random.uniform(0.5, 2.0 if len(chosen) > 1 else 5.0)
        far *= 0.3 if creeps else min(speed / 0.5, 1.0)
        if way == "turn":
            yield Leg(
                random.choice([PI, PI, 1.57, round(random.uniform(0.3, 3), 2)]), turn=1.5 * sign
            )
            way = random.choice(["on", "back"])
        aside = cmath.rect(speed, random.uniform(-PI, PI))
        yield _rounded(
            {
                "on": Leg(far, speed),
                "back": Leg(min(far, 1.0), -speed),
                "arc": Leg(far, speed, turn=sign * speed * random.uniform(0.5, 2.5)),
                "wait": Leg(random.uniform(0.3, 1.5)),
                "aside": Leg(min(far, 1.0), aside.real, aside.imag),
            }[way]
        )


def _way(legs: tuple[Leg, ...]) -> list[tuple[complex, complex, float]]:
    """Where an unguarded robot would pass, in which direction and when, every few centimetres."""
    at, yaw, time, way = 0j, 0.0, 0.0, []
    for leg in legs:
        velocity = complex(leg.x, leg.y)
        duration = leg.amount / (abs(velocity) or abs(leg.turn) or 1.0)
        steps = math.ceil(leg.amount / 0.03)
        for _ in range(steps):
            shift = velocity * cmath.rect(duration / steps, yaw)
            at, yaw = at + shift, yaw + leg.turn * duration / steps
            time += max(duration / steps, abs(shift) / 0.5)
            way += [(at, shift / abs(shift), time)] if shift else []
    return way or [(0j, 1 + 0j, 0.0)]


def _with_hazard(random: Random, scenario: Scenario, kinds: list[str]) -> Scenario:
    robot, uniform, way = scenario.robot, random.uniform, _way(scenario.legs)
    at, heading, time = way[int(len(way) * 0.9 * random.random() ** random.choice([1, 1, 3]))]
    at += heading * (robot.front + 0.03)
    slant = _mostly(random, 0.0, uniform(-0.5, 0.5), uniform(-1.2, 1.2))
    yaw, aside = cmath.phase(heading) + slant, _mostly(random, 0.0, uniform(-1.2, 1.2))
    sorts = ["wall", "box", "post", "low", "overhang", "mover", "mover"]
    sorts += ["zone"] * 2 * (robot.odometry != "absent" and not scenario.zones)
    sorts += ["person"] * 12 * ("detector" in kinds)
    if {"cliff", "depth", "cloud", "lidar3d", "camera", "create3"}.intersection(kinds):
        sorts += ["edge"] * 5 * (not scenario.edges) + ["low"] * 2
    sort = random.choice(sorts)
    if sort == "edge":
        distance = (at / cmath.rect(1, yaw)).real
        edge = Edge(distance, yaw, _spread(random, 0.04, 0.2))
        return replace(scenario, edges=(_rounded(edge),))
    if sort == "zone":
        radius = uniform(0.5, 1.2)
        centre = at + cmath.rect(radius + _mostly(random, 0.1, 0.1, -0.4), yaw)
        zone = Zone(centre.real, centre.imag, radius, _mostly(random, True, False))
        return replace(scenario, zones=(_rounded(zone),))
    thing = Thing(0.0, yaw=yaw, depth=uniform(0.1, 0.4), width=uniform(0.1, 0.6))
    thing = {
        "wall": replace(thing, width=4.0),
        "box": replace(thing, top=uniform(0.1, 0.5)),
        "post": replace(thing, depth=0.04, width=uniform(0.03, 0.06)),
        "low": replace(thing, top=_spread(random, 0.03, 0.12)),
        "overhang": replace(thing, bottom=uniform(0.15, robot.height + 0.1), width=1.0),
        "person": replace(thing, depth=0.28, width=0.28, top=1.7, is_person=True),
        "mover": replace(thing, width=uniform(0.2, 1.6), speed=uniform(0.3, 1.5)),
    }[sort]
    at += cmath.rect(thing.depth / 2, yaw) + 1j * heading * aside * robot.radius
    if thing.speed:
        toward = cmath.phase(heading) + random.choice([PI, PI, 1.57, -1.57, uniform(-PI, PI)])
        thing = replace(thing, yaw=math.remainder(toward, math.tau))
        at -= cmath.rect(thing.speed * (time + uniform(0.0, 1.0)), toward)
    things = [replace(thing, x=at.real, y=at.imag)]
    for _ in range(random.choice([0, 1, 2]) if thing.is_person else 0):  # people come in groups
        other = at + heading * cmath.rect(uniform(1.0, 5.0), uniform(-0.6, 0.6))
        things.append(replace(thing, x=other.real, y=other.imag))
    return replace(scenario, things=(*scenario.things, *map(_rounded, things)))


def _incident(random: Random, scenario: Scenario) -> Any:
    uniform, choice = random.uniform, random.choice
    kind: Any = choice(EVENTS.split())
    of_kind = choice(sorted({each.kind for each in scenario.sensors}))
    name, sensor = "", choice([each for each in scenario.sensors if each.kind == of_kind])
    if scenario.zones and random.random() < 0.6:
        kind = choice(POSE_FLAWS.split())
    elif random.random() < 0.55:
        name, kind = sensor.name, choice(SENSORS[sensor.kind][1].split())
    elif random.random() < 0.15:
        kind = choice(ODOMETRY_FLAWS.split())
    has_hazard = scenario.things or scenario.edges or scenario.zones
    near, after = choice([(FOR_EVER, 0.0), (FOR_EVER, uniform(0, 4)), (FOR_EVER, uniform(0, 4))])
    if has_hazard and random.random() < 0.6:
        near, after = _spread(random, 0.2, 1.0 if name or kind in EVENTS else 4.0), 0.0
        after = _mostly(random, 0.0, uniform(0, 2))
    lasts = choice([FOR_EVER, _spread(random, 0.1, 3.0)])
    incident = Incident(kind, name, near, after, lasts)
    if kind in ("masked", "ghost"):
        way = choice([each for each in scenario.legs if each.x or each.y] or [Leg(x=1.0)])
        ahead = (0.5 + math.atan2(way.y, way.x) / math.tau) % 1 if sensor.width > PI else 0.5
        across, size = _mostly(random, ahead, random.random()), _spread(random, 0.1, 0.6)
        incident = replace(incident, across=across, down=uniform(0.3, 0.85), size=size)
    blanks = ["zero", "nan", "beyond"][: 3 if kind != "empty" and sensor.kind == "lidar" else 2]
    blank: Any = "zero" if kind == "lossy" and sensor.kind in ("sonar", "cliff") else choice(blanks)
    shortest = 0.01 if sensor.kind == "imu" else 0.1
    changes: dict[str, dict[str, Any]] = {
        "empty": {"blank": blank},
        "masked": {"blank": blank},
        "lossy": {"blank": blank, "amount": uniform(0.1, 0.6)},
        "late": {"amount": _spread(random, 0.1, 1.5)},
        "turned": {"near": FOR_EVER, "after": 0.0, "lasts": FOR_EVER},
        "ghost": {
            "amount": uniform(0.25, 0.8),
            "lasts": choice([shortest, 0.3, _spread(random, shortest, 1.0)]),
            "every": choice([0.0, 0.0, uniform(1.0, 3.0)]),
        },
        "docking": {"lasts": FOR_EVER},
        "clock": {"lasts": 0.1, "amount": choice([-1, 1]) * _spread(random, 0.2, 3600)},
        "lift": {"lasts": 0.1, "amount": choice([0.0, uniform(0, 1)]), "toward": uniform(-PI, PI)},
        "pose_jumps": {"amount": uniform(0.1, 0.5), "toward": uniform(-PI, PI)},
        "odometry_lags": {"amount": _spread(random, 0.1, 1.0)},
        "odometry_resets": {"lasts": 0.1},
        "pose_lags": {"amount": _spread(random, 0.3, 3.0)},
    }
    if kind in ("estop", "stop", "reset", "release", "restart", "reboot", "stall"):
        changes[kind] = {"lasts": _spread(random, 0.3, 3.0)}
    return _rounded(replace(incident, **changes.get(kind, {})))
