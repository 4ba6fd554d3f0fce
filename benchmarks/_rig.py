"""Runs `system1 up` under the corridor's streams, and measures its processes from outside."""

from __future__ import annotations

import heapq
import os
import re
import socket
import struct
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message

from system1_agent import msg
from system1_agent.nodes.base.agent_node import OK
from system1_agent.nodes.base.polled_topic import PolledTopic
from system1_agent.nodes.base.process import quickest_executor
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.isolation import private_graph
from system1_agent.sim.ros.messages import (
    command_to_message,
    reading_to_message,
    sensor_message_type,
)
from system1_agent.vocabulary import InputError, Reading, Velocity
from system1_agent.vocabulary import seconds as stamp_seconds

from . import _corridor
from ._corridor import DRIVER_RATE, RATES, SPEED
from ._tables import ROOT

DRIVERS_PROFILE = ROOT / "config/fastdds_images.xml"
PATIENCE = 60.0
OFTEN, SELDOM = 0.1, 5.0  # s at full speed before the box is shown again
UNANSWERED = 1.0  # s that a frame counts as, if nothing is lowered by then
AGES_RATE = 47.0  # Hz, in step with no sensor
Figures = dict[str, Any]


class Rig:
    """Plays the drivers, with their default QoS, and hears the base."""

    def __init__(self, settings: Settings, haste: float, log: Path) -> None:
        self.log, self.pid = log, 0
        self.started = self.first_decision = self.first_motion = 0.0
        self.latencies: list[float] = []  # ms
        self._ages: list[float] = []
        self.cases, self._is_parked = 0, False
        self._full_speed = min(SPEED, settings.robot.max_speed)
        self.warnings: dict[str, str] = {}
        self._node = node = rclpy.create_node("rig")
        self._executor = quickest_executor()
        self._executor.add_node(node)
        self._speed, self._steady_since, self._shown_at, self._driven = 0.0, 0.0, 0.0, 0.0
        self._decision, self._pause = "", SELDOM
        self._streams: list[tuple[float, int, float, Callable[[], None]]] = []
        self._numbers, self._random = count(), Random(0)
        for name, sensor in settings.sensors.items():
            publisher = node.create_publisher(sensor_message_type(sensor), sensor.topic, 5)
            pool = cycle([*map(_packed, _corridor.readings(name, sensor))])
            play = partial(_play, publisher, pool)
            if name == "camera":
                box = _corridor.frames(name, blocked=True)
                dark = _packed(replace(box[0], data=bytes(len(box[0].data))))
                play = partial(self._play_view, publisher, pool, cycle(map(_packed, box)), dark)
            elif sensor.type == "scan" and "camera" not in settings.sensors:
                board = cycle([*map(_packed, _corridor.blocked_scans(name, sensor))])
                play = partial(self._play_view, publisher, pool, board, None)
            self._every(RATES[sensor.type] * haste, play)
        forward = command_to_message(Velocity(self._full_speed), settings.cmd_vel.input, 0.0)
        commands = node.create_publisher(type(forward), "cmd_vel_in", 1)
        self._every(DRIVER_RATE, lambda: None if self._is_parked else commands.publish(forward))
        self._every(
            DRIVER_RATE, partial(self._play_wheels, node.create_publisher(Odometry, "odom", 5))
        )
        node.create_subscription(type(forward), "cmd_vel", self._on_command, 10)
        node.create_subscription(msg.Decision, "system1/decision", self._on_decision, 10)
        node.create_subscription(msg.Event, "system1/events", self._on_event, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)

    def play(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        end = time.perf_counter() + seconds
        while (now := time.perf_counter()) < end and not until():
            due, number, period, send = self._streams[0]
            if due <= now:
                # A driver that was held up sends no burst to make up for it.
                heapq.heapreplace(self._streams, (max(due + period, now), number, period, send))
                send()
            self._executor.spin_once(timeout_sec=max(self._streams[0][0] - time.perf_counter(), 0))

    def await_nodes(self) -> None:
        deadline = time.perf_counter() + 2 * PATIENCE
        while not (self.first_decision and "ready" in self._said().splitlines()):
            if time.perf_counter() > deadline:
                raise InputError(f"the nodes did not start:\n{self._said()[-1500:]}")
            self.play(0.2)

    def await_motion(self) -> None:
        self.play(PATIENCE, lambda: self.first_motion)
        if not self.first_motion:
            said = self._said()[-1500:]
            raise InputError(f"the robot was never let go: {self._decision}\n{said}")

    def park(self) -> None:
        """From now on nothing is commanded, and the wheels rest."""
        self._is_parked = True

    def watch_ages(self) -> None:
        """From now on, of the newest judgment every so often: a queue shows even at rest."""
        # On a node that no executor knows, so that the rig is not woken for each.
        judgments = PolledTopic(rclpy.create_node("ages"), msg.Judgment, "system1/judgments")

        def sample() -> None:
            self._ages += [time.time() - stamp_seconds(each.captured) for each in judgments.take()]

        self._every(AGES_RATE, sample)

    def time_frames(self, seconds: float) -> Figures:
        """With the box shown as often as the robot has recovered from it."""
        figures = self.measure(seconds, OFTEN)
        if not figures["samples"]:
            raise InputError(f"the robot never came up to speed: {self._decision}")
        return figures

    def measure(self, seconds: float, pause: float) -> Figures:
        """Of these next seconds: latency in ms, processor in % of a core, memory in MB, and the
        trace's growth in MB an hour."""
        self.latencies, self._ages, self.warnings, cases = [], [], {}, self.cases
        self._pause = pause
        pids, began = processes(self.pid), time.perf_counter()
        before = {name: processor_seconds(pid) for name, pid in pids.items()}
        traced = self._traced()
        self.play(seconds)
        if processes(self.pid) != pids:
            raise InputError(f"a node died:\n{self._said()[-1500:]}")
        took, ms = time.perf_counter() - began, self.latencies
        return {
            "seconds": took,
            "latencies": ms,
            "samples": len(ms),
            "unanswered": ms.count(UNANSWERED * 1000),
            "median": float(np.median(ms)) if ms else None,
            "p99": float(np.percentile(ms, 99)) if ms else None,
            "age": 1000 * float(np.mean(self._ages)) if self._ages else None,
            "processor": {
                n: 100 * (processor_seconds(p) - before[n]) / took for n, p in pids.items()
            },
            "pss": {name: megabytes(pid, "Pss") for name, pid in pids.items()},
            "own": {name: megabytes(pid, "Anonymous") for name, pid in pids.items()},
            "trace": (self._traced() - traced) * 3600 / took / 1e6,
            "cases": self.cases - cases,
            "warnings": self.warnings,
        }

    def _traced(self) -> int:
        return sum(part.stat().st_size for part in self.log.parent.glob("traces/2*/*.jsonl"))

    def _said(self) -> str:
        return self.log.read_text(errors="replace")

    def _every(self, rate: float, send: Callable[[], None]) -> None:
        # No two drivers keep step, so a frame meets every phase of the others.
        period = self._random.uniform(1.0, 1.002) / rate
        due = time.perf_counter() + self._random.random() * period
        heapq.heappush(self._streams, (due, next(self._numbers), period, send))

    @property
    def _is_halted(self) -> bool:
        is_due = _corridor.is_halted(time.perf_counter() - self.started)
        return is_due and bool(self.first_motion) and not self._is_parked

    def _play_view(
        self, publisher: Any, floor: Iterator[bytes], box: Iterator[bytes], dark: bytes | None
    ) -> None:
        now = time.perf_counter()
        if self._shown_at and now - self._shown_at > UNANSWERED:
            self.latencies.append(UNANSWERED * 1000)
            self._shown_at, self._steady_since = 0.0, now
        is_steady = self._speed >= self._full_speed and now - self._steady_since > self._pause
        is_sample = is_steady and not self._shown_at and not self._is_halted
        # The box stays until it is answered, so a frame that is lost counts in full.
        view = next(box if is_sample or self._shown_at else floor)
        # A dark picture opens a case, so that System 2's share is measured too.
        frame = _stamped(dark if dark and self._is_halted else view)
        if is_sample:
            self._shown_at = time.perf_counter()
        publisher.publish(frame)

    def _play_wheels(self, publisher: Any) -> None:
        # Wheels that rested against the command would have their odometry set aside.
        rests = (self._is_halted or self._is_parked) and not self._speed
        message, speed = Odometry(), 0.0 if rests else self._full_speed
        self._driven += speed / DRIVER_RATE
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.pose.pose.position.x, message.twist.twist.linear.x = self._driven, speed
        publisher.publish(message)

    def _on_command(self, command: Any) -> None:
        now, before = time.perf_counter(), self._speed
        self._speed = getattr(command, "twist", command).linear.x
        if self._speed < self._full_speed and self._shown_at:
            self.latencies.append((now - self._shown_at) * 1000)
            self._shown_at = 0.0
        if before < self._full_speed:
            self._steady_since = now
        if self._speed and not self.first_motion:
            self.first_motion = now - self.started

    def _on_decision(self, decision: msg.Decision) -> None:
        self.first_decision = self.first_decision or time.perf_counter() - self.started
        self._decision = decision.reason

    def _on_event(self, event: msg.Event) -> None:
        self.cases += event.name == "case"

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        self.warnings |= {s.hardware_id: s.message for s in report.status if s.level != OK}


@contextmanager
def running(
    settings: Settings | None = None,
    *,
    release: Path | None = None,
    robot: tuple[str, Mapping[str, object]] = ("demo", {"mode": "guard"}),
    haste: float = 1.0,
    planner: Mapping[str, object] | None = None,
    has_profile: bool = True,
) -> Iterator[Rig]:
    """The demo robot or another, at so many times its sensors' rates. The nodes are only starting.

    Without `settings`, `robot` names a shipped file and its changes. With `release`, the code in
    that folder runs its own such file.
    The profile for a camera's driver is the rig's alone: the nodes keep Fast DDS's defaults.
    """
    with private_graph(), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # Without a model the planner's node runs all the same, before a port that never answers.
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        planner = planner or {"planner.url": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        file, changes = f"config/{robot[0]}.yaml", {**planner, "storage.directory": str(folder)}
        settings = (settings or load_settings(ROOT / file).changed(robot[1])).changed(changes)
        config = folder / "robot.yaml"
        config.write_text(yaml.safe_dump(settings.to_dict()), encoding="utf-8")
        # As on a robot, Python may keep its bytecode.
        usual = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        arguments = [str(config)]
        if release:
            usual["PYTHONPATH"] = f"{release}{os.pathsep}{usual['PYTHONPATH']}"
            given = {**robot[1], **changes}.items()
            arguments = [str(release / file), *(f"--set={k}={v}" for k, v in given)]
        if has_profile:
            os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(DRIVERS_PROFILE)
        rclpy.init(args=[])
        stack.callback(rclpy.try_shutdown)
        rig = Rig(settings, haste, folder / "log")
        log = stack.enter_context(rig.log.open("w"))
        rig.started = time.perf_counter()
        up = start_child(
            ["system1", "up", *arguments], env=usual, cwd=folder, stdout=log, stderr=log
        )
        stack.callback(stop_children, [up], 30)
        rig.pid = up.pid
        yield rig


def children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def processes(supervisor: int) -> dict[str, int]:
    found = {"system1 up": supervisor}
    for pid in children(supervisor):
        if name := re.search(
            r"nodes\.(?:judges\.)?(\w+)", Path(f"/proc/{pid}/cmdline").read_text()
        ):
            found[name[1]] = pid
    return found


def megabytes(pid: int, kind: str) -> float:
    """`Pss` shares a library out among all who use it. `Anonymous` is the process's own."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{kind}:")) * 1024 / 1e6


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _packed(reading: Reading) -> bytes:
    """Serialised beforehand, so that the rig leaves the processor to the nodes."""
    return bytes(serialize_message(reading_to_message(reading)))


def _stamped(packed: bytes) -> bytes:
    stamp = struct.pack("<iI", *divmod(time.time_ns(), 1_000_000_000))
    return b"".join((packed[:4], stamp, memoryview(packed)[12:]))


def _play(publisher: Any, pool: Iterator[bytes]) -> None:
    publisher.publish(_stamped(next(pool)))
