"""A robot with a lidar and an object detector, in closed loop."""

import cmath
import math
import random
from dataclasses import dataclass

import pytest
from pytest import approx
from support.flat_world import Lidar, Post, Sensor, World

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


@dataclass(kw_only=True)
class Crowd(Detector):
    """It always finds the person at `other`, and the one at `at` only if `finds` says so."""

    finds: object = None
    other: complex = 6.0 + 1j
    period: float = 0.1
    frame: int = 0
    looks_along_z: bool = False

    def read(self, name, world, stamp):
        self.frame += 1
        people = [self.other, self.at][: 1 + self.finds(self.frame)]
        places = [(p.real - world.position.real, p.imag, 0.0) for p in people]
        if self.looks_along_z:
            places = [(-y, -z, x) for x, y, z in places]
        found = [Detection("person", 0.9, position=place, width=0.3) for place in places]
        return DetectionsReading(name, stamp, found)


def by_chance(share):
    return lambda frame: random.Random(frame).random() < share


@pytest.mark.parametrize("odometry", ["right", "absent"])
@pytest.mark.parametrize("other", [6.0 + 1j, 3.1 + 0.2j])
@pytest.mark.parametrize("finds", [lambda n: n % 2, lambda n: n % 10 == 0, by_chance(0.4)])
def test_it_keeps_its_margin_from_somebody_whom_only_some_frames_show(finds, other, odometry):
    eye = Crowd(finds=finds, other=other)
    world = World({"lidar": Lidar(), "eye": eye}, odometry=odometry).drive(15, 0.5)
    assert (0.5 if odometry == "right" else 0.4) < 2.5 - world.position.real - 0.3 < 0.65
    eye.finds, eye.other = (lambda _: False), 9.0
    assert world.drive(4.5, 0.5).decision.sent.x == 0.5


def test_positions_along_z_are_understood_whatever_the_frame_is_called():
    eye = Crowd(finds=lambda _: True, looks_along_z=True)
    world = World({"lidar": Lidar(), "eye": eye}).drive(11, 0.5)
    assert 0.5 < 2.5 - world.position.real - 0.3 < 0.65


@dataclass(kw_only=True)
class Picture(Detector):
    """It loses the cat by the sides and by the lower edge of its picture."""

    def read(self, name, world, stamp):
        at = self.at and (self.at - world.position) * cmath.rect(1, -world.yaw)
        is_seen = at and abs(cmath.phase(at)) < 0.6 and self.z - 0.15 < at.real * math.tan(0.47)
        cat = [Detection("cat", 0.9, position=(at.real, at.imag, 0), width=0.3)] if is_seen else []
        return DetectionsReading(name, stamp, cat)


def test_a_cat_that_lies_below_the_picture_is_kept_clear_of_until_the_robot_has_looked_again():
    eye = Picture(at=2.0, z=0.7)
    world = World({"lidar": Lidar(period=0.2), "eye": eye}).drive(9, 0.5)
    assert world.decision.sent.is_zero and 0.5 < 2.0 - world.position.real - 0.3 < 0.65
    assert "out of view" in world.decision.reason
    eye.at = None
    assert world.drive(3, -0.3).drive(3.5, 0.5).position.real > 1.5


def test_it_does_not_back_into_a_cat_that_it_has_turned_away_from():
    cat = Post(1.5, 0.15, 0.05)
    world = World({"lidar": Lidar(period=0.2), "eye": Picture(at=cat.at)}, [cat]).drive(5, 0.5)
    while world.yaw < math.pi - 0.26 and world.time < 1015:
        world.drive(0, turn=1.4)
    world.drive(0.5).drive(4, -0.3)
    assert not world.touched and world.decision.rule == "detection"


@pytest.mark.parametrize("pace", [0, -0.8])
def test_somebody_who_leaves_the_picture_by_its_side_does_not_bar_the_lane(pace):
    eye = Picture(at=3.0 + 0.9j)
    world = World({"lidar": Lidar(period=0.2), "eye": eye})
    while world.position.real < 3.2 and world.time < 1020:
        eye.at += pace * 0.1
        world.drive(0.1, 0.5)
    assert world.position.real >= 3.2 and not world.stops
