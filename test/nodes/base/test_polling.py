"""Which subscriptions wake a real node, with either executor."""

import time
import uuid
from pathlib import Path

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Int32
from support.graph import PATIENCE

from system1_agent.nodes.base.agent_node import AgentNode
from system1_agent.nodes.base.polling import waited
from system1_agent.nodes.base.process import quickest_executor
from system1_agent.nodes.judges.raw_frames import STEADY_FOR, BothWays

CONFIG = Path(__file__).parents[3] / "config/rover.yaml"


class Listener(AgentNode):
    def __init__(self, executor):
        super().__init__("listener")
        self.active, self.heard, self.woken_by = True, [], []
        self._publisher = self.create_publisher(Int32, "numbers", 10)
        self.listen(Int32, "numbers", lambda number: self.woken_by.append(number.data), 10)
        executor.add_node(self)

    def subscribe(self, **options):
        return self.listen(Int32, "numbers", lambda n: self.heard.append(n.data), 10, **options)

    def send(self, number):
        """Returns once a subscription that always wakes the node has had it, and one more."""
        self.wait(lambda: self._publisher.get_subscription_count() == 2)
        self.executor.spin_once(timeout_sec=0)  # in which it takes up any change
        for each in (number, -number):
            self._publisher.publish(Int32(data=each))
            self.wait(lambda each=each: each in self.woken_by)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            if not self.intake.serve():
                self.executor.spin_once(timeout_sec=0.02)


@pytest.fixture(params=[SingleThreadedExecutor, quickest_executor])
def node(request):
    namespace = f"__ns:=/test_{uuid.uuid4().hex[:8]}"
    rclpy.init(args=["test", "--ros-args", "-p", f"config:={CONFIG}", "-r", namespace])
    executor = request.param()
    listener = Listener(executor)
    yield listener
    executor.shutdown()
    listener.destroy_node()
    rclpy.shutdown()


def test_at_rest_a_topic_waits_and_nothing_is_lost_on_the_way_in_or_out(node):
    node.subscribe(may_wait=True)
    node.send(1)
    node.wait(lambda: node.heard == [1, -1])
    node.polling.turn(on=True)
    node.send(2)
    assert node.heard == [1, -1]
    node.wait(lambda: node.polling.catch_up() or node.heard == [1, -1, 2, -2])
    node.send(3)
    node.polling.turn(on=False)
    node.send(4)
    node.wait(lambda: node.heard == [1, -1, 2, -2, 3, -3, 4, -4])


def test_best_effort_stands_by_only_while_the_reliable_reader_has_no_gaps(node):
    best_effort, calls, clock = node.subscribe(), [], [0.0]
    node.now = lambda: clock[0]
    both = BothWays(node, best_effort, 1.0, lambda hear: calls.append(hear) or "reader", print)
    node.wait(lambda: both.match() or calls)

    def stands_by_after(seconds, *, served):
        for _ in range(round(10 * seconds)):
            clock[0] += 0.1
            if served:
                calls[0]()
            both.watch()
        return best_effort not in list(node.subscriptions)

    assert not stands_by_after(STEADY_FOR - 0.2, served=True)
    assert stands_by_after(0.5, served=True)
    assert stands_by_after(0.4, served=False)
    assert not stands_by_after(0.2, served=False)
    assert not stands_by_after(STEADY_FOR - 0.2, served=True)


@pytest.mark.parametrize(
    ("sent", "emptied", "age"), [(600, 900, 600), (3600, 60, 60), (-600, 60, 0)]
)
@pytest.mark.parametrize("is_stamped_when_taken", [False, True], ids=["Humble", "Cyclone DDS"])
def test_a_dead_sources_last_message_is_old_where_the_middleware_stamps_no_arrival(
    sent, emptied, age, is_stamped_when_taken
):
    asked = time.time()
    taken = (asked + 1e-5) * 1e9 * is_stamped_when_taken
    info = {"received_timestamp": taken, "source_timestamp": (asked - sent) * 1e9}
    assert waited(info, asked, time.monotonic() - emptied) == pytest.approx(age, abs=30)


def test_a_stamp_of_arrival_outranks_a_senders_clock():
    now = time.time()
    info = {"received_timestamp": (now - 100) * 1e9, "source_timestamp": (now - 3600) * 1e9}
    assert waited(info, now, time.monotonic() - 900) == pytest.approx(100, abs=30)
