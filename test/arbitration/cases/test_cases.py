import math

import pytest
from support.bench import Bench, echo, felt, low_object_at, view, wall_at

from system1_agent.deliberation.deciders.fallback import fallback_verdict
from system1_agent.vocabulary import (
    Action,
    CaseKind,
    Decider,
    Finding,
    Move,
    Order,
    Sense,
    Status,
    Verdict,
)

COVERED = {"sense": Sense.VISION, "status": Status.BROKEN, "reason": "covered"}


def answer(bench, skill, by=Decider.PLANNER):
    bench.give(Verdict(bench.cases[-1].id, skill, by))


def with_fallback(bench, seconds):
    for _ in range(round(seconds / 0.05)):
        bench.run()
        for case in bench.steps[-1].cases:
            bench.give(fallback_verdict(case))


def blocked(finding=Finding.OBSTACLE, **settings):
    bench = Bench("front", "camera", moves=True, **{"mode": "auto", **settings})
    bench.run(3.2, x=0.3, camera=low_object_at(1.0, finding))
    assert [case.kind for case in bench.cases] == [CaseKind.BLOCKED]
    return bench


def test_glass_is_told_as_such_and_needs_no_case():
    bench = Bench("front", "camera")
    assert str(bench.run(1, x=0.3, front=echo(0.11))) == (
        "stop: front sonar 0.11 m, camera sees nothing there"
    )
    assert not bench.cases


def test_doubt_counts_only_once_it_has_lasted_and_makes_one_case():
    bench = Bench("front", "camera")
    assert bench.run(0.3, x=0.3, camera=view(Finding.OBSTACLE, 0.3, 0.6)).sent.x == 0.3
    assert bench.run(5).sent.x == pytest.approx(0.15)
    assert [case.kind for case in bench.cases] == [CaseKind.DOUBT]


def test_doubt_off_the_path_does_not_count():
    bench = Bench("front", "rear", "camera")
    assert bench.run(2, x=-0.3, camera=view(Finding.OBSTACLE, 0.3, 0.6)).sent.x == -0.3
    assert not bench.cases


def test_deep_doubt_holds_in_auto_until_a_verdict_lets_it_creep_and_no_further():
    bench = Bench("front", "camera", moves=True, mode="auto")
    assert bench.run(1, camera=view(Finding.OBSTACLE, 0.3, 0.4)).action is Action.STOP
    start = bench.pose.x
    answer(bench, "creep")
    assert bench.run(8).action is Action.STOP
    assert 0.25 < bench.pose.x - start <= 0.3


@pytest.mark.parametrize(("required", "speed"), [(True, 0), (False, 0.15)])
def test_a_covered_camera_asks_the_operator_or_goes_on_slowly(required, speed):
    bench = Bench("front", "camera", sensors={"camera": {"required": required}})
    assert bench.run(2, x=0.3, camera=COVERED).sent.x == pytest.approx(speed)
    assert [case.answers for case in bench.cases] == [("ask_operator",)] * required


def test_the_question_to_the_operator_is_asked_once_and_ends_with_its_cause():
    bench = Bench("front", "camera")
    bench.run(x=0.3, camera=COVERED)
    with_fallback(bench, 30)
    assert len(bench.events("operator_needed")) == 1
    bench.run(1, camera=view())
    assert len(bench.events("operator_not_needed")) == 1


def test_the_fallback_waits_and_then_goes_round_a_low_object():
    bench = blocked()
    bench.give(fallback_verdict(bench.cases[-1]))
    with_fallback(bench, 14)
    assert [v.answer for step in bench.steps for v in step.verdicts] == ["wait", "go_round_left"]
    assert bench.pose.x > 1.8
    assert abs(bench.pose.y) < 0.1 and abs(bench.pose.yaw) < 0.1


def test_a_verdict_outside_the_menu_or_for_a_changed_scene_is_dropped():
    bench = blocked()
    assert "creep" not in bench.cases[-1].answers
    answer(bench, "creep")
    assert bench.run(0.3).sent.is_zero
    bench.run(1.5, camera=view())
    assert bench.cases[-1].id in [id for step in bench.steps for id in step.withdrawn]
    answer(bench, "turn_left")
    assert bench.run(0.3).sent.turn == 0
    assert len(bench.events("verdict_dropped")) == 2


@pytest.mark.parametrize(
    ("finding", "by", "creeps"),
    [
        (Finding.OBSTACLE, Decider.PLANNER, True),
        (Finding.OBSTACLE, Decider.FALLBACK, False),
        (Finding.DROP, Decider.PLANNER, False),
    ],
)
def test_only_a_trusted_planner_overrules_the_camera_and_never_a_drop(finding, by, creeps):
    bench = blocked(finding, planner={"may_overrule_camera": True})
    answer(bench, "creep", by)
    assert (bench.run(0.5).sent.x > 0) == creeps


def test_in_guard_no_verdict_makes_motion():
    bench = blocked(mode="guard")
    assert bench.cases[-1].answers == ("wait", "ask_operator")


def test_an_unanswered_case_is_asked_again():
    bench = blocked()
    bench.run(12)
    assert len(bench.cases) == 2


