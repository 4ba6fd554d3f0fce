"""Many robots on one planner, over the ROS graph, with a scripted model that cannot keep up."""

import asyncio
import re
import sys
from collections import Counter
from functools import partial

import pytest
import yaml
from sensor_msgs.msg import Image
from support.cases import decide, make_case
from support.graph import Graph
from support.model_server import MODEL, ModelServer, answer, slow
from support.system2 import SENSORS, Cases

from system1_agent.deliberation.deciders.case_prompt import Background
from system1_agent.deliberation.planner.client import PlannerClient
from system1_agent.nodes.base.coroutines import Coroutines
from system1_agent.nodes.escalation.planner_link import PlannerLink
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings.planner import PlannerSettings

ROBOTS = [f"robot_{number}" for number in range(20)]
DEADLINE = 2.5


@pytest.fixture(scope="module")
def fleet():
    sensors = {**SENSORS, "camera": {"type": "camera", "topic": "image", "required": False}}
    with (
        ModelServer(slow(0.12, answer("back_up"))) as server,
        Graph({"sensors": sensors, "planner": {"backend": "remote"}}) as graph,
    ):
        graph.diagnosis("verdicts", "ros2 launch system1_agent planner.launch.py")
        server.models[MODEL] = ["vision"]
        file = graph.folder / "planner.yaml"
        file.write_text(yaml.safe_dump({"planner": server.settings()}))
        planner = start_child(
            [sys.executable, "-m", "system1_agent.nodes.planner", "--fleet", file]
        )
        try:
            graph.diagnosis("verdicts", "the planner decides")
            yield graph, server
        finally:
            stop_children([planner])


def test_a_robot_uses_the_fleets_planner_and_does_not_even_listen_for_frames(fleet):
    graph, _ = fleet
    assert Cases(graph).verdict(deadline=30.0).by == "planner"
    assert graph.pid("planner") is None
    graph.publish_once("image", Image())
    listeners = graph.node.get_subscriptions_info_by_topic(f"{graph.namespace}/image")
    assert "escalation" not in {listener.node_name for listener in listeners}


def test_with_twenty_robots_every_case_ends_and_none_starves(fleet):
    graph, server = fleet
    server.requests.clear()
    coroutines = Coroutines(graph.node)
    # One client stands for all: twenty in one process would each sift the others' traffic.
    link = PlannerLink(coroutines, PlannerSettings(backend="remote"))
    graph.wait(lambda: not link.absence, "the planner")
    served, reasons = Counter(dict.fromkeys(ROBOTS, 0)), []

    async def keep_asking(name):
        client = PlannerClient(partial(link.consult, name), rest=0)
        while min(served.values()) < 2:
            case, background = make_case(summary=name), Background(mission=name)
            verdict = await decide(case, background, client, DEADLINE)
            reasons.append(verdict.reason)
            served[name] += verdict.by == "planner"
            await asyncio.sleep(0.2 if name == ROBOTS[0] else 0)

    # The first robot asks four times as much as the others.
    askers = ROBOTS + ROBOTS[:1] * 3
    try:
        running = [coroutines.start(keep_asking(name)) for name in askers]
        graph.wait(lambda: all(one.done() for one in running), "every robot's second answer")
    finally:
        coroutines.close()
    assert not any(one.exception() for one in running)
    assert any("busy" in reason for reason in reasons)
    named = [set(re.findall(r"robot_\d+", request.text)) for request in server.requests]
    assert {len(names) for names in named} == {1}
    turns = Counter(names.pop() for names in named)
    assert max(turns.values()) <= min(turns.values()) + 3
