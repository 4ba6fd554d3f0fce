import math
import random
from itertools import groupby

import numpy as np
import pytest
from transforms3d.euler import euler2mat

from benchmarks._imu_baseline import fixed_threshold
from system1_agent.learning.imu_scoring import imu_log, judged, score_imu
from system1_agent.learning.table import read_table
from system1_agent.perception.imu.judge import ImuJudge
from system1_agent.perception.imu.settings import ImuSettings
from system1_agent.vocabulary import ImuReading, Mount, Odometry, Pose, Status, Velocity

G = 9.81
MOUNTINGS = [(0, 0, 0), (math.pi, 0, 0), (math.pi / 2, 0, 1), (0.7, -0.5, 2), (0, 0.3, 0)]


class Ride:
    """Moves an IMU, and keeps what its judge says."""

    def __init__(self, mounting=(0, 0, 0), noise=0.03, rate=100, **settings):
        self.judge = ImuJudge("imu", ImuSettings(type="imu", topic="imu", **settings))
        self.to_imu = euler2mat(*mounting).T
        self.noise, self.period = noise, 1 / rate
        self.time, self.pitch = 100.0, 0.0
        self.random = random.Random(1)
        self.last, self.said = None, []

    def go(self, seconds, push=(0, 0, 0), rates=(0, 0, 0), wheels=None, gravity=G):
        for _ in range(max(1, round(seconds / self.period))):
            self.time += self.period
            self.pitch += rates[1] * self.period
            force = np.add(
                push, (-gravity * math.sin(self.pitch), 0, gravity * math.cos(self.pitch))
            )
            if wheels:
                self.judge.odometry = Odometry(self.time, Pose(), wheels)
            values = self._sensed(force, self.noise), self._sensed(rates, self.noise / 20)
            judgment = self.judge.take(self.time, ImuReading("imu", self.time, *values))
            self.last = judgment or self.last
            self.said.append(self.last.label)
        return self

    def _sensed(self, vector, noise):
        return tuple(x + self.random.gauss(0, noise) for x in (self.to_imu @ vector).tolist())

    @property
    def story(self):
        return [label for label, _ in groupby(self.said)]


@pytest.fixture(params=MOUNTINGS, ids=str)
def ride(request):
    return Ride(request.param)


def test_a_perfectly_clean_imu_is_healthy_at_once_and_says_that_it_is_unchanged():
    ride = Ride(noise=0).go(2.01, wheels=Velocity(0.3))
    assert ride.story == ["steady"]
    assert ride.last.unchanged_for == pytest.approx(2, abs=0.11)
    assert Ride().go(1).last.unchanged_for == 0


@pytest.mark.parametrize("rest", [0.01, 0.3, 5])
def test_its_own_starting_braking_and_turning_are_no_impacts(ride, rest):
    ride.go(rest)
    for _ in range(6):
        ride.go(0.17, push=(3, 0, 0)).go(0.17, push=(-3, 0, 0)).go(0.17, push=(3, 0, 0))
        ride.go(1, push=(0, 0.75, 0), rates=(0, 0, 1.5)).go(0.17, push=(-3, 0, 0)).go(0.5)
    assert set(ride.story) <= {"steady", "jolt"}


def test_a_first_hard_stop_after_long_gentle_driving_is_no_impact():
    ride = Ride(noise=0.1)
    for turn in (0.3, -0.3) * 15:
        ride.go(1, rates=(0, 0, turn))
    assert "impact" not in ride.go(0.17, push=(-3, 0, 0), rates=(0, 0, 1)).go(1).story


@pytest.mark.parametrize(("seconds", "push"), [(0.01, -12), (0.04, -8), (0.02, 60)])
def test_a_first_collision_is_one_impact_although_it_rings(ride, seconds, push):
    ride.go(0.5).go(seconds, push=(push, 0, 0))
    assert ride.last.confidence >= 0.95
    assert "m/s²" in ride.last.reason
    ride.go(0.03).go(seconds, push=(-0.7 * push, 0, 0)).go(1)
    assert [label for label in ride.story if label != "jolt"] == ["steady", "impact", "steady"]
    assert 25 <= ride.said.count("impact") <= 60


@pytest.mark.parametrize("rate", [10, 20, 50, 400])
def test_the_rate_of_readings_does_not_matter(rate):
    ride = Ride(rate=rate).go(1).go(0.2, push=(-3, 0, 0)).go(1).go(0.02, push=(-15, 0, 0)).go(1)
    assert [label for label in ride.story if label != "jolt"] == ["steady", "impact", "steady"]


@pytest.mark.parametrize(("sensitivity", "label"), [(0.5, "steady"), (1, "jolt"), (1.5, "impact")])
def test_sensitivity_moves_the_limit(sensitivity, label):
    assert Ride(sensitivity=sensitivity).go(1).go(0.01, push=(5, 0, 0)).last.label == label


