"""What the arbiter does with each input, and what it hands out."""

import math

import pytest
from pytest import approx
from support.bench import Bench, echo, felt, view

from system1_agent.arbitration.world.moving_objects import MovingObjects
from system1_agent.recording.trace.checkpoint import restore_state, save_state
from system1_agent.vocabulary import (
    Battery,
    CaseKind,
    Change,
    Command,
    Decider,
    Docking,
    EmergencyStop,
    Finding,
    Handover,
    KeepOut,
    KeptHazard,
    Move,
    Odometry,
    Order,
    Override,
    Release,
    Reset,
    Restore,
    Sense,
    Sequel,
    Startup,
    Velocity,
    Verdict,
    WiringFault,
    WithoutZones,
)

STOP, RESUME = Order("1", Move.STOP), Order("2", Move.RESUME)
TRIPPED = EmergencyStop(True), EmergencyStop(False)
TRUSTED = {"backend": "none", "may_overrule_camera": True}


def told(bench):
    return [event.name for event in bench.steps[-1].events]


def blocked(**settings):
    """A camera has stopped the robot, and a case is open."""
    bench = Bench("front", "camera", **settings)
    bench.run(x=0.3, camera=view(Finding.OBSTACLE, 0.16))
    assert len(bench.cases) == 1
    return bench


def answer(bench, skill, by=Decider.PLANNER):
    return bench.give(Verdict(bench.cases[-1].id, skill, by))


@pytest.mark.parametrize(("back", "time", "speed"), [(0.04, 100.05, 0.3), (0.06, 99.99, 0.0)])
def test_a_clock_that_goes_back_by_more_than_50_ms_starts_it_afresh(back, time, speed):
    bench = Bench()
    bench.run(x=0.3)
    bench.time -= back
    decision = bench.give()
    assert (decision.time, decision.sent.x, decision.silent) == (approx(time), speed, not speed)


def test_a_clock_that_goes_back_ends_all_that_had_a_time():
    rules = {"halt": {"label": "impact", "consequence": "stop", "duration": 60}}
    bench = Bench("front", "imu", rules=rules)
    bench.run(0.05, Order("1", Move.FORWARD, 1.0), imu=felt("impact"))
    bench.time = 5.0
    decision = bench.run(x=-0.05, imu=felt())
    assert [report.reason for report in bench.reports] == ["was ended by the clock going back"]
    assert decision.sent.x == -0.05


def test_the_time_of_the_first_state_counts_from_the_first_step():
    bench = Bench(states={"start": {"time_limit": 0.12, "next_state": "next"}})
    assert [bench.run().state for _ in range(4)] == ["start", "start", "start", "next"]
    assert [event.detail for event in bench.events("state")] == ["next"]


def test_before_its_first_step_it_stands():
    assert Bench().arbiter.decision.sent.is_zero


@pytest.mark.parametrize(
    ("given", "rule"),
    [
        (Battery(0.18), "low_battery"),
        (Override(True), "override"),
        (Startup("the watchdog", lacks_watchdog=True), "starting"),
    ],
)
def test_an_input_counts_in_the_step_in_which_it_comes(given, rule):
    assert Bench().run(0.05, given, x=0.4).rule == rule


def test_an_emergency_stop_counts_against_the_last_verdict():
    bench = blocked()
    answer(bench, "wait")
    bench.give(EmergencyStop(True))
    assert [outcome.result for outcome in bench.steps[-1].outcomes] == [Sequel.FAILED]


def test_each_thing_is_handed_out_once():
    bench = blocked(rules={"ring": {"label": "case", "consequence": "call", "service": "bell"}})
    verdict, judgment = (
        Verdict(bench.cases[0].id, "wait", Decider.PLANNER),
        bench.judgment("front", **echo()),
    )
    bench.give(judgment, verdict, STOP)
    step = bench.steps[-1]
    assert (step.judgments, step.verdicts, step.calls) == ((judgment,), (verdict,), ("bell",))
    assert [outcome.result for outcome in step.outcomes] == [Sequel.OVERTAKEN]
    assert [report.order_id for report in step.reports] == ["1"]
    bench.give()
    assert bench.steps[-1] == type(step)(step.decision)


