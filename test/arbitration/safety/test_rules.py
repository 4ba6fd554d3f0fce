"""One scene for each row of the table. Each must fail when its rule is taken out."""

import itertools
import math

import pytest
from support.bench import Bench, bumper, detected, echo, felt, floor, measured, view
from support.situations import put, saying, situation, speeds, stops_within

from system1_agent.arbitration.safety import rules
from system1_agent.vocabulary import (
    Action,
    Battery,
    Command,
    Docking,
    EmergencyStop,
    Finding,
    KeepOut,
    Mode,
    Move,
    Order,
    Override,
    Release,
    Reset,
    Restore,
    Sector,
    Sense,
    Startup,
    Status,
    Velocity,
    WiringFault,
)

SPEED = 0.4
ALL = ("front", "rear", "cliff", "camera", "imu", "bumper", "detector")
WITH_DEPTH = ("moving_object", "unseen_floor")
STOP_RULE = {"rules": {"halt": {"label": "person", "consequence": "stop"}}}
CAP_RULE = {"rules": {"gently": {"label": "person", "consequence": "cap", "speed": 0.12}}}


def says(**said):
    return lambda bench: bench.run(0.5, **said)


def given(*inputs):
    return lambda bench: bench.run(0.05, *inputs)


def near_miss(bench):
    bench.moves = True
    bench.run(0.2)
    bench.run(0.35, front=echo(0.12))
    bench.run(0.4, front=echo(), cliff=floor())


def bad_command(bench):
    bench.command = None
    bench.run(0.05, Command(Velocity(math.nan)))


def reset(bench):
    bench.give(EmergencyStop(True), EmergencyStop(False), Reset())
    bench.run(0.5)


def cleared(bench):
    bench.run(0.5, imu=felt("tilt"))
    bench.run(0.1, imu=felt())


def released(bench):
    bench.run(0.5, camera=view(Finding.OBSTACLE, 0.2))
    bench.run(0.5, Release())


def walker_comes(bench):
    for step in range(8):
        found = measured(bearings=[0.2 * n for n in range(-3, 4)])
        walker = (Sector(Finding.OBSTACLE, at, 0.05, 1.3 - 0.05 * step) for at in (-0.05, 0, 0.05))
        bench.run(depth={**found, "sectors": (*found["sectors"], *walker)})


def agent_drives(bench):
    bench.give(Order("1", Move.FORWARD, 1.0, agent="forward 1 m"))


def old_command(bench):
    bench.give(Command(Velocity(SPEED), stamp=bench.time - 3))


def pressed_for_long(bench):
    bench.run(1.5, bumper=bumper(pressed=True))


# rule: (settings, what happens, the speed that it leaves)
SCENES = {
    "emergency_stop": ({}, given(EmergencyStop(True)), 0),
    "no_heartbeat": ({"estop": {"heartbeat": 1}}, given(), 0),
    "bad_command": ({}, bad_command, 0),
    "bad_wiring": ({}, given(WiringFault("a loop")), 0),
    "repeated_impacts": ({}, given(Restore(("repeated_impacts",))), 0),
    "repeated_braking": ({}, given(Restore(("repeated_braking",))), 0),
    "told_to_stop": ({}, given(Order("1", Move.STOP)), 0),
    "old_command": ({}, old_command, 0),
    "awaits_zero": ({}, reset, 0),
    "starting": ({"mode": "auto"}, given(Startup("the planner")), 0),
    "lifted": ({}, says(imu=felt("lifted")), 0),
    "tilt": ({}, says(imu=felt("tilt")), 0),
    "impact": ({}, says(imu=felt("impact")), 0),
    "failed_sensor": ({}, says(front=None), 0),
    "drop": ({}, says(cliff=floor(Finding.DROP)), 0),
    "obstacle": ({}, says(front=echo(0.1)), 0),
    "keep_out": ({}, given(KeepOut(outline=(0.2, 0.0), nearest=0.2)), 0),
    "detection": ({}, says(detector=detected(0.1)), 0),
    "moving_object": ({}, walker_comes, 0),
    "unseen_floor": ({}, says(depth=measured(0.1, 0.4)), 0.08),
    "touched": ({}, pressed_for_long, 0),
    "camera": ({}, says(camera=view(Finding.OBSTACLE, 0.15)), 0),
    "deep_doubt": ({}, says(camera=view(Finding.OBSTACLE, 0.3, 0.4)), 0.08),
    "doubt": ({}, says(camera=view(Finding.OBSTACLE, 0.3, 0.6)), 0.15),
    "unconfirmed_echo": ({}, lambda bench: bench.run(0.05, front=echo(0.1, 0.6)), 0.15),
    "cannot_tell": ({}, says(front={"sense": Sense.RANGE, "status": Status.CANNOT_TELL}), 0.15),
    "obstacle_coverage": ({}, says(front=echo(most=0.2), camera={"sense": Sense.VISION}), 0.2248),
    "drop_coverage": ({}, says(cliff=floor(ahead=0.195)), 0.2248),
    "released_ground": ({"sensors": {"cliff": {"authority": "advise"}}}, released, 0.08),
    "user_stop": (STOP_RULE, says(camera=view(label="person")), 0),
    "user_cap": (CAP_RULE, says(camera=view(label="person")), 0.12),
    "near_miss": ({}, near_miss, 0.15),
    "jolt": ({}, says(imu=felt("jolt")), 0.15),
    "low_battery": ({}, given(Battery(0.18)), 0.2),
    "override": ({}, given(Override(True)), 0.1),
    "docking": ({}, given(Docking(True)), 0.08),
    "told_to_slow": ({}, given(Order("1", Move.SLOW_DOWN)), 0.25),
    "agent_speed": ({"mcp": {"max_speed": 0.1}}, agent_drives, 0.1),
    "top_speed": ({"robot": {"max_speed": 0.25}}, given(), 0.25),
    "ramp": ({}, cleared, 0.15),
}


