import shutil
import sqlite3
import struct

import pytest
from backports import zstd
from support.recordings import ROS2, START, write_bag

from system1_agent.recording.bags.bag import Bag


def counting(count):
    return lambda make: (
        (START + n, "/count", make("std_msgs/Int32", data=n)) for n in range(count)
    )


def counted(path):
    with Bag(path) as bag:
        found = [message.content.data for message in bag.messages(["/count"])]
        assert not bag.damage and not bag.unreadable
    return found


def test_a_killed_recorders_newest_messages_are_read_from_its_log(tmp_path):
    file = next(write_bag(tmp_path / "bag", counting(10), "sqlite3").glob("*.db3"))
    database = sqlite3.connect(file)
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        for n in range(10, 100):
            row = round((START + n) * 1e9), b"\0\1\0\0" + struct.pack("<i", n)
            database.execute("INSERT INTO messages VALUES (NULL, 1, ?, ?)", row)
    killed = shutil.copytree(file.parent, tmp_path / "killed")
    database.close()
    (killed / "metadata.yaml").unlink()
    before = {each.name: each.read_bytes() for each in killed.iterdir()}
    assert counted(killed) == counted(killed / file.name) == list(range(100))
    assert {each.name: each.read_bytes() for each in killed.iterdir()} == before


def test_an_mcap_file_without_chunks_may_be_out_of_order(tmp_path):
    def record(code, body):
        return struct.pack("<BQ", code, len(body)) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode()

    kind, magic = "std_msgs/msg/Int32", b"\x89MCAP0\r\n"
    parts = [
        record(1, text("ros2") + text("")),
        record(3, b"\1\0" + text(kind) + text("ros2msg") + text(ROS2.generate_msgdef(kind)[0])),
        record(4, b"\1\0\1\0" + text("/count") + text("cdr") + text("")),
    ]
    for n in (0, 2, 1, 3, 5, 4, 9, 6, 7, 8):
        time = round((START + n) * 1e9)
        parts.append(record(5, struct.pack("<HIQQ4si", 1, n, time, time, b"\0\1\0\0", n)))
    ending = record(15, bytes(4)) + record(2, bytes(20))
    (file := tmp_path / "fast.mcap").write_bytes(magic + b"".join(parts) + ending + magic)
    assert counted(file) == list(range(10))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_compressed_bag_is_read_as_one_file_or_as_a_folder(tmp_path, storage):
    folder = write_bag(tmp_path / "bag", counting(10), storage)
    (file,) = (each for each in folder.iterdir() if each.suffix != ".yaml")
    (packed := folder / f"{file.name}.zstd").write_bytes(zstd.compress(file.read_bytes()))
    assert counted(folder) == list(range(10))
    file.unlink()
    assert counted(packed) == counted(folder) == list(range(10))


def test_messages_that_were_compressed_one_by_one_are_read(tmp_path):
    file = next(write_bag(tmp_path / "bag", counting(10), "sqlite3").glob("*.db3"))
    with sqlite3.connect(file) as database:
        database.create_function("packed", 1, zstd.compress)
        database.execute("UPDATE messages SET data = packed(data)")
    assert counted(file) == list(range(10))


@pytest.mark.parametrize("name", ["run #2", "what?", "100%20"])
def test_any_character_may_stand_in_a_bags_path(tmp_path, name):
    folder = write_bag(tmp_path / "bag", counting(10), "sqlite3").rename(tmp_path / name)
    next(folder.glob("*.db3")).rename(folder / f"{name}_0.db3")
    assert counted(folder) == list(range(10))
