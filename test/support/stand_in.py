"""A robot in a room, as its drivers show it. `kits` says what each maker's drivers send.

Time is an argument, so it runs live, or into a bag as fast as it can. Points are complex numbers.
"""

import cmath
import math
from array import array
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import CameraInfo, Range
from tf2_msgs.msg import TFMessage

from system1_agent.nodes.base.commands import command_type
from system1_agent.nodes.base.messages import to_stamp
from system1_agent.ros_data.conversion import command_from_message
from system1_agent.sim.robot.hardware import Sonar
from system1_agent.sim.robot.sonar import Flaws
from system1_agent.sim.ros.messages import (
    command_to_message,
    odometry_to_message,
    reading_to_message,
)
from system1_agent.vocabulary import (
    ImageReading,
    ImuReading,
    Mount,
    Odometry,
    Pose,
    RangeReading,
    ScanReading,
    Velocity,
)
from system1_agent.vocabulary.rotations import quaternion_of, rotation

from .solids import Box, floor_to

STEP = 0.01
INTERFACES = Path(__file__).parents[2] / "sandbox/interfaces"
RELIABLE, BEST_EFFORT = QoSProfile(depth=10), qos_profile_sensor_data
KEPT = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OPTICAL = Mount(roll=-math.pi / 2, yaw=-math.pi / 2)
WALLS = [Box((2.0, 3.0)), Box((-3.0, -1.6)), Box((-3, 3), (1.5, 3)), Box((-3, 3), (-3, -1.9))]
ROOM = [floor_to(), *(Box(each.x, each.y, (0, 2.5)) for each in WALLS), Box((-1, -0.4), (1, 1.5))]
COLOURS = np.float32([(150, 120, 85), *[(205, 203, 195)] * 4, (60, 70, 110), (170, 50, 40)])
GRAIN = cv2.resize(np.random.default_rng(0).normal(1, 0.05, (128, 16)), (512, 512))


@dataclass
class Driver:
    """`make` takes the StandIn and the stamp. A rate of zero sends once, and None never."""

    node: str
    topic: str
    rate: float | None
    make: Callable
    qos: QoSProfile = field(default_factory=lambda: RELIABLE)
    delay: float = 0.005
    is_picture: bool = False


@dataclass(kw_only=True)
class Kit:
    size: dict  # which its owner measures, and writes into the robot file
    body: tuple  # m from the base's frame to its nose, its tail and its sides
    drivers: list
    base: tuple  # the node that drives the motors, its topic, and the type's word
    mux: tuple = ()  # a node that passes commands on to the base, and the topic that it takes
    speed: float  # at which its owner drives it
    braking: float
    reaction: float
    timeout: float = math.inf
    gain: float = 1.0
    least_speed: float = 0.0
    wheelbase: float = 0.0  # if it steers
    is_mecanum: bool = False
    sees: tuple = (1, -1, 1j, -1j)  # the directions in which a sensor would find a box
    fears_drops: bool = False  # a sensor looks down, but only ahead

    def command(self, time, velocity):
        if not self.wheelbase:
            return command_to_message(velocity, self.base[2], time)
        message = command_type("ackermann")()
        message.header.stamp, message.drive.speed = to_stamp(time), float(velocity.x)
        message.drive.steering_angle = math.atan(velocity.turn * self.wheelbase / (velocity.x or 1))
        return message


