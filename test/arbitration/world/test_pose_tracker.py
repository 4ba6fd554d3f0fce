import math

import pytest
from pytest import approx

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.pose_tracker import PoseTracker
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Odometry, Pose, Velocity, wrap

TICK = 0.01
START = FixedPose(2 + 1j, 2.0)
REST, AHEAD, BACK, LEFT = Velocity(), Velocity(0.4), Velocity(-0.4), Velocity(turn=1.0)


class Base:
    """It answers in 0.1 s, and brakes at 0.5 m/s² and 2 rad/s². Its odometry has its own frame."""

    def __init__(self, *, odometry=True, **robot):
        self.robot = RobotSettings(radius=0.25, braking=0.5, **robot)
        self.now, self.wheels, self.has_odometry = 100.0, FixedPose(5 - 3j, 3.0), odometry
        self.tracker = PoseTracker(self.now)
        self.tracker.fix(self.now, START)
        if odometry:
            self.report(REST)

    def odometry(self, twist, age=0.0):
        at = self.wheels
        pose = Pose(at.position.real, at.position.imag, wrap(at.yaw))
        return Odometry(self.now - age, pose, twist)

    def report(self, twist, shift=0.0, turn=0.0, age=0.0):
        self.wheels = self.wheels.then(FixedPose(shift, turn))
        self.tracker.take(self.odometry(twist, age))

    def wait(self, seconds, sent):
        """One step of the arbiter, in which no odometry comes."""
        self.now += seconds
        self.tracker.advance(self.now, sent, self.robot)

    def run(self, seconds, sent, said=None, gyro=None, tick=TICK):
        for _ in range(round(seconds / tick)):
            self.wait(tick, sent)
            if self.has_odometry:
                self.wheels = self.wheels.after(said or sent, tick)
                self.report(said or sent)
            if gyro is not None:
                self.tracker.take_turn_rate(self.now, gyro)

    def moved(self, ago=0.0):
        """The shift and the turn since the start."""
        return START.to(self.tracker.pose_at(self.now - ago))[:2]


@pytest.mark.parametrize("odometry", [True, False])
@pytest.mark.parametrize(
    ("sent", "shift", "turn", "travelled"),
    [
        (AHEAD, 0.4, 0, 0.4),
        (Velocity(-0.3, 0.4), -0.3 + 0.4j, 0, 0.5),
        (Velocity(y=-0.4), -0.4j, 0, 0.4),
        (Velocity(turn=4.0), 0, 4, 0),
        (Velocity(math.pi / 4, turn=-math.pi / 2), 0.5 - 0.5j, -math.pi / 2, math.pi / 4),
        (Velocity(0.008), 0.008, 0, 0),  # jitter must not wear the memory away
    ],
)
def test_it_follows_a_second_of_motion(sent, shift, turn, travelled, odometry):
    base = Base(odometry=odometry)
    base.run(1, sent)
    assert base.moved() == approx((shift, turn), abs=1e-4)
    assert base.tracker.pose.travelled == approx(travelled, abs=0.01 * bool(travelled) + 1e-9)
    assert base.tracker.measured == odometry


def test_odometry_outranks_the_command():
    base = Base()
    base.run(1, AHEAD, said=Velocity(0.1))
    assert base.moved() == approx((0.1, 0))
    assert base.tracker.velocity == base.tracker.momentum == Velocity(0.1)


@pytest.mark.parametrize(
    ("shift", "turn", "is_followed"),
    [
        (0.29, 0, True),
        (0.31, 0, False),
        (-0.31j, 0, False),
        (0, 0.29, True),
        (0, 0.31, False),
        (0, -0.31, False),
    ],
)
def test_a_jump_of_the_odometry_moves_nothing(shift, turn, is_followed):
    base = Base()
    base.wait(0.2, REST)
    base.report(REST, shift, turn)
    expected = FixedPose(shift, turn) if is_followed else FixedPose()
    assert base.moved() == approx(expected[:2])
    base.run(0.1, AHEAD)
    assert base.moved() == approx(expected.then(FixedPose(0.04))[:2])


