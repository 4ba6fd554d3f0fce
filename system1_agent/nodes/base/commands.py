"""Publishes a velocity as whichever type of command the robot file names."""

from __future__ import annotations

import math
from typing import Any

from geometry_msgs.msg import Twist

from ...ros_data.conversion import COMMANDS
from ...vocabulary import InputError, Velocity
from .agent_node import AgentNode
from .message_types import message_type
from .messages import to_stamp, velocity_to_message


def command_type(word: str) -> type:
    (name,) = (name for name, each in COMMANDS.items() if each == word)
    if (kind := message_type(name)) is None:
        raise InputError(f"cmd_vel needs the ROS package {name.partition('/')[0]}; install it")
    return kind


class CommandPublisher:
    def __init__(self, node: AgentNode, topic: str, word: str, depth: int) -> None:
        self._node, kind = node, command_type(word)
        self.publisher = node.create_publisher(kind, topic, depth)
        self._message: Any = kind()  # used again, since making one would delay each stop

    def send(self, velocity: Velocity) -> None:
        message, robot = self._message, self._node.settings.robot
        if drive := getattr(message, "drive", None):
            drive.speed = float(velocity.x)
            if velocity.x:  # or the steering stays, so that it brakes along the path it was on
                drive.steering_angle = math.atan(velocity.turn * robot.wheelbase / velocity.x)
        else:
            velocity_to_message(velocity, getattr(message, "twist", message))
        if not isinstance(message, Twist):
            message.header.stamp = to_stamp(self._node.now())
            message.header.frame_id = robot.base_frame
        self.publisher.publish(message)
