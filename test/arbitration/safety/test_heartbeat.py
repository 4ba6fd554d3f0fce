import math

import pytest
from pytest import approx

from system1_agent.arbitration.safety.heartbeat import Heartbeat


def beating(period, beats, heart=None, last=100.0):
    heart = heart or Heartbeat()
    for before in reversed(range(beats)):
        heart.beat(last - before * period, is_repeat=True)
    return heart


def patience(heart, timeout=0.0, last=100.0):
    """The silence after which it is dead, to 0.05 s."""
    silences = (count / 20 for count in range(200))
    return next((s for s in silences if heart.is_dead(last + s + 0.01, timeout)), math.inf)


@pytest.mark.parametrize(
    ("period", "beats", "silence"),
    [
        (0.5, 6, 1.5),
        (0.5, 5, math.inf),
        (0.1, 12, 1.0),
        (0.1, 10, math.inf),
        (2.4, 6, 7.2),
        (2.6, 20, math.inf),
    ],
)
def test_a_steady_beat_may_miss_three_periods_and_at_least_a_second(period, beats, silence):
    assert patience(beating(period, beats)) == approx(silence)


@pytest.mark.parametrize(("beats", "silence"), [(5, math.inf), (6, 1.5)])
def test_a_beat_that_is_heard_twice_counts_once(beats, silence):
    heart = Heartbeat()
    for before in reversed(range(beats)):
        beating(0.005, 2, heart, last=100.005 - 0.5 * before)
    assert patience(heart) == approx(silence)


def test_a_beat_that_is_as_quick_as_its_copies_is_still_learnt():
    assert patience(beating(0.004, 300)) == approx(1.0)


def test_a_change_of_the_button_is_no_beat():
    heart = beating(0.5, 5, last=99.5)
    heart.beat(100.0, is_repeat=False)
    assert patience(heart) == math.inf


@pytest.mark.parametrize(("beats", "silence"), [(0, math.inf), (1, 0.4), (20, 0.4)])
def test_the_robot_files_timeout_counts_from_the_first_beat(beats, silence):
    assert patience(beating(0.5, beats), 0.4) == approx(silence)


@pytest.mark.parametrize(
    ("steps", "timeout", "silence"),
    [
        ([0.25, 0.5, 0.75], 0, 1.5),
        ([0.25, 0.6], 0, 1.85),
        ([4.0], 0, 5.5),
        ([0.5, 2.5], 0, 2.0),  # or an arbiter that keeps stalling would never notice
        ([4.0], 1, 1.0),
    ],
)
def test_the_arbiters_first_stall_is_added_to_a_learnt_timeout(steps, timeout, silence):
    heart = beating(0.5, 6)
    for time in steps:
        heart.advance(100 + time)
    assert patience(heart, timeout) == approx(silence)


def test_the_next_beat_ends_the_allowance_for_a_stall():
    heart = beating(0.5, 6, last=99.5)
    heart.advance(99.9)
    assert patience(beating(0.5, 1, heart)) == 1.5


@pytest.mark.parametrize(("beats", "silence"), [(0, math.inf), (6, 1.5)])
def test_after_the_clock_has_gone_back_the_silence_counts_from_then(beats, silence):
    heart = beating(0.5, beats, last=500.0)
    heart.rewind(100.0)
    assert patience(heart, 0.0) == patience(heart, 1.5) == silence


@pytest.mark.parametrize(("beats", "silence"), [(4, math.inf), (5, 1.5)])
def test_after_the_clock_has_gone_back_the_beats_are_counted_anew(beats, silence):
    heart = beating(0.5, 5, last=500.0)
    heart.rewind(100 - 0.5 * beats)
    assert patience(beating(0.5, beats, heart)) == silence


def test_a_forgotten_beat_is_not_missed():
    heart = beating(0.5, 6)
    heart.forget_beat()
    assert patience(heart) == math.inf
