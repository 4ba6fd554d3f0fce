"""The promises and the rules, through real nodes."""

import math
import signal
import struct

import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import BatteryState, PointCloud2
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from support.bench import FRONT, REAR
from support.graph import Graph, patient, twist
from visualization_msgs.msg import MarkerArray

from system1_agent import msg
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.rerun import rerun

DOCK = {"label": "return_to_dock", "consequence": "call", "service": "dock"}
SETTINGS = {"sensors": {"front": patient(FRONT), "rear": REAR}, "rules": {"home": DOCK}}


@pytest.fixture(scope="module")
def shared():
    with Graph(SETTINGS) as graph:
        yield graph


@pytest.fixture
def graph(shared):
    shared.sonar("front", 3.0)
    shared.sonar("rear", 3.0)
    shared.drive(0.3)
    shared.sends(0.3)
    return shared


def test_a_stop_is_sent_when_the_judgment_arrives_and_reversing_stays_allowed(graph):
    graph.sonar("front", 0.1)
    assert graph.decides("stop", "obstacle").reason == "front sonar 0.10 m"
    graph.sends(0.0)
    graph.drive(-0.2)
    graph.sends(-0.2)


def test_the_command_is_scaled_as_a_whole(graph):
    graph.drive(1.0, 0.4)
    assert graph.sends(0.5).angular.z == pytest.approx(0.2)


def test_a_silent_sensor_forbids_its_own_side(graph):
    graph.stream("rear", None)
    assert "silent" in graph.diagnosis("rear", "silent").message
    graph.sends(0.3)
    graph.drive(-0.2)
    assert graph.decides("stop", "failed_sensor").sensor == "rear"


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_command_that_is_no_number_stops_it(graph, bad):
    graph.drive(0.3, bad)
    assert graph.diagnosis("arbiter", "NaN").level == b"\x02"
    graph.sends(0.0)
    assert all(math.isfinite(sent.angular.z) for sent in graph.sent)


def test_an_idle_robot_gets_zeros_then_silence_and_is_no_fault(graph):
    graph.stream("cmd_vel_in", None)
    graph.sends(0.0)
    graph.decides("idle")

    def is_silent():
        count = len(graph.sent)
        for _ in range(10):
            graph.decides("idle")
        return len(graph.sent) == count

    graph.wait(is_silent, "a second without a command")
    assert graph.diagnosis("arbiter", "idle").level == b"\x00"
    assert graph.sent[-1] == twist()


def test_limits_and_the_mode_change_at_run_time_and_a_bad_value_is_refused(graph):
    assert graph.get("sensors.front.mount.x") == 0.15
    assert graph.set("robot.max_speed", 0.2).successful
    graph.sends(0.2)
    for name, value, why in [
        ("robot.max_speed", -1.0, "must be above 0"),
        ("robot.max_sped", 1.0, "did you mean max_speed?"),
        ("sensors.front.topic", "other", "cannot change while running"),
    ]:
        result = graph.set(name, value)
        assert not result.successful and why in result.reason
    assert graph.get("robot.max_speed") == 0.2
    assert graph.set("mode", "observe").successful
    passed = graph.next(graph.decisions, lambda d: d.mode == "observe" and d.sent.linear.x == 0.3)
    assert passed.allowed.linear.x <= 0.2
    assert graph.set("mode", "guard").successful and graph.set("robot.max_speed", 1).successful
    assert graph.set("robot.max_speed", 0.5).successful


def test_the_override_pushes_on_until_its_heartbeat_ends(graph):
    graph.sonar("front", 0.05)
    graph.decides("stop", "obstacle")
    graph.stream("system1/override", lambda: Bool(data=True))
    assert graph.decides("slow", "override").sent.linear.x == pytest.approx(0.1)
    graph.stream("system1/override", None)
    graph.decides("stop", "obstacle")


