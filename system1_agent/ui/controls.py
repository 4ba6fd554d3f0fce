"""What the page can make the robot do: stop, take a command, and drive while a button is held."""

from __future__ import annotations

import asyncio
from collections import deque

from ..deliberation.missions.result import progress_line
from ..deliberation.text import printable
from ..nodes.base.agent_node import AgentNode
from ..nodes.base.commands import CommandPublisher
from ..nodes.base.coroutines import Coroutines
from ..nodes.clients.remote import Remote
from ..settings.robot import DriveType, RobotSettings
from ..vocabulary import Velocity
from ..vocabulary.orders import OLDEST_ORDER
from .robot_view import Json

HOLD_LASTS = 0.4  # s without word from the page, after which the finger counts as lifted
TURN_RATE, CAR_RADIUS = 0.8, 0.8  # rad/s, and m for a base that cannot turn on the spot
KEPT, MOST_STAGES, MOST_RUNNING = 6, 30, 4


class Controls:
    def __init__(self, node: AgentNode, coroutines: Coroutines, remote: Remote) -> None:
        self.exchanges: deque[Json] = deque(maxlen=KEPT)  # each command, its steps and its reply
        self.ways = _ways(node.settings.robot)
        self.holder: object = None  # the page whose button is held
        self._coroutines, self._remote = coroutines, remote
        self._commands = CommandPublisher(node, "cmd_vel_in", node.settings.cmd_vel.input, 1)
        self._lifting: asyncio.TimerHandle | None = None
        self._running: set[asyncio.Task[None]] = set()

    async def stop(self) -> None:
        self.lift()
        await self._remote.stop()

    def tell(self, text: str, question: str, waited: float, tag: str) -> None:
        """The page showed a state that is `waited` seconds old. It finds the reply by its tag."""
        exchange: Json = {"text": printable(text, 500), "tag": tag, "stages": [], "reply": ""}
        self.exchanges.append(exchange)
        stages: dict[str, str] = {}  # one that is told again keeps its line

        def show(stage: str, distance: float) -> None:
            stages[stage] = printable(progress_line(stage, distance), 500)
            exchange["stages"] = list(stages.values())[-MOST_STAGES:]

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

    def hold(self, page: object, way: str, *, takes_over: bool) -> None:
        """A robot that drives by itself would ignore the buttons, so they take over from that."""
        if self.holder not in (None, page):
            return
        self.holder = page
        if self._lifting:
            self._lifting.cancel()
        elif takes_over:
            self._remote.end_own_motion()
        self._lifting = asyncio.get_running_loop().call_later(HOLD_LASTS, self.lift)
        self._send(self.ways.get(way, Velocity()))

    def lift(self, page: object = None) -> None:
        """That page's finger, or anyone's."""
        if self._lifting and page in (None, self.holder):
            self._lifting.cancel()
            self._lifting = self.holder = None
            self._send(Velocity())

    def _send(self, velocity: Velocity) -> None:
        self._coroutines.on_executor(self._commands.send, velocity)


def _ways(robot: RobotSettings) -> dict[str, Velocity]:
    """The pad's buttons: what this base can do."""
    speed = max(robot.slow_speed, robot.min_speed)
    ways = {"forward": Velocity(speed), "back": Velocity(-speed)}
    for name, side in (("left", 1), ("right", -1)):
        ways[name] = Velocity(turn=side * TURN_RATE)
        if robot.drive is DriveType.OMNIDIRECTIONAL:
            ways[f"slide_{name}"] = Velocity(y=side * speed)
        elif robot.drive is DriveType.CAR_LIKE:
            ways[name] = Velocity(speed, turn=side * speed / CAR_RADIUS)
            ways[f"back_{name}"] = ways[name].scaled(-1)
    return ways
