"""Small stored files that carry the number of their format."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ..vocabulary import InputError
from ..vocabulary.files import write_whole

T = TypeVar("T")


def write_json(file: Path, data: object) -> None:
    try:
        write_whole(file, json.dumps(data, indent=1).encode())
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None


def read_json(file: Path, newest_format: int, parse: Callable[[Any], T], default: T) -> T:
    """Raises InputError for a file that is damaged, which is then never written over."""
    try:
        data = json.loads(file.read_bytes())
        is_newer = data["format"] > newest_format
        found = default if is_newer else parse(data)
    except (FileNotFoundError, NotADirectoryError):
        return default
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{file} cannot be read; repair it or remove it") from None
    if is_newer:
        raise InputError(f"{file} was written by a newer version")
    return found