@pytest.mark.parametrize(
    "given", [STOP, Reset(), Change({"mode": "guard"}), Release()], ids=lambda each: repr(each)[:5]
)
def test_the_operator_takes_the_place_of_an_open_case(given):
    bench = blocked()
    bench.give(given)
    assert bench.steps[-1].withdrawn == (bench.cases[0].id,)


def test_a_clock_that_goes_back_withdraws_the_open_case():
    bench = blocked()
    bench.time = 5.0
    bench.give()
    assert bench.steps[-1].withdrawn == (bench.cases[0].id,)


def test_in_observe_mode_it_opens_no_case_and_calls_no_service():
    rules = {"home": {"label": "return_to_dock", "consequence": "call", "service": "dock"}}
    bench = Bench("camera", mode="observe", rules=rules)
    bench.run(0.05, Battery(0.1), x=0.3, camera=view(Finding.OBSTACLE, 0.16))
    assert not bench.cases and not bench.steps[-1].calls


@pytest.mark.parametrize(("event", "name"), [("", "shy"), ("fled", "fled")])
def test_a_users_rule_publishes_its_event_or_else_its_name(event, name):
    bench = Bench("camera", rules={"shy": {"label": "cat", "consequence": "event", "event": event}})
    bench.run(camera=view(label="cat"))
    assert [(each.name, each.detail) for each in bench.steps[-1].events] == [(name, "rule shy")]


@pytest.mark.parametrize(
    ("mode", "inputs", "doing"),
    [("auto", [], "shy"), ("guard", [], ""), ("auto", [Order("1", Move.FORWARD, 1.0)], "forward")],
)
def test_a_users_skills_run_where_it_steers_and_no_order_is_under_way(mode, inputs, doing):
    rules = {"shy": {"label": "cat", "consequence": "skills", "skills": ["turn_right"]}}
    bench = Bench("camera", mode=mode, rules=rules)
    assert bench.run(0.05, *inputs, camera=view(label="cat")).manoeuvre == doing


@pytest.mark.parametrize(
    ("later", "speed", "silent"),
    [(0.45, 0.3, False), (0.55, 0.0, False), (0.95, 0.0, False), (1.05, 0.0, True)],
)
def test_a_command_lasts_half_a_second_and_zeros_follow_for_a_while(later, speed, silent):
    bench = Bench()
    bench.says["front"] = {**echo(), "valid_for": 2.0}
    bench.run(x=0.3)
    bench.time += later
    decision = bench.give()
    assert (decision.wanted.x, decision.silent) == (speed, silent)


@pytest.mark.parametrize(
    "given", [EmergencyStop(True), WiringFault("a loop"), Order("1", Move.FORWARD, 1.0)]
)
def test_it_is_not_silent_while_it_holds_the_robot_or_drives_it(given):
    bench = Bench()
    assert bench.give().silent and not bench.give(given).silent


@pytest.mark.parametrize(
    ("command", "rule"),
    [(Command(Velocity(1e9)), "bad_command"), (Command(Velocity(0.3), 90.0), "old_command")],
)
def test_a_bad_command_is_named_for_as_long_as_a_good_one_would_last(command, rule):
    bench = Bench(cmd_vel={"timeout": 0.2})
    assert bench.give(command).rule == rule
    bench.time += 0.25
    assert bench.give().rule == ""


@pytest.mark.parametrize(("drive", "y"), [("differential", 0.0), ("omnidirectional", 0.05)])
def test_only_an_omnidirectional_base_is_sent_sideways(drive, y):
    decision = Bench(robot={"drive": drive}).run(x=0.05, y=0.05, turn=0.1)
    assert decision.sent == Velocity(0.05, y, 0.1)


