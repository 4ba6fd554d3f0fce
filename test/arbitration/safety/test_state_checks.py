from dataclasses import replace

import pytest
from pytest import approx
from support.bench import Bench, felt
from support.situations import left_by, situation, speeds

from system1_agent.arbitration.safety import state_checks as checks
from system1_agent.vocabulary import (
    Battery,
    Command,
    Docking,
    EmergencyStop,
    Move,
    Order,
    Override,
    Reset,
    Startup,
    Velocity,
    WiringFault,
)

ESTOP, BEAT = EmergencyStop(True), EmergencyStop(False)
BY_AGENT, BY_OPERATOR = (Order("1", Move.FORWARD, 1.0, agent=who) for who in ("go on", ""))
RULES = {
    "halt": {"label": "return_to_dock", "consequence": "stop"},
    "gently": {"label": "return_to_dock", "consequence": "cap", "speed": 0.12},
}


@pytest.mark.parametrize(
    ("check", "settings", "inputs", "speed"),
    [
        (checks.no_heartbeat, {"estop": {"heartbeat": 1}}, [], 0),
        (checks.no_heartbeat, {"estop": {"heartbeat": 1}}, [BEAT], None),
        (checks.no_heartbeat, {}, [], None),
        (checks.bad_wiring, {}, [WiringFault("a loop")], 0),
        (checks.bad_wiring, {}, [WiringFault("a loop"), WiringFault("")], None),
        (checks.awaits_zero, {}, [Command(Velocity(0.3)), ESTOP, BEAT, Reset()], 0),
        (checks.awaits_zero, {}, [ESTOP, BEAT, Reset()], None),
        (checks.told_to_stop, {}, [Order("1", Move.STOP)], 0),
        (checks.starting, {}, [Startup("the watchdog", lacks_watchdog=True)], 0),
        (checks.starting, {}, [Startup("the planner")], None),
        (checks.starting, {"mode": "auto"}, [Startup("the planner")], 0),
        (checks.starting, {"mode": "auto"}, [Startup("")], None),
        (checks.low_battery, {}, [Battery(0.19)], 0.2),
        (checks.override, {}, [Override(True)], 0.1),
        (checks.docking, {}, [Docking(True)], 0.08),
        (checks.told_to_slow, {}, [Order("1", Move.SLOW_DOWN)], 0.25),
        (checks.agent_speed, {"mcp": {"max_speed": 0.1}}, [BY_AGENT], 0.1),
        (checks.agent_speed, {"mcp": {"max_speed": 0.1}}, [BY_OPERATOR], None),
        (checks.user_stop, {"rules": RULES}, [Battery(0.19)], 0),
        (checks.user_cap, {"rules": RULES}, [Battery(0.19)], 0.12),
    ],
)
def test_what_the_arbiter_was_told_stops_or_caps_the_robot(check, settings, inputs, speed):
    bench = Bench(**settings)
    s = situation(bench, (0.4,))
    bench.give(*inputs)
    assert left_by(check, s) == ([] if speed is None else [approx(speed)])


def test_a_latch_holds_under_its_own_name_and_says_how_to_end_it():
    bench = Bench()
    bench.give(ESTOP)
    s = situation(bench, (0.4,))
    (limit,) = checks.latched("emergency_stop")(s)
    assert limit[:2] == (0, "emergency stop; call system1/reset")
    assert not list(checks.latched("repeated_impacts")(s))


@pytest.mark.parametrize(
    ("check", "command", "left"),
    [
        (checks.bad_command, {"bad_command": True}, [0]),
        (checks.old_command, {"command_age": 0.55}, [0]),
        (checks.old_command, {"command_age": 0.45}, []),
    ],
)
def test_an_absurd_or_old_command_stops_it(check, command, left):
    assert left_by(check, situation(Bench(), (0.4,), **command)) == left


@pytest.mark.parametrize(
    ("check", "speed"), [(checks.impact, 0), (checks.near_miss, 0.15), (checks.jolt, 0.15)]
)
def test_an_impact_stops_it_and_a_near_miss_or_a_jolt_slows_it_for_a_second(check, speed):
    bench = Bench("imu")
    s = situation(bench, (0.4,))
    bench.give(*(bench.judgment("imu", **felt(label)) for label in ("jolt", "impact")))
    s.interlocks.take_near_miss(s.now, "a chair", s.settings)
    assert left_by(check, replace(s, now=s.now + 0.95)) == [approx(speed)]
    assert left_by(check, replace(s, now=s.now + 1.05)) == []


@pytest.mark.parametrize(
    ("wanted", "scales"),
    [((0.49, 0, 1.49), []), ((0.6, -0.8), [0.5]), ((0, 0, -2.0), [0.75]), ((2, 0, 3), [0.25, 0.5])],
)
def test_the_top_speed_and_the_top_turn_rate_each_scale_the_whole_command(wanted, scales):
    assert [each.scale for each in checks.top_speed(situation(Bench(), wanted))] == approx(scales)


def test_an_arbiter_that_was_told_nothing_limits_nothing():
    assert speeds(Bench(), (0.4,)) == {}


def test_the_ramp_is_a_cap():
    assert left_by(checks.ramp, situation(Bench(), (0.4,), ramp=0.25)) == [approx(0.25)]
