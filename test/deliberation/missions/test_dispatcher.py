"""The operator's plain words and answers."""

import asyncio
import math

import pytest
from support.cases import make_case
from support.rig import forward, plan, until

from system1_agent.deliberation.missions import robot as robot_module
from system1_agent.vocabulary import CaseKind, Event, Mode, Move


def test_a_plain_command_never_reaches_the_planner(rig):
    robot = rig(plan(forward(5)))
    assert robot.tell("forward 1 m").distance == 1
    assert robot.tell("turn right twice").reply == "turned 90 degrees; turned 90 degrees"
    assert robot.tell("turn").outcome == "unclear"
    assert "max_distance" in robot.tell("turn left, forward 11 m").reply
    assert robot.sent == [(Move.FORWARD, 1), *[(Move.TURN, -math.pi / 2)] * 2]
    assert not robot.requests


def test_a_sequence_ends_at_the_step_that_fails(rig):
    robot = rig(wall=0.5)
    result = robot.tell("forward 1 m, then turn left")
    assert (result.outcome, result.reply) == ("failed", "drove 0.50 m; the move met a wall")
    assert len(robot.moves) == 1


def test_without_a_planner_a_mission_fails_and_a_wordy_stop_stops(rig):
    robot = rig()
    assert "need a planner" in robot.tell("don't stop at the door").reply
    assert not robot.sent
    assert robot.tell("stop before you hit that").reply.startswith("Stopped.")


def test_a_guess_moves_nothing_until_it_is_confirmed_and_is_then_learnt(rig):
    robot = rig()
    assert (robot.tell("froward 1 m").reply, robot.moves) == ("Did you mean: forward 1 m?", [])
    assert robot.tell("scoot up 20 cm", "yes").distance == 0.2
    assert rig().tell("Scoot up 20 cm.").distance == 0.2
    assert robot.tell("stauts", "yes").reply.startswith("idle")


def test_a_silent_arbiter_is_no_success(rig, monkeypatch):
    monkeypatch.setattr(robot_module, "ANSWER_PATIENCE", 0.01)
    robot = rig()
    robot.silent_on = [(Move.WANDER, 0)]
    assert "did not report" in robot.tell("wander").reply
    assert robot.sent[-1] == (Move.STOP, 0)


def test_only_an_order_to_move_ends_a_stop(rig):
    robot = rig(plan(forward(1)))
    assert robot.tell("stop", "scoot 1 m").outcome == "unclear"
    assert robot.sent == [(Move.STOP, 0)] and not robot.requests
    assert robot.tell("please drive yourself 1 m").outcome == "done"


@pytest.mark.parametrize(
    ("text", "outcome"), [("release", "failed"), ("resume", "done"), ("reset", "done")]
)
def test_it_does_not_claim_to_be_free_while_it_is_held(rig, text, outcome):
    robot = rig()
    assert robot.tell(text).outcome == "done"
    robot.held = "It is still held: front sonar 0.10 m. Take the thing away."
    result = robot.tell(text)
    assert result.outcome == outcome and result.reply.endswith(robot.held)


def test_changing_to_auto_mode_does_not_set_the_robot_wandering(rig):
    robot = rig()
    assert "Nothing guards" in robot.tell("observe mode").reply and not robot.sent
    robot.tell("switch to auto mode")
    assert (robot.now_in, robot.sent) == (Mode.AUTO, [(Move.STOP, 0)])


@pytest.mark.parametrize(
    ("kind", "asks"),
    [
        (CaseKind.SENSOR, "check its cable"),
        (CaseKind.STUCK, "free the robot"),
        (CaseKind.RULE, "look at it"),
    ],
)
def test_a_question_fits_its_case_and_no_answer_to_it_releases_anything(rig, kind, asks):
    async def run():
        robot = rig()
        robot.dispatcher.take_case(make_case(summary="trouble", kind=kind))
        robot.dispatcher.take_event(Event(0, "operator_needed", "trouble"))
        await until(lambda: robot.shown)
        assert asks in robot.shown[0].text and "safe" not in robot.shown[0].text
        assert (await robot.telling("ok")).outcome == "done" and not robot.calls

    asyncio.run(run())


