"""The floor memory in closed loop through `Agent`."""

import numpy as np
import pytest
from support.floors import (
    CAMERA,
    RUG,
    SHOE,
    VOID,
    WOOD,
    Box,
    ColourModel,
    EdgeModel,
    ShadowModel,
    picture_of,
)
from support.pictures import raw

from system1_agent.agent import Agent
from system1_agent.perception.camera import floor_memory
from system1_agent.perception.camera.floor_cells import Cells, in_cells
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Command,
    Judgment,
    Motion,
    Odometry,
    Override,
    Pose,
    Release,
    Sense,
    Velocity,
)

HALL = {-9: WOOD}
WITH_RUG = {-9: WOOD, 1.0: RUG, 2.0: WOOD}
TICK = 0.1


class Robot:
    def __init__(self, earlier=None, mode="guard", camera=None, kind=ColourModel, **model):
        sensors = {"eye": {**CAMERA, **(camera or {})}, "imu": {"type": "imu", "topic": "imu"}}
        settings = {"mode": mode, "robot": {"radius": 0.15}, "sensors": sensors}
        self.agent = Agent(Settings.from_dict(settings), lambda _: None, unjudged=["imu"])
        self.judge, self.time, self.x, self.speed = self.agent.judges["eye"], 0.0, 0.0, 0.0
        self.judge.model = self.judge._floors_model = kind(self.judge.model, **model)
        self.floors, self.boxes = self.judge.floors, []
        self.floors.restore(earlier.floors.samples if earlier else [])
        while self.floors.catch_up(self.judge.model):
            pass

    def drive(
        self, strips, seconds=12, *, first=(), always=(), slip=False, odometry=True, boards=0.06
    ):
        for tick in range(round(seconds / TICK)):
            self.time += TICK
            self.x += 0 if slip else self.speed * TICK
            picture = picture_of(strips, self.judge.settings, self.x, boards, self.boxes)
            picture[:2, :2] = tick % 2 * 255  # so that it is not frozen
            felt = Judgment("imu", Sense.MOTION, self.time, 1.0, label=Motion.STEADY)
            inputs = [raw(picture, stamp=self.time), felt, Command(Velocity(0.3)), *always]
            inputs += [Odometry(self.time, Pose(self.x), Velocity(self.speed))] * odometry
            self.decision = self.agent.step(self.time, [*inputs, *first * (not tick)]).decision
            self.speed = self.decision.sent.x
        return self

    def meeting(self, *boxes):
        self.boxes = boxes
        return self

    @property
    def has_learnt_a_mistake(self):
        return any(
            Cells.of(self.judge.model.predict(each.picture), each.picture).said[each.crossed].any()
            for each in self.floors.samples
        )


@pytest.fixture(scope="module")
def taught():
    robot = Robot().drive(WITH_RUG, 5)
    assert robot.decision.rule == "camera"
    assert robot.x < 0.8
    return robot.drive(WITH_RUG, 25, first=(Release(),))


def test_a_rug_that_was_released_and_crossed_is_floor_after_a_restart(taught):
    assert taught.x > 2.5
    assert Robot(taught).drive(WITH_RUG).x > 3.0


def test_one_release_covers_the_far_edge_but_no_other_thing_on_the_rug():
    rug = {-9: WOOD, 0.6: RUG, 1.6: WOOD}
    for strips, is_through in ((rug, True), ({**rug, 1.6: SHOE}, False)):
        robot = Robot(kind=EdgeModel).drive(strips, 3).drive(strips, 16, first=(Release(),))
        assert robot.x > 1.8 if is_through else 1.0 < robot.x < 1.6 - 0.25


@pytest.mark.parametrize(("alike", "is_through"), [(range(12), True), ([5], False)])
def test_a_drop_that_is_like_a_released_shadow_only_in_part_still_stops_it(alike, is_through):
    shadow = {-9: RUG, 0.8: WOOD}
    first = Robot(kind=ShadowModel, drops=(RUG,)).drive(shadow, 4)
    first.drive(shadow, 12, first=(Release(drop=True),))
    again = Robot(first, kind=ShadowModel, drops=(RUG,))
    again.judge.model.side = np.where(np.isin(range(12), alike), 0, 1)
    again.drive(shadow, 5)
    assert again.x > 1.0 if is_through else again.x < 0.6


def test_a_released_mark_on_a_plain_floor_is_learnt_although_the_picture_then_stands_still():
    mark = {-9: WOOD, 0.6: RUG, 0.7: WOOD}
    robot = Robot().drive(mark, 3, boards=0).drive(mark, 8, first=(Release(),), boards=0)
    assert Robot(robot).drive(mark, 4, boards=0).x > 0.8


def test_a_released_thing_that_holds_the_robot_back_is_not_learnt():
    shoe = {-9: WOOD, 0.6: SHOE}
    robot = Robot().drive(shoe, 3).drive(shoe, 8, first=(Release(),), slip=True)
    assert not robot.has_learnt_a_mistake


def test_the_rug_and_the_hall_are_told_apart(taught):
    hall = min(taught.floors.samples, key=lambda sample: sample.number).floor
    robot = Robot(taught)
    robot.floors.forget([sample for sample in robot.floors.samples if sample.floor != hall])
    assert robot.floors.samples
    assert robot.drive(WITH_RUG).x < 1.0


def test_it_can_be_switched_off(taught):
    assert Robot(taught, camera={"floor_memory": False}).drive(WITH_RUG).x < 0.8


