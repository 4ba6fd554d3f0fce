"""Reads a number out of a message of any type, by the path of its field."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection
from typing import Any

from ..settings.fields import suggestion
from ..vocabulary import InputError


def field_value(message: Any, field: str) -> float:
    value, kind = message, type(message).__name__.rpartition("__")[2]
    for step in re.findall(r"\w+", field):
        known = _fields_of(value)
        if step in known:
            value = getattr(value, step)
        elif not step.isdigit():
            raise InputError(
                f"{kind} has no field {field}{suggestion(step, known) if known else ''}"
            )
        elif hasattr(value, "__len__") and int(step) < len(value):
            value = value[int(step)]
        else:
            raise InputError(f"this {kind} has no item {field}")
    if not hasattr(value, "__float__") or hasattr(value, "__len__"):
        raise InputError(f"{field} of {kind} is not a single number")
    return float(value)


def _fields_of(value: Any) -> Collection[str]:
    if dataclasses.is_dataclass(value):  # from a bag
        return value.__dataclass_fields__
    fields: Collection[str] = getattr(value, "get_fields_and_field_types", dict)()
    return fields
