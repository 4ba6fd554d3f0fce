import pytest

from system1_agent.perception.stamps import Stamps

NOW = 1.7e9


def test_a_late_reading_is_known_to_be_late():
    stamps = Stamps(latency=0.05)
    assert stamps.captured(NOW, NOW - 1.5) == NOW - 1.5
    assert not stamps.warning


@pytest.mark.parametrize(
    ("stamp", "cause"),
    [(0, "zero"), (12.5, "another clock"), (NOW + 60, "future"), (NOW - 3600, "another clock")],
)
def test_a_useless_stamp_gives_way_to_the_arrival_time(stamp, cause):
    stamps = Stamps(latency=0.05)
    for tick in range(3):
        assert stamps.captured(NOW + tick, stamp and stamp + tick) == NOW + tick - 0.05
    assert cause in stamps.warning


@pytest.mark.parametrize("clock", [NOW, 100.0])
def test_repeated_and_reordered_readings_are_not_fresh(clock):
    stamps = Stamps(latency=0)
    given = [0.0, 0.0, -0.2, -0.1, 0.0, 0.05]
    fresh = [stamps.captured(NOW + 0.1, clock + offset) is not None for offset in given]
    assert fresh == [True, False, False, False, False, True]


def test_a_repeat_does_not_become_fresh_by_growing_old():
    stamps = Stamps(latency=0)
    stamps.captured(NOW, NOW)
    assert all(stamps.captured(NOW + tick, NOW) is None for tick in range(1, 20))


def test_one_future_stamp_does_not_shut_out_the_good_ones():
    stamps = Stamps(latency=0)
    stamps.captured(NOW, NOW + 1000)
    assert stamps.captured(NOW + 0.1, NOW + 0.1) == NOW + 0.1


def test_a_microcontroller_that_restarts_is_heard_again():
    stamps = Stamps(latency=0)
    stamps.captured(NOW, 500.0)
    assert [stamps.captured(NOW + tick, 1.0 + tick) for tick in range(8)][-1] == NOW + 7


def test_a_rewind_of_the_robots_clock_starts_afresh():
    stamps = Stamps(latency=0)
    stamps.captured(50.0, 50.0)
    assert stamps.captured(1.0, 1.0) == 1.0


def test_a_reading_is_at_least_as_old_as_the_latency():
    stamps = Stamps(latency=0.25)
    assert [stamps.captured(100.0, 99.99), stamps.captured(101.0, 100.5)] == [99.75, 100.5]
