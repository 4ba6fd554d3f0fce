"""A stop must stop and stay, and the guard stay as it was set, whatever happens to the arbiter."""

import math
import os
import signal
import subprocess
from contextlib import suppress

import pytest
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool
from support.bench import FRONT
from support.graph import PATIENCE, Graph, twist

from system1_agent import msg
from system1_agent.ros_data.conversion import battery_from_message
from system1_agent.vocabulary import Battery, Startup

SETTINGS = {"sensors": {"front": FRONT}}


@pytest.fixture(scope="module")
def shared():
    with Graph({"mode": "observe", **SETTINGS}) as graph:
        graph.diagnosis("watchdog", "hears the arbiter")
        assert graph.set("mode", "guard").successful
        # Only once, since a button that repeats itself is taken for a heartbeat.
        graph.publish_once("system1/estop", Bool(data=False))
        yield graph


@pytest.fixture
def graph(shared):
    shared.sonar("front", math.inf)
    shared.drive(0.0)
    shared.wait(lambda: shared.trigger("system1/reset").success, "a reset")
    shared.decides("idle")
    shared.drive(0.3)
    shared.sends(0.3)
    return shared


def restart(graph, number=signal.SIGKILL):
    pid = graph.signal("arbiter", number)
    graph.wait(lambda: graph.pid("arbiter") not in (None, pid), "a new arbiter")


def test_the_base_gets_a_zero_while_the_arbiter_is_down_and_the_mode_survives(graph):
    count = len(graph.sent)
    restart(graph)
    graph.wait(lambda: twist() in graph.sent[count:], "the watchdog's zero")
    graph.wait(lambda: any("the arbiter is silent" in line for line in graph.log), "its warning")
    graph.sends(0.3)
    assert graph.decisions[-1].mode == graph.get("mode") == "guard"
    graph.wait(
        lambda: "kept from before the restart: mode: guard" in "".join(graph.log), "its line"
    )


def test_it_gets_that_zero_even_if_nothing_is_commanded_of_the_new_arbiter(graph):
    graph.stream("cmd_vel_in", None)
    count = len(graph.sent)
    restart(graph)
    graph.decides("idle")
    graph.wait(lambda: graph.sent[count:][-1:] == [twist()], "zero")


def test_a_new_arbiter_lets_nothing_move_until_the_watchdog_has_heard_it(graph):
    def freeze():  # also each new one, since a frozen watchdog is replaced
        if pid := graph.pid("watchdog"):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGSTOP)

    # One that is frozen while it starts is not replaced, and so cannot slip through a pause.
    old = graph.signal("watchdog")
    graph.wait(lambda: graph.pid("watchdog") not in (None, old), "a new watchdog")
    freeze()
    freezing = graph.node.create_timer(0.01, freeze)
    restart(graph)
    graph.next(graph.decisions, lambda d: d.action == "stop" and "watchdog" in d.reason)
    graph.node.destroy_timer(freezing)
    graph.signal("watchdog", signal.SIGCONT)
    # If the watchdog was replaced, the fixture's stop button may have been pressed unheard.
    graph.next(graph.decisions, lambda d: d.action == "go" or "missed" in d.reason)


@pytest.mark.parametrize("node", ["watchdog", "escalation", "range_judge"])
def test_only_the_arbiter_takes_a_new_mode(graph, node):
    refusal = graph.set("mode", "observe", node)
    assert not refusal.successful and "set this on the arbiter" in refusal.reason
    assert graph.next(graph.decisions).mode == "guard"


def test_a_frozen_arbiter_is_started_again(graph):
    count = len(graph.sent)
    restart(graph, signal.SIGSTOP)
    assert twist() in graph.sent[count:]
    graph.sends(0.3)


@pytest.mark.parametrize("ending", [signal.SIGCONT, signal.SIGKILL])
def test_an_emergency_stop_during_a_freeze_holds_from_the_first_command_after(graph, ending):
    pid = graph.signal("arbiter", signal.SIGSTOP)
    graph.catch_up()
    graph.sends(0.0)
    count = len(graph.sent)
    graph.publish_once("system1/estop", Bool(data=True))
    graph.wait(lambda: len(graph.sent) >= count + 3, "more of the watchdog's zeros")
    os.kill(pid, ending)
    graph.decides("stop", "emergency_stop")
    graph.next(graph.sent)
    graph.publish("system1/estop", Bool(data=False))
    assert all(each == twist() for each in graph.sent[count:])


def test_a_second_start_for_the_same_robot_is_refused(graph):
    second = subprocess.run(graph.command(), capture_output=True, text=True, timeout=PATIENCE)
    assert second.returncode == 2
    assert f"already running in the namespace {graph.namespace}" in second.stderr
    graph.sends(0.3)


def test_an_arbiter_on_another_machine_halts_the_robot_until_it_has_gone(graph):
    def rivals():
        return msg.Decision(stamp=graph.node.get_clock().now().to_msg())

    graph.stream("system1/decision", rivals, rate=10)
    assert "second arbiter" in graph.decides("stop", "bad_wiring").reason
    graph.stream("system1/decision", None)
    graph.sends(0.3)


def test_a_drop_out_of_view_survives_a_restart():
    def judgment(finding):
        sector = msg.Sector(finding=finding, width=0.6, distance=0.25, confidence=1.0, near=0.2)
        if finding == msg.Sector.FREE:
            sector.distance, sector.near = 2.0, 0.45
        return lambda: msg.Judgment(sensor="own", confidence=1.0, sectors=[sector])

    with Graph({"sensors": {"own": {"type": "external"}}}) as graph:
        graph.stream("system1/judgments", judgment(msg.Sector.DROP))
        graph.drive(0.3)
        for _ in range(3):
            graph.decides("stop", "drop")
        graph.stream("system1/judgments", judgment(msg.Sector.FREE))
        graph.next(graph.decisions, lambda d: "out of view" in d.reason)
        count = len(graph.sent)
        restart(graph)
        assert "out of view" in graph.decides("stop", "drop").reason
        assert all(each == twist() for each in graph.sent[count:])


def test_in_auto_it_stands_until_every_node_is_up():
    with Graph({"mode": "auto", **SETTINGS}) as graph:
        graph.sonar("front", math.inf)
        graph.sends(0.3)
        moments = graph.trace(lambda moment: moment.step.decision.sent.x)
        told = [i.waiting_for for m in moments for i in m.inputs if isinstance(i, Startup)]
        assert "system1 up" in told[0] and told[-1] == ""
        assert moments[0].step.decision.rule == "starting"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"present": True, "power_supply_status": 1}, Battery(0.125, charging=True)),
        ({"voltage": 11.1}, Battery(0.125)),
        ({}, Battery(0.125, present=False)),
    ],
)
def test_a_battery_message_tells_whether_it_charges_and_is_there(fields, expected):
    assert battery_from_message(BatteryState(percentage=0.125, **fields)) == expected
