"""Every hold has a way out, and what the robot remembers is true."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from support.bench import Bench, echo, felt, view
from support.flat_world import TICK, Cliff, Create3, Lidar, Post, Sensor, Sonar, World, wall
from support.solids import FAR, Box, Depth, floor_to

from system1_agent.agent import Agent
from system1_agent.vocabulary import (
    Finding,
    Judgment,
    Override,
    Release,
    Sector,
    Sense,
    Status,
)
from system1_agent.vocabulary.remedies import remedy

BUMP, CLIFF, STALL, WHEEL_DROP = 1, 2, 3, 4
CLIFFS = [(CLIFF, f"cliff_{at}_{side}") for at in ("front", "side") for side in ("left", "right")]
BRISK = {"blind_speed": 0.3, "height": 0.3}  # so that no test waits for the creep at the start


@dataclass(kw_only=True)
class Imu(Sensor):
    label: str = "steady"

    def settings(self, name):
        return {"type": "external"}

    def read(self, name, world, stamp):
        return Judgment(name, captured=stamp, valid_for=0.4, **felt(self.label))


@dataclass(kw_only=True)
class Eye(Depth):
    """`flaw` changes its depths in place."""

    x: float = 0.1
    width: int = 80
    height: int = 60
    flaw: object = None

    def reading(self, name, stamp, depths):
        if self.flaw:
            self.flaw(self, depths)
        return super().reading(name, stamp, depths)


def drives_on(world, x=0.3, seconds=3):
    start = world.position
    return abs(world.drive(seconds, x).position - start) > 0.15 and world.decision.sent.x


@pytest.mark.parametrize("cliffs", [CLIFFS[:2], CLIFFS[3:]])
@pytest.mark.parametrize(
    ("x", "turn", "lasts"),
    [(0.3, 0, 0.1), (0.3, 0, 0.3), (0.05, 0, 0.1), (0.2, 1.4, 0.2), (-0.2, 0, 0.2), (0, 1.5, 0.1)],
)
def test_a_black_spot_under_a_create_3_costs_a_moment(cliffs, x, turn, lasts):
    world = World({"lidar": Lidar(period=0.2), "base": (base := Create3())})
    world.drive(1.2, 0.3).drive(0.6 if x >= 0 else 2.0, x, turn)
    base.hazards = cliffs
    world.drive(lasts, x, turn)
    base.hazards = ()
    assert drives_on(world.drive(0.1, x, turn), seconds=1.5)


def test_a_create_3_remembers_an_edge_that_it_has_backed_away_from():
    world = World({"lidar": Lidar(period=0.2), "base": (base := Create3())})
    for x in (0.1,) * 60 + (-0.1,) * 80 + (0.3,) * 80:
        base.hazards = CLIFFS[:2] * (world.position.real > 0.1)
        world.drive(0, x)
    assert world.decision.rule == "drop" and world.position.real < 0.06


@pytest.mark.parametrize("speed", [0.1, 0.5])
def test_a_black_spot_under_a_cliff_sensor_costs_a_moment(speed):
    world = World({"lidar": Lidar(period=0.2), "cliff": Cliff(x=0.1)}).drive(1, speed)
    world.edge = world.position.real + 0.3
    world.drive(0.1, speed).edge = math.inf
    assert drives_on(world, seconds=1.5)


def carried(world, sensors):
    """Up by 0.3 m and down again, each within half a second."""
    for height in np.interp(range(30), [0, 9, 20, 29], [0, 0.3, 0.3, 0]).tolist():
        if eye := sensors.get("eye"):
            eye.boxes = [Box((-FAR, FAR), z=(-1.0, -height))]
        if base := sensors.get("base"):
            wheels = [(base.hanging, "left_wheel"), (base.hanging, "right_wheel")]
            base.hazards = CLIFFS * (height > 0.02) + wheels * (height > 0.04)
        if imu := sensors.get("imu"):
            imu.label = "lifted" if height else "steady"
        world.drive(2 * TICK, 0.3)


@pytest.mark.parametrize("teller", ["imu", STALL, WHEEL_DROP, "depth", "cloud"])
@pytest.mark.parametrize(("before", "size"), [(0.4, 0.03), (3.5, 0.03), (3.5, 0.6)])
def test_a_robot_that_was_carried_forgets_everything_whoever_tells_of_it(teller, before, size):
    sensors = {"eye": Eye(kind="cloud" if teller == "cloud" else "depth")}
    if teller == "imu":
        sensors["imu"] = Imu()
    elif teller in (STALL, WHEEL_DROP):
        sensors["base"] = Create3()
        sensors["base"].hanging = teller
    world = World(sensors, [Post(0.87 + size, size, 0.04)], robot=BRISK).drive(before, 0.3)
    world.posts.clear()
    carried(world, sensors)
    start = world.drive(0.6).position
    assert world.drive(1.5, -0.3).position.real > start.real - 0.1, "it trusts the old floor"
    assert drives_on(world, seconds=2) and world.decision.sent.x == 0.3


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_a_lift_too_brief_to_be_known_as_one_leaves_no_drop(kind):
    world = World({"eye": (eye := Eye(kind=kind))}, robot=BRISK).drive(0.5)
    eye.boxes = [Box((-FAR, FAR), (-FAR, 0.25), (-1, -0.2)), Box((-FAR, FAR), (0.25, FAR), (-1, 0))]
    assert world.drive(0.4).drive(0, 0.3).decision.rule == "drop"
    eye.boxes = [floor_to()]
    assert drives_on(world.drive(0.3), seconds=2)


def ghost(distance, row, column, size=(8, 10)):
    def flaw(eye, depths):
        picture = depths.reshape(eye.height, eye.width)
        picture[row : row + size[0], column : column + size[1]] = distance

    return flaw


@pytest.mark.parametrize(
    ("kind", "frames", "flaw"),
    [
        ("depth", 3, ghost(0.35, 26, 35)),
        ("depth", 3, ghost(0.35, 45, 30)),
        ("depth", 2, ghost(0.2, 10, 45)),
        ("depth", 6, ghost(0.3, 30, 35, (15, 15))),
        ("depth", 3, ghost(0.5, 26, 35)),
        ("cloud", 4, ghost(0.35, 26, 35)),
    ],
)
@pytest.mark.parametrize(
    ("speed", "robot"), [(0, BRISK), (0.3, BRISK), (0.5, {"blind_speed": 0.5})]
)
def test_a_depth_ghost_is_not_remembered(kind, frames, flaw, speed, robot):
    world = World({"eye": (eye := Eye(kind=kind))}, robot=robot).drive(1.5, speed)
    eye.flaw = flaw
    world.drive(0.1 * frames, speed)
    eye.flaw = None
    assert drives_on(world, seconds=2)


@pytest.mark.parametrize("height", [0.05, 0.3, 1.0])
def test_a_thing_that_leaves_while_the_robot_nears_is_not_remembered(height):
    """The camera sees the robot's whole height only from 1 m, and the floor from 0.3 m."""
    eye = Eye(z=0.13, pitch=0.2, boxes=[floor_to(), Box((1.3, 1.5), y=(-0.2, 0.2), z=(0, height))])
    world = World({"eye": eye}, robot={"height": 0.47, "blind_speed": 0.5}).drive(1.8, 0.3)
    assert 0.4 < world.position.real < 0.6
    eye.boxes.pop()
    assert world.drive(4, 0.3).position.real > 1.4


