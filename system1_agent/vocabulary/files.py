"""Writes a file so that a power cut leaves either the old one or the new one."""

import os
from pathlib import Path


def write_whole(file: Path, data: bytes, *, is_private: bool = True) -> None:
    """Also makes its folder. Raises OSError."""
    draft, mode = file.with_name(f".{file.name}.draft"), 0o700 if is_private else 0o777
    file.parent.mkdir(mode, parents=True, exist_ok=True)
    try:
        draft.touch(mode & 0o666)
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
