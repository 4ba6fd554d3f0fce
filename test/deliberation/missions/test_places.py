"""Places, zones, notes that belong to a place, coming back, and the dock."""

import asyncio

import numpy as np
import pytest
from support.cases import make_case
from support.rig import until

from system1_agent.deliberation.missions import route
from system1_agent.deliberation.planner.request import Step
from system1_agent.ros_data.keep_out import Mask
from system1_agent.vocabulary import Event, Mode, Pose


def test_a_place_is_named_listed_found_and_forgotten(rig):
    robot = rig()
    assert robot.tell("forward 2 m", "This is the Kitchen.").reply == "This is the kitchen."
    assert "in the kitchen" in robot.tell("where are you?").reply
    assert "place: kitchen, at x 2.0 m" in rig().tell("list places").reply
    assert "needs Nav2" in robot.tell("turn left, then go to the kitchen").reply
    assert robot.tell("forget the kitchen").outcome == "done"
    assert 'say "this is the kitchen"' in robot.tell("go to the kitchen").reply
    assert robot.moves == [("forward", 2)]


def test_a_wish_that_cannot_be_enforced_is_never_noted(rig):
    robot = rig()
    for text in (
        "stay out of the nursery",
        "remember never to wake the baby",
        "stay off my lawn and my bed",
    ):
        result = robot.tell(text)
        assert result.outcome != "done" and "cannot enforce" in result.reply
    robot.is_localised = False
    assert "do not know where I am" in robot.tell("this is the nursery").reply
    robot.is_localised, robot.now_in = True, Mode.OBSERVE
    assert "enforces nothing" in robot.tell("this is the nursery", "stay out of the nursery").reply


def test_a_zone_covers_its_corners_and_ends_only_when_it_is_allowed(rig):
    robot = rig()
    robot.has_nav2 = True
    robot.tell("this is the nursery", "forward 4 m", "this is also the nursery")
    robot.tell("turn left, forward 4 m", "stay out of the nursery", "this is the nursery")
    zone = robot.places.all()["nursery"]
    assert zone.keep_out == 1 and zone.distance(Pose(3, 1)) == 0
    assert zone.distance(Pose(2, -0.5)) == pytest.approx(0.5)
    assert "must stay out" in robot.tell("go to the nursery").reply
    assert robot.tell("you may enter the nursery", "go to the nursery").outcome == "done"


def test_a_place_inside_a_zone_is_refused_by_that_zones_name(rig):
    robot = rig()
    robot.has_nav2 = True
    robot.tell("this is the kitchen", "stay out of here")
    assert '"allow zone 1"' in robot.tell("go to the kitchen").reply


@pytest.mark.parametrize("frame", ["odom", "robot1/odom", "odom_combined"])
def test_places_that_lie_in_odometry_are_lost_at_the_next_start_until_named_again(rig, frame):
    def started(launch):
        robot = rig(places={"frame": frame}, launch=launch)
        robot.has_nav2 = True
        return robot

    def zones(robot):
        return Mask.of(robot.places.all().values()).holds(np.array([0j, 3 + 0j])).tolist()

    started("first").tell(
        "this is the den", "stay out of the den", "forward 3 m", "this is the hall"
    )
    assert zones(started("first")) == [True, False]
    robot = started("second")
    assert zones(robot) == [False, False]
    assert robot.tell("list places").reply.count("lost") == 3
    assert "den" not in robot.tell("where are you?").reply
    for order in ("go to the hall", "stay out of the den"):
        result = robot.tell(order)
        assert result.outcome != "done" and "I have lost the" in result.reply
    assert not robot.moves
    assert robot.tell("forward 3 m", "this is the den").outcome == "done"
    assert zones(robot) == [False, True] and robot.places.all()["hall"].is_lost


def test_places_in_a_map_outlast_a_start(rig):
    rig(launch="first").tell("this is the hall")
    assert "in the hall" in rig(launch="second").tell("where are you?").reply


