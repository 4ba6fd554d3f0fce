"""The judges in the arbiter's process."""

import signal
from itertools import pairwise

from sensor_msgs.msg import Imu
from std_msgs.msg import Bool
from support.bench import FRONT
from support.graph import Graph
from system1_agent.srv import Evidence

from system1_agent import msg
from system1_agent.recording.replay.opening import open_drive
from system1_agent.vocabulary import Judgment


def test_a_judgment_reaches_a_listener_and_system_2_and_counts_once():
    with Graph({"sensors": {"front": FRONT}}) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.sonar("front", 1.5)
        graph.wait(lambda: len(heard) > 20, "judgments")
        told = graph.call(Evidence, "system1/evidence", Evidence.Request())
        assert "front ranger: obstacle 1.50 m ahead" in told.lines[0]
        assert [each.sensor for each in told.latest] == ["front"]
        graph.up.terminate()
        graph.up.wait()
        drive = open_drive(min((graph.storage / "traces").glob("*Z-*")))
        times = [i.captured for moment in drive for i in moment.inputs if isinstance(i, Judgment)]
    assert len(times) > 20 and all(later > earlier for earlier, later in pairwise(times))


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


def test_an_imu_without_stamps_is_read_in_batches_and_still_feels_a_tilt():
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
