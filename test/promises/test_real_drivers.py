"""Scenes in which the flaws of real drivers could cause a contact, a fall or a needless stop."""

import math
import random
from dataclasses import replace

import pytest
from support.flat_world import ODOMETRY, Cliff, Lidar, OwnJudge, Post, Sonar, World, box, wall

from system1_agent.agent import Agent
from system1_agent.vocabulary import EmergencyStop, Override, Pose, Release, Reset, Sense, Velocity


def cliffs():
    return {"left": Cliff(x=0.09, y=0.12), "right": Cliff(x=0.09, y=-0.12), "lidar": Lidar()}


def speeds(world, last):
    return [step.decision.sent.x for step in world.steps[-last * 40 :]]


@pytest.mark.parametrize("command", [7.0, 50.0, 1e5])
def test_a_huge_command_does_what_one_of_max_speed_does(command):
    def end(x):
        world = World({"lidar": Lidar()}, [wall(2)], robot={"footprint": box(0.3, 0.3)})
        return world.drive(6, x).position.real

    assert end(command) == pytest.approx(end(0.5), abs=0.005)
    assert 0.1 < 2 - 0.15 - end(0.5) < 0.16


@pytest.mark.parametrize("odometry", ["right", "absent"])
@pytest.mark.parametrize("seconds", [1.5, 1.6, 1.7, 1.8])
def test_the_turn_that_it_still_has_is_allowed_for(seconds, odometry):
    robot = {"footprint": box(0.4, 0.3)}
    world = World({"lidar": Lidar()}, [Post(-0.32 - 0.01j)], robot=robot, odometry=odometry)
    assert not world.drive(0.2).drive(seconds, turn=1.5).drive(2, 0.5).touched


def test_it_creeps_along_a_curve_that_leaves_its_only_cone():
    world = World({"front": Sonar(x=0.15)}, [Post(0.15 + 0.55j)]).drive(3, 0.5, 1.5)
    assert max(speeds(world, 3)) == pytest.approx(0.1)
    assert "its path leaves what the sensors have seen" in world.decision.reason


@pytest.mark.parametrize("odometry", ["right", "absent"])
@pytest.mark.parametrize("turn", [0.0, 0.2])
def test_one_front_sonar_is_enough_for_full_speed_in_the_open(turn, odometry):
    world = World({"front": Sonar(x=0.15)}, odometry=odometry).drive(4, 0.5, turn)
    assert set(speeds(world, 3)) == {0.5}


def test_it_creeps_through_a_blind_zone_once_and_then_goes_by_what_it_saw():
    world = World({"eye": OwnJudge(x=0.15)}).drive(1, 0.5)
    assert world.decision.sent.x == pytest.approx(0.1) and "too near" in world.decision.reason
    assert set(speeds(world.drive(8, 0.5), 3)) == {0.5}
    assert world.drive(20).drive(1, 0.5).decision.sent.x == pytest.approx(0.1)


@pytest.mark.parametrize("too_near", [0.0, math.nan, math.inf])
@pytest.mark.parametrize("speed", [0.1, 0.3])
def test_what_slips_into_a_lidars_blind_zone_is_remembered(too_near, speed):
    lidar = Lidar(x=0.14, least=0.15, too_near=too_near)
    world = World({"lidar": lidar}, [Post(1.0), wall(2)]).drive(15, speed)
    assert world.least_gap > 0.08 and world.decision.rule == "obstacle"
    world.posts.pop(0)
    assert world.drive(2, speed).decision.sent.x == speed


def test_what_slips_into_a_sonars_blind_zone_is_remembered():
    world = World({"front": Sonar(x=0.15, least=0.25)}, [wall(1.2)]).drive(12, 0.3)
    assert 0.08 < world.least_gap < 0.2


class Clamped(Sonar):
    """It sends its longest range for no echo, and for what is too close."""

    def read(self, name, world, stamp):
        reading = super().read(name, world, stamp)
        return replace(reading, range=min(reading.range, reading.max_range))


