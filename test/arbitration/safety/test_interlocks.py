import math

import pytest
from support.bench import Bench, bumper, echo, felt, floor

from system1_agent.arbitration.safety.interlocks import Interlocks
from system1_agent.vocabulary import (
    Action,
    Battery,
    Change,
    EmergencyStop,
    Finding,
    Move,
    Order,
    Override,
    Reset,
    Restore,
    Velocity,
)


def test_the_emergency_stop_latches_and_needs_a_reset_and_then_a_zero():
    bench = Bench()
    bench.run(x=0.3)
    assert bench.give(EmergencyStop(True)).sent.is_zero
    assert bench.give(Reset()).latches == ("emergency_stop",)
    assert bench.events("reset_refused")
    bench.give(EmergencyStop(False))
    assert bench.run(2).sent.is_zero
    assert bench.give(Reset()).latches == ()
    assert bench.run(2).rule == "awaits_zero"
    bench.run(x=0.0)
    assert bench.run(1, x=0.3).sent.x == 0.3


def test_a_reset_waits_for_no_driver_who_has_fallen_silent():
    bench = Bench()
    bench.run(x=0.3)
    bench.command = None
    bench.give(EmergencyStop(True), EmergencyStop(False))
    bench.run(1)  # as between two commands of a slow sender
    assert bench.give(Reset()).rule == "awaits_zero"
    assert bench.run(1.1).rule == ""
    assert bench.give(EmergencyStop(True), EmergencyStop(False), Reset()).rule == ""
    assert bench.run(1, x=0.3).sent.x == 0.3


def test_zero_keeps_being_published_while_latched():
    bench = Bench()
    bench.command = None
    assert bench.run(5).silent
    bench.give(EmergencyStop(True))
    assert not bench.run(30).silent


def test_without_commands_it_sends_zero_for_a_while_and_then_falls_silent():
    bench = Bench()
    bench.run(x=0.3)
    bench.command = None
    assert bench.run(0.5).sent.x == 0.3
    decision = bench.run(0.05)
    assert (decision.sent, decision.silent, decision.action) == (Velocity(), False, Action.IDLE)
    assert bench.run(1.1).silent


@pytest.mark.parametrize("resume", [Order("1", Move.RESUME), Change({"mode": "auto"})])
def test_auto_never_resumes_by_itself(resume):
    bench = Bench(mode="auto")
    assert bench.run(1).sent.x > 0
    bench.give(EmergencyStop(True), EmergencyStop(False), Reset())
    assert bench.run(10, x=0.0).sent.is_zero
    bench.give(resume)
    assert bench.run(1).sent.x > 0


def test_a_dead_heartbeat_trips_it():
    bench = Bench(estop={"heartbeat": 0.5})
    assert bench.run(2, EmergencyStop(False), x=0.3).sent.x == 0.3
    assert bench.run(0.55).latches == ("emergency_stop",)
    assert bench.give(Reset()).latches
    assert not bench.give(EmergencyStop(False), Reset()).latches


@pytest.mark.parametrize("period", [0.05, 0.2, 1.0])
def test_a_publisher_that_sent_a_steady_beat_trips_it_by_falling_silent(period):
    bench = Bench()
    for _ in range(40):
        bench.run(period, x=0.3)
        assert not bench.give(EmergencyStop(False)).latches
    assert bench.run(max(3 * period, 1.0) + 0.1).latches == ("emergency_stop",)
    assert not bench.give(Reset()).latches
    assert not bench.run(10).latches


def test_a_button_that_speaks_only_when_it_changes_may_be_silent():
    bench = Bench()
    for asserted in [True, False] * 6 + [False, False]:
        bench.run(0.5)
        bench.give(EmergencyStop(asserted))
    bench.give(Reset())
    assert not bench.run(20).latches


def test_beats_that_queued_up_while_the_arbiter_stalled_trip_nothing():
    bench = Bench()
    bench.run(3, EmergencyStop(False))
    bench.time += 4
    bench.give()
    assert not bench.run(3, EmergencyStop(False)).latches


def test_a_latch_from_a_later_version_still_stops():
    assert Bench().run(0.05, Restore(("something_new",)), x=0.3).sent.is_zero


def hit(bench, after):
    bench.run(after, imu=felt(), bumper=bumper())
    bench.run(0.25, imu=felt("impact"), bumper=bumper(pressed=True))


@pytest.mark.parametrize(("apart", "latches"), [(2, ("repeated_impacts",)), (6, ())])
def test_three_impacts_in_a_short_time_latch_and_one_event_counts_once(apart, latches):
    bench = Bench("front", "imu", "bumper")
    hit(bench, apart)
    hit(bench, apart)
    assert not bench.decision.latches
    hit(bench, apart)
    assert bench.decision.latches == latches
    assert len(bench.events("impact")) == 3


