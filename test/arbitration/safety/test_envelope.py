import cmath
import math
from functools import partial

import numpy as np
import pytest
from support.bench import Bench, echo, floor, wall_at

from system1_agent.arbitration.safety.envelope import AIM, Envelope
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Action, Finding, Odometry, Velocity

BOX = (0.2, 0.12, -0.2, 0.12, -0.2, -0.12, 0.2, -0.12)
LONG = [0.2, 0.15, -0.2, 0.15, -0.2, -0.15, 0.2, -0.15]


def room(point, velocity, **robot):
    return Envelope(RobotSettings(**robot)).room(np.array([point], complex), velocity, 1.0)[0]


@pytest.mark.parametrize(("robot", "front"), [({}, 0.15), ({"footprint": BOX}, 0.2)])
def test_the_margin_applies_along_the_path(robot, front):
    assert room(0.7, Velocity(0.3), **robot) == pytest.approx(0.7 - front - 0.1 - AIM, abs=1e-3)
    assert room(-0.7, Velocity(-0.1), **robot) == pytest.approx(0.7 - front - 0.1 - AIM, abs=1e-3)


def test_the_side_margin_applies_beside_it():
    assert room(0.5 + 0.195j, Velocity(0.3)) == math.inf
    assert room(0.5 + 0.185j, Velocity(0.3)) < 0.5


def test_the_path_bends_with_the_command():
    left = Velocity(0.3, turn=0.6)
    assert room(0.7, left) == math.inf
    assert room(0.5 + 0.5j, left) < 0.6
    assert room(0.5 + 0.5j, Velocity(0.3, turn=-0.6)) == math.inf


def test_turning_on_the_spot_sweeps_corners_but_not_a_circle():
    beside = 0.12 + 0.2j
    assert room(beside, Velocity(turn=1.0), footprint=BOX) <= 0
    assert room(0.3j, Velocity(turn=1.0), footprint=BOX) == math.inf
    assert room(0.151j, Velocity(turn=1.0)) == math.inf


def test_a_notch_in_a_footprint_is_outside_it():
    forks = (0.3, 0.2, -0.2, 0.2, -0.2, -0.2, 0.3, -0.2, 0.3, -0.1, 0.1, -0.1, 0.1, 0.1, 0.3, 0.1)
    footprint = Envelope(RobotSettings(footprint=forks)).footprint
    clearance = footprint.clearance(np.array([0.25, 0.25 + 0.15j, 0]))
    assert clearance == pytest.approx([0.1, -0.05, -0.1])


@pytest.mark.parametrize("odometry", [True, False])
@pytest.mark.parametrize("speed", [0.1, 0.3, 0.5])
def test_it_slows_smoothly_and_ends_at_the_margin_without_chatter(speed, odometry):
    bench = Bench(moves=True, odometry=odometry)
    bench.run(15, x=speed, front=wall_at(1.3))
    speeds = [step.decision.sent.x for step in bench.steps]
    assert speeds[0] == speed
    assert speeds == sorted(speeds, reverse=True)
    assert max(-np.diff(speeds)) < 0.07
    assert 0.1 <= 1.3 - bench.pose.x - 0.15 <= 0.2
    stopped = len(bench.steps)
    for nudge in (0.02, -0.02, 0.03, 0.0):
        bench.run(0.3, front=wall_at(1.3 + nudge))
    assert all(step.decision.sent.is_zero for step in bench.steps[stopped:])


def test_a_stop_is_abrupt_and_the_start_is_ramped():
    bench = Bench()
    bench.run(0.5, x=0.5)
    assert bench.give(bench.judgment("front", **echo(0.1))).sent.is_zero
    bench.run(2, front=echo(0.1))
    speeds = [bench.run(front=echo()).sent.x for _ in range(10)]
    assert speeds == pytest.approx([0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.5])


def test_a_robot_that_is_measured_to_be_faster_brakes_earlier():
    def allowed(measured):
        bench = Bench()
        bench.run(x=0.5, front=echo(0.3))
        return bench.give(Odometry(bench.time, bench.pose, Velocity(measured))).sent.x

    assert allowed(1.0) < allowed(0.0) - 0.1


def test_it_stops_rather_than_command_what_the_motors_cannot_do():
    bench = Bench(moves=True, robot={"min_speed": 0.12, "reaction_time": 0.25})
    bench.run(8, x=0.3, front=wall_at(1.0))
    assert all(not 0 < step.decision.sent.x < 0.12 for step in bench.steps)
    assert 0.1 <= 1.0 - bench.pose.x - 0.15 <= 0.2


def test_an_omnidirectional_robot_slides_along_what_blocks_it():
    bench = Bench(robot={"drive": "omnidirectional"})
    assert bench.run(x=0.2, y=0.05, front=echo(0.1)).sent.is_zero
    assert bench.run(1, x=0.0, y=0.3).sent == Velocity(0.0, pytest.approx(0.1))


