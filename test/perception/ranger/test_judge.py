import math
import random

import numpy as np
import pytest

from system1_agent.agent import Agent
from system1_agent.learning.range_scoring import RangeLog, beside_baselines, judged, range_log
from system1_agent.learning.table import read_table
from system1_agent.perception.ranger.echoes import Echoes
from system1_agent.perception.ranger.judge import RangeJudge
from system1_agent.perception.ranger.settings import RangeSettings
from system1_agent.settings import Settings
from system1_agent.vocabulary import Command, Finding, Mount, RangeReading, Status, Velocity

INF = math.inf
NOISY = [2.0, 2.0, 0.01, 2.0, 2.0]
DOWN = Mount(x=0.1, z=0.1, pitch=0.4)
FLOOR = 0.1 / math.sin(0.4)


def hear(values, limits=(0.02, 4.0, 0.3), mount=Mount(), **settings):  # noqa: B008
    """The judgment for each of these readings, at 10 Hz."""
    judge = RangeJudge("front", RangeSettings(type="range", topic="r", mount=mount, **settings))
    times = (100 + index / 10 for index in range(len(values)))
    return [
        judge.take(time, RangeReading("front", time, value, *limits))
        for time, value in zip(times, values, strict=True)
    ]


def sure(judgment):
    assert judgment.status is Status.OK
    obstacles = (s for s in judgment.sectors if s.finding is Finding.OBSTACLE)
    return min((s.distance for s in obstacles if s.confidence >= 0.8), default=INF)


def approach(to):
    return [*np.arange(0.6, to + 0.01, -0.02).tolist(), to]


@pytest.mark.parametrize(
    ("value", "distance"), [(INF, INF), (4.0, INF), (65.5, INF), (-INF, 0.0), (0.7, 0.7)]
)
def test_readings_mean_what_rep_117_and_real_drivers_say(value, distance):
    assert sure(hear([value])[0]) == distance


def test_nan_is_an_error_and_the_next_good_reading_mends_it():
    _, broken, mended = hear([1.0, math.nan, 1.0])
    assert (broken.status, broken.reason) == (
        Status.BROKEN,
        "it reads NaN; check its driver, or set nan_means_clear if that is open space",
    )
    assert sure(hear([1.5] + [math.nan] * 35, nan_means_clear=True)[-1]) == INF
    assert sure(mended) == 1.0


@pytest.mark.parametrize("field_of_view", [0.0, math.nan, 1e9])
def test_limits_that_a_driver_leaves_unset_are_guessed(field_of_view):
    (judgment,) = hear([0.5], limits=(0.0, 0.0, field_of_view))
    assert sure(judgment) == 0.5
    assert 0 < judgment.sectors[0].width <= math.pi


def test_limits_the_wrong_way_round_are_named():
    assert "min_range 3 is above" in hear([1.0], limits=(3.0, 1.0, 0.3))[0].reason


def test_a_fixed_distance_ranger_tells_only_whether_something_is_there():
    judgments = hear([INF, INF, -INF, -INF] + [INF] * 10, limits=(0.2, 0.2, 0.1))
    assert [sure(judgments[at]) for at in (1, 2, -1)] == [INF, 0.0, INF]


def test_a_clean_sensor_is_believed_at_its_first_near_reading():
    assert sure(hear([2.0] * 5 + [0.2])[-1]) == 0.2


def test_a_noisy_sensor_doubts_at_once_and_is_sure_on_confirmation():
    *_, first, second = hear([*NOISY, 0.2, 0.2])
    assert (first.sectors[0].distance, first.confidence, sure(first)) == (0.2, 0.6, 2.0)
    assert sure(second) == 0.2


def test_a_sensor_earns_its_trust_back():
    assert sure(hear([*NOISY, *[2.0] * 200, 0.2])[-1]) == 0.2


def test_an_obstacle_that_answers_only_every_other_time_is_confirmed():
    judgments = hear([*NOISY, 0.6, 2.0, 0.57, 2.0, 0.54, 2.0, 0.51, 2.0])
    assert [sure(judgment) for judgment in judgments[-4:]] == [0.54, 0.54, 0.51, 0.51]


@pytest.mark.parametrize("lost", [0.0, 0.01, -1.0])
def test_lost_echoes_keep_the_last_distance_under_its_own_time(lost):
    good, *kept = hear([1.5] + [lost] * 6)
    assert {(sure(judgment), judgment.captured) for judgment in kept} == {(1.5, good.captured)}
    assert kept[-1].valid_for > 0.6


def test_echoes_from_the_rim_of_a_long_blind_zone_do_not_end_too_close():
    judgments = hear([0.24, 0.22, 0.205, 0.0, 0.0, *[0.22] * 20, *[0.6] * 20], min_range=0.2)
    assert (sure(judgments[24]), sure(judgments[-1])) == (0.0, 0.6)


def test_an_echo_lost_for_good_breaks_the_sensor():
    judgments = hear([1.5] + [0.0] * 35)
    assert {each.status for each in judgments[15:]} == {Status.BROKEN}
    assert "zero_means_clear" in judgments[-1].reason
    assert sure(hear([1.5] + [0.0] * 35, zero_means_clear=True)[-1]) == INF