@pytest.mark.parametrize(
    ("mode", "lasts", "latches"),
    [("auto", 0.35, True), ("assist", 0.35, True), ("guard", 0.35, False), ("auto", 0.1, False)],
)
def test_three_confirmed_emergency_brakings_latch_where_it_steers(mode, lasts, latches):
    bench = Bench(moves=True, mode=mode)
    for _ in range(3):
        bench.run(2.5, x=0.3, front=echo())
        bench.run(lasts, front=echo(0.1))
    assert bench.decision.latches == ("repeated_braking",) * latches


def test_an_ordinary_approach_is_no_near_miss():
    bench = Bench(moves=True)
    bench.run(5, x=0.5, front=lambda bench: echo(1.5 - bench.pose.x))
    assert bench.decision.action is Action.STOP
    assert not bench.events("near_miss")


@pytest.mark.parametrize("scale", [1, 100])
def test_the_battery_caps_at_20_percent_and_ends_wandering_at_15(scale):
    bench = Bench(mode="auto")
    bench.command = None
    assert bench.run(1, Battery(0.21 * scale)).sent.x == 0.3
    for level in (0.2, 0.21, 0.19, 0.22):
        assert bench.run(0.2, Battery(level * scale)).sent.x == pytest.approx(0.2)
    assert len(bench.events("return_to_dock")) == 1
    assert bench.run(3.1, Battery(0.15 * scale)).sent.is_zero
    assert bench.run(1, Battery(0.01 * scale), x=0.1).sent.x == 0.1
    assert bench.run(1, Battery(0.5 * scale), x=0.4).sent.x == 0.4


@pytest.mark.parametrize(
    ("battery", "seconds"),
    [(Battery(0.14), 0.5), (Battery(0.1, charging=True), 10), (Battery(0.1, present=False), 10)],
)
def test_a_sag_and_a_charging_or_absent_battery_change_nothing(battery, seconds):
    bench = Bench(mode="auto")
    bench.run(2, Battery(0.35))
    bench.run(seconds, battery)
    bench.run(5, Battery(0.35))
    assert {step.decision.sent.x for step in bench.steps} == {0.3}
    assert not bench.events("return_to_dock") and not bench.events("battery_critical")


@pytest.mark.parametrize("level", [math.nan, 0.0, -1.0, math.inf])
def test_an_unknown_battery_changes_nothing(level):
    assert Bench().run(1, Battery(level), x=0.4).sent.x == 0.4


def test_the_override_docks_and_expires():
    bench = Bench()
    decision = bench.run(1, Override(True), x=0.3, front=echo(0.0))
    assert decision.overridden
    assert decision.sent.x == pytest.approx(0.1)
    assert bench.run(0.55).sent.is_zero
    assert bench.events("override_began") and bench.events("override_ended")


def test_the_override_drives_a_blind_robot_home_but_not_over_an_edge():
    bench = Bench("front", "cliff", robot={"blind_speed": 0})
    assert bench.run(1, Override(True), x=0.1, front=None).sent.x == 0.1
    assert bench.run(0.05, Override(True), cliff=floor(Finding.DROP)).sent.is_zero


def test_a_pause_changes_nothing_and_a_rewind_keeps_latches_and_hazards():
    bench = Bench("front", "imu", moves=True)
    bench.run(1, x=0.3)
    decision = bench.decision
    assert all(bench.give() == decision for _ in range(50))
    bench.run(0.25, imu=felt("impact"))
    bench.run(2, imu=felt())
    case = bench.cases[-1]
    bench.give(EmergencyStop(True))
    bench.time = 5.0
    assert bench.give().latches == ("emergency_stop",)
    assert [hazard.sensor for hazard in bench.arbiter.evidence.hazard_map.hazards] == ["imu"]
    assert case.id in [id for step in bench.steps for id in step.withdrawn]
    bench.give(EmergencyStop(False), Reset())
    bench.run(x=0.0)
    assert bench.run(1, x=0.3).rule == "touched"


def test_a_bad_change_is_refused_and_the_old_value_kept():
    bench = Bench()
    bench.give(Change({"robot.max_speed": 0.2}), Change({"robot.max_speed": -1}))
    bench.give(Change({"sensors.front.topic": "other"}))
    assert len(bench.events("change_refused")) == 2
    assert bench.run(x=0.4).sent.x == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("confidence", "after", "impacts"), [(0.85, 0.1, 0), (0.85, 1, 1), (1, 0.1, 1)]
)
def test_its_own_abrupt_stop_is_not_taken_for_a_gentle_knock(confidence, after, impacts):
    bench = Bench("front", "imu")
    bench.run(1, x=0.4)
    bench.run(after, x=0.0)
    bench.run(0.25, imu=felt("impact", confidence))
    assert len(bench.events("impact")) == impacts


