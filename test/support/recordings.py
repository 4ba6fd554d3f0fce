"""Traces and bags to test on."""

import json
import math

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from system1_agent.cli.main import main
from system1_agent.recording.trace.writer import TraceWriter

from .bench import Bench

ROS2, ROS1 = get_typestore(Stores.ROS2_HUMBLE), get_typestore(Stores.ROS1_NOETIC)
START = 1_700_000_000.0


class TracedBench(Bench):
    def __init__(self, traces, *names, **settings):
        super().__init__(*names, **settings)
        self.writer = TraceWriter(traces, self.arbiter)

    def give(self, *inputs):
        super().give(*inputs)
        self.writer.write(self.time, inputs, self.steps[-1], 0.0004)
        return self.decision

    def run_to_a_case(self, **says):
        known = len(self.cases)
        for _ in range(400):
            self.run(**says)
            if len(self.cases) > known:
                return self.cases[-1]
        raise AssertionError("no case was opened")

    def close(self):
        self.writer.close()
        return self.writer.folder


def system1(capsys, *words):
    """The exit status, and what it printed: parsed with --json, and the error if it failed."""
    status = main([str(word) for word in words])
    said = capsys.readouterr()
    if status == 2:
        assert len(said.err.splitlines()) == 1, said.err
        return status, said.err
    return status, json.loads(said.out) if "--json" in words else said.out


def write_bag(path, messages, storage="mcap"):
    """`messages(make)` yields the time, topic and message; `make(type, **fields)` builds one."""
    store = ROS1 if storage == "ros1" else ROS2

    def make(kind, **fields):
        if kind == "header":
            whole, part = divmod(round(fields["stamp"] * 1e9), 10**9)
            stamp = make("builtin_interfaces/Time", sec=whole, nanosec=part)
            kind, fields = "std_msgs/Header", {"stamp": stamp, "frame_id": fields.get("frame", "")}
            fields |= {"seq": 0} if storage == "ros1" else {}
        return store.types[kind.replace("/", "/msg/")](**fields)

    if storage == "ros1":
        writer, serialize = rosbag1.Writer(path), store.serialize_ros1
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        serialize = store.serialize_cdr
    connections = {}
    with writer:
        for time, topic, message in messages(make):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], round(time * 1e9), serialize(message, kind))
    return path


def twist(make, x):
    linear, angular = (make("geometry_msgs/Vector3", x=v, y=0.0, z=0.0) for v in (x, 0.0))
    return make("geometry_msgs/Twist", linear=linear, angular=angular)


def sonar(make, stamp, distance):
    return make(
        "sensor_msgs/Range",
        header=make("header", stamp=stamp, frame="sonar"),
        radiation_type=0,
        field_of_view=0.5,
        min_range=0.02,
        max_range=4.0,
        range=distance,
    )


def image(make, stamp, picture):
    height, width = picture.shape[:2]
    return make(
        "sensor_msgs/Image",
        header=make("header", stamp=stamp),
        height=height,
        width=width,
        encoding="rgb8",
        is_bigendian=0,
        step=3 * width,
        data=np.ravel(picture),
    )


def toward_walls(seconds=6.0, commands=("/cmd_vel",), prefix=""):
    """A robot that is told to drive at 0.3 m/s. Every 6 s a wall comes from 1.5 m to 0.05 m."""

    def messages(make):
        for tick in range(round(seconds * 20)):
            time = START + tick / 20
            distance = max(1.5 - 0.3 * math.fmod(tick / 20, 6), 0.05)
            yield time, f"{prefix}/front", sonar(make, time, distance)
            for number, topic in enumerate(commands, 1):
                yield time + 0.01, prefix + topic, twist(make, 0.3 / number)

    return messages
