"""What the supervisor loads before it forks, so that it is in memory once.

What only one process needs is left to it, or most of that would come to be in memory twice.
"""

import importlib
import sys
from contextlib import suppress

_MODULES = (
    "nodes.base.process",
    "nodes.arbiter.command_topics",
    "nodes.arbiter.requests",
    "nodes.arbiter.restarts",
    "nodes.arbiter.zones",
    "perception.imu",
    "perception.lidar",
)
# One of each package, which brings those that it is made of.
_MESSAGES = (
    "diagnostic_msgs/msg/DiagnosticArray",
    "lifecycle_msgs/srv/ChangeState",
    "nav_msgs/msg/Odometry",
    "rcl_interfaces/msg/ParameterEvent",
    "sensor_msgs/msg/BatteryState",
    "std_srvs/srv/Trigger",
    "system1_agent/action/Deliberate",
    "system1_agent/srv/Evidence",
    "tf2_msgs/msg/TFMessage",
)
_LOADER = "rosidl_generator_py"


def load_shared() -> None:
    for module in _MODULES:
        importlib.import_module(f"system1_agent.{module}")
    from rclpy.type_support import check_for_type_support

    from ..base.message_types import message_type

    leave_out_code_generator()
    for name in _MESSAGES:
        check_for_type_support(message_type(name))


def leave_out_code_generator() -> None:
    """The first use of a message imports it with its parsers, if they are there, and needs none."""
    if _LOADER not in sys.modules:
        generator = f"{_LOADER}.generate_py_impl"
        sys.modules[generator] = None  # type: ignore[assignment]
        with suppress(ImportError):
            importlib.import_module(_LOADER)
        del sys.modules[generator]