def test_a_yes_for_a_new_case_does_not_start_an_older_guess(rig):
    async def run():
        robot = rig()
        await robot.telling("froward 1 m")
        robot.dispatcher.take_event(Event(0, "operator_needed", "a mark"))
        await until(lambda: "A mark" in robot.shown[-1].text if robot.shown else False)
        assert (await robot.telling("yes")).outcome == "unclear"
        assert not (robot.moves or robot.calls)

    asyncio.run(run())


@pytest.mark.parametrize(("answer", "releases"), [("yes", 1), ("no", 0), (None, 0)])
def test_a_question_stays_open_until_answered_or_overtaken(rig, answer, releases):
    async def run():
        robot = rig()
        robot.dispatcher.take_event(Event(0, "operator_needed", "the camera sees an obstacle"))
        await robot.telling("the rug is safe")
        assert "The camera sees an obstacle" in robot.shown[0].text
        if answer:
            await robot.telling(answer)
        else:
            robot.dispatcher.take_event(Event(1, "operator_not_needed"))
        await until(lambda: not robot.shown)
        assert (await robot.telling("yes")).outcome == "unclear"
        assert len(robot.calls) == releases

    asyncio.run(run())


def test_an_answer_counts_only_for_the_question_that_it_was_given_to(rig):
    async def run():
        robot = rig()
        robot.dispatcher.take_event(Event(0, "operator_needed", "a mark"))
        await until(lambda: robot.shown)
        (first,) = robot.shown
        robot.dispatcher.take_event(Event(1, "operator_needed", "a cat"))
        await until(lambda: robot.shown and first not in robot.shown)
        assert (await robot.telling("ok", first.id)).outcome == "failed"
        again = await robot.telling("ok")
        assert (again.outcome, robot.calls) == ("unclear", []) and "A cat" in again.reply
        assert (await robot.telling("ok")).reply == "Released."

    asyncio.run(run())


def test_a_drop_needs_an_answer_that_names_it(rig):
    async def run():
        robot = rig()
        robot.dispatcher.take_case(make_case(summary="camera sees a drop", drop=True))
        robot.dispatcher.take_event(Event(0, "operator_needed", "camera sees a drop"))
        await until(lambda: robot.shown)
        for words in ("ok", "yes", "release", "it is safe"):
            assert '"no drop"' in (await robot.telling(words)).reply
        assert not robot.calls
        assert (await robot.telling("yes, there is no drop")).reply == "Released."
        assert robot.calls == ["release_drop"]

    asyncio.run(run())


def test_a_robot_without_drop_sensors_says_so_in_its_question(rig):
    async def run():
        robot = rig()
        robot.dispatcher.take_case(make_case(summary="a mark", blind_to_drops=True))
        robot.dispatcher.take_event(Event(0, "operator_needed", "a mark"))
        await until(lambda: robot.shown)
        assert "a drop, which none of its sensors measures" in robot.shown[0].text
        await robot.telling("no drop")
        assert robot.calls == ["release"]

    asyncio.run(run())


def test_keep_going_leaves_a_move_as_it_is(rig):
    async def run():
        robot = rig()
        robot.silent_on = [(Move.FORWARD, 1)]
        move = robot.telling("forward 1 m")
        await until(lambda: robot.sent)
        assert (await robot.telling("keep going")).reply == "It is under way."
        assert robot.sent == [(Move.FORWARD, 1)] and not move.done()

    asyncio.run(run())


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("slow down and stop", [Move.SLOW_DOWN, Move.STOP]),
        ("stop by the dock", [Move.STOP]),
        ("stop on the left", [Move.STOP]),
        ("stop for 1 second then continue", [Move.STOP, Move.RESUME]),
        ("forward 1 m, wait 1 second", [Move.FORWARD]),
        ("yes, right", []),
        ("ok right", []),
    ],
)
def test_no_stop_is_lost_in_a_sentence_and_agreeing_is_no_turn(rig, text, moves):
    robot = rig()
    robot.tell(text)
    assert [move for move, _ in robot.sent] == moves
