"""An answer is about one hazard: the one that the robot stood before when it asked."""

import pytest
from support.bench import Bench, view

from system1_agent.vocabulary import Decider, Finding, Release, Verdict

BOX = view(Finding.OBSTACLE, 0.16)


def asked(bench):
    bench.run(1, x=0.3, camera=BOX)
    case = bench.cases[-1]
    assert bench.give(Verdict(case.id, "ask_operator", Decider.FALLBACK)).sent.is_zero
    return case.id


@pytest.fixture
def bench():
    return Bench("camera", moves=True, robot={"margin": 0.15})


def test_the_answer_releases_what_was_asked_about_even_after_the_driver_has_let_go(bench):
    question = asked(bench)
    bench.run(30, x=0.0)
    bench.give(Release(case_id=question))
    assert bench.run(0.5, x=0.3).sent.x > 0 and not bench.events("released_refused")


@pytest.mark.parametrize(
    "meanwhile",
    [
        {"x": 0.0, "turn": 0.5},
        {"x": 0.0, "turn": -0.4},
        {"x": -0.3},
        {"x": 0.0, "camera": view()},
    ],
    ids=["turned left", "turned right", "backed away", "taken away"],
)
def test_it_releases_no_other_thing_and_that_gets_a_case_of_its_own(bench, meanwhile):
    question = asked(bench)
    bench.run(2, **meanwhile)
    assert len(bench.events("operator_not_needed")) == 1
    other = asked(bench)
    bench.give(Release(case_id=question))
    assert other != question and bench.events("released_refused")
    assert bench.run(1).sent.is_zero
    bench.give(Release(case_id=other))
    assert bench.run(0.5).sent.x > 0
