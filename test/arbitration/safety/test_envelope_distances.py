"""The envelope's own arithmetic, on cases that can be worked out on paper."""

import cmath
import math

import numpy as np
import pytest
from pytest import approx

from system1_agent.arbitration.safety.envelope import FEW_POINTS, Envelope
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Velocity

# It goes on for 0.25 s, and then brakes at 2 m/s², which at its rim is 10 rad/s².
BRISK = Envelope(RobotSettings(radius=0.2, braking=2.0, reaction_time=0.2, speed_error=0.25))
# Both come no nearer than 4 cm to anything, and stop 9 cm before that.
ROUND = Envelope(RobotSettings(radius=0.16))
BOX = Envelope(RobotSettings(footprint=(0.4, 0.3, -0.2, 0.3, -0.2, -0.3, 0.4, -0.3)))
AHEAD, NEVER = Velocity(0.3), math.inf
few_or_many = pytest.mark.parametrize("count", [1, FEW_POINTS + 1])


def room(envelope, point, velocity, horizon=2.0, side=None, count=1):
    """Of one point, among others that are out of reach."""
    far, *rooms = envelope.room(np.array([50j, *[point] * count]), velocity, horizon, side)
    assert far == NEVER
    return rooms[0]


def test_the_manuals_example():
    envelope = Envelope(RobotSettings())
    assert room(envelope, 0.15 + 0.25, AHEAD) == approx(0.12)
    assert envelope.speed_within(0.12, 0.0, measured=True) == approx(0.36, abs=0.005)


@pytest.mark.parametrize(("speed", "distance"), [(0, 0), (0.6, 0.15 + 0.09), (3, 0.75 + 2.25)])
def test_the_allowed_speed_is_the_one_whose_stopping_distance_is_the_room(speed, distance):
    assert BRISK.stopping_distance(speed) == approx(distance)
    assert BRISK.speed_within(distance, speed, measured=True) == approx(speed)


@pytest.mark.parametrize(
    ("left", "moving_at", "measured", "allowed"),
    [
        pytest.param(-0.5, 0.0, True, 0.0, id="too close already"),
        pytest.param(0.24, 0.7, True, 0.6, id="as much too fast as one decision takes off"),
        pytest.param(0.24, 0.9, True, 0.5, id="half of a further excess is taken off"),
        pytest.param(0.24, 3.0, True, 0.0, id="never backwards"),
        pytest.param(0.24, 0.0, False, 0.48, id="it may be a quarter faster"),
        pytest.param(0.26, 0.4, False, 0.48, id="and 2 cm further"),
        pytest.param(0.28, 0.8, False, 0.36, id="and too fast"),
    ],
)
def test_a_robot_that_is_or_may_be_too_fast_is_allowed_less(left, moving_at, measured, allowed):
    assert BRISK.speed_within(left, moving_at, measured=measured) == approx(allowed)


@pytest.mark.parametrize(
    ("moving", "wanted", "drift"),
    [
        pytest.param((0.6, 0.3, 0.9), (0.2, 0.1, 0.3), (0, 0, 0), id="the same arc"),
        pytest.param((0, 0, -1.2), (0, 0, -0.4), (0, 0, 0), id="the same spin"),
        pytest.param((0.6, 0, 0), (-0.3, 0, 0), (0.24, 0, 0), id="reversing"),
        pytest.param((0.2, -0.6, 0), (0.3, 0, 0), (0, -0.24, 0), id="sliding"),
        pytest.param((0.6, 0, 0), (0, 0, 1), (0.24, 0, 0), id="rolling into a spin"),
        pytest.param((0.3, 0, 2), (0.3, 0, 0), (0, 0, 0.5 + 0.2), id="leaving a curve"),
        pytest.param((0.6, 0, 0), (0.3, 0, 0.5), (0, 0, -0.25 - 0.05), id="entering a curve"),
        pytest.param((0, 0, -1), (0, 0, 1), (0, 0, -0.25 - 0.05), id="spinning the other way"),
        pytest.param((0.6, 0, 2), (0, 0, 0), (0.24, 0, 0.7), id="stopping"),
        pytest.param((0.6, 0, 0), (0.01, 0, 1), (0, 0, -0.4875), id="at most max_turn_rate"),
        pytest.param((0.6, 0, 0), (0.01, 0, -1), (0, 0, 0.4875), id="and to the right"),
    ],
)
def test_motion_off_the_wanted_path_goes_on_until_it_is_braked(moving, wanted, drift):
    found = BRISK.drift(Velocity(*moving), Velocity(*wanted))
    assert (found.x, found.y, found.turn) == approx(drift)


