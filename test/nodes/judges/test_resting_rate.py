import math
from dataclasses import replace

import pytest

from system1_agent.nodes.judges.light_judge import SCAN_PERIOD
from system1_agent.nodes.judges.resting_rate import RestingRate
from system1_agent.vocabulary import (
    Action,
    Decision,
    Judgment,
    Mode,
    Odometry,
    Pose,
    Sense,
    Velocity,
)

STILL, TIMEOUT = Velocity(), 0.4
IDLE = Decision(0.0, Mode.GUARD, STILL, STILL, STILL, Action.IDLE)


def judged(decision=IDLE, odometry=None, rate=15, latency=0.0, silent_from=99, period=math.inf):
    """Of the frames from 5 s on: the share that is judged, and the age that a judgment reaches."""
    resting, captures, oldest = RestingRate(), [], 0.0
    for number in range(10 * rate):
        now = number / rate
        if now < silent_from:
            resting.follow(now, decision, odometry)
        if now >= 5:
            oldest = max(oldest, now - captures[-1])
        if not resting.may_skip(now, "camera"):
            captures.append(now - latency)
            resting.judged(Judgment("camera", Sense.VISION, captures[-1], TIMEOUT), now + period)
    return sum(each + latency > 5 - 1e-6 for each in captures) / (5 * rate), oldest


def test_a_resting_robot_judges_a_quarter_of_its_frames():
    assert judged()[0] == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize(("rate", "kept"), [(5, 5), (8, 8), (10, 5), (15, 5), (20, 5)])
def test_it_judges_enough_scans_to_follow_what_moves(rate, kept):
    assert rate * judged(rate=rate, period=SCAN_PERIOD)[0] == pytest.approx(kept, abs=0.3)


@pytest.mark.parametrize("rate", [5, 8, 15, 30])
@pytest.mark.parametrize("latency", [0.0, 0.06, 0.15])
def test_no_judgment_goes_stale_for_it(rate, latency):
    assert judged(rate=rate, latency=latency)[1] <= max(0.7 * TIMEOUT, latency + 1 / rate) + 1e-6


@pytest.mark.parametrize(
    "changes",
    [
        {"decision": replace(IDLE, action=Action.STOP)},
        {"decision": replace(IDLE, manoeuvre="wait")},
        {"odometry": Odometry(0.0, Pose(), Velocity(0.0, 0.0, 0.2))},
        {"silent_from": 4},
    ],
    ids=["held", "in a manoeuvre", "pushed", "no arbiter"],
)
def test_any_other_robot_judges_them_all(changes):
    assert judged(**changes)[0] == 1
