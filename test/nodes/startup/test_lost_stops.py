"""Ways in which a stop could be lost, or the robot move when nobody meant it to."""

import json
import math
import os
import re
import signal
import subprocess
from pathlib import Path
from time import monotonic

import pytest
from geometry_msgs.msg import TwistStamped
from rclpy.action import ActionClient
from std_msgs.msg import Bool
from support.bench import CAMERA, FRONT
from support.graph import PATIENCE, Graph, is_running, twist
from support.system2 import finish_tell, start_tell, tell
from system1_agent.action import Mission

from system1_agent import msg
from system1_agent.nodes.arbiter.orders import STALLED
from system1_agent.nodes.base.messages import to_stamp

SETTINGS = {"sensors": {"front": FRONT}}
STOP = msg.Order(move="stop")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RUNTIME_DIRECTORY", str(tmp_path_factory.mktemp("run")))
        with Graph(SETTINGS) as graph:
            graph.run = Path(os.environ["RUNTIME_DIRECTORY"])
            graph.missions = ActionClient(graph.node, Mission, "system1/mission")
            graph.sonar("front", math.inf)
            yield graph


@pytest.fixture
def graph(shared):
    shared.drive(0.0)
    shared.wait(lambda: shared.trigger("system1/reset").success, "a reset")
    shared.stream("system1/orders", lambda: msg.Order(move="resume"), rate=5)
    shared.decides("idle")
    shared.stream("system1/orders", None)
    shared.drive(0.3)
    shared.sends(0.3)
    return shared


def stands(graph, rule):
    """It gives the reason, once the driver has pushed for half a second in vain."""
    decision = graph.decides("stop", rule)
    graph.catch_up()
    count = len(graph.sent)
    for _ in range(5):
        graph.next(graph.decisions, lambda d: d.wanted.linear.x > 0)
    assert graph.decisions[-1].rule == rule
    assert all(each == twist() for each in graph.sent[count + 1 :])
    return decision.reason


def stop(graph):
    before = graph.next(graph.decisions).last_stop
    graph.publish("system1/orders", STOP)
    return graph.next(graph.decisions, lambda decision: decision.last_stop > before)


def relaunch(graph, number):
    pids = [graph.pid(name) for name in ("supervisor", "arbiter", "watchdog")]
    graph.up.send_signal(number)
    graph.wait(lambda: not any(map(is_running, pids)), "the launch's end")
    assert not list(graph.run.iterdir())
    graph.start()


def test_a_process_that_starts_sends_zero_first(graph):
    pids = [graph.signal(name, signal.SIGSTOP) for name in ("arbiter", "watchdog")]
    graph.stream("cmd_vel_in", None)
    graph.catch_up()
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    graph.sends(0.0)
    graph.decides("idle")
    assert graph.sent[-1] == twist()


def test_a_press_that_nobody_could_hear_is_taken_to_have_come(graph):
    graph.publish("system1/estop", Bool(data=False))
    graph.wait(lambda: list(graph.run.glob("*/button_heard_by")), "the button to be found")
    for pid in [graph.signal(name, signal.SIGSTOP) for name in ("arbiter", "watchdog")]:
        os.kill(pid, signal.SIGKILL)
    graph.sends(0.0)
    assert "may have been missed" in stands(graph, "emergency_stop")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_stop_outlasts_the_launch_and_says_when_it_was_given(graph, number):
    code, said = tell(graph, "stop")
    assert code == 0 and said.startswith("Stopped.\n")  # a slow confirmation is remarked on
    relaunch(graph, number)
    assert re.search(r"told to stop on \d{4}-\d\d-\d\d at \d\d:", stands(graph, "told_to_stop"))


@pytest.mark.parametrize(
    ("topic", "message", "rule"),
    [
        ("system1/orders", STOP, "told_to_stop"),
        ("system1/estop", Bool(data=True), "emergency_stop"),
    ],
)
def test_a_stop_that_no_arbiter_heard_outlasts_the_launch(graph, topic, message, rule):
    graph.signal("supervisor", signal.SIGSTOP)
    graph.signal("arbiter")
    graph.sends(0.0)
    graph.stream(topic, lambda: message)
    graph.wait(lambda: list(graph.run.glob(f"*/{rule}")), "the watchdog's note")
    graph.stream(topic, None)
    relaunch(graph, signal.SIGKILL)
    stands(graph, rule)


@pytest.mark.parametrize("is_named", [True, False])
def test_a_resume_that_was_held_up_ends_no_later_stop(graph, is_named):
    def is_answered():
        asked, end = graph.missions.send_goal_async(Mission.Goal(text="status")), monotonic() + 2
        graph.wait(lambda: asked.done() or monotonic() > end)
        return asked.done()

    # A reply is lost while the server, which may be a new one, has yet to discover the client.
    graph.wait(is_answered, "the escalation server")
    seen = stop(graph)
    graph.signal("escalation", signal.SIGSTOP)
    try:
        goal = Mission.Goal(text="resume", last_stop=seen.last_stop * is_named)
        sent = graph.missions.send_goal_async(goal)
        stop(graph)
        graph.next(graph.decisions, lambda decision: decision.last_stop_age > 0.6)
    finally:
        graph.signal("escalation", signal.SIGCONT)
    graph.wait(sent.done)
    ended = sent.result().get_result_async()
    graph.wait(ended.done)
    assert ended.result().result.outcome == "failed"
    stands(graph, "told_to_stop")


