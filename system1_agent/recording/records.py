"""The vocabulary as JSON and back, exactly. Fields at their default are left out."""

from __future__ import annotations

import dataclasses
import math
from enum import Enum
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from ..vocabulary import Input

# The names that stand in stored traces. They may be added to, and never changed.
INPUT_TYPES: dict[str, type] = {kind.__name__: kind for kind in get_args(Input)}


def to_record(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)  # JSON has no NaN
    if isinstance(value, str | int):
        return value
    if isinstance(value, tuple | list):
        return [to_record(item) for item in value]
    if isinstance(value, dict):
        return {key: to_record(item) for key, item in value.items()}
    if value is None:
        return None
    return {
        name: to_record(item)
        for name, default in _defaults(type(value))  # type: ignore[arg-type]
        if (item := getattr(value, name)) != default
    }


def from_record(kind: Any, record: Any) -> Any:
    if get_origin(kind) is tuple:
        return tuple(from_record(get_args(kind)[0], item) for item in record)
    if get_origin(kind):
        return record
    if dataclasses.is_dataclass(kind):
        hints = _hints(kind)  # type: ignore[arg-type]
        fields = {name: from_record(hints[name], item) for name, item in record.items()}
        return kind(**fields)  # type: ignore[operator]
    if issubclass(kind, tuple):
        return kind(*map(from_record, _hints(kind).values(), record))
    return kind(record) if issubclass(kind, Enum | float) else record


@cache
def _defaults(kind: type) -> list[tuple[str, Any]]:
    return [(field.name, field.default) for field in dataclasses.fields(kind)]


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)