class StandIn:
    def __init__(self, kit, now):
        self.kit, self.now, self.random = kit, now, np.random.default_rng(0)
        self.at, self.yaw, self.speed, self.turn, self.force = 0j, 0.0, 0j, 0.0, 0j
        self.counted = 0j  # where it would be, had it never gone sideways
        self.boxes, self.memo = list(ROOM), {}
        self._commands = deque([(-math.inf, Velocity())])
        self._due = [math.inf if each.rate is None else now for each in kit.drivers]
        self._on_the_way = []

    def hear(self, now, message):
        self._commands.append((now, command_from_message(message, self.kit.wheelbase)))

    def advance(self, now):
        """The drivers and the messages that they send by then."""
        self.now = max(self.now, now - 0.15)  # it stands still while this process does
        while (step := min(now - self.now, STEP)) > 1e-6:
            self._move(step)
        for number, driver in enumerate(self.kit.drivers):
            if self._due[number] <= now + 1e-6:
                period = 1 / driver.rate if driver.rate else math.inf
                self._due[number] = max(self._due[number] + period, now + period / 2)
                self._on_the_way.append((now + driver.delay, driver, driver.make(self, now)))
        sent = [each[1:] for each in self._on_the_way if each[0] <= now]
        self._on_the_way = [each for each in self._on_the_way if each[0] > now]
        return sent

    def _move(self, step):
        kit, self.now = self.kit, self.now + step
        while len(self._commands) > 1 and self._commands[1][0] + kit.reaction <= self.now:
            self._commands.popleft()
        given, told = self._commands[0]
        told = told.scaled(kit.gain * (self.now < given + kit.reaction + kit.timeout))
        goal = complex(told.x, told.y * kit.is_mecanum) * (told.speed >= kit.least_speed)
        most, change = kit.braking * step, goal - self.speed
        change *= most / max(most, abs(change))
        self.speed, self.force = self.speed + change, change / step
        self.turn += np.clip(told.turn - self.turn, -8 * most, 8 * most)
        self.at += self.speed * cmath.rect(step, self.yaw)
        self.counted += self.speed.real * cmath.rect(step, self.yaw)
        self.yaw += self.turn * step

    def cast(self, mount, rays):
        """How far each ray goes, what it meets, and where. They are in the sensor's frame."""
        place = self.at + complex(mount.x, mount.y) * cmath.rect(1, self.yaw)
        key = (id(rays), round(place.real, 4), round(place.imag, 4), round(self.yaw, 4))
        if self.memo.get(mount, [None])[0] != (key := (*key, len(self.boxes))):
            origin = np.array([place.real, place.imag, mount.z])
            rays = rotation(mount.roll, mount.pitch, mount.yaw + self.yaw) @ rays
            hits = np.array([box.distances(origin, rays) for box in self.boxes])
            far = hits.min(axis=0).clip(max=99)
            self.memo[mount] = key, (far, hits.argmin(axis=0), origin[:, None] + rays * far)
        return self.memo[mount][1]


def transforms(*links):
    """Each link is a parent, a child and a Mount."""

    def make(robot, stamp):
        message = TFMessage(transforms=[TransformStamped() for _ in links])
        for each, (parent, child, at) in zip(message.transforms, links, strict=True):
            each.header.stamp, each.header.frame_id = to_stamp(stamp), parent
            each.child_frame_id, shift, q = (
                child,
                each.transform.translation,
                each.transform.rotation,
            )
            shift.x, shift.y, shift.z = float(at.x), float(at.y), float(at.z)
            q.w, q.x, q.y, q.z = quaternion_of(at.roll, at.pitch, at.yaw)
        return message

    return make


def odometry(frame, *, least=0.0):
    """None of these bases tells of going sideways. Below `least` it reports rest."""

    def make(robot, stamp):
        speed, turn = np.array([robot.speed.real, robot.turn]) * robot.random.normal(1, 0.015, 2)
        moving = Velocity(speed, 0.0, turn).scaled(float(abs(speed) >= least))
        pose = Pose(robot.counted.real, robot.counted.imag, robot.yaw)
        return odometry_to_message(Odometry(stamp, pose, moving), frame)

    return make


def imu(frame, mount=None, *, gravity=9.81, force_unit=1.0, rate_unit=1.0):
    axes = rotation(mount.roll, mount.pitch, mount.yaw).T if mount else np.eye(3)

    def make(robot, stamp):
        force = robot.force + 1j * robot.turn * robot.speed
        shaking = 0.02 + 0.6 * abs(robot.speed) + 0.1 * abs(robot.turn)
        force = axes @ robot.random.normal([force.real, force.imag, gravity], shaking) / force_unit
        rates = axes @ robot.random.normal([0, 0, robot.turn], 0.002 + shaking / 30) / rate_unit
        return reading_to_message(ImuReading(frame, stamp, force.tolist(), rates.tolist()))

    return make


def lidar(frame, mount, rate, angles, limits, *, none=math.inf, least=0.0, hidden=()):
    """`hidden` holds the angles of posts that are too near to give a return."""
    rays = np.array([np.cos(angles), np.sin(angles), 0 * angles])
    is_hidden = sum((np.cos(angles - each) > math.cos(0.05) for each in hidden), 0 * angles) > 0
    step = float(angles[1] - angles[0])

    def make(robot, stamp):
        ranges = robot.cast(mount, rays)[0] + robot.random.normal(0, 0.006, len(angles))
        is_lost = (robot.random.random(len(angles)) < 0.02) | (ranges < max(least, limits[0]))
        ranges = np.where(is_lost | is_hidden, none, ranges)
        began = stamp - 0.5 / rate
        scan = ScanReading(frame, began, ranges, float(angles[0]), step, *limits, 1 / rate)
        message = reading_to_message(scan)
        message.time_increment = abs(step) / math.tau / rate
        return message

    return make


