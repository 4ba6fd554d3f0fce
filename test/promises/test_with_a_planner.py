"""The arbiter and a driver that plans on a costmap get there together."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from support.flat_world import Cliff, Lidar, OwnJudge, Post, Sonar, World, wall

from benchmarks._proving.costmap_driver import CELL, CELLS, SPEED, CostmapDriver
from system1_agent.arbitration.costmap import KEPT_FOR, CostmapMarks
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.deliberation.memory.places import NamedPlace
from system1_agent.ros_data.keep_out import Mask
from system1_agent.ros_data.planner_mask import PlannerMask
from system1_agent.vocabulary import Pose, Release

ROBOT = {"radius": 0.105, "max_speed": SPEED, "braking": 1.5, "margin": 0.06, "side_margin": 0.02}
GOAL, HIDDEN = 2.6 + 0j, 1.3 + 0.02j
FREE_WAY = abs(GOAL) / SPEED


@dataclass(kw_only=True)
class OverAHole(Cliff):
    def read(self, name, world, stamp):
        spot = complex(self.x, self.y) + cmath.rect(self.z / math.tan(self.pitch), self.yaw)
        assert abs(world.position - HIDDEN) > 0.15 + ROBOT["radius"] / 2, "it has fallen"
        reading = super().read(name, world, stamp)
        is_over = abs(world.to_world(spot) - HIDDEN) < 0.15
        return replace(reading, range=math.inf) if is_over else reading


def mapped_as(post):
    """Its cells, with those at its rim where a lidar would put them."""
    away = CELLS[np.abs(CELLS - post.at) < post.radius + CELL / 2] - post.at
    is_rim = np.abs(away) > post.radius - CELL / 2
    return post.at + np.where(is_rim, post.radius * np.exp(1j * np.angle(away)), away)


def navigate(world, goal, mapped, *, hears_marks=True):
    """The seconds that it took, or None if it gave up. Its map holds the `mapped` posts."""
    known = np.concatenate([mapped_as(post) for post in mapped])
    driver, marks = CostmapDriver(goal, world.settings.robot.radius), CostmapMarks()
    began = world.time
    while abs(world.position - goal) >= 0.15:
        if driver.has_given_up or world.touched or world.time > began + 60:
            return None
        marked = world.to_world(marks.update(world.agent.arbiter.evidence)) if hears_marks else []
        pose = FixedPose(world.position, world.yaw)
        wanted = driver.command(world.time, pose, np.append(known, marked))
        world.drive(0.1, wanted.x, wanted.turn)
    return world.time - began


def on_the_rim(kind, *bearings, **fields):
    return {
        f"rim{number}": kind(x=0.09 * math.cos(yaw), y=0.09 * math.sin(yaw), yaw=yaw, **fields)
        for number, yaw in enumerate(bearings)
    }


def room(sensors, *things, **settings):
    walls = [wall(1.0, math.pi / 2), wall(1.0, -math.pi / 2)]
    sensors = {"lidar": Lidar(z=0.18, period=0.2), **sensors}
    return World(sensors, [*walls, *things], **{"robot": ROBOT, **settings}).drive(0.5), walls


def low_box(at=HIDDEN):
    return Post(at, 0.15, height=0.1)


def door(width):
    return [Post(1.3 + 0.3j + side * 1j * (0.6 + width / 2), 0.6) for side in (1, -1)]


@pytest.mark.parametrize(
    "sensors", [on_the_rim(Sonar, -0.6, 0, 0.6, z=0.05), {"eye": OwnJudge(near=0.2)}]
)
def test_a_box_that_the_lidar_misses_is_got_round(sensors):
    world, walls = room(sensors, low_box())
    assert navigate(world, GOAL, walls) < FREE_WAY + 10 and world.least_gap > 0.01


def test_without_the_marks_the_two_deadlock():
    world, walls = room(on_the_rim(Sonar, 0, z=0.05), low_box(0.6))
    assert navigate(world, GOAL, walls, hears_marks=False) is None and not world.touched


def test_a_hole_that_only_cliff_sensors_find_is_got_round():
    def seconds(kind):
        world, walls = room(on_the_rim(kind, -0.7, 0, 0.7, z=0.1, pitch=0.9))
        return navigate(world, GOAL, walls)

    free_way = seconds(Cliff)
    assert free_way + 1 < seconds(OverAHole) < free_way + 10


def test_it_gets_through_a_narrow_door_which_the_sonars_echoes_do_not_close():
    jambs = door(0.3)
    world, walls = room(on_the_rim(Sonar, 0, z=0.05), *jambs)
    assert navigate(world, GOAL, walls + jambs) < FREE_WAY + 10 and not world.touched


def test_an_echo_of_a_jamb_that_the_lidar_shows_holds_no_robot_that_can_pass():
    world, _ = room(on_the_rim(Sonar, 0.6, z=0.05, width=0.9), Post(0.7 + 0.16j, 0.03))
    assert world.drive(8, SPEED).position.real > 1.0 and not world.touched


@pytest.mark.parametrize("bearings", [(0,), (-0.6, 0, 0.6)])
@pytest.mark.parametrize("aside", [0.16, 0.2, 0.3])
def test_what_only_a_sonar_hears_beside_such_a_jamb_still_stops_it(bearings, aside):
    glass = Post(0.7 + 200, 200.0, height=0.1)
    world, _ = room(on_the_rim(Sonar, *bearings, z=0.05), glass, Post(0.72 + aside * 1j, 0.03))
    assert world.drive(8, SPEED).decision.sent.is_zero and world.least_gap > 0.03


def test_at_an_edge_a_driver_may_turn_away_although_it_still_asks_to_inch_forward():
    world = World(on_the_rim(Cliff, -0.7, 0, 0.7, z=0.1, pitch=0.9), edge=0.4, robot=ROBOT)
    assert world.drive(3, 0.2).decision.rule == "drop"
    assert world.drive(2, 0.01, 1.0).yaw > 1.5 and not world.fell


@pytest.mark.parametrize("turn", [-1.0, 1.0])
def test_a_driver_that_has_begun_to_turn_from_an_edge_may_steer_on_away_from_it(turn):
    world = World(on_the_rim(Cliff, -0.7, 0, 0.7, z=0.1, pitch=0.9), edge=0.4, robot=ROBOT)
    world.drive(3, 0.2).drive(0.6, turn=turn).drive(0.3)
    assert world.drive(0.3, SPEED, -turn).decision.sent.is_zero
    assert world.drive(2, SPEED, turn).yaw * turn > 1.5 and not world.fell


def marked(world, marks, seconds, x=0.0, turn=0.0):
    for _ in range(round(seconds / 0.2)):
        points = marks.update(world.drive(0.2, x, turn).agent.arbiter.evidence)
    return world.to_world(points)


def test_a_mark_outlasts_the_arbiters_memory_but_not_for_ever():
    world = World(
        {"eye": OwnJudge(near=0.2)}, [low_box(0.7)], robot=ROBOT, memory={"distance": 0.1}
    )
    marks = CostmapMarks()
    marked(world, marks, 1)
    marked(world, marks, 2, turn=1.5)
    assert np.abs(marked(world, marks, 2, x=0.2) - 0.7).min() < 0.1
    assert not world.agent.arbiter.evidence.hazard_map.hazards
    assert not len(marked(world, marks, KEPT_FOR))


@pytest.mark.parametrize("turn", [-1.0, 1.0])
def test_the_mark_of_a_hole_leaves_room_to_turn_and_does_not_grow_with_the_turn(turn):
    world, _ = room(on_the_rim(OverAHole, -0.7, 0, 0.7, z=0.1, pitch=0.9))
    marks = CostmapMarks()
    before = marked(world, marks, 8, x=SPEED)
    assert (before - world.position).real.min() > ROBOT["radius"] + ROBOT["side_margin"]
    assert marked(world, marks, 1.8, turn=turn) == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("readings", [2, 4])
def test_a_brief_false_echo_leaves_no_mark_for_the_robot_to_stand_before(readings):
    world, marks = World(on_the_rim(Sonar, 0, z=0.05), robot=ROBOT), CostmapMarks()
    marked(world, marks, 1, x=SPEED)
    world.posts.append(Post(world.position + 0.35))
    for _ in range(readings):
        marks.update(world.drive(0.05, SPEED).agent.arbiter.evidence)
    world.posts.clear()
    assert not any(len(marked(world, marks, 0.2, x=SPEED)) for _ in range(6))


@pytest.mark.parametrize("is_in_view", [True, False])
def test_a_mark_leaves_with_its_thing_or_with_a_release(is_in_view):
    world, marks = World({"eye": OwnJudge()}, [low_box(0.8)], robot=ROBOT), CostmapMarks()
    marked(world, marks, 1 if is_in_view else 4, x=0.0 if is_in_view else 0.2)
    assert len(marked(world, marks, 0.4))
    world.posts.clear()
    world.drive(0, 0.2, give=[] if is_in_view else [Release()])
    assert not len(marked(world, marks, 0.6))


def test_a_zone_is_wider_for_the_planner_and_gives_way_only_to_a_robot_inside_it():
    zones = Mask.of([NamedPlace((Pose(x, 0.0),), keep_out=1.0) for x in (0.0, 4.0)])
    planned = PlannerMask(zones, 0.1)
    spots = np.array([0.0, 0.5, 1.03, 1.2, 3.1], complex)
    assert planned.around(Pose(2.0)).holds(spots).tolist() == [True, True, True, False, True]
    assert planned.around(Pose(0.6)).holds(spots).tolist() == [True, False, False, False, True]
    assert planned.around(Pose()).holds(spots).tolist() == [False, False, False, False, True]
    assert planned.around(None) is planned.around(Pose(-9.0))