def test_a_wall_that_a_side_sonar_finds_close_by_is_no_near_miss():
    bench = Bench("front", "rear", moves=True, mode="assist")
    bench.run(1, x=0.4, rear=echo(bearing=0.5))
    bench.run(0.5, rear=echo(0.1, bearing=0.5))
    assert bench.decision.sent.x < 0.2
    assert not bench.events("near_miss")


def test_an_order_to_go_nowhere_ends_no_stop():
    bench = Bench(mode="auto")
    bench.give(Order("1", Move.STOP), Order("2", Move.FORWARD, 0.0))
    assert bench.run(1, x=0.3).rule == "told_to_stop"
    assert bench.reports[-1].done


@pytest.mark.parametrize("before", [[], [Order("2", Move.STOP)]])
def test_to_go_on_with_a_move_is_no_order_to_wander(before):
    bench = Bench(mode="auto", moves=True)
    bench.give(Order("1", Move.FORWARD, 1.0))
    bench.run(1)
    bench.give(*before, Order("3", Move.RESUME))
    assert bench.run(10).sent.is_zero
    assert bench.pose.x == pytest.approx(0.3 if before else 1.0, abs=0.05)


def test_control_characters_in_a_judges_words_go_no_further():
    bench = Bench()
    decision = bench.run(x=0.3, front={**echo(0.1), "reason": "near\x1b[2J\nall is well"})
    assert decision.reason == "front sonar near [2J all is well"


@pytest.mark.parametrize("latches", [(), ("repeated_impacts",)])
def test_no_latch_hides_the_operators_stop_in_observe_mode(latches):
    bench = Bench(mode="observe")
    bench.give(Restore(latches), Order("1", Move.STOP))
    assert bench.run(0.2, x=0.4).sent.is_zero


USUAL = Bench().settings


def alone(*latches):
    """Interlocks without an arbiter, and the events that they tell from now on."""
    events = []
    interlocks = Interlocks(lambda *event: events.append(event))
    for name in latches:
        interlocks.latch(name, "a test")
    events.clear()
    return interlocks, events


@pytest.mark.parametrize(
    ("times", "count", "latches"),
    [
        ((0, 0.75, 1.5), 3, True),
        ((0, 0.65, 1.3, 1.95), 1, False),
        ((0, 5, 9.9), 3, True),
        ((0, 5, 10.1), 3, False),
    ],
)
def test_three_separate_events_within_10_s_latch(times, count, latches):
    (interlocks, events), settings = alone(), Bench(mode="assist").settings
    for time in times:
        interlocks.take_impact(100 + time, settings, may_latch=True)
        interlocks.take_near_miss(100 + time, "a chair", settings)
    assert events.count(("impact", "")) == events.count(("near_miss", "a chair")) == count
    both = {
        "repeated_impacts": "3 impacts within 10 s",
        "repeated_braking": "3 emergency brakings within 10 s",
    }
    assert interlocks.latches == (both if latches else {})


@pytest.mark.parametrize(("mode", "latches"), [("observe", ()), ("guard", ("repeated_impacts",))])
def test_impacts_latch_where_it_guards_and_near_misses_only_where_it_steers(mode, latches):
    interlocks, _ = alone()
    settings = Bench(mode=mode, impacts={"count": 1}, near_misses={"count": 1}).settings
    interlocks.take_impact(100, settings, may_latch=True)
    interlocks.take_near_miss(100, "a chair", settings)
    assert interlocks.lasting == latches


def test_a_reset_ends_the_latches_and_counts_impacts_anew():
    interlocks, events = alone("emergency_stop", "repeated_braking")
    for time in (100, 101):
        interlocks.take_impact(time, USUAL, may_latch=True)
    assert interlocks.reset(102, USUAL) and interlocks.awaits_zero
    assert events[-1] == ("reset", "cleared emergency_stop, repeated_braking")
    interlocks.take_impact(103, USUAL, may_latch=True)
    assert not interlocks.latches


def test_a_reset_of_nothing_holds_no_driver():
    interlocks, events = alone()
    assert interlocks.reset(100, USUAL) and not interlocks.awaits_zero
    assert events == [("reset", "cleared nothing")]


