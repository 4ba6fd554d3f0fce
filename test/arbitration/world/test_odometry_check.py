import math

import pytest
from pytest import approx

from system1_agent.arbitration.world.odometry_check import OdometryCheck
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Velocity

TICK, NEVER = 0.01, math.inf
REST, AHEAD, BACK = Velocity(), Velocity(0.3), Velocity(-0.3)
LEFT, RIGHT = Velocity(turn=1.0), Velocity(turn=-1.0)


class Base:
    """It answers in 0.1 s, and is given 0.25 s more. It brakes at 0.5 m/s², and 2 rad/s²."""

    def __init__(self, **robot):
        self.robot = RobotSettings(radius=0.25, braking=0.5, **robot)
        self.check, self.now = OdometryCheck(), 100.0

    def run(self, seconds, sent, said):
        """Returns the time after which the odometry was first believed or set aside anew."""
        fault, changed = self.check.fault, NEVER
        for tick in range(round(seconds / TICK)):
            self.now += TICK
            self.check.compare(self.now, said, sent, self.robot)
            if self.check.fault != fault:
                changed = min(changed, tick * TICK)
        return approx(changed, abs=1.5 * TICK)


@pytest.mark.parametrize(
    ("sent", "said", "seconds", "fault"),
    [
        (AHEAD, REST, 0.35, "no motion while the robot is driving"),
        (Velocity(0.05), REST, 0.35, "no motion while the robot is driving"),
        (AHEAD, Velocity(0.008), 0.37, "no motion while the robot is driving"),
        (AHEAD, Velocity(-0.008), 0.37, "no motion while the robot is driving"),
        (AHEAD, Velocity(y=0.1), 0.55, "no motion while the robot is driving"),
        (AHEAD, Velocity(-0.1), 0.55, "motion the other way while the robot is driving"),
        (
            Velocity(y=-0.3),
            Velocity(y=0.1),
            0.55,
            "motion the other way while the robot is driving",
        ),
        (Velocity(turn=0.26), REST, 0.35, "no motion while the robot is turning"),
        (RIGHT, Velocity(turn=-0.02), 0.36, "no motion while the robot is turning"),
        (LEFT, RIGHT, 0.85, "motion the other way while the robot is turning"),
        (RIGHT, LEFT, 0.85, "motion the other way while the robot is turning"),
    ],
)
def test_odometry_is_set_aside_once_the_base_could_have_braked_and_set_off(
    sent, said, seconds, fault
):
    base = Base()
    assert base.run(1, sent, said) == seconds
    assert base.check.fault == f"it shows {fault}"


@pytest.mark.parametrize(
    ("sent", "said", "min_speed"),
    [
        pytest.param(AHEAD, Velocity(0.012), 0, id="slow"),
        pytest.param(Velocity(y=-0.3), Velocity(y=-0.012), 0, id="slow sideways"),
        pytest.param(RIGHT, Velocity(turn=-0.04), 0, id="slow turn"),
        pytest.param(Velocity(0.04), REST, 0, id="too little to drive"),
        pytest.param(Velocity(turn=0.24), REST, 0, id="too little to turn"),
        pytest.param(Velocity(0.02, turn=1.0), REST, 0, id="neither a drive nor a turn"),
        pytest.param(Velocity(0.1), REST, 0.12, id="below min_speed"),
        pytest.param(LEFT, REST, 0.12, id="a turn with a dead band"),
        pytest.param(REST, AHEAD, 0, id="pushed"),
    ],
)
def test_odometry_that_may_be_true_is_believed(sent, said, min_speed):
    base = Base(min_speed=min_speed)
    assert base.run(1, sent, said) == NEVER
    assert not base.check.is_at_odds and not base.check.fault


@pytest.mark.parametrize(
    ("before", "sent", "said", "seconds"),
    [
        pytest.param(AHEAD, AHEAD, REST, 0.12, id="in the middle of a drive"),
        pytest.param(AHEAD, BACK, REST, 0.35, id="setting off the other way"),
        pytest.param(AHEAD, AHEAD, Velocity(-0.1), 0.55, id="bouncing back"),
        pytest.param(AHEAD, LEFT, REST, 0.35, id="beginning to turn"),
    ],
)
def test_only_sudden_rest_in_a_drive_is_doubted_sooner(before, sent, said, seconds):
    base = Base()
    base.run(0.1, before, before)
    assert base.run(1, sent, said) == seconds