def test_a_zero_between_two_commands_of_one_step_counts_as_letting_go():
    bench, go = Bench(), Command(Velocity(0.3))
    assert bench.give(go, *TRIPPED, Reset()).rule == "awaits_zero"
    assert bench.give(Command(Velocity()), go).rule != "awaits_zero"


def test_a_driver_lets_go_by_silence_even_if_nothing_else_comes():
    bench = Bench()
    bench.give(Command(Velocity(0.3)), *TRIPPED, Reset())
    bench.time += 2.1
    assert bench.give().rule == ""


@pytest.mark.parametrize(("mode", "waits"), [("auto", False), ("assist", True)])
def test_a_change_to_auto_mode_ends_the_wait_for_the_driver(mode, waits):
    bench = Bench()
    bench.give(Command(Velocity(0.3)), *TRIPPED, Reset())
    assert (bench.give(Change({"mode": mode})).rule == "awaits_zero") == waits


@pytest.mark.parametrize(
    ("inputs", "wanders", "next_wanders"),
    [
        ([], True, True),
        ([Reset()], True, True),
        ([STOP], False, True),
        ([*TRIPPED, Reset()], False, False),
        ([*TRIPPED, Reset(), RESUME], True, True),
        ([Order("1", Move.FOLLOW), STOP], False, False),
        ([Restore(())], True, True),
        ([Restore(("told_to_stop",))], False, False),
        ([Handover(False)], False, False),
        ([Restore(("told_to_stop",)), Handover(True), RESUME], True, True),
        ([Change({"mode": "guard"})], False, False),
        ([STOP, Change({"mode": "guard"})], False, False),
        ([Order("1", Move.FOLLOW), Change({"mode": "auto"})], True, True),
        ([Order("1", Move.FOLLOW), Change({"robot.margin": 0.2})], False, False),
    ],
)
def test_it_wanders_only_as_the_operator_meant_and_hands_that_over(inputs, wanders, next_wanders):
    bench = Bench(mode="auto")
    assert (bench.give(*inputs).manoeuvre == "wander") == wanders
    assert bench.arbiter.handover().wandering == next_wanders


@pytest.mark.parametrize(("lasts", "turns"), [(1.2, 1), (1.8, 2)])
def test_after_a_turn_it_wanders_on_unless_an_echo_outlasts_a_false_one(lasts, turns):
    bench = Bench(mode="auto", moves=True)
    bench.run(0.6, front=echo(0.1))
    while bench.decision.manoeuvre != "wander":
        bench.run(front=echo())
    bench.run(lasts, front=echo(0.1))
    assert bench.run(3, front=echo()).sent.x > 0
    assert abs(bench.pose.yaw) == approx(turns * math.pi / 2, abs=0.2)


def test_it_takes_over_the_hazards_of_the_last_arbiter():
    drop = KeptHazard("front", Sense.RANGE, Finding.DROP, (-0.2, 0.0))
    assert Bench().run(0.05, Handover(hazards=(drop,)), x=-0.05).rule == "drop"


@pytest.mark.parametrize(("last", "rule"), [(0.0, "obstacle"), (0.3, "obstacle"), (-0.3, None)])
def test_it_tells_what_would_stop_the_last_motion_or_else_a_start_forwards(last, rule):
    bench = Bench()
    bench.run(x=last, front=echo(0.12))
    bench.run(x=0.0)
    holding = bench.arbiter.holding()
    assert (holding and holding.rule.name) == rule


@pytest.mark.parametrize(
    ("order", "refusal"),
    [
        (Order("1", Move.SLOW_DOWN), ""),
        (Order("1", Move.SLOW_DOWN, stamp=90.0), "was refused: it was given 10.0 s ago"),
        (Order("1", Move.FORWARD, 1.0, stamp=90.0), "was refused: it was given 10.0 s ago"),
        (
            Order("1", Move.FORWARD, 1.0),
            'was refused: emergency stop; end its cause, and say "reset"',
        ),
    ],
)
def test_under_a_latch_it_takes_a_fresh_order_to_slow_down_and_none_to_move(order, refusal):
    bench = Bench()
    bench.give(EmergencyStop(True), order)
    (report,) = bench.reports
    assert report.reason == (refusal or "it now drives at up to 0.25 m/s")
    assert bench.arbiter.interlocks.told_speed == (float("inf") if refusal else 0.25)


