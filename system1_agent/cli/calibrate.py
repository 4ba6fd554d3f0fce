"""Measures a robot while you drive it by hand, and writes what it finds into the robot file. It
only listens, and does not guard the robot.

examples: system1 calibrate robot.yaml
          system1 calibrate robot.yaml --bag drive.mcap --dry-run

It exits with 0 if it measured the braking, and with 1 if not.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..perception.lens import CAMERA_INFO
from ..perception.sensor_type import type_of
from ..ros_data.conversion import COMMANDS, ODOMETRY
from ..settings import load_settings
from ..setup.calibration.drive import Drive
from ..setup.calibration.measuring import measure
from ..setup.calibration.rewriting import check_writable, rewrite
from ..setup.graph_sample import GraphSample
from ..vocabulary import InputError, TopicSample
from .listening import add_listening_arguments, hear_robot, progress
from .up import add_remap_argument

PROMPTS = {  # by the share of the time at which each is given
    0.0: "Face a wall, with room to stop. Drive at top speed, stop at once, and stand for a "
    "second. Do the same backwards, and go on to and fro.",
    0.45: "Turn left and stop, then right and stop, and go on so.",
    0.65: "Drive straight at ever lower speeds, for 2 s each, until the robot stands.",
    0.88: "Turn slowly, and send no command at all for 3 s. Then stop the robot.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("--bag", help="read this in place of a running robot; it needs no ROS")
    parser.add_argument("--dry-run", action="store_true", help="leave the robot file as it is")
    parser.add_argument("--commands", default="", metavar="TOPIC", help="(default: cmd_vel)")
    parser.add_argument("--odometry", default="", metavar="TOPIC", help="(default: odom)")
    add_remap_argument(parser)
    add_listening_arguments(parser, 70)


def run(options: argparse.Namespace) -> int:
    file = Path(options.config).expanduser()
    drive, notes, is_cut_short = Drive(load_settings(file)), [], False
    if not options.dry_run:
        check_writable(file)  # before the drive, which would be in vain
    try:
        if options.bag:
            from ..setup.bags import read_bag

            named = options.namespace, options.commands, options.odometry
            notes = read_bag(drive, options.bag, *named)
        else:
            is_cut_short = _hear(drive, options)
        progress("Measuring")
        measurements = measure(drive)
    except KeyboardInterrupt:
        print(f"Interrupted; {file} is unchanged.", file=sys.stderr)
        return 130
    before = drive.settings.parameters()
    changes = {k: v for each in measurements for k, v in each.changes.items() if v != before.get(k)}
    if not options.json:
        print(*(f"note: {note}" for note in notes), *measurements, "", sep="\n")
        for name, value in changes.items():
            print(f"{name}: {value} (was {before.get(name, 'not given')})")
    old = rewrite(file, changes) if changes and not (options.dry_run or is_cut_short) else None
    if options.json:
        found = {each.name: asdict(each) for each in measurements}
        told = {"measurements": found, "changes": changes, "old": old and str(old), "notes": notes}
        print(json.dumps(told, indent=2))
    else:
        print(f"Wrote {file}. The old one is {old}." if old else f"{file} is unchanged.")
    has_braking = any(each.name == "braking" and each.value for each in measurements)
    return 130 if is_cut_short else int(not has_braking)


@dataclass
class _Tap(TopicSample):
    """Passes every message on, where a sample would keep the first few."""

    takers: list[Callable[[float, Any], None]] = field(default_factory=list)

    def take(self, time: float, message: Any) -> None:
        for take in self.takers:
            take(time, message)


def _hear(drive: Drive, options: argparse.Namespace) -> bool:
    """Whether it was interrupted."""
    commands, prompts, began = options.commands or "cmd_vel", dict(PROMPTS), time.monotonic()

    def wanted(heard: GraphSample) -> list[TopicSample]:
        drive.tree = heard.tree
        for share in [s for s in prompts if time.monotonic() >= began + s * options.listen]:
            print(f"-> {prompts.pop(share)}", file=sys.stderr, flush=True)
        routes = [(commands, list(COMMANDS), drive.take_command)]
        routes.append((options.odometry or "odom", [ODOMETRY], drive.take_odometry))
        for name, sensor in drive.settings.sensors.items():
            record, kind = type_of(sensor), heard.topic(sensor.topic).type
            routes.append((sensor.topic, [kind], partial(drive.take_reading, name, kind)))
            if lens := record.lens_topic(sensor):
                routes.append((lens, [CAMERA_INFO], partial(drive.take_lens, name)))
        taps: dict[str, _Tap] = {}
        for name, kinds, take in routes:
            topic = heard.topic(name)
            if topic.publishers and topic.type in kinds and not isinstance(topic, _Tap):
                taps.setdefault(topic.name, _Tap(**vars(topic))).takers.append(take)
        heard.topics.update(taps)
        return list(taps.values())

    try:
        hear_robot(options, wanted, drive.settings)
    except KeyboardInterrupt:
        print("Interrupted, so this only shows what was heard so far.", file=sys.stderr)
        return True
    if not drive.commands:
        raise InputError(f"no command came on {commands}; --commands names the base's own topic")
    return False
