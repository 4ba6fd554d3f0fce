"""A robot whose only sensor is a depth camera, in closed loop."""

import math
from dataclasses import replace

import pytest
from support.bench import view
from support.flat_world import Cliff, Lidar, Post, World
from support.solids import FAR, Box, Depth, floor_to, stairs

from system1_agent.vocabulary import Finding, Judgment, Release

HAZARDS = {
    "small box": [floor_to(), Box((1.5, 1.54), (-0.02, 0.02), (0, 0.04))],
    "low shelf": [floor_to(), Box((1.5, 1.9), z=(0.27, 0.29))],
    "stairs": stairs(1.5),
    "an edge with nothing beyond": [floor_to(1.5)],
}


def robot(boxes, sensors=(), **camera):
    eye = Depth(**{"x": 0.1, "z": 0.15, "pitch": 0.1, "boxes": boxes, **camera})
    return World({"eye": eye, **dict(sensors)}, robot={"height": 0.3})


@pytest.mark.parametrize("hazard", HAZARDS)
@pytest.mark.parametrize(("kind", "speed"), [("depth", 0.5), ("depth", 0.1), ("cloud", 0.3)])
def test_it_stops_and_stays_stopped_once_the_hazard_has_left_the_view(hazard, kind, speed):
    world = robot(HAZARDS[hazard], kind=kind, true_pitch=0.14).drive(4 + 1.3 / speed, speed)
    world.drive(1, 0.0, 0.8).drive(1, 0.0, -0.8).drive(3, speed)
    assert 0.9 < world.position.real < 1.5 - 0.15 - 0.05 and world.decision.sent.is_zero


@pytest.mark.parametrize(
    "thing", [Box((1.2, 1.6), z=(0.36, 0.4)), Box((1.2, 1.8), (-0.4, 0.4), (0, 0.012))]
)
def test_it_drives_under_a_high_shelf_and_over_a_rug(thing):
    world = robot([floor_to(), thing]).drive(8, 0.5)
    assert world.stops == 0 and world.position.real > 2.2


def test_it_goes_on_when_what_stood_close_before_it_has_left():
    world = robot([floor_to()], z=0.25, pitch=0.0, x=0.0)
    world.posts.append(Post(1.5, 0.15))
    assert world.drive(7, 0.5).decision.sent.is_zero
    world.posts.clear()
    assert world.drive(4, 0.5).position.real > 1.6


def test_a_leg_that_comes_and_goes_takes_along_no_toy_in_the_blind_zone():
    world = robot(
        [floor_to(), Box((1.5, 1.56), (-0.03, 0.03), (0, 0.05))], z=0.25, pitch=0.0, x=0.0
    )
    held_at = world.drive(7, 0.5).position.real
    world.posts.append(Post(1.5, 0.06))
    world.drive(1)
    world.posts.clear()
    assert world.drive(1).drive(4, 0.3).position.real < held_at + 0.02 < 1.5 - 0.15


def test_a_black_mat_needs_the_answer_no_drop_and_is_then_crept_over():
    mat = Box((1.2, 1.6), z=(-1, 0.002), is_black=True)
    world = robot([floor_to(), mat]).drive(6, 0.3)
    case = [case for step in world.steps for case in step.cases][-1]
    assert (case.rule, case.drop, case.releasable) == ("unseen_floor", True, False)
    assert world.drive(0, 0.3, give=[Release()]).drive(1, 0.3).decision.sent.is_zero
    world.drive(0, 0.3, give=[Release(drop=True)]).drive(1, 0.3)
    assert world.decision.sent.x == pytest.approx(0.08)
    assert world.drive(9, 0.3).position.real > 1.6


def test_it_reverses_only_over_ground_that_it_has_crossed():
    world = robot([Box((-0.3, FAR), z=(-1, 0))]).drive(4, 0.3).drive(15, -0.3)
    assert -0.05 < world.position.real < 0.2


BLIND = {
    "an Astra": {"z": 0.12, "pitch": 0.0, "least": 0.6},
    "a nearer one": {"z": 0.2, "pitch": 0.35, "least": 0.45},
    "behind a deck": {"x": -0.1, "z": 0.2, "pitch": 0.25, "least": 0.1},
}