def glare(ahead, length, width):
    """A hole in the floor that lies so far before the camera, wherever that goes."""

    def flaw(eye, depths):
        x, y, up = eye.rays
        down = math.sin(eye.pitch) - up * math.cos(eye.pitch)
        reach = eye.z / np.maximum(down, 1e-6)
        forward = reach * (x * math.cos(eye.pitch) + up * math.sin(eye.pitch))
        depths[(forward > ahead) & (forward < ahead + length) & (abs(reach * y) < width / 2)] = (
            np.nan
        )

    return flaw


@pytest.mark.parametrize(
    "hole", [(0.55, 0.2, 0.15), (0.45, 0.3, 0.3), (0.3, 0.35, 0.2), (0.2, 0.3, 0.2)]
)
@pytest.mark.parametrize(("speed", "turn", "height"), [(0.3, 0.0, 0.3), (0.5, 0.15, 0.6)])
def test_glare_that_slides_over_measured_floor_stops_nothing(hole, speed, turn, height):
    eye = Eye(width=160, height=120)
    world = World({"eye": eye}, robot={"blind_speed": 0.5, "height": height}).drive(1, speed)
    eye.flaw = glare(*hole)
    world.drive(2 / speed, speed, turn)
    assert world.stops == 0 and world.travelled > 1.9


