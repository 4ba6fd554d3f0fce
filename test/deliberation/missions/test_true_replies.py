"""Each reply is held against what was asked, and against what the simulated robot then did."""

import asyncio
import cmath
import math
import re
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.driven_rig import DrivenRig
from support.flat_world import Lidar, Post, wall

from system1_agent.vocabulary import EmergencyStop, wrap

# What is said, and the metres ahead and the degrees to the left that it means.
CLAUSES = {
    "forward 60 cm": (0.6, 0),
    "go ahead half a metre": (0.5, 0),
    "go ahead a bit": (0.15, 0),
    "往前走零點四米": (0.4, 0),
    "turn left": (0, 90),
    "turn right around": (0, -180),
    "spin left around": (0, 180),
    "turn right about 45 degrees": (0, -45),
    "向右轉三十度": (0, -30),
}


@pytest.fixture
def driven(tmp_path):
    return partial(DrivenRig, tmp_path, {"lidar": Lidar(period=0.2)})


@settings(max_examples=15)
@given(
    clauses=st.lists(st.sampled_from(list(CLAUSES)), min_size=1, max_size=3),
    ending=st.sampled_from(["", ", slowly", " and back"]),
    mode=st.sampled_from(["guard", "assist", "auto"]),
    is_stopped=st.booleans(),
    room=st.sampled_from([0.6, 3.0]),
)
def test_done_means_done_as_asked(tmp_path_factory, clauses, ending, mode, is_stopped, room):
    folder = tmp_path_factory.mktemp("robot")
    robot = DrivenRig(folder, {"lidar": Lidar(period=0.2)}, [wall(room)])
    robot.tell(f"{mode} mode", *["stop"] * is_stopped)
    result, world = robot.tell(" then ".join(clauses) + ending), robot.world
    at, heading, is_in_the_way = 0j, 0.0, False
    for metres, degrees in map(CLAUSES.get, clauses):
        at, heading = at + cmath.rect(metres, heading), heading + math.radians(degrees)
        is_in_the_way |= at.real > room - 0.33
    if ending == " and back":
        at, heading = 0j, 0.0
    is_there = abs(world.position - at) < 0.15 and abs(wrap(world.yaw - heading)) < 0.2
    assert is_there if result.outcome == "done" else is_in_the_way, result.reply
    assert result.distance == pytest.approx(world.travelled, abs=0.05 + world.travelled / 10)
    assert ending != ", slowly" or robot.fastest < 0.16
    assert robot.arbiter.interlocks.told_speed == math.inf


def test_a_long_way_out_and_back_ends_where_it_began(driven):
    robot = driven([wall(3)])
    assert robot.tell("forward 1.5 m and back").outcome == "done"
    assert abs(robot.world.position) < 0.1 and robot.world.travelled > 2.8


def test_the_start_is_where_it_started_and_back_is_where_it_last_set_off(driven):
    robot = driven([wall(3)])
    result = robot.tell("forward 1 m", "turn left", "forward 1 m", "go back to the start")
    assert result.reply == "came back to where it started" and abs(robot.world.position) < 0.1
    assert "last set off" in robot.tell("forward 0.5 m", "forward 0.5 m", "come back").reply
    assert abs(robot.world.position - 0.5) < 0.1


def test_wandering_from_before_a_box_says_that_it_will_set_off(driven):
    robot = driven([Post(0.7, 0.2), wall(3, math.pi)])
    robot.tell("forward 1 m", "auto mode")
    result = robot.tell("wander")
    assert result.outcome == "done" and "sets off by itself" in result.reply


@pytest.mark.parametrize(
    "text",
    [
        "go forward one meter " * 5,
        "Go forward one meter. " * 2,
        "forward 0.5 m, " * 4,
        "Turn left, then forward 1 m. " * 3,
        "前進一米。" * 5,
    ],
)
def test_a_transcript_that_repeats_itself_moves_nothing(rig, text):
    robot = rig()
    assert "more than once" in robot.tell(text).reply and not robot.moves


@pytest.mark.parametrize(
    "text", ["take a photo", "take a bow", "have a nap", "do some cleaning", "find my keys"]
)
def test_what_it_cannot_do_is_not_taken_for_what_it_can(rig, text):
    robot = rig()
    assert "Did you mean" not in robot.tell(text).reply
    assert robot.tell(text, "yes").outcome != "done" and not robot.sent


