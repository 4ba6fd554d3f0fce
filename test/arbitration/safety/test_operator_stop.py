"""A stop ends only by an order that knows of it, and what is old is not obeyed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.bench import Bench, echo

from system1_agent.arbitration.safety.operator_stop import OperatorStop
from system1_agent.vocabulary import (
    Command,
    EmergencyStop,
    Move,
    Order,
    Override,
    Reset,
    Restore,
    Velocity,
)

STOP = Order("", Move.STOP)
ENDING = [(Move.RESUME, 0), (Move.WANDER, 0), (Move.FOLLOW, 0), (Move.FORWARD, 1), (Move.TURN, 1)]


def last_stop(bench):
    return bench.arbiter.interlocks.stop.number


@pytest.mark.parametrize(("move", "amount"), [*ENDING, (Move.GO_ROUND_LEFT, 0)])
def test_an_order_ends_the_stop_that_it_names_and_no_later_one(move, amount):
    bench = Bench(mode="auto")
    bench.give(STOP)
    held_up = Order("old", move, amount, last_stop=last_stop(bench))
    bench.give(STOP, held_up)
    assert bench.run(1, x=0.3).rule == "told_to_stop"
    assert not bench.reports[-1].done and "stopped since" in bench.reports[-1].reason
    bench.give(Order("new", move, amount, last_stop=last_stop(bench)))
    assert not bench.run(0.5).sent.is_zero


def test_an_order_from_before_an_emergency_stop_moves_nothing_after_the_reset():
    bench = Bench(mode="auto")
    held_up = Order("old", Move.WANDER, last_stop=last_stop(bench))
    bench.give(EmergencyStop(True), EmergencyStop(False), Reset())
    assert bench.run(1, held_up).sent.is_zero


@pytest.mark.parametrize(("age", "is_obeyed"), [(2.9, True), (3.1, False), (-3.1, False)])
def test_an_old_order_is_refused_and_an_old_stop_is_not(age, is_obeyed):
    bench = Bench(mode="auto")
    bench.give(Order("1", Move.STOP, stamp=bench.time - 20 * age, last_stop=-1))
    assert bench.run(1).rule == "told_to_stop"
    bench.give(Order("2", Move.FORWARD, 1.0, stamp=bench.time - age))
    assert (bench.run(0.5).sent.x > 0) == is_obeyed


def test_a_sender_that_keeps_count_finds_its_repeated_stop_counted_once():
    bench = Bench()
    own = Order("1", Move.STOP, last_stop=last_stop(bench))
    bench.give(own, own, own, Order("2", Move.RESUME, last_stop=own.last_stop + 1))
    assert bench.run(1, x=0.3).sent.x == 0.3


def test_a_stop_from_before_a_restart_says_when_and_outdates_the_orders_from_then():
    bench = Bench(mode="auto")
    bench.give(Restore(("told_to_stop",), 7, "at noon"), Order("1", Move.RESUME, last_stop=7))
    assert bench.run(1, x=0.3).reason == "told to stop at noon, before the restart"
    assert bench.give(Reset()).rule == "told_to_stop"
    bench.give(Order("2", Move.RESUME, last_stop=8))
    assert bench.run(1, x=0.0).sent.is_zero and bench.run(1, x=0.2).sent.x == 0.2


EVENTS = {
    "stop": [STOP],
    "resume": [Order("", Move.RESUME)],
    "wander": [Order("", Move.WANDER)],
    "pad": [Order("", Move.FORWARD, 0.0)],
    "follow": [Order("", Move.FOLLOW)],
    "override": [Override(True)],
}


@given(st.lists(st.sampled_from(sorted(EVENTS)), max_size=6))
def test_resume_brings_back_only_what_the_stop_interrupted(events):
    bench, is_meant = Bench(mode="auto"), True
    for event in events:
        bench.give(*EVENTS[event])
        bench.give(Override(False))
        is_meant = event == "wander" or (is_meant and event in ("stop", "resume"))
    bench.give(STOP, Order("", Move.RESUME), Order("", Move.RESUME))
    assert (bench.run(0.2).sent.x > 0) == is_meant


def stamped(bench, seconds, behind, x=0.3):
    """What is sent while commands come whose stamps are so far behind."""
    sent = []
    for _ in range(round(seconds / 0.05)):
        bench.command = None
        bench.run(front=echo())
        sent.append(bench.give(Command(Velocity(x), bench.time - behind)).sent.x)
    return sent


CLOCKS = [0.0, 0.3, 3.0, -3.0, 40.0, 90.0, -86400.0]


@pytest.mark.parametrize("behind", CLOCKS)
def test_a_sender_whose_clock_is_wrong_still_drives(behind):
    assert stamped(Bench(), 2, behind)[-20:] == [0.3] * 20


@pytest.mark.parametrize("behind", CLOCKS)
@pytest.mark.parametrize("stall", [1.0, 3.0, 20.0])
def test_commands_that_waited_in_a_stalled_link_are_dropped(behind, stall):
    bench = Bench()
    stamped(bench, 1, behind, x=0.0)
    began = bench.time
    bench.run(stall)
    for count in range(round((stall - 0.6) * 10)):  # the queue empties at ten times its rate
        bench.time += 0.01
        decision = bench.give(Command(Velocity(0.3), began - behind + count / 10 + 0.01))
        assert decision.sent.is_zero and decision.rule == "old_command"
    assert "s old" in decision.reason
    assert stamped(bench, 2, behind)[-1] == 0.3


def test_old_commands_are_dropped_even_if_they_are_the_first():
    bench = Bench()
    bench.run(1)
    for count in range(20):
        bench.time += 0.01
        assert bench.give(Command(Velocity(0.3), 97.0 + count / 10)).sent.is_zero


def test_a_link_that_stays_late_drives_nothing_but_a_clock_that_was_set_is_no_trap():
    bench = Bench()
    stamped(bench, 1, 0.0)
    assert not any(stamped(bench, 9, 3.0))
    assert stamped(bench, 3, 3.0)[-1] == 0.3


def test_a_joystick_that_was_at_rest_is_no_new_sender():
    bench = Bench()
    stamped(bench, 1, 0.0)
    bench.run(7)
    assert not any(stamped(bench, 3, 3.0))
    bench.run(15)
    assert stamped(bench, 2, 3.0)[-1] == 0.3


def test_another_sender_with_another_clock_drives_after_a_pause():
    bench = Bench()
    stamped(bench, 1, -2.0)
    bench.run(4)
    assert stamped(bench, 2, 0.0)[-1] == 0.3


@pytest.mark.parametrize("stamp", [1.0, 100.0])
def test_a_sender_that_stamps_only_once_drives(stamp):
    bench = Bench()
    bench.command = None
    assert bench.run(5, Command(Velocity(0.3), stamp)).sent.x == 0.3


AGENTS_STOP, RESUME = Order("", Move.STOP, agent="stop"), Order("", Move.RESUME)


def after(*orders):
    stop = OperatorStop()
    for order in orders:
        stop.take(order)
    return stop


@pytest.mark.parametrize(
    ("orders", "reason", "agent_may_go"),
    [
        ([], "", True),
        ([STOP], "told to stop, and not yet to resume", False),
        ([STOP, RESUME], "", True),
        ([STOP, Order("", Move.TURN, 0.0)], "told to stop, and not yet to resume", False),
        ([AGENTS_STOP, AGENTS_STOP], "told to stop by an agent, and not yet to resume", True),
        ([STOP, AGENTS_STOP], "told to stop, and not yet to resume", False),
        ([AGENTS_STOP, STOP], "told to stop, and not yet to resume", False),
    ],
)
def test_an_agent_may_end_only_a_stop_that_nobody_else_has_given(orders, reason, agent_may_go):
    stop = after(*orders)
    assert stop.reason == reason
    assert (not stop.refusal(100, Order("", Move.RESUME, agent="go on"))) == agent_may_go
    assert not stop.refusal(100, RESUME) and not stop.refusal(100, AGENTS_STOP)


@pytest.mark.parametrize(
    ("orders", "when", "reason"),
    [
        ([], "at noon", "told to stop at noon, before the restart"),
        ([], "", "told to stop earlier, before the restart"),
        ([AGENTS_STOP], "at noon", "told to stop by an agent, and not yet to resume"),
    ],
)
def test_a_stop_from_before_a_restart_is_the_operators(orders, when, reason):
    stop = after(*orders)
    stop.restore(when)
    assert stop.reason == reason
    assert "only the operator" in stop.refusal(100, Order("", Move.RESUME, agent="go on"))


@pytest.mark.parametrize(
    ("ids", "named", "count"), [("aa", 1, 1), ("ab", 1, 2), ("aa", 0, 2), ("", 0, 0)]
)
def test_each_stop_is_counted_but_not_the_repeats_of_one_that_names_the_last(ids, named, count):
    stop = after(*(Order(id, Move.STOP, last_stop=named) for id in ids))
    assert stop.number - OperatorStop().number == count
