"""The envelope's numbers, held against physics that is worked out here in another way."""

import math

import numpy as np
import pytest
from pytest import approx

from system1_agent.arbitration.safety.envelope import FEW_POINTS, Envelope
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Velocity

# With one decision's period it answers after 0.25 s.
ROBOT = {"radius": 0.2, "braking": 0.8, "reaction_time": 0.2, "speed_error": 0.25}
BOX = (0.3, 0.1, -0.2, 0.1, -0.2, -0.15, 0.3, -0.15)
ENVELOPE = Envelope(RobotSettings(**ROBOT))


def rolled(speed):
    """By small steps of time, with motors that answer late."""
    times = np.arange(0, 5, 1e-4)
    return (speed - 0.8 * (times - 0.25).clip(0)).clip(0).sum() * 1e-4


@pytest.mark.parametrize("speed", [0.0, 0.1, 0.7])
def test_the_allowed_speed_stops_just_within_the_room(speed):
    assert ENVELOPE.stopping_distance(speed) == approx(rolled(speed), abs=2e-4)
    assert ENVELOPE.speed_within(rolled(speed), speed, measured=True) == approx(speed, abs=1e-3)
    assert ENVELOPE.speed_within(-0.1, speed, measured=True) == approx(0.0)


def test_without_odometry_it_allows_for_being_faster_and_further_on():
    unseen_travel = 0.25 * 0.4 * 0.2  # the error, over a reading's age
    allowed = ENVELOPE.speed_within(rolled(0.5) + unseen_travel, 0.4, measured=False)
    assert allowed == approx(0.5 / 1.25, abs=1e-3)


@pytest.mark.parametrize(("measured", "error"), [(True, 1.0), (False, 1.25)])
def test_a_robot_that_is_too_fast_is_commanded_lower_by_half_the_excess(measured, error):
    excess = 0.8 * error - 0.5 - 0.8 * 0.05
    room = rolled(0.5) + (error - 1) * 0.8 * 0.2
    allowed = ENVELOPE.speed_within(room, 0.8, measured=measured)
    assert allowed == approx((0.5 - excess / 2) / error, abs=1e-3)


def test_what_follows_from_the_robot_file():
    slow = Envelope(RobotSettings(radius=0.2, min_speed=0.13, margin=0.02, wheel_reach=0.17))
    assert (slow.least_speed, slow.least_turn_rate) == approx((0.13, 1.0))
    assert (slow.side_margin, slow.wheel_reach, ENVELOPE.wheel_reach) == approx((0.02, 0.17, 0.1))


def turned(rate):
    """Its wheels, 0.2 m from the centre, brake as any other."""
    return math.copysign(rolled(abs(rate) * 0.2) / 0.2, rate)


@pytest.mark.parametrize(
    ("moving", "wanted", "drift"),
    [
        ((0.3, 0.15, 0.6), (0.4, 0.2, 0.8), (0, 0, 0)),
        ((0, 0, 0.6), (0, 0, 1.2), (0, 0, 0)),
        ((0.3, 0, 0), (-0.2, 0, 0), (rolled(0.3), 0, 0)),
        ((0.3, 0.2, 0), (0.4, 0, 0), (0, rolled(0.2), 0)),
        ((0.3, 0, -1.0), (0.4, 0, 0), (0, 0, turned(-1.0))),
        ((0, 0, 1.0), (0, 0, 0), (0, 0, turned(1.0))),
        ((0, 0, 1.0), (0, 0, -0.5), (0, 0, turned(1.0))),
        ((0.3, 0, 0), (0.01, 0, 1.0), (0, 0, turned(-1.5))),
        ((0.3, 0, 0), (0.01, 0, -1.0), (0, 0, turned(1.5))),
    ],
)
def test_the_motion_that_the_command_does_not_continue_rolls_out(moving, wanted, drift):
    found = ENVELOPE.drift(Velocity(*moving), Velocity(*wanted))
    assert (found.x, found.y, found.turn) == approx(drift, abs=1e-3)


def room_by_driving(envelope, points, velocity, horizon):
    """Moves the points past the robot half a millimetre at a time."""
    body, step, lead = envelope.footprint, 0.0005, 0.10 + 0.03 - 0.04
    moment = velocity.scaled(step / body.sweep_speed(velocity))
    half_turn, seen = np.exp(-0.5j * moment.turn), [points]
    for _ in range(round((horizon + lead) / step)):
        seen.append((seen[-1] * half_turn - complex(moment.x, moment.y)) * half_turn)
    clearance = body.clearance(np.array(seen))
    too_close = clearance < np.minimum(clearance[0] - 0.0005, 0.04)
    # A point that the robot first draws away from gets no margin along the path.
    room = too_close.argmax(axis=0) * step - lead * (clearance[4] <= clearance[0])
    return np.where(too_close.any(axis=0), room, np.inf)


@pytest.mark.parametrize("footprint", [(), BOX], ids=["round", "box"])
@pytest.mark.parametrize("horizon", [0.05, 1.2])
@pytest.mark.parametrize(
    "velocity", [(0.4, 0, 0), (-0.3, 0.2, 0), (0.3, 0, 0.9), (0.2, 0.1, -1.4), (0.1, 0, -1.4)]
)
def test_the_room_is_how_far_it_can_drive(footprint, horizon, velocity):
    envelope, velocity = Envelope(RobotSettings(**ROBOT, footprint=footprint)), Velocity(*velocity)
    random = np.random.default_rng(0)
    rim = envelope.footprint.rim(random.uniform(-math.pi, math.pi, 2 * FEW_POINTS))
    points = rim * (1 + np.geomspace(0.02, 9, len(rim)))
    true = room_by_driving(envelope, points, velocity, horizon)
    at_once = envelope.room(points, velocity, horizon)
    in_fours = [envelope.room(few, velocity, horizon) for few in points.reshape(-1, 4)]
    assert np.isfinite(true).sum() > 10
    for found in (at_once, np.concatenate(in_fours)):
        # The rest are points that the outline only grazes between two steps of the sweep.
        assert np.isclose(found, true, atol=0.006).mean() >= 0.975