def test_a_change_is_told_and_counts_at_once_and_a_bad_one_changes_nothing():
    bench = Bench()
    bench.run(x=0.4)
    assert bench.give(Change({"robot.max_speed": 0.2})).sent.x == approx(0.2)
    assert bench.events("changed")[0].detail == "robot.max_speed: 0.2"
    assert bench.give(Change({"robot.max_speed": -1})).sent.x == approx(0.2)
    assert told(bench) == ["change_refused"]


def test_a_change_of_mode_ends_an_ordered_move():
    bench = Bench()
    bench.give(Order("1", Move.FORWARD, 1.0), Change({"mode": "assist"}))
    assert [report.reason for report in bench.reports] == ["was ended by a change of mode"]


@pytest.mark.parametrize(
    ("zones", "event", "speed"),
    [
        (KeepOut(localised=False), "zones_waived", 0.15),
        (KeepOut(outline=(0.19, 0.0)), "zones_waived_refused", 0.0),
    ],
)
def test_zones_can_be_waived_only_while_they_are_lost(zones, event, speed):
    bench = Bench()
    assert bench.run(0.05, zones, WithoutZones(), x=0.3).sent.x == approx(speed)
    assert told(bench) == [event]


def test_docking_drives_the_last_gap_only_once():
    """The thing is pushed along, so it stays 3 cm away."""
    bench = Bench(moves=True)
    bench.run(0.8, Docking(True), x=0.08, front=echo(0.03))
    assert bench.decision.sent.is_zero and 0.025 < bench.pose.x < 0.04


def test_odometry_that_is_set_aside_and_believed_again_is_told():
    bench = Bench()
    bench.run(0.6, x=0.3)
    bench.odometry = False
    for _ in range(3):
        bench.run(0.05, Odometry(bench.time + 0.05, bench.pose, Velocity(0.3)))
    events = [event.name for step in bench.steps for event in step.events]
    assert events == ["odometry_set_aside", "odometry_believed"]


def stopped_gently(**settings):
    """From 0.4 m/s, at 0.5 m/s² where the robot file claims 1."""
    bench = Bench(odometry=False, **settings)
    for tick in range(-2, 8):
        bench.time += 0.1
        moving = Velocity(0.4 - 0.05 * max(tick, 0))
        front = bench.judgment("front", **echo())
        bench.give(
            front, Odometry(bench.time, bench.pose, moving), Command(Velocity(0.4 * (tick < 0)))
        )
    return bench


def braking(arbiter):
    return arbiter.evidence.envelope.robot.braking


def test_it_counts_on_the_braking_that_it_got_and_says_so_even_after_a_checkpoint():
    bench = stopped_gently()
    said = "it counts on braking at 0.45 m/s², since a stop fell short of 1"
    assert [event.detail for event in bench.events("braking_changed")] == [said]
    restored = restore_state(save_state(bench.arbiter), bench.settings)
    for arbiter in (bench.arbiter, restored):
        assert (braking(arbiter), arbiter.weak_braking) == (approx(0.45), said)


@pytest.mark.parametrize(
    ("values", "counted_on"),
    [
        ({"robot.margin": 0.2}, 0.45),
        ({"robot.braking": 0.8}, 0.8),
        ({"inferences.weak_braking": False}, 1),
    ],
)
def test_a_new_claim_or_switching_the_check_off_forgets_weak_braking(values, counted_on):
    bench = stopped_gently()
    bench.give(Change(values))
    assert braking(bench.arbiter) == approx(counted_on)


def test_braking_is_not_checked_if_that_is_switched_off():
    arbiter = stopped_gently(inferences={"weak_braking": False}).arbiter
    assert (braking(arbiter), arbiter.weak_braking) == (1, "")