@pytest.mark.parametrize("least", [0.15, 0.2, 0.3])
@pytest.mark.parametrize("speed", [0.2, 0.5])
def test_a_wall_is_remembered_in_the_blind_zone_of_a_sonar_that_then_sends_its_range(least, speed):
    world = World({"front": Clamped(x=0.15, least=least)}, [wall(1)]).drive(9, speed)
    assert world.least_gap > 0.03 and world.decision.rule == "obstacle"


@pytest.mark.parametrize("odometry", ["right", "absent"])
@pytest.mark.parametrize("way_out", [{"x": -0.1}, {"turn": 1.0}])
def test_what_came_too_close_for_a_sonar_is_left_behind_by_backing_or_turning(way_out, odometry):
    hand = Post(0.6, 0.1, velocity=-0.3)
    world = World({"front": Clamped(x=0.15)}, [hand], odometry=odometry).drive(1.1)
    world.posts.clear()
    assert "back away" in world.drive(3, 0.3).decision.reason
    assert "back away" in world.drive(0.4, **way_out).drive(2, 0.3).decision.reason
    assert world.drive(2.5, **way_out).drive(2.5).drive(0.5, 0.3).decision.sent.x > 0


def test_a_mask_radius_does_not_hide_what_is_too_close_to_measure():
    lidar = Lidar(x=0.14, least=0.15, too_near=-math.inf, stated={"mask_radius": 0.1})
    world = World({"lidar": lidar}, [Post(0.3, 0.05)]).drive(3, 0.3)
    assert (world.position, world.decision.rule) == (0, "obstacle")


@pytest.mark.parametrize("above", [Lidar(z=0.2), Sonar(x=0.15, z=0.2, width=1.4)])
@pytest.mark.parametrize("aside", [0.07, -0.12])
def test_a_high_sensor_does_not_clear_what_a_low_one_found(above, aside):
    low = Post(complex(1.0, aside), height=0.08)
    world = World({"low": Sonar(x=0.15, z=0.04), "high": above}, [low]).drive(12, 0.3)
    assert not world.touched and "out of view" in world.decision.reason


def test_a_sonar_at_the_same_height_clears_what_another_found():
    sensors = {"narrow": Sonar(x=0.15), "wide": Sonar(x=0.15, z=0.11, width=1.4)}
    world = World(sensors, [Post(1.0 + 0.1j)]).drive(5, 0.3)
    assert world.decision.sent.is_zero
    world.posts.clear()
    assert world.drive(4, 0.3).decision.sent.x == 0.3


@pytest.mark.parametrize("late", [1.0, 3.0, 20.0])
def test_late_readings_are_stale(late):
    world = World({"lidar": Lidar(late=late)}, [wall(1)]).drive(late + 3, 0.3)
    assert world.position == 0 and "late" in world.decision.reason


@pytest.mark.parametrize("error", [-60.0, 60.0, -900.0, 3600.0])
def test_a_sensor_with_a_wrong_clock_still_works(error):
    world = World({"lidar": Lidar(clock_error=error)}, [wall(1)]).drive(5, 0.3)
    assert 0.1 < world.least_gap < 0.16


@pytest.mark.parametrize("odometry", ["absent", "zero", "backwards", "no pose", "no twist"])
def test_bad_odometry_does_not_hide_a_frozen_sonar(odometry):
    sonar = Sonar(x=0.15)
    world = World({"front": sonar}, [wall(1.5)], odometry=odometry).drive(1, 0.3)
    sonar.frozen = True
    assert "frozen" in world.drive(8, 0.3).decision.reason
    assert world.least_gap > 0.5


def test_odometry_is_believed_again_after_a_stall():
    world = World({"front": Sonar(x=0.15)}).drive(2, 0.3)
    odometer = world.agent.arbiter.evidence.tracker
    world.gain = 0.0
    assert not world.drive(2, 0.3).agent.arbiter.evidence.tracker.measured
    world.gain = 1.0
    world.drive(1, -0.1)
    assert odometer.measured
    assert world.agent.arbiter.evidence.crossed_behind() == pytest.approx(
        world.position.real - 0.04, abs=0.05
    )


