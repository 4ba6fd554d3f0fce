"""Converts between a dataclass and the ROS message whose fields have the same names."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache, partial
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from builtin_interfaces.msg import Time

from system1_agent import msg

from ...vocabulary import InputError, seconds
from .messages import to_stamp, velocity_to_message

T = TypeVar("T")
_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)
# By the name of a field's type. ROS takes no integer for a float, and no NumPy value at all.
_CONVERSIONS: dict[str, Callable[[Any], object]] = {
    "string": lambda value: str(value or ""),
    "double": float,
    "boolean": bool,
    "builtin_interfaces/Time": to_stamp,
    "geometry_msgs/Twist": velocity_to_message,
    "sequence<uint8>": partial(array, "B"),
}


def to_message(kind: Any, record: object, **others: object) -> Any:
    """`others` are values that the record lacks, or has in another form."""
    values = {
        name: pack(others[name] if name in others else getattr(record, name))
        for name, pack in _packers(kind).items()
    }
    return kind(**values)


def from_message(kind: type[T], message: Any, **others: object) -> T:
    """Raises InputError for a value that the record cannot hold, such as an unknown mode."""
    try:
        values = {
            name: _unpacked(getattr(message, name), hint)
            for name, hint in _hints(kind).items()
            if hasattr(message, name) and name not in others
        }
        return kind(**values, **others)
    except ValueError as error:
        raise InputError(f"malformed {kind.__name__.lower()}: {error}") from None


@cache
def _packers(kind: Any) -> dict[str, Callable[[Any], object]]:
    return {name: _packer(each) for name, each in kind.get_fields_and_field_types().items()}


def _packer(type_name: str) -> Callable[[Any], object]:
    if type_name in _CONVERSIONS:
        return _CONVERSIONS[type_name]
    if type_name.startswith("sequence<"):
        item = _packer(type_name.removeprefix("sequence<")[:-1])
        return lambda values: list(map(item, values))
    inner = type_name.partition("/")[2]
    return partial(to_message, getattr(msg, inner)) if inner else int


def _unpacked(value: Any, hint: Any) -> object:
    if isinstance(value, Time):
        return seconds(value)
    if get_origin(hint) is tuple:
        return tuple(_unpacked(each, get_args(hint)[0]) for each in value)
    return from_message(hint, value) if is_dataclass(hint) else hint(value)  # type: ignore[arg-type]
