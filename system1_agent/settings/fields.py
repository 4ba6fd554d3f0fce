"""How a setting is declared, and how plain data becomes checked settings.

A section is a frozen dataclass whose fields come from `setting`. That one declaration yields the
checks, the node parameters and the reference in the manual.
"""

from __future__ import annotations

import dataclasses
import difflib
import math
import re
import types
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ..vocabulary import InputError

Section = TypeVar("Section")
REQUIRED: Any = dataclasses.MISSING
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
MAX_ENTRIES = 256
MAX_NUMBER = 1e9


def setting(
    default: Any,
    doc: str,
    *,
    above: float | None = None,
    least: float | None = None,
    most: float | None = None,
    choices: tuple[str, ...] = (),
    kinds: Mapping[str, type] | None = None,
) -> Any:
    """Declares a field. With `kinds`, each entry of a mapping picks its class by its `type` key."""
    limits = {"above": above, "least": least, "most": most, "choices": choices}
    metadata = {"doc": doc, "kinds": kinds, **limits}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def build(section: type[Section], data: object, path: str = "") -> Section:
    """Makes a section from plain data, or raises InputError with the dotted name at fault."""
    given = mapping(data, path)
    fields = {field.name: field for field in dataclasses.fields(section)}  # type: ignore[arg-type]
    hints, values = _hints(section), {}  # type: ignore[arg-type]
    for key, value in given.items():
        if key not in fields:
            raise InputError(f"{_join(path, key)} is not a setting{suggestion(key, fields)}")
        values[key] = _convert(hints[key], value, _join(path, key), fields[key].metadata)
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"{_join(path, name)} is missing: {field.metadata['doc']}")
    try:
        return section(**values)
    except InputError as error:
        raise InputError(_join(path, str(error))) from None


def plain(value: object) -> Any:
    """The reverse of `build`: only what YAML and JSON can hold, without what is unset."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item not in (None, (), {})}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def dotted(data: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Every value by its dotted name."""
    flat: dict[str, Any] = {}
    for key, value in data.items():
        name = f"{prefix}{key}"
        flat |= dotted(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def suggestion(word: object, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(str(word).lower()[:80], names, n=1)
    return f"; did you mean {close[0]}?" if close else f"; choose from {', '.join(names)}"


@cache
def _hints(section: type) -> dict[str, Any]:
    return get_type_hints(section)


def _join(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def _show(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return "nothing" if value is None else repr(value)[:60]


def _pairs(data: object, path: str) -> dict[str, Any]:
    if not isinstance(data, Mapping | None):
        raise InputError(f"{path or 'the file'} must hold `name: value` pairs, not {_show(data)}")
    return dict(data or {})


def mapping(data: object, path: str = "") -> dict[str, Any]:
    """Also nests dotted keys by one level, since ROS takes them to mean the same."""
    nested: dict[str, Any] = {}
    for key, value in _pairs(data, path).items():
        head, dot, rest = str(key).partition(".")
        entry = {rest: value} if dot else value
        if head in nested:
            here = _join(path, head)
            entry = _pairs(nested[head], here) | _pairs(entry, here)
        nested[head] = entry
        if len(nested) > MAX_ENTRIES:
            raise InputError(f"{path or 'the file'} has more than {MAX_ENTRIES} entries")
    return nested


def _convert(hint: Any, value: object, path: str, limits: Mapping[str, Any]) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is types.UnionType:
        return None if value is None else _convert(arguments[0], value, path, limits)
    if origin is tuple:
        return tuple(_convert(arguments[0], item, path, limits) for item in _items(value, path))
    if origin is not None:
        return {
            name: _entry(arguments[1], name, item, path, limits)
            for name, item in mapping(value, path).items()
        }
    if dataclasses.is_dataclass(hint):
        return build(hint, value, path)  # type: ignore[arg-type]
    if issubclass(hint, Enum):
        return hint(_choice(value, [member.value for member in hint], path))
    if limits.get("choices"):
        return _choice(value, limits["choices"], path)
    if hint is bool:
        return _choice(value, ["true", "false"], path) == "true"
    if hint is str:
        if not isinstance(value, str):
            raise InputError(f"{path} must be text, not {_show(value)}; put it in quotes")
        return value
    return _number(hint, value, path, limits)


def _items(value: object, path: str) -> list[object]:
    """A list's items. Pairs are flattened, because a ROS parameter cannot nest lists."""
    items: list[object] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        items.extend(item if isinstance(item, list | tuple) else [item])
        if len(items) > MAX_ENTRIES:
            raise InputError(f"{path} has more than {MAX_ENTRIES} items")
    return items


def _entry(hint: Any, name: str, value: object, path: str, limits: Mapping[str, Any]) -> Any:
    path = _join(path, name)
    if not NAME.fullmatch(name):
        raise InputError(f"{path}: a name has letters, digits and _, and starts with no digit")
    if (kinds := limits.get("kinds")) is not None:
        given = mapping(value, path)
        if "type" not in given:
            raise InputError(f"{path}.type is missing; choose from {', '.join(kinds)}")
        kind = _choice(given["type"], kinds, f"{path}.type")
        hint, value = kinds[kind], {**given, "type": kind}
    return _convert(hint, value, path, {})


def _choice(value: object, choices: Iterable[str], path: str) -> str:
    word = str(value).strip().lower() if isinstance(value, str | bool) else ""
    if word not in choices:
        raise InputError(f"{path} cannot be {_show(value)}{suggestion(word, choices)}")
    return word


def _number(hint: type, value: object, path: str, limits: Mapping[str, Any]) -> float:
    # Text is tried too: YAML takes 1e-3 for text, and people quote numbers.
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) <= MAX_NUMBER:
        raise InputError(f"{path} must be a number such as 0.5, with no unit, not {_show(value)}")
    if hint is int and not number.is_integer():
        raise InputError(f"{path} must be a whole number, not {number:g}")
    above, least, most = (limits.get(key) for key in ("above", "least", "most"))
    if above is not None and number <= above:
        raise InputError(f"{path} must be above {above:g}, not {number:g}")
    if least is not None and number < least:
        raise InputError(f"{path} must be at least {least:g}, not {number:g}")
    if most is not None and number > most:
        raise InputError(f"{path} must be at most {most:g}, not {number:g}")
    return int(number) if hint is int else number
