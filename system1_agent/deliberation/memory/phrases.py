"""Sentences whose meaning the operator has confirmed. From then on they are plain commands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...vocabulary import InputError
from ..commands.word_list import normalise
from ..json_file import read_json, write_json
from ..planner.request import Step, Value
from ..text import mask

FILE_NAME, FORMAT = "phrases.json", 1
MAX_PHRASES = 500


def phrase_of(text: str) -> str:
    return mask(normalise(text)).strip(" .!。")


class Phrases:
    """Its methods raise InputError when the file cannot be used, and never replace such a file."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME

    def all(self) -> dict[str, tuple[Step, ...]]:
        return read_json(self._file, FORMAT, _parse, {})

    def learn(self, text: str, steps: Sequence[Step]) -> None:
        phrases = {**self.all(), phrase_of(text): steps}
        if len(phrases) > MAX_PHRASES:
            raise InputError(f"there are {MAX_PHRASES} phrases, which is the most; forget some")
        self._save(phrases)

    def forget(self, phrase: str) -> None:
        self._save({each: steps for each, steps in self.all().items() if each != phrase})

    def _save(self, phrases: Mapping[str, Sequence[Step]]) -> None:
        stored = {
            text: [[step.tool, dict(step.arguments)] for step in steps]
            for text, steps in phrases.items()
        }
        write_json(self._file, {"format": FORMAT, "phrases": stored})


def _parse(data: Any) -> dict[str, tuple[Step, ...]]:
    return {
        text: tuple(
            Step(str(tool), {k: _value(v) for k, v in given.items()}) for tool, given in steps
        )
        for text, steps in data["phrases"].items()
    }


def _value(given: Any) -> Value:
    return given if isinstance(given, str) else float(given)
