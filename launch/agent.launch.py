"""ros2 launch system1_agent agent.launch.py config:=robot.yaml"""

import posixpath

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription
from system1_agent.cli.launch_status import pass_on_failure
from system1_agent.nodes.startup.processes import ENVIRONMENT, processes

OVERRIDES = ("mode", "use_sim_time", "autostart")
TOPICS = ("cmd_vel_in", "cmd_vel", "odom")


def nodes(context: LaunchContext) -> list[Node]:
    def given(name: str) -> str:
        return str(LaunchConfiguration(name).perform(context))

    overrides = {name: given(name) for name in OVERRIDES if given(name)}
    remappings = [(name, given(f"{name}_topic")) for name in TOPICS if given(f"{name}_topic")]
    wanted = processes(given("config"), overrides=overrides, remaps=remappings)
    pushed = context.launch_configurations.get("ros_namespace", "")
    namespace = posixpath.join("/", pushed, given("namespace"))
    return [
        # It starts the nodes with these ROS arguments, and starts again those that die.
        Node(
            package="system1_agent",
            executable="supervisor",
            # Left to launch_ros, which knows of any namespace that an including file has pushed.
            namespace=given("namespace") or None,
            # A launch that is terminated leaves its processes running.
            arguments=["--ends-with-parent", f"--namespace={namespace}", *wanted.executables],
            ros_arguments=[TextSubstitution(text=word) for word in wanted.ros_arguments],
            additional_env=ENVIRONMENT,
            on_exit=pass_on_failure,
            output="screen",
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", description="the robot file"),
            DeclareLaunchArgument("namespace", default_value="", description="for all nodes"),
            *(
                DeclareLaunchArgument(name, default_value="", description="overrides the file's")
                for name in OVERRIDES
            ),
            *(
                DeclareLaunchArgument(f"{name}_topic", default_value="", description=f"for {name}")
                for name in TOPICS
            ),
            OpaqueFunction(function=nodes),
        ]
    )