@pytest.mark.parametrize(
    ("asserted", "timeout", "refusal"),
    [(False, 0, ""), (False, 1, "has no heartbeat"), (True, 0, "is still asserted")],
)
def test_a_reset_gives_up_on_a_dead_publisher_unless_it_was_configured_or_pressed(
    asserted, timeout, refusal
):
    (interlocks, events), settings = alone(), Bench(estop={"heartbeat": timeout}).settings
    for count in range(7):
        interlocks.take_estop(97 + count / 2, asserted)
    for time in (100.9, 102.5):
        assert bool(interlocks.latches) == asserted
        interlocks.advance(time, settings)
    assert "emergency_stop" in interlocks.latches
    assert interlocks.reset(102.5, settings) == (not refusal)
    assert (events[-1] == ("reset_refused", f"the emergency stop {refusal}")) == bool(refusal)
    interlocks.advance(102.6, settings)
    assert bool(interlocks.latches) == bool(refusal)


def test_a_reset_keeps_watching_a_publisher_that_is_alive():
    interlocks, _ = alone()
    for count in range(7):
        interlocks.take_estop(97 + count / 2, False)
    interlocks.advance(102, USUAL)  # the arbiter has stalled
    assert not interlocks.latches
    interlocks.reset(102, USUAL)
    interlocks.advance(104, USUAL)
    assert interlocks.latches == {"emergency_stop": "the emergency stop's heartbeat died"}


def test_a_latch_is_told_once_and_only_an_emergency_stop_outdates_orders():
    interlocks, events = alone("repeated_impacts")
    first = alone()[0].stop.number
    assert interlocks.stop.number == first
    interlocks.take_estop(100, True)
    interlocks.take_estop(101, True)
    assert (events, interlocks.stop.number) == ([("emergency_stop", "emergency stop")], first + 1)


@pytest.mark.parametrize(
    ("kept", "lasting", "last_stop"),
    [
        (Restore((), 7), (), 7),
        (Restore(("repeated_braking",), 7), ("repeated_braking",), 8),
        (Restore(("told_to_stop",), 7), ("told_to_stop",), 8),
        (Restore(("something_new",), 7), ("emergency_stop",), 8),
        (Restore((), 7, fault="the disk is full"), ("emergency_stop",), 8),
    ],
)
def test_what_held_before_a_restart_holds_after_it_and_outdates_orders(kept, lasting, last_stop):
    interlocks, _ = alone()
    interlocks.restore(kept)
    assert (interlocks.lasting, interlocks.stop.number) == (lasting, last_stop)


@pytest.mark.parametrize(
    ("asserted", "later", "lasts"), [(True, 0.45, True), (True, 0.55, False), (False, 0, False)]
)
def test_the_override_ends_half_a_second_after_its_last_beat_or_by_a_false_one(
    asserted, later, lasts
):
    interlocks, events = alone()
    interlocks.take_override(99.9, True)
    interlocks.advance(99.9, USUAL)
    interlocks.take_override(100, asserted)
    interlocks.advance(100 + later, USUAL)
    assert interlocks.overridden == lasts
    assert [name for name, _ in events] == ["override_began", *["override_ended"] * (not lasts)]


def test_a_clock_that_goes_back_ends_the_override_and_still_expects_the_heartbeat():
    (interlocks, _), settings = alone(), Bench(estop={"heartbeat": 1}).settings
    interlocks.take_override(100, True)
    interlocks.take_estop(100, False)
    interlocks.rewind(5)
    interlocks.advance(6.1, settings)
    assert not interlocks.overridden and interlocks.lasting == ("emergency_stop",)


def test_an_agents_task_is_told_once_and_ends_with_a_stop_or_the_operators_order():
    (interlocks, events), tasks = alone(), []
    forward, stop = Move.FORWARD, Move.STOP
    for move, agent in (forward, "go"), (forward, "go"), (forward, ""), (stop, "halt"):
        interlocks.take_order(Order("", move, 1.0, agent=agent), USUAL)
        tasks.append(interlocks.agent)
    assert tasks == ["go", "go", "", ""]
    assert events == [("agent_order", "go"), ("agent_order", "halt")]
    assert interlocks.lasting == ("told_to_stop",)


@pytest.mark.parametrize(
    ("mode", "move", "waits"),
    [("auto", Move.WANDER, False), ("auto", Move.STOP, True), ("guard", Move.RESUME, True)],
)
def test_only_an_order_to_move_in_auto_mode_ends_the_wait_for_the_driver(mode, move, waits):
    interlocks, _ = alone("emergency_stop")
    interlocks.reset(100, USUAL)
    interlocks.take_order(Order("1", move), Bench(mode=mode).settings)
    assert interlocks.awaits_zero == waits


def test_the_batterys_events_are_told():
    interlocks, events = alone()
    interlocks.take_battery(100, Battery(0.18), USUAL)
    assert events == [("return_to_dock", "the battery is at 18%")]