def test_a_low_battery_calls_the_users_docking(graph):
    calls = []
    graph.node.create_service(Trigger, "dock", lambda _, response: calls.append(1) or response)
    clients = graph.node.get_client_names_and_types_by_node  # Humble has no count_clients
    graph.wait(lambda: f"{graph.namespace}/dock" in dict(clients("arbiter", graph.namespace)))
    graph.diagnosis("arbiter")
    graph.stream("battery_state", lambda: BatteryState(present=True, percentage=0.18))
    graph.wait(lambda: calls, "the call")
    graph.decides("slow", "low_battery")
    graph.stream("battery_state", lambda: BatteryState(present=True, percentage=0.9))
    graph.sends(0.3)
    graph.stream("battery_state", None)
    assert calls == [1]


def test_hazards_are_published_for_a_costmap_and_for_rviz(graph):
    clouds = graph.record(PointCloud2, "system1/hazards")
    markers = graph.record(MarkerArray, "system1/markers")
    graph.sonar("front", 0.12)
    graph.decides("stop", "obstacle")
    graph.catch_up()
    cloud = graph.next(clouds, lambda cloud: cloud.width)
    assert cloud.header.frame_id == "base_link"
    for x, y, z in struct.iter_unpack("<3f", cloud.data):
        assert 0.15 < math.hypot(x, y) < 0.3 and z > 0
    shown = graph.next(markers, lambda array: "stop" in array.markers[-1].text).markers
    assert {"obstacles", "envelope"} <= {marker.ns for marker in shown if marker.points}


def test_an_unknown_order_is_refused(graph):
    reports = graph.record(msg.Report, "system1/reports")
    graph.stream("system1/orders", lambda: msg.Order(id="1", move="fly"))
    assert "must be one of" in graph.next(reports).reason
    graph.stream("system1/orders", None)


def test_the_log_tells_changes_and_not_ticks(graph):
    graph.diagnosis("arbiter", "go")
    graph.diagnosis("arbiter", "go")
    lines, sent = len(graph.log), len(graph.sent)
    graph.wait(lambda: len(graph.sent) > sent + 40)
    assert len(graph.log) - lines < 10


def test_the_emergency_stop_survives_a_restart_and_the_run_replays():
    kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    with Graph(SETTINGS) as graph:
        graph.sonar("front", 3.0)
        graph.drive(0.3)
        graph.sends(0.3)
        graph.publish("system1/estop", Bool(data=True), kept)
        graph.decides("stop", "emergency_stop")
        assert "still asserted" in graph.trigger("system1/reset").message
        graph.publish("system1/estop", Bool(data=False))
        graph.wait((graph.storage / "latches.json").exists)
        graph.catch_up()
        stopped = len(graph.sent)

        graph.signal("arbiter", signal.SIGTERM)
        graph.next(graph.decisions, lambda decision: "before the restart" in decision.reason)
        graph.stream("cmd_vel_in", None)
        graph.sends(0.0)
        graph.drive(0.3)
        graph.next(graph.decisions, lambda decision: decision.wanted.linear.x, "the driver")
        assert graph.trigger("system1/reset").success
        graph.next(graph.decisions, lambda d: d.rule == "awaits_zero" and d.wanted.linear.x)
        assert all(sent == twist() for sent in graph.sent[stopped:])
        graph.drive(0.0)
        graph.decides("idle")
        graph.drive(0.3)
        graph.sends(0.3)

        pairs = list(rerun(open_drive(min((graph.storage / "traces").glob("*Z-*")))))
    assert {"go", "stop"} <= {recorded.step.decision.action for recorded, _ in pairs}
    assert all(again.step == recorded.step for recorded, again in pairs)


def test_a_robot_that_was_told_to_stop_does_not_wander_off_when_its_arbiter_is_restarted():
    with Graph({**SETTINGS, "mode": "auto"}) as graph:
        graph.sonar("front", float("inf"))
        graph.decides("go")
        graph.publish_once("system1/orders", msg.Order(id="1", move="stop"))
        graph.decides("stop", "told_to_stop")
        old = graph.signal("arbiter", signal.SIGTERM)
        graph.wait(lambda: graph.pid("arbiter") not in (None, old), "a new arbiter")
        stopped = len(graph.sent)
        graph.diagnosis("front", "no echo")
        graph.drive(0.3)
        graph.decides("stop", "told_to_stop")
        assert all(sent == twist() for sent in graph.sent[stopped:])
        graph.stream("system1/orders", lambda: msg.Order(id="2", move="resume"), rate=2)
        graph.decides("go")
