import cmath

import pytest
from pytest import approx
from support.bench import Bench, echo, felt, view
from support.situations import BOX, put, saying, situation

from system1_agent.arbitration.safety.speed_limiter import SpeedLimiter
from system1_agent.vocabulary import Finding, Odometry, Override, Velocity

OMNI = {"drive": "omnidirectional"}


def test_after_a_stop_the_speed_rises_at_the_acceleration():
    bench = Bench(robot={"acceleration": 0.4})
    bench.run(0.5, x=0.5, front=echo(0.12))
    speeds = [bench.run(0.25, front=echo()).sent.x for _ in range(5)]
    assert speeds == approx([0.15, 0.25, 0.35, 0.45, 0.5])


def test_top_speed_starts_no_ramp():
    bench = Bench(robot={"acceleration": 0.1, "max_turn_rate": 1.0})
    bench.run(0.5, x=0.04, turn=2.0)
    assert bench.run(x=0.5).sent.x == 0.5


@pytest.mark.parametrize(("says", "speed"), [(echo(0.14, 0.6), 0.4 - 0.05), (echo(0.12), 0.05)])
def test_the_ramp_starts_from_what_the_wheels_still_have_unless_it_stopped(says, speed):
    bench = Bench(robot={"acceleration": 0.2, "braking": 2.0, "reaction_time": 0.05, **OMNI})
    bench.run(x=0.49, y=0.05)
    # 0.4 m/s along the command.
    moving = Velocity(0.49, 0.05).scaled(0.4 / Velocity(0.49, 0.05).speed)
    bench.give(Odometry(bench.time, bench.pose, moving), bench.judgment("front", **says))
    assert bench.run(front=echo()).sent.speed == approx(speed + 0.2 * 0.05)


@pytest.mark.parametrize(("y", "is_held"), [(0.0, True), (0.1, True), (0.4, False)])
def test_only_motion_like_that_which_was_stopped_needs_more_room(y, is_held):
    bench = Bench(robot=OMNI)
    bench.run(x=0.3, y=0.02, front=echo(0.12))
    bench.run(x=0.0)
    assert bench.run(x=0.3, y=y, front=echo(0.16)).sent.is_zero == is_held


def test_slowing_is_no_stop_and_needs_no_more_room():
    bench = Bench()
    bench.run(x=0.5, front=echo(0.2))
    assert bench.run(front=echo(0.16)).sent.x > 0


def test_standing_neither_wipes_a_doubt_nor_starts_one():
    doubt = view(Finding.OBSTACLE, 0.4, 0.6)
    started, kept = Bench("front", "camera"), Bench("front", "camera")
    started.run(1.0, x=0.0, camera=doubt)
    kept.run(x=0.5, camera=doubt)
    kept.run(1.0, x=0.0)
    assert (started.run(x=0.5).rule, kept.run(x=0.5).rule) == ("", "doubt")
    kept.run(x=0.0, camera=view(Finding.OBSTACLE, 0.4, 0.95))
    assert kept.run(x=0.5, camera=doubt).rule != "doubt"


@pytest.mark.parametrize("turn", [0.2, -0.2])
def test_without_keep_curvature_it_brakes_and_keeps_its_whole_turn(turn):
    def sent(**robot):
        return Bench(robot=robot).run(x=0.5, turn=turn, front=echo(0.2)).sent

    kept, free = sent(), sent(keep_curvature=False)
    assert kept.turn / kept.x == approx(turn / 0.5) and kept.x < 0.3
    assert (free.x, free.turn) == approx((kept.x, turn), rel=0.05)
    assert sent(keep_curvature=False, drive="car_like") == kept


@pytest.mark.parametrize(
    ("stopped", "wanted", "is_held"),
    [
        ((0, 0, 0.5), (0, 0, 0.3), True),
        ((0, 0, -0.5), (0, 0, -0.3), True),
        ((0, 0, 0.5), (0, 0, -0.3), False),
        ((0, 0, 0.5), (0.2, 0, 0.3), False),
        ((0.2, 0, 0.5), (0, 0, 0.3), False),
        ((0.2, 0.2, 0), (0.2, 0.2, 0), True),
        ((0.2, 0.2, 0), (0.2, -0.2, 0), False),
    ],
)
def test_a_spin_is_like_a_spin_the_same_way_and_like_no_other_motion(stopped, wanted, is_held):
    limiter = SpeedLimiter(_held=Velocity(*stopped))
    assert limiter._is_held(situation(Bench(), wanted)) == is_held


