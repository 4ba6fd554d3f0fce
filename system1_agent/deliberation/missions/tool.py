"""What a user's tool is, and how one is found and run."""

from __future__ import annotations

import asyncio
import inspect
import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from ...settings.fields import suggestion
from ...settings.missions import BUILT_IN_TOOLS
from ...vocabulary import InputError
from ..blocking import OneAtATime
from ..planner.request import Argument, Option, Progress, Value
from ..text import inert, mask
from .options import AT_ONCE, GIVE_UP, REMEMBER

__all__ = ["Argument", "Tool", "ToolError", "ToolProgress", "UserTool", "load_tools"]

ENTRY_POINTS = "system1_agent.tools"
MAX_RESULT_BYTES = 400
_RESERVED = (GIVE_UP.name, REMEMBER.name, *AT_ONCE)


class Tool:
    """Subclass it, and name the class in an entry point. `run` gets a thread of its own."""

    description = ""
    arguments: Sequence[Argument] = ()
    timeout = 10.0  # s

    def run(self, *args: Any, **arguments: Any) -> object:
        """Takes the arguments by name. What it returns is told as text.

        A tool that takes long may also take `progress`, which is a `ToolProgress`.
        """
        raise NotImplementedError


class ToolError(Exception):
    """A failure that the planner can act on, by its code."""

    def __init__(self, code: str, message: str, amount: float = 0.0) -> None:
        super().__init__(message)
        self.code = code
        self.amount = amount  # m or rad that a move still made


class ToolProgress:
    """Call it with a few words to tell the operator. `cancelled` is set on a stop or a timeout."""

    def __init__(self, show: Progress) -> None:
        self.cancelled = threading.Event()
        self._show, self._loop = show, asyncio.get_running_loop()

    def __call__(self, stage: str) -> None:
        if not self.cancelled.is_set():
            self._loop.call_soon_threadsafe(self._show, _fit(str(stage)))


class UserTool:
    """A tool that is on. Missions and the user's rules share it, one call at a time."""

    def __init__(self, name: str, tool: Tool) -> None:
        self.option = Option(name, inert(tool.description, 200), tuple(tool.arguments))
        self._tool = tool
        self._timeout = float(tool.timeout)
        self._thread = OneAtATime()

    async def call(self, given: Mapping[str, Value], show: Progress = lambda _: None) -> str:
        """Raises ToolError. An argument that is not given takes its default."""
        arguments = self.option.arguments
        values: dict[str, object] = {a.name: given.get(a.name, a.default) for a in arguments}
        for argument in arguments:
            if not argument.admits(values[argument.name]):
                raise ToolError("bad_argument", f"it needs {argument}")
        progress = ToolProgress(show)
        if "progress" in inspect.signature(self._tool.run).parameters:
            values.setdefault("progress", progress)
        call = self._thread.call(lambda: str(self._tool.run(**values)))
        try:
            result = await asyncio.wait_for(call, self._timeout)
        except asyncio.TimeoutError:
            raise ToolError("timeout", f"no result in {self._timeout:g} s") from None
        except RuntimeError as error:
            raise ToolError("failed", _fit(str(error))) from None
        finally:
            progress.cancelled.set()
        return _fit(result)


def _fit(text: str) -> str:
    return inert(mask(text[: 8 * MAX_RESULT_BYTES]), MAX_RESULT_BYTES)


def load_tools(names: Iterable[str]) -> tuple[dict[str, UserTool], list[str]]:
    """The user's tools among these names, and one line for each that cannot be had."""
    tools, faults, installed = {}, [], entry_points(group=ENTRY_POINTS).names
    for name in names:
        # A tool of the user's takes the place of a built-in one of the same name.
        if name not in BUILT_IN_TOOLS or name in installed:
            try:
                tools[name] = _load(name)
            except InputError as error:
                faults.append(f"missions.tools: {error}")
    return tools, faults


def _load(name: str) -> UserTool:
    installed = entry_points(group=ENTRY_POINTS)
    if name not in installed.names:
        known = [*BUILT_IN_TOOLS, *installed.names]
        raise InputError(f"no tool {name} is installed{suggestion(name, known)}")
    if name in _RESERVED or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"a tool cannot be called {name}")
    try:
        return UserTool(name, installed[name].load()())
    except Exception as error:  # it is the user's code, and must not take the fallback down
        raise InputError(f"{name} failed to load: {type(error).__name__}: {error}") from None