def sonar(frame, mount):
    """An HC-SR04, with its lost and its false echoes. Its driver passes on what is out of range."""
    angles = np.linspace(-0.25, 0.25, 11)
    rays = np.array([np.cos(angles), np.sin(angles), 0 * angles])

    def make(robot, stamp):
        flaws = robot.memo.setdefault(id(rays), Flaws(Sonar(noise=0.003), robot.random))
        heard = min(flaws.spoil(float(robot.cast(mount, rays)[0].min())), 4.0)
        return reading_to_message(RangeReading(frame, stamp, heard, 0.04, 2.0, 0.78))

    return make


class Camera:
    """It is drawn coarsely and enlarged, to spare the processor."""

    def __init__(self, frame, mount, angle, size):
        self.frame, self.mount, self.size = frame, mount, size
        self.focal = size[0] / 2 / math.tan(angle / 2)
        self.shape = (120 * size[1] // size[0], 120)
        up, left = (((n - 1) / 2 - np.arange(n)) * size[0] / 120 / self.focal for n in self.shape)
        self.rays = np.array(np.broadcast_arrays(1.0, left, up[:, None])).reshape(3, -1)

    def info(self, robot, stamp):
        (width, height), focal = self.size, self.focal
        message = CameraInfo(width=width, height=height, distortion_model="plumb_bob")
        message.k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
        message.header.stamp, message.header.frame_id = to_stamp(stamp), self.frame
        return message

    def picture(self, encoding):
        def make(robot, stamp):
            _, met, (x, y, z) = robot.cast(self.mount, self.rays)
            grain = GRAIN[((y + z) * 300).astype(int) % 512, (x * 300).astype(int) % 512]
            shade = grain * robot.random.normal(1, 0.01, len(met))
            pixels = (
                (COLOURS[met.clip(max=len(ROOM))] * shade[:, None]).clip(0, 255).astype(np.uint8)
            )
            order = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "mono8": [1]}[encoding]
            return self._image(stamp, pixels[:, order], encoding, cv2.INTER_LINEAR)

        return make

    def depth(self, least):
        def make(robot, stamp):
            far = robot.cast(self.mount, self.rays)[0]
            depths = far + robot.random.normal(0, 0.002, len(far)) * far**2
            pixels = (1000 * depths * ((least < far) & (far < 8))).astype("<u2")
            return self._image(stamp, pixels, "16UC1", cv2.INTER_NEAREST_EXACT)

        return make

    def _image(self, stamp, pixels, encoding, method):
        pixels = cv2.resize(pixels.reshape(*self.shape, -1), self.size, interpolation=method)
        data, step = array("B", pixels.tobytes()), pixels.strides[0]
        return reading_to_message(ImageReading(self.frame, stamp, data, encoding, *self.size, step))


def hand_drive(kit):
    """What `system1 calibrate` asks for, cut short: how long each command is held."""
    still, ahead = (0.4 + kit.speed / kit.braking, Velocity()), Velocity(kit.speed)
    moves = [ahead] * 3 + [Velocity(ahead.x if kit.wheelbase else 0.0, 0.0, 1.0)] * 2
    moves += [Velocity(0.0, kit.speed)] * kit.is_mecanum
    legs = [(1.4, move.scaled(sign)) for move in moves for sign in (1, -1)]
    return [still, *(each for leg in legs for each in (leg, still))]


def type_name(kind):
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def record(kit, folder, start=1.7e9):
    """The bag of a hand drive. As most do, it leaves the colour frames out."""
    drivers = [each for each in kit.drivers if not each.is_picture or len(kit.drivers) == 1]
    robot, connections = StandIn(replace(kit, drivers=drivers), start), {}
    types = get_typestore(Stores.ROS2_JAZZY if hasattr(Range, "variance") else Stores.ROS2_HUMBLE)
    for file in sorted(INTERFACES.glob("ackermann_msgs/msg/*.msg")):
        types.register(get_types_from_msg(file.read_text(), f"ackermann_msgs/msg/{file.stem}"))
    told = [wanted for lasts, wanted in hand_drive(kit) for _ in range(round(lasts / STEP))]
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:

        def write(topic, message):
            kind = type_name(type(message))
            if topic not in connections:
                connections[topic] = bag.add_connection(f"/{topic}", kind, typestore=types)
            bag.write(connections[topic], round(now * 1e9), serialize_message(message))

        for number, wanted in enumerate(told):
            now = start + number * STEP
            if number % 5 == 0:
                write(kit.base[1], command := kit.command(now, wanted))
                robot.hear(now, command)
            for driver, message in robot.advance(now):
                write(driver.topic, message)
