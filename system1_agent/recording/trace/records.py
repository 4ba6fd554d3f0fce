"""The vocabulary as JSON and back, exactly. Fields at their default are left out."""

from __future__ import annotations

import base64
import dataclasses
import json
import math
import zlib
from collections.abc import Callable
from datetime import datetime
from enum import Enum
from functools import cache, partial
from types import UnionType
from typing import Any, cast, get_args, get_origin, get_type_hints

import numpy as np

from ...vocabulary import Input, Judgment

# The names that stand in stored traces. They may be added to, and never changed.
INPUT_TYPES: dict[str, type] = {kind.__name__: kind for kind in get_args(Input)}
_BAD_VALUES = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
MALFORMED = (*_BAD_VALUES, RecursionError, zlib.error)
FEW_SECTORS = 24  # more are packed; a lidar's would fill four fifths of the trace
MAX_LINE = 16_000_000  # bytes, also once it is unpacked
_PLAIN, _LISTS = (str, int, type(None)), (tuple, list)

# NumPy's scalars, which a user's judge may put into a sector, become floats.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=float).encode


def to_line(record: object) -> str:
    return _encode(record) + "\n"


def input_to_record(item: Input) -> dict[str, Any]:
    packed = {}
    if isinstance(item, Judgment) and len(item.sectors) > FEW_SECTORS:
        # Column by column, because all but two of them hardly vary.
        columns = _encode(list(zip(*item.sectors, strict=True))).encode()
        packed["packed_sectors"] = base64.b64encode(zlib.compress(columns, 1)).decode()
        item = dataclasses.replace(item, sectors=())
    return {"type": type(item).__name__, **to_record(item), **packed}


def input_from_record(record: dict[str, Any]) -> Any:
    """Raises one of MALFORMED."""
    if packed := record.get("packed_sectors"):
        columns = zlib.decompressobj().decompress(base64.b64decode(packed), MAX_LINE)
        record = {**record, "sectors": list(zip(*json.loads(columns), strict=True))}
    return from_record(INPUT_TYPES[record["type"]], record)


def to_record(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(float(value))  # JSON has no NaN
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, _LISTS):
        return list(map(to_record, value))
    if isinstance(value, dict):
        return {key: to_record(item) for key, item in value.items()}
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if isinstance(value, np.generic):
        return to_record(value.item())
    return {
        name: to_record(item)
        for name, default in _defaults(type(value))  # type: ignore[arg-type]
        # -0.0 equals 0.0, but it turns a direction of pi into one of -pi.
        if (item := getattr(value, name)) != default or (item == 0 and math.copysign(1, item) < 0)
    }


def from_record(kind: Any, record: Any) -> Any:
    """Passes over fields that a later version added. Raises one of MALFORMED."""
    return _reader(kind)(record)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin = get_origin(kind)
    if origin is tuple:
        item = _reader(get_args(kind)[0])
        return lambda record: tuple(map(item, _checked(list, record)))
    if origin is UnionType:
        given = _reader(get_args(kind)[0])
        return lambda record: None if record is None else given(record)
    if origin or kind in (str, int, bool):
        return partial(_checked, origin or kind)
    if issubclass(kind, Enum | float):
        return cast("Callable[[Any], Any]", kind)
    fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
    if issubclass(kind, tuple):
        return lambda record: kind(*[f(v) for f, v in zip(fields.values(), record, strict=False)])
    return lambda record: kind(**{k: fields[k](v) for k, v in record.items() if k in fields})


def _checked(kind: type, record: Any) -> Any:
    if not isinstance(record, kind):
        raise TypeError(f"a {kind.__name__} was expected")
    return record


@cache
def _defaults(kind: type) -> list[tuple[str, Any]]:
    return [(field.name, field.default) for field in dataclasses.fields(kind)]
