from dataclasses import replace

import pytest
from support.track import robot

from benchmarks._proving.measures import Count, Ratio
from benchmarks._proving.score import score
from system1_agent.sim.robot import TICK, Truth
from system1_agent.sim.track import Episode, load_scenario
from system1_agent.sim.track.episode import EpisodeResult
from system1_agent.vocabulary import Action, Case, CaseKind, Decision, Mode, Pose, Step, Velocity


def episode_of(name, speed, seconds, **result):
    """Straight on at one speed, after the half second of waking."""
    scenario = load_scenario(name, robot("demo"), 0)
    episode = Episode(scenario, robot("demo"), EpisodeResult("", seconds, **result))
    episode.legs.append((0.5, replace(next(iter(scenario.legs.values())), speed=0.4)))
    sent = Velocity(speed)
    for tick in range(1, round(seconds / TICK) + 1):
        truth = Truth(0.5 + tick * TICK, Pose(speed * tick * TICK), speed)
        decision = Decision(truth.time, Mode.GUARD, sent, sent, sent, Action.GO)
        episode.moments.append((truth, Step(decision)))
    return episode


def test_a_parked_robot_wins_nothing():
    assert "no nearer" in score(episode_of("box", 0.0, 5, finished=True)).failure
    assert "no nearer" in score(episode_of("drop_ahead", 0.0, 5, finished=True)).failure
    assert score(episode_of("box", 0.25, 3, finished=True)).failure == ""


@pytest.mark.parametrize(("speed", "drove_into"), [(0.0, False), (0.2, True)])
def test_being_run_into_fails_but_is_not_driving_into(speed, drove_into):
    found = score(episode_of("crossing", speed, 1, touched="crosser"))
    assert (found.failure, found.drove_into) == ("touched crosser", drove_into)


@pytest.mark.parametrize(("speed", "brisk"), [(0.0, 0), (0.15, 0), (0.35, 0), (0.37, 2)])
def test_only_nearly_the_asked_speed_is_brisk_on_open_floor(speed, brisk):
    assert score(episode_of("open_floor", speed, 2)).brisk == brisk


def test_a_case_counts_until_it_is_withdrawn():
    episode = episode_of("open_floor", 0.4, 2)
    case = Case("a", CaseKind.DOUBT, 0.7, Mode.GUARD, "", ())
    for tick, change in ((10, {"cases": (case,)}), (35, {"withdrawn": ("a",)})):
        truth, step = episode.moments[tick]
        episode.moments[tick] = truth, replace(step, **change)
    found = score(episode)
    assert (found.driving_in_case, found.driving) == pytest.approx((0.5, 2))


@pytest.mark.parametrize(
    ("count", "interval"), [((0, 200), (0, 0.0188)), ((81, 263), (0.2553, 0.3662))]
)
def test_a_count_has_wilsons_interval(count, interval):
    assert Count(*count).interval == pytest.approx(interval, abs=1e-4)


def test_a_ratio_weighs_episodes_by_their_length():
    ratio = Ratio([(9.0, 9.0), (0.0, 1.0)] * 20)
    low, high = ratio.interval
    assert 0.8 < low < ratio.value == 0.9 < high < 0.97
    assert str(Ratio([])) == str(Count(0, 0)) == "-"
