"""Keeps models' answers on disk, so that a second run is quick. Also the model that guesses."""

from __future__ import annotations

import hashlib
import json
import random
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from system1_agent.deliberation.planner.request import (
    Argument,
    Choice,
    Consult,
    Kind,
    Progress,
    Request,
    Step,
    Value,
)
from system1_agent.deliberation.second_look.viewers import Viewer


class KeptAnswers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    async def get(self, question: bytes, ask: Callable[[], Awaitable[Any]]) -> Any:
        file = self._folder / f"{hashlib.sha256(question).hexdigest()[:24]}.json"
        if not file.exists():
            file.with_suffix(".draft").write_text(json.dumps(await ask()))
            file.with_suffix(".draft").replace(file)
        return json.loads(file.read_text())

    def viewer(self, viewer: Viewer) -> Viewer:
        return _KeptViewer(self, viewer)

    def consult(self, consult: Consult) -> Consult:
        async def kept(request: Request, progress: Progress) -> Choice:
            async def ask() -> Any:
                choice = await consult(request, progress)
                return [[step.tool, dict(step.arguments)] for step in choice.steps]

            first, *further = await self.get(request.text.encode() + request.frame, ask)
            return Choice(first[0], first[1], further=tuple(Step(*each) for each in further))

        return kept


class _KeptViewer:
    def __init__(self, kept: KeptAnswers, viewer: Viewer) -> None:
        self._kept, self._viewer = kept, viewer
        self.load, self.is_local = viewer.load, viewer.is_local

    async def features(self, jpeg: bytes) -> list[float]:
        return list(await self._kept.get(jpeg, lambda: self._viewer.features(jpeg)))


class Guesser:
    """Answers at random, as a viewer and as a planner."""

    def __init__(self) -> None:
        self._random = random.Random(0)

    async def features(self, jpeg: bytes) -> list[float]:
        return [self._random.gauss(0, 3)]

    async def load(self) -> None:
        """There is nothing to load."""

    async def is_local(self) -> bool:
        return True

    async def consult(self, request: Request, progress: Progress) -> Choice:
        count = self._random.randint(1, min(request.most_steps, 4)) if request.most_steps else 1
        first, *further = (
            Step(option.name, {each.name: self._value(each) for each in option.arguments})
            for option in self._random.choices(request.options, k=count)
        )
        return Choice(first.tool, first.arguments, further=tuple(further))

    def _value(self, argument: Argument) -> Value:
        if argument.kind is Kind.NUMBER:
            return self._random.uniform(argument.least, argument.most)
        return self._random.choice(argument.choices or ("kitchen",))
