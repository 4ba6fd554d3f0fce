import math
from dataclasses import replace

import pytest

from system1_agent.nodes.arbiter.urgent_judgments import UrgentJudgments
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense, Status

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