@pytest.mark.parametrize("camera", BLIND)
@pytest.mark.parametrize("hazard", [None, "small box", "stairs", "an edge with nothing beyond"])
def test_a_least_range_and_its_own_deck_need_no_setting(camera, hazard):
    deck = Box((-0.1, 0.11), (-0.09, 0.09), (0.0, 0.13)) if "deck" in camera else None
    world = robot(HAZARDS.get(hazard, [floor_to()]), deck=deck, **BLIND[camera]).drive(11, 0.3)
    if hazard:
        assert 0.6 < world.position.real < 1.5 - 0.15 - 0.04 and world.decision.sent.is_zero
    else:
        assert world.position.real > 1.5 and not world.stops


@pytest.mark.parametrize("edge", [0.3, 0.6])
def test_a_stairwell_in_the_blind_zone_is_no_floor(edge):
    world = robot([*stairs(edge), Box((2, 3), z=(-2, 2))], **BLIND["an Astra"]).drive(3, 0.3)
    assert world.position.real < 0.05


class CameraThatSeesARug(Depth):
    def settings(self, name):
        return {"type": "external"}

    def read(self, name, world, stamp):
        distance = 1.3 - world.position.real - 0.15
        fields = view(Finding.OBSTACLE, distance) if 0.15 < distance < 1.2 else view()
        return Judgment(name, captured=stamp, valid_for=0.4, **fields)


@pytest.mark.parametrize("is_black", [False, True])
def test_measured_floor_answers_the_colour_camera(is_black):
    rug = Box((1.3, 1.8), z=(-1, 0.005), is_black=is_black)
    world = robot([floor_to(), rug], {"colour": CameraThatSeesARug()}).drive(6, 0.4)
    assert (world.stops == 0 and world.position.real > 1.6) != is_black


MOUNTS = {
    "low": {},
    "level": {"x": 0.0, "z": 0.25, "pitch": 0.0},
    "steep": {"z": 0.3, "pitch": 0.5},
}


def coarse(boxes, mount, error=0.0, **camera):
    pitch = MOUNTS[mount].get("pitch", 0.1) + error
    return robot(boxes, **MOUNTS[mount], true_pitch=pitch, width=80, height=60, **camera)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize("mount", MOUNTS)
@pytest.mark.parametrize("fall", [0.04, 0.1, 0.2])
@pytest.mark.parametrize(
    ("edge", "yaw", "error"), [(0.2, 0, 0), (0.35, 0.5, 0.04), (0.6, 0, -0.04)]
)
def test_it_goes_down_no_step_wherever_it_starts(kind, mount, fall, edge, yaw, error):
    world = coarse([floor_to(edge), Box((edge, FAR), z=(-1, -fall))], mount, error, kind=kind)
    world.edge, world.yaw = edge, yaw
    assert not world.drive(1 + 6 * edge, 0.3).fell
    assert (world.decision.rule, world.decision.sent.x) == ("drop", 0)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize("mount", MOUNTS)
@pytest.mark.parametrize(
    "boxes",
    [
        [floor_to(0.2), Box((0.2, FAR), z=(-1, 0), slope=-0.1)],
        [floor_to(0.7), Box((0.7, 1.05), z=(-1, 0), slope=-0.12), Box((1.05, FAR), z=(-1, -0.042))],
        [floor_to(0.3), Box((0.3, FAR), z=(-1, -0.015))],
    ],
    ids=["at a crest", "a short ramp", "off a rug"],
)
def test_a_lower_floor_that_it_can_drive_down_to_is_no_drop(kind, mount, boxes):
    world = coarse(boxes, mount, kind=kind)
    while world.position.real < boxes[0].x[1] - 0.05:
        assert not world.drive(0.2, 0.3).stops


@pytest.mark.parametrize(
    ("kind", "z", "pitch", "top", "half_width", "length"),
    [
        ("cloud", 0.15, 0.07, 0.068, 0.16, 0.34),
        ("cloud", 0.27, 0.08, 0.05, 0.25, 0.6),
        ("cloud", 0.34, 0.26, 0.086, 0.25, 2.0),
        ("depth", 0.35, 0.24, 0.045, 2.0, 0.6),
        ("depth", 0.34, 0.07, 0.08, 0.5, 0.15),
    ],
)
def test_the_floor_behind_a_low_thing_is_no_drop(kind, z, pitch, top, half_width, length):
    boxes = [floor_to(), Box((1.0, 1.0 + length), (-half_width, half_width), (0, top))]
    world = robot(boxes, kind=kind, z=z, pitch=pitch, width=80, height=60).drive(6, 0.5)
    assert "drop" not in {each.label for step in world.steps for each in step.judgments}
    assert world.decision.rule == "obstacle" and 0.6 < world.position.real < 0.8


