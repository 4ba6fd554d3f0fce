"""Hears a robot, or a drive, in a bag. Apart from the rest, which must work without rosbags."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from ..perception.lens import CAMERA_INFO
from ..perception.sensor_type import type_of
from ..recording.bags.bag import Bag
from ..recording.bags.playback import CLOCK
from ..recording.bags.topics import BagTopics, Choices
from ..ros_data.conversion import COMMANDS
from ..vocabulary import InputError, TopicSample, seconds
from .calibration.drive import Drive
from .graph_sample import GraphSample

BAG_SECONDS = 120.0  # that `init` reads, from its start
LONGEST = 300.0  # s that `calibrate` reads, from the first command on


def hear_bag(path: str, namespace: str = "") -> GraphSample:
    with Bag(path) as bag:
        heard = GraphSample(namespace, is_live=False)
        heard.tree = bag.static_tree(namespace)
        heard.topics = {n: TopicSample(n, t.type) for n, t in bag.topics.items() if t.messages}
        for time, name, message in bag.messages(topic.name for topic in heard.telling()):
            if time > bag.start + BAG_SECONDS:
                break
            heard.topics[name].take(time, message)
    return heard


def read_bag(drive: Drive, path: str, namespace: str, commands: str, odometry: str) -> list[str]:
    """Returns what is to be said about the bag."""
    with Bag(path) as bag:
        topics = BagTopics(bag, drive.settings, Choices(namespace, commands, odometry))
        # Not cmd_vel_in, as in a replay: what counts is what the base was told.
        names = [commands] if commands else [drive.settings.topics.cmd_vel, "cmd_vel"]
        sent = next(filter(None, (bag.find(name, namespace) for name in names)), None)
        if not sent or sent.type not in COMMANDS:
            others = [t.name for t in bag.topics.values() if t.type in COMMANDS and t.messages]
            hint = f"--commands can name {' or '.join(others[:4])}" if others else "record cmd_vel"
            raise InputError(f"the bag has no commands on cmd_vel to compare motion with; {hint}")
        drive.tree = bag.static_tree(namespace)
        takers: dict[str, list[Callable[[float, Any], None]]] = defaultdict(list)
        takers[sent.name].append(drive.take_command)
        if topics.odometry:
            takers[topics.odometry.name].append(drive.take_odometry)
        for name, sensor in drive.settings.sensors.items():
            for topic in topics.sensors[name].values():
                takers[topic.name].append(partial(drive.take_reading, name, topic.type))
            lens = (wanted := type_of(sensor).lens_topic(sensor)) and bag.find(wanted, namespace)
            if lens and lens.type == CAMERA_INFO and (info := bag.first(lens.name)):
                drive.take_lens(name, 0.0, info)
        clocks, now = [CLOCK] if bag.find(CLOCK) else [], None
        for time, name, message in bag.messages([*takers, *clocks]):
            if name == CLOCK:
                now = seconds(message.clock)
            elif (now := now if clocks else time) is not None:
                if drive.commands and now > drive.commands[0][0] + LONGEST:
                    return [*topics.notes, f"only {LONGEST:.0f} s of the bag were used"]
                for take in takers[name] if drive.commands or name == sent.name else ():
                    take(now, message)
        return topics.notes + [f"the bag is damaged: {bag.damage}"] * bool(bag.damage)
