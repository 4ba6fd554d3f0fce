"""Each process, and each pair of them, is killed or frozen while the robot drives and nobody reads
the agent's output. The base has no timeout, so it does what it heard last.

FAULTS=all adds the processes that send no zero, in every combination. That takes some minutes.
"""

import itertools
import math
import os
import pty
import signal
import termios
from contextlib import suppress

import pytest
from sensor_msgs.msg import Range
from std_msgs.msg import Bool
from support.bench import DEPTH, FRONT
from support.graph import Graph, is_running, twist

SETTINGS = {"sensors": {"front": FRONT}}
PROCESSES = ["supervisor", "arbiter", "watchdog"]
if os.environ.get("FAULTS") == "all":
    PROCESSES += ["escalation", "depth_judge"]
    SETTINGS["sensors"]["depth"] = {**DEPTH, "authority": "advise"}
FAULTS = {"killed": signal.SIGKILL, "frozen": signal.SIGSTOP}
MATRIX = [
    dict(zip(names, faults, strict=True))
    for count in (1, 2)
    for names in itertools.combinations(PROCESSES, count)
    for faults in itertools.product(FAULTS, repeat=count)
]


def driving(graph):
    graph.sonar("front", math.inf)
    graph.drive(0.3)
    graph.sends(0.3)


def stop_before_a_wall(graph, echoes):
    """How many commands there were up to the zero. A busy machine can cause an earlier zero, so it
    counts only once the wall is reported."""
    graph.catch_up()
    echoes.clear()
    graph.sonar("front", 0.1)
    graph.wait(lambda: sum(each.range < 1 for each in echoes) > 5, "the wall")
    graph.wait(lambda: graph.sent[-1] == twist(), "zero")
    return len(graph.sent)


@pytest.mark.parametrize("faults", MATRIX, ids=lambda f: ", ".join(map(" ".join, f.items())))
def test_the_base_is_stopped_before_a_wall(faults):
    with Graph(SETTINGS) as graph:
        echoes = graph.record(Range, "front")
        driving(graph)
        graph.block_output()
        pids = {name: graph.pid(name) for name in PROCESSES}
        for _ in range(5):  # so that no zero from before the fault is still on its way
            graph.sends(0.3)
        try:
            for name in faults:  # so that none sees the other go
                os.kill(pids[name], signal.SIGSTOP)
            for name, fault in faults.items():
                os.kill(pids[name], FAULTS[fault])
            count = stop_before_a_wall(graph, echoes)
        finally:
            for pid in pids.values():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)
        if faults.get("supervisor") == "killed":
            graph.wait(lambda: not any(map(is_running, pids.values())), "their end")
        else:
            graph.decides("stop", "obstacle")
        assert all(each == twist() for each in graph.sent[count - 1 :])


def test_an_arbiter_that_thaws_reads_what_it_missed_before_it_drives_on():
    with Graph(SETTINGS) as graph:
        echoes = graph.record(Range, "front")
        graph.drive(0.3)
        for _ in range(6):  # since it matters where in its work it is caught
            graph.sonar("front", 3.0)
            graph.sends(0.3)
            arbiter = graph.signal("arbiter", signal.SIGSTOP)
            try:
                count = stop_before_a_wall(graph, echoes)
            finally:
                with suppress(ProcessLookupError):  # it is replaced after a long freeze
                    os.kill(arbiter, signal.SIGCONT)
            graph.decides("stop", "obstacle")
            assert all(each == twist() for each in graph.sent[count - 1 :])


def test_after_a_short_pause_it_repeats_no_command_before_it_has_read_of_the_wall():
    with Graph(SETTINGS) as graph:
        echoes = graph.record(Range, "front")
        graph.drive(0.3)
        repeats = []
        for _ in range(6):  # since it matters which message it reads first
            graph.sonar("front", 3.0)
            for _ in range(5):
                graph.sends(0.3)
            graph.next(graph.decisions, bool, "a decision")
            arbiter = graph.signal("arbiter", signal.SIGSTOP)
            try:
                graph.catch_up()
                echoes.clear()
                graph.sonar("front", 0.1)
                graph.wait(lambda: sum(each.range < 1 for each in echoes) > 5, "the wall")
                count = len(graph.sent)
            finally:
                os.kill(arbiter, signal.SIGCONT)
            graph.decides("stop", "obstacle")
            repeats += [each for each in graph.sent[count:] if each != twist()]
        assert len(repeats) <= 1  # nothing holds back one that it was publishing as it froze


class InATerminal(Graph):
    def open_output(self):
        self.terminal, sink = pty.openpty()
        self.line = os.dup(sink)
        return self.terminal, sink


@pytest.mark.parametrize("kind", [Graph, InATerminal])
def test_with_its_output_blocked_the_same_arbiter_stops_as_usual(kind):
    with kind(SETTINGS) as graph:
        driving(graph)
        arbiter = graph.pid("arbiter")
        if kind is InATerminal:
            termios.tcflow(graph.line, termios.TCOOFF)  # Ctrl-S
        graph.block_output()
        for name in ("supervisor", "arbiter", "watchdog"):
            graph.signal(name, signal.SIGTSTP)  # Ctrl-Z
        for _ in range(3):
            graph.sonar("front", 0.1)
            graph.decides("stop", "obstacle")
            driving(graph)
        graph.publish_once("system1/estop", Bool(data=True))
        graph.decides("stop", "emergency_stop")
        assert graph.pid("arbiter") == arbiter
        if kind is InATerminal:
            termios.tcflow(graph.line, termios.TCOON)
            os.close(graph.line)
