"""The operator's end of `system1/mission`, and a stop that needs nothing but the arbiter."""

from __future__ import annotations

import signal
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions

from system1_agent.msg import Decision, Order, Report

from ...deliberation.missions.result import (
    UNCONFIRMED,
    MissionOutcome,
    MissionResult,
    progress_line,
    stopped,
)
from ...vocabulary import InputError, Move
from ...vocabulary.orders import NO_KNOWN_STOP
from ..startup.output import NO_LOG_FILES
from ..startup.shared import leave_out_code_generator

DECISION_PATIENCE = 3.0  # s; notes and questions need no arbiter
SLOW_STOP, PROOF_PATIENCE = 3.0, 0.5  # s
# s between stops. It is short at first, since those sent before the arbiter is discovered are lost.
FIRST_PERIOD, LAST_PERIOD = 0.02, 0.2
# A new participant of Fast DDS announces itself before it listens. If the arbiter's answer is too
# quick it is lost, and comes again only within 3 s. So after these many seconds another one tries.
FURTHER_TRIES = (0.12, 0.3, 0.55, 0.9)


class OperatorClient:
    def __init__(self, namespace: str, patience: float, given: float) -> None:
        """`given` is when the operator gave the words, by the monotonic clock."""
        self._namespace, self._patience, self._given = namespace, patience, given
        self._name = f"tell_{uuid.uuid4().hex[:8]}"
        leave_out_code_generator()
        self._context = rclpy.Context()
        # ROS's own handlers would end the context before a mission could be cancelled.
        rclpy.init(
            args=NO_LOG_FILES, context=self._context, signal_handler_options=SignalHandlerOptions.NO
        )
        try:
            self._node = rclpy.create_node(
                self._name,
                namespace=namespace,
                context=self._context,
                enable_rosout=False,
                start_parameter_services=False,
            )
        except InvalidNamespaceException:
            self._context.shutdown()
            raise InputError(f"{namespace!r} is no ROS namespace, such as /robot1") from None
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)

    def __enter__(self) -> OperatorClient:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
        self._node.destroy_node()
        self._context.shutdown()

    def stop(self, show: Callable[[str], None]) -> MissionResult:
        """It is repeated until the arbiter confirms it, for as long as the robot is there."""
        reports: list[Any] = []

        def take(report: Any) -> None:
            if report.order_id == self._name:
                reports.append(report)

        def connect(client: OperatorClient) -> None:
            client._node.create_subscription(Report, "system1/reports", take, 10)
            senders[client] = client._node.create_publisher(Order, "system1/orders", 10)

        senders: dict[OperatorClient, Any] = {}
        connect(self)
        began, is_slow, tries = time.monotonic(), False, deque(FURTHER_TRIES)
        with ExitStack() as others:
            while not reports:
                waited = time.monotonic() - began
                is_heard = any(orders.get_subscription_count() for orders in senders.values())
                if waited > self._patience and not is_heard:
                    raise self._absent("arbiter")
                if waited > SLOW_STOP and not is_slow:
                    is_slow = True
                    show(UNCONFIRMED)
                period = min(FIRST_PERIOD + waited / 10, LAST_PERIOD) / len(senders)
                for client, orders in senders.items():
                    if not reports:
                        orders.publish(Order(id=self._name, move=Move.STOP.value))
                        client._spin_until(lambda: bool(reports), period)
                if tries and waited > tries[0] and not any(c._sees_arbiter() for c in senders):
                    tries.popleft()
                    connect(others.enter_context(OperatorClient(self._namespace, 0.0, began)))
        return stopped(reports[0].warning)

    def tell(self, text: str, show: Callable[[str], None], question: str = "") -> MissionResult:
        """Interrupting it cancels the mission, which stops the robot."""
        # Here, so that a stop does not wait for these imports.
        from rclpy.action import ActionClient

        from system1_agent.action import Mission

        from .goals import mission_goal

        goal_for = partial(mission_goal, text, question)
        goals: deque[Any] = deque(maxlen=1)  # as the newest decision has it
        decisions = self._node.create_subscription(
            Decision,
            "system1/decision",
            lambda one: goals.append(goal_for(one, time.monotonic() - self._given)),
            qos_profile_sensor_data,
        )
        client = ActionClient(self._node, Mission, "system1/mission")
        if not self._spin_until(client.server_is_ready, self._patience):
            raise self._absent("escalation server")
        self._spin_until(lambda: bool(goals), DECISION_PATIENCE)
        if self._node.count_publishers(decisions.topic_name):  # then discovery is only slow
            self._spin_until(lambda: bool(goals), self._patience)
        # A decision that was held up makes the words seem older than a stop just before them.
        self._spin_until(lambda: not goals or goals[0].last_stop != NO_KNOWN_STOP, PROOF_PATIENCE)
        self._node.destroy_subscription(decisions)
        goal = goals[0] if goals else goal_for(None, 0.0)
        interrupted: list[int] = []
        handlers = {
            number: signal.signal(number, lambda caught, _: interrupted.append(caught))
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        }
        try:
            return self._follow(client, goal, show, lambda: bool(interrupted))
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            client.destroy()

    def _follow(
        self, client: Any, goal: Any, show: Callable[[str], None], interrupted: Callable[[], bool]
    ) -> MissionResult:
        sent = client.send_goal_async(
            goal, lambda one: show(progress_line(one.feedback.stage, one.feedback.distance))
        )
        if not self._spin_until(sent.done, self._patience):
            raise self._absent("escalation server")
        ended = sent.result().get_result_async()
        self._spin_until(lambda: ended.done() or interrupted() or not client.server_is_ready())
        if not ended.done() and interrupted():
            sent.result().cancel_goal_async()
            self._spin_until(ended.done, self._patience)
        if not ended.done() or not ended.result().result.outcome:
            return MissionResult(MissionOutcome.FAILED, "the escalation server went away")
        result = ended.result().result
        return MissionResult(
            MissionOutcome(result.outcome), result.reply, result.distance, result.estimated
        )

    def _spin_until(self, condition: Callable[[], bool], patience: float = float("inf")) -> bool:
        give_up = time.monotonic() + patience
        while not condition() and time.monotonic() < give_up:
            self._executor.spin_once(timeout_sec=FIRST_PERIOD)
        return condition()

    def _sees_arbiter(self) -> bool:
        return bool(self._node.count_publishers(self._node.resolve_topic_name("system1/reports")))

    def _absent(self, what: str) -> InputError:
        return InputError(
            f"no {what} answers in the namespace {self._node.get_namespace()}; "
            "is `system1 up` running, with the same ROS_DOMAIN_ID?"
        )
