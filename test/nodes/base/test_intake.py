"""What a node does with more messages than it can work on."""

from collections import deque

import pytest
from sensor_msgs.msg import Range
from std_msgs.msg import Bool
from support.bench import FRONT
from support.graph import Graph

from system1_agent.nodes.base.intake import LONGEST_WAIT, REPORT_PERIOD, Inbox, Intake


class Desk:
    def __init__(self):
        self.now, self.taken = 0.0, []
        self.intake = Intake(lambda: self.now)

    def inbox(self, topic, depth, **options):
        return Inbox(topic, self.taken.append, deque(maxlen=depth), **options)

    def put(self, inbox, *messages):
        for message in messages:
            self.intake.put(inbox, message)

    def served(self):
        while self.intake.serve():
            pass
        return self.taken


@pytest.fixture
def dispatcher():
    return Desk()


def test_a_message_has_waited_only_while_it_is_being_served(dispatcher):
    intake, waits = dispatcher.intake, []
    intake.put(Inbox("imu", lambda _: waits.append(intake.waited), deque(maxlen=1)), 1, age=0.25)
    dispatcher.now += 0.5
    dispatcher.served()
    assert waits == [0.75] and intake.waited == 0


def test_a_flood_keeps_no_other_topic_waiting(dispatcher):
    dispatcher.put(dispatcher.inbox("flood", 3), *range(1000))
    dispatcher.put(dispatcher.inbox("command", 1), "stop")
    assert dispatcher.served() == [[997], ["stop"], [998], [999]]


def test_all_that_waits_can_be_taken_at_once(dispatcher):
    dispatcher.put(dispatcher.inbox("judgments", 5, is_taken_whole=True), 1, 2, 3)
    assert dispatcher.served() == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("is_perishable", "wait", "taken"),
    [(True, 0.9, [[1], [2]]), (True, 1.1, [[2]]), (False, 1.1, [[1], [2]])],
)
def test_an_old_reading_gives_way_only_to_a_newer_one(dispatcher, is_perishable, wait, taken):
    dispatcher.put(dispatcher.inbox("front", 5, is_perishable=is_perishable), 1, 2)
    dispatcher.now += wait * LONGEST_WAIT
    assert dispatcher.served() == taken


def test_it_tells_what_it_dropped_until_it_keeps_up_again(dispatcher):
    dispatcher.put(dispatcher.inbox("front", 5, is_perishable=True), *range(30))
    dispatcher.put(
        dispatcher.inbox("odom", 1), *range(70)
    )  # of which only the newest was ever wanted
    dispatcher.now += REPORT_PERIOD
    assert dispatcher.intake.overload() == (
        "past capacity: it dropped the oldest 25 of 100 messages in 2 s, most on front"
    )
    dispatcher.now += REPORT_PERIOD
    assert dispatcher.intake.overload() == ""


def test_a_node_past_capacity_says_so_and_the_robot_can_still_be_stopped():
    # One topic for many sensors makes more work than this process has in sending.
    sensors = {f"sonar_{number}": {**FRONT, "timeout": 10} for number in range(40)}
    reading = {"range": 3.0, "min_range": 0.02, "max_range": 4.0, "field_of_view": 0.5}
    with Graph({"sensors": sensors}) as graph:
        graph.drive(0.1)  # at rest, only the newest readings would be taken at all
        graph.wait(lambda: any(each.wanted.linear.x for each in graph.decisions), "the command")
        graph.stream("front", lambda: graph.stamped(Range(**reading)), rate=2000)
        graph.diagnosis("load of range_judge", "past capacity")
        graph.stream("system1/estop", lambda: Bool(data=True))
        graph.decides("stop", "emergency_stop")
        graph.stream("front", None)
        graph.diagnosis("load of range_judge", "keeps up")
