"""Each command is the time at which it comes, and how far its stamp lies behind that."""

import itertools
import math

import pytest
from pytest import approx

from system1_agent.arbitration.safety.command_age import CommandAge

TIMEOUT = 0.5
PERIOD = 1 / 16


def ages(*commands):
    stamps = CommandAge()
    return [stamps.take(1000 + time, 1000 + time - behind, TIMEOUT) for time, behind in commands]


def stream(start, seconds, *behind):
    times = (start + count * PERIOD for count in range(round(seconds / PERIOD) + 1))
    return list(zip(times, itertools.cycle(behind)))


def dropped_for(before, *behind):
    """The seconds from time zero until a command counts."""
    late = stream(0, 12, *behind)
    found = ages(*before, *late)[len(before) :]
    counted = (time for (time, _), age in zip(late, found, strict=True) if age <= TIMEOUT)
    return next(counted, math.inf)


@pytest.mark.parametrize("clock", [0.0, 40.0, -3.0])
@pytest.mark.parametrize("late", [0.0, 0.3, 0.7])
def test_the_age_is_how_much_later_than_usual_a_command_comes(clock, late):
    assert ages(*stream(-1, 1, clock), (0.1, clock + late))[-1] == approx(late, abs=1e-3)


@pytest.mark.parametrize(
    ("clock", "pause", "behind", "seconds"),
    [
        (0, 0.1, 0.45, 0),
        (0, 0.1, 0.55, 10),
        (0, 0.1, 49.5, 10),
        (0, 0.1, 50.5, 0.5),  # no link keeps a message for so long
        (0, 12.5, 3, 10),
        (0, 13.5, 3, 0.5),  # the pause is 10 s longer than the stall would have been
        (3, 0.1, 6, 10),
        (-2, 2.4, 0, 10),
        (-2, 2.6, 0, 0.5),  # its stamps are right, and no stall explains the pause
        (-2, 4, 0.6, 10),
        (-2, 4, -0.6, 10),
    ],
)
def test_a_steady_delay_counts_after_10_s_or_half_a_second_if_the_sender_may_be_new(
    clock, pause, behind, seconds
):
    assert dropped_for(stream(-pause - 1, 1, clock), behind) == seconds


@pytest.mark.parametrize(("other", "seconds"), [(3, 0.5), (3.2, 0.5), (2.8, 0.5), (3.3, math.inf)])
def test_a_first_senders_delay_must_be_steady_to_a_quarter_of_a_second(other, seconds):
    assert dropped_for([], 3, other) == seconds


def test_a_queue_that_empties_is_never_taken_for_a_clock():
    assert min(ages(*((count / 10, 20 - count) for count in range(19)))) > TIMEOUT


def test_a_stall_earns_no_credit_for_the_next_one():
    assert dropped_for([*stream(-9, 1, 0), (-7.9, 3), *stream(-7.8, 7.5, 0)], 3) == 10


@pytest.mark.parametrize(("drift", "age"), [(0.0019, 0.0), (0.003, 0.1)])
def test_two_clocks_may_part_by_2_ms_a_second(drift, age):
    assert ages(*((time, drift * time) for time in range(0, 101, 2)))[-1] == approx(age, abs=1e-6)


def test_a_long_silence_excuses_no_late_command():
    assert ages((0, 0), (900, 1))[-1] == approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("stamps", "age"),
    [
        ((100, 100, 100), 0),  # it stamps only once
        ((100, 98, 98), 3),
        ((1, 1, 1), 0),  # the same, by another clock
        ((100, 98, 0), 0),
        ((0, 0, 0), 0),
        ((100, 1, 1.5), 100.5),
    ],
)
def test_a_stamp_that_is_zero_or_repeated_does_not_grow_older(stamps, age):
    command = CommandAge()
    for time, stamp in enumerate(stamps, 100):
        command.take(time, stamp, TIMEOUT)
    assert command.age == approx(age, abs=0.01)