@pytest.mark.parametrize(
    ("camera", "stores", "adapts"),
    [
        ({}, True, True),
        ({"floor_memory": False}, False, False),
        ({"online_learning": False}, True, False),
        ({"floor_memory": False, "online_learning": True}, True, True),
    ],
)
def test_without_the_memory_no_picture_is_kept_unless_adapting_is_asked_for(camera, stores, adapts):
    robot = Robot(camera=camera).drive(HALL, 4)
    assert (bool(robot.floors.samples), robot.judge.settings.adapts) == (stores, adapts)


@pytest.mark.parametrize("hazard", [SHOE, VOID])
def test_a_hazard_on_the_known_rug_still_stops_it(taught, hazard):
    robot = Robot(taught).drive({-9: WOOD, 1.0: RUG, 1.6: hazard, 1.7: RUG})
    assert robot.decision.rule == "camera"
    assert 1.0 < robot.x + 0.15 < 1.6 - 0.1


@pytest.mark.parametrize(("width", "height"), [(0.12, 0.03), (0.25, 0.08), (0.05, 0.3), (2, 0.3)])
def test_a_known_rug_excuses_no_thing_of_its_colour(taught, width, height):
    robot = Robot(taught).meeting(Box(RUG, 0.9, width, height)).drive(HALL, 5)
    assert (robot.decision.rule, robot.speed) == ("camera", 0)
    assert robot.x + 0.15 < 0.9 - 0.1


def test_a_released_mark_excuses_no_low_thing_of_its_colour_and_is_not_stored_as_floor():
    robot = Robot().meeting(Box(SHOE, 0.7, 0.12, 0)).drive(HALL, 3)
    assert robot.drive(HALL, 9, first=(Release(),)).x > 0.9
    for sample in robot.floors.samples:
        is_mark = in_cells(np.abs(sample.picture - np.array(SHOE)).max(2) < 20, 16, 12)
        assert not (is_mark & sample.crossed).any()
    robot = Robot(robot).meeting(Box(SHOE, 0.9, 0.12, 0.03)).drive(HALL, 5)
    assert (robot.decision.rule, robot.speed) == ("camera", 0)


def test_a_known_rug_excuses_no_drop_that_looks_like_it(taught):
    robot = Robot(taught)
    robot.judge.model.kinds = (), (RUG,)
    assert robot.drive(WITH_RUG).x < 0.8


def test_floor_that_the_model_never_doubted_excuses_no_wall_of_its_colour():
    robot = Robot(obstacles=()).drive({-9: RUG, 2.5: WOOD})
    robot.judge.model.kinds = (RUG,), ()
    assert robot.drive({-9: WOOD, robot.x + 1: RUG}).decision.rule == "camera"


def test_what_it_only_saw_is_not_learnt():
    robot = Robot().drive(WITH_RUG)
    assert robot.floors.samples
    assert not robot.has_learnt_a_mistake


@pytest.mark.parametrize("odometry", [True, False])
def test_wheels_that_slip_against_a_thing_teach_nothing(odometry):
    robot = Robot(mode="observe").drive({-9: WOOD, 0.4: SHOE}, slip=True, odometry=odometry)
    assert robot.speed > 0
    assert not robot.floors.samples


def test_nothing_is_learnt_under_the_override():
    robot = Robot().drive(WITH_RUG, 30, always=[Override(True)])
    assert robot.x > 2
    assert not robot.floors.samples


def test_it_learns_without_odometry():
    first = Robot(mode="observe").drive(WITH_RUG, odometry=False)
    assert Robot(first).drive(WITH_RUG, odometry=False).x > 3.0


def test_an_impact_makes_it_forget_what_had_cleared_the_way(taught):
    robot = Robot(taught).drive(WITH_RUG, 3.5)
    knock = Judgment("imu", Sense.MOTION, robot.time + TICK, 1.0, label=Motion.IMPACT)
    robot.drive(WITH_RUG, 0.2, first=(knock,))
    assert Robot(robot).drive(WITH_RUG).x < 0.8


def test_a_floor_that_it_has_crossed_is_no_longer_unfamiliar():
    robot = Robot(novelty=3.0)
    assert robot.drive(HALL, 2).speed < 0.3
    assert robot.drive(HALL, 40).decision.reason == "the way is clear"


def test_a_full_memory_lets_plain_floors_go_before_a_released_rug(taught, monkeypatch):
    monkeypatch.setattr(floor_memory, "MAX_SAMPLES", len(taught.floors.samples) + 12)
    colours = [(90 + 40 * (n % 4), 220 - 30 * (n % 5), 60 + 35 * (n % 3)) for n in range(30)]
    robot = Robot(taught).drive({0.3 * n - 0.3: each for n, each in enumerate(colours)}, 28)
    assert len(robot.floors.samples) == floor_memory.MAX_SAMPLES
    assert Robot(robot).drive(WITH_RUG).x > 3.0


@pytest.mark.parametrize("hazard", [SHOE, VOID])
def test_a_plain_hazard_holds_the_robot_in_an_unfamiliar_scene(hazard):
    robot = Robot(camera={"floor_memory": False}, novelty=3.0).drive({-9: WOOD, 0.6: hazard}, 20)
    assert (robot.decision.rule, robot.speed) == ("camera", 0)
    assert robot.x + 0.15 < 0.6 - 0.1


@pytest.mark.parametrize("odometry", [True, False])
def test_a_thing_that_was_taken_away_is_not_learnt_as_floor(odometry):
    robot = Robot()
    for _ in range(3):
        at = robot.x + 1
        robot.drive({-9: WOOD, at: SHOE, at + 0.1: WOOD}, 14, odometry=odometry)
        assert robot.decision.rule == "camera" and at - 0.5 < robot.x < at - 0.2
        robot.drive(HALL, 1, odometry=odometry).drive(
            HALL, 5, first=(Release(),), odometry=odometry
        )
    assert not robot.has_learnt_a_mistake