@pytest.mark.parametrize(
    "beyond",
    [[], [Box((1.5, FAR), z=(-1, -0.1))], [Box((1.85, FAR), z=(-1, 0))]],
    ids=["nothing", "a step", "a trench"],
)
def test_glare_hides_no_edge(beyond):
    eye = Eye(width=160, height=120, boxes=[floor_to(1.5), *beyond])
    world = World({"eye": eye}, edge=1.5, robot=BRISK).drive(0.5, 0.3)
    eye.flaw = glare(0.55, 0.2, 0.15)
    assert world.drive(6, 0.3).decision.sent.is_zero and world.position.real < 1.3


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize(("edge", "height"), [(FAR, 0.3), (1.3, 0.3), (1.3, 0.7)])
def test_it_backs_onto_floor_that_it_has_seen_and_no_further(kind, edge, height):
    eye = Eye(kind=kind, boxes=[floor_to(edge)])
    world = World(
        {"eye": eye, "lidar": Lidar(period=0.2)}, edge=edge, robot={**BRISK, "height": height}
    )
    world.drive(2.2, 0.3)
    start = world.drive(0.5).position.real
    world.drive(math.pi / 1.4, turn=1.4).drive(0.5).drive(14, -0.1)
    assert start + 0.3 < world.position.real < start + 1.3 and not world.fell
    assert world.decision.sent.is_zero


@pytest.mark.parametrize(
    ("stall", "runs_on", "odometry"),
    [
        (2, 0.5, "right"),
        (2, 0, "right"),
        (0.7, 0.7, "no twist"),
        (2, 0.5, "absent"),
        (6, 0.5, "right"),
    ],
)
@pytest.mark.parametrize("hazard", ["a step", "a low thing"])
def test_an_arbiter_that_stalls_still_knows_where_a_hazard_is(hazard, stall, runs_on, odometry):
    step, thing = [floor_to(1.2), Box((1.2, FAR), z=(-1, -0.08))], Post(1.23, 0.03, 0.04)
    eye = Eye(boxes=step) if hazard == "a step" else Eye()
    scene = {"edge": 1.2} if hazard == "a step" else {"posts": [thing]}
    world = World({"eye": eye}, odometry=odometry, robot=BRISK, **scene).drive(2.4, 0.3)
    world.stall(stall, runs_on).drive(3, 0.3)
    assert not (world.fell or world.touched) and world.decision.sent.is_zero


@dataclass(kw_only=True)
class FilteredLidar(Lidar):
    blank: float | None = None
    hidden: slice = None

    def read(self, name, world, stamp):
        reading = super().read(name, world, stamp)
        if self.blank is not None:
            reading.ranges[self.hidden] = self.blank
        return reading


@pytest.mark.parametrize("blank", [math.nan, 4.5, 0.0])
@pytest.mark.parametrize("distance", [0.7, 1.8])
def test_a_wall_that_a_filter_hides_stays_on_the_map(blank, distance):
    lidar = FilteredLidar(hidden=slice(90, 270))
    world = World({"lidar": lidar}, [wall(distance, math.pi), wall(2.0)], robot=BRISK).drive(0.5)
    lidar.blank = blank
    assert world.drive(distance / 0.3 + 0.5, -0.5).decision.sent.is_zero and not world.touched


