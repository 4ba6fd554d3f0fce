"""Puts System 2's real nodes to work from a test."""

import subprocess
import sys

from rclpy.action import ActionClient
from support.cases import make_case
from system1_agent.action import Deliberate

from system1_agent import msg
from system1_agent.nodes.base.records import to_message
from system1_agent.nodes.startup.children import start_child

SENSORS = {"eye": {"type": "external"}}


def see(graph, finding=msg.Sector.FREE, distance=2.0, confidence=1.0):
    """Plays a camera's judge, which sees this straight ahead and free floor on either side."""

    def judgment():
        ahead = {"finding": finding, "distance": distance, "confidence": confidence}
        free = {"finding": msg.Sector.FREE, "distance": 2.0, "confidence": 1.0}
        return msg.Judgment(
            sensor="eye",
            sense="vision",
            captured=graph.node.get_clock().now().to_msg(),
            valid_for=5.0,
            confidence=1.0,
            x=0.15,
            sectors=[
                msg.Sector(bearing=bearing, width=1.0, **(free if bearing else ahead))
                for bearing in (-1.0, 0.0, 1.0)
            ],
        )

    graph.stream("system1/judgments", judgment, rate=10)


class Goal:
    def __init__(self, graph, client, goal):
        self._graph, self.stages = graph, []
        graph.wait(client.server_is_ready, "the action server")
        sent = client.send_goal_async(goal, lambda one: self.stages.append(one.feedback.stage))
        graph.wait(sent.done, "the goal's acceptance")
        self.handle = sent.result()
        self._ended = self.handle.get_result_async()

    def end(self):
        self._graph.wait(self._ended.done, "the goal's result")
        return self._ended.result()


class Cases:
    """Stands in for the arbiter at `system1/deliberate`."""

    def __init__(self, graph):
        self._graph = graph
        self._client = ActionClient(graph.node, Deliberate, "system1/deliberate")

    def open(self, deadline=0.0, **changes):
        situation = to_message(msg.Case, make_case())
        for name, value in changes.items():
            setattr(situation, name, value)
        return Goal(
            self._graph, self._client, Deliberate.Goal(situation=situation, deadline=deadline)
        )

    def verdict(self, deadline=0.0):
        return self.open(deadline).end().result.verdict


def start_tell(namespace, *words):
    main = "from system1_agent.cli.main import main; exit(main())"
    command = [sys.executable, "-c", main, "tell", "--namespace", namespace, "--wait", "60", *words]
    return start_child(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish_tell(graph, process):
    graph.wait(lambda: process.poll() is not None, "system1 tell")
    out, errors = process.communicate()
    # Fast DDS reports a shared-memory port that a killed process has left, and takes the next.
    ours = (line for line in errors.splitlines(keepends=True) if "RTPS_TRANSPORT_SHM" not in line)
    return process.returncode, out + "".join(ours)


def tell(graph, *words):
    return finish_tell(graph, start_tell(graph.namespace, *words))
