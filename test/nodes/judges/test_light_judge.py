"""The judges in the arbiter's process."""

import signal
from itertools import pairwise
from types import SimpleNamespace

import pytest
from sensor_msgs.msg import Imu, Range
from std_msgs.msg import Bool
from support.bench import FRONT
from support.graph import Graph, patient, twist
from system1_agent.srv import Evidence

from system1_agent import msg
from system1_agent.nodes.judges.resting_rate import RESTS_AFTER
from system1_agent.vocabulary import Command, Judgment, Velocity, seconds


@pytest.fixture(scope="module")
def drive():
    """A sonar that ends with one near reading, after a rest and just before the first command."""
    with Graph({"sensors": {"front": patient(FRONT)}}) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.sonar("front", 1.5)
        graph.publish_once("cmd_vel_in", twist())
        began = seconds(graph.decides("idle").stamp)
        graph.wait(lambda: len(heard) > 20, "judgments")
        told = graph.call(Evidence, "system1/evidence", Evidence.Request())
        graph.next(graph.decisions, lambda d: seconds(d.stamp) > began + RESTS_AFTER + 0.3)
        graph.stream("front", None)
        near = graph.stamped(Range(range=0.1, min_range=0.02, max_range=4.0, field_of_view=0.5))
        graph.publish("front", near)
        graph.publish("cmd_vel_in", twist(0.3))
        graph.drive(0.3)  # since an arbiter that was stalled drops a command
        trace = graph.trace(lambda moment: Command(Velocity(0.3)) in moment.inputs)
        inputs = [each for moment in trace for each in moment.inputs]
    return SimpleNamespace(told=told, inputs=inputs, near=seconds(near.header.stamp))


def test_a_judgment_reaches_a_listener_and_system_2_and_counts_once(drive):
    assert "front ranger: obstacle 1.50 m ahead" in drive.told.lines[0]
    assert [each.sensor for each in drive.told.latest] == ["front"]
    times = [each.captured for each in drive.inputs if isinstance(each, Judgment)]
    assert len(times) > 20 and all(later > earlier for earlier, later in pairwise(times))


def test_the_first_command_after_a_rest_meets_every_reading_that_came_before_it(drive):
    before = drive.inputs[: drive.inputs.index(Command(Velocity(0.3)))]
    last = [each for each in before if isinstance(each, Judgment)][-1]
    assert last.captured == pytest.approx(drive.near, abs=1e-5)


def test_a_bumper_that_tells_only_of_changes_is_still_pressed_after_a_restart():
    bumper = {"type": "bumper", "topic": "bumper", "on_change": True}
    with Graph({"sensors": {"bumper": bumper}}) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.stream("bumper", lambda: Bool(data=True))
        for _ in range(2):  # by the second, the first has been kept
            graph.next(heard, lambda each: each.label == "pressed")
        graph.stream("bumper", None)
        pid = graph.signal("arbiter", signal.SIGKILL)
        graph.wait(lambda: graph.pid("arbiter") not in (None, pid), "a new arbiter")
        count = len(heard)
        graph.wait(lambda: len(heard) > count + 10, "its judgments")
        assert {each.label for each in heard[count:]} == {"pressed"}


def test_an_imu_without_stamps_still_feels_a_tilt():
    readings = iter(range(10**9))

    def reading(sideways, up):
        imu = Imu()
        force = imu.linear_acceleration
        force.x, force.y, force.z = 0.01 * (next(readings) % 3), sideways, up
        return imu

    level = {"type": "imu", "topic": "imu", "mount": {"z": 0.1}}
    with Graph({"sensors": {"front": FRONT, "imu": level}}) as graph:
        graph.sonar("front", 3.0)
        graph.drive(0.2)
        graph.stream("imu", lambda: reading(0.0, 9.81), rate=200)
        graph.sends(0.2)
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.stream("imu", lambda: reading(6.94, 6.94), rate=200)
        graph.next(heard, lambda each: each.label == "tilt", "a tilt")
        graph.sends(0.0)


def test_without_odometry_the_commands_take_a_sonar_away_from_what_was_too_close():
    with Graph({"sensors": {"front": patient(FRONT)}}) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.drive(0.3)
        for distance in (0.3, 0.24, 0.18, 0.12, 0.08, 0.04):
            graph.sonar("front", distance)
            graph.next(heard, lambda judgment, at=distance: judgment.reason == f"{at:.2f} m")
        graph.sonar("front", 4.0)
        graph.next(graph.decisions, lambda decision: "back away" in decision.reason)
        graph.drive(-0.1)
        graph.next(heard, lambda judgment: judgment.reason == "no echo")
