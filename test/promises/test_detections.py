"""A robot with a lidar and an object detector, in closed loop."""

import math
from dataclasses import dataclass

import pytest
from pytest import approx
from support.flat_world import Lidar, Sensor, World

from system1_agent.vocabulary import Detection, DetectionsReading, Override, Release


@dataclass(kw_only=True)
class Detector(Sensor):
    """It sees something that is too low for the lidar."""

    at: complex | None = 2.5
    sends: str = "cat"
    score: float = 0.9
    has_boxes: bool = False
    z: float = 0.3

    def settings(self, name):
        return self.described(name, "detections")

    def read(self, name, world, stamp):
        if self.at is None:
            return DetectionsReading(name, stamp, [])
        seen, focal = self.at - world.position, 320 / math.tan(0.6)
        found = Detection(self.sends, self.score, position=(seen.real, seen.imag, -0.2), width=0.3)
        if self.has_boxes:
            column, bottom = 320 - focal * seen.imag / seen.real, 240 + focal * self.z / seen.real
            box = column, bottom - 20, focal * 0.3 / seen.real, 40
            found = Detection(self.sends, self.score, box=box)
        return DetectionsReading(name, stamp, [found])


def robot(**detector):
    return World({"lidar": Lidar(), "eye": Detector(**detector)})


@pytest.mark.parametrize("has_boxes", [False, True])
def test_it_slows_near_a_cat_keeps_its_margin_and_goes_on_when_the_cat_has_left(has_boxes):
    eye = Detector(has_boxes=has_boxes)
    world = World({"lidar": Lidar(), "eye": eye}).drive(3.2, 0.5)
    assert world.decision.sent.x == approx(0.15) and "cat" in world.decision.reason
    world.drive(8, 0.5)
    assert world.decision.sent.is_zero and 0.5 < 2.5 - world.position.real - 0.3 < 0.65
    eye.at = None
    assert world.drive(2, 0.5).decision.sent.x == 0.5


@pytest.mark.parametrize("given", [Release(drop=True), Override(True)])
def test_nothing_overrules_it(given):
    world = robot(at=1.2).drive(6, 0.5)
    stood = world.position
    assert world.drive(2, 0.5, give=[given]).position == stood
    assert world.decision.rule == "detection"


def test_the_robot_may_back_away_from_within_the_margin():
    assert robot(at=0.5).drive(2, -0.3).position.real < -0.15


@pytest.mark.parametrize("detector", [{"sends": "chair"}, {"score": 0.3}])
def test_other_classes_and_low_scores_do_not_count(detector):
    assert robot(**detector).drive(4, 0.5).decision.sent.x == 0.5


def test_a_class_has_its_own_numbers_margin_and_speed():
    stated = {"classes": {"person": {"ids": [15], "margin": 1.0, "speed": 0.3, "within": 3}}}
    world = robot(sends="15", stated=stated).drive(1.5, 0.5)
    assert world.decision.sent.x == approx(0.3)
    assert 1.0 < 2.5 - world.drive(6, 0.5).position.real - 0.3 < 1.15
