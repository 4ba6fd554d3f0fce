"""The arbiter's whole state as JSON, so that a replay can begin in the middle of a run.

The state is found by walking the arbiter's attributes, so none can be forgotten. It therefore means
something only to the code that wrote it, which `fingerprint` names. Unlike a pickle, it can hold
nothing but data and the classes of the three folders below, none of which touches a file.
"""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import math
import sys
from collections import deque
from enum import Enum
from functools import cache
from pathlib import Path
from types import MethodType
from typing import Any

import numpy as np

from ..arbitration.arbiter import Arbiter

_PACKAGE = __name__.partition(".")[0]
_FOLDERS = ("arbitration", "settings", "vocabulary")


@cache
def fingerprint() -> str:
    digest, root = hashlib.sha256(), Path(__file__).parents[1]
    for folder in _FOLDERS:
        for source in sorted((root / folder).rglob("*.py")):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def save_state(arbiter: Arbiter) -> Any:
    return _Saver().save(arbiter)


def restore_state(state: Any) -> Arbiter:
    """Raises one of `records.MALFORMED` for what `save_state` did not write."""
    arbiter = _Restorer().restore(state)
    if not isinstance(arbiter, Arbiter):
        raise TypeError("the state is no arbiter's")
    return arbiter


class _Saver:
    """What JSON lacks becomes a list that starts with its kind. What can change is numbered as it
    is met, so that two references to one thing stay so."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def save(self, value: Any) -> Any:
        kind: type = type(value)
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if value is None or kind in (str, int, bool):
            return value
        if kind is complex:
            return ["complex", self.save(value.real), self.save(value.imag)]
        if isinstance(value, tuple | frozenset):
            return [_name(kind), *map(self.save, value)]
        if isinstance(value, Enum):
            return [_name(kind), value.name]
        if isinstance(value, np.generic):
            return ["scalar", *_bytes(np.asarray(value))]
        if kind is MethodType:
            return ["method", self.save(value.__self__), value.__name__]
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        self._numbers[id(value)] = len(self._numbers)
        return self._save_changeable(value, kind)

    def _save_changeable(self, value: Any, kind: type) -> list[Any]:
        if kind is np.ndarray:
            if type(value.base) is np.ndarray and id(value.base) in self._numbers:
                start = value.ctypes.data - value.base.ctypes.data
                layout = value.dtype.str, value.shape, start, value.strides
                if value.size and value.base.flags.c_contiguous:
                    return ["view", self._numbers[id(value.base)], *layout]
            return ["array", *_bytes(value)]
        if kind in (list, set):
            return [kind.__name__, *map(self.save, value)]
        if kind is deque:
            return ["deque", value.maxlen, *map(self.save, value)]
        if kind is dict:
            return ["dict", *([self.save(key), self.save(item)] for key, item in value.items())]
        name = _name(kind)
        names = vars(value) if hasattr(value, "__dict__") else _slots(kind)
        return [name, {each: self.save(getattr(value, each)) for each in names}]


class _Restorer:
    def __init__(self) -> None:
        self._made: list[Any] = []

    def restore(self, record: Any) -> Any:
        if not isinstance(record, list):
            return record
        name, *rest = record
        match name:
            case "float":
                return float(rest[0])
            case "complex":
                return complex(*map(self.restore, rest))
            case "tuple":
                return tuple(map(self.restore, rest))
            case "frozenset":
                return frozenset(map(self.restore, rest))
            case "scalar":
                return _array(*rest)[()]
            case "method":
                owner = self.restore(rest[0])
                kind: type = type(owner)
                return MethodType(vars(_class(_name(kind)))[rest[1]], owner)
            case "same":
                return self._made[rest[0]]
            case "array":
                return self._new(_array(*rest))
            case "view":
                base, items_type, shape, start, strides = rest
                return self._new(
                    np.ndarray(shape, _plain(items_type), self._made[base], start, strides)
                )
            case "list" | "deque":
                items = self._new([] if name == "list" else deque(maxlen=rest.pop(0)))
                items.extend(map(self.restore, rest))
                return items
            case "set" | "dict":
                items = self._new(set() if name == "set" else {})
                pairs = (tuple(map(self.restore, pair)) for pair in rest)
                items.update(map(self.restore, rest) if name == "set" else pairs)
                return items
        return self._restore_ours(_class(name), rest)

    def _restore_ours(self, kind: Any, rest: list[Any]) -> Any:
        if issubclass(kind, Enum):
            return kind[rest[0]]
        if issubclass(kind, tuple):
            return kind(*map(self.restore, rest))
        made = self._new(object.__new__(kind))
        for name, item in rest[0].items():
            object.__setattr__(made, name, self.restore(item))
        return made

    def _new(self, value: Any) -> Any:
        self._made.append(value)
        return value


@cache
def _name(kind: type) -> str:
    if kind in (tuple, frozenset):
        return kind.__name__
    name = f"{kind.__module__.removeprefix(f'{_PACKAGE}.')}.{kind.__name__}"
    if name.partition(".")[0] not in _FOLDERS:
        raise TypeError(f"a {name} cannot be part of a checkpoint")
    return name


def _class(name: str) -> Any:
    module, _, short = name.rpartition(".")
    kind = vars(sys.modules[f"{_PACKAGE}.{module}"])[short]
    if not isinstance(kind, type) or _name(kind) != name:
        raise TypeError(f"a {name} cannot be part of a checkpoint")
    return kind


def _slots(kind: Any) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(kind.__slots__)


def _bytes(array: Any) -> tuple[str, tuple[int, ...], str]:
    return array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()


def _array(kind: str, shape: list[int], text: str) -> Any:
    return np.frombuffer(base64.b64decode(text), _plain(kind)).reshape(shape).copy()


def _plain(kind: str) -> Any:
    if np.dtype(kind).kind not in "biufc":
        raise TypeError("a checkpoint's arrays hold numbers")
    return np.dtype(kind)