def play(name, **more):
    settings, happen, _ = SCENES[name]
    bench = Bench(*ALL, *["depth"] * (name in WITH_DEPTH), **{**settings, **more})
    bench.run(2.0, x=SPEED)
    happen(bench)
    return bench


def check(name):
    decision = play(name).decision
    assert decision.rule == name
    assert decision.sent.x == pytest.approx(SCENES[name][2], abs=1e-3)
    assert decision.action is (Action.SLOW if decision.sent.x else Action.STOP)
    assert decision.reason


def test_every_row_has_a_scene():
    assert list(SCENES) == [rule.name for rule in rules.RULES]


@pytest.mark.parametrize("name", SCENES)
def test_the_rule_binds(name):
    check(name)


@pytest.mark.parametrize("name", SCENES)
def test_the_scene_fails_without_its_rule(name, monkeypatch):
    monkeypatch.setattr(rules, "RULES", [rule for rule in rules.RULES if rule.name != name])
    with pytest.raises(AssertionError):
        check(name)


SUSPENDED = {
    *("repeated_impacts", "repeated_braking", "impact", "failed_sensor", "obstacle", "touched"),
    *("camera", "deep_doubt", "doubt", "unconfirmed_echo", "cannot_tell", "released_ground"),
    *WITH_DEPTH,
}
HOLD_IN_OBSERVE = {"emergency_stop", "no_heartbeat", "bad_command", "bad_wiring", "awaits_zero"}
HOLD_IN_OBSERVE |= {"told_to_stop", "old_command"}


@pytest.mark.parametrize(("name", "mode", "overridden"), [*itertools.product(SCENES, Mode, (0, 1))])
def test_every_rule_in_every_mode_with_and_without_override(name, mode, overridden):
    bench = play(name, mode=mode.value)
    decision = bench.give(Override(True)) if overridden else bench.decision
    limit = SCENES[name][2]
    if name == "starting" and mode is not Mode.AUTO:
        assert decision.sent.x > 0
    elif mode is Mode.OBSERVE:
        assert decision.sent.x == (0 if name in HOLD_IN_OBSERVE else SPEED)
    elif overridden and (name in SUSPENDED or limit):
        assert decision.rule in ("override", "docking", "ramp", "obstacle_coverage")
        assert 0 < decision.sent.x <= 0.1 + 1e-9
    else:
        assert decision.sent.x <= limit + 1e-3


BY_SENSOR = {
    "obstacle": "front",
    "failed_sensor": "front",
    "drop": "cliff",
    "camera": "camera",
    "tilt": "imu",
    "impact": "imu",
    "touched": "bumper",
}


@pytest.mark.parametrize(("name", "sensor"), BY_SENSOR.items())
@pytest.mark.parametrize(("authority", "speed"), [("advise", SPEED), ("slow", 0.15), ("stop", 0)])
def test_authority_bounds_what_a_sensor_does(name, sensor, authority, speed):
    bench = play(name, sensors={sensor: {"authority": authority}})
    assert bench.decision.sent.x == pytest.approx(speed)


@pytest.mark.parametrize("lacks_watchdog", [False, True])
def test_a_driver_waits_for_the_watchdog_alone_whatever_the_nodes_are_called(lacks_watchdog):
    bench = Bench()
    given(Startup("watchdog_camera_judge", lacks_watchdog))(bench)
    assert (bench.run(0.2, x=0.3).rule == "starting") == lacks_watchdog


@pytest.mark.parametrize(
    ("authority", "gap", "speed"),
    [("stop", 0.12, 0), ("slow", 0.12, 0.15), ("slow", 0.23, stops_within(0.1))],
)
def test_a_sensor_that_may_only_slow_still_brakes_down_to_that(authority, gap, speed):
    bench = saying("front", front=echo(gap), sensors={"front": {"authority": authority}})
    assert speeds(bench, (0.5,))["obstacle"] == pytest.approx(speed, abs=2e-3)


def test_a_doubt_is_found_even_if_the_robot_is_slow_already():
    bench = saying("camera", camera=view(Finding.OBSTACLE, 0.2, 0.6))
    assert speeds(bench, (0.05,), doubted_since={"camera": 0.0}) == {"doubt": 0.05}


def test_the_override_suspends_an_obstacle_and_no_tilt():
    bench = saying("front", "imu", front=echo(0.1), imu=felt("tilt"))
    assert speeds(bench, (0.3,)) == {"tilt": 0, "obstacle": 0}
    bench.give(Override(True))
    assert speeds(bench, (0.3,)) == {"tilt": 0, "override": pytest.approx(0.1)}


def test_what_a_sensor_found_before_it_was_set_to_advise_takes_no_speed():
    bench = saying("front", "camera", sensors={"camera": {"authority": "advise"}})
    s = put(situation(bench, (0.3,)), "camera", Finding.OBSTACLE, 0.2, ago=0.1)
    assert [(each.rule.name, each.limit.scale) for each in rules.rulings(s)] == [("camera", 1)]


def test_at_rest_only_the_rules_that_always_hold_are_told():
    bench = saying("imu", imu=felt("tilt"))
    bench.give(WiringFault("a loop"))
    assert [each.rule.name for each in rules.rulings(situation(bench, ()))] == ["bad_wiring"]