@pytest.mark.parametrize(
    ("robot", "name", "value"),
    [
        ({}, "least_speed", 0.03),
        ({"min_speed": 0.13}, "least_speed", 0.13),
        ({"min_speed": 0.13, "radius": 0.4}, "least_turn_rate", 0.5),  # wheels 0.26 m out
        ({"radius": 0.4}, "wheel_reach", 0.2),
        ({"wheel_reach": 0.0}, "wheel_reach", 0.0),
        ({"margin": 0.02}, "side_margin", 0.02),
    ],
)
def test_what_follows_from_the_robot_file(robot, name, value):
    assert getattr(Envelope(RobotSettings(**robot)), name) == approx(value)


@few_or_many
@pytest.mark.parametrize("way", [1, -1, 0.6 - 0.8j])
@pytest.mark.parametrize(
    ("point", "expected"),
    [
        (1.0, 0.8 - 0.09),
        (1 - 0.12j, 0.84 - 0.09),
        (1 + 0.201j, NEVER),
        (1 - 0.201j, NEVER),
        (-0.3, NEVER),
        (2.28, 1.99),
        (2.30, NEVER),  # beyond the horizon
        (2.24 + 0.12j, 1.99),
        (2.26 + 0.12j, NEVER),
        # Within the side margin, only coming nearer is forbidden.
        (0.18, -0.09),
        (-0.18, NEVER),
        (0.18j, NEVER),
        (0.005 + 0.18j, NEVER),
    ],
)
def test_the_room_on_a_straight_path(point, expected, way, count):
    velocity = Velocity(way.real, way.imag).scaled(0.3)
    assert room(ROUND, point * way, velocity, count=count) == approx(expected, abs=1e-3)


@few_or_many
@pytest.mark.parametrize(("side", "speed"), [(1, 0.3), (-1, 2.0)])
@pytest.mark.parametrize(
    ("radius", "from_centre", "degrees", "expected"),
    [
        # A chord of 0.2 m spans 60° of a circle of that radius.
        (0.2, 0.2, 150, 0.2 * math.radians(90) - 0.09),
        (0.2, 0.2, 179, 0.2 * math.radians(119) - 0.09),
        # It first draws away from these, so the margin ahead is not kept.
        (0.2, 0.2, 181, 0.2 * math.radians(121)),
        (0.2, 0.2, 270, 0.2 * math.radians(210)),
        # A right triangle, with sides of 0.48, 0.2 and 0.52 m.
        (0.48, 0.52, 90, 0.48 * math.atan2(0.48, 0.2) - 0.09),
        (0.48, 0.685, 90, NEVER),
        (0.48, 0.275, 90, NEVER),
        (0.48, 0.0, 0, NEVER),
    ],
)
def test_the_room_on_an_arc(radius, from_centre, degrees, expected, side, speed, count):
    point = 1j * radius + cmath.rect(from_centre, math.radians(degrees - 90))
    point, velocity = (
        complex(point.real, side * point.imag),
        Velocity(speed, 0, side * speed / radius),
    )
    assert room(ROUND, point, velocity, count=count) == approx(expected, abs=1e-3)


@few_or_many
def test_what_it_would_only_brush_in_the_next_centimetres_stops_it(count):
    assert room(ROUND, 0.035 + 0.198j, AHEAD, count=count) < 0


@pytest.mark.parametrize("velocity", [Velocity(), Velocity(turn=1.0)])
def test_a_circle_that_stays_on_its_spot_meets_nothing(velocity):
    assert room(ROUND, 0.17, velocity) == NEVER


@pytest.mark.parametrize(("turn", "degrees"), [(2.0, 30), (-2.0, 30), (0.5, 15)])
def test_a_spinning_box_has_the_room_that_its_furthest_corner_travels(turn, degrees):
    """The point ends 4 cm beside the flank, and the corner is 0.5 m out."""
    point = complex(0.25, math.copysign(0.34, turn)) * cmath.rect(
        1, math.copysign(math.radians(degrees), turn)
    )
    expected = 0.5 * math.radians(degrees) - 0.09
    assert room(BOX, point, Velocity(turn=turn)) == approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("point", "expected"), [(0.7, 0.17), (0.7 + 0.3j, 0.17), (0.7 + 0.345j, NEVER), (2.6, NEVER)]
)
def test_a_box_keeps_its_margins_from_its_edges(point, expected):
    assert room(BOX, point, AHEAD) == approx(expected)


@pytest.mark.parametrize(
    ("cosine", "margin"), [(1.0, 0.09), (0.85, 0.09), (0.4, 0.09 / 4), (0.2, 0.09 / 16)]
)
def test_creeping_past_keeps_the_margin_ahead_only_from_what_is_met_squarely(cosine, margin):
    touched = cmath.rect(0.2, math.acos(cosine))
    assert room(ROUND, 0.5 + touched, AHEAD, side=0.04) == approx(0.5 - margin, abs=0.003)


@pytest.mark.parametrize(("point", "expected"), [(1.0, 0.71), (1 + 0.172j, NEVER)])
def test_a_narrower_side_margin_leaves_the_margin_ahead_as_it_is(point, expected):
    assert room(ROUND, point, AHEAD, side=0.01) == approx(expected)