def test_a_wall_that_turns_into_the_masked_half_stays_on_the_map():
    lidar = FilteredLidar(hidden=slice(90, 270), blank=math.nan)
    room = [wall(1.0), wall(2.5, math.pi), wall(2.0, 1.57), wall(2.0, -1.57)]
    world = World({"lidar": lidar}, room, robot=BRISK).drive(0.5).drive(math.pi / 1.4, turn=1.4)
    assert world.drive(4, -0.5).decision.sent.is_zero and not world.touched


def test_the_advice_after_a_bump_frees_the_robot():
    world = World({"lidar": Lidar(period=0.2), "base": (base := Create3())}).drive(1, 0.1)
    base.hazards = [(BUMP, "bump_front_center")]
    world.drive(1.2, 0.1).drive(0.5, -0.1)
    base.hazards = ()
    decision = world.drive(1, -0.1).drive(2, 0.3).decision
    assert decision.sent.is_zero and '"release"' in remedy(decision.rule, decision.hold)
    assert drives_on(world.drive(0, 0.3, give=[Release()]))


@pytest.mark.parametrize(
    ("camera", "told"),
    [
        (view(Finding.OBSTACLE, 0.15), ", camera sees it too"),
        (view(), ", camera sees nothing there"),
        (view(Finding.OBSTACLE, 0.15, 0.55), ""),
        (view(Finding.FREE, 0.15, 0.55, label="unsure"), ""),
        (view(Finding.OBSTACLE, 1.0), ""),
        ({"sense": Sense.VISION, "status": Status.CANNOT_TELL, "label": "dark"}, ""),
    ],
)
def test_a_reason_says_of_a_camera_only_what_it_is_sure_of(camera, told):
    decision = Bench("front", "camera").run(0.2, x=0.3, front=echo(0.12), camera=camera)
    assert decision.reason == f"front sonar 0.12 m{told}"


def test_a_wall_beside_the_glass_does_not_silence_the_camera():
    camera = view()
    wall = Sector(Finding.OBSTACLE, -0.46, 0.1, 0.6, 1.0)
    camera = {**camera, "sectors": (*camera["sectors"], wall)}
    decision = Bench("front", "camera").run(0.2, x=0.3, front=echo(0.12), camera=camera)
    assert decision.reason == "front sonar 0.12 m, camera sees nothing there"


@pytest.mark.parametrize("before", [2.2, 2.7, 4.0])
def test_a_new_arbiter_knows_of_a_low_thing_that_it_cannot_see(before):
    world = World({"eye": Eye()}, [Post(1.2, 0.03, 0.04)], robot=BRISK).drive(before, 0.3)
    handover = world.agent.arbiter.handover()
    world.stall(2.0, 0.4).agent = Agent(world.settings)
    assert world.drive(0, give=[handover]).drive(3, 0.3).decision.sent.is_zero
    assert not world.touched


def test_a_bumper_that_lets_go_as_the_robot_sets_off_backwards_has_still_met_something():
    world = World({"lidar": Lidar(period=0.2), "base": (base := Create3())}).drive(1, 0.3)
    base.hazards = [(BUMP, "bump_front_center")]
    met = world.drive(1.2, 0.3).drive(0.05, -0.1).position.real
    base.hazards = ()
    assert world.drive(0.5, -0.1).drive(1.5, 0.3).position.real < met


@pytest.mark.parametrize("side", [1, -1])
def test_a_low_box_whose_side_slides_out_of_view_is_not_brushed(side):
    beside = Box((0.5, 0.9), sorted((side * 0.19, side * 0.4)), (0, 0.06))
    eye = Eye(x=0.19, z=0.18, pitch=0.36, kind="cloud", boxes=[floor_to(), beside])
    world = World({"eye": eye}, robot={**BRISK, "radius": 0.25}).drive(3, 0.5)
    assert abs(world.position - complex(0.5, side * 0.19)) > 0.25 and world.position.real < 0.5


