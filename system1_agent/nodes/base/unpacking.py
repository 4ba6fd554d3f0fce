"""Reads a serialised message into named tuples with the same fields.

rclpy builds and checks an object for every part of a message, which costs more than judging a sonar
or an IMU does. An array of numbers comes as a view of the bytes, so a picture is not copied.
"""

from __future__ import annotations

import re
import struct
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any

from rclpy.serialization import deserialize_message

from .message_types import message_type

# From the body and a position in it, to a value and the position after that.
Reader = Callable[[memoryview, int], tuple[Any, int]]
MALFORMED = (struct.error, ValueError, RuntimeError)
_LITTLE_ENDIAN_CDR = b"\x00\x01"
_COUNT = struct.Struct("<I")
_CODES = {
    "boolean": "?",
    "float": "f",
    "double": "d",
    **{f"int{bits}": code for bits, code in zip((8, 16, 32, 64), "bhiq", strict=True)},
    **{f"uint{bits}": code for bits, code in zip((8, 16, 32, 64), "BHIQ", strict=True)},
}


def unpack(kind: Any, data: bytes) -> Any:
    """Raises one of MALFORMED, as for a message of an older version of that type."""
    if not data.startswith(_LITTLE_ENDIAN_CDR):
        return deserialize_message(data, kind)
    return _message(kind)(memoryview(data)[4:], 0)[0]


@cache
def _message(kind: Any) -> Reader:
    fields = kind.get_fields_and_field_types()
    make = namedtuple(kind.__name__, fields)._make  # type: ignore[attr-defined]
    codes = [_CODES.get(each, "") for each in fields.values()]
    if len(sizes := {struct.calcsize(code) for code in codes}) == 1 and all(codes):
        size, layout = sizes.pop(), struct.Struct(f"<{''.join(codes)}")

        def read_at_once(body: memoryview, at: int) -> tuple[Any, int]:
            at += -at % size
            return make(layout.unpack_from(body, at)), at + layout.size

        return read_at_once
    readers = [_field(each) for each in fields.values()]

    def read(body: memoryview, at: int) -> tuple[Any, int]:
        values = []
        for reader in readers:
            value, at = reader(body, at)
            values.append(value)
        return make(values), at

    return read


def _field(kind: str) -> Reader:
    if kind in _CODES:
        return _number(_CODES[kind])
    if kind == "string":
        return _string
    if fixed := re.fullmatch(r"(.+)\[(\d+)\]", kind):
        return _array(fixed[1], lambda _, at, count=int(fixed[2]): (count, at))  # type: ignore[misc]
    if sequence := re.fullmatch(r"sequence<(.+)>", kind):
        return _array(sequence[1], _number("I"))
    return _message(message_type(kind.replace("/", "/msg/")))


def _number(code: str) -> Reader:
    layout = struct.Struct(f"<{code}")

    def read(body: memoryview, at: int) -> tuple[Any, int]:
        at += -at % layout.size
        return layout.unpack_from(body, at)[0], at + layout.size

    return read


def _string(body: memoryview, at: int) -> tuple[str, int]:
    at += -at % 4 + 4
    end = at + _COUNT.unpack_from(body, at - 4)[0]
    if end > len(body):
        raise ValueError("a text runs past the end of the message")
    return str(body[at : end - 1], "utf-8", "replace"), end


def _array(kind: str, read_count: Reader) -> Reader:
    code: Any = _CODES.get(kind, "")
    size, read_item = struct.calcsize(code), _field(kind)

    def read(body: memoryview, at: int) -> tuple[Any, int]:
        count, at = read_count(body, at)
        if code:
            at += -at % size if count else 0
            if (end := at + count * size) > len(body):
                raise ValueError("an array runs past the end of the message")
            return body[at:end].cast(code), end
        items = []
        for _ in range(count):
            item, at = read_item(body, at)
            items.append(item)
        return items, at

    return read
