import math
from dataclasses import replace

import numpy as np
import pytest

from system1_agent.arbitration.safety.envelope import Envelope
from system1_agent.settings.robot import RobotSettings
from system1_agent.step_timing import UrgentJudgments, beyond_reach
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense, Status, Velocity

WALL = Sector(Finding.OBSTACLE, 0.0, 0.5, 1.0)
FIRST = Judgment("front", Sense.RANGE, 10.0, 0.4, label="obstacle", sectors=(WALL,))


def follows(**changes):
    news = UrgentJudgments()
    assert news.is_urgent(FIRST)
    return news.is_urgent(replace(FIRST, **{"captured": 10.1, **changes}))


@pytest.mark.parametrize("distance", [1.0, 2.0])
def test_what_is_no_nearer_can_wait(distance):
    assert not follows(sectors=(WALL._replace(distance=distance),))


@pytest.mark.parametrize(
    "changes",
    [
        {"distance": 0.999},
        {"distance": math.nan},
        {"finding": Finding.DROP},
        {"bearing": 0.1},
        {"confidence": 0.4},
        {"near": 0.2},
    ],
    ids=str,
)
def test_a_sector_that_could_lower_the_command_cannot(changes):
    assert follows(sectors=(WALL._replace(**changes),))


@pytest.mark.parametrize(
    "changes",
    [
        {"sensor": "left"},
        {"status": Status.BROKEN},
        {"label": "impact"},
        {"confidence": 0.4},
        {"sectors": ()},
        {"captured": 11.0},
        {"captured": 9.0},
    ],
    ids=str,
)
def test_nor_can_any_other_change(changes):
    assert follows(**changes)


def test_small_changes_add_up():
    news = UrgentJudgments()
    fading = [replace(FIRST, confidence=1 - 0.015 * step) for step in range(5)]
    assert [news.is_urgent(each) for each in fading] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("sectors", "far", "is_urgent"), [(1, 0.8, False), (1, 0.95, True), (2, 0.8, True)]
)
def test_only_a_sonars_echo_may_come_nearer_unnoticed_while_it_is_far(sectors, far, is_urgent):
    news, nearer = UrgentJudgments(far), WALL._replace(distance=0.9)
    news.is_urgent(replace(FIRST, sectors=(WALL,) * sectors))
    assert news.is_urgent(replace(FIRST, sectors=(nearer,) * sectors)) == is_urgent


@pytest.mark.parametrize(
    ("before", "after", "is_urgent"),
    [(0.99, 0.8, False), (0.8, 0.795, True), (0.795, 0.8, True), (0.7, 0.6, True)],
)
def test_a_sectors_confidence_may_change_while_it_stays_sure(before, after, is_urgent):
    news = UrgentJudgments(sure=0.8)
    first, second = (
        replace(FIRST, sectors=(WALL._replace(confidence=c),)) for c in (before, after)
    )
    news.is_urgent(first)
    assert news.is_urgent(second) == is_urgent


@pytest.mark.parametrize("measured", [True, False])
@pytest.mark.parametrize("speed", [0.2, 0.6, 2.0])
def test_what_is_beyond_reach_leaves_the_full_speed(speed, measured):
    envelope = Envelope(RobotSettings(max_speed=speed))
    # From a sensor at the very back of the robot.
    point = np.array([beyond_reach(envelope) - envelope.footprint.reach + 0j])
    (room,) = envelope.room(point, Velocity(speed), 100.0)
    assert envelope.speed_within(room, speed, measured=measured) >= speed - 1e-9