@pytest.mark.parametrize("x", [0.0, 0.2])
def test_a_sideways_part_that_is_dropped_is_named(x):
    decision = Bench().run(1, x=x, y=0.2)
    assert decision.sent.y == 0 and "robot.drive is differential" in decision.reason


def test_a_sideways_command_cannot_talk_a_differential_robot_past_an_obstacle():
    assert Bench().run(x=0.1, y=2.0, front=echo(0.1)).sent.is_zero


@pytest.mark.parametrize(
    ("robot", "turn"),
    [
        ({}, 0),
        ({"keep_curvature": False}, 0.4),
        ({"keep_curvature": False, "drive": "car_like"}, 0),
    ],
)
def test_keep_curvature_false_lets_a_blocked_robot_turn(robot, turn):
    decision = Bench(robot=robot).run(0.5, x=0.3, turn=0.4, front=echo(0.08))
    assert decision.sent == Velocity(0.0, 0.0, turn)


@pytest.mark.parametrize(("blind_speed", "speed"), [(0.1, -0.1), (0.25, -0.25), (0, 0)])
def test_a_side_that_nothing_covers_gets_blind_speed(blind_speed, speed):
    decision = Bench(robot={"blind_speed": blind_speed}).run(x=-0.4)
    assert decision.sent.x == pytest.approx(speed)
    assert decision.reason == "no sensor looks that way"


def test_a_failed_sensors_side_is_forbidden_and_the_others_are_not():
    bench = Bench("front", "rear")
    assert bench.run(1, x=-0.05, rear=None).action is Action.STOP
    assert bench.run(1, x=0.3).sent.x == 0.3


def test_coverage_counts_separately_for_drops():
    assert Bench("front", "rear").run(x=-0.3).sent.x == -0.3
    bench = Bench("front", "rear", "cliff", moves=True)
    assert bench.run(x=-0.3).sent.is_zero
    bench.run(2, x=0.3)
    assert bench.run(1, x=-0.3).sent.x == pytest.approx(-0.1)


def test_a_drop_stops_at_once_and_leaves_the_way_back_open():
    bench = Bench("front", "cliff", moves=True)
    bench.run(2, x=0.3)
    assert bench.run(x=0.3, turn=1.0, cliff=floor(Finding.DROP)).sent.is_zero
    assert bench.run(1, x=-0.1).sent.x == -0.1
    assert bench.run(1, x=0.0, turn=1.0).sent.turn == 1.0


def test_old_evidence_is_moved_by_what_the_robot_has_driven_since():
    def allowed(age):
        bench = Bench(moves=True)
        bench.run(1, x=0.5, front=echo())
        bench.run(0.35, front=None)
        return bench.give(bench.judgment("front", captured=bench.time - age, **echo(0.3))).sent.x

    assert allowed(0.0) > 0.4
    assert allowed(0.3) == 0


def doorway(front_authority):
    """Drives at a jamb 0.23 m to the left of the robot's line, which the side sonar hears last."""
    jamb = 1.6 + 0.23j

    def sonar(bearing, bench):
        seen = jamb - bench.pose.x - cmath.rect(0.15, bearing)
        is_heard = abs(cmath.phase(seen) - bearing) < 0.25
        return echo(abs(seen) if is_heard else math.inf, bearing=bearing)

    front = {"front": {"authority": front_authority}}
    bench = Bench("front", "rear", moves=True, sensors=front)
    bench.run(4, x=0.5, front=partial(sonar, 0.0), rear=partial(sonar, 0.45))
    return min(step.decision.sent.x for step in bench.steps)


def test_the_part_of_an_arc_that_another_reading_shows_free_is_not_in_the_way():
    assert doorway("stop") == 0.5
    assert doorway("advise") < 0.5


def test_something_that_steps_into_free_space_is_believed_on_its_whole_arc():
    bench = Bench(moves=True)
    bench.run(2, x=0.4)
    assert bench.run(front=echo(0.12)).sent.is_zero


def test_after_a_false_echo_it_resumes_from_the_speed_that_it_still_has():
    bench = Bench()
    bench.run(1, x=0.5)
    rolling = Odometry(bench.time, bench.pose, Velocity(0.5))
    assert bench.give(rolling, bench.judgment("front", **echo(0.1, 0.6))).sent.x == pytest.approx(
        0.15
    )
    assert bench.give(bench.judgment("front", **echo())).sent.x == pytest.approx(0.45)


@pytest.mark.parametrize(
    ("robot", "turn"),
    [
        ({"radius": 0.25}, 1.0),
        ({"footprint": LONG}, 0.5),
        ({"footprint": LONG, "blind_speed": 0}, 0.0),
        ({"footprint": LONG, "min_speed": 0.078}, 0.8),
    ],
)
def test_corners_swing_into_the_unseen_no_faster_than_the_blind_speed(robot, turn):
    assert Bench(robot=robot).run(2, x=0.0, turn=1.0).sent.turn == pytest.approx(turn)