@pytest.mark.parametrize("heeded", [True, False])
def test_a_near_miss_is_told_unless_that_is_switched_off(heeded):
    bench = Bench(moves=True, inferences={"near_misses": heeded})
    bench.run(0.1, x=0.4)
    bench.run(0.35, front=echo(0.12))
    assert len(bench.events("near_miss")) == heeded


def test_what_an_imu_feels_while_it_drives_is_remembered_as_an_obstacle():
    bench = Bench("front", "imu", impacts={"pause": 0})
    bench.run(x=0.3)
    assert bench.run(imu=felt("impact")).rule == "touched"


@pytest.mark.parametrize(
    ("skill", "by", "doing", "speed"),
    [
        ("creep", Decider.PLANNER, "creep", 0.05),
        ("creep", Decider.FALLBACK, "creep", 0.0),
        ("go_round_left", Decider.PLANNER, "go_round_left", 0.0),
        ("release", Decider.PLANNER, "wander", 0.05),
        ("ask_operator", Decider.PLANNER, "wander", 0.0),
    ],
)
def test_only_a_trusted_planners_creep_or_release_passes_the_camera(skill, by, doing, speed):
    bench = blocked(mode="auto", planner=TRUSTED)
    decision = answer(bench, skill, by)
    assert (decision.manoeuvre, decision.sent.x) == (doing, approx(speed))
    assert len(bench.cases) == 1


def test_creeping_through_a_doubt_does_not_pass_what_the_camera_is_then_sure_of():
    bench = Bench("front", "camera", mode="auto", confidence={"doubt_time": 0})
    assert bench.run(camera=view(Finding.FREE, 0.3, 0.3)).sent.is_zero
    assert answer(bench, "creep").sent.x > 0
    decision = bench.run(camera=view(Finding.OBSTACLE, 0.16))
    assert (decision.rule, decision.sent.x) == ("camera", 0)


def test_a_skill_that_did_not_help_is_named_in_the_next_case_even_after_a_checkpoint():
    bench = blocked()
    answer(bench, "wait")
    bench.arbiter = restore_state(save_state(bench.arbiter), bench.settings)
    bench.run(1.15)
    assert [(each.answer, each.outcome) for each in bench.cases[1].tried] == [
        ("wait", "was completed")
    ]


def test_a_verdict_for_no_open_case_moves_nothing():
    bench = blocked(mode="auto")
    assert bench.give(Verdict("another", "turn_left", Decider.PLANNER)).sent.is_zero
    assert told(bench) == ["verdict_dropped"]


def test_a_label_that_answers_a_users_case_fires_its_rules():
    rules = {
        "ask": {"label": "blur", "consequence": "case", "answers": ["cat"]},
        "shy": {"label": "cat", "consequence": "event"},
    }
    bench = Bench("camera", rules=rules)
    bench.run(camera=view(label="blur"))
    answer(bench, "cat")
    assert told(bench) == ["verdict", "shy"]


@pytest.mark.parametrize(("is_stale", "event"), [(False, "released"), (True, "released_refused")])
def test_a_release_counts_only_for_the_question_that_is_open(is_stale, event):
    bench = blocked()
    answer(bench, "ask_operator")
    decision = bench.give(Release(case_id="another" if is_stale else bench.cases[0].id))
    assert told(bench)[-1] == event and decision.sent.is_zero == is_stale


def held(**settings):
    """A measured obstacle has held the robot for long enough to be stuck."""
    bench = Bench(stuck={"time": 0.5}, **settings)
    bench.run(0.6, x=0.3, front=echo(0.12))
    return bench


def test_a_robot_that_is_held_is_stuck_again_only_after_the_whole_time():
    bench = held()
    assert [case.kind for case in bench.cases] == [CaseKind.STUCK]
    answer(bench, "wait")
    bench.run(0.3)
    assert len(bench.cases) == 1
    bench.run(0.35)
    assert len(bench.cases) == 2


