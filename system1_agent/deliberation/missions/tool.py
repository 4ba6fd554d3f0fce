"""What a user's tool is, and how one is found and run."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from typing import Any

from ...settings.fields import suggestion
from ...settings.missions import BUILT_IN_TOOLS
from ...vocabulary import InputError
from ..blocking import OneAtATime
from ..planner.request import Argument, Option, Value
from ..text import inert, mask

__all__ = ["Argument", "Tool", "ToolError", "UserTool", "load_tools"]

ENTRY_POINTS = "system1_agent.tools"
MAX_RESULT_BYTES = 400
_RESERVED = ("plan", "finish", "give_up", "remember")


class Tool:
    """Subclass it, and name the class in an entry point. `run` gets a thread of its own."""

    description = ""
    arguments: Sequence[Argument] = ()
    timeout = 10.0  # s

    def run(self, *args: Any, **arguments: Any) -> object:
        """Takes the arguments by name. What it returns is told to the planner as text."""
        raise NotImplementedError


class ToolError(Exception):
    """A failure that the planner can act on, by its code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class UserTool:
    """A tool that is on. Missions and the user's rules share it, one call at a time."""

    def __init__(self, name: str, tool: Tool) -> None:
        self.option = Option(name, inert(tool.description, 200), tuple(tool.arguments))
        self._tool = tool
        self._timeout = float(tool.timeout)
        self._thread = OneAtATime()

    async def call(self, given: Mapping[str, Value]) -> str:
        """Raises ToolError. An argument that is not given takes its default."""
        values = {one.name: given.get(one.name, one.default) for one in self.option.arguments}
        for argument in self.option.arguments:
            if not argument.admits(values[argument.name]):
                raise ToolError("bad_argument", f"it needs {argument}")
        call = self._thread.call(lambda: str(self._tool.run(**values)))
        try:
            result = await asyncio.wait_for(call, self._timeout)
        except asyncio.TimeoutError:
            raise ToolError("timeout", f"no result in {self._timeout:g} s") from None
        except RuntimeError as error:
            raise ToolError("failed", _fit(str(error))) from None
        return _fit(result)


def _fit(text: str) -> str:
    return inert(mask(text[: 8 * MAX_RESULT_BYTES]), MAX_RESULT_BYTES)


def load_tools(names: Iterable[str]) -> tuple[dict[str, UserTool], list[str]]:
    """The user's tools among these names, and one line for each that cannot be had."""
    tools, faults = {}, []
    for name in names:
        if name not in BUILT_IN_TOOLS:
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
