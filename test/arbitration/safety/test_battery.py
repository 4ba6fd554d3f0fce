"""By default the battery is low at 20%, and critical at 15%."""

import math

import numpy as np
import pytest
from pytest import approx

from system1_agent.arbitration.safety.battery import BatteryLevel
from system1_agent.settings.rules import BatterySettings
from system1_agent.vocabulary import Battery

LIMITS = BatterySettings()


def after(*readings):
    """The level and the events, once each reading has lasted for longer than a sag."""
    battery, events = BatteryLevel(), []
    for number, reading in enumerate(readings):
        given = reading if isinstance(reading, Battery) else Battery(reading)
        for time in (0, 4):
            events += battery.take(100 + 5 * number + time, given, LIMITS)
    return battery, events


def charging(level):
    return Battery(level, charging=True)


@pytest.mark.parametrize(
    ("readings", "level"),
    [
        ([0.5], 0.5),
        ([50], 0.5),
        ([1.2], 1.2),
        ([2], 0.02),
        ([150], 1.5),
        ([50, 1], 0.01),  # a driver keeps its scale
        ([0.5, 0], 0),
        ([0], None),
        ([150.5], None),
        ([-0.1], None),
        ([math.nan], None),
        ([Battery(0.5, present=False)], None),
    ],
)
def test_it_reads_shares_and_percent_and_ignores_what_is_neither(readings, level):
    assert after(*readings)[0].level == level


@pytest.mark.parametrize(
    ("readings", "is_low", "is_critical"),
    [
        ([0.201], False, False),
        ([float(np.float32(0.2))], True, False),
        ([0.151], True, False),
        ([0.15], True, True),
        ([0.2, 0.229], True, False),
        ([0.2, 0.231], False, False),
        ([0.15, 0.179], True, True),
        ([0.15, 0.181], True, False),
    ],
)
def test_it_is_low_at_the_limit_and_until_it_is_3_points_above_it(readings, is_low, is_critical):
    battery, _ = after(*readings)
    assert (battery.is_low, battery.is_critical) == (is_low, is_critical)


def test_each_limit_is_told_once():
    assert after(0.21, 0.19, 0.21, 0.19, 0.17, 0.15, 0.1)[1] == [
        ("return_to_dock", "the battery is at 19%"),
        ("battery_critical", "the battery is at 15%"),
    ]


@pytest.mark.parametrize(("lasted", "level"), [(0.0, 0.47), (2.9, 0.47), (3.1, 0.1), (-5.0, 0.1)])
def test_a_sudden_fall_is_believed_after_3_s_or_if_the_clock_goes_back(lasted, level):
    battery = BatteryLevel()
    for time, reading in (99, 0.5), (100, 0.1), (100 + lasted, 0.1):
        list(battery.take(time, Battery(reading), LIMITS))
    assert battery.level == approx(level)


@pytest.mark.parametrize(
    ("readings", "is_low", "is_critical"),
    [
        ([0.5, charging(0.1)], False, False),
        ([0.18, charging(0.1)], True, False),
        ([0.1, charging(0.1)], True, True),
        ([0.1, charging(0.5)], False, False),
        ([charging(0.5), 0.5, charging(0.1)], False, False),
        ([charging(0.17), charging(0.145)], False, False),
        ([charging(0.17), charging(0.135)], True, True),
    ],
)
def test_it_does_not_become_low_while_it_charges_unless_it_falls(readings, is_low, is_critical):
    battery, _ = after(*readings)
    assert (battery.is_low, battery.is_critical) == (is_low, is_critical)
