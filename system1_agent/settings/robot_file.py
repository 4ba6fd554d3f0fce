"""Reads a robot file as people really save it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from ..vocabulary import InputError
from .fields import build, mapping, suggestion
from .planner import PlannerSettings
from .settings import Settings

MAX_BYTES = 256_000
MAX_DIGITS = 100
TAB_WIDTHS = (2, 4, 8)
_PATH_SETTINGS = re.compile(
    r"sensors\.\w+\.model|storage\.directory|voice\.model|missions\.embeddings"
)
# What word processors and web pages put in place of a space, a quote or a minus.
_TYPOGRAPHY = str.maketrans(
    "\u00a0\u202f\u201c\u201d\u2018\u2019\u2212", "  \"\"''-", "\u200b\ufeff"
)


class _MixedIndentError(InputError):
    """Tabs and spaces both indent, so the file's structure depends on a tab's width."""


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML would silently drop the first sensor."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise InputError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
                seen.add(key.value)
        return node

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        line = self.peek_event().start_mark.line + 1  # type: ignore[no-untyped-call]
        node = super().compose_node(parent, index)
        if node.end_mark is None:
            raise InputError(f"line {line}: an anchor is used inside itself")
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        line, kind = node.start_mark.line + 1, node.tag.rpartition(":")[2]
        if kind == "int" and len(node.value) > MAX_DIGITS:
            raise InputError(f"line {line}: a number has more than {MAX_DIGITS} digits")
        try:
            return super().construct_object(node, deep)
        except InputError:
            raise
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
            raise InputError(f"line {line}: {str(node.value)[:40]!r} is no valid {kind}") from None

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        if len(node.value) > MAX_BYTES // 10:
            raise InputError("its anchors expand to too much")


def load_settings(path: str | Path) -> Settings:
    """Raises InputError with the file's name and the mistake."""
    file = Path(path).expanduser()
    with naming(file):
        settings = parse_settings(robot_text(file))
        values = settings.parameters()
        paths = [name for name in values if values[name] and _PATH_SETTINGS.fullmatch(name)]
        if settings.planner.has_encoder:
            paths.append("planner.describer")
        return settings.changed({name: _beside(file, values[name]) for name in paths})


def load_planner_settings(path: str) -> PlannerSettings:
    """From a robot file, or one that holds only that section. No path gives the defaults."""
    if not path:
        return PlannerSettings()
    file = Path(path).expanduser()
    with naming(file):
        sections = mapping(unwrap(read_yaml(file)))
        if "planner" not in sections:
            raise InputError("has no planner section")
        planner = build(PlannerSettings, sections["planner"], "planner")
    if planner.has_encoder:
        return replace(planner, describer=_beside(file, planner.describer))
    return planner


def load_fleet_settings(path: str) -> PlannerSettings:
    """Those of a fleet's planner, which must have a model of its own to ask."""
    planner = load_planner_settings(path)
    if not planner.runs_here:
        raise InputError(f"{path}: planner.backend {planner.backend} names no model")
    return planner


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _beside(file: Path, path: str) -> str:
    return str(file.resolve().parent / Path(path).expanduser())


def parse_settings(text: str) -> Settings:
    return Settings.from_dict(unwrap(parse_yaml(text)))


def robot_text(file: Path) -> str:
    """A robot file as plain YAML."""
    try:
        return _yaml_text(file)
    except _MixedIndentError:
        # A tab's width is a guess, and a wrong guess could move a setting: only one may make sense.
        texts, readings = [_yaml_text(file, width) for width in TAB_WIDTHS], {}
        for text in texts:
            with suppress(InputError):
                readings[text] = parse_settings(text)
        if readings and all(one == other for one, other in pairwise(readings.values())):
            return next(iter(readings))
        raise


def read_yaml(file: Path) -> Any:
    """Any YAML file that a user wrote. The InputError leaves naming the file to the caller."""
    return parse_yaml(_yaml_text(file))


def parse_yaml(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{where}not valid YAML: {error.problem}") from None
    except InputError:
        raise
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}") from None


def read_bounded(file: Path, limit: int) -> bytes:
    try:
        with file.open("rb") as stream:
            raw = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(raw) > limit:
        size = f"{limit // 10**6} MB" if limit >= 10**6 else f"{limit // 1000} kB"
        raise InputError(f"is larger than {size}")
    return raw


def text_of(raw: bytes) -> str:
    """Any file that a user wrote. The YAML and XML parsers would refuse what Windows calls ANSI."""
    with suppress(UnicodeDecodeError):
        return raw.decode("utf-8-sig")
    from bs4 import UnicodeDammit  # late, since it would take 5 MB of every robot's memory

    return UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _yaml_text(file: Path, tab_width: int | None = None) -> str:
    text = text_of(read_bounded(file, MAX_BYTES)).translate(_TYPOGRAPHY)
    lines = text.rstrip("\x1a").splitlines()
    indents = {
        number: line[: len(line) - len(line.lstrip())]
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith("#")
    }
    tabbed = [number for number, indent in indents.items() if "\t" in indent]
    if tabbed and not tab_width and any(indent.startswith(" ") for indent in indents.values()):
        raise _MixedIndentError(f"line {tabbed[0]} is indented with a tab and others with spaces")
    return "\n".join(line.expandtabs(tab_width or 8) for line in lines)


def unwrap(data: Any) -> Any:
    """Takes off `/**: ros__parameters:`, or whatever part of it is there."""
    if not isinstance(data, dict):
        return data
    wrappers = [
        key
        for key, value in data.items()
        if key in ("/**", "ros__parameters")
        or (isinstance(value, dict) and "ros__parameters" in value)
    ]
    if not wrappers:
        for key in data:
            if str(key).startswith("ros_"):
                raise InputError(f"{key} is not a setting{suggestion(key, ['ros__parameters'])}")
        return data
    if len(data) > 1:
        other = next(key for key in data if key != wrappers[0])
        raise InputError(f"{other} stands outside {wrappers[0]}; indent it, or remove it")
    return unwrap(data[wrappers[0]])
