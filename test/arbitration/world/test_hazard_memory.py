import cmath
import math

import pytest
from support.bench import TICK, Bench, bumper, echo, felt, floor, low_object_at, view, wall_at

from system1_agent.vocabulary import Action, Finding, Override, Release, Reset, Sector, Sense

BOX = [0.2, 0.12, -0.2, 0.12, -0.2, -0.12, 0.2, -0.12]


def under_the_cameras_edge(finding=Finding.OBSTACLE, **options):
    """The robot is pushed on until the hazard is out of view, with its sonar hearing nothing."""
    bench = Bench("front", "rear", "camera", "imu", moves=True, **options)
    bench.run(4, x=0.3, camera=low_object_at(0.9, finding))
    assert bench.decision.action is Action.STOP
    bench.run(0.9, Override(True))
    bench.give(Override(False))
    assert 0.02 < 0.9 - bench.pose.x - 0.15 < 0.13
    return bench


@pytest.mark.parametrize("odometry", [True, False])
@pytest.mark.parametrize("finding", [Finding.OBSTACLE, Finding.DROP])
def test_it_outlasts_any_rest_and_a_clear_sonar(finding, odometry):
    bench = under_the_cameras_edge(finding, odometry=odometry)
    decision = bench.run(60)
    assert (decision.action, decision.rule) == (Action.STOP, "camera")
    assert "out of view" in decision.reason


@pytest.mark.parametrize("clear", [Release(), "lifted"])
def test_the_operator_or_a_lift_clears_it(clear):
    bench = under_the_cameras_edge()
    bench.give(bench.judgment("imu", **felt(clear)) if clear == "lifted" else clear)
    assert bench.run(1).sent.x == (0.08 if clear == Release() else 0.3)


@pytest.mark.parametrize(
    ("clear", "stays"), [(Reset(), True), (Release(), True), (Release(drop=True), False)]
)
def test_a_drop_that_the_camera_saw_needs_a_release_that_names_it(clear, stays):
    bench = under_the_cameras_edge(Finding.DROP)
    bench.give(clear)
    assert bench.run(1).sent.is_zero == stays


def test_the_camera_clears_it_by_looking_again():
    bench = under_the_cameras_edge()
    bench.run(4, x=-0.1, camera=view())
    bench.run(3, x=0.3)
    assert bench.pose.x > 0.9


@pytest.mark.parametrize(("distance", "remembered"), [(2.0, True), (0.3, False)])
def test_it_fades_with_distance_travelled(distance, remembered):
    bench = under_the_cameras_edge(memory={"distance": distance})
    for _ in range(20):
        bench.run(0.2, Override(True), x=-0.1, camera=view())
        bench.run(0.2, Override(True), x=0.1)
    bench.give(Override(False))
    assert bench.run(0.5, x=0.3).sent.is_zero == remembered


def test_a_box_that_both_saw_leaves_no_ghost_when_it_is_taken_away():
    bench = Bench("front", "camera", moves=True)
    bench.run(5, x=0.3, front=wall_at(1.0), camera=low_object_at(1.0))
    assert bench.decision.rule == "obstacle"
    assert not bench.cases or bench.cases[0].kind == "stuck"
    assert bench.run(2, front=echo(), camera=view()).sent.x == 0.3


@pytest.mark.parametrize("seconds", [1.5, 2.0, 2.4])
def test_an_echo_that_ends_during_the_approach_holds_until_the_sonar_looks_again(seconds):
    bench = Bench(moves=True)
    bench.run(seconds, x=0.3, front=wall_at(1.0))
    assert "out of view" in bench.run(3, front=echo()).reason
    for turn in (0.5, -0.5, -0.5, 0.5):
        bench.run(1.5, x=0.0, turn=turn)
    assert bench.run(3, x=0.3).sent.x == 0.3


def test_someone_who_walks_ahead_and_then_leaves_is_no_ghost():
    bench = Bench(moves=True)
    bench.run(2, x=0.3, front=lambda bench: echo(0.4 + 0.001 * (len(bench.steps) % 2)))
    assert bench.run(3, front=echo()).sent.x == 0.3


