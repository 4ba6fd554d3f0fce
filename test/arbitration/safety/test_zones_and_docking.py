"""Keep-out zones against any driver, the last half metre before a dock, and being told to slow."""

import math

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.bench import Bench, echo, floor, wall_at
from support.situations import situation

from system1_agent.arbitration.safety import zone_checks
from system1_agent.deliberation.memory.places import NamedPlace
from system1_agent.ros_data.keep_out import Mask, keep_out
from system1_agent.vocabulary import (
    Docking,
    Finding,
    KeepOut,
    Move,
    Order,
    Override,
    Pose,
)

ZONE = NamedPlace((Pose(1.6, 0.0),), keep_out=0.6)
RADIUS = 0.15


def drive(bench, masks, seconds, *inputs, **command):
    """With zones at 5 Hz. Returns how close the robot's centre came to the middle of ZONE."""
    nearest = math.inf
    for _ in range(round(seconds * 5)):
        bench.give(keep_out(masks, bench.pose) if masks else KeepOut(localised=False))
        bench.run(0.2, *inputs, **command)
        nearest = min(nearest, ZONE.distance(bench.pose))
    return nearest


@pytest.fixture
def bench():
    return Bench("front", "rear", moves=True, robot={"radius": RADIUS})


@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.tuples(st.floats(-0.5, 2), st.floats(-1.5, 1.5)), min_size=6, max_size=6))
def test_no_driver_gets_the_body_into_a_zone(commands):
    bench, masks = Bench("front", "rear", moves=True, robot={"radius": RADIUS}), [Mask.of([ZONE])]
    nearest = [
        drive(bench, masks, 2, x=0.5),
        *(drive(bench, masks, 1, x=x, turn=t) for x, t in commands),
    ]
    assert min(nearest) > ZONE.keep_out + RADIUS - 0.03


def test_it_says_why_even_under_the_override_and_may_turn_and_leave(bench):
    masks = [Mask.of([ZONE])]
    assert 0.75 < drive(bench, masks, 15, Override(True), x=0.5) < 0.9
    assert (bench.decision.rule, bench.decision.action) == ("keep_out", "stop")
    drive(bench, masks, 2, x=0.0, turn=1.5)
    drive(bench, masks, 3, x=0.3)
    assert ZONE.distance(bench.pose) > 1.3


@pytest.mark.parametrize(
    ("point", "command", "begins"),
    [
        ((0.4, 0.0), (0.5, 0, 0), 0.25),
        ((0.33, 0.33), (0.5, 0, 0), None),
        ((0.33, 0.33), (0.5, 0, 1.5), 0.37),
        ((0.33, -0.33), (0.5, 0, 1.5), None),
        ((0.0, 0.4), (0, 0.5, 0), 0.25),
        ((0.0, -0.4), (0, 0.5, 0), None),
    ],
)
def test_a_zone_counts_where_the_commanded_path_meets_it(point, command, begins):
    bench = Bench("front", robot={"radius": RADIUS, "drive": "omnidirectional", "max_speed": 0.5})
    bench.run(0.2)
    bench.give(KeepOut(outline=point, nearest=0.3))
    limits = zone_checks.keep_out(situation(bench, command))
    told = [float(limit.reason.split()[-3]) for limit in limits]
    assert told == ([pytest.approx(begins, abs=0.025)] if begins else [])


def test_a_robot_inside_a_zone_leaves_it_slowly_and_enters_no_other(bench):
    masks = [Mask.of([NamedPlace((Pose(-0.05, 0.0),), 0.45), ZONE])]
    drive(bench, masks, 1, x=0.5)
    assert "may leave" in bench.decision.reason and 0 < bench.decision.sent.x < 0.3
    assert drive(bench, masks, 10, x=0.5) > 0.72 and bench.pose.x > 0.6


def test_without_localisation_it_slows_only_near_a_zone_and_still_stops_at_it(bench):
    drive(bench, [Mask.of([NamedPlace((Pose(20, 0),), 1)])], 0.2)
    drive(bench, None, 1, x=0.4)
    assert bench.decision.rule != "keep_out"
    drive(bench, [Mask.of([ZONE])], 0.2)
    drive(bench, None, 0.4, x=0.4)
    assert "not localised" in bench.decision.reason and bench.decision.sent.x < 0.3
    assert drive(bench, None, 8, x=0.4) > 0.72


@pytest.mark.parametrize("given", [KeepOut(localised=False), KeepOut(fault="the file is damaged")])
def test_zones_that_may_be_anywhere_hold_the_robot(bench, given):
    assert bench.run(1, given, x=0.5).rule == "keep_out" and not bench.pose.x
    assert bench.run(2, KeepOut(), x=0.3).action == "go"


@pytest.mark.parametrize("cell", [0.02, 0.05, 0.5])
def test_a_mask_of_any_resolution_and_heading_holds(bench, cell):
    cells = np.zeros((round(2 / cell), round(4 / cell)), bool)
    cells[: round(1 / cell)] = True  # turned, this is all from x 1 to 2
    drive(bench, [Mask(cells, cell, Pose(2.0, -2.0, math.pi / 2))], 6, x=0.5)
    assert 0.7 < bench.pose.x < 0.87


def test_docking_gives_up_the_margin_at_a_creep_and_for_a_metre_at_most():
    bench = Bench(moves=True)
    bench.run(5, x=0.3, front=wall_at(0.8))
    held = bench.pose.x
    bench.run(5, Docking(True))
    assert held + 0.07 < bench.pose.x < 0.8 - 0.15 + 0.002
    assert max(step.decision.sent.x for step in bench.steps[-99:]) <= 0.08
    assert bench.run(25, Docking(True), front=echo()).rule != "docking"


def test_docking_suspends_no_drop():
    bench = Bench("front", "cliff")
    assert bench.run(1, Docking(True), x=0.1, cliff=floor(Finding.DROP)).rule == "drop"
    assert not bench.decision.sent.x


def test_slowing_down_holds_for_any_driver_and_ends_no_stop():
    bench = Bench(robot={"max_speed": 0.4})
    bench.give(Order("1", Move.SLOW_DOWN))
    assert bench.run(2, x=0.4).sent.x == pytest.approx(0.2)
    bench.give(Order("2", Move.STOP), Order("3", Move.SPEED_UP))
    assert bench.run(1).rule == "told_to_stop"
    bench.give(Order("4", Move.FOLLOW))
    assert bench.run(3).sent.x == pytest.approx(0.4)


@pytest.mark.parametrize("turn", [0.0, 1.0])
def test_a_command_that_has_died_away_to_almost_nothing_is_none(bench, turn):
    drive(bench, [Mask.of([ZONE])], 1, x=0.3)
    assert bench.run(0.2, x=1e-239, turn=turn, front=echo(0.5)).sent.x == 0