def test_it_says_when_it_has_learnt_a_phrase_and_how_to_drop_it(rig):
    robot = rig()
    way = re.search('say "(.+)"', robot.tell("scoot up 20 cm", "yes").reply)[1]
    assert robot.tell(way).outcome == "done" and not robot.means.phrases.all()


def test_here_is_here_also_beside_a_named_place(rig):
    robot = rig()
    robot.tell("this is the kitchen", "forward 0.8 m", "stay out of here")
    kitchen, zone = robot.places.all().values()
    assert not kitchen.keep_out and zone.spots[0].x == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("this is Anna's room", "Anna's room"),
        ("here is room 12", "room 12"),
        ("這裡是廚房", "the 廚房"),
    ],
)
def test_a_place_may_be_named_without_an_article(rig, text, name):
    robot = rig()
    robot.has_nav2 = True
    assert robot.tell(text).reply == f"This is {name}."
    assert robot.tell("forward 2 m", f"go to {name.removeprefix('the ')}").outcome == "done"
    assert abs(robot.place) < 0.1


@pytest.mark.parametrize(
    ("notes", "said", "gone"),
    [
        (["the rug is safe", "the rug in the hall is not safe"], "the rug is safe", [0]),
        (["the rug in the hall is not safe"], "the rug is safe", []),
        (["room A is locked", "room B is locked"], "room A is locked", [0]),
        (["room B is locked"], "room A is locked", []),
        (["the rug in the hall is safe", "the hall is dark"], "the hall rug", [0]),
        (["the rug is safe", "the rug is red"], "the rug", []),
        (["the kitchen floor is wet"], "the kitchen", []),
        (["the rug is safe"], "the", []),
    ],
)
def test_forgetting_removes_what_was_named_and_can_be_undone(rig, notes, said, gone):
    robot = rig()
    result = robot.tell(*(f"remember {each}" for each in notes), f"forget {said}")
    assert [at for at, each in enumerate(notes) if each not in robot.notes.all().values()] == gone
    assert (result.outcome == "done") == bool(gone)
    assert (robot.tell("undo").outcome == "done") == bool(gone)
    assert sorted(robot.notes.all().values()) == sorted(notes)


def test_each_way_that_it_offers_forgets_just_one_thing(rig):
    robot = rig()
    robot.tell("this is the kitchen", "the kitchen is cold", "the kitchen door is shut")
    ways = re.findall('"(.+?)"', robot.tell("forget the kitchen", "forget the kitchen").reply)
    assert len(ways) == len(robot.notes.all()) == 2
    for left, way in zip((1, 0), ways, strict=True):
        assert robot.tell(way).outcome == "done" and len(robot.notes.all()) == left


def test_a_zone_ends_only_when_it_is_named_as_one(rig):
    robot = rig()
    result = robot.tell("this is the nursery", "stay out of the nursery", "forget the nursery")
    assert result.outcome == "failed" and robot.places.all()["nursery"].keep_out
    robot.tell(re.search('say "(.+)"', result.reply)[1])
    assert not robot.places.all()["nursery"].keep_out
    assert robot.tell("undo").outcome == "done" and robot.places.all()["nursery"].keep_out


def test_a_zone_without_a_name_is_called_by_its_number(rig):
    robot = rig()
    assert robot.tell("stay out of here", "forget the zone 1").reply.startswith("Forgot zone 1.")
    assert robot.tell("undo").reply == "I have zone 1 again."
    assert robot.tell("allow zone 1", "undo").reply == "I have zone 1 again."


def test_a_note_says_what_was_masked(rig):
    assert "[phone]" in rig().tell("remember to call 555-010-0199").reply


@pytest.mark.parametrize("cause", ["zone", "emergency stop", "stop"])
def test_the_remedy_works_word_for_word(driven, cause):
    async def hold_and_free(robot):
        async with robot.running():
            if cause == "zone":
                for words in ("forward 2 m", "stay out of here", "turn around", "forward 1.6 m"):
                    await robot.told(words)
                await robot.told("turn around, then forward 1 m")
            elif cause == "stop":
                await robot.told("stop")
            else:
                await robot.give(EmergencyStop(True))
                await robot.give(EmergencyStop(False))
            (words,) = re.findall('[Ss]ay "(.+?)"', (await robot.told("why did it stop?")).reply)
            freed = await robot.told(words)
            assert freed.outcome == "done" and "held" not in freed.reply
            before, robot.driver = robot.world.travelled, 0.2
            await robot.passes(2)
            assert robot.world.travelled > before + 0.25

    asyncio.run(hold_and_free(driven([wall(4)])))
