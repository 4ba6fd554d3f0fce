"""Promise 8, in closed loop: the robot yields to what moves, and to nothing else."""

import cmath
import math
import os
import random

import numpy as np
import pytest
from support.flat_world import Lidar, Post, World, box, wall
from support.solids import Depth

SEEDS = range(int(os.environ.get("SEEDS", 12)))


def world_of(seed, draw, sensor=None, posts=()):
    robot = {"footprint": box(0.34, 0.26)} if seed % 2 else {}
    sensor = sensor or Lidar(period=draw.choice([0.1, 0.1, 0.2]), late=draw.choice([0.025, 0.1]))
    odometry = ("right", "right", "absent")[seed % 3]
    return World({"eye": sensor}, posts, robot=robot, odometry=odometry, seed=seed).drive(2, 0.5)


def walker(world, velocity, meets, aside=0.0, radius=0.15):
    """It is where the robot would be after so long."""
    at = world.position + 0.5 * meets + 1j * aside - velocity * meets
    world.posts.append(Post(at, radius, velocity=velocity))


@pytest.mark.parametrize("seed", SEEDS)
def test_8_it_yields_to_what_crosses_and_goes_on_afterwards(seed):
    draw = random.Random(seed)
    world = world_of(seed, draw)
    velocity = cmath.rect(draw.uniform(0.3, 1.5), draw.choice([-1, 1]) * draw.uniform(1.1, 2.0))
    walker(world, velocity, draw.uniform(2, 3), radius=draw.uniform(0.08, 0.25))
    world.drive(7, 0.5)
    assert not world.touched and world.least_gap > 0.05
    assert world.decision.sent.x == 0.5
    assert any(step.decision.rule == "moving_object" for step in world.steps)


@pytest.mark.parametrize("seed", SEEDS)
def test_8_it_is_at_rest_before_what_comes_straight_at_it_arrives(seed):
    draw = random.Random(seed)
    world = world_of(seed, draw, Depth(x=0.1, stated={"sight": 3}) if seed % 4 == 3 else None)
    walker(world, -draw.uniform(0.3, 1.5), 2.5, aside=draw.uniform(-0.15, 0.15))
    (moving,) = world.drive(12, 0.5).touched.values()
    assert moving.speed == 0


def trolley(front, width, velocity, length=0.6):
    """Its front and its sides are rows of posts that touch."""
    across = [1j * y for y in np.linspace(-width / 2, width / 2, round(width / 0.12))]
    sides = [end - x for end in (across[0], across[-1]) for x in np.arange(0.12, length, 0.12)]
    way = velocity / abs(velocity)
    return [Post(front + each * way, 0.08, velocity=velocity) for each in across + sides]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("company", ["alone", "in a corridor", "abreast of another"])