def test_a_post_that_slides_out_of_view_from_the_start_is_no_ghost():
    eye = Eye(x=0.15, z=0.22, pitch=0.175, angle=1.25, kind="cloud", late=0.0)
    robot = {**BRISK, "radius": 0.226, "height": 0.5}
    world = World({"eye": eye}, [Post(0.4 - 0.19j, 0.02)], odometry="absent", robot=robot)
    assert not world.drive(2.5, 0.3).touched


def test_floor_that_was_seen_outlasts_its_sensors_silence():
    eye, robot = Eye(), {**BRISK, "drive": "omnidirectional"}
    world = World({"eye": eye}, robot=robot).drive(3, 0.5).drive(0.6)
    del world.sensors["eye"]
    world.drive(0.6).sensors["eye"] = eye
    assert world.drive(2.5, y=0.1).position.imag > 0.15


@pytest.mark.parametrize("side", [1, -1])
def test_an_edge_that_a_cliff_sensor_has_swept_is_kept_to_its_end(side):
    cliff = Cliff(x=0.12, z=0.12, pitch=0.57)
    world = World({"cliff": cliff, "lidar": Lidar(period=0.2)}, edge=0.18).drive(0.3)
    world.drive(0.8, turn=1.5 * side).drive(0.5)
    (drop,) = world.agent.arbiter.evidence.hazard_map.hazards
    assert abs(drop.points - complex(0.18, 0.25 * side)).min() < 0.06


def test_a_shelf_that_leaves_the_view_by_its_top_is_remembered():
    eye = Eye(z=0.13, pitch=0.24, angle=1.45, boxes=[floor_to(), Box((1.5, 1.9), z=(0.44, 0.6))])
    world = World({"eye": eye}, robot={"height": 0.47, "blind_speed": 0.5}).drive(4, 0.5)
    assert world.position.real < 1.5 - 0.15 and world.decision.sent.is_zero


def test_a_wall_in_a_sonars_blind_zone_stays_where_it_was_last_heard():
    def heard(bench):
        distance = 0.85 - bench.pose.x
        said = echo(distance if distance > 0.2 else 0.0 if distance > 0.18 else math.inf)
        return {**said, "sectors": (said["sectors"][0]._replace(near=0.2),)}

    bench = Bench(moves=True)
    bench.run(2.5, x=0.3, front=heard)
    while bench.pose.x < 0.68:  # as a robot that is still braking does
        bench.run(0.05, Override(True))
    bench.give(Override(False))
    assert bench.run(3).sent.is_zero and bench.pose.x < 0.8


def test_jogging_before_a_thing_that_is_out_of_view_does_not_wear_it_off_the_map():
    world = World({"lidar": Lidar(least=0.45, period=0.2)}, [Post(0.9, 0.05)], robot=BRISK)
    while world.travelled < 3 and not world.touched:
        world.drive(0.8, -0.3).drive(1.6, 0.3)
    assert not world.touched and world.decision.rule == "obstacle"


@pytest.mark.parametrize("speed", [0.1, 0.2])
def test_a_sonar_follows_someone_slow_and_keeps_no_ghost(speed):
    world = World({"front": Sonar(x=0.15)}, [Post(1.0, 0.12, velocity=speed)])
    assert world.drive(1.4 / speed, 0.3).gap(world.posts[0]) < 0.5 and world.stops <= 2
    world.posts.clear()
    assert drives_on(world, seconds=4)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_a_robot_that_is_carried_off_from_an_edge_forgets_it_and_its_trail(kind):
    eye = Eye(kind=kind, z=0.12, pitch=0.2, boxes=[floor_to(0.8), Box((0.8, FAR), z=(-1, -0.1))])
    world = World({"eye": eye}, robot=BRISK).drive(3.5, 0.3)
    assert world.decision.rule == "drop"
    carried(world, {"eye": eye})
    start = world.drive(0.6).position
    assert world.drive(1.5, -0.3).position.real > start.real - 0.1, "it trusts the old floor"
    assert drives_on(world, seconds=2)