@pytest.mark.parametrize(
    ("pose", "twist", "age", "is_taken"),
    [
        (Pose(), AHEAD, 0.49, True),
        (Pose(), AHEAD, 0.51, False),
        (Pose(), AHEAD, -0.01, False),
        (Pose(x=math.nan), AHEAD, 0, False),
        (Pose(y=math.inf), AHEAD, 0, False),
        (Pose(yaw=math.nan), AHEAD, 0, False),
        (Pose(), Velocity(math.nan), 0, False),
        (Pose(), Velocity(30.0, turn=-19.5), 0, True),
        (Pose(), Velocity(30.0, turn=-20.5), 0, False),
    ],
)
def test_odometry_that_is_stale_or_absurd_is_ignored(pose, twist, age, is_taken):
    tracker = PoseTracker(100.0)
    tracker.take(Odometry(100.0 - age, pose, twist))
    assert tracker.reported == (twist if is_taken else None)
    assert tracker.velocity == (twist if is_taken else REST)


def test_odometry_that_is_older_than_the_last_is_ignored():
    base = Base()
    base.report(AHEAD, shift=0.05, age=0.1)
    assert (base.tracker.velocity, base.moved()) == (REST, approx((0, 0)))


def test_late_odometry_is_carried_on_to_the_present():
    base = Base()
    base.wait(0.3, AHEAD)
    base.report(AHEAD, shift=0.04, age=0.2)
    assert base.moved() == approx((0.12, 0))


def test_a_twist_carries_the_robot_on_while_the_pose_is_stuck():
    base = Base()
    base.report(AHEAD)
    for _ in range(5):
        base.wait(0.05, AHEAD)
        base.report(AHEAD)
    assert base.moved() == approx((0.1, 0))


def test_poses_give_the_velocity_if_the_twist_is_empty():
    base = Base()
    for _ in range(3):
        base.wait(0.1, AHEAD)
        base.report(REST, shift=0.03)
    assert base.tracker.reported.x == base.tracker.velocity.x == approx(0.3)


def test_once_odometry_is_silent_for_half_a_second_the_robot_brakes_from_its_last_speed():
    base = Base()
    base.run(0.1, REST, said=AHEAD)
    base.has_odometry = False
    base.run(0.49, REST)
    assert base.tracker.measured and base.tracker.velocity == AHEAD
    base.run(0.21, REST)
    assert not base.tracker.measured and base.tracker.velocity.x == approx(0.3, abs=0.015)


@pytest.mark.parametrize("way", [1, -1, 1j, -0.6 + 0.8j])
@pytest.mark.parametrize(("slower", "further"), [(0.0, 0.04 + 0.16), (0.2, 0.04 + 0.12 + 0.1)])
def test_without_odometry_it_brakes_as_late_and_as_softly_as_promised(way, slower, further):
    base, unit = Base(odometry=False), Velocity(way.real, way.imag)
    base.run(0.5, unit.scaled(0.4))
    base.run(1, unit.scaled(slower))
    assert base.moved() == approx(((0.2 + further) * way, 0), abs=0.008)
    assert base.tracker.velocity == unit.scaled(slower)


@pytest.mark.parametrize(("speed", "shift"), [(0.1, 0.05), (0.099, 0.0)])
def test_a_command_below_min_speed_is_reckoned_to_move_nothing(speed, shift):
    base = Base(odometry=False, min_speed=0.1)
    base.run(0.5, Velocity(speed))
    assert base.moved() == approx((shift, 0))


@pytest.mark.parametrize("side", [1, -1])
def test_without_odometry_a_turn_is_taken_to_die_away_slowly(side):
    base = Base(odometry=False)
    base.run(1, Velocity(0.2, turn=side))
    base.run(0.35, Velocity(0.2))
    assert base.tracker.velocity == Velocity(0.2)
    assert (base.tracker.momentum.x, base.tracker.momentum.turn) == approx(
        (0.2, side * 0.5), abs=0.03
    )


@pytest.mark.parametrize(
    ("really", "is_corrected"), [(0.11, True), (0.09, False), (0.69, True), (0.71, False)]
)
def test_after_a_gap_odometry_corrects_the_reckoning_unless_it_has_jumped(really, is_corrected):
    base = Base()
    base.run(0.5, AHEAD)
    before, base.has_odometry = base.tracker.pose, False
    base.run(1, AHEAD)
    base.report(AHEAD, shift=really)
    reckoned = base.tracker.pose
    assert base.moved() == approx((0.6, 0))
    true = before.then(FixedPose(really))
    assert base.tracker.corrections == [(approx(true), approx(reckoned))] * is_corrected


