"""Starts one planner for a fleet: ros2 launch system1_agent planner.launch.py config:=FILE"""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from system1_agent.settings.robot_file import load_fleet_settings


def planner(context: LaunchContext) -> list[Node]:
    config = LaunchConfiguration("config").perform(context)
    load_fleet_settings(config)  # a mistake ends the launch, where the node would be respawned
    return [
        Node(
            package="system1_agent",
            executable="planner",
            # Left to launch_ros, which knows of any namespace that an including file has pushed.
            namespace=LaunchConfiguration("namespace").perform(context) or None,
            arguments=["--fleet", TextSubstitution(text=config)],
            output="screen",
            respawn=True,
            respawn_delay=2.0,
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "config",
                default_value="",
                description="a file with a `planner` section; without one, the defaults",
            ),
            DeclareLaunchArgument("namespace", default_value="", description="for the node"),
            OpaqueFunction(function=planner),
        ]
    )