@pytest.mark.parametrize(
    ("front", "stands"), [(echo(0.12), True), (echo(0.22), False), (echo(), False)]
)
def test_a_question_stands_while_its_cause_does_although_the_driver_lets_go(front, stands):
    bench = held()
    answer(bench, "ask_operator")
    bench.run(0.6, x=0.0, front=front)
    assert bool(bench.events("operator_not_needed")) != stands


def test_being_told_to_stop_is_not_being_stuck():
    bench = Bench(stuck={"time": 0.5})
    bench.give(STOP)
    bench.run(0.6, x=0.3)
    assert not bench.cases


@pytest.mark.parametrize(("is_order", "doing"), [(False, "wander"), (True, "turn")])
def test_wheels_that_stall_end_a_skill_and_leave_an_order_to_its_own_patience(is_order, doing):
    rules = {"shy": {"label": "cat", "consequence": "skills", "skills": ["turn_right"]}}
    bench = Bench("camera", mode="auto", stuck={"time": 0.5}, rules=rules)
    bench.give(*[Order("1", Move.TURN, 1.0)] * is_order)
    assert bench.run(0.7, camera=view(label="cat")).manoeuvre == doing


@pytest.mark.parametrize(
    ("mode", "inputs", "speed"),
    [
        ("guard", [Command(Velocity(0.3))], 0.1),
        ("auto", [], 0.0),
        ("auto", [Order("1", Move.FOLLOW), Command(Velocity(0.3))], 0.1),
        ("guard", [Order("1", Move.FORWARD, 1.0)], 0.0),
    ],
)
def test_only_a_driver_takes_it_where_no_sensor_looks(mode, inputs, speed):
    bench = Bench("rear", mode=mode)
    bench.command = None
    assert bench.run(0.05, *inputs).sent.x == approx(speed)


def test_it_backs_up_by_itself_over_ground_that_it_has_just_crossed():
    bench = Bench(moves=True)
    bench.run(0.5, x=0.4)
    bench.run(0.1, x=0.0)
    assert bench.give(Order("1", Move.BACK_UP, 0.1)).sent.x < 0


def braked(bench, distance, *inputs):
    """What is given to `brake` when the sonar finds something so near, and what is decided."""
    early, judgment = [], bench.judgment("front", **echo(distance))
    return early, bench.arbiter.step(bench.time, [*inputs, judgment], early.append).decision


@pytest.mark.parametrize("distance", [0.05, 0.16, 0.2])
def test_it_brakes_ahead_of_a_decision_that_is_the_same_without(distance):
    bench, twin = Bench(moves=True), Bench(moves=True)
    for each in (bench, twin):
        each.run(2, x=0.3, turn=0.1)
    early, decision = braked(bench, distance)
    assert decision == twin.give(twin.judgment("front", **echo(distance)))
    assert early == [decision.sent] and decision.sent.speed < 0.3
    assert braked(bench, distance)[0] == []


@pytest.mark.parametrize(
    ("distance", "settings", "inputs"),
    [
        (2.0, {}, []),
        (0.05, {"mode": "observe"}, []),
        (0.05, {"sensors": {"front": {"authority": "advise"}}}, []),
        (0.2, {}, [Command(Velocity(0.3, 0.0, 0.1))]),
    ],
)
def test_it_brakes_ahead_only_for_what_lowers_the_command_that_it_had(distance, settings, inputs):
    bench = Bench(moves=True, **settings)
    assert bench.run(2, x=0.3).sent.speed
    assert braked(bench, distance, *inputs)[0] == []


def test_braking_does_not_wait_until_things_have_been_followed(monkeypatch):
    order = []
    bench = Bench(moves=True, sensors={"front": {"type": "scan"}})
    bench.run(2, x=0.3)
    monkeypatch.setattr(MovingObjects, "_follow", lambda *_: order.append("followed"))
    bench.arbiter.step(bench.time, [bench.judgment("front", **echo(0.05))], order.append)
    assert order == [Velocity(), "followed"]
    bench.give(Command(Velocity()), bench.judgment("front", **echo(0.05)))
    assert order[2:] == ["followed"]  # though no rule asks, since a checkpoint may follow
