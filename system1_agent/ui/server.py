"""Serves the page and its one WebSocket, below a path that is the token.

The page asks for each state, so nothing old can pile up on a bad link. A held button and a
command name the state that the page had, so one that was delayed drives nothing.
"""

from __future__ import annotations

import asyncio
import json
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web

from .controls import Controls
from .robot_view import Json, RobotView
from .stops import RecentStops

PAGE = Path(__file__).with_name("page")
MOST_PAGES, MOST_SOCKETS, MOST_BYTES, MOST_IN_A_SECOND = 8, 32, 4096, 60
FRESH = 1.0  # s that a state may be old, for a held button to count
_FULL = f"{MOST_PAGES} pages are open, which is the most. Until one is closed, only Stop works."
_UNKNOWN = (
    "This address is incomplete, or it was replaced, so nothing works here, not even Stop. "
    'On the robot, "system1 ui ROBOT_FILE --address" shows the right one.'
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Server:
    def __init__(self, token: str, view: RobotView, stops: RecentStops, controls: Controls) -> None:
        self.token, self._view, self._stops, self._controls = token, view, stops, controls
        self._sockets: set[web.WebSocketResponse] = set()
        self._served: set[web.WebSocketResponse] = set()  # the others may only stop the robot
        self._files = {file.name: file for file in PAGE.iterdir()}
        self._runner: web.AppRunner | None = None

    async def listen(self, host: str, port: int) -> int:
        """Returns the port."""
        app = web.Application(middlewares=[self._admit])
        app.add_routes(
            [web.get("/{token}/socket", self._talk), web.get("/{token}/{file:[^/]*}", self._file)]
        )
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, host, port).start()
        return int(self._runner.addresses[0][1])

    async def close_pages(self) -> None:
        self._served.clear()
        self._controls.lift()
        await asyncio.gather(*(socket.close() for socket in self._sockets))

    async def close(self) -> None:
        await self.close_pages()
        if self._runner:
            await self._runner.cleanup()

    @web.middleware
    async def _admit(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[Any]]
    ) -> Any:
        given = request.match_info.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(given, self.token.encode()):
            raise web.HTTPForbidden(text=_UNKNOWN)
        origin = request.headers.get("Origin")
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        is_link = request.headers.get("Sec-Fetch-Dest") == "document"
        if (origin and origin.partition("://")[2] != request.host) or (is_foreign and not is_link):
            raise web.HTTPForbidden(text="Other sites may not use this page.")
        return await handler(request)

    async def _file(self, request: web.Request) -> web.StreamResponse:
        if not (file := self._files.get(request.match_info["file"] or "index.html")):
            raise web.HTTPNotFound
        return web.FileResponse(file, headers=_HEADERS)

    async def _talk(self, request: web.Request) -> web.StreamResponse:
        if len(self._sockets) >= MOST_SOCKETS:
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse(max_msg_size=MOST_BYTES, heartbeat=10.0, compress=False)
        await socket.prepare(request)
        self._sockets.add(socket)
        answering: dict[str, asyncio.Task[Json]] = {}
        second = count = 0
        try:
            async for message in socket:
                now = int(time.monotonic())
                count, second = count + 1 if now == second else 1, now
                if message.type is not WSMsgType.TEXT or count > MOST_IN_A_SECOND:
                    break
                self._take(json.loads(message.data), socket, answering)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            pass  # no page of ours sent that
        finally:
            self._sockets.discard(socket)
            self._served.discard(socket)
            self._controls.lift(socket)
        return socket

    def _take(
        self, asked: Json, socket: web.WebSocketResponse, answering: dict[str, asyncio.Task[Json]]
    ) -> None:
        """Answers are made on the side, so that a stop never waits for one."""

        def answer(make: Callable[[], Awaitable[Json]]) -> None:
            async def send() -> Json:
                made = await make()
                with suppress(ConnectionError):
                    await socket.send_json({"kind": kind, **made})
                return made

            if kind not in answering or answering[kind].done():
                answering[kind] = asyncio.create_task(send())

        if len(self._served) < MOST_PAGES and not socket.closed:
            self._served.add(socket)
        match kind := asked["kind"]:
            case "stop":
                tap, last = int(asked["tap"]), answering.get(kind)
                # A repeat that crossed its confirmation is no new stop.
                if not (last and last.done() and last.result()["tap"] == tap):
                    answer(partial(self._stop, tap))
            case "state" if socket not in self._served:
                answer(lambda: asyncio.sleep(0, {"refused": _FULL}))
            case _ if socket not in self._served:
                pass
            case "tell":
                waited = time.monotonic() - asked["stamp"]
                text, question, tag = (str(asked.get(n, "")) for n in ("text", "question", "tag"))
                self._controls.tell(text, question, waited, tag)
            case "hold" if 0 <= time.monotonic() - asked["stamp"] < FRESH:
                self._controls.hold(socket, asked["way"], takes_over=self._view.drives_itself())
            case "hold" | "lift":
                self._controls.lift(socket)
            case "state":
                answer(partial(self._state, socket, int(asked["stops"])))
            case "memories":
                answer(self._view.memories)
            case "forget":
                answer(lambda: self._view.memories(_clean(asked["what"]), _clean(asked["id"])))

    async def _stop(self, tap: int) -> Json:
        await self._controls.stop()
        return {"tap": tap}

    async def _state(self, socket: web.WebSocketResponse, last_stop: int) -> Json:
        began, state = time.monotonic(), await self._view.state()
        if self._controls.holder is not None:
            state["driver"] = "you" if self._controls.holder is socket else "another page"
        return {
            **state,
            "ways": list(self._controls.ways),
            "exchanges": list(self._controls.exchanges),
            "stops": self._stops.after(last_stop),
            "stamp": time.monotonic(),
            "took": time.monotonic() - began,
        }


def _clean(text: object) -> str:
    """No ROS message can hold half of a letter."""
    return str(text).encode(errors="replace").decode()
