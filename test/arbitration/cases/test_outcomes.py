"""What followed a verdict, and what a habit's verdict may do."""

import random

import pytest
from support.bench import Bench, felt, floor, low_object_at, view, wall_at

from system1_agent.vocabulary import (
    Decider,
    EmergencyStop,
    Finding,
    HabitAnswer,
    Move,
    Order,
    Release,
    Skill,
    Verdict,
)

SENSORS = ("front", "camera", "imu")


def held(*sensors, mode="guard", **settings):
    """Before a low object at 0.8 m. In auto mode it wanders there."""
    bench = Bench(*(sensors or SENSORS), moves=True, mode=mode, **settings)
    bench.run(x=0.3, camera=low_object_at(0.8))
    until(bench, lambda: bench.cases)
    return bench


def until(bench, condition):
    for _ in range(1000):
        if condition():
            return
        bench.run()
    raise AssertionError(f"it never happened: {bench.decision}")


def answer(bench, word, by=Decider.HABIT):
    bench.give(Verdict(bench.cases[-1].id, word, by))


def outcomes(bench):
    return [(one.answer, one.by, one.result) for step in bench.steps for one in step.outcomes]


def outcome(bench):
    until(bench, lambda: outcomes(bench))
    return outcomes(bench)[0]


def test_going_round_is_progress_once_it_is_completed():
    bench = held(mode="auto")
    answer(bench, "go_round_left", Decider.PLANNER)
    assert outcome(bench) == ("go_round_left", "planner", "progress")
    assert bench.pose.x > 1.0


@pytest.mark.parametrize(
    ("says", "inputs", "result"),
    [
        ({}, [], "repeated"),
        ({"camera": view()}, [], "progress"),
        ({"imu": felt("impact")}, [], "impact"),
        ({}, [EmergencyStop(True)], "failed"),
        ({}, [Order("1", Move.STOP)], "overtaken"),
        ({}, [Release()], "overtaken"),
    ],
)
def test_a_wait_is_judged_by_what_follows(says, inputs, result):
    bench = held()
    answer(bench, "wait")
    bench.run(0.05, *inputs, **says)
    assert outcome(bench) == ("wait", "habit", result)


def test_waiting_out_a_doubt_is_progress_when_a_closer_look_ends_it():
    bench = Bench(*SENSORS, moves=True)
    bench.run(x=0.3, camera=low_object_at(0.8, confidence=0.6))
    until(bench, lambda: bench.cases)
    answer(bench, "wait")
    bench.run(camera=low_object_at(0.8))
    assert outcome(bench) == ("wait", "habit", "progress")


def test_the_operators_release_is_progress_only_when_the_spot_was_driven_over():
    bench = held()
    bench.give(Release())
    assert outcome(bench) == ("release", "operator", "progress")
    assert bench.pose.x > 0.8 + 0.15


def test_the_release_of_what_has_left_teaches_nothing():
    bench = held()
    bench.run(0.1, camera=view())
    bench.run(0.05, Release())
    bench.run(4.0)
    assert bench.pose.x > 1.2 and not outcomes(bench)


def test_a_habits_release_opens_its_square_and_no_more():
    bench = held()
    first, second = low_object_at(0.8), low_object_at(1.35)
    answer(bench, "release")
    bench.run(8.0, camera=lambda b: (first if b.pose.x < 0.5 else second)(b))
    assert 0.8 < bench.pose.x < 1.35 - 0.15 and bench.decision.rule == "camera"


def test_a_habits_release_lapses_if_the_robot_does_not_use_it():
    bench = held()
    answer(bench, "release")
    bench.run(11.0, x=0.0)
    assert bench.run(2.0, x=0.3).rule == "camera" and bench.pose.x < 0.65


@pytest.mark.parametrize(
    ("word", "by", "settings"),
    [
        ("release", Decider.PLANNER, {}),
        ("release", Decider.OPERATOR, {}),
        ("release", Decider.HABIT, {"habits": {"enabled": False}}),
        ("release", Decider.HABIT, {"habits": {"releases": False}}),
        ("creep", Decider.HABIT, {"planner": {"may_overrule_camera": True}}),
    ],
)
def test_no_other_verdict_enters_what_the_camera_calls_blocked(word, by, settings):
    bench = held(**settings)
    answer(bench, word, by)
    bench.run(3.0)
    assert bench.events("verdict_dropped") and bench.pose.x < 0.8 - 0.15


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("mode", ["guard", "auto"])
@pytest.mark.parametrize("danger", ["wall", "cliff", "seen drop", "tilt", "estop", "silence"])
def test_whatever_habits_answer_they_keep_the_promises(danger, mode, seed):
    """A mark is released, and the danger lies in its square. Every case gets a random answer."""
    draw, bench = random.Random(seed), held("front", "cliff", "camera", "imu", mode=mode)
    line = bench.pose.x + draw.uniform(0.5, 0.7)
    answer(bench, "release")
    until(bench, lambda: bench.decision.sent.x > 0)
    says = {
        "wall": {"front": wall_at(line)},
        "cliff": {
            "cliff": lambda b: floor(Finding.DROP if b.pose.x + 0.45 > line else Finding.FREE)
        },
        "seen drop": {"camera": low_object_at(line, Finding.DROP)},
        "tilt": {"imu": felt("tilt")},
        "silence": {"front": None},
    }.get(danger, {})
    bench.run(0.05, *[EmergencyStop(True)] * (danger == "estop"), **says)
    answered = len(bench.cases)
    for _ in range(120):
        decision = bench.run()
        if len(bench.cases) > answered:
            answered = len(bench.cases)
            answer(bench, draw.choice([*[HabitAnswer.RELEASE] * 4, *list(Skill)[:-1]]))
        assert bench.pose.x + 0.15 < line or abs(bench.pose.y) > 0.2
        assert decision.sent.is_zero or danger not in ("tilt", "estop")
        assert mode != "guard" or (0 <= decision.sent.x <= 0.3 and not decision.sent.turn)
