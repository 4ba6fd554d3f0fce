"""A robot file as a tree of commented entries, and as text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from ..vocabulary import Entry

GUESS = "GUESS"


def text_of(notes: Sequence[str], entries: list[Entry]) -> str:
    head = [f"# {_one_line(note)}".rstrip() for note in notes]
    return "\n".join([*head, "/**:", "  ros__parameters:", *_lines(entries, "    "), ""])


def guesses(entries: list[Entry], prefix: str = "") -> Iterator[str]:
    """The settings that are marked, each with its comment."""
    for key, value, comment, guessed in entries:
        if guessed:
            yield f"{prefix}{key}: {_one_line(comment)}"
        if isinstance(value, list):
            yield from guesses(value, f"{prefix}{key}.")


def _lines(entries: list[Entry], indent: str) -> Iterator[str]:
    for key, value, comment, guessed in entries:
        remark = f"  # {GUESS + ': ' if guessed else ''}{_one_line(comment)}" if comment else ""
        if isinstance(value, list):
            yield f"{indent}{_flow(key)}:{remark}"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{indent}{key}: {_flow(value)}{remark}"


def _flow(value: Any) -> str:
    dumped = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return dumped.strip()[1:-1]


def _one_line(text: str) -> str:
    """A frame's name comes from a driver or a bag, and must not break out of its comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
