"""ros2 launch system1_agent sim.launch.py config:=robot.yaml [scenario:=NAME | world:=FILE.sdf]

With a scenario, its driver drives and the launch ends with it. Otherwise the robot waits for
commands on cmd_vel_in, in the world or in the demo's room, until the launch is ended.
"""

from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node, SetParameter
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from system1_agent.sim.tryout.launching import ARGUMENTS, plan


def simulation(context: LaunchContext) -> list[GroupAction]:
    given = {name: str(LaunchConfiguration(name).perform(context)) for name in ARGUMENTS}
    planned = plan(given)
    agent = {"config": given["config"], "namespace": given["namespace"], "mode": planned.mode}
    actions = [
        *(SetEnvironmentVariable(name, value) for name, value in planned.environment.items()),
        Node(
            package="system1_agent",
            executable="system1",
            namespace=given["namespace"] or None,
            arguments=[TextSubstitution(text=word) for word in planned.command],
            on_exit=Shutdown(reason="the simulation has ended"),
            output="screen",
        ),
        SetParameter("storage.directory", ParameterValue(planned.storage, value_type=str)),
        IncludeLaunchDescription(
            str(Path(__file__).with_name("agent.launch.py")),
            launch_arguments={**agent, "use_sim_time": "true"}.items(),
        ),
    ]
    return [GroupAction(actions)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=meaning)
                for name, (default, meaning) in ARGUMENTS.items()
            ),
            OpaqueFunction(function=simulation),
        ]
    )