def test_what_turning_took_out_of_the_beam_still_guards_the_corners():
    def post(bench):
        seen = complex(0.24, 0) * complex(math.cos(bench.pose.yaw), -math.sin(bench.pose.yaw)) - 0.1
        return {**echo(abs(seen) if abs(seen.imag) < 0.25 * seen.real else math.inf), "x": 0.1}

    bench = Bench(moves=True, robot={"footprint": BOX, "margin": 0.04, "side_margin": 0.02})
    bench.run(0.3, front=post)
    bench.run(5, x=0.0, turn=0.4)
    assert bench.decision.action is Action.STOP
    assert 0 < bench.pose.yaw < math.atan2(0.12, 0.2)


def test_an_impact_is_remembered_where_no_sensor_sees_anything():
    bench = Bench("front", "imu", moves=True)
    bench.run(1, x=0.3)
    bench.run(0.25, imu=felt("impact"))
    hit_at = bench.pose.x
    bench.run(5, x=-0.1, imu=felt())
    bench.run(5, x=0.3)
    assert bench.decision.rule == "touched"
    assert 0.1 <= hit_at - bench.pose.x <= 0.2
    assert bench.cases[-1].kind == "impact"


def test_a_shove_at_rest_leaves_no_obstacle():
    bench = Bench("front", "imu")
    bench.run(1, x=0.0)
    bench.run(0.25, imu=felt("impact"))
    assert bench.run(2, x=0.3, imu=felt()).sent.x == 0.3


@pytest.mark.parametrize(("backs_off", "speed"), [(0.0, 0.3), (-0.1, 0.0)])
def test_a_bumper_forgets_only_what_let_go_of_it(backs_off, speed):
    bench = Bench("front", "bumper", moves=True)
    bench.run(1, x=0.3)
    bench.run(1.2, bumper=bumper(pressed=True))
    bench.run(0.3, x=backs_off)
    assert bench.run(2, x=0.3, bumper=bumper()).sent.x == speed


def test_a_drop_is_remembered_when_its_sensor_dies():
    bench = Bench("front", "cliff", moves=True, sensors={"cliff": {"required": False}})
    bench.run(0.5, x=0.3, cliff=floor(Finding.DROP))
    assert bench.run(2, cliff=None).sent.is_zero
    bench.run(8, Override(True))
    assert bench.decision.rule == "drop"
    assert bench.pose.x < 0.45 - 0.15 - 0.1


def test_the_operator_releases_a_spot_and_not_the_camera():
    bench = Bench("front", "camera", moves=True)
    bench.run(4, x=0.3, camera=low_object_at(0.9))
    bench.give(Release())
    assert bench.run(6).rule == "released_ground"
    assert bench.pose.x > 0.9
    assert bench.run(15, camera=low_object_at(2.2)).rule == "camera"


def test_a_jump_in_odometry_moves_no_hazard():
    bench = under_the_cameras_edge()
    bench.pose = type(bench.pose)(50.0, -3.0, 2.0)
    assert bench.run(2, camera=view()).rule == "camera"


def test_a_sonar_that_falters_during_the_approach_leaves_no_ghost():
    bench = Bench(moves=True)
    bench.run(1.5, x=0.3, front=wall_at(1.0))
    bench.run(0.6, front=None)
    bench.run(2, front=wall_at(1.0))
    assert bench.run(2, front=echo()).sent.x == 0.3


def post_at(spot):
    def says(bench):
        seen = (spot - complex(bench.pose.x, bench.pose.y)) * cmath.rect(1, -bench.pose.yaw) - 0.15
        return echo(abs(seen)) if abs(cmath.phase(seen)) < 0.25 else echo()

    return says


@pytest.mark.parametrize("aside", [0.11, -0.11])
def test_a_robot_that_steers_remembers_a_post_that_left_its_beam(aside):
    bench, spot = Bench(moves=True, mode="assist"), complex(1.2, aside)
    gaps = []
    while bench.pose.x < 1.6 and len(gaps) < 400:
        bench.run(x=0.2, front=post_at(spot))
        gaps.append(abs(spot - complex(bench.pose.x, bench.pose.y)) - 0.15)
    assert bench.pose.x >= 1.6
    assert min(gaps) > 0.015


