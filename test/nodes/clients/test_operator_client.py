"""The operator's client, with an arbiter's decisions and a mission server of ours."""

import math
import time
from itertools import chain, repeat

from rclpy.action import ActionServer
from system1_agent.action import Mission

from system1_agent import msg
from system1_agent.nodes.clients import operator_client


def test_a_decision_that_was_held_up_does_not_put_the_words_before_the_last_stop(monkeypatch):
    monkeypatch.setattr(operator_client, "PROOF_PATIENCE", 60)

    def obey(goal):
        goal.succeed()
        return Mission.Result(outcome="done", reply=f"named {goal.request.last_stop}")

    def decide():
        if decisions.get_subscription_count():
            decisions.publish(msg.Decision(last_stop=7, last_stop_age=next(ages)))

    ages = chain([0.0] * 3, repeat(math.inf))
    with operator_client.OperatorClient("held_up", 60, time.monotonic()) as client:
        node = client._node
        decisions = node.create_publisher(msg.Decision, "system1/decision", 10)
        node.create_timer(0.02, decide)
        server = ActionServer(node, Mission, "system1/mission", obey)
        assert client.tell("resume", print).reply == "named 7"
        server.destroy()


def test_a_stop_gets_through_although_its_first_participant_discovers_nobody():
    def confirm(order):
        reports.publish(msg.Report(order_id=order.id, warning="It was heard."))

    with operator_client.OperatorClient("nobody_here", 60, time.monotonic()) as client:
        node, client._namespace = client._node, "lost"
        reports = node.create_publisher(msg.Report, "/lost/system1/reports", 10)
        node.create_subscription(msg.Order, "/lost/system1/orders", confirm, 10)
        assert "It was heard." in client.stop(print).reply
