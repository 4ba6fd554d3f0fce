import cmath

import numpy as np
import pytest
from support.scene import Scene, fixed, free, obstacle

from system1_agent.arbitration.world.hazards import Stage
from system1_agent.arbitration.world.sonar_update import is_scanned

SILENCE = free(4.0, 0.5)
ALL, LEFT_HALF = free(2.0, 1.0), free(2.0, 0.5, bearing=0.25)
WHOLE_ARC = (-0.25, 0.25)


def echo(distance):
    return obstacle(distance, 0.5)


def span(spots):
    """The least and the greatest bearing; at 1 m an arc has a point every 0.03 rad."""
    bearings = np.angle(list(spots))
    return pytest.approx((bearings.min(), bearings.max()), abs=0.003)


def seen_free(*sectors, by="sonar2"):
    scene = Scene()
    scene.map.ground.add(scene.observe(by, *sectors))
    return scene


def heard_twice(distance=0.5):
    scene = Scene()
    scene.see("sonar", echo(distance), times=2)
    return scene


def drive_at_a_post(scene):
    for step in range(4):
        scene.go(0.02 * step)
        scene.see("sonar", echo(0.5 - 0.02 * step))
    scene.go(0.08)
    scene.see("sonar", SILENCE)


@pytest.mark.parametrize(
    ("sensor", "spot", "confidence", "expected"),
    [
        ("lidar", 1.024, 0.8, True),
        ("lidar", 1.026, 1.0, False),
        ("lidar", 1.0, 0.79, False),
        ("depth", 1.0, 1.0, False),
    ],
)
def test_only_a_lidars_sure_point_on_the_arc_explains_an_echo(sensor, spot, confidence, expected):
    scene = Scene()
    scene.know(sensor, spot, stage=Stage.FOUND, confidence=confidence)
    assert is_scanned(fixed(1.0, 1j), scene.map.table, scene.evidence.settings) == expected


@pytest.mark.parametrize(
    ("by", "sectors", "left"),
    [
        ("sonar2", [LEFT_HALF], (-0.25, -0.015)),
        ("sonar2", [free(2.0, 0.5, bearing=-0.24)], (0.015, 0.25)),  # 5 mm inside is not enough
        ("high_sonar", [LEFT_HALF], WHOLE_ARC),
        ("lidar", [LEFT_HALF], WHOLE_ARC),
        ("sonar2", [LEFT_HALF._replace(distance=1.05)], (-0.25, -0.015)),
        ("sonar2", [LEFT_HALF._replace(distance=1.03)], WHOLE_ARC),
        # All of the arc was seen free, but one end only just.
        ("sonar2", [free(2.0, 1.0, bearing=0.23)], (-0.25, -0.25)),
        # A few far echoes may have been false, if many more readings say less.
        ("sonar2", [ALL] + [LEFT_HALF] * 4, (-0.25, 0.015)),
        ("sonar2", [ALL] + [LEFT_HALF] * 3, WHOLE_ARC),
        ("sonar2", [ALL] * 3 + [LEFT_HALF] * 6, (-0.25, 0.015)),
        ("sonar2", [ALL] * 3 + [LEFT_HALF] * 5, WHOLE_ARC),
        ("sonar2", [ALL] * 4 + [LEFT_HALF] * 9, WHOLE_ARC),
    ],
)
def test_an_arc_is_narrowed_by_what_sonars_at_its_height_saw_free(by, sectors, left):
    scene = seen_free(*sectors, by=by)
    scene.see("sonar", echo(1.0))
    assert span(scene.found()) == left


@pytest.mark.parametrize(("free_to", "left"), [(1.20, (-0.25, -0.015)), (1.18, WHOLE_ARC)])
def test_free_ground_shrinks_by_what_dead_reckoning_may_have_missed(free_to, left):
    scene = seen_free(LEFT_HALF._replace(distance=free_to))
    scene.go(-0.25)
    scene.go(0.0)
    scene.see("sonar", echo(1.0), travel_error=0.3)
    assert span(scene.found()) == left


def test_an_echo_from_ground_that_was_seen_free_counts_but_is_not_remembered():
    scene = seen_free(ALL)
    scene.see("sonar", echo(0.5), times=2)
    assert span(scene.found()) == WHOLE_ARC
    drive_at_a_post(scene)
    assert not scene.confirmed() | scene.remembered()


