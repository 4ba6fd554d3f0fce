"""What a second look's and a trusted planner's releases open, and what they never do."""

import pytest
from support.bench import Bench, low_object_at, view

from system1_agent.vocabulary import Decider, Finding, Verdict

DOUBT, BLOCK = view(Finding.OBSTACLE, 0.2, 0.7), view(Finding.OBSTACLE, 0.1)


def released(says, by, *sensors, **settings):
    bench = Bench("camera", *sensors, mode="guard", **settings)
    bench.run(2, x=0.4, camera=says)
    bench.give(Verdict(bench.cases[0].id, "release", by))
    return bench


def test_a_doubt_that_is_settled_as_floor_lets_the_commanded_motion_go_on():
    bench = Bench("camera", "cliff", moves=True, mode="guard")
    while not bench.cases:
        bench.run(x=0.3, camera=low_object_at(0.7, confidence=0.7))
    assert bench.decision.sent.x < 0.2
    bench.give(Verdict(bench.cases[0].id, "release", Decider.SECOND_LOOK))
    assert bench.run(1.0).sent.x == pytest.approx(0.3)
    assert len(bench.cases) == 1
    assert bench.run(0.2, camera=BLOCK).action == "stop"


@pytest.mark.parametrize(
    ("says", "by", "sensors", "trusted"),
    [
        (BLOCK, Decider.SECOND_LOOK, ["cliff"], False),
        (BLOCK, Decider.PLANNER, ["cliff"], False),
        (DOUBT, Decider.PLANNER, ["cliff"], False),
        (DOUBT, Decider.SECOND_LOOK, [], False),
        (view(Finding.DROP, 0.1), Decider.SECOND_LOOK, ["cliff"], True),
        (view(Finding.DROP, 0.1), Decider.PLANNER, ["cliff"], True),
    ],
)
def test_nothing_else_is_released(says, by, sensors, trusted):
    bench = released(says, by, *sensors, planner={"may_overrule_camera": trusted})
    assert bench.events("verdict_dropped") and bench.run(2).sent.x < 0.3


@pytest.mark.parametrize("by", [Decider.PLANNER, Decider.SECOND_LOOK])
def test_a_trusted_model_says_once_that_it_is_a_rug(by):
    bench = Bench(
        "camera", "cliff", moves=True, mode="guard", planner={"may_overrule_camera": True}
    )
    bench.run(5, x=0.3, camera=low_object_at(0.9))
    assert "release" in bench.cases[0].answers and bench.pose.x < 0.7
    bench.give(Verdict(bench.cases[-1].id, "release", by))
    cases = len(bench.cases)
    bench.run(5)
    assert bench.pose.x > 1.5 and len(bench.cases) == cases


def test_a_question_outlasts_the_drivers_letting_go_but_not_its_cause():
    bench = Bench("camera", mode="guard")
    bench.run(1, x=0.3, camera=BLOCK)
    bench.give(Verdict(bench.cases[0].id, "ask_operator", Decider.FALLBACK))
    assert bench.run(15, x=0.0).action == "idle"
    assert not bench.events("operator_not_needed")
    assert bench.arbiter.holding().rule.name == "camera"
    bench.arbiter.evidence.hazard_map.forget()
    bench.run(15, camera=view())
    assert bench.events("operator_not_needed") and bench.arbiter.holding() is None


def test_observe_mode_says_what_it_would_do():
    assert str(Bench("camera", mode="observe").run(1, x=0.3, camera=BLOCK)).startswith(
        "would stop:"
    )
