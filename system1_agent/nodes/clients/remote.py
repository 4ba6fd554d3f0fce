"""The operator's side of the robot's public interfaces, for a process that keeps running."""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from system1_agent import action, msg

from ...deliberation.commands.stop import StopCheck
from ...deliberation.commands.word_list import WordList
from ...deliberation.missions.result import MissionOutcome, MissionResult, done, failed
from ...vocabulary import Move
from ..base.agent_node import AgentNode
from ..base.coroutines import Coroutines
from ..base.transforms import kept

REPEAT_PERIOD, STOP_PATIENCE = 0.2, 3.0


class Remote:
    def __init__(self, node: AgentNode, coroutines: Coroutines) -> None:
        self.questions: list[Any] = []  # those that are open
        self.stops = StopCheck(WordList(node.settings.missions.words))
        self._coroutines = coroutines
        self._awaited: dict[str, asyncio.Event] = {}
        self._orders = node.create_publisher(msg.Order, "system1/orders", 10)
        self._missions = coroutines.client(action.Mission, "system1/mission")
        node.create_subscription(msg.Report, "system1/reports", self._on_report, 10)
        node.create_subscription(msg.Questions, "system1/questions", self._on_questions, kept())

    @property
    def takes_commands(self) -> bool:
        return bool(self._missions.server_is_ready())

    async def tell(
        self, text: str, question: str = "", show: Callable[[str], None] = lambda _: None
    ) -> MissionResult:
        """A stop goes straight to the arbiter."""
        if self.stops.is_stop(text):
            return await self.stop()
        if not self.takes_commands:
            return failed("the escalation server is not running, so only a stop works")
        goal = action.Mission.Goal(text=text.encode(errors="replace").decode(), question=question)
        result = await self._coroutines.ask(self._missions, goal, lambda one: show(one.stage))
        if not (result and result.outcome):
            return failed("the escalation server went away")
        return MissionResult(MissionOutcome(result.outcome), result.reply)

    def end_own_motion(self) -> None:
        """An order to go nowhere ends wandering and missions, and leaves a stop standing."""
        order = msg.Order(id=f"remote_{uuid.uuid4().hex[:8]}", move=Move.FORWARD.value)
        self._coroutines.on_executor(self._orders.publish, order)

    async def stop(self) -> MissionResult:
        """It is done only once the arbiter has said so."""
        order = msg.Order(id=f"remote_{uuid.uuid4().hex[:8]}", move=Move.STOP.value)
        obeyed = self._awaited[order.id] = asyncio.Event()
        try:
            # Repeated, because what is published before the arbiter has been discovered is lost.
            for _ in range(round(STOP_PATIENCE / REPEAT_PERIOD)):
                self._coroutines.on_executor(self._orders.publish, order)
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(obeyed.wait(), REPEAT_PERIOD)
                    return done("Stopped.")
        finally:
            del self._awaited[order.id]
        return failed("The arbiter did not confirm the stop. The robot may still be moving.")

    def _on_report(self, report: msg.Report) -> None:
        if report.done and (obeyed := self._awaited.get(report.order_id)):
            self._coroutines.on_loop(obeyed.set)

    def _on_questions(self, message: msg.Questions) -> None:
        self.questions = list(message.open)
