"""What the page can make the robot do: stop, take a command, and drive while a button is held."""

from __future__ import annotations

import asyncio
from collections import deque

from ..deliberation.text import printable
from ..nodes.base.agent_node import AgentNode
from ..nodes.base.commands import CommandPublisher
from ..nodes.base.coroutines import Coroutines
from ..nodes.clients.remote import Remote
from ..vocabulary import Velocity
from ..vocabulary.orders import OLDEST_ORDER
from .robot_view import Json

HOLD_LASTS = 0.4  # s without word from the page, after which the finger counts as lifted
TURN_RATE = 0.8
KEPT, MOST_STAGES, MOST_RUNNING = 6, 30, 4


class Controls:
    def __init__(self, node: AgentNode, coroutines: Coroutines, remote: Remote) -> None:
        self.exchanges: deque[Json] = deque(maxlen=KEPT)  # each command, its steps and its reply
        self._coroutines, self._remote = coroutines, remote
        speed = max(node.settings.robot.slow_speed, node.settings.robot.min_speed)
        self._ways = {
            "forward": Velocity(speed),
            "back": Velocity(-speed),
            "left": Velocity(turn=TURN_RATE),
            "right": Velocity(turn=-TURN_RATE),
        }
        self._commands = CommandPublisher(node, "cmd_vel_in", node.settings.cmd_vel.input, 1)
        self._lifting: asyncio.TimerHandle | None = None
        self._running: set[asyncio.Task[None]] = set()

    async def stop(self) -> None:
        self.lift()
        await self._remote.stop()

    def tell(self, text: str, question: str, waited: float) -> None:
        """The page showed a state that is `waited` seconds old."""
        exchange: Json = {"text": printable(text, 500), "stages": [], "outcome": "", "reply": ""}
        self.exchanges.append(exchange)

        def show(stage: str) -> None:
            stages = [each for each in exchange["stages"] if not each.endswith("so far")]
            exchange["stages"] = [*stages, printable(stage, 500)][-MOST_STAGES:]

        async def run() -> None:
            result = await self._remote.tell(text, question, show, waited)
            exchange.update(outcome=result.outcome, reply=printable(result.reply, 20_000))

        if self._remote.stops.is_stop(text):
            self.lift()
        elif not 0 <= waited <= OLDEST_ORDER:
            exchange.update(outcome="failed", reply="That came too late, so it was not obeyed.")
            return
        elif len(self._running) >= MOST_RUNNING:
            exchange.update(outcome="failed", reply="Earlier commands are still waiting.")
            return
        self._running.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._running.discard)

    def hold(self, way: str, *, takes_over: bool) -> None:
        """A robot that drives by itself would ignore the buttons, so they take over from that."""
        if self._lifting:
            self._lifting.cancel()
        elif takes_over:
            self._remote.end_own_motion()
        self._lifting = asyncio.get_running_loop().call_later(HOLD_LASTS, self.lift)
        self._send(self._ways.get(way, Velocity()))

    def lift(self) -> None:
        if self._lifting:
            self._lifting.cancel()
            self._lifting = None
            self._send(Velocity())

    def _send(self, velocity: Velocity) -> None:
        self._coroutines.on_executor(self._commands.send, velocity)
