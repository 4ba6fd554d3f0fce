import asyncio

from system1_agent.nodes.base import discovery


def test_a_node_that_turns_up_late_is_waited_for():
    answers = [True, False, False]
    asyncio.run(discovery.Discovery().wait_for(answers.pop))
    assert not answers


def test_long_after_the_start_an_absent_node_is_not(monkeypatch):
    monkeypatch.setattr(discovery, "YOUTH", 0.0)
    answers = [False, False]
    asyncio.run(discovery.Discovery().wait_for(answers.pop))
    assert answers == [False]