def test_odometry_that_returns_with_its_old_pose_corrects_nothing():
    base = Base()
    base.has_odometry = False
    base.run(0.6, Velocity(0.1))
    before = base.moved()
    base.report(REST)
    assert base.moved() == approx(before) and not base.tracker.corrections


@pytest.mark.parametrize(("seconds", "is_brief"), [(0.4, True), (4.9, True), (5.4, False)])
def test_a_stall_is_reckoned_as_motion_and_taken_back_if_it_was_under_2_m(seconds, is_brief):
    base = Base()
    base.run(1, AHEAD, tick=0.05)
    base.run(seconds, AHEAD, said=REST, tick=0.05)
    assert base.tracker.reported == REST and not base.tracker.measured
    assert base.tracker.velocity == AHEAD and not base.tracker.corrections
    base.run(0.1, AHEAD, tick=0.05)
    ((true, reckoned),) = base.tracker.corrections
    # It takes 0.2 s to doubt the odometry.
    assert START.to(reckoned).position == approx(0.4 + 0.4 * (seconds - 0.2), abs=0.025)
    assert base.moved()[0] == approx(START.to(reckoned).position + 0.02)
    if is_brief:
        assert START.to(true).position == approx(0.4, abs=0.025)
    else:
        assert true == reckoned._replace(travelled=-math.inf)


def test_odometry_that_ran_backwards_is_set_aside_and_nothing_is_taken_back():
    base = Base()
    base.run(1.5, AHEAD, said=BACK, tick=0.05)
    before, _ = base.moved()
    base.run(0.5, AHEAD, said=BACK, tick=0.05)
    assert base.moved() == approx((before + 0.2, 0))
    base.run(3.2, AHEAD, tick=0.05)
    assert base.tracker.measured and not base.tracker.corrections


@pytest.mark.parametrize(
    ("moving", "sent", "seconds", "furthest"),
    [
        (AHEAD, AHEAD, 0.49, None),
        (AHEAD, AHEAD, 0.51, (0.204, 0)),
        (AHEAD, REST, 1, (0.4, 0)),
        (REST, BACK, 1, (-0.4, 0)),
        (REST, Velocity(turn=-0.5), 1, (0, -0.5)),
        (AHEAD, AHEAD, 60, (1.6, 0)),  # a step of the clock
        (REST, Velocity(0.008), 1, None),
    ],
)
def test_after_the_arbiter_has_stalled_the_robot_may_be_anywhere_on_its_way(
    moving, sent, seconds, furthest
):
    base = Base()
    base.report(moving)
    base.wait(seconds, sent)
    possible = base.tracker.possible
    assert bool(possible) == bool(furthest)
    if furthest:
        assert possible[0] == base.tracker.pose == approx(START)
        assert START.to(possible[-1])[:2] == approx(furthest)


@pytest.mark.parametrize(("odometry", "until"), [(True, 101.5), (False, -math.inf)])
def test_after_a_stall_it_waits_half_a_second_for_odometry_if_it_had_any(odometry, until):
    base = Base(odometry=odometry)
    base.wait(1, AHEAD)
    assert base.tracker.awaits_odometry_until == until


@pytest.mark.parametrize(
    ("really", "is_believed"),
    [(0.3, True), (0.69, True), (0.71, False), (-0.29, True), (-0.31, False), (0.0, False)],
)
def test_odometry_across_a_stall_says_where_the_robot_is_unless_it_has_jumped(really, is_believed):
    base = Base()
    base.wait(1, AHEAD)
    base.report(AHEAD, shift=really)
    assert bool(base.tracker.possible) != is_believed
    assert base.tracker.awaits_odometry_until < base.now
    assert base.moved() == approx((really * is_believed, 0))
    if is_believed:
        assert base.moved(ago=0.25) == approx((really - 0.1, 0))
        assert base.moved(ago=0.9) == approx((really - 0.2, 0))


@pytest.mark.parametrize("ago", [0.0, 0.004, 0.015, 0.333, 3.99])
def test_it_knows_where_it_was_in_the_last_4_s(ago):
    base = Base(odometry=False)
    base.run(5.6, Velocity(0.2, turn=0.1), tick=0.04)
    base.wait(0.01, Velocity(0.2, turn=0.1))
    then, driven = base.tracker.pose_at(base.now - ago), 5.61 - ago
    assert (then.yaw - START.yaw, then.travelled) == approx((0.1 * driven, 0.2 * driven))
    assert then.position == approx(START.along(Velocity(0.2, turn=0.1), driven)[-1][0], abs=1e-4)


