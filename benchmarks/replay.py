"""Measures the black box: replay's speed on real bags, its memory, and the trace's cost.

Times are CPU time, so that a busy machine changes them little.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter, thread_time
from typing import Any, NamedTuple

import numpy as np
from rosbags import rosbag2
from rosbags.typesys import Stores, get_typestore

from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.trace.checkpoint import save_state
from system1_agent.recording.trace.records import to_line
from system1_agent.recording.trace.writer import TraceWriter
from system1_agent.settings import load_settings

from ._tables import ROOT, markdown, write_table

BAGS = {
    "turtlebot3_lab": ROOT / "config/turtlebot3.yaml",
    "neato_avoider": ROOT / "benchmarks/robots/neato.yaml",
    "husky_ros1": ROOT / "benchmarks/robots/husky.yaml",
}
LEAST_SPEED = 20.0  # times real time
MINUTES, MOST_GROWTH = (2, 30), 1.15
COLUMNS = ("what", "measured", "aim", "")
_SONAR_ROBOT = "/**: {ros__parameters: {sensors: {a: {type: range, topic: a, mount: {x: 0.15}}}}}"
# The child reads its own peak, since the one that wait4 reports starts from its parent's.
_MEASURED = """
import re, sys, time
from system1_agent.cli.main import main
status = main()
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time(), peak, file=sys.stderr)
sys.exit(status)
"""

Row = tuple[str, str, str, str]


class Run(NamedTuple):
    figures: dict[str, Any]
    seconds: float
    megabytes: float


def main() -> int:
    argparse.ArgumentParser(prog="./run bench replay", description=__doc__).parse_args()
    bags = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data")) / "bags"
    if not bags.is_dir():
        sys.exit(f"There are no real bags in {bags}; set SYSTEM1_DATA.")
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, config in BAGS.items():
            print(f"replaying {name}", file=sys.stderr)
            rows += [_speed(bags / name, config), *_trace(bags / name, config, Path(scratch, name))]
        print("replaying a short and a long bag", file=sys.stderr)
        rows.append(_memory(Path(scratch)))
    print(markdown(COLUMNS, rows))
    write_table(ROOT / "out/tables/replay.json", "The black box", "In CPU time.", COLUMNS, rows)
    return int(any(row[-1] == "missed" for row in rows))


def _system1(*words: object) -> Run:
    command = [sys.executable, "-c", _MEASURED, *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(done.stderr)
    seconds, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(json.loads(done.stdout), seconds, kilobytes / 1000)


def _row(what: str, measured: str, aim: str, is_met: bool) -> Row:
    return what, measured, aim, "met" if is_met else "missed"


def _speed(bag: Path, config: Path) -> Row:
    def quickest(*words: object) -> Run:
        runs = [_system1("replay", bag, "--config", config, *words) for _ in range(2)]
        return min(runs, key=lambda run: run.seconds)

    whole, start = quickest(), quickest("--to", 0.001)
    length = whole.figures["duration"]
    speed = length / (whole.seconds - start.seconds)
    measured = f"{speed:.0f}x real time; {length / whole.seconds:.0f}x with the start-up"
    return _row(f"{bag.name}: {length:.0f} s", measured, f"{LEAST_SPEED:g}x", speed >= LEAST_SPEED)


def _trace(bag: Path, config: Path, traces: Path) -> Iterator[Row]:
    """Records the bag's drive as a robot would, and replays that from its second part on."""
    settings = load_settings(config)
    # The second arbiter's parts are small, so that even a short drive has several.
    arbiter, second = Arbiter(settings), Arbiter(settings.changed({"storage.max_megabytes": 5}))
    writer, in_parts = TraceWriter(traces / "whole", arbiter), TraceWriter(traces / "cut", second)
    costs, idle = [], 0
    with open_drive(bag, settings) as drive:
        for moment in drive:
            began = perf_counter()
            step = arbiter.step(moment.time, moment.inputs)
            took, began = perf_counter() - began, thread_time()
            writer.write(moment.time, moment.inputs, step, took)
            costs.append(thread_time() - began)
            idle += step.decision.wanted.is_zero
            in_parts.write(moment.time, moment.inputs, second.step(moment.time, moment.inputs))
    writer.close()
    in_parts.close()
    began = thread_time()
    to_line(save_state(arbiter))
    state_cost = thread_time() - began
    whole = _system1("replay", writer.folder).figures
    size = sum(part.stat().st_size for part in writer.folder.iterdir())
    rate = size / whole["duration"] * 3600 / 1e6
    min(in_parts.folder.glob("*.jsonl")).unlink()
    counts = [whole["replay"], _system1("replay", in_parts.folder).figures["replay"]]
    same = [each["compared"] - each["differing"] - each["rounded"] for each in counts]
    parked = len(costs) - counts[0]["compared"]
    is_whole = same == [each["compared"] for each in counts] and parked <= idle
    measured = (
        f"{same[0]:,} of {counts[0]['compared']:,} decisions exact; "
        f"{parked:,} left out while parked; "
        f"{same[1]:,} of {counts[1]['compared']:,} without its first part"
    )
    yield _row("its trace", measured, "all", is_whole)
    cost = f"{np.median(costs) * 1000:.2f} ms a step, {state_cost * 1000:.0f} ms a part"
    yield "writing that", f"{cost}, {rate:.0f} MB an hour", "", ""


def _memory(scratch: Path) -> Row:
    config, peaks = scratch / "robot.yaml", []
    config.write_text(_SONAR_ROBOT)
    for minutes in MINUTES:
        bag = scratch / f"walls_{minutes}"
        _write_walls(bag, minutes)
        peaks.append(_system1("report", bag, "--config", config, "--out", f"{bag}.html").megabytes)
    return _row(
        f"peak memory of a report, on {MINUTES[0]} and on {MINUTES[1]} minutes",
        f"{peaks[0]:.0f} MB and {peaks[1]:.0f} MB",
        f"within {MOST_GROWTH - 1:.0%}",
        peaks[1] <= MOST_GROWTH * peaks[0],
    )


def _write_walls(bag: Path, minutes: int) -> None:
    """An MCAP bag of a robot with one sonar, which is driven at a new wall every six seconds."""
    store = get_typestore(Stores.ROS2_HUMBLE)

    def make(kind: str, *fields: object) -> Any:
        message_type: Any = store.types[kind.replace("/", "/msg/")]
        return message_type(*fields)

    linear, angular = (make("geometry_msgs/Vector3", x, 0.0, 0.0) for x in (0.3, 0.0))
    twist = make("geometry_msgs/Twist", linear, angular)
    header = make("std_msgs/Header", make("builtin_interfaces/Time", 0, 0), "")
    with rosbag2.Writer(bag, version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        kinds = {"/a": "sensor_msgs/msg/Range", "/cmd_vel": "geometry_msgs/msg/Twist"}
        topics = [writer.add_connection(*pair, typestore=store) for pair in kinds.items()]
        for tick in range(minutes * 600):
            distance = max(1.5 - 0.03 * (tick % 60), 0.05)
            echo = make("sensor_msgs/Range", header, 0, 0.5, 0.02, 4.0, distance)
            for topic, message in zip(topics, (echo, twist), strict=True):
                writer.write(topic, (tick + 1) * 10**8, store.serialize_cdr(message, topic.msgtype))


if __name__ == "__main__":
    sys.exit(main())