def restart(world):
    handover = world.agent.arbiter.handover()
    world.agent = Agent(world.settings)
    world.drive(0, give=[handover])


@pytest.mark.parametrize(
    "event",
    [
        lambda world: world.drive(0, give=[Release(drop=True)]),
        lambda world: world.drive(0, give=[Reset()]),
        lambda world: world.step_clock(-1.0),
        lambda world: world.drive(6, 0.3, give=[Override(True)]),
        restart,
    ],
    ids=["release", "reset", "clock", "override", "restart"],
)
@pytest.mark.parametrize("sense", [Sense.FLOOR, Sense.RANGE])
def test_a_measured_drop_out_of_view_survives(event, sense):
    sensors = {"own": OwnJudge(x=0.15, sense=sense, clings=False), "lidar": Lidar()}
    world = World(sensors, edge=1.5).drive(8, 0.3)
    assert "out of view" in world.decision.reason
    event(world)
    assert not world.drive(6, 0.3).fell
    assert world.decision.rule == "drop"


@pytest.mark.parametrize("event", [Release(drop=True), Reset(), None])
def test_what_cliff_sensors_found_survives_when_they_look_elsewhere(event):
    world = World(cliffs(), edge=1.0).drive(4, 0.3).drive(1.2, turn=1.2).drive(0.5)
    world.drive(0, give=[event]) if event else world.step_clock(-1.0)
    remembered = world.drive(1).agent.arbiter.evidence.hazard_map.hazards
    assert {hazard.sensor for hazard in remembered} == {"left", "right"}


@pytest.mark.parametrize("odometry", ["right", "absent"])
def test_it_reverses_blind_only_over_ground_that_it_has_crossed(odometry):
    world = World(cliffs(), edge=0.2, odometry=odometry)
    world.yaw = math.pi
    assert world.drive(2, -0.3).position == 0
    world.drive(3, 0.3).drive(15, -0.3)
    assert -0.12 < world.position.real < 0.04
    assert "it has not just crossed that ground" in world.decision.reason
    assert world.drive(0.5, -0.3, give=[Override(True)]).decision.sent.x == pytest.approx(-0.1)


@pytest.mark.parametrize("seconds", [1.0, 3.0, 3.6])
def test_a_cliff_sensor_that_freezes_at_floor_stops_the_robot(seconds):
    cliff = Cliff(x=0.1)
    world = World({"cliff": cliff, "lidar": Lidar()}, edge=1.5).drive(seconds, 0.3)
    cliff.frozen = True
    assert "frozen" in world.drive(6, 0.3).decision.reason
    assert not world.fell


@pytest.mark.parametrize("sectors", [1, 15])
@pytest.mark.parametrize(
    "others", [{"lidar": Lidar()}, {"a": Sonar(x=0.15, yaw=0.2), "b": Sonar(x=0.15, yaw=-0.2)}]
)
def test_rangers_do_not_clear_a_drop_that_another_judge_found(others, sectors):
    own = OwnJudge(x=0.15, sectors=sectors, width=0.8, clings=False)
    world = World({"own": own, **others}, edge=1.5).drive(10, 0.3)
    assert 0.08 < 1.5 - world.position.real - 0.15 < 0.2


@pytest.mark.parametrize("sense", [Sense.RANGE, Sense.VISION])
@pytest.mark.parametrize("speed", [0.05, 0.15, 0.3])
def test_the_nearest_edge_is_never_lost(speed, sense):
    world = World({"own": OwnJudge(x=0.15, sense=sense, sectors=40)}, edge=0.9)
    world.drive(5 + 1 / speed, speed)
    assert 0.08 < 0.9 - world.position.real - 0.15 < 0.22


@pytest.mark.parametrize("aside", [0.0, 0.04, -0.06, 0.09, 0.12, -0.15])
@pytest.mark.parametrize("odometry", ["right", "absent"])
def test_one_sonar_touches_no_leg_that_it_once_heard(aside, odometry):
    world = World({"front": Sonar(x=0.15)}, [Post(complex(1.2, aside), 0.015)], odometry=odometry)
    assert world.drive(10, 0.4).least_gap > 0.02