def test_8_it_is_at_rest_before_a_wide_thing_arrives(seed, company):
    draw = random.Random(seed)
    width, pace = (1.1, 1.6, 2.4)[seed // 2], draw.uniform(0.6, 1.5) if seed else 1.4
    walls = [wall(width / 2 + 0.15, side * math.pi / 2) for side in (1, -1)]
    world = world_of(seed, draw, Lidar(), walls * (company == "in a corridor"))
    for aside in (0, width + 0.7)[: 1 + (company == "abreast of another")]:
        world.posts += trolley(world.position + 3.2 + 1j * aside, width, -pace)
    assert {moving.speed for moving in world.drive(6, 0.5).touched.values()} == {0}


@pytest.mark.parametrize("jump", [25.0, -0.5])
@pytest.mark.parametrize("gap", [0.5, 0.7])
def test_8_it_keeps_yielding_when_the_clock_steps(jump, gap):
    world = world_of(0, random.Random(0), Lidar())
    thing = Post(world.position + 3, 0.15, velocity=-1.2)
    world.posts.append(thing)
    while world.gap(thing) > gap:
        world.drive(0, 0.5)
    world.step_clock(jump)
    before = len(world.steps)
    world.drive(2, 0.5)
    assert world.touched and all(step.decision.sent.is_zero for step in world.steps[before:])


@pytest.mark.parametrize("period", [0.1, 0.3])
def test_it_drives_on_if_the_thing_has_left_while_its_sensor_was_away(period):
    world = world_of(0, random.Random(0), Lidar(period=period, stated={"timeout": 1.0}))
    world.posts.append(Post(world.position + 2.5, 0.15, velocity=-0.8))
    assert world.drive(1.5, 0.5).decision.rule == "moving_object"
    world.posts.clear()
    world.step_clock(25.0)
    assert world.drive(2.5, 0.5).decision.sent.x > 0


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_8_a_depth_sensor_follows_a_wide_thing_too(kind):
    world = world_of(0, random.Random(0), Depth(kind=kind, x=0.1, stated={"sight": 3}))
    world.posts.append(Post(world.position + 4, 0.6, velocity=-1.4))
    assert world.drive(4, 0.5).touched[world.posts[0]].speed == 0


@pytest.mark.parametrize(("width", "length", "pace"), [(1.1, 1.2, 1.0), (0.6, 2.0, 0.6)])
def test_8_it_yields_to_a_long_thing_that_crosses(width, length, pace):
    world = world_of(0, random.Random(0), Lidar())
    world.posts += trolley(world.position + 1.4 + width / 2 - 3j * pace, width, 1j * pace, length)
    assert not world.drive(9, 0.5).touched and world.decision.sent.x == 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_somebody_who_passes_half_a_metre_clear_costs_no_stop(seed):
    draw = random.Random(seed)
    world = world_of(seed, draw)
    walker(world, draw.choice([-1.5, -0.8, -0.3, 1.2]), 2.5, aside=draw.choice([-0.8, 0.8]))
    assert world.drive(5, 0.5).stops == 0 and world.position.real > 3.2


@pytest.mark.parametrize("pace", [0.3, 0.5, 1.0])
def test_somebody_who_walks_ahead_costs_no_stop(pace):
    world = world_of(0, random.Random(0))
    world.posts.append(Post(world.position + 0.9, 0.15, velocity=pace))
    assert world.drive(6, 0.5).stops == 0 and not world.touched


def test_it_does_not_slow_for_what_follows_it():
    world = world_of(0, random.Random(0))
    world.posts.append(Post(world.position - 1.5, 0.15, velocity=0.8))
    assert {step.decision.sent.x for step in world.drive(3, 0.5).steps[-120:]} == {0.5}


@pytest.mark.parametrize("period", [0.1, 0.2])
@pytest.mark.parametrize("pace", [0.6, 0.8, 1.0])
def test_8_it_keeps_waiting_while_a_walker_passes_close_to_a_wall(period, pace):
    shelf = [Post(0.57 - 0.9j - 0.1 * n, 0.06) for n in range(20)]
    walker = Post(0.82 - 3.6j * pace, 0.15, velocity=1j * pace)
    world = World({"eye": Lidar(period=period)}, [*shelf, walker])
    while walker.at.imag < -0.75:
        world.drive(0, 0.19)
    before = len(world.steps)
    world.drive(0.6 / pace, 0.19)
    assert all(step.decision.sent.is_zero for step in world.steps[before:])
    assert not world.drive(3, 0.19).touched and world.decision.sent.x == 0.19


def test_two_legs_count_as_one_person():
    world = world_of(0, random.Random(0))
    legs = [Post(world.position + 1.3 + side * 0.08 - 2.4j, 0.06) for side in (-1, 1)]
    world.posts += legs
    for tick in range(240):
        for number, leg in enumerate(legs):
            leg.velocity = 0.9j * (1 + math.cos(tick * 0.025 * math.tau + number * math.pi))
        world.drive(0.025, 0.5)
    assert not world.touched and world.decision.sent.x == 0.5


@pytest.mark.parametrize("seed", range(6))
def test_walls_and_furniture_do_not_move_when_the_wheels_slip(seed):
    draw = random.Random(seed)
    walls = [wall(draw.uniform(1.6, 2.6), side * math.pi / 2) for side in range(4)]
    legs = [Post(cmath.rect(draw.uniform(1.1, 1.5), n), draw.uniform(0.02, 0.2)) for n in range(6)]
    # Without odometry, a gain is a slip that the arbiter cannot know of.
    gain, lidar = (0.3, 0.6, 1.3)[seed % 3], Lidar(late=0.1, clock_error=draw.uniform(-0.05, 0))
    world = World({"lidar": lidar}, walls + legs, odometry="absent", gain=gain, seed=seed)
    for _ in range(6):
        world.drive(draw.uniform(1, 2), 0.2, draw.choice([-1.5, -0.8, 0.8, 1.5]))
    assert world.travelled > 0.3
    assert not any(step.decision.rule == "moving_object" for step in world.steps)


@pytest.mark.parametrize("is_in_a_room", [False, True])
def test_two_people_who_walk_together_both_move(is_in_a_room):
    walls = [wall(2.5, side * math.pi / 2) for side in (1, 3)] * is_in_a_room
    world = world_of(0, random.Random(0), posts=walls)
    walker(world, 1j, 2.0)
    walker(world, 1j, 2.0)
    world.posts[-1].at += 0.8
    assert not world.drive(6, 0.5).touched
