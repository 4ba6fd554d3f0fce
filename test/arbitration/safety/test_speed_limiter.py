import pytest
from pytest import approx
from support.bench import Bench, echo, view
from support.situations import situation

from system1_agent.arbitration.safety.speed_limiter import SpeedLimiter
from system1_agent.vocabulary import Finding, Odometry, Velocity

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