def test_a_lost_echo_after_a_close_one_means_too_close():
    assert sure(hear([*approach(0.06), *[0.0] * 50])[-1]) == 0.0


@pytest.mark.parametrize(("silence", "held"), [(0.0, 29), (INF, 18), (4.0, 18)])
def test_an_echo_that_vanishes_near_a_wall_leaves_the_wall(silence, held):
    judgments = hear([*approach(0.2), *[silence] * held])
    assert {sure(judgment) for judgment in judgments[-held:]} == {0.2}


def test_a_sonar_that_goes_blind_against_a_wall_waits_for_a_real_echo():
    judgments = hear([*approach(0.04), *[4.0] * 100, 0.05])
    assert [sure(judgment) for judgment in judgments[-2:]] == [0.0, 0.05]


@pytest.mark.parametrize(("before", "after", "readings"), [(0.15, 2.0, 5), (0.15, INF, 9)])
def test_an_obstacle_that_is_taken_away_is_gone_within_a_second(before, after, readings):
    judgments = hear([before] * 5 + [after] * readings)
    assert (sure(judgments[6]), sure(judgments[-1])) == (before, after)


def test_only_a_measured_distance_counts_as_unchanged():
    assert hear([1.0] * 11)[-1].unchanged_for == pytest.approx(1.0)
    assert hear([4.0] * 11)[-1].unchanged_for == 0
    assert hear([FLOOR] * 11, mount=DOWN)[-1].unchanged_for == 0


@pytest.mark.parametrize(
    ("value", "label"),
    [(FLOOR, "free"), (FLOOR + 0.05, "free"), (0.1, "free"), (FLOOR + 0.2, "drop"), (INF, "drop")],
)
def test_a_cliff_sensor_is_believed_at_once(value, label):
    assert hear([FLOOR, 0.0, FLOOR, value], mount=DOWN)[-1].label == label


def test_a_fixed_distance_cliff_sensor_sees_floor_or_none():
    judgments = hear([-INF, INF], limits=(0.3, 0.3, 0.1), mount=DOWN)
    assert [judgment.label for judgment in judgments] == ["free", "drop"]


def test_a_cliff_sensor_that_keeps_losing_the_floor_is_broken():
    assert hear([FLOOR] + [0.0] * 10, mount=DOWN)[-1].status is Status.BROKEN


@pytest.fixture(scope="module", params=["calibration", "training2"])
def recorded(request, data):
    return range_log(read_table(data / "sonar" / f"{request.param}.csv"))


@pytest.fixture(params=["as recorded", "slowed to 7 Hz", "every other reading"])
def log(request, recorded):
    if request.param == "slowed to 7 Hz":
        return recorded._replace(times=np.arange(len(recorded.times)) / 7)
    step = 2 if request.param == "every other reading" else 1
    return RangeLog(*(values[::step] for values in recorded))


def test_a_real_sonar_gives_no_false_echo_miss_lag_or_fault(log):
    scores = beside_baselines(log, judged(log))
    judge = scores["judge"]
    assert judge.phantoms <= 1 < scores["raw"].phantoms
    assert (judge.misses, judge.broken) == (0, 0)
    if judge.lag is not None:
        assert judge.lag == 0 < scores["median_of_five"].lag


def test_a_real_sonar_does_not_hold_the_robot_up(log):
    sensors = {"front": {"type": "range", "topic": "r", "mount": {"x": 0.15}}}
    agent = Agent(Settings.from_dict({"sensors": sensors}))
    speeds = []
    for time, value in zip((log.times + 100).tolist(), log.readings.tolist(), strict=True):
        reading = RangeReading("front", time, value, 0.02, 4.0, 0.26)
        speeds.append(agent.step(time, [reading, Command(Velocity(0.3))]).decision.sent.x)
    far = np.array(speeds)[log.truth > 1]
    minutes = len(far) * np.median(np.diff(log.times)) / 60
    assert far.mean() >= 0.9 * 0.3
    assert ((far[1:] == 0) & (far[:-1] > 0)).sum() <= minutes
    assert not np.array(speeds)[log.truth < 0.1].any()


@pytest.mark.parametrize(
    ("depths", "label"),
    [
        (np.linspace(0, 0.048, 9), "free"),
        ([0, 0, 0.048, 0.048, 0.048], "drop"),
        (np.linspace(0, 0.06, 12), "drop"),
        ([*np.linspace(0, 0.048, 9), 0, 0.045], "drop"),
    ],
)
def test_a_ramps_crest_is_no_drop_but_a_step_or_a_steeper_slope_is(depths, label):
    assert hear([FLOOR + depth / math.sin(0.4) for depth in depths], mount=DOWN)[-1].label == label


def test_a_sound_sonar_that_faces_a_far_wall_is_seldom_called_noisy():
    """Its false echoes are as many as motor noise gives, but few of them are near."""
    draw, echoes, noisy = random.Random(0), Echoes(), 0
    for count in range(20_000):
        false = draw.uniform(0.05, 0.5) if draw.random() < 0.0135 else 0.55 + draw.expovariate(0.08)
        echoes.believe(count * 0.06, min(false, 3.9 + draw.gauss(0, 0.008)))
        noisy += echoes.is_noisy
    assert noisy < 0.1 * 20_000
