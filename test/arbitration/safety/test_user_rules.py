from support.bench import Bench, view

from system1_agent.vocabulary import Battery, CaseKind, Decider, Move, Order, Verdict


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
