"""The escalation server and the planner as real nodes, with a scripted model server."""

import base64
import json
import os
import signal
import subprocess
import sys
import threading
import uuid
from array import array

import cv2
import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from support.model_server import MODEL, ModelServer, answer, hang, offered, plan, status
from support.patient import PatientGraph
from support.system2 import SENSORS, Cases, finish_tell, see, start_tell, tell

from system1_agent import msg
from system1_agent.vocabulary import seconds

TOOL = """
from system1_agent.deliberation.missions.tool import Argument, Tool

class Horn(Tool):
    description = "sound the horn"
    arguments = [Argument.number("times", "how often", 1, 3, default=2)]

    def run(self, times):
        return "beep " * int(times)
"""


@pytest.fixture(scope="module")
def server():
    with ModelServer(answer("wait")) as server:
        yield server


@pytest.fixture(scope="module")
def running(server, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (site / "horn.py").write_text(TOOL)
    (site / "horn-1.dist-info").mkdir()
    (site / "horn-1.dist-info/METADATA").write_text("Name: horn\nVersion: 1\n")
    (site / "horn-1.dist-info/entry_points.txt").write_text("[system1_agent.tools]\nhorn=horn:Horn")
    settings = {
        "mode": "auto",
        "sensors": SENSORS,
        "robot": {"wander_speed": 0.18},  # so that no pause carries a move far past its end
        "planner": server.settings(rest=0, deadline=30),
        "missions": {"tools": ["forward", "horn", "hron"], "words": {"stop": ["halte"]}},
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        with PatientGraph(settings, {"nodes.escalation.ros_robot.FRAME_PATIENCE": 10}) as graph:
            see(graph)
            graph.cases = Cases(graph)
            graph.diagnosis("planner", f"{MODEL} is ready")
            graph.diagnosis("verdicts", "the planner decides")
            graph.decides("go")
            yield graph


@pytest.fixture
def graph(running, server):
    see(running)
    name = uuid.uuid4().hex
    running.publish_once("system1/orders", msg.Order(id=name, move="stop"))
    # A robot that stands already shows nothing of this stop, which must come before the test.
    taken = running.wait(lambda: [e for e in running.events if e.detail == name], "the stop")[0]
    running.next(running.decisions, lambda one: seconds(one.stamp) >= seconds(taken.stamp))
    server.script = [answer("back_up")]
    server.requests.clear()
    return running


def hangs_the_model(graph, server, deadline):
    """Known by its summary, since an earlier case's request may reach the model after its end."""
    summary = f"a case of {deadline:g} s"
    server.script = [lambda asked: hang(asked) if summary in asked.text else answer("back_up")]
    goal = graph.cases.open(deadline, summary=summary)
    graph.wait(lambda: any(summary in each.text for each in server.requests), "the request")
    return goal


def test_a_case_gets_feedback_and_the_planners_verdict(graph, server):
    has_feedback = threading.Event()  # rclpy drops feedback that it takes after the result
    server.script = [lambda _: has_feedback.wait(60) and answer("back_up")]
    goal = graph.cases.open()
    graph.wait(lambda: "asking the planner" in goal.stages, "feedback")
    has_feedback.set()
    verdict = goal.end().result.verdict
    assert (verdict.case_id, verdict.answer, verdict.by) == ("7", "back_up", "planner")
    assert verdict.prompt.endswith(server.requests[0].body["messages"][-1]["content"])
    assert (verdict.model, verdict.reply) == (MODEL, answer("back_up")) and verdict.took > 0
    assert (verdict.prompt_tokens, verdict.answer_tokens) == (100, 10)
    assert "s ago, eye camera: clear" in server.requests[0].text


def test_the_fallback_decides_after_a_fault_and_diagnostics_say_why(graph, server):
    server.script = [status(400, "out of memory")]
    verdict = graph.cases.verdict()
    assert (verdict.answer, verdict.by) == ("wait", "fallback")
    assert "out of memory" in verdict.reason
    assert "Options:" in verdict.prompt and "out of memory" in verdict.reply
    graph.diagnosis("planner", "out of memory")
    graph.diagnosis("verdicts", "out of memory")
    server.script = [hang]
    assert graph.cases.verdict(deadline=0.5).by == "fallback"


def test_cancelling_a_case_frees_the_model(graph, server):
    goal = hangs_the_model(graph, server, deadline=200.0)
    goal.handle.cancel_goal_async()
    assert goal.end().status == GoalStatus.STATUS_CANCELED
    assert graph.cases.verdict().by == "planner"


def test_odd_goals_end_nothing_but_themselves(graph):
    ended = graph.cases.open(kind="mood").end()
    assert ended.status == GoalStatus.STATUS_ABORTED and "mood" in ended.result.verdict.reason
    assert graph.cases.open(answers=["x" * 20_000, "y"]).end().result.verdict.by == "fallback"
    for deadline in (float("nan"), -1.0, 1e300):
        assert graph.cases.verdict(deadline).by == "planner"


def test_plain_commands_from_the_command_line(graph, server):
    code, said = tell(graph, "--json", "forward", "20", "cm")
    result = json.loads(said)
    assert (code, result["outcome"], result["estimated"]) == (0, "done", True)
    assert 0.1 < result["distance"] < 0.4
    assert tell(graph, "turn")[0] == 3
    assert not server.requests


def test_stop_needs_no_escalation_server(graph):
    graph.publish_once("system1/orders", msg.Order(id="test", move="wander"))
    graph.decides("go")
    graph.signal("escalation", signal.SIGSTOP)
    try:
        code, said = tell(graph, "--config", str(graph.config), "Halte!")
        # Fast DDS may first print a complaint about the frozen process.
        assert code == 0 and "Stopped." in said.splitlines()
    finally:
        graph.signal("escalation", signal.SIGCONT)
    graph.next(
        graph.decisions, lambda decision: not decision.manoeuvre and not decision.sent.linear.x
    )
    assert tell(graph, "status")[0] == 0  # it has caught up, so no late stop meets the next test


def test_interrupting_a_mission_stops_the_robot(graph, server):
    server.script = [plan(forward=3)]
    reports = graph.record(msg.Report, "system1/reports")
    process = start_tell(graph.namespace, "drive yourself 3 m")
    count = len(graph.decisions)

    def drives():
        assert process.poll() is None, process.communicate()
        return any(d.manoeuvre == "forward" and d.sent.linear.x for d in graph.decisions[count:])

    graph.wait(drives, "the move")
    process.send_signal(signal.SIGINT)
    code, said = finish_tell(graph, process)
    assert code == 1 and "plan: forward 3 m" in said and "cancelled" in said
    graph.wait(lambda: reports and reports[-1].reason == "was obeyed", "the stop")
    assert offered(server.requests[0].body) == ["forward", "give_up", "horn", "remember"]


def test_a_users_tool_is_a_service_for_rules_and_a_mistyped_one_is_named(graph):
    response = graph.trigger("system1/tools/horn")
    assert (response.success, response.message) == (True, "beep beep")
    graph.diagnosis("tools", "no tool hron is installed; did you mean horn?")


def test_the_operator_releases_a_spot_that_the_camera_calls_blocked(graph, server):
    server.script = [answer("ask_operator")]
    kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    questions = graph.record(msg.Questions, "system1/questions", kept)
    see(graph, msg.Sector.OBSTACLE, 0.08)
    graph.next(graph.decisions)
    graph.publish_once("system1/orders", msg.Order(id="test", move="wander"))
    graph.wait(lambda: questions and questions[-1].open, "the question")
    assert questions[-1].open[0].text in tell(graph)[1]
    graph.sent.clear()
    assert tell(graph, "yes") == (0, "Released.\n")
    graph.wait(lambda: any(twist.linear.x > 0 for twist in graph.sent), "it to drive on")
    graph.wait(lambda: any(not shown.open for shown in questions[1:]), "the question to close")


def test_the_arbiter_carries_out_the_planners_skill(graph, server):
    server.script = [answer("turn_right")]
    see(graph, msg.Sector.OBSTACLE, 0.08)
    graph.publish_once("system1/orders", msg.Order(id="test", move="wander"))
    graph.next(
        graph.decisions, lambda one: one.manoeuvre == "turn_right" and one.sent.angular.z < 0
    )
    assert "creep" not in offered(server.requests[0].body)


def test_it_outlives_a_planner_that_is_frozen_or_killed(graph):
    escalation = graph.pid("escalation")
    graph.signal("planner", signal.SIGSTOP)
    try:
        assert "no answer from the planner" in graph.cases.verdict(deadline=0.9).reason
    finally:
        graph.signal("planner", signal.SIGCONT)
    assert graph.cases.verdict().by == "planner"
    graph.signal("planner", signal.SIGKILL)
    assert graph.cases.verdict(deadline=0.3).by == "fallback"
    graph.wait(lambda: graph.cases.verdict(deadline=2.0).by == "planner", "the new planner")
    assert graph.pid("escalation") == escalation


def test_the_planner_outlives_an_escalation_server_killed_in_mid_case(graph, server):
    planner = graph.pid("planner")
    hangs_the_model(graph, server, deadline=3.0)
    old = graph.signal("escalation", signal.SIGKILL)
    graph.wait(lambda: graph.pid("escalation") not in (None, old), "a new escalation server")
    graph.diagnosis("verdicts", "the planner decides")
    assert graph.cases.verdict().by == "planner"
    assert graph.pid("planner") == planner
    assert tell(graph, "resume") == (0, "Resumed.\n")


def test_the_frame_reaches_a_model_that_sees_scaled_down():
    sensors = {"camera": {"type": "camera", "topic": "image", "mount": {"z": 0.1, "pitch": 0.2}}}
    red = array("B", bytes((0, 0, 255)) * 400 * 100)
    with ModelServer(answer("wait")) as server:
        server.models[MODEL] = ["vision"]
        with PatientGraph({"sensors": sensors, "planner": server.settings()}) as graph:
            image = Image(width=400, height=100, step=1200, encoding="bgr8", data=red)
            graph.stream("image", lambda: image, rate=2)
            cases = Cases(graph)

            def images():
                cases.verdict()
                return server.requests and server.requests[-1].body["messages"][1].get("images")

            jpeg = base64.b64decode(graph.wait(images, "a frame")[0])

            def readers():
                found = graph.node.get_subscriptions_info_by_topic(f"{graph.namespace}/image")
                return {reader.node_name for reader in found}

            graph.wait(lambda: "camera_judge" in readers(), "the judge's name")
            assert readers() == {"camera_judge"}
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape == (80, 320, 3)
    assert picture[40, 160] == pytest.approx((0, 0, 255), abs=5)


def test_the_escalation_server_needs_neither_ollama_nor_pydantic():
    code = "import sys, system1_agent.nodes.escalation.node; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rclpy" in loaded
    assert not {"ollama", "pydantic", "httpx", "cv2"} & set(loaded)