def test_a_resume_from_the_command_line_that_waited_for_the_robot_ends_no_later_stop(graph):
    stop(graph)
    graph.signal("escalation", signal.SIGSTOP)
    try:
        waiting = start_tell(graph.namespace, "resume")
        graph.wait(lambda: len(list(Path(f"/proc/{waiting.pid}/task").iterdir())) > 4, "its node")
        stop(graph)
    finally:
        graph.signal("escalation", signal.SIGCONT)
    code, said = finish_tell(graph, waiting)
    assert code == 1 and "not obeyed" in said
    stands(graph, "told_to_stop")


def test_a_stop_waits_for_an_arbiter_that_is_frozen_until_it_is_replaced(graph):
    frozen = graph.signal("arbiter", signal.SIGSTOP)
    code, said = tell(graph, "stop")
    assert code == 0 and "Stopped." in said and graph.pid("arbiter") != frozen
    stands(graph, "told_to_stop")


def test_a_lost_launch_folder_stops_the_robot_through_any_restart(graph):
    (folder,) = graph.run.iterdir()
    folder.rename(graph.run.with_name("deleted"))  # all at once, since the arbiter writes into it
    assert "was deleted" in stands(graph, "emergency_stop")
    assert graph.trigger("system1/reset").success
    graph.drive(0.0)
    assert "start the agent" in graph.decides("stop", "bad_wiring").reason
    graph.drive(0.3)
    graph.signal("arbiter")
    stands(graph, "emergency_stop")
    relaunch(graph, signal.SIGTERM)
    stands(graph, "emergency_stop")


def test_a_robot_that_cannot_keep_its_latches_starts_stopped_and_says_why(monkeypatch):
    # Below a file nothing can be made, not even by root.
    monkeypatch.setenv("ROS_HOME", "/dev/null/ros")
    with Graph({**SETTINGS, "storage": {}}) as graph:
        graph.sonar("front", math.inf)
        graph.drive(0.3)
        assert "cannot be saved in /dev/null/ros" in stands(graph, "emergency_stop")
        while STALLED in (said := tell(graph, "reset")[1]):
            pass
        assert "Traceback" not in said + "".join(graph.log)
        graph.drive(0.0)
        graph.decides("idle")
        graph.drive(0.3)
        graph.sends(0.3)


def test_a_stop_that_the_disk_refuses_says_so(graph):
    file, link = graph.storage / "latches.json", graph.folder / "link"
    graph.wait(lambda: not file.exists() or not json.loads(file.read_text())["latches"], "the disk")
    link.symlink_to(graph.storage.rename(graph.folder / "aside"))
    graph.storage.touch()
    try:
        assert "Stopped. This stop may not outlast a reboot" in tell(graph, "stop")[1]
        assert "cannot be saved" in graph.trigger("system1/status").message
    finally:
        link.replace(graph.storage)  # all at once, or the arbiter might make the folder anew
    graph.wait(lambda: "cannot" not in graph.trigger("system1/status").message, "a second try")
    assert "told_to_stop" in file.read_text()


def test_stamped_commands_that_come_late_are_dropped_and_a_wrong_clock_is_not():
    def command(speed, behind):
        message = TwistStamped(twist=twist(speed))
        message.header.stamp = to_stamp(graph.node.get_clock().now().nanoseconds / 1e9 - behind)
        return message

    def is_dropped(decision):
        is_stop = (decision.action, decision.rule) == ("stop", "old_command")
        return is_stop and re.search(r"is 3\.\d s old", decision.reason)

    with Graph({**SETTINGS, "cmd_vel": {"input": "stamped"}}) as graph:
        graph.sonar("front", math.inf)
        graph.stream("cmd_vel_in", lambda: command(0.1, 3600))
        for _ in range(4):  # the quickest of them tells how wrong the clock is
            graph.sends(0.1)
        graph.stream("cmd_vel_in", lambda: command(0.3, 3603))
        for _ in range(10):
            graph.next(graph.decisions, is_dropped, "a command that is 3 s old")
        assert max(each.linear.x for each in graph.sent) == 0.1


def test_a_missing_library_ends_the_agent_with_one_sentence(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text(
        "raise ModuleNotFoundError(\"No module named 'onnxruntime'\", name='onnxruntime')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    graph = Graph({"sensors": {"eye": CAMERA}})
    ended = subprocess.run(graph.command(), capture_output=True, text=True, timeout=PATIENCE)
    (said,) = [line for line in ended.stderr.splitlines() if not line.startswith("[")]
    assert ended.returncode == 2 and "pip install" in said and "onnxruntime" in said
