"""What the simulated sensors notice, in Gazebo."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from support.track import robot

from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.robot.hardware import Sonar
from system1_agent.sim.scene import WORLD, Floor, Material, Scene, Stage, Thing
from system1_agent.vocabulary import Pose, Reading

CLEAN = Hardware(sonar=Sonar(noise=0, lost_far=0, lost_near=0, phantoms_near=0, phantoms_far=0))
RED_BOX = Thing(x=0.8, hue=0, saturation=1)


@pytest.fixture(scope="module")
def look():
    """Gives what each of the demo robot's sensors reads in 0.3 s, with its time of arrival."""
    with Gazebo(WORLD) as gazebo:
        stage = Stage(gazebo)

        def look(*things, floor=None):
            named = {f"thing{number}": thing for number, thing in enumerate(things)}
            stage.show(Scene(things=named, floor=floor or Floor()))
            simulated, readings = SimulatedRobot(gazebo, robot("demo"), CLEAN, Pose(), 0), {}
            for _ in range(15):
                for each in simulated.advance():
                    if isinstance(each, Reading):
                        readings.setdefault(each.sensor, []).append((simulated.time, each))
            simulated.remove()
            return readings

        yield look


def last(readings, sensor):
    return readings[sensor][-1][1]


def is_seen(readings):
    red, green, _ = np.frombuffer(last(readings, "camera").data, np.uint8).reshape(-1, 3).T
    return (red > 2.0 * green).mean() > 0.02


@pytest.mark.parametrize(
    ("thing", "heard", "seen"),
    [
        (RED_BOX, 0.5, True),
        (replace(RED_BOX, material=Material.GLASS), 0.5, False),
        (replace(RED_BOX, material=Material.SOFT), math.inf, True),
        (replace(RED_BOX, x=0.5, height=0.05), math.inf, True),
        (replace(RED_BOX, yaw=math.pi / 4), 0.44, True),
        (Thing(x=0.65, length=0.03, round=True), 0.485, False),
    ],
    ids=["box", "glass", "soft", "low", "corner", "chair leg"],
)
def test_who_notices_what(look, thing, heard, seen):
    readings = look(thing)
    assert last(readings, "front").range == pytest.approx(heard, abs=0.01)
    assert is_seen(readings) == seen


@pytest.mark.parametrize(
    ("material", "degrees", "echoes"),
    [
        *((Material.SMOOTH, degrees, degrees < 40) for degrees in (36, 44, 63, 80)),
        (Material.ROUGH, 63, True),
    ],
)
def test_a_smooth_wall_is_mute_beyond_40_degrees(look, material, degrees, echoes):
    yaw = math.radians(degrees)
    middle = 0.15 + cmath.rect(0.25, yaw)
    wall = Thing(x=middle.real, y=middle.imag, yaw=yaw, length=0.1, width=8, material=material)
    assert math.isfinite(last(look(wall), "front").range) == echoes


def test_a_cliff_sensor_finds_the_floor_until_it_ends(look):
    mount = robot("demo").sensors["cliff_left"].mount
    to_floor = mount.z / math.sin(mount.pitch)
    assert last(look(), "cliff_left").range == pytest.approx(to_floor, abs=0.02)
    assert last(look(floor=Floor(length=0.8)), "cliff_left").range > 1


def test_readings_arrive_late_and_once_each(look):
    look()  # The IMU of a robot that was removed used to publish on.
    readings = look()
    for sensor, period, delay in [("front", 0.06, 0.04), ("camera", 0.1, 0.08)]:
        arrivals, stamps = np.array([(at, each.stamp) for at, each in readings[sensor]]).T
        assert arrivals - stamps == pytest.approx(delay)
        assert np.diff(stamps) == pytest.approx(period)
    assert np.diff([each.stamp for _, each in readings["imu"]]) == pytest.approx(0.01)
    upward = [each.linear_acceleration[2] for _, each in readings["imu"]]
    assert np.mean(upward) == pytest.approx(9.8, abs=0.4)
    assert 0.02 < np.std(upward) < 0.1
