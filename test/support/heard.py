"""What a listener would have heard of a robot, made of real ROS messages."""

import math

from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, Imu, LaserScan, Range
from tf2_msgs.msg import TFMessage

from system1_agent.nodes.base.messages import to_stamp
from system1_agent.setup.graph_sample import GraphSample
from system1_agent.vocabulary import Endpoint, TopicSample

TWIST, STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
START = 1000.0


def sonar(distance=1.0, **fields):
    fields = {"min_range": 0.02, "max_range": 4.0, "field_of_view": 0.5, **fields}
    return lambda count: Range(range=distance * (1 + 0.001 * (count % 2)), **fields)


def imu(gravity=9.8):
    def reading(count):
        message = Imu()
        message.linear_acceleration.z = gravity * (1 + 0.001 * (count % 2))
        return message

    return reading


def lidar(near=()):
    """Its beams are a degree apart, and those in `near` end at 0.08 m."""
    ranges = [0.08 if beam in near else 2.0 for beam in range(360)]
    fields = {"angle_increment": math.tau / 360, "range_min": 0.05, "range_max": 8.0}
    return lambda _: LaserScan(ranges=ranges, **fields)


def camera(picture, encoding="rgb8"):
    height, width = picture.shape[:2]
    fields = {"height": height, "width": width, "step": picture.strides[0], "encoding": encoding}
    return lambda _: Image(data=picture.tobytes(), **fields)


def transforms(parent="base_link", **places):
    message = TFMessage()
    for frame, (x, y, z, yaw) in places.items():
        one = TransformStamped(child_frame_id=frame)
        one.header.frame_id, at, turn = parent, one.transform.translation, one.transform.rotation
        at.x, at.y, at.z, turn.z, turn.w = (
            *map(float, (x, y, z)),
            math.sin(yaw / 2),
            math.cos(yaw / 2),
        )
        message.transforms.append(one)
    return message


class Robot(GraphSample):
    """With a teleop, a base and odometry."""

    def __init__(self, namespace=""):
        super().__init__(namespace)
        self.wire("cmd_vel_in", publishers=[Endpoint("/teleop", TWIST)])
        self.wire("cmd_vel", subscribers=[Endpoint("/base", TWIST)])
        self.play("odom", lambda _: Odometry())

    def wire(self, name, publishers=(), subscribers=()):
        name, kind = self.absolute(name), [*publishers, *subscribers][0].type
        self.topics[name] = TopicSample(name, kind, list(publishers), list(subscribers))
        return self.topics[name]

    def play(self, name, make, *, rate=20, age=0.01, frame="", reliable=True, seconds=3):
        kind = type(make(0))
        kind = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
        topic = self.wire(name, [Endpoint("/driver", kind, reliable)])
        for count in range(round(rate * seconds)):
            message, time = make(count), START + count / rate
            if hasattr(message, "header"):
                message.header.frame_id = frame if isinstance(frame, str) else frame[count % 2]
                message.header.stamp = to_stamp(0.0 if age is None else time - age)
            topic.take(time, message)
        return self
