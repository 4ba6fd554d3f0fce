import math

import pytest

from system1_agent.arbitration.safety.driver import Driver
from system1_agent.vocabulary import Command, Velocity


def given(velocity, stamp=0.0):
    driver = Driver()
    driver.take(100.0, Command(Velocity(*velocity), stamp), 0.5)
    return driver


@pytest.mark.parametrize(
    ("velocity", "kept"),
    [
        ((0.3, -0.2, -1.0), (0.3, -0.2, -1.0)),
        ((2e-4, -2e-4, 9e5), (2e-4, -2e-4, 9e5)),
        ((9e-5, -9e-5, 0.5), (0, 0, 0.5)),
        ((0.3, 0, -2e-12), (0.3, 0, 0)),
    ],
)
def test_a_command_is_kept_but_for_what_has_died_away(velocity, kept):
    driver = given(velocity)
    assert (driver.velocity, driver.is_absurd, driver.commanded_at) == (Velocity(*kept), False, 100)


@pytest.mark.parametrize("number", [math.nan, math.inf, 1e6, -1e6])
@pytest.mark.parametrize("part", range(3))
def test_an_absurd_number_anywhere_makes_the_whole_command_zero(number, part):
    driver = given([number if each == part else 0.0 for each in range(3)])
    assert driver.is_absurd and driver.velocity.is_zero


@pytest.mark.parametrize(("age", "speed"), [(0.4, 0.3), (0.6, 0.0)])
def test_a_command_older_than_the_timeout_is_dropped(age, speed):
    assert given([0.3], 100 - age).velocity == Velocity(speed)


@pytest.mark.parametrize(
    ("speed", "stamp", "later", "holds"),
    [
        (0.3, 0, 1.9, True),
        (0.3, 0, 2.1, False),
        (0.0, 0, 0.0, False),
        (1e-9, 0, 0.0, False),
        (math.nan, 0, 0.0, True),
        (0.0, 90, 0.0, True),
    ],
)
def test_a_driver_lets_go_by_a_fresh_and_true_zero_or_2_s_of_silence(speed, stamp, later, holds):
    assert given([speed], stamp).holds_the_controls(100 + later) == holds
