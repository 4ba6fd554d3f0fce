import json
import math
import threading

import pytest

from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.recording import trace
from system1_agent.recording.latch_file import UNREADABLE, LatchFile
from system1_agent.recording.trace import TraceWriter, read_trace
from system1_agent.settings import Settings
from system1_agent.vocabulary import Battery, Change, Command, InputError, Velocity

SETTINGS = Settings.from_dict(
    {"sensors": {"a": {"type": "range", "topic": "a"}}, "storage": {"max_megabytes": 1}}
)


def write(writer, steps, inputs=lambda tick: [Command(Velocity(tick / 1000))]):
    arbiter = Arbiter(SETTINGS)
    for tick in range(steps):
        given = inputs(tick)
        writer.write(float(tick), given, arbiter.step(float(tick), given))


def lines(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    texts = [line for part in sorted(folder.glob("*")) for line in part.read_text().splitlines()]
    return [json.loads(text, parse_constant=refuse) for text in texts]


def test_it_is_strict_json_with_numbered_inputs(tmp_path):
    writer = TraceWriter(tmp_path, SETTINGS)
    write(writer, 2, lambda _: [Battery(math.nan), Change({"mode": "auto"})])
    writer.close()
    header, *steps = lines(writer.folder)
    assert header["format"] == 1
    assert [item["number"] for step in steps for item in step["inputs"]] == [0, 1, 2, 3]
    battery, change = next(read_trace(writer.folder)[1]).inputs
    assert math.isnan(battery.percentage) and change == Change({"mode": "auto"})


def test_one_cut_off_opens_up_to_its_last_whole_line(tmp_path):
    writer = TraceWriter(tmp_path, SETTINGS)
    write(writer, 10)
    writer.close()
    (part,) = writer.folder.iterdir()
    part.write_bytes(part.read_bytes()[:-20])
    assert len(list(read_trace(writer.folder)[1])) == 9


def test_the_oldest_parts_go_and_nothing_else(tmp_path):
    (tmp_path / "notes.jsonl").write_text("mine")
    writer = TraceWriter(tmp_path, SETTINGS)
    write(writer, 5000)
    writer.close()
    assert 0.5e6 < sum(part.stat().st_size for part in writer.folder.iterdir()) <= 1e6
    assert lines(writer.folder)[-1]["time"] == 4999
    assert (tmp_path / "notes.jsonl").exists()
    with pytest.raises(InputError, match="start of a trace"):
        read_trace(writer.folder)


def test_a_disk_that_refuses_is_a_fault_and_no_exception(tmp_path):
    (tmp_path / "traces").write_text("a file in the folder's way")
    writer = TraceWriter(tmp_path / "traces", SETTINGS)
    write(writer, 5)
    writer.close()
    assert "cannot be written" in writer.fault


def test_a_disk_that_hangs_holds_up_nothing_and_leaves_a_marked_gap(tmp_path, monkeypatch):
    answers, append = threading.Event(), TraceWriter._append
    monkeypatch.setattr(trace, "MAX_WAITING", 2000)
    monkeypatch.setattr(TraceWriter, "_append", lambda *a: answers.wait() and append(*a))
    writer = TraceWriter(tmp_path, SETTINGS)
    write(writer, 100)
    assert "too slow" in writer.fault
    answers.set()
    monkeypatch.setattr(trace, "MAX_WAITING", 1e9)
    write(writer, 1)
    writer.close()
    assert "gap" in lines(writer.folder)[-2]


def test_latches_come_back_and_a_damaged_file_counts_as_one(tmp_path):
    file = LatchFile(tmp_path / "new")
    assert file.load() == ()
    file.save(("emergency_stop",))
    file.close()
    assert file.path.read_text() == '{"format": 1, "latches": ["emergency_stop"]}'
    assert file.load() == ("emergency_stop",)
    file.path.write_text('{"format": 1, "lat')
    assert file.load() == (UNREADABLE,)
