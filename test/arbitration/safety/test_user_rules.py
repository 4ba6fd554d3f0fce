import pytest
from support.bench import Bench, view

from system1_agent.arbitration.safety.user_rules import UserRules
from system1_agent.settings.rules import Consequence
from system1_agent.vocabulary import (
    Battery,
    CaseKind,
    Decider,
    Judgment,
    Move,
    Order,
    Sense,
    Verdict,
)


def bench_with(rules, **settings):
    bench = Bench("front", "camera", rules=rules, **settings)
    bench.run(0.5, x=0.3)
    return bench


def sees(label, confidence=1.0):
    return {**view(label=label), "confidence": confidence}


def test_one_sighting_fires_once_however_it_flickers():
    bench = bench_with({"gap": {"label": "empty", "consequence": "event", "event": "restock"}})
    for _ in range(5):
        bench.run(0.5, camera=sees("empty"))
        bench.run(0.1, camera=sees("full"))
    assert len(bench.events("restock")) == 1
    bench.run(1, camera=sees("full"))
    bench.run(1, camera=sees("empty", 0.7))
    assert len(bench.events("restock")) == 1
    bench.run(1, camera=sees("empty"))
    assert len(bench.events("restock")) == 2


def test_a_stop_sign_holds_for_its_states_time_and_is_then_passed():
    bench = bench_with(
        {
            "sign": {"label": "stop_sign", "state": "start", "next_state": "halted"},
            "halt": {"state": "halted", "consequence": "stop"},
        },
        states={"halted": {"time_limit": 2, "next_state": "start"}},
    )
    decision = bench.run(1.9, camera=sees("stop_sign"))
    assert (decision.state, decision.reason, decision.sent.x) == ("halted", "rule halt", 0)
    assert bench.run(1).sent.x == 0.3
    assert [event.detail for event in bench.events("state")] == ["halted", "start"]


def test_a_stop_outlasts_its_sighting_by_its_duration():
    bench = bench_with({"cat": {"label": "cat", "consequence": "stop", "duration": 2}})
    bench.run(camera=sees("cat"))
    assert bench.run(1.9, camera=view()).sent.is_zero
    assert bench.run(0.2).sent.x > 0


def test_a_state_that_outstays_its_limit_opens_a_case():
    bench = bench_with({}, states={"start": {"time_limit": 1}})
    bench.run(2)
    assert [case.kind for case in bench.cases] == [CaseKind.STATE]


def test_a_built_in_event_can_call_the_users_docking():
    bench = bench_with(
        {"home": {"label": "return_to_dock", "consequence": "call", "service": "dock"}}
    )
    bench.run(3, Battery(0.18))
    assert [call for step in bench.steps for call in step.calls] == ["dock"]


def test_a_sequence_of_skills_runs_only_where_the_arbiter_steers():
    rules = {"shy": {"label": "cat", "consequence": "skills", "skills": ["wait", "turn_right"]}}
    for mode, yaw in (("auto", -1.57), ("guard", 0)):
        bench = bench_with(rules, mode=mode, moves=True)
        bench.run(5, camera=sees("cat"))
        assert abs(bench.pose.yaw - yaw) < 0.06


def test_an_unsure_label_becomes_a_case_whose_answer_is_a_label():
    unsure = {"sensor": "camera", "confidence": 0, "below": 0.8}
    bench = bench_with(
        {
            "ask": {**unsure, "consequence": "case", "answers": ["empty", "full"]},
            "gap": {"label": "empty", "sensor": "camera", "consequence": "event"},
        }
    )
    bench.run(1, camera=sees("full", 0.55))
    (case,) = bench.cases
    assert case.answers == ("empty", "full", "ask_operator")
    bench.give(Verdict(case.id, "empty", Decider.PLANNER))
    bench.run(3)
    assert len(bench.events("gap")) == len(bench.cases) == 1


def test_rules_that_lead_to_each_other_cannot_hang_a_step():
    bench = bench_with(
        {"a": {"state": "start", "next_state": "b"}, "b": {"state": "b", "next_state": "start"}}
    )
    assert [event.time for event in bench.events("state")] == [s.decision.time for s in bench.steps]


def test_skills_never_take_the_place_of_a_missions_move():
    rules = {"shy": {"label": "cat", "consequence": "skills", "skills": ["turn_right"]}}
    bench = bench_with(rules, mode="auto", moves=True)
    bench.give(Order("1", Move.FORWARD, 1.0))
    bench.run(8, camera=sees("cat"))
    assert [report.done for report in bench.reports] == [True]


CAT = {"label": "cat", "consequence": "stop"}


def alone(states=None, **rules):
    """The rules without an arbiter, from the time 100."""
    return UserRules(Bench("front", "camera", rules=rules, states=states or {}).settings, 100.0)


def show(rules, now, label, sensor="camera", confidence=1.0):
    """A judgment that is valid for 0.4 s."""
    rules.see(now, Judgment(sensor, Sense.VISION, now, 0.4, label=label, confidence=confidence))


