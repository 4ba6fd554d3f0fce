"""Our quick reading of a message gives what rclpy's does."""

import random
import struct
from array import array

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage, Image, Imu, LaserScan, Range
from support.bench import FRONT
from support.graph import Graph

from system1_agent import msg
from system1_agent.nodes.base.unpacking import MALFORMED, unpack

KINDS = [Range, Imu, LaserScan, Image, CompressedImage, Odometry, Twist, TwistStamped]
KINDS += [msg.Judgment, msg.Decision]


def filled(message, chance):
    """Texts and arrays differ in length, so that what follows them meets every alignment."""
    for name, kind in message.get_fields_and_field_types().items():
        value, count = getattr(message, name), chance.randrange(9)
        if isinstance(value, np.ndarray):
            value = [chance.random() for _ in value]
        elif isinstance(value, array):
            value = array(value.typecode, chance.choices(range(256), k=count))
        elif isinstance(value, list):
            is_text = "string" in kind
            value = ["ä" * n if is_text else filled(msg.Sector(), chance) for n in range(count)]
        elif isinstance(value, str):
            value = "".join(chance.choices("ab前", k=count))
        elif isinstance(value, bool | int | float):
            value = type(value)(chance.uniform(0, 100))
        else:
            filled(value, chance)
        setattr(message, name, value)
    return message


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {name: plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if hasattr(value, "_asdict"):
        return {name: plain(each) for name, each in value._asdict().items()}
    is_array = isinstance(value, list | array | memoryview | np.ndarray)
    return [plain(each) for each in value] if is_array else value


@pytest.mark.parametrize("kind", KINDS)
def test_every_field_is_as_rclpy_reads_it(kind):
    chance = random.Random(0)
    for _ in range(50):
        data = serialize_message(filled(kind(), chance))
        assert plain(unpack(kind, data)) == plain(deserialize_message(data, kind))


def test_a_big_endian_sender_is_understood():
    twist = unpack(Twist, bytes(4) + struct.pack(">6d", 0.3, 0, 0, 0, 0, -1.0))
    assert (twist.linear.x, twist.angular.z) == (0.3, -1.0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_message_that_is_cut_short_is_refused(kind):
    data = serialize_message(filled(kind(), random.Random(1)))
    for length in range(4, len(data) - 4):  # the last bytes may be padding
        with pytest.raises(MALFORMED):
            unpack(kind, data[:length])


def test_a_node_names_such_a_message_and_the_robot_stands():
    with Graph({"sensors": {"front": FRONT}}) as graph:
        sonar = graph.node.create_publisher(Range, "front", 5)
        graph.node.create_timer(0.05, lambda: sonar.publish(serialize_message(Range())[:24]))
        graph.drive(0.3)
        graph.wait(lambda: any("on front is no valid Range" in line for line in graph.log))
        graph.decides("stop", "failed_sensor")
