"""Words that come late, and words that are not understood while the robot moves."""

import asyncio

import pytest
from support.cases import make_case, quietly
from support.rig import forward, plan, until

from system1_agent.deliberation.missions import robot as robot_module
from system1_agent.deliberation.missions.robot import Given
from system1_agent.vocabulary import Event, Move, Report

UNCLEAR = ["That is far enough", "this is too scary", "whoa there", "no", "turn", "够了", "x" * 600]


async def under_way(robot, text="forward 2 m, then turn left", made=0.5):
    robot.silent_on = [(Move.FORWARD, 2)]
    move = robot.telling(text)
    await until(lambda: robot.sent)
    robot.cut_short = Report(robot.named[0].id, False, made)
    return move


@pytest.mark.parametrize("has_planner", [False, True])
@pytest.mark.parametrize("text", UNCLEAR, ids=lambda text: text[:20])
def test_what_is_not_understood_during_a_move_pauses_it(rig, text, has_planner):
    async def run():
        robot = rig(*[plan(forward(1))] * has_planner)
        move = await under_way(robot)
        result = await robot.telling(text)
        assert robot.sent[-1] == (Move.STOP, 0) and (await move).outcome == "cancelled"
        assert result.outcome != "failed" and not robot.notes.all()

    asyncio.run(run())


@pytest.mark.parametrize(
    ("answer", "then"),
    [(word, [("forward", 1.5), ("turn", 1.57)]) for word in ("yes", "resume")] + [("no", [])],
)
def test_a_paused_move_goes_on_where_it_was_only_if_the_operator_says_so(rig, answer, then):
    async def run():
        robot = rig()
        await under_way(robot)
        asked = await robot.telling("That is far enough")
        assert asked.reply.endswith("go on with: forward 1.5 m, then turn left 90 degrees?")
        assert (await robot.telling(answer)).outcome == "done"
        assert robot.moves[1:] == then and not robot.means.phrases.all()

    asyncio.run(run())


def test_a_paused_move_can_go_on_more_slowly(rig):
    robot = rig()
    assert robot.tell("wander", "this is too scary", "slow down", "yes").outcome == "done"
    assert [move for move, _ in robot.sent] == [Move.WANDER, Move.STOP, Move.SLOW_DOWN, Move.RESUME]


def test_wandering_is_paused_too_and_a_robot_at_rest_takes_a_note(rig):
    robot = rig()
    assert robot.tell("this is too scary").reply == "Noted."
    assert robot.tell("wander", "this is too scary", "yes").outcome == "done"
    assert [move for move, _ in robot.sent] == [Move.WANDER, Move.STOP, Move.RESUME]


@pytest.mark.parametrize("text", ["remember the rug is safe", "where are you?", "slow down"])
def test_what_is_understood_pauses_nothing(rig, text):
    async def run():
        robot = rig()
        move = await under_way(robot)
        assert (await robot.telling(text)).outcome == "done" and not move.done()

    asyncio.run(run())


@pytest.mark.parametrize("given", [Given(stamp=-5.0), Given(last_stop=1), Given(last_stop=-1)])
@pytest.mark.parametrize("text", ["resume", "forward 1 m", "reset", "release", "observe mode"])
def test_words_that_are_old_or_from_before_a_stop_do_nothing_unless_they_stop(rig, given, text):
    async def run():
        robot = rig()
        robot.stops = 1
        result = await robot.dispatcher.tell(text, quietly, "", given)
        assert result.outcome == "failed" and not (robot.sent or robot.calls)
        assert robot.now_in == "auto"
        assert (await robot.dispatcher.tell("stop", quietly, "", given)).reply == "Stopped."

    asyncio.run(run())


def test_each_step_names_the_stop_that_the_words_knew_of_or_their_own(rig):
    async def run():
        robot = rig()
        task = robot.telling("stop for 1 second then turn left, wait 0.1 s, then turn left")
        await until(lambda: robot.moves)
        robot.stops += 1
        await task
        assert [order.last_stop for order in robot.named if order.move is Move.TURN] == [2, 2]

    asyncio.run(run())


def test_a_stop_is_repeated_until_it_is_confirmed(rig, monkeypatch):
    monkeypatch.setattr(robot_module, "ANSWER_PATIENCE", 0.01)
    monkeypatch.setattr(robot_module, "REPEAT_PERIOD", 0.001)

    async def run():
        robot = rig()
        robot.silent_on = [(Move.STOP, 0)]
        assert "not confirmed" in (await robot.telling("stop")).reply
        count = len(robot.sent)
        await until(lambda: len(robot.sent) > count + 3)
        robot.silent_on = []
        assert (await robot.orders.stop()).done and len(set(robot.named)) == 1

    asyncio.run(run())


def test_an_answer_goes_to_the_arbiter_with_its_case(rig):
    async def run():
        robot, case = rig(), make_case(summary="a mark")
        robot.dispatcher.take_case(case)
        robot.dispatcher.take_event(Event(0, "operator_needed", "a mark"))
        await until(lambda: robot.shown)
        assert (await robot.telling("yes")).reply == "Released." and robot.answered == [case.id]

    asyncio.run(run())
