"""The robot's side: it passes calls on, and lives for as long as its client does."""

from __future__ import annotations

import asyncio
import os
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import anyio
from mcp.server.stdio import stdio_server
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Empty

from system1_agent.srv import Frame

from ..deliberation.missions.agent_tools import LOOKING
from ..deliberation.missions.result import UNCONFIRMED, MissionResult, failed, progress_line
from ..deliberation.planner.request import Step
from ..nodes.base.agent_node import AgentNode
from ..nodes.base.coroutines import Coroutines
from ..nodes.base.frame_messages import frame_from_response
from ..nodes.base.planner_frames import FRAME_SERVICE
from ..nodes.base.process import run_nodes
from ..nodes.clients.remote import PATIENCE, Remote
from ..vocabulary import MarkedFrame
from .tools import Tools

BEAT_PERIOD = 0.2  # s


class McpNode(AgentNode):
    def __init__(self, output: int) -> None:
        """`output` is the file descriptor that the client reads."""
        super().__init__(f"mcp_{uuid.uuid4().hex[:8]}")
        self._output, self._coroutines = output, Coroutines(self)
        self._remote = Remote(self, self._coroutines)
        self._frames = self.create_client(Frame, FRAME_SERVICE)
        self._beats = self.create_publisher(Empty, "system1/agent_alive", 1)
        self._server = Tools(self.settings, self).server()

    def start(self) -> None:
        self._coroutines.start(self._serve()).add_done_callback(self._on_client_gone)

    def close(self) -> None:
        self._coroutines.close()

    async def call(self, step: Step, show: Callable[[str], None]) -> MissionResult:
        going = asyncio.create_task(
            self._remote.call(step, lambda *stage: show(progress_line(*stage)))
        )
        only_looks = any(step.tool == each.name for each in LOOKING)
        try:
            while not (await asyncio.wait([going], timeout=BEAT_PERIOD))[0]:
                if not only_looks:  # the robot stops when these end, even if this process is killed
                    self._coroutines.on_executor(self._beats.publish, Empty())
        finally:
            going.cancel()
        return going.result()

    async def stop_robot(self) -> MissionResult:
        try:
            return await asyncio.wait_for(self._remote.stop(agent="stop"), PATIENCE)
        except asyncio.TimeoutError:
            return failed(UNCONFIRMED)

    async def frame(self) -> MarkedFrame | None:
        response = await self._coroutines.call(self._frames, Frame.Request(), PATIENCE)
        return frame_from_response(response)

    async def _serve(self) -> None:
        output = anyio.wrap_file(os.fdopen(self._output, "w", encoding="utf-8"))
        async with stdio_server(stdout=output) as (heard, said):
            await self._server.run(heard, said, self._server.create_initialization_options())

    def _on_client_gone(self, served: Future[None]) -> None:
        if not served.cancelled() and (error := served.exception()):
            self.get_logger().error(f"the connection to the client has failed: {error!r}")
        self.ending.append(0)


def run(arguments: list[str]) -> None:
    output = os.dup(1)
    os.dup2(2, 1)  # nothing that is printed may get between the protocol's lines
    run_nodes(partial(McpNode, output), executor=SingleThreadedExecutor, arguments=arguments)
