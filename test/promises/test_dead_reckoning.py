"""Without odometry, the robot's other sensors tell how far it has really moved."""

import math

import pytest
from pytest import approx
from support.flat_world import Imu, Sonar, World

from system1_agent.vocabulary import Move, Order


def rover(imu, gain=0.6):
    sensors = {"front": Sonar(x=0.15), "imu": imu}
    world = World(sensors, odometry="absent", gain=gain, mode="auto")
    return world.drive(0, give=[Order("0", Move.FOLLOW)]).drive(4)


def reckoned(world):
    return world.agent.arbiter.evidence.tracker.pose


@pytest.mark.parametrize("degrees", [90, -180])
@pytest.mark.parametrize(
    ("imu", "gain"),
    [(Imu(), 0.6), (Imu(bias=0.08, late=0.05), 0.6), (Imu(noise=0), 0.6), (Imu(), 1.3)],
)
def test_an_ordered_turn_goes_by_the_gyroscope(imu, gain, degrees):
    world = rover(imu, gain).drive(0, give=[Order("1", Move.TURN, math.radians(degrees))]).drive(9)
    assert math.degrees(world.yaw) == approx(degrees, abs=5)
    assert reckoned(world).yaw == approx(world.yaw, abs=0.06)


def test_a_gyroscopes_bias_does_not_turn_a_robot_that_stands_or_drives_straight():
    world = rover(Imu(bias=0.1))
    assert reckoned(world).yaw == 0
    assert reckoned(world.drive(5, 0.3)).yaw == approx(0, abs=0.03)


def test_a_gyroscope_that_turns_the_wrong_way_is_set_aside():
    world = rover(Imu(sign=-1), gain=1.0).drive(4, turn=0.8).drive(1)
    assert reckoned(world).yaw == approx(world.yaw, abs=0.4)


def test_a_frozen_gyroscope_does_not_hide_a_turn():
    imu = Imu()
    world = rover(imu, gain=1.0)
    imu.frozen = True
    assert "frozen" in world.drive(3, turn=0.8).decision.reason
    assert reckoned(world).yaw == approx(world.yaw, abs=0.25) and world.yaw > 0.6


def test_a_frozen_imu_is_failed_on_a_straight_drive():
    imu = Imu()
    world = rover(imu).drive(1, 0.3)
    imu.frozen = True
    assert "frozen" in world.drive(1.3, 0.3).decision.reason
