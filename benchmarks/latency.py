"""Times a near reading's publication to the lowered command, between real processes.

The agent runs as `system1 up` starts it, with its trace on, under a driver and odometry at 20 Hz.
In turns with it, the same reading goes through two bare rclpy relays: what the middleware alone
costs on this machine. Run it on a quiet one.

example: ./run bench latency --samples 300
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range

from system1_agent.nodes.base.process import quickest_executor
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.sim.isolation import private_graph

ROBOT = """
sensors: {front: {type: range, topic: front, mount: {x: 0.15}}}
stuck: {time: 600}
memory: {distance: 0.001}  # or the nearest echo would go on holding the robot
"""
RELAY = """
import sys, rclpy
from sensor_msgs.msg import Range
rclpy.init()
node = rclpy.create_node(sys.argv[1])
onward = node.create_publisher(Range, sys.argv[2], 1)
node.create_subscription(Range, sys.argv[1], onward.publish, 1)
rclpy.spin(node)
"""
SPEED, CRAWL, PERIOD = 0.5, 0.02, 0.05
# Each of these readings lowers the command; the others let it rise again.
APPROACH = (0.30, 0.27, 0.24, 0.21, 0.18, 0.15, 0.12)
RETREAT = (0.17, 0.22, 0.27, 0.32, 0.37, *(0.40, 0.41) * 4, 0.40, 0.37, 0.35)


class Probe:
    def __init__(self) -> None:
        self.node = node = rclpy.create_node("probe")
        self._front = node.create_publisher(Range, "front", 1)
        self._relay = node.create_publisher(Range, "hop1", 1)
        command = node.create_publisher(Twist, "cmd_vel_in", 1)
        odometry = node.create_publisher(Odometry, "odom", 1)
        forward = Twist()
        forward.linear.x = SPEED
        node.create_timer(PERIOD, lambda: command.publish(forward))
        # The robot barely moves, so that nothing but a reading can lower the command. Odometry
        # that showed no motion at all would be set aside.
        began = time.monotonic()
        node.create_timer(
            PERIOD * 1.01, lambda: odometry.publish(_crawled(time.monotonic() - began))
        )
        self.speed, self.relayed = 0.0, 0
        node.create_subscription(Twist, "cmd_vel", self._on_command, 10)
        node.create_subscription(Range, "hop3", self._on_relayed, 10)
        self._executor = quickest_executor()
        self._executor.add_node(node)

    def warm_up(self) -> None:
        deadline = time.monotonic() + 60
        while self.speed < SPEED or not self.relayed:
            if time.monotonic() > deadline:
                sys.exit("The agent or the relays did not start.")
            self.retreat()

    def retreat(self) -> None:
        for distance in RETREAT:
            for publisher in (self._front, self._relay):
                publisher.publish(self._reading(distance))
                self._rest()

    def sample(self, distance: float) -> tuple[float, float]:
        """Milliseconds through the agent, and through the relays."""
        speed, relayed = self.speed, self.relayed
        return (
            self._time(self._front, distance, lambda: self.speed < speed),
            self._time(self._relay, distance, lambda: self.relayed > relayed),
        )

    def _reading(self, distance: float) -> Range:
        reading = Range(range=distance, min_range=0.02, max_range=4.0, field_of_view=0.5)
        reading.header.stamp = self.node.get_clock().now().to_msg()
        return reading

    def _time(self, publisher: Any, distance: float, done: Callable[[], bool]) -> float:
        reading, start = self._reading(distance), time.perf_counter()
        publisher.publish(reading)
        while not done() and time.perf_counter() < start + 1:
            self._executor.spin_once(timeout_sec=0.01)
        taken = time.perf_counter() - start
        self._rest()
        return taken * 1000

    def _rest(self) -> None:
        # Of uneven length, so that readings fall at every phase of the nodes' timers.
        end = time.perf_counter() + random.uniform(0.4, 0.6) * PERIOD
        while (left := end - time.perf_counter()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _on_command(self, command: Twist) -> None:
        self.speed = command.linear.x

    def _on_relayed(self, _: Range) -> None:
        self.relayed += 1


def _crawled(seconds: float) -> Odometry:
    message = Odometry()
    message.pose.pose.position.x, message.twist.twist.linear.x = CRAWL * seconds, CRAWL
    return message


def measure(samples: int) -> dict[str, dict[str, float]]:
    times: list[tuple[float, float]] = []
    with private_graph(), tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "robot.yaml")
        config.write_text(ROBOT)
        commands = [
            ["system1", "up", str(config)],
            [sys.executable, "-c", RELAY, "hop1", "hop2"],
            [sys.executable, "-c", RELAY, "hop2", "hop3"],
        ]
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        children = [start_child(command, **quiet) for command in commands]
        rclpy.init()
        try:
            probe = Probe()
            probe.warm_up()
            while len(times) < samples:
                times += map(probe.sample, APPROACH)
                probe.retreat()
                probe.warm_up()  # a command that is low already cannot be lowered
                print(f"\r{len(times)}/{samples}", end="", file=sys.stderr)
            print(file=sys.stderr)
        finally:
            stop_children(children)
            rclpy.try_shutdown()
    return {
        name: {
            "median": float(np.median(ms)),
            "p99": float(np.percentile(ms, 99)),
            "worst": max(ms),
        }
        for name, ms in zip(("agent", "relays"), zip(*times, strict=True), strict=True)
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        "./run bench latency", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--samples", type=int, default=700)
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args()
    figures = measure(max(options.samples, 1))
    agent, relays = figures["agent"], figures["relays"]
    ratios = [agent[key] / relays[key] for key in ("median", "p99")]
    is_met = max(ratios) <= 1
    if options.json:
        print(json.dumps({**figures, "target_met": is_met}))
        return 0
    print("| path | median (ms) | 99th percentile (ms) | worst (ms) |\n|---|---|---|---|")
    for name, row in (("judge and arbiter", agent), ("two bare relays", relays)):
        print(f"| {name} | {row['median']:.2f} | {row['p99']:.2f} | {row['worst']:.2f} |")
    print(
        f"That is {ratios[0]:.2f} and {ratios[1]:.2f} times the relays. "
        f"The target of no more than the relays is {'met' if is_met else 'missed'}."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