def turn_left_to_it(hazards, wanted, side):
    """Of the turn, for a robot before hazards 5 cm away. `side` -1 mirrors the scene."""
    s = situation(saying("front", "camera"), (wanted[0], 0, side * wanted[1]))
    for sensor, finding, bearing in hazards:
        put(s, sensor, finding, cmath.rect(0.2, side * bearing))
    allowed = SpeedLimiter().limit(s).allowed
    assert allowed.speed == 0
    return side * allowed.turn


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("bearing", "wanted", "turns"),
    [
        (0.0, (0.085, 1.2), True),  # its centre circles within half its radius
        (0.0, (0.095, 1.2), False),
        (-0.25, (0.3, 0.35), True),
        (-0.25, (0.3, 0.25), False),  # an arc of more than 1 m
        (-0.15, (0.3, 0.35), False),
        (0.25, (0.3, 0.35), False),
        (-2.9, (-0.3, 0.35), False),
    ],
)
def test_at_a_drop_it_may_turn_if_it_all_but_spins_or_steers_away(side, bearing, wanted, turns):
    assert turn_left_to_it([("front", Finding.DROP, bearing)], wanted, side) == wanted[1] * turns


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("hazards", "wanted", "turns"),
    [
        ([("front", -0.85)], (0.3, 0.2), True),
        ([("front", -0.7)], (0.3, 0.2), False),
        ([("front", 0.85)], (0.3, 0.2), False),
        ([("front", 0.0)], (0.05, 1.2), False),
        ([("front", -0.85), ("camera", -0.85)], (0.3, 0.2), False),
    ],
)
def test_at_a_measured_obstacle_it_may_turn_if_half_a_radian_would_free_it(
    side, hazards, wanted, turns
):
    obstacles = [(sensor, Finding.OBSTACLE, bearing) for sensor, bearing in hazards]
    assert turn_left_to_it(obstacles, wanted, side) == wanted[1] * turns


@pytest.mark.parametrize(("room", "turn"), [(0.07, 0.2), (0.04, 0.0)])
def test_a_turn_frees_it_only_if_it_could_set_off_again_after_it(room, turn):
    s = situation(saying("front"), (0.3, 0, 0.2))
    put(s, "front", Finding.OBSTACLE, cmath.rect(0.2, -0.85))
    put(s, "front", Finding.OBSTACLE, cmath.rect(0.28 + room, 0.5))
    assert SpeedLimiter().limit(s).allowed == Velocity(turn=turn)


def test_only_a_hazard_holds_the_robot_and_letting_go_does_not_end_that():
    limiter, bench = SpeedLimiter(), saying("front", "imu")
    for says, speed, is_held in [
        ({"front": echo(0.12)}, 0.3, True),
        ({}, 0.0, True),
        ({"front": echo(0.2)}, 0.3, False),
        ({"imu": felt("tilt")}, 0.3, False),
    ]:
        bench.says.update(says)
        limiter.limit(situation(bench, (speed,)))
        assert limiter.is_held == is_held


def test_a_spin_speeds_up_again_at_the_acceleration_of_its_rim():
    bench = Bench(robot={"acceleration": 0.3})
    assert bench.run(0.05, Override(True), x=0.0, turn=1.5).sent.turn == approx(0.1 / 0.15)
    assert bench.run(0.05, Override(False)).sent.turn == approx(0.115 / 0.15)


def allowed_after(scenes, wanted, **robot):
    """Without `keep_curvature`. Each scene lists the points of an obstacle."""
    limiter = SpeedLimiter()
    for points in scenes:
        s = situation(saying("front", robot={"keep_curvature": False, **robot}), wanted)
        allowed = limiter.limit(put(s, "front", Finding.OBSTACLE, *points)).allowed
    return allowed


@pytest.mark.parametrize("side", [1, -1])
def test_if_the_tighter_arc_is_blocked_it_turns_on_the_spot(side):
    scene = [0.29, 0.1 + 0.195j * side]
    assert allowed_after([scene], (0.5, 0, 0.2 * side)) == Velocity(turn=0.2 * side)


@pytest.mark.parametrize(
    ("first", "wanted", "turn"),
    [([0.145j], (0, 0, 0.2), 0.0), ([0.3], (0.3, 0, 0.2), 0.2), ([], (0, 0, 0.2), 0.2)],
)
def test_a_turn_with_4_cm_of_room_may_begin_unless_it_is_what_was_stopped(first, wanted, turn):
    scenes = [first, [0.3, 0.17j]]
    assert allowed_after(scenes, wanted, footprint=BOX) == Velocity(turn=turn)