def test_a_gentle_ramp_is_neither_tilt_nor_lift_even_when_braking_on_it(ride):
    ride.go(2).go(0.4, push=(0, 0, 0.2), rates=(0, -0.4, 0)).go(3).go(0.17, push=(3, 0, 0)).go(1)
    ride.go(0.4, push=(0, 0, -0.2), rates=(0, 0.4, 0)).go(2)
    assert ride.story == ["steady"]


def test_tilt_lasts_until_it_is_level_again(ride):
    ride.go(2).go(0.6, rates=(0, 1, 0))
    assert ride.last.label == "tilt"
    assert ride.go(20).last.reason == "it leans by 34°"
    assert ride.go(0.6, rates=(0, -1, 0)).go(0.5).story == ["steady", "tilt", "steady"]


def test_with_a_mount_it_knows_that_it_starts_tilted():
    assert Ride((0, 0.6, 0), mount=Mount()).go(0.5).last.label == "tilt"
    assert Ride((2, 0.6, 1), mount=Mount(roll=2, pitch=0.6, yaw=1)).go(1).story == ["steady"]


def test_lifted_lasts_until_it_is_put_down(ride):
    ride.go(2).go(0.4, push=(0, 0, 1.5))
    assert ride.last.label == "lifted"
    ride.go(0.4, push=(0, 0, -1.5))
    for sway in (0.15, -0.15) * 10:
        ride.go(0.4, rates=(0, sway, 0))
    ride.go(0.4, push=(0, 0, -1.5)).go(0.4, push=(0, 0, 1.5))
    assert ride.story == ["steady", "lifted"]
    assert ride.go(1.2).last.label == "steady"
    assert ride.go(5).story == ["steady", "lifted", "steady"]


def test_a_robot_put_on_a_table_is_not_lifted_for_ever():
    ride = Ride().go(2).go(0.4, push=(0, 0, 1.5)).go(0.4, push=(0, 0, -1.5)).go(2.5)
    assert ride.last.label == "lifted"
    assert ride.go(2).story == ["steady", "lifted", "steady"]


def test_free_fall(ride):
    assert ride.go(1).go(0.1, gravity=0).last.label == "free_fall"
    assert ride.go(0.2, gravity=0).last.label == "free_fall"
    assert ride.go(0.05, push=(0, 0, 60)).go(5).last.label == "steady"


@pytest.mark.parametrize(
    ("wheels", "body", "label"),
    [(0.8, 0.0, "slip"), (0.0, 0.8, "slip"), (0.8, 0.4, "steady"), (0.0, 0.0, "steady")],
)
def test_wheels_slip_if_the_body_does_not_turn_with_them(wheels, body, label):
    ride = Ride().go(1).go(1.5, rates=(0, 0, body), wheels=Velocity(turn=wheels))
    assert ride.last.label == label
    assert ride.go(1).last.label == "steady"  # the odometry has fallen silent


def test_it_has_stalled_if_the_wheels_run_without_the_usual_vibration():
    ride = Ride(noise=0.4).go(5, wheels=Velocity(0.3))
    ride.noise = 0.02
    assert ride.go(3, wheels=Velocity()).story == ["steady"]
    assert ride.go(2, wheels=Velocity(0.3)).last.label == "stall"
    ride.noise = 0.4
    assert ride.go(0.5, wheels=Velocity(0.3)).last.label == "steady"


def test_one_whose_driver_takes_gravity_out_feels_all_but_tilt():
    ride = Ride().go(2, gravity=0, wheels=Velocity(0.3))
    assert ride.story == ["steady"] and "cannot feel a tilt" in ride.last.warning
    ride.go(0.05, push=(-25, 0, 0), gravity=0).go(1, gravity=0).go(0.2, gravity=-G)
    assert "impact" in ride.story and ride.story[-1] == "free_fall"


def test_gravity_that_comes_late_is_used_and_gravity_that_goes_is_a_fault():
    ride = Ride().go(1, gravity=0).go(3)
    assert (ride.last.label, ride.last.warning) == ("steady", "")
    assert ride.go(3, gravity=0).last.status is Status.BROKEN


@pytest.mark.parametrize(
    ("settings", "motion", "remedy"),
    [
        ({}, {"push": (math.nan, 0, 0)}, "NaN"),
        ({}, {"rates": (0, 0, math.inf)}, "NaN, infinite"),
        ({}, {"push": (1e200, 0, 0)}, "absurd"),
        ({}, {"gravity": 0}, "all zeros"),
        ({}, {"gravity": 1}, "set acceleration_unit: g"),
        ({}, {"gravity": 1000}, "scale"),
        ({"acceleration_unit": "g"}, {}, "remove acceleration_unit"),
        ({}, {"rates": (0, 0, 20)}, "set rate_unit: deg/s"),
        ({}, {"rates": (1.5, 0, 0)}, "set rate_unit: deg/s"),
    ],
)
def test_nonsense_is_named_with_its_remedy(settings, motion, remedy):
    with np.errstate(invalid="ignore"):
        ride = Ride(noise=0, **settings).go(2, **motion)
    assert ride.last.status is Status.BROKEN
    assert remedy in ride.last.reason


