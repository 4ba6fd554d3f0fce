"""The operator's side of the robot's public interfaces, for a process that keeps running."""

from __future__ import annotations

import asyncio
import json
import time
import uuid
from typing import Any

from system1_agent import action, msg

from ...deliberation.commands.stop import StopCheck
from ...deliberation.commands.word_list import WordList
from ...deliberation.missions.result import MissionResult, ShowProgress, failed, stopped
from ...deliberation.missions.robot import REPEAT_PERIOD, Orders
from ...deliberation.planner.request import Step
from ...vocabulary import Move, Order, Report
from ...vocabulary.orders import NO_KNOWN_STOP
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.polled_topic import PolledTopic
from ..base.records import from_message, to_message
from ..base.transforms import kept
from .goals import mission_goal

FRESH, PATIENCE = 1.0, 2.0  # s


class Remote:
    def __init__(self, node: AgentNode, coroutines: Coroutines) -> None:
        self.questions: list[Any] = []  # those that are open
        self.stops = StopCheck(WordList(node.settings.missions.words))
        self.now, self._coroutines = node.now, coroutines
        self._orders = Orders(self)
        self._orders.last_stop = NO_KNOWN_STOP  # with any name but 0, a stop's repeats count as one
        self._decisions = PolledTopic(node, msg.Decision, "system1/decision")
        self._publisher = node.create_publisher(msg.Order, "system1/orders", 10)
        self._missions = coroutines.client(action.Mission, "system1/mission")
        node.create_subscription(msg.Report, "system1/reports", self._on_report, 50)
        node.create_subscription(msg.Questions, "system1/questions", self._on_questions, kept())

    @property
    def takes_commands(self) -> bool:
        return bool(self._missions.server_is_ready())

    async def tell(
        self, text: str, question: str = "", show: ShowProgress = lambda *_: None, waited: float = 0
    ) -> MissionResult:
        """A stop goes straight to the arbiter. The words were given `waited` seconds ago."""
        if self.stops.is_stop(text):
            return await self.stop()
        return await self._pursue(text, question, show, waited)

    async def call(self, step: Step, show: ShowProgress) -> MissionResult:
        """One tool, for an outside agent."""
        return await self._pursue("", "", show, 0.0, step)

    async def _pursue(
        self, text: str, question: str, show: ShowProgress, waited: float, step: Step | None = None
    ) -> MissionResult:
        came = time.monotonic()
        # A process that has just started is not found at once.
        while not (self.takes_commands and self._decisions.newest(FRESH)):
            if time.monotonic() - came > PATIENCE:
                break
            await asyncio.sleep(REPEAT_PERIOD)
        if not self.takes_commands:
            return failed("the escalation server is not running, so only a stop works")
        decision = self._decisions.newest(FRESH)
        before = waited + time.monotonic() - came - self._decisions.age
        goal = mission_goal(text, question, decision, before)
        if step:
            goal.tool, goal.arguments = step.tool, json.dumps(step.arguments)
        result = await self._coroutines.ask(
            self._missions, goal, lambda one: show(one.stage, one.distance)
        )
        if not (result and result.outcome):
            return failed("the escalation server went away")
        return from_message(MissionResult, result)

    def end_own_motion(self) -> None:
        """An order to go nowhere ends wandering and missions, and leaves a stop standing."""
        self.send(Order(f"remote_{uuid.uuid4().hex[:8]}", Move.FORWARD))

    async def stop(self, agent: str = "") -> MissionResult:
        """It is repeated until the arbiter has confirmed it, whether or not anybody waits."""
        self._orders.agent = agent
        return stopped((await asyncio.shield(self._orders.stop())).warning)

    def send(self, order: Order) -> None:
        self._coroutines.on_executor(self._publisher.publish, to_message(msg.Order, order))

    def _on_report(self, report: msg.Report) -> None:
        self._coroutines.on_loop(self._orders.take, from_message(Report, report))

    def _on_questions(self, message: msg.Questions) -> None:
        self.questions = list(message.open)
