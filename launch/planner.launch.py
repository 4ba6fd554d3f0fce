"""Starts one planner for a fleet: ros2 launch system1_agent planner.launch.py config:=FILE"""

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "config",
                default_value="",
                description="a file with a `planner` section; without one, the defaults",
            ),
            Node(
                package="system1_agent",
                executable="planner",
                arguments=["--fleet", LaunchConfiguration("config")],
                output="screen",
                respawn=True,
                respawn_delay=2.0,
            ),
        ]
    )
