"""A user's own class: `Class(settings)`, with `complete(prompt) -> str | Reply`."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from typing import Any

from system1_agent.settings.planner import PlannerSettings

from ...blocking import OneAtATime
from ...text import mask, shorten
from ..request import PlannerError
from .model import LanguageModel, Prompt, Reply


class PythonModel(LanguageModel):
    def __init__(self, settings: PlannerSettings) -> None:
        super().__init__(settings)
        self._thread = OneAtATime()
        self._instance: Any = None

    async def complete(self, prompt: Prompt) -> Reply:
        reply = await self._call(lambda: self._made().complete(prompt))
        if not isinstance(reply, str | Reply):
            raise PlannerError(f"{self.settings.python_class}: complete must return text")
        return Reply(reply) if isinstance(reply, str) else reply

    async def check(self) -> None:
        await self._call(self._made)

    def _made(self) -> Any:
        if self._instance is None:
            self._instance = pkgutil.resolve_name(self.settings.python_class)(self.settings)
        return self._instance

    async def _call(self, function: Callable[[], object]) -> object:
        try:
            return await self._thread.call(function)
        except RuntimeError as error:
            cause = shorten(mask(str(error)[:2000]), 200)
            raise PlannerError(f"{self.settings.python_class}: {cause}") from None
