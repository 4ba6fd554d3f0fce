"""A robot whose only sensor is a depth camera, in closed loop."""

import pytest
from support.bench import view
from support.flat_world import Post, World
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