def test_a_skill_reverses_only_over_ground_just_crossed():
    bench = Bench("front", "rear", moves=True, mode="auto")
    bench.command = None
    bench.give(Order("back", Move.BACK_UP, 0.5))
    bench.run(2)
    assert bench.pose.x == 0
    bench.give(Order("on", Move.FORWARD, 0.4))
    bench.run(4)
    bench.give(Order("back", Move.BACK_UP, 2.0))
    bench.run(10)
    assert 0 <= bench.pose.x < 0.1
    assert [report.done for report in bench.reports] == [False, True, False]


@pytest.mark.parametrize("mode", ["guard", "assist", "auto"])
@pytest.mark.parametrize(("move", "amount"), [(Move.FORWARD, 1.0), (Move.TURN, -math.pi / 2)])
def test_an_order_is_carried_out_and_reported_once(move, amount, mode):
    bench = Bench(moves=True, mode=mode)
    bench.give(Order("1", move, amount))
    assert bench.run(8).sent.is_zero
    (report,) = bench.reports
    assert report.done and not report.estimated
    assert report.amount == pytest.approx(amount, abs=0.05)


@pytest.mark.parametrize(
    ("mode", "amount"), [("observe", 1.0), ("auto", math.nan), ("auto", 1e6), ("auto", -1.0)]
)
def test_an_order_that_cannot_be_is_refused(mode, amount):
    bench = Bench(mode=mode)
    bench.give(Order("1", Move.FORWARD, amount))
    assert [(report.done, report.refused) for report in bench.reports] == [(False, True)]


def test_in_guard_mode_it_neither_wanders_nor_turns_a_car_on_the_spot():
    bench = Bench(robot={"drive": "car_like"})
    bench.give(Order("1", Move.WANDER), Order("2", Move.TURN, 1.0))
    assert bench.run(1).sent.is_zero and [report.refused for report in bench.reports] == [True] * 2


def test_an_ordered_move_is_guarded_and_then_leaves_the_robot_to_its_driver():
    bench = Bench(moves=True)
    bench.give(Order("1", Move.FORWARD, 2.0))
    bench.run(10, front=wall_at(1.0))
    assert 0.6 < bench.pose.x < 0.76 and bench.pose.yaw == 0 and not bench.reports[0].done
    assert bench.run(1, x=0.0, turn=0.5).sent.turn == 0.5


@pytest.mark.parametrize(
    ("before", "driven", "done"), [(0.5, 0.1, False), (0, 0.5, True), (0, 2, False)]
)
def test_an_ordered_move_gives_way_to_a_driver_but_outwaits_a_last_command(before, driven, done):
    bench = Bench(moves=True)
    bench.run(x=0.0 if before else 0.05)
    bench.give(Order("1", Move.FORWARD, 1.0))
    bench.run(before)
    assert bench.run(driven, x=0.05).sent.x == 0.05
    bench.run(6, x=0.0)
    assert [report.done for report in bench.reports] == [done] and (bench.pose.x > 0.9) == done


def test_wandering_turns_away_from_a_wall_without_a_case():
    bench = Bench(moves=True, mode="auto")
    bench.run(8, front=wall_at(1.0))
    assert bench.pose.y > 0.5
    assert not bench.cases


def test_assist_steers_round_and_only_while_commanded():
    def post(bench):
        at = bench.pose
        seen = (1.2 - complex(at.x, at.y)) * complex(math.cos(at.yaw), -math.sin(at.yaw)) - 0.15
        return echo(abs(seen) - 0.1) if abs(seen.imag) < 0.1 + 0.25 * seen.real else echo()

    bench = Bench(moves=True, mode="assist")
    bench.run(2.6, x=0.3, front=post)
    assert bench.decision.manoeuvre == "steer"
    assert bench.run(x=0.0).sent.is_zero
    bench.run(8, x=0.3)
    assert bench.pose.x > 2.0 and abs(bench.pose.y) > 0.25


@pytest.mark.parametrize(
    ("settings", "says", "summary"),
    [
        ({"moves": True}, {"front": echo(0.1)}, "held by front sonar"),
        ({}, {}, "the wheels do not turn"),
        ({"moves": True}, {"imu": {**felt("slip"), "reason": "slipping"}}, "slipping"),
        ({"moves": True, "mode": "auto"}, {"front": echo(0.1)}, "going in circles"),
    ],
)
def test_getting_nowhere_becomes_a_case_within_seconds(settings, says, summary):
    bench = Bench("front", "imu", stuck={"time": 3}, **settings)
    bench.run(12 if "mode" in settings else 3.2, x=0.3, **says)
    assert [case.kind for case in bench.cases] == [CaseKind.STUCK]
    assert summary in bench.cases[0].summary


def test_auto_with_nothing_to_do_only_guards_its_driver():
    bench = Bench("front", "camera", moves=True, mode="auto")
    bench.give(Order("1", Move.FORWARD, 0.0))
    bench.run(3.5, x=0.3, camera=low_object_at(1.0))
    assert bench.cases[-1].answers == ("wait", "ask_operator")


@pytest.mark.parametrize(
    ("finding", "distance", "speed"),
    [(Finding.FREE, 0.4, 0.4), (Finding.FREE, 0.15, 0.15), (Finding.OBSTACLE, 0.4, 0.15)],
)
def test_what_is_likely_floor_slows_it_only_when_near_but_opens_a_case(finding, distance, speed):
    bench = Bench("front", "camera")
    assert bench.run(1, x=0.4, camera=view(finding, distance, 0.7)).sent.x == pytest.approx(speed)
    assert [case.kind for case in bench.cases] == ["doubt"]
