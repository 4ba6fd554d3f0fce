"""What all our nodes share: settings as parameters, subscriptions, the lifecycle, diagnostics."""

from __future__ import annotations

import time
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from ...deliberation.text import printable
from ...settings import Settings, load_settings
from ...vocabulary import InputError
from ..startup.launch_folder import LaunchFolder
from .freeze_timer import FreezeTimer
from .intake import Inbox, Intake
from .polling import Polling

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
DIAGNOSTICS_PERIOD = 0.5
LONGEST_MESSAGE = 2000
_NOT_SETTINGS = ("config", "start_type_description_service")


class Diagnosis(NamedTuple):
    name: str
    level: bytes
    message: str
    values: tuple[tuple[str, str], ...] = ()


def best_effort(depth: int) -> QoSProfile:
    """Hears every publisher, and never makes one wait."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class AgentNode(LifecycleNode):
    """Make topics and timers in the constructor, through `listen` and `every` if they are to rest
    while the node is inactive. Settings come from the file that the parameter `config` names, with
    any other parameters laid over it, and over those what was set since the launch began."""

    def __init__(self, name: str) -> None:
        self.intake = Intake()
        self.polling = Polling(self.intake, lambda: self.executor and self.executor.wake())
        super().__init__(
            name,
            allow_undeclared_parameters=True,
            automatically_declare_parameters_from_overrides=True,
        )
        self.active = False
        self.ending: list[int] = []  # the signals that have asked its process to end
        self.wakings = 0  # by a message or a timer
        self.launch = LaunchFolder()
        self.freeze_timer: FreezeTimer | None = None  # to be renewed during any long work
        self._changed: dict[str, Any] = self.launch.read(f"settings_{name}", {})
        self.settings = self._declare_settings()
        self.add_on_set_parameters_callback(self._on_parameters)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._levels: dict[str, bytes] = {}
        self.every(DIAGNOSTICS_PERIOD, self._publish_diagnostics)

    @property
    def subscriptions(self) -> Iterator[Any]:
        """Those for which the executor wakes the process."""
        return filter(self.polling.wakes_for, super().subscriptions)

    def start(self) -> None:
        """Called on activation."""

    def stop(self) -> None:
        """Called on deactivation, and before an active node ends."""

    def close(self) -> None:
        """Called once, before the process ends."""

    def diagnose(self) -> Iterable[Diagnosis]:
        return ()

    def now(self) -> float:
        if not self.settings.use_sim_time:
            return time.time()  # the same clock, without rclpy's objects for every message
        return float(self.get_clock().now().nanoseconds / 1e9)

    def arrived(self) -> float:
        """When the message that is being served came; the present, if none is."""
        # Only the wall clock tells that.
        return self.now() - (0.0 if self.settings.use_sim_time else self.intake.waited)

    def listen(
        self,
        kind: Any,
        topic: str,
        callback: Callable[[Any], object],
        qos: Any,
        *,
        droppable: bool = False,
        together: bool = False,
        may_wait: bool = False,
    ) -> Any:
        """A `droppable` message that has waited is dropped for a newer one. With `together`, the
        callback is given a list of all that wait. One that `may_wait` wakes nobody while
        `polling` is on."""

        def take(messages: list[Any]) -> None:
            if self.active and (messages := list(self.deserialise(kind, topic, messages))):
                callback(messages if together else messages[0])

        def on_message(message: Any) -> None:
            self.wakings += 1
            self.intake.put(inbox, message)

        profile = QoSProfile(depth=qos) if isinstance(qos, int) else copy(qos)
        inbox = Inbox(topic, take, deque(maxlen=profile.depth), droppable, together)
        # With one more than the inbox holds, the middleware never drops the only one unseen.
        profile.depth += droppable
        subscription = self.create_subscription(kind, topic, on_message, profile, raw=True)
        if may_wait:
            self.polling.add(subscription, inbox)
        return subscription

    def deserialise(self, kind: type, topic: str, messages: Iterable[bytes]) -> Iterator[Any]:
        """Only now, so that a dropped message costs nothing and a malformed one is named."""
        for data in messages:
            try:
                yield deserialize_message(data, kind)
            except (RuntimeError, ValueError, MemoryError):
                self.get_logger().warning(
                    f"a message on {topic} is no valid {kind.__name__}, and is ignored; "
                    "was its sender built for another version of ROS or of this package?",
                    throttle_duration_sec=10.0,
                )

    def every(
        self, period: float, callback: Callable[[], object], *, even_if_inactive: bool = False
    ) -> Any:
        # A timer on the wall clock would sleep through whatever that clock is set back by.
        clock = None if self.settings.use_sim_time else Clock(clock_type=ClockType.STEADY_TIME)

        def on_time() -> None:
            self.wakings += 1
            if self.active or even_if_inactive:
                callback()

        return self.create_timer(period, on_time, clock=clock)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self.active = True
        self.start()
        return super().on_activate(state)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self.rest()
        return super().on_deactivate(state)

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self.rest()
        return super().on_shutdown(state)

    def rest(self) -> None:
        if self.active:
            self.active = False
            self.stop()

    def _declare_settings(self) -> Settings:
        given = _values(self.get_parameters_by_prefix("").values())
        config = given.get("config")
        overrides = {
            name: value
            for name, value in given.items()
            if name not in _NOT_SETTINGS and not name.startswith("qos_overrides.")
        }
        if not overrides.get("use_sim_time"):
            del overrides["use_sim_time"]  # rclpy declares it, whether it was given or not
        if config:
            settings = load_settings(str(config)).changed(overrides)
        else:
            settings = Settings.from_dict(overrides)
        if self._changed:
            settings = settings.changed(self._changed)
            kept = ", ".join(f"{name}: {value}" for name, value in self._changed.items())
            self.get_logger().info(f"kept from before the restart: {kept}")
        values = settings.parameters()
        self.set_parameters([Parameter("use_sim_time", value=values.pop("use_sim_time"))])
        # Typed dynamically, so that 1 is as good as 1.0.
        loose = ParameterDescriptor(dynamic_typing=True)
        for name, value in values.items():
            if name in given:
                self.set_descriptor(name, loose, Parameter(name, value=value).get_parameter_value())
            else:
                self.declare_parameter(name, value, loose)
        return settings

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self.apply(_values(parameters))
        except InputError as error:
            self.get_logger().warning(f"refused: {error}")
            return SetParametersResult(successful=False, reason=str(error))
        values = self.settings.parameters()
        self._changed |= {
            each.name: values[each.name] for each in parameters if each.name in values
        }
        self.launch.write(f"settings_{self.get_name()}", self._changed)
        return SetParametersResult(successful=True)

    def apply(self, values: dict[str, Any]) -> None:
        """Takes parameters that are being set, or raises InputError."""
        self.settings.changed_while_running(values)  # names what is wrong with them first
        raise InputError("set this on the arbiter")

    def _publish_diagnostics(self) -> None:
        namespace, statuses = self.get_namespace().rstrip("/"), []
        overload, is_heard = self.intake.overload(), self._diagnostics.get_subscription_count()
        own = self.get_name()
        load = Diagnosis(f"load of {own}", WARN if overload else OK, overload or "keeps up")
        for name, level, message, values in (*self.diagnose(), load):
            message = printable(message, LONGEST_MESSAGE)
            # The log names the node itself.
            line = f"{name}: {message.removeprefix(f'{name}: ')}".removeprefix(f"{own}: ")
            # rclpy ties a severity to the line that logs, hence two lines.
            if level != self._levels.get(name, OK) and level == OK:
                self.get_logger().info(line)
            elif level != self._levels.get(name, OK):
                self.get_logger().warning(line)
            self._levels[name] = level
            if not is_heard:
                continue
            statuses.append(
                DiagnosticStatus(
                    name=f"{namespace}/system1: {name}".lstrip("/"),
                    hardware_id=name,
                    level=level,
                    message=message,
                    values=[KeyValue(key=key, value=value) for key, value in values],
                )
            )
        if is_heard:
            report = DiagnosticArray(status=statuses)
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)


def _values(parameters: Iterable[Parameter]) -> dict[str, Any]:
    return {p.name: list(p.value) if isinstance(p.value, array) else p.value for p in parameters}