@pytest.mark.parametrize(("width", "angle"), [(64, 1.5), (48, 1.2), (80, 1.9)])
def test_a_coarse_picture_of_plain_floor_has_no_holes(width, angle):
    camera = {"width": width, "height": width * 3 // 4, "angle": angle, "holes": 0}
    world = robot([floor_to()], z=0.26, pitch=0.31, **camera).drive(4, 0.3)
    assert world.stops == 0 and world.decision.sent.x == 0.3


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize("fall", [0.0, 0.1])
def test_a_box_that_hides_the_lower_floor_of_its_lane_hides_no_step(kind, fall):
    box = Box((0.5, 0.8), (-0.2, 0.2), (-fall, 0.1))
    boxes = [floor_to(0.2), Box((0.2, FAR), z=(-1, -fall)), box]
    world = robot(boxes, kind=kind, z=0.2, pitch=0.03, width=80, height=60)
    world.edge = 0.2 if fall else FAR
    assert not world.drive(4, 0.3).fell
    assert world.decision.rule == ("drop" if fall else "obstacle")
    assert (world.position.real > 0.15) == (not fall)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_one_row_of_lower_floor_does_not_pass_for_a_tilted_mount(kind):
    boxes = [floor_to(0.37), Box((0.37, FAR), z=(-1, -0.15))]
    world = robot(boxes, kind=kind, z=0.34, pitch=0.09, width=8, height=8, flying=0, holes=0)
    world.edge = 0.37
    assert not world.drive(4, 0.3).fell and world.decision.rule == "drop"


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize(("height", "pitch"), [(0.47, 0.15), (0.6, 0.1)])
def test_it_remembers_an_overhang_that_leaves_the_view_far_ahead(kind, height, pitch):
    boxes = [floor_to(), Box((2.2, 2.5), z=(height - 0.04, 1))]
    eye = Depth(kind=kind, x=0.1, z=0.13, pitch=pitch, width=80, height=60, boxes=boxes)
    world = World({"eye": eye, "lidar": Lidar()}, robot={"height": height}).drive(6, 0.5)
    assert world.decision.rule == "obstacle" and 1.7 < world.position.real < 2.0


def test_a_cliff_sensor_finds_a_step_of_just_its_drop_depth():
    class AtAStep(Cliff):
        def read(self, name, world, stamp):
            reading = super().read(name, world, stamp)
            return replace(reading, range=min(reading.range, 0.1999 / math.sin(self.pitch)))

    world = World({"lidar": Lidar(), "cliff": AtAStep(x=0.1)}, edge=1.0).drive(6, 0.3)
    assert not world.fell and world.decision.rule == "drop"


class Misnamed(Depth):
    """A cloud whose frame's name gives the wrong axis."""

    along_z, has_own_mount = True, False

    def settings(self, name):
        stated = super().settings(name)
        if self.has_own_mount:  # as tf_static gives it for an optical frame
            stated["mount"] |= {"roll": -math.pi / 2 - self.pitch, "pitch": 0, "yaw": -math.pi / 2}
        return stated

    def reading(self, name, stamp, depths):
        reading = super().reading(name, stamp, depths)
        if not self.along_z:
            return replace(reading, is_optical=True)
        return replace(reading, points=reading.points[:, [1, 2, 0]] * [-1, -1, 1])


@pytest.mark.parametrize("hazard", ["small box", "an edge with nothing beyond"])
@pytest.mark.parametrize(
    ("along_z", "has_own_mount"), [(True, False), (True, True), (False, False)]
)
def test_a_clouds_points_tell_which_axis_looks_ahead(hazard, along_z, has_own_mount):
    eye = Misnamed(kind="cloud", x=0.1, z=0.15, pitch=0.1, boxes=HAZARDS[hazard])
    eye.along_z, eye.has_own_mount = along_z, has_own_mount
    world = World({"eye": eye}, robot={"height": 0.3}).drive(7, 0.5)
    assert world.position == pytest.approx(
        robot(eye.boxes, kind="cloud").drive(7, 0.5).position, abs=0.02
    )
    assert 0.9 < world.position.real < 1.3


@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize(("edge", "far_edge"), [(0.25, 0.55), (0.3, 0.7)])
def test_a_trench_before_the_first_floor_is_a_drop(kind, edge, far_edge):
    boxes = [floor_to(edge), Box((far_edge, FAR), z=(-0.2, 0)), Box((0, 1), z=(-1, -0.2))]
    eye = Depth(kind=kind, x=0.1, width=160, height=120, boxes=boxes)
    world = World({"eye": eye}, edge=edge).drive(0.6, 0.3)
    assert (world.decision.rule, world.position) == ("drop", 0)
