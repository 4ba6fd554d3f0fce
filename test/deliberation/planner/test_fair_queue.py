import asyncio

from system1_agent.deliberation.planner.fair_queue import MAX_WAITING, FairQueue
from system1_agent.deliberation.planner.request import PlannerBusyError


async def ask(queue, served, robot, patience=60):
    try:
        async with queue.turn(robot, patience):
            served.append(robot)
            await asyncio.sleep(0)
    except PlannerBusyError:
        return robot


def burst(queue, robots):
    async def run():
        served = []
        refused = await asyncio.gather(*(ask(queue, served, robot) for robot in robots))
        return served, [robot for robot in refused if robot]

    return asyncio.run(run())


def test_a_robot_that_floods_it_gains_nothing():
    served, refused = burst(FairQueue(), "aaaaabc")
    assert ("".join(served), refused) == ("abcaa", ["a", "a"])


def test_it_is_bounded_and_whoever_was_refused_comes_first_next_time():
    queue, robots = FairQueue(), [str(number) for number in range(100)]
    served, refused = burst(queue, robots)
    assert len(served) == 1 + MAX_WAITING
    served, _ = burst(queue, robots)
    assert served[1 : 1 + len(refused)] == refused


def test_a_waiter_that_gives_up_or_is_cancelled_blocks_nobody():
    async def run():
        queue, served = FairQueue(), []
        async with queue.turn("holder", 1):
            assert await ask(queue, served, "impatient", patience=0.01) == "impatient"
            first = asyncio.create_task(ask(queue, served, "cancelled as its turn comes"))
            second = asyncio.create_task(ask(queue, served, "patient"))
            await asyncio.sleep(0)
        first.cancel()
        await second
        return served, len(queue)

    assert asyncio.run(run()) == (["patient"], 0)


def test_a_case_goes_before_the_missions_that_waited_longer():
    async def run():
        queue, served = FairQueue(), []

        async def ask(robot, urgent):
            async with queue.turn(robot, 30, urgent=urgent):
                served.append(robot)
                await asyncio.sleep(0)

        await asyncio.gather(*(ask(robot, robot == "c") for robot in "abc"))
        return served

    assert asyncio.run(run()) == ["a", "c", "b"]