def test_settings_convert_g_and_degrees():
    ride = Ride(noise=0.003, acceleration_unit="g", rate_unit="deg/s")
    ride.go(2, gravity=1, rates=(0, 0, 45)).go(0.02, gravity=1, push=(-1.5, 0, 0))
    assert ride.story == ["steady", "impact"]


@pytest.mark.parametrize(("count", "story"), [(1, []), (2, ["broken", "steady"])])
def test_bad_readings_leave_no_trace(count, story):
    ride = Ride().go(1).go(0.01 * count, push=(math.nan, 0, 0)).go(1)
    assert ride.story == ["steady", *story]


@pytest.mark.parametrize("push", [(0, 57, 0), (-30, 0, 20), (0, 0, -2), (0, 0, 2.5)])
@pytest.mark.parametrize("begins", [0.02, 0.3])
def test_nonsense_in_its_first_second_is_not_learnt_for_good(push, begins):
    assert Ride().go(begins).go(0.8, push=push).go(4).last.label == "steady"


@pytest.mark.parametrize("speed", [0.1, 0.3, -0.5])
def test_a_dead_stop_within_one_sample_is_an_impact_at_once(speed):
    ride = Ride().go(1, wheels=Velocity(speed))
    assert ride.go(0.01, push=(-100 * speed, 0, 0), wheels=Velocity(speed)).last.label == "impact"


@pytest.mark.parametrize("push", [(20, 0, 0), (0, -9, 0), (-150, 0, 0)])
def test_any_other_blow_is_an_impact_once_a_second_sample_bears_it_out(push):
    ride = Ride().go(1, wheels=Velocity(0.3)).go(0.01, push=push)
    assert ride.last.label == "steady"
    assert ride.go(0.01, push=np.multiply(push, -0.4)).last.label == "impact"


@pytest.fixture(scope="module")
def load(data):
    return lambda name: imu_log(read_table(data / "imu" / name))


def scores(*logs):
    return list(map(score_imu, logs, judged(logs)[0]))


def test_the_same_defaults_fit_a_rough_robot_and_a_smooth_one(load):
    husky = [load(f"husky/floor_imu_0{number}.csv") for number in range(4)]
    diablo = load("diablo/normal.csv"), load("diablo/collisions.csv")
    driving, collisions = scores(*diablo)
    ordinary = [driving, *(scores(log)[0] for log in husky)]
    assert sum(score.false_impacts for score in ordinary) <= 2
    assert {label for score in ordinary for label in score.stretches} <= {"impact", "jolt"}
    assert collisions.collisions == 132
    assert collisions.caught >= 0.7 * 132
    baseline = fixed_threshold(husky[2], 3.0, ImuSettings(type="imu", topic="imu"))
    assert score_imu(husky[2], baseline).false_impacts > 10


def test_the_mounting_does_not_matter_on_real_logs(load):
    turn = euler2mat(*MOUNTINGS[3])
    logs = [load("diablo/normal.csv"), load("diablo/collisions.csv")]
    driving, collisions = scores(
        *(log._replace(forces=log.forces @ turn, rates=log.rates @ turn) for log in logs)
    )
    assert driving.false_impacts <= 2
    assert collisions.caught >= 0.7 * 132


def test_a_collision_stands_out_of_a_rough_robots_vibration(load):
    log = load("husky/floor_imu_01.csv")
    log.forces[1000:1004, 0] -= 15  # from 0.6 m/s to rest in 40 ms
    assert scores(log)[0].stretches["impact"] == 1


def test_the_roomba_is_lifted_until_it_is_put_back(load):
    log = load("roomba/IMUData_PickUp_Retest.txt")
    (said,), settings = judged([log])
    labels = np.array([one.label for one in said])
    assert settings.rate_unit == "deg/s"
    assert set(labels[(log.times > 8.5) & (log.times < 15)]) == {"lifted"}
    assert set(labels[(log.times < 5) | (log.times > 16.5)]) == {"steady"}
    for name in ("IMU_Data_CircularTest.txt", "IMU_Data_Clockwise.txt"):
        assert scores(load(f"roomba/{name}"))[0].stretches == {}


@pytest.mark.parametrize("name", ["floor_{}_01", "floor_{}_02", "asphalt_{}_03"])
def test_a_skid_steered_robot_neither_slips_nor_stalls_in_ordinary_driving(data, load, name):
    log = load(f"husky/{name.format('imu')}.csv")
    wheels = read_table(data / "imu/husky" / f"{name.format('wheels')}.csv")
    times, left, right = (wheels.numbers(wheels.column(key)) for key in ("time", "velL", "velR"))
    judge, labels = ImuJudge("imu", ImuSettings(type="imu", topic="imu")), set()
    for time, force, rates in zip(*(values.tolist() for values in log[:3]), strict=True):
        at = np.searchsorted(times, time, side="right") - 1
        velocity = Velocity((left[at] + right[at]) / 2, 0, (right[at] - left[at]) / 0.555)
        judge.odometry = Odometry(times[at], Pose(), velocity)
        labels.add(judge.judge(ImuReading("imu", time, tuple(force), tuple(rates)), time).label)
    assert not labels & {"slip", "stall", "lifted"}
