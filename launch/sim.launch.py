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
    RegisterEventHandler,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node, SetParameter
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from system1_agent.cli.launch_status import pass_on_failure
from system1_agent.sim.launching import ARGUMENTS, plan


def end_with_simulation(ended: ProcessExited, context: LaunchContext) -> Shutdown:
    pass_on_failure(ended, context)
    return Shutdown(reason="the simulation has ended")


def is_supervisor(action: Action) -> bool:
    ours = ("system1_agent", "supervisor")
    return isinstance(action, Node) and (action.node_package, action.node_executable) == ours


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
            on_exit=end_with_simulation,
            output="screen",
        ),
        RegisterEventHandler(
            OnProcessExit(target_action=is_supervisor, on_exit=Shutdown(reason="the agent ended"))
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