@pytest.mark.parametrize(("later", "rule"), [(Finding.FREE, "doubt"), (Finding.OBSTACLE, "camera")])
def test_the_camera_may_take_back_a_hazard_that_it_still_has_in_view(later, rule):
    bench = Bench("front", "camera", robot={"margin": 0.2})
    bench.run(0.5, x=0.3, camera=view(Finding.OBSTACLE, 0.25))
    bench.run(0.1, camera=view(Finding.OBSTACLE, 0.25, 0.6))
    assert bench.decision.rule == "camera"
    assert bench.run(0.35, camera=view(later, 0.25, 0.7)).rule == rule


@pytest.mark.parametrize(("wall", "stays"), [(0.5, False), (math.inf, True)])
def test_a_plain_wall_that_fills_the_picture_leaves_nothing_at_the_lens(wall, stays):
    plain = tuple(Sector(Finding.OBSTACLE, 0.08 * i, 0.08, 0.05, 0.9) for i in range(-2, 3))
    bench = Bench("front", "camera", moves=True)
    bench.run(0.5, front=echo(wall), camera={**view(), "sectors": plain})
    bench.run(1.5, turn=1.0, camera=view())
    hazards = bench.arbiter.evidence.hazard_map.hazards
    assert any(hazard.sensor == "camera" for hazard in hazards) == stays


@pytest.mark.parametrize(("frames", "lasts"), [(1, False), (2, True)])
def test_a_drop_lasts_only_if_the_camera_saw_one_twice_running(frames, lasts):
    bench = Bench("camera")
    for finding in (Finding.OBSTACLE,) * 3 + (Finding.DROP,) * frames + (Finding.OBSTACLE,) * 3:
        bench.run(TICK, camera=view(finding, 0.4))
    assert any(each.may_be_drop for each in bench.arbiter.evidence.hazard_map.hazards) == lasts


def test_a_box_that_the_camera_took_for_a_drop_leaves_no_ghost():
    bench = Bench("front", "camera", moves=True)
    bench.run(3, x=0.3, front=wall_at(0.7))
    bench.run(0.5, camera=view(Finding.DROP, 0.12))
    bench.run(0.1, Override(True), camera=view(Finding.DROP, 0.12))
    bench.run(0.1, camera=view())
    bench.give(Override(False))
    bench.run(0.5)
    assert bench.run(2, front=echo()).sent.x == 0.3


@pytest.mark.parametrize(("beside", "stays"), [(Finding.OBSTACLE, False), (Finding.DROP, True)])
def test_a_low_things_top_is_not_remembered_as_a_drop(beside, stays):
    def depth(*findings, distance):
        bearings = (-0.05, 0.0, 0.05)
        each = zip(findings, bearings, strict=True)
        sectors = tuple(Sector(found, at, 0.05, distance, 1.0, 0.44) for found, at in each)
        return {"sense": Sense.DEPTH, "x": 0.15, "sectors": sectors}

    bench = Bench("depth")
    bench.run(0.3, x=0.3, depth=depth(beside, Finding.DROP, beside, distance=0.44))
    bench.run(0.3, depth=depth(*[Finding.FREE] * 3, distance=2.0))
    hazards = bench.arbiter.evidence.hazard_map.hazards
    assert any(hazard.is_measured_drop for hazard in hazards) == stays


@pytest.mark.parametrize("confidence", [0.6, 0.95])
def test_a_drop_that_is_only_likely_is_remembered_below_the_pictures_edge(confidence):
    def says(bench):
        distance = 1.2 - bench.pose.x - 0.15
        seen = view(Finding.DROP, distance, confidence) if distance >= 0.3 else view()
        return {**seen, "sectors": tuple(each._replace(near=0.3) for each in seen["sectors"])}

    bench = Bench("camera", moves=True)
    decision = bench.run(15, x=0.3, camera=says)
    assert decision.action is Action.STOP and bench.pose.x < 1.2 - 0.15
    assert bench.arbiter.handover().hazards


def test_denying_one_drop_leaves_another_in_memory():
    bench = under_the_cameras_edge(Finding.DROP)
    edge = 0.9 + 0j
    bench.run(3, x=-0.3, camera=view(Finding.OBSTACLE, 0.15, 0.9))  # which hides the edge
    bench.run(0.5, x=0.0, camera=view(Finding.DROP, 0.2))
    bench.give(Release(drop=True))
    hazards = bench.arbiter.evidence.hazard_map.hazards
    assert hazards and all(abs(hazard.points - edge).max() < 0.3 for hazard in hazards)