def test_sunlight_in_a_lidar_hardly_ever_stops_it_and_a_thin_post_still_does():
    world = World({"lidar": Lidar(false_beams=2)}).drive(60, 0.3)
    assert world.stops <= 1 and world.position.real > 17
    assert "sunlight" in world.agent.arbiter.evidence.sensors["lidar"].judgment.warning
    world.posts.append(Post(world.position + 1.2, 0.01))
    assert 0.09 < world.drive(6, 0.3).least_gap < 0.16


def test_sunlight_does_not_delay_the_stop_for_what_turns_up_near():
    world = World({"lidar": Lidar(false_beams=2)}).drive(3, 0.3)
    world.posts.append(Post(world.position + 0.3, 0.01))
    assert world.drive(0.15, 0.3).decision.sent.is_zero


@pytest.mark.parametrize("random_to", [1.0, 4.0])
def test_a_sonar_with_motor_noise_slows_the_robot_and_says_so(random_to):
    sonar = Sonar(x=0.15, random_share=0.3, random_to=random_to)
    world = World({"front": sonar}).drive(60, 0.3)
    assert world.stops <= 1
    noisy = sum("noisy" in step.decision.reason for step in world.steps)
    assert noisy > 0.6 * len(world.steps)
    world.posts.append(wall(world.position.real + 0.8))
    assert 0.07 < world.drive(8, 0.3).least_gap < 0.2


def test_a_lidar_that_sends_nan_for_no_return_drives_at_full_speed_and_goes_on():
    hall = [wall(2, math.pi / 2), wall(2, -math.pi / 2)]
    world = World({"lidar": Lidar(no_return=math.nan)}, hall).drive(3, 0.3)
    assert set(speeds(world, 2)) == {0.3}
    world.posts.append(Post(world.position + 0.8, 0.15))
    assert world.drive(4, 0.3).decision.sent.is_zero
    world.posts.pop()
    assert world.drive(1, 0.3).decision.sent.x == 0.3


@pytest.mark.parametrize("nearly_zero", [0.0, -2e-12, 5e-324, 3e-7, 4e-4])
@pytest.mark.parametrize("has_gyro", [False, True])
def test_odometry_without_a_twist_opens_no_case(nearly_zero, has_gyro, monkeypatch):
    def spoilt(pose, true):
        return pose, Velocity(nearly_zero, -nearly_zero, true.turn if has_gyro else nearly_zero)

    monkeypatch.setitem(ODOMETRY, "spoilt", spoilt)
    world = World({"front": Sonar(x=0.15)}, odometry="spoilt").drive(4, 0.3, 0.2).drive(4, turn=1.0)
    assert not any(step.cases for step in world.steps)
    assert world.agent.arbiter.evidence.tracker.measured


@pytest.mark.parametrize("noise", [0.0, 2e-12, 1e-8])
def test_odometry_whose_pose_is_nearly_zero_goes_by_its_twist(noise, monkeypatch):
    draw = random.Random(0)
    monkeypatch.setitem(ODOMETRY, "spoilt", lambda _, twist: (Pose(draw.gauss(0, noise)), twist))
    world = World({"eye": OwnJudge(x=0.15)}, [Post(1.2)], odometry="spoilt").drive(8, 0.3)
    assert world.least_gap > 0.08 and world.position.real > 0.8


@pytest.mark.parametrize("nearly_zero", [-2e-12, 5e-324, 3e-5])
def test_a_command_that_is_nearly_zero_is_zero(nearly_zero):
    def driven(zero):
        world = World(cliffs(), [wall(0.3)], robot={"min_speed": 0.05}).drive(4, zero, zero)
        world.drive(0.1, give=[EmergencyStop(True)]).drive(0.1, 0.1, give=[EmergencyStop(False)])
        world.drive(0, 0.1, give=[Reset()]).drive(0.2, zero).drive(1, zero, 1.0)
        return [(step.decision.sent, step.decision.action, step.cases) for step in world.steps]

    assert driven(nearly_zero) == (expected := driven(0.0))
    assert expected[-1][0].turn > 0