def fired(rules, now):
    return [name for name, _ in rules.advance(now)]


def stops(rules, now):
    rules.advance(now)
    return bool(list(rules.holding(Consequence.STOP)))


@pytest.mark.parametrize(
    ("rule", "seen", "fires"),
    [
        ({}, ("cat", "front", 0.8), True),
        ({}, ("cat", "front", 0.79), False),
        ({}, ("dog", "front", 1.0), False),
        ({"sensor": "camera"}, ("cat", "front", 1.0), False),
        ({"below": 0.9}, ("cat", "front", 0.9), False),
        ({"label": "", "below": 0.9}, ("dog", "front", 0.85), True),
        ({"label": "", "below": 0.9, "state": "start"}, ("dog", "front", 0.95), False),
        ({"label": "", "state": "start"}, ("dog", "front", 0.1), True),
    ],
)
def test_a_rule_fires_for_its_label_sensor_and_confidence(rule, seen, fires):
    rules = alone(cat={**CAT, **rule})
    show(rules, 100, *seen)
    assert fired(rules, 100) == ["cat"] * fires


@pytest.mark.parametrize(("duration", "ends"), [(0, 100.4), (2, 102.35)])
def test_a_stop_holds_while_the_judgment_is_valid_and_for_its_duration(duration, ends):
    rules = alone(cat={**CAT, "duration": duration})
    show(rules, 100, "cat")
    assert stops(rules, 100.35)
    assert not list(rules.holding(Consequence.CAP))
    assert stops(rules, ends - 0.02) and not stops(rules, ends + 0.02)


@pytest.mark.parametrize(("sensor", "holds"), [("camera", False), ("front", True)])
def test_another_label_ends_the_sighting_of_that_sensor_alone(sensor, holds):
    rules = alone(cat=CAT)
    show(rules, 99, "cat", "front")
    show(rules, 100, "cat")
    show(rules, 100.1, "dog", sensor)
    assert stops(rules, 100.1) == holds


@pytest.mark.parametrize(("gone", "again"), [(0.45, []), (0.55, ["cat"])])
def test_a_label_that_was_gone_for_half_a_second_fires_again(gone, again):
    rules = alone(cat=CAT)
    show(rules, 100, "cat")
    assert fired(rules, 100) == ["cat"]
    show(rules, 100.1, "dog")
    show(rules, 100.3, "dog")
    assert fired(rules, 100.1 + gone) == []
    show(rules, 100.1 + gone, "cat")
    assert fired(rules, 100.1 + gone) == again


def test_an_event_is_a_short_sighting_for_the_rules_that_name_it():
    unsure = {"confidence": 0.9, "below": 1, "consequence": "event"}
    rules = alone(cat={**CAT, "sensor": "camera"}, dog={**CAT, "label": "dog"}, unsure=unsure)
    rules.hear(100, "cat")
    assert fired(rules, 100) == ["cat"]
    assert stops(rules, 100.24) and not stops(rules, 100.26)


def test_a_rule_asks_once_for_each_sighting_and_its_answer_is_a_label_of_its_sensor():
    rules = alone(
        ask={"label": "blur", "sensor": "camera", "consequence": "case", "answers": ["cat"]},
        seen={**CAT, "sensor": "camera"},
        heard={**CAT, "sensor": "front"},
    )
    for now in (100, 110):
        rules.advance(now)
        assert not list(rules.asking())
        show(rules, now, "blur")
        rules.advance(now)
        assert [name for name, _ in rules.asking()] == ["ask"]
        rules.answer(now, "ask", "cat")
        assert fired(rules, now) == ["seen"] and not list(rules.asking())


def test_the_first_rule_that_leads_to_a_state_wins_and_the_others_still_fire():
    rules = alone(
        one={"label": "cat", "state": "start", "next_state": "a"},
        two={"label": "cat", "state": "start", "next_state": "b"},
        cat={**CAT, "state": "start"},
        in_a={"state": "a", "consequence": "event"},
        in_b={"state": "b", "consequence": "event"},
    )
    show(rules, 100, "cat")
    assert (fired(rules, 100), rules.state) == (["one", "cat"], "a")
    assert fired(rules, 100.1) == ["in_a"] and not stops(rules, 100.1)


def test_each_states_time_limit_counts_from_its_beginning():
    states = {"start": {"time_limit": 0.5, "next_state": "b"}, "b": {"time_limit": 2}}
    rules, found = alone(states), []
    for now in (100.4, 100.6, 102.5, 102.7):
        rules.advance(now)
        found.append((rules.state, rules.overstayed))
    assert found == [("start", False), ("b", False), ("b", False), ("b", True)]


def test_a_rule_outranks_a_time_limit_that_ends_in_the_same_step():
    rules = alone({"start": {"time_limit": 1, "next_state": "b"}}, go={**CAT, "next_state": "a"})
    show(rules, 102, "cat")
    rules.advance(102)
    assert rules.state == "a"
