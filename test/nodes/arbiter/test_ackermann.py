"""A robot that steers like a car, and takes AckermannDriveStamped."""

import math

import pytest
from support.bench import FRONT
from support.graph import Graph

messages = pytest.importorskip("ackermann_msgs.msg")


def test_its_steering_passes_and_stays_while_it_brakes():
    settings = {
        "sensors": {"front": FRONT},
        "robot": {"drive": "car_like", "wheelbase": 0.3},
        "cmd_vel": {"input": "ackermann", "output": "ackermann"},
    }
    kind, wanted = messages.AckermannDriveStamped, messages.AckermannDrive(speed=0.25)
    wanted.steering_angle = 0.05
    with Graph(settings, output=kind) as graph:
        graph.sonar("front", 3.0)
        graph.stream("cmd_vel_in", lambda: graph.stamped(kind(drive=wanted)))
        sent = graph.next(graph.sent, lambda sent: sent.drive.speed == 0.25)
        assert sent.drive.steering_angle == pytest.approx(0.05)
        assert graph.decides("go").wanted.angular.z == pytest.approx(0.25 * math.tan(0.05) / 0.3)
        graph.sonar("front", 0.08)
        # The watchdog's zeros, which any pause of the arbiter brings, have no steering.
        sent = graph.next(graph.sent, lambda s: s.drive.speed == 0 and s.drive.steering_angle)
        assert sent.drive.steering_angle == pytest.approx(0.05)