def test_only_the_operators_plain_words_let_it_drive_without_zones(rig):
    robot = rig()
    robot.means.phrases.learn("be free", (Step("without_zones"),))
    for text in ("drive without zones?", "don't drive without zones", "drive withuot zones"):
        robot.tell(text, "yes")
    robot.tell("be free")
    assert not robot.calls
    assert robot.tell("drive without zones").outcome == "done"
    assert robot.calls == ["drive_without_zones"]


@pytest.mark.parametrize(
    "text",
    [
        "{",
        '{"format": 2}',
        '{"format": 1, "frame": "map", "places": {"a": {"spots": [[NaN, 0, 0]], "keep_out": 0}}}',
    ],
)
def test_a_damaged_file_is_named_and_left_and_plain_commands_go_on(rig, tmp_path, text):
    for name in ("places.json", "phrases.json"):
        (tmp_path / name).write_text(text)
    robot = rig()
    assert "places.json" in robot.tell("this is the hall").reply
    assert "phrases.json" in robot.tell("what do you remember").reply
    assert robot.tell("forward 1 m").outcome == "done"
    assert (tmp_path / "places.json").read_text() == text


def test_a_note_that_belongs_to_a_place_is_recalled_by_a_case_there(rig):
    robot = rig()
    assert (
        robot.tell("this is the hall", "remember that it is dusty here").reply
        == "Noted, for the hall."
    )
    assert asyncio.run(robot.dispatcher.background(make_case())).notes == [
        "it is dusty here (in the hall)"
    ]
    robot.tell("forward 3 m")
    assert not asyncio.run(robot.dispatcher.background(make_case())).notes


def test_coming_back_retraces_the_last_task_round_its_corner(rig):
    robot = rig()
    robot.tell("forward 2 m", "forward 1 m, turn left, forward 1 m")
    before = len(robot.moves)
    assert robot.tell("come back").reply == "came back to where it last set off"
    assert robot.place == pytest.approx(2, abs=0.05) and abs(robot.yaw % 6.283) % 6.2 < 0.1
    assert sum(amount for move, amount in robot.moves[before:] if move == "forward") > 1.85
    assert robot.tell("turn right, forward 1 m, then come back").outcome == "done"
    assert robot.place == pytest.approx(2, abs=0.05)
    assert "odometry" in rig(odometry=False).tell("come back").reply


def test_docking_leaves_out_loops_and_gives_up_its_margin_only_at_the_end(rig):
    robot = rig()
    robot.tell("forward 2 m, turn left, forward 2 m, back up 2 m")
    result = robot.tell("go charge")
    assert result.reply == "is back at its start, but is not charging yet"
    assert result.distance == pytest.approx(2, abs=0.15)
    assert 0.4 < max(away for is_near, away in robot.docking if is_near) < 0.6
    assert not robot.docking[-1][0]


@pytest.mark.parametrize(
    ("when_low", "before", "docks"), [(True, "", True), (False, "", False), (True, "stop", False)]
)
def test_a_low_battery_docks_only_a_robot_that_was_asked_to_and_is_not_stopped(
    rig, when_low, before, docks
):
    async def run():
        robot, said = rig(dock={"when_low": when_low}), []
        robot.dispatcher.say = said.append
        for text in ("forward 1 m", before):
            await robot.telling(text)
        robot.dispatcher.take_event(Event(0, "return_to_dock"))
        await until(lambda: not when_low or any("does not" in s or "docking" in s for s in said))
        await asyncio.sleep(0)
        return abs(robot.place) < 0.1

    assert asyncio.run(run()) == docks


def test_a_route_survives_a_restart_stays_bounded_and_knows_when_it_is_lost(monkeypatch):
    monkeypatch.setattr(route, "MOST_POINTS", 50)
    driven = route.Route()
    for step in range(400):  # to and fro
        driven.add(Pose(abs((step + 10) % 20 - 10) * 0.11))
    again = route.Route(driven.as_kept())
    assert again.start == Pose() and len(again.as_kept()) <= 51
    assert again.way_to(Pose(), Pose(0.11)) == [0]
    again.add(Pose(9.0))
    assert again.start is None and again.way_to(Pose(), Pose(9.0)) is None
