import math

import numpy as np
import pytest
from pytest import approx
from support.bench import bumper, echo, felt
from support.situations import START, saying

from system1_agent.arbitration.safety.impacts import ImpactDetector
from system1_agent.arbitration.safety.interlocks import Interlocks
from system1_agent.vocabulary import Action, Decision, Judgment, Mode, Velocity

KNOCK, BLOW = felt("impact", 0.94), felt("impact", 0.96)


class Robot:
    def __init__(self, **settings):
        self.evidence = saying("front", "imu", "bumper", **settings).arbiter.evidence
        self.detector, self.events = ImpactDetector(), []
        self.interlocks = Interlocks(lambda *event: self.events.append(event))

    def send(self, time, *velocity):
        sent = Velocity(*velocity)
        self.detector.follow(Decision(100 + time, Mode.GUARD, sent, sent, sent, Action.GO))

    def feel(self, time, says, sensor="imu"):
        """The number of impacts so far."""
        now = self.evidence.tracker.now = 100 + time
        judgment = Judgment(sensor, captured=now, valid_for=0.4, **says)
        self.detector.take(judgment, self.evidence, self.interlocks)
        return sum(name == "impact" for name, _ in self.events)


@pytest.mark.parametrize(
    ("sensor", "says", "reason"),
    [
        ("imu", felt("impact", 0.8), "imu: impact"),
        ("imu", {**BLOW, "reason": "a blow of 3 g"}, "imu: a blow of 3 g"),
        ("bumper", {**bumper(True), "label": "pressed"}, "bumper: pressed"),
        ("imu", felt("impact", 0.79), ""),
        ("imu", felt("jolt"), ""),
        ("bumper", bumper(), ""),
        ("front", echo(0.0), ""),
    ],
)
def test_an_impact_is_what_an_imu_is_sure_of_or_a_pressed_bumper(sensor, says, reason):
    robot = Robot()
    robot.feel(0, says, sensor)
    assert robot.events == [("impact", reason)] * bool(reason)
    assert robot.interlocks.impact_sensor == (reason and sensor)


def test_a_jolt_is_noted_with_its_time_and_sensor():
    robot = Robot()
    robot.feel(0, felt("jolt"))
    robot.feel(1, felt())
    assert robot.interlocks.jolted == (100, "imu")


def test_a_bumper_that_stays_pressed_is_one_impact():
    robot = Robot()
    pressed = enumerate([True, True, False, True])
    assert [robot.feel(time, bumper(each), "bumper") for time, each in pressed] == [1, 1, 1, 2]


def test_pushing_under_the_override_is_no_impact():
    robot = Robot()
    robot.interlocks.overridden = True
    assert robot.feel(0, bumper(True), "bumper") == 0


@pytest.mark.parametrize(
    ("authority", "events"),
    [("advise", []), ("slow", ["impact"]), ("stop", ["impact", "repeated_impacts"])],
)
def test_only_a_sensor_that_may_stop_the_robot_sets_the_latch(authority, events):
    robot = Robot(sensors={"imu": {"authority": authority}}, impacts={"count": 1})
    robot.feel(0, BLOW)
    assert [name for name, _ in robot.events] == events


@pytest.mark.parametrize(
    ("then", "later", "says", "counts"),
    [
        ((0.19, 0.2, 0.5), 0.35, KNOCK, False),
        ((0.3, 0.31, 0.5), 0.35, KNOCK, False),
        ((0.3, 0.2, 0.05), 0.35, KNOCK, False),
        ((0.3, 0.2, 0.95), 0.35, KNOCK, False),
        ((0.24, 0.26, 0.15), 0.35, KNOCK, True),
        ((), 0.45, KNOCK, True),
        ((), 0.35, BLOW, True),
        ((), 0.35, {**bumper(True), "confidence": 0.9}, True),
    ],
)
def test_a_gentle_knock_just_after_its_own_abrupt_command_is_none(then, later, says, counts):
    robot = Robot()
    robot.send(-5, 0.3, 0.2, 0.5)
    robot.send(0, *then)
    assert robot.feel(later, says) == counts


@pytest.mark.parametrize(
    ("velocity", "later", "says", "bearing"),
    [
        ((0.3,), 0.45, BLOW, 0.0),
        ((0, -0.3), 0.45, BLOW, -math.pi / 2),
        ((0.3,), 0.55, BLOW, None),
        ((0, 0, 1.0), 0.1, BLOW, None),
        ((0.3,), 0.1, bumper(True), None),  # it tells by itself where it is pressed
    ],
)
def test_what_an_imu_felt_is_remembered_on_the_side_that_led(velocity, later, says, bearing):
    robot = Robot()
    robot.send(0, *velocity)
    robot.feel(later, says)
    hazards = robot.evidence.hazard_map.hazards
    bearings = [np.angle(START.to_robot(hazard.points).mean()) for hazard in hazards]
    assert bearings == ([] if bearing is None else [approx(bearing)])
