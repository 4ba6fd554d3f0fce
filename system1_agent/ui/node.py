"""The live page's node."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

from rclpy.executors import SingleThreadedExecutor

from ..nodes.base.agent_node import OK, AgentNode, Diagnosis
from ..nodes.base.coroutines import Coroutines
from ..nodes.base.process import run_nodes
from ..nodes.clients.remote import Remote
from ..nodes.startup.processes import AT_A_TERMINAL
from ..vocabulary import InputError
from .address import Address, AddressFile, new_token
from .controls import Controls
from .robot_view import RobotView
from .stops import RecentStops

TOKEN_PERIOD = 0.5  # s between looks for a new one


class UiNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("ui")
        from .server import Server

        self._coroutines = coroutines = Coroutines(self)
        remote = Remote(self, coroutines)
        view = RobotView(self, coroutines, remote)
        stops = RecentStops(view)
        self._file, host = AddressFile(self.settings, self.get_namespace()), self.settings.ui.host
        # The same after a restart of this process, so that an open page finds the robot again.
        token, port = self.launch.read("ui") or (new_token(), self.settings.ui.port)
        token = kept.token if (kept := self._kept()) else token
        self._server = Server(token, view, stops, Controls(self, coroutines, remote))
        try:
            self._port = coroutines.start(self._server.listen(host, port)).result()
        except OSError as error:
            raise InputError(
                f"the page cannot be served at {host}:{port}: {error.strerror}"
            ) from None
        self.launch.write("ui", (token, self._port))
        try:
            if (address := Address(host, self._port, token)) != kept:
                self._file.write(address)
        except InputError as error:
            self.get_logger().warning(f"{error}, so only a terminal shows the page's address")
        coroutines.start(stops.watch())
        coroutines.start(self._follow_token())
        # The token lasts, so it must not reach the ROS graph, the journal or a launch's log.
        if os.isatty(1) or os.environ.get(AT_A_TERMINAL):
            print(address.announcement(), flush=True)
        else:
            namespace = self.get_namespace().strip("/")
            options = f"--namespace {namespace} " * bool(namespace) + "--address"
            print(f'"system1 ui ROBOT_FILE {options}" shows where the live page is.', flush=True)

    def _kept(self) -> Address | None:
        with suppress(InputError):
            return self._file.read()
        return None

    async def _follow_token(self) -> None:
        while True:
            await asyncio.sleep(TOKEN_PERIOD)
            kept = await asyncio.to_thread(self._kept)  # a slow disk must delay no stop
            if kept and kept.token != self._server.token:
                self._server.token = kept.token
                self.launch.write("ui", (kept.token, self._port))
                await self._server.close_pages()

    def close(self) -> None:
        self._coroutines.start(self._server.close()).result()
        self._coroutines.close()

    def diagnose(self) -> Iterator[Diagnosis]:
        yield Diagnosis("live page", OK, f"served on port {self._port}")


def run(arguments: list[str] | None = None) -> None:
    # Only this executor lets topics be polled, so that they cost nothing while nobody looks.
    run_nodes(UiNode, executor=SingleThreadedExecutor, arguments=arguments)
