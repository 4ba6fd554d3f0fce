"""Joins a node's single-threaded executor to an asyncio loop on a second thread.

System 2 waits a great deal, with deadlines and cancellation, which is what asyncio is for. All that
sends or changes anything in ROS stays on the executor's thread.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import threading
import traceback
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.task import Future

# Takes the goal and a function that sends feedback; gives the result and whether it succeeded.
Handler = Callable[[Any, Callable[[Any], None]], Coroutine[Any, Any, tuple[Any, bool]]]

SERVER_CHECK_PERIOD = 5.0
RESULT_TIMEOUT = 10  # s for which a result is kept; every client is sent the list of them
# With the default depth of ten, a fleet's requests would push each other out.
_SERVICE_QOS = {
    f"{service}_service_qos_profile": QoSProfile(depth=256)
    for service in ("goal", "result", "cancel")
}


class Coroutines:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._loop = asyncio.new_event_loop()
        self._for_executor: deque[Callable[[], object]] = deque()
        self._goals: dict[bytes, asyncio.Task[Any]] = {}
        self._actions: list[Any] = []
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Cancels every coroutine, and sends what they send on their way out."""

        async def end_all() -> None:
            if others := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in others:
                    task.cancel()
                await asyncio.wait(others, timeout=2)

        self.start(end_all()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._drain()
        for action in self._actions:
            action.destroy()

    def start(self, coroutine: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def on_loop(self, function: Callable[..., object], *arguments: object) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(function, *arguments)

    def on_executor(self, function: Callable[..., object], *arguments: object) -> None:
        self._for_executor.append(partial(function, *arguments))
        # The events executor takes no guard conditions, and no executor keeps tasks in order.
        self._node.executor.create_task(self._drain)

    def serve(self, action: Any, name: str, handler: Handler) -> None:
        """An action server whose goals run side by side, and are cancelled as coroutines are."""
        server = ActionServer(
            self._node,
            action,
            name,
            partial(self._execute, action, handler),
            cancel_callback=self._on_cancel,
            result_timeout=RESULT_TIMEOUT,
            **_SERVICE_QOS,
        )
        self._actions.append(server)

    def cancel_goals(self) -> None:
        self.on_loop(self._cancel)

    def offer(
        self, kind: Any, name: str, handler: Callable[[Any], Coroutine[Any, Any, Any]]
    ) -> None:
        """A service that holds up nothing else while it works."""

        async def respond(request: Any, empty: Any) -> Any:
            return await self._await(handler(request)) or empty

        self._node.create_service(kind, name, respond, callback_group=ReentrantCallbackGroup())

    def client(self, action: Any, name: str, group: Any = None) -> ActionClient:
        client = ActionClient(self._node, action, name, callback_group=group, **_SERVICE_QOS)
        self._actions.append(client)
        return client

    async def ask(self, client: ActionClient, goal: Any, feedback: Callable[[Any], None]) -> Any:
        """The goal's result; None if it was rejected or cancelled. Cancelling cancels the goal."""
        return (await self.pursue(client, goal, feedback))[0]

    async def pursue(
        self, client: ActionClient, goal: Any, feedback: Callable[[Any], None]
    ) -> tuple[Any, bool]:
        """The same, with whether the goal succeeded. A server that has gone gives no result."""
        outcome: asyncio.Future[tuple[Any, bool]] = self._loop.create_future()
        handles: list[Any] = []
        abandoned = threading.Event()

        def accepted(response: Future) -> None:
            if not response.result().accepted:
                self.on_loop(_settle, outcome, (None, False))
                return
            handles.append(response.result())
            handles[0].get_result_async().add_done_callback(finished)
            cancel_if_abandoned()

        def finished(response: Future) -> None:
            ended = response.result()
            counts = ended.status in (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED)
            succeeded = ended.status == GoalStatus.STATUS_SUCCEEDED
            self.on_loop(_settle, outcome, (ended.result if counts else None, succeeded))

        def cancel_if_abandoned() -> None:
            if handles and abandoned.is_set():
                handles[0].cancel_goal_async()

        def send() -> None:
            sent = client.send_goal_async(goal, lambda one: self.on_loop(feedback, one.feedback))
            sent.add_done_callback(accepted)

        self.on_executor(send)
        try:
            while not (await asyncio.wait([outcome], timeout=SERVER_CHECK_PERIOD))[0]:
                if not client.server_is_ready():
                    return None, False
            return outcome.result()
        except asyncio.CancelledError:
            abandoned.set()
            self.on_executor(cancel_if_abandoned)
            raise

    async def call(self, client: Any, request: Any, patience: float) -> Any:
        """A service's response; None if none came in time."""
        response: asyncio.Future[Any] = self._loop.create_future()

        sent: list[Any] = []

        def send() -> None:
            sent.append(client.call_async(request))
            sent[0].add_done_callback(lambda done: self.on_loop(_settle, response, done.result()))

        self.on_executor(send)
        await asyncio.wait([response], timeout=patience)
        if not response.done():  # or the client would keep it for ever
            self.on_executor(lambda: client.remove_pending_request(sent[0]))
        return response.result() if response.done() else None

    def _drain(self) -> None:
        while self._for_executor:
            self._for_executor.popleft()()

    async def _await(self, work: Coroutine[Any, Any, Any], key: bytes = b"") -> Any:
        """On the executor, which goes on meanwhile: the work's result, or None if it had none."""
        ended = Future(executor=self._node.executor)

        def on_done(task: asyncio.Task[Any]) -> None:
            self._goals.pop(key, None)
            if not task.cancelled() and (error := task.exception()):
                self._node.get_logger().error("".join(traceback.format_exception(error)))
            has_result = not (task.cancelled() or task.exception())
            self.on_executor(ended.set_result, [task.result() if has_result else None])

        def begin() -> None:
            task = self._loop.create_task(work)
            task.add_done_callback(on_done)
            if key:
                self._goals[key] = task

        self.on_loop(begin)
        await ended
        return ended.result()[0]

    async def _execute(self, action: Any, handler: Handler, goal: Any) -> Any:
        outcome = None
        if not goal.is_cancel_requested:
            feedback = partial(self.on_executor, goal.publish_feedback)
            outcome = await self._await(handler(goal.request, feedback), bytes(goal.goal_id.uuid))
        result, succeeded = outcome or (action.Result(), False)
        if goal.is_cancel_requested:
            goal.canceled()
        elif succeeded:
            goal.succeed()
        else:
            goal.abort()
        return result

    def _on_cancel(self, goal: Any) -> CancelResponse:
        self.on_loop(self._cancel, bytes(goal.goal_id.uuid))
        return CancelResponse.ACCEPT

    def _cancel(self, only: bytes | None = None) -> None:
        for key, task in self._goals.items():
            if only in (None, key):
                task.cancel()


def _settle(future: asyncio.Future[Any], value: object) -> None:
    if not future.done():
        future.set_result(value)