def test_it_keeps_4_s_of_its_way_and_never_much_more():
    base = Base(odometry=False)
    base.run(4, AHEAD, tick=0.04)
    for _ in range(50):
        base.run(0.04, AHEAD, tick=0.04)
        now, oldest = base.moved()[0].real, base.moved(ago=60)[0].real
        assert 4 * 0.4 - 1e-9 <= now - oldest < 5 * 0.4
    assert base.moved(ago=-1) == base.moved()


def test_between_two_steps_the_pose_is_the_one_that_was_driven():
    base = Base(odometry=False)
    base.run(0.4, AHEAD, tick=0.04)
    base.run(0.4, Velocity(0.8), tick=0.04)
    assert [base.moved(ago)[0] for ago in (0.42, 0.38)] == approx([0.152, 0.176])


def test_a_fix_moves_the_way_since_then_and_leaves_the_way_before():
    base = Base(odometry=False)
    base.run(1, AHEAD, tick=0.05)
    base.tracker.fix(base.now - 0.525, START.then(FixedPose(1j, math.pi / 2)))
    assert base.moved(ago=0.525) == approx((1j, math.pi / 2))
    assert base.moved() == approx((1.21j, math.pi / 2))
    assert base.moved(ago=0.6) == approx((0.16, 0))
    assert base.tracker.pose.travelled == approx(0.4)


def test_when_the_clock_goes_back_the_robot_stays_where_it_is_and_odometry_starts_afresh():
    base = Base()
    base.run(0.5, AHEAD)
    base.run(0.3, AHEAD, said=REST)
    before, base.now = base.moved(), 50.0
    base.tracker.rewind(base.now)
    assert base.tracker.reported is None and base.moved(ago=1) == base.moved() == before
    base.report(REST)
    assert base.tracker.measured


@pytest.mark.parametrize(
    ("odometry", "sent", "gyro", "turned"),
    [
        (False, LEFT, 0.6, 0.6),
        (False, Velocity(turn=-0.5), -0.8, -0.8),
        (False, AHEAD, 0.2, 0.2),
        pytest.param(False, REST, -0.36, -0.36, id="turned by hand"),
        pytest.param(False, REST, -0.34, 0.0, id="bias"),
        pytest.param(False, LEFT, 0.0, 0.0, id="held"),
        pytest.param(False, LEFT, -0.09, -0.09, id="held, with a bias"),
        pytest.param(False, Velocity(turn=0.5), -0.07, 0.5, id="against the commands"),
        pytest.param(False, LEFT, -1.0, 1.0, id="upside down"),
        pytest.param(False, Velocity(turn=-1.0), 1.0, -1.0, id="upside down, to the right"),
        pytest.param(True, LEFT, 0.6, 1.0, id="odometry"),
    ],
)
def test_without_odometry_a_gyroscope_gives_the_heading(odometry, sent, gyro, turned):
    base = Base(odometry=odometry)
    base.run(1, sent, gyro=gyro, tick=0.04)
    _, before = base.moved()
    base.run(1, sent, gyro=gyro, tick=0.04)
    assert base.moved()[1] - before == approx(turned)


@pytest.mark.parametrize(("at_rest", "bias"), [(2.0, 0.1), (0.02, 0.01)])
def test_a_gyroscopes_bias_is_learnt_at_rest_and_not_from_one_reading(at_rest, bias):
    base = Base(odometry=False)
    base.run(at_rest, REST, gyro=0.1, tick=0.02)
    base.run(1, LEFT, gyro=0.6, tick=0.02)
    assert base.moved()[1] == approx(0.6 - bias, abs=1e-3)


def test_for_a_second_after_a_turn_a_slow_rate_is_still_motion():
    base = Base(odometry=False)
    base.run(0.2, LEFT, gyro=1.0)
    base.run(1.5, REST, gyro=0.2)
    assert base.moved()[1] == approx(0.2 + 0.2, abs=0.005)


@pytest.mark.parametrize(("gap", "turned"), [(0.48, 0.24), (0.52, 0.52)])
def test_a_gyroscope_says_nothing_of_a_long_gap_in_its_readings(gap, turned):
    base = Base(odometry=False)
    base.tracker.take_turn_rate(base.now, 0.5)
    base.run(gap, LEFT, tick=0.04)
    base.tracker.take_turn_rate(base.now, 0.5)
    assert base.moved()[1] == approx(turned)
