"""Promise 1 in closed loop: random robots, drivers and faults, judged by what the body touches."""

import cmath
import math
import os
import random

import pytest
from support.flat_world import ODOMETRY, Cliff, Lidar, OwnJudge, Post, Sonar, World, box, wall

from system1_agent.vocabulary import Sense

SEEDS = range(int(os.environ.get("SEEDS", 18)))  # set SEEDS to search further
HARD_FOR_SONARS = (37, 109)  # a wall turns into a blind zone; a post is lost as a turn ends
DRIVES = ("differential", "omnidirectional", "car_like")


def robot_of(seed, draw):
    """Every six seeds hold each body with each drive, and every eighteen each kind of odometry."""
    robot = {
        "drive": DRIVES[seed % 3],
        "braking": draw.uniform(0.6, 2),
        "reaction_time": draw.choice([0.05, 0.1, 0.2]),
        "max_speed": draw.uniform(0.3, 0.8),
    }
    if seed % 2:
        robot["footprint"] = box(draw.uniform(0.25, 0.4), draw.uniform(0.2, 0.3))
    odometry = list(ODOMETRY)[(seed + seed // 6) % len(ODOMETRY)]
    front = robot.get("footprint", [0.15])[0]
    options = {"robot": robot, "odometry": odometry, "gain": draw.uniform(0.9, 1.1), "seed": seed}
    return front, options


def room(draw, posts, thickest):
    walls = [wall(draw.uniform(1.0, 1.6), side * math.pi / 2) for side in range(4)]
    spots = (cmath.rect(draw.uniform(0.45, 1.1), draw.uniform(0, math.tau)) for _ in range(posts))
    return walls + [Post(spot, draw.uniform(0.015, thickest)) for spot in spots]


def drive_wildly(world, draw, seconds, *, reverses=True):
    kind = world.settings.robot.drive
    while world.time < 1000 + seconds and not (world.touched or world.fell):
        x = draw.choice([0.15, 0.4, 0.8, 8.0, 100.0]) * draw.choice(
            [1, 1, 1, -1 if reverses else 1]
        )
        turn = draw.choice([0, 0, draw.uniform(-3, 3)]) * max(abs(x), 1)
        y = draw.choice([0, draw.uniform(-1, 1) * x]) if kind == "omnidirectional" else 0.0
        if kind != "car_like" and draw.random() < 0.3:
            x, y, turn = 0.0, 0.0, draw.choice([-1.5, 1.5, 20.0])
        world.drive(draw.uniform(0.4, 2.5), x, turn, y if reverses else 0.0)


def acted(world, *rules):
    return any(step.decision.rule in rules for step in world.steps)


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_lidar_it_touches_nothing(seed):
    draw = random.Random(seed)
    front, options = robot_of(seed, draw)
    lidar = Lidar(
        x=draw.choice([0.0, front - 0.01]),
        least=draw.choice([0.12, 0.15]),
        too_near=draw.choice([0.0, math.nan, math.inf, -math.inf]),
        no_return=draw.choice([0.0, math.nan, math.inf]),
        late=draw.choice([0.025, 0.1, 0.2]),
    )
    world = World({"lidar": lidar}, room(draw, 6, 0.1), **options)
    world.posts.append(Post(complex(front + 0.7, draw.uniform(-0.1, 0.1))))
    drive_wildly(world.drive(draw.uniform(2.5, 4), 8.0), draw, 16)
    assert not world.touched, world.decision
    assert acted(world, "obstacle") and world.least_gap < 0.3


@pytest.mark.parametrize("seed", sorted({*SEEDS, *HARD_FOR_SONARS}))
def test_with_a_camera_or_sonars_it_touches_nothing_that_they_showed_even_once(seed):
    draw = random.Random(seed)
    front, options = robot_of(seed, draw)
    late, least = draw.choice([0.025, 0.15]), draw.choice([0.02, 0.2])
    ring = {
        f"sonar{i + 1}": Sonar(
            x=front - 0.02 * abs(i), y=0.06 * i, yaw=0.5 * i, late=late, least=least
        )
        for i in (-1, 0, 1)
    }
    eye = OwnJudge(x=front, near=draw.uniform(0.1, 0.3), sense=Sense.VISION, late=late)
    world = World({"eye": eye} if seed % 4 > 1 else ring, room(draw, 4, 0.03), **options)
    world.posts.append(Post(complex(front + 0.8, draw.uniform(-0.1, 0.1))))
    world.drive(4, 8.0)
    assert not world.touched and acted(world, "obstacle", "camera")
    drive_wildly(world, draw, 14, reverses=False)
    for post, moving in world.touched.items():
        assert not [at for at in world.sightings.get(post, ()) if at > world.travelled - 1.5]
        assert moving.speed <= 1.2 * world.settings.robot.blind_speed, world.decision


@pytest.mark.parametrize("seed", SEEDS)
def test_with_cliff_sensors_it_never_falls(seed):
    draw = random.Random(seed)
    front, options = robot_of(seed, draw)
    late = draw.choice([0.025, 0.15])
    sensors = {
        f"cliff{i}": Cliff(x=front - 0.05, y=y, late=late) for i, y in enumerate((0.12, -0.12))
    }
    world = World({"lidar": Lidar(), **sensors}, edge=draw.uniform(0.8, 1.2), **options)
    world.yaw = draw.uniform(-0.6, 0.6)
    world.drive(5, draw.choice([0.4, 8.0]))
    assert acted(world, "drop")
    drive_wildly(world, draw, 16)
    assert not world.fell, world.decision
