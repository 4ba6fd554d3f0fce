"""The arbiter's state as JSON, so that a replay can begin in the middle of a run.

Each class of the arbiter declares its state as annotated attributes. Those declarations say how to
write and read each value, so a checkpoint names no class and can hold nothing but data.
"""

from __future__ import annotations

import base64
import dataclasses
import zlib
from collections import deque
from collections.abc import Iterator
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from ...arbitration.arbiter import Arbiter
from ...arbitration.world.geometry import Floats, Points
from ...settings import Settings
from .records import from_record, to_record

_PLAIN = (float, int, bool, str, Enum)
_declared = cache(get_type_hints)


@cache
def state_version() -> str:
    """It changes when a declaration does, and a checkpoint of another version is not loaded."""
    return str(zlib.crc32(" ".join(_layout(Arbiter)).encode()))  # hashlib would load OpenSSL


def save_state(arbiter: Arbiter) -> Any:
    return _save(Arbiter, arbiter)


def restore_state(state: Any, settings: Settings) -> Arbiter:
    """Raises one of `records.MALFORMED` for what `save_state` did not write."""
    arbiter: Arbiter = _load(Arbiter, state, Arbiter(settings))
    arbiter.resume()
    return arbiter


def _save(hint: Any, value: Any) -> Any:
    kind, items = _parts(hint)
    if kind is UnionType:
        which = 0 if NoneType in items else items.index(type(value))
        return None if value is None else [which, _save(items[which], value)]
    if issubclass(kind, _PLAIN):
        return to_record(value)
    if kind is complex:
        return to_record([value.real, value.imag])
    if kind is np.ndarray:
        return [value.shape, base64.b64encode(value.astype(_item_type(hint)).tobytes()).decode()]
    if kind is dict:
        return [[_save(items[0], key), _save(items[1], item)] for key, item in value.items()]
    if items:
        saved = [_save(*pair) for pair in _paired(items, sorted(value) if kind is set else value)]
        return [value.maxlen, saved] if kind is deque else saved
    return [_save(item, getattr(value, name)) for name, item in _declared(kind).items()]


def _load(hint: Any, record: Any, fresh: Any = None) -> Any:
    """What has settings or callbacks besides its state is loaded into its `fresh` counterpart."""
    kind, items = _parts(hint)
    if kind is UnionType:
        return None if record is None and NoneType in items else _load(items[record[0]], record[1])
    if issubclass(kind, _PLAIN):
        return from_record(kind, record)
    if kind is complex:
        return complex(*map(float, record))
    if kind is np.ndarray:
        shape, text = record
        return np.frombuffer(base64.b64decode(text), _item_type(hint)).reshape(shape).copy()
    if kind is dict:
        keys = [_load(items[0], key) for key, _ in record]
        pairs = zip(keys, record, strict=True)
        return {key: _load(items[1], item, fresh and fresh.get(key)) for key, (_, item) in pairs}
    if kind is deque:
        return deque((_load(*pair) for pair in _paired(items, record[1])), record[0])
    if items:
        return kind(_load(*pair) for pair in _paired(items, record))
    values = {
        name: _load(item, saved, getattr(fresh, name, None))
        for (name, item), saved in zip(_declared(kind).items(), record, strict=True)
    }
    if dataclasses.is_dataclass(kind) or issubclass(kind, tuple):
        return kind(**values)
    vars(fresh).update(values)
    return fresh


@cache
def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """As `list` and `(float,)` are of `list[float]`."""
    if hint in (Points, Floats):
        return np.ndarray, ()
    origin = get_origin(hint) or hint
    return UnionType if origin is Union else origin, get_args(hint)


def _paired(hints: tuple[Any, ...], values: Any) -> Iterator[tuple[Any, Any]]:
    is_uniform = len(hints) == 1 or hints[1] is Ellipsis
    return zip([hints[0]] * len(values) if is_uniform else hints, values, strict=True)


def _item_type(hint: Any) -> str:
    return "<c16" if hint == Points else "<f8"


def _layout(hint: Any) -> Iterator[str]:
    kind, items = _parts(hint)
    if kind is np.ndarray:
        yield _item_type(hint)
    elif items or kind in (Ellipsis, NoneType, complex) or issubclass(kind, _PLAIN):
        yield getattr(kind, "__name__", "")
        yield from (word for item in items for word in _layout(item))
    else:
        yield from (w for name, item in _declared(kind).items() for w in (name, *_layout(item)))
