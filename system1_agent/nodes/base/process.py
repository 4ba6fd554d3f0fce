"""The life of one of our processes: its nodes' start, the loop that serves them, and their end."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from ..startup.launch_folder import LaunchFolder
from ..startup.output import NO_LOG_FILES, relayed_output
from ..startup.processes import ENDINGS, refusing
from .agent_node import AgentNode
from .freeze_timer import FreezeTimer

WORK_SLICE = 0.005  # s of work, after which all that has arrived meanwhile is fetched
LONGEST_FETCH = 0.02  # s, so that even a flood leaves time to work
LONGEST_WAIT = 0.4  # s within which a signal is noticed; the intake takes 0.5 s for a freeze
FROZEN_AFTER = 20  # s


def run_nodes(
    make: Callable[[], AgentNode],
    *,
    companions: Callable[[Any], Iterable[AgentNode]] = lambda _: (),
    executor: Callable[[], Any] | None = None,
    frozen_after: int = FROZEN_AFTER,
    arguments: list[str] | None = None,
) -> None:
    """`companions` makes further nodes, given the first."""
    ending: list[int] = []
    # rclpy's own handlers end the context first, and then no last zero could be sent.
    for number in ENDINGS:
        signal.signal(number, lambda number, _: ending.append(number))
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # Ctrl-Z would leave the base its last command
    launch, process = LaunchFolder(), Path(sys.argv[0].removesuffix("/__main__.py")).stem
    freeze_timer = FreezeTimer(frozen_after if launch.path else 0)
    nodes: list[AgentNode] = []
    with nullcontext() if launch.path else relayed_output(), refusing(process):
        see_whole_graph()
        rclpy.init(
            args=[*(arguments or sys.argv), *NO_LOG_FILES],
            signal_handler_options=SignalHandlerOptions.NO,
        )
        try:
            nodes.append(make())
            nodes.extend(companions(nodes[0]))
            spinner = (executor or quickest_executor)()
            for node in nodes:
                node.freeze_timer, node.ending = freeze_timer, ending
                spinner.add_node(node)
                if node.settings.autostart:
                    node.trigger_configure()
                    node.trigger_activate()
            launch.say_ready(process)
            # A full collection of all that was imported would hold up a stop for many milliseconds.
            gc.freeze()
            _spin(spinner, nodes, ending, freeze_timer)
        finally:
            freeze_timer.cancel()
            for node in nodes:
                node.rest()
                node.close()
                node.destroy_node()
            rclpy.try_shutdown()


def _spin(
    spinner: Any, nodes: Sequence[AgentNode], ending: Sequence[int], freeze_timer: FreezeTimer
) -> None:
    worked = 0.0
    while not ending:
        began = time.monotonic()
        freeze_timer.renew(began)
        if not sum(node.intake.serve() for node in nodes):
            spinner.spin_once(timeout_sec=LONGEST_WAIT)
        elif (worked := worked + time.monotonic() - began) >= WORK_SLICE:
            _fetch(spinner, nodes)
            worked = 0.0


def _fetch(spinner: Any, nodes: Sequence[AgentNode]) -> None:
    end, wakings = time.monotonic() + LONGEST_FETCH, -1
    while wakings != (wakings := sum(node.wakings for node in nodes)) and time.monotonic() < end:
        spinner.spin_once(timeout_sec=0)


def see_whole_graph() -> None:
    """Fast DDS's discovery server tells a plain client only of the topics that it uses."""
    if os.environ.get("ROS_DISCOVERY_SERVER"):
        os.environ["ROS_SUPER_CLIENT"] = "true"


def quickest_executor(context: Any = None) -> Any:
    """Both have one thread. The events executor does not poll every entity, but Humble lacks it."""
    try:
        from rclpy.experimental import EventsExecutor
    except ImportError:
        return SingleThreadedExecutor(context=context)
    return EventsExecutor(context=context)