@pytest.mark.parametrize(
    ("first", "second", "seconds"),
    [(AHEAD, BACK, 0.35), (LEFT, RIGHT, 0.35), (AHEAD, Velocity(0.2), 0.15), (REST, LEFT, 0.35)],
)
def test_a_command_that_reverses_gives_the_base_its_time_anew(first, second, seconds):
    base = Base()
    base.run(0.2, first, REST)
    assert base.run(1, second, REST) == seconds


def test_a_pause_ends_the_suspicion():
    base = Base()
    base.run(0.3, AHEAD, REST)
    assert base.check.is_at_odds
    base.run(TICK, REST, REST)
    assert not base.check.is_at_odds


@pytest.mark.parametrize(("stalled", "other"), [(AHEAD, LEFT), (LEFT, AHEAD)])
def test_stalled_odometry_is_believed_as_soon_as_it_shows_that_kind_of_motion(stalled, other):
    base = Base()
    base.run(0.5, stalled, REST)
    assert base.run(0.5, other, REST) == NEVER
    assert base.run(0.5, other, other) == NEVER
    assert base.run(0.5, stalled, stalled) == 0


@pytest.mark.parametrize(("sent", "said"), [(REST, REST), (AHEAD, REST)])
def test_odometry_that_ran_backwards_must_agree_for_3_s_without_a_break(sent, said):
    base = Base()
    base.run(1, AHEAD, BACK)
    base.run(2, AHEAD, AHEAD)
    base.run(TICK, sent, said)
    assert base.run(3.5, AHEAD, AHEAD) == 3.0
    assert not base.check.ran_backwards


@pytest.mark.parametrize(
    ("sent", "said", "seen", "is_believed"),
    [
        (AHEAD, REST, REST, True),
        (AHEAD, REST, Velocity(0.09), True),
        (AHEAD, REST, Velocity(0.11), False),
        (AHEAD, REST, Velocity(y=-0.11), False),
        (AHEAD, BACK, BACK, True),
        (AHEAD, BACK, Velocity(-0.11), True),
        (AHEAD, BACK, Velocity(-0.09), False),
        (Velocity(0.13), REST, REST, True),
        (Velocity(0.11), REST, REST, False),  # too slow for scans to tell from rest
        (LEFT, REST, Velocity(turn=0.2), True),
        (LEFT, REST, LEFT, False),
        (LEFT, RIGHT, RIGHT, True),
        (LEFT, RIGHT, LEFT, False),
        (Velocity(turn=0.45), REST, REST, True),
        (Velocity(turn=0.35), REST, REST, False),
        (AHEAD, REST, Velocity(turn=0.3), False),  # dead encoders miss a turn
        (AHEAD, REST, Velocity(turn=-0.3), False),
        (AHEAD, Velocity(turn=-0.3), Velocity(turn=-0.3), True),
    ],
)
def test_a_lidar_that_sees_what_the_odometry_says_clears_it(sent, said, seen, is_believed):
    base = Base()
    base.run(1.2, sent, said)
    assert base.check.fault
    base.check.witness(base.now, said, seen)
    assert (not base.check.fault) == is_believed
    assert not (is_believed and base.check.ran_backwards)


@pytest.mark.parametrize("sent", [AHEAD, LEFT])
def test_a_lidars_word_holds_for_a_third_of_a_second(sent):
    base = Base()
    base.run(0.2, sent, REST)
    base.check.witness(base.now, REST, REST)
    assert base.run(1, sent, REST) == 0.35


def test_a_lidar_that_then_sees_motion_takes_its_word_back():
    base = Base()
    base.run(0.5, AHEAD, REST)
    base.check.witness(base.now, REST, REST)
    base.check.witness(base.now, REST, AHEAD)
    assert base.run(1, AHEAD, REST) == 0
