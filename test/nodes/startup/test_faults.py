"""Kills, freezes and restarts each process while the robot drives."""

import math
import os
import signal
import socket
from array import array

import numpy as np
import pytest
import rclpy
from sensor_msgs.msg import Image, Imu
from support.bench import CAMERA, FRONT, IMU
from support.graph import Graph, is_running, twist

from system1_agent.vocabulary import Judgment

SLOW = 0.05  # below every cap, so that only a stop changes it


@pytest.fixture(scope="module")
def shared():
    noise = np.random.default_rng(0)

    def frame():
        pixels = noise.integers(110, 150, (60, 80, 3), np.uint8)
        fields = {"height": 60, "width": 80, "step": 240, "encoding": "rgb8"}
        eye.publish(graph.stamped(Image(data=array("B", pixels.tobytes()), **fields)))

    def imu():
        reading = graph.stamped(Imu())
        reading.linear_acceleration.z = 9.81 + noise.normal(0, 0.01)
        return reading

    with socket.socket() as nobody:
        # Bound and not listening: a planner that is configured, with no model server behind it.
        nobody.bind(("127.0.0.1", 0))
        planner = {"backend": "ollama", "url": f"http://127.0.0.1:{nobody.getsockname()[1]}"}
        sensors = {"front": FRONT, "imu": IMU, "camera": CAMERA}
        # What the model makes of noise is not the point here, so it is never sure.
        settings = {"sensors": sensors, "planner": planner, "confidence": {"sure": 1.0}}
        # A driver who seems to let go, as in any pause, withdraws the case.
        with Graph({**settings, "cmd_vel": {"timeout": 10}}) as graph:
            graph.sonar("front", math.inf)
            graph.stream("imu", imu, rate=50)
            # A participant of its own, as a real driver is. What is sent to a killed reader stays
            # in Fast DDS's shared memory, and small messages there would leave no room for a frame.
            driver = rclpy.Context()
            driver.init()
            node = rclpy.create_node("driver", namespace=graph.namespace, context=driver)
            eye = node.create_publisher(Image, "eye", 1)
            graph.node.create_timer(0.1, frame)
            graph.drive(SLOW)
            yield graph
            node.destroy_node()
            driver.shutdown()


@pytest.fixture
def graph(shared):
    shared.sonar("front", math.inf)
    shared.sends(SLOW)
    return shared


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_judge_stops_the_robot_until_it_returns(graph, fault):
    process = "camera_judge"
    pid = graph.signal(process, fault)
    graph.next(graph.decisions, lambda d: d.rule == "failed_sensor" and d.sensor == "camera")
    graph.sends(0.0)
    if fault == signal.SIGSTOP:
        graph.diagnosis("camera", "silent")
        os.kill(pid, signal.SIGCONT)
    graph.sends(SLOW)
    assert (graph.pid(process) == pid) == (fault == signal.SIGSTOP)


def test_no_command_ever_rested_on_a_reading_half_a_second_old(graph):
    """By the arbiter's own clock, over all the faults above, so a busy machine cannot fail it."""
    captured = {}
    for moment in graph.trace(lambda moment: not moment.step.decision.sent.is_zero):
        captured |= {i.sensor: i.captured for i in moment.inputs if isinstance(i, Judgment)}
        if not moment.step.decision.sent.is_zero:
            assert len(captured) == 3 and moment.time - min(captured.values()) <= 0.45


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize("process", ["escalation", "planner"])
def test_losing_system_2_changes_nothing_on_the_reflex_path(graph, process, fault):
    pid = graph.signal(process, fault)
    graph.sends(SLOW)
    graph.sonar("front", 0.1)
    graph.decides("stop", "obstacle")
    graph.next(graph.events, lambda event: event.name == "case", "a case for System 2")
    graph.sonar("front", math.inf)
    graph.sends(SLOW)
    if fault == signal.SIGSTOP:
        os.kill(pid, signal.SIGCONT)
    else:
        graph.wait(lambda: graph.pid(process) not in (None, pid), "its restart")
    assert graph.trigger("system1/reset").success


def test_system_2_answers_again_after_all_that(graph):
    graph.sonar("front", 0.1)
    verdict = graph.next(graph.events, lambda event: event.name == "verdict", "a verdict")
    assert "by the fallback" in verdict.detail


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_arbiter_ends_with_a_zero_and_is_started_again(graph, number):
    count, pid = len(graph.sent), graph.signal("arbiter", number)
    graph.wait(lambda: not is_running(pid))
    graph.wait(lambda: twist() in graph.sent[count:], "the last zero", patience=0.4)
    graph.sends(SLOW)
