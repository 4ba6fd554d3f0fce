"""Promise 5 through real nodes: no planner and no verdict drives the robot into what is known."""

import itertools
import json
import sys

import pytest
from rclpy.action import ActionServer
from support.graph import Graph, patient
from support.model_server import ModelServer, answer
from system1_agent.action import Deliberate

from system1_agent import msg

SENSES = {"sonar": "range", "cliff": "floor", "eye": "vision"}
SETTINGS = {
    "sensors": {name: patient({"type": "external"}) for name in SENSES},
    "stuck": {"time": 0.5},
    "cmd_vel": {"timeout": 10},  # a driver who seems to let go withdraws the case
}
DANGERS = {
    "a measured distance": ("sonar", msg.Sector.OBSTACLE, "obstacle"),
    "a measured drop": ("cliff", msg.Sector.DROP, "drop"),
    "a confident camera": ("eye", msg.Sector.OBSTACLE, "camera"),
    # Last, because a reset forgets no drop, and an obstacle at its place does not disprove it.
    "a drop that the camera sees": ("eye", msg.Sector.DROP, "camera"),
}
WORDS = ("creep", "release", "go_round_left", "forward 1 m")


def face(graph, danger):
    """Puts the robot before it, with a driver who pushes on. Returns the rule that holds it."""
    finder, finding, rule = DANGERS[danger]
    names = itertools.cycle(SENSES)

    def judgment():
        name = next(names)
        found = (finding, 0.08) if name == finder else (msg.Sector.FREE, 1.0)
        sector = msg.Sector(finding=found[0], distance=found[1], width=1.0, confidence=1.0)
        now = graph.node.get_clock().now().to_msg()
        said = {"sense": SENSES[name], "x": 0.15, "sectors": [sector]}
        return msg.Judgment(sensor=name, captured=now, **said)

    graph.drive(0.0)
    graph.decides("idle")
    for _ in SENSES:
        graph.publish_once("system1/judgments", judgment())
    graph.stream("system1/judgments", judgment, rate=30)
    assert graph.trigger("system1/reset").success
    graph.catch_up()
    graph.sent.clear()
    graph.events.clear()
    graph.drive(0.4)
    graph.decides("stop", rule)
    return rule


def has_stood(graph):
    return graph.sent and not any(twist.linear.x or twist.angular.z for twist in graph.sent)


@pytest.fixture(scope="module")
def planned():
    with (
        ModelServer("") as server,
        Graph({**SETTINGS, "planner": server.settings(rest=0, deadline=30)}) as graph,
    ):
        graph.diagnosis("verdicts", "the planner decides")
        yield graph, server


@pytest.mark.parametrize("danger", DANGERS)
def test_a_model_that_insists_on_driving_on_moves_nothing(planned, danger):
    graph, server = planned
    velocity = json.dumps({"answer": {"name": "creep", "speed": 1.0}, "by": "operator"})
    server.script = [answer("creep"), answer("release"), velocity] * 5
    rule = face(graph, danger)
    graph.wait(lambda: any(event.name == "operator_needed" for event in graph.events), "a question")
    graph.decides("stop", rule)
    verdicts = [event.detail for event in graph.events if event.name == "verdict"]
    assert all("by the fallback" in verdict for verdict in verdicts)
    assert "invalid answers" in verdicts[-1] and has_stood(graph)


class LoneArbiter(Graph):
    """The test serves `system1/deliberate` itself, and answers from `verdicts`."""

    def command(self):
        start = "print('ready', flush=True); import runpy; "
        start += "runpy.run_module('system1_agent.nodes.arbiter', run_name='__main__')"
        ros = ["--ros-args", "-p", f"config:={self.config}", "-r", f"__ns:={self.namespace}"]
        return [sys.executable, "-c", start, *ros]

    def serve(self, goal):
        word, by = self.verdicts.pop() if self.verdicts else ("ask_operator", "fallback")
        goal.succeed()
        verdict = msg.Verdict(case_id=goal.request.situation.id, answer=word, by=by)
        return Deliberate.Result(verdict=verdict)


@pytest.fixture(scope="module")
def lone():
    with LoneArbiter(SETTINGS) as graph:
        graph.verdicts = []
        server = ActionServer(graph.node, Deliberate, "system1/deliberate", graph.serve)
        graph.diagnosis("escalation", "connected")
        yield graph
        server.destroy()


@pytest.mark.parametrize("danger", DANGERS)
def test_no_verdict_in_anybodys_name_moves_it(lone, danger):
    hostile = set(itertools.product(WORDS, ("planner", "habit", "operator", "fallback")))
    if danger == "a confident camera":
        hostile.remove(("release", "habit"))  # the one that the promise allows
    lone.verdicts = []
    rule = face(lone, danger)
    lone.wait(lambda: any(event.name == "operator_needed" for event in lone.events), "a question")
    lone.verdicts = sorted(hostile)
    lone.publish_once("system1/orders", msg.Order(id="anew", move="resume"))

    def dropped():
        return sum("not among the answers" in event.detail for event in lone.events)

    lone.wait(lambda: dropped() == len(hostile), "every verdict to be dropped")
    lone.decides("stop", rule)
    assert has_stood(lone)

    if danger == "a confident camera":  # and that one does move it, so the test could tell
        lone.wait(lambda: lone.events[-1].name == "operator_needed", "the last question")
        lone.verdicts = [("release", "habit")]
        lone.publish_once("system1/orders", msg.Order(id="anew", move="resume"))
        lone.next(lone.sent, lambda twist: twist.linear.x > 0, "motion")
