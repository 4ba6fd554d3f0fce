import math

import pytest

from system1_agent.agent import Agent
from system1_agent.settings import Settings
from system1_agent.vocabulary import BumperReading, Command, Finding, ScanReading, Status, Velocity


def judge(beams, fill=math.inf, command=0.3, count=360, **settings):
    """`beams` maps degrees to ranges."""
    lidar = {"type": "scan", "topic": "scan", "mount": {}, **settings}
    ranges = [beams.get(index, fill) for index in range(count)]
    reading = ScanReading("lidar", 1.0, ranges, 0.0, math.radians(1), 0.05, 8.0)
    agent = Agent(Settings.from_dict({"sensors": {"lidar": lidar}}))
    step = agent.step(1.0, [reading, Command(Velocity(command))])
    return step.judgments[0], step.decision


@pytest.mark.parametrize("no_return", [math.inf, 0.0, 9.0])
def test_one_beam_on_the_path_stops_and_one_beside_it_does_not(no_return):
    assert judge({0: 0.25}, no_return)[1].reason == "lidar 0.10 m"
    assert judge({90: 0.2, 180: 0.2}, no_return)[1].sent.x == 0.3


def test_minus_infinity_is_too_close():
    assert judge({0: -math.inf})[1].sent.is_zero


@pytest.mark.parametrize("mask", [{"mask": [-0.2, 0.2]}, {"mask_radius": 0.14}])
def test_the_robots_own_body_is_masked(mask):
    strut = {358: 0.12, 359: 0.12, 0: 0.12, 1: 0.12}
    assert judge(strut)[1].sent.is_zero
    assert judge(strut, **mask)[1].sent.x == 0.3


def test_a_masked_side_is_blind_and_not_free():
    assert judge({}, command=-0.3, mask=[2.0, -2.0])[1].sent.x == pytest.approx(-0.1)


@pytest.mark.parametrize(
    ("mount", "bearing"), [({}, 30), ({"yaw": math.pi}, -150), ({"roll": math.pi}, -30)]
)
def test_the_mount_turns_and_flips_it(mount, bearing):
    judgment, _ = judge({30: 1.0}, mount=mount)
    (found,) = (sector for sector in judgment.sectors if sector.finding is Finding.OBSTACLE)
    assert math.degrees(found.bearing) == pytest.approx(bearing, abs=1)


@pytest.mark.parametrize(
    ("fill", "count", "cause"),
    [
        (math.nan, 360, "none of its beams"),
        (0.0, 360, "none of its beams"),
        (1.0, 0, "0 beams"),
        (1.0, 30_000, "30000 beams"),
        (1.0, 2000, "angles make no sense"),
    ],
)
def test_nonsense_is_broken_by_name(fill, count, cause):
    judgment, decision = judge({}, fill, count=count)
    assert judgment.status is Status.BROKEN
    assert decision.sent.is_zero and cause in decision.reason


@pytest.mark.parametrize(("on_change", "speed"), [(True, 0.1), (False, 0.0)])
def test_a_silent_bumper_has_failed_unless_it_tells_only_changes(on_change, speed):
    bumper = {"type": "bumper", "topic": "bumper", "on_change": on_change}
    agent = Agent(Settings.from_dict({"sensors": {"bumper": bumper}}))
    agent.step(1.0, [BumperReading("bumper", 0.0, False)])
    assert agent.step(9.0, [Command(Velocity(0.1))]).decision.sent.x == speed
    assert agent.step(9.1, [BumperReading("bumper", 0.0, True)]).decision.sent.is_zero


@pytest.mark.parametrize("range_max", [0.0, -1.0, math.nan])
def test_a_senseless_range_max_hides_no_wall(range_max):
    lidar = {"type": "scan", "topic": "scan", "mount": {}}
    reading = ScanReading("lidar", 1.0, [0.22] * 360, 0.0, math.radians(1), 0.05, range_max)
    agent = Agent(Settings.from_dict({"sensors": {"lidar": lidar}}))
    assert agent.step(1.0, [reading, Command(Velocity(0.3))]).decision.rule == "obstacle"