@pytest.mark.parametrize(("lidar_sees", "count"), [(1j, 2), (0.5, 0)])
def test_a_post_that_slips_out_of_the_beam_is_remembered_unless_a_lidar_sees_it(lidar_sees, count):
    scene = Scene()
    scene.see("lidar", obstacle(lidar_sees, 0.1))
    drive_at_a_post(scene)
    assert len(scene.remembered()) == count


@pytest.mark.parametrize(("yaw", "left"), [(0.6, WHOLE_ARC), (0.25, (-0.25, -0.028))])
def test_the_part_of_an_arc_that_the_beam_turns_away_from_is_remembered(yaw, left):
    scene = heard_twice()
    scene.go(yaw=yaw)
    scene.see("sonar", SILENCE)
    assert span(scene.remembered()) == left


def test_an_arc_is_not_remembered_if_a_lidar_sees_the_thing():
    scene = heard_twice()
    scene.see("lidar", obstacle(0.5, 0.1))
    scene.go(yaw=0.6)
    scene.see("sonar", SILENCE)
    assert not scene.remembered()


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("readings", "is_remembered"),
    [
        ([(0, 0.07, 0.5)], False),
        ([(0, 0.09, 0.5)], True),
        ([(0, 0.03, 0.5), (0, 0.06, 0.5), (0, 0.09, 0.5)], True),
        ([(0.044, 0.09, 0.456)], True),
        ([(0.046, 0.09, 0.454)], False),  # a wide curve
        # A smaller turn serves if the echo ends in the course of it.
        ([(0, 0.05, 0.63)], True),
        ([(0, 0.05, 0.61)], False),
        ([(0, 0.05, 0.5), (0, 0.061, 2.0)], True),
        ([(0, 0.05, 0.5), (0, 0.059, 2.0)], False),
    ],
)
def test_the_beam_has_turned_away_after_a_tight_turn(way, readings, is_remembered):
    scene = heard_twice()
    for spot, yaw, distance in readings:
        scene.go(spot, way * yaw)
        scene.see("sonar", echo(distance))
    assert bool(scene.remembered()) == is_remembered


@pytest.mark.parametrize(
    ("spot", "yaw", "is_renewed"), [(0.039j, 0, False), (0.041j, 0, True), (0, 0.09, True)]
)
def test_an_echo_is_confirmed_anew_once_the_robot_has_moved_on(spot, yaw, is_renewed):
    scene = heard_twice()
    old = scene.found()
    scene.go(spot, yaw)
    scene.see("sonar", echo(0.5))
    assert scene.confirmed() == (scene.found() if is_renewed else old)


@pytest.mark.parametrize("width", [0.5, 0.05])
def test_an_echo_that_has_ended_is_confirmed_no_longer(width):
    scene = Scene()
    scene.see("sonar", obstacle(0.5, width), times=2)
    scene.see("sonar", SILENCE)
    assert not scene.confirmed() | scene.remembered()


@pytest.mark.parametrize(
    ("bearing", "is_cleared"), [(0.24, True), (-0.24, True), (0.27, False), (3.0, False)]
)
def test_silence_clears_what_lies_in_the_beam(bearing, is_cleared):
    scene = Scene()
    scene.know("sonar", cmath.rect(2.0, bearing))
    scene.see("sonar", SILENCE)
    assert bool(scene.remembered()) != is_cleared


BESIDE = cmath.rect(0.5, 0.25) + 0.15j  # outside the beam, and part of the thing that it hears


@pytest.mark.parametrize(
    ("finder", "spot", "has_failed", "then", "is_cleared"),
    [
        ("sonar", BESIDE, False, SILENCE, True),
        ("sonar", BESIDE + 0.02j, False, SILENCE, False),
        ("high_sonar", BESIDE, False, SILENCE, False),
        ("sonar", BESIDE, False, echo(0.5), False),
        ("sonar", BESIDE, True, echo(0.5), True),
        ("sonar", BESIDE, True, SILENCE, False),
    ],
)
def test_the_memory_of_a_thing_goes_when_it_is_taken_away_or_heard_again_after_a_failure(
    finder, spot, has_failed, then, is_cleared
):
    scene = heard_twice()
    scene.know(finder, spot)
    if has_failed:
        scene.map.lose("sonar", scene.pose)
    scene.see("sonar", then)
    assert len(scene.remembered()) == (not is_cleared)
