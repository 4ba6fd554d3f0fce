"""The files of a bag, opened in the states in which recorders really leave them."""

from __future__ import annotations

import heapq
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import yaml
from rosbags import rosbag1, rosbag2

from ...vocabulary import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SUFFIXES = (".mcap", ".db3", ".bag")
COMPRESSED = ".zstd"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # which no serialised message begins with
REORDERED, REORDERED_BYTES = 1000, 50_000_000  # that are held back to put them in order

Raw = tuple[Any, int, bytes]  # a connection, a time in ns, and the message


def is_bag_file(path: Path) -> bool:
    return path.name.removesuffix(COMPRESSED).endswith(SUFFIXES)


def open_readers(path: Path, stack: ExitStack) -> list[Any]:
    """One for each file. The metadata is not relied on: a recorder that was killed leaves none."""
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    readers = []
    for number, file in enumerate(_files(path)):
        plain = _plain(file, scratch / str(number))
        reader = rosbag1.Reader(plain) if plain.suffix == ".bag" else rosbag2.Reader(plain)
        readers.append(stack.enter_context(reader))
    return readers


def raw_messages(reader: Any, connections: list[Any]) -> Iterator[Raw]:
    storage: Any = getattr(reader, "storage", None)
    # rosbags refuses an MCAP file without chunks as soon as a time is out of order.
    is_unindexed = getattr(storage, "chunks", None) == []
    found = (
        _in_order(storage.messages_scan(connections))
        if is_unindexed
        else reader.messages(connections)
    )
    for connection, time, raw in found:
        is_packed = storage is not None and raw[:4] == _ZSTD_MAGIC
        yield connection, time, zstd.decompress(raw) if is_packed else raw


def _in_order(messages: Iterator[Raw]) -> Iterator[Raw]:
    held: list[tuple[int, int, Raw]] = []
    size = 0
    try:
        for number, message in enumerate(messages):
            heapq.heappush(held, (message[1], number, message))
            size += len(message[2])
            while len(held) > REORDERED or size > REORDERED_BYTES:
                oldest = heapq.heappop(held)[2]
                size -= len(oldest[2])
                yield oldest
    except Exception:  # what came before the damage is still good
        yield from (message for _, _, message in sorted(held))
        raise
    yield from (message for _, _, message in sorted(held))


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    folder = path.parent if path.name == "metadata.yaml" else path
    if not folder.is_dir():
        if not is_bag_file(path):
            raise InputError(f"{path} is no bag: its name ends in none of {', '.join(SUFFIXES)}")
        return [path]
    # Playing a compressed bag leaves the unpacked file beside it.
    files = {
        file.name.removesuffix(COMPRESSED): file
        for file in sorted(folder.iterdir(), reverse=True)
        if is_bag_file(file) and file.is_file() and not file.name.startswith("._")
    }
    if not files:
        raise InputError(f"{path} is no bag: it holds no {', '.join(SUFFIXES)} file")
    if (count := _listed_files(folder)) > len(files):
        raise InputError(f"{folder} has {len(files)} of the {count} files that its metadata lists")
    return sorted(files.values(), key=lambda f: re.sub(r"\d+", lambda n: n[0].zfill(20), f.name))


def _listed_files(folder: Path) -> int:
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        return len(metadata["rosbag2_bagfile_information"]["relative_file_paths"])
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return 0


def _plain(file: Path, stem: Path) -> Path:
    """The file as rosbags can open it. The user's own is never changed."""
    plain = stem.with_suffix(Path(file.name.removesuffix(COMPRESSED)).suffix)
    log = file.with_name(f"{file.name}-wal")
    if file.suffix == COMPRESSED:
        with zstd.open(file) as packed, plain.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    elif log.is_file() and log.stat().st_size:
        # rosbags passes over SQLite's log, where a killed recorder has left its newest messages.
        shutil.copyfile(file, plain)
        shutil.copyfile(log, f"{plain}-wal")
        with closing(sqlite3.connect(plain)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    elif file.suffix == ".db3":
        plain.symlink_to(file.resolve())  # it makes a URI of the path, which a # or a ? would end
    else:
        return file
    return plain
