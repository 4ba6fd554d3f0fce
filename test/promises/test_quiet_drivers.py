"""Drivers that send only news: silence stops nothing, and one that has gone is still noticed."""

import pytest

from system1_agent.agent import Agent
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    BaseHazardsReading,
    Command,
    Detection,
    DetectionsReading,
    Odometry,
    Pose,
    Velocity,
)

BUMP = [(1, "bump_front_center")]
BASE = {"type": "create3"}
DETECTOR = {"type": "detections", "topic": "found", "mount": {"x": 0.15, "z": 0.2}}
PERSON = [Detection("person", 0.9, position=(0.5, 0.0, 0.0))]


class Robot:
    def __init__(self, sensor, has_publisher=True):
        self.agent = Agent(Settings.from_dict({"sensors": {"it": sensor}}))
        self.judge, self.time, self.x = self.agent.judges["it"], 100.0, 0.0
        self.judge.has_publisher = has_publisher

    def drive(self, seconds, reading=None, odometry=True):
        """The rules that stopped it. `reading` makes one from a stamp, at each tick."""
        stops = set()
        for _ in range(round(seconds / 0.05)):
            moving = self.agent.arbiter.decision.sent
            self.time, self.x = self.time + 0.05, self.x + 0.05 * moving.x
            given = [Odometry(self.time, Pose(self.x), moving)] * odometry
            given += [reading(self.time - 0.1)] if reading else []
            decision = self.agent.step(self.time, [*given, Command(Velocity(0.08))]).decision
            stops |= {decision.rule} if decision.action == "stop" else set()
        return stops


def hazards(found=()):
    return lambda stamp: BaseHazardsReading("it", stamp, list(found))


def detections(found=()):
    return lambda stamp: DetectionsReading("it", stamp, list(found))


@pytest.mark.parametrize("sensor", [BASE, DETECTOR, {"type": "detections", "topic": "found"}])
def test_it_drives_while_a_driver_that_is_there_has_nothing_to_say(sensor):
    robot = Robot(sensor)
    assert not robot.drive(3) and robot.x > 0.15
    robot.judge.has_publisher = False
    assert robot.drive(2) == {"failed_sensor"}


@pytest.mark.parametrize("sensor", [BASE, DETECTOR])
@pytest.mark.parametrize("has_publisher", [False, None])
def test_a_driver_that_was_never_there_stops_it(sensor, has_publisher):
    robot = Robot(sensor, has_publisher)
    assert robot.drive(1) == {"failed_sensor"} and robot.x == 0


@pytest.mark.parametrize("has_publisher", [True, None])
def test_a_bump_that_is_told_once_holds_until_its_end_is_told(has_publisher):
    robot = Robot(BASE, has_publisher)
    assert not robot.drive(0.05, hazards()) | robot.drive(2)
    assert robot.drive(0.05, hazards(BUMP))
    robot.drive(3)
    assert robot.agent.arbiter.evidence.sensors["it"].judgment.label == "pressed"
    robot.drive(0.05, hazards())
    robot.drive(1)
    assert robot.agent.arbiter.evidence.sensors["it"].account(robot.time) == "free"


def test_a_base_whose_odometry_ends_has_gone():
    robot = Robot(BASE)
    assert not robot.drive(1)
    assert robot.drive(1, odometry=False) == {"failed_sensor"}


@pytest.mark.parametrize(("sensor", "nothing"), [(BASE, hazards()), (DETECTOR, detections())])
def test_a_driver_that_repeats_itself_must_go_on(sensor, nothing):
    robot = Robot(sensor)
    assert not robot.drive(1, nothing)
    assert robot.drive(2) == {"failed_sensor"}


def test_a_silent_detectors_first_frame_counts_and_the_person_leaves_with_the_last():
    robot = Robot(DETECTOR)
    robot.drive(2)
    assert robot.drive(0.05, detections(PERSON)) == {"detection"}
    assert robot.drive(2) == {"detection"}
    assert not robot.drive(1)


def test_classes_that_can_never_match_are_a_fault():
    robot = Robot({**DETECTOR, "classes": {"person": {}, "cat": {"ids": [8]}}})
    robot.drive(0.05, detections([Detection("15", 0.9, position=(3.0, 0.0, 0.0))]))
    assert robot.drive(2) == {"failed_sensor"}
    assert "person can never match" in robot.agent.arbiter.decision.reason
