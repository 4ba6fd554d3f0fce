import errno
import json
import math
import threading
import time

import numpy as np
import pytest
from support.bench import felt, wall_at
from support.recordings import TracedBench

from system1_agent.recording.latch_file import UNREADABLE, LatchFile
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.rerun import rerun
from system1_agent.recording.replay.summary import DriveSummary
from system1_agent.recording.storage import make_private
from system1_agent.recording.trace import parts
from system1_agent.recording.trace.parts import PartWriter
from system1_agent.recording.trace.runs import latest_run, make_room, mark_latest
from system1_agent.vocabulary import (
    Action,
    Battery,
    Change,
    Command,
    Docking,
    EmergencyStop,
    Finding,
    InputError,
    Judgment,
    Override,
    Restore,
    Sector,
    Sense,
    Velocity,
)

SMALL = {"max_megabytes": 1}


@pytest.fixture(autouse=True)
def _quick_disk(monkeypatch):
    monkeypatch.setattr(parts, "FLUSH_PERIOD", 0.005)
    monkeypatch.setattr(parts, "RETRY_PERIOD", 0.0)


def lines(folder):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    texts = [line for part in sorted(folder.glob("*")) for line in part.read_text().splitlines()]
    return [json.loads(text, parse_constant=refuse) for text in texts]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def replays_exactly(folder):
    return all(again and again.step == then.step for then, again in rerun(open_drive(folder)))


def test_it_is_strict_json_with_numbered_inputs_and_times_in_utc(tmp_path):
    bench = TracedBench(tmp_path)
    for _ in range(2):
        bench.give(Battery(math.nan), Change({"mode": "auto"}))
    header, *steps = lines(folder := bench.close())
    assert header["format"] == 2
    assert header["started"].endswith("+00:00") and steps[0]["utc"].endswith("+00:00")
    assert [item["number"] for step in steps for item in step["inputs"]] == [0, 1, 2, 3]
    first = next(iter(open_drive(folder)))
    assert math.isnan(first.inputs[0].percentage) and first.inputs[1] == Change({"mode": "auto"})
    assert first.took == 0.0004


def test_a_negative_zero_keeps_its_sign(tmp_path):
    bench = TracedBench(tmp_path)
    bench.give(Command(Velocity(-0.2, -0.0)))
    assert next(iter(open_drive(bench.close()))).inputs[0].velocity.direction == -math.pi


def test_a_scan_takes_little_room_and_comes_back_exactly(tmp_path):
    distances = [*np.random.default_rng(0).uniform(0.5, 3, 178).round(3), np.float32(0.7), math.inf]
    sectors = tuple(
        Sector(Finding.OBSTACLE, -round(number * math.tau / 180, 4), 0.0351, distance)
        for number, distance in enumerate(distances)
    )
    bench = TracedBench(tmp_path)
    for _ in range(3):
        bench.give(Judgment("front", Sense.RANGE, bench.time, 0.4, sectors=sectors))
    (part,) = bench.close().iterdir()
    *earlier, last = part.read_text().splitlines(keepends=True)
    assert len(last) < 14 * len(sectors)
    read = [moment.inputs[0].sectors for moment in open_drive(part)]
    assert read == [sectors] * 3 and math.copysign(1, read[0][0].bearing) == -1

    part.write_text("".join([*earlier, last.replace('sectors":"', 'sectors":"AAAA'), last]))
    drive = open_drive(part)
    assert len(list(drive)) == 3 and drive.notes[0].startswith("1 line is damaged")


@pytest.mark.parametrize("tail", [b"", b"\0" * 4096])
def test_one_cut_off_opens_up_to_its_last_whole_line(tmp_path, tail):
    bench = TracedBench(tmp_path)
    bench.run(0.5, x=0.2)
    (part,) = bench.close().iterdir()
    part.write_bytes(part.read_bytes()[:-20] + tail)
    drive = open_drive(tmp_path)
    assert len(list(drive)) == 9
    assert "cut off" in drive.notes[0]


def test_the_oldest_parts_go_and_the_rest_replays_exactly(tmp_path):
    (tmp_path / "notes.jsonl").write_text("mine")
    earlier = TracedBench(tmp_path)
    earlier.run()
    earlier.close()
    bench = TracedBench(tmp_path, "front", "rear", "camera", moves=True, mode="auto", storage=SMALL)
    bench.run(40, front=wall_at(5.0))
    folder = bench.close()
    assert 0.7e6 < sum(part.stat().st_size for part in folder.iterdir()) <= 1e6
    assert {each.name for each in tmp_path.iterdir()} == {
        "notes.jsonl",
        "latest",
        "order.txt",
        folder.name,
    }
    drive = open_drive(tmp_path)
    pairs = list(rerun(drive))
    assert 100 < len(pairs) < len(bench.steps)
    assert [again.step for _, again in pairs] == bench.steps[-len(pairs) :]
    assert drive.notes == [
        f"the run's first {len(bench.steps) - len(pairs):,} steps are not in the trace"
    ]


def test_a_full_disk_is_a_fault_and_a_marked_gap(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    bench = TracedBench(tmp_path, moves=True)
    bench.run(1, x=0.3, front=wall_at(1.2))
    wait_until(lambda: (tmp_path / "latest").exists())
    with monkeypatch.context() as patch:
        patch.setattr(PartWriter, "_append", full)
        wait_until(lambda: bench.run() and "No space left" in bench.writer.fault)
        bench.run(1)
    wait_until(lambda: bench.run() and not bench.writer.fault)
    bench.run(3)
    folder = bench.close()
    assert [moment.gap for moment in open_drive(folder) if moment.gap] == ["the disk refused it"]
    assert bench.decision.action == "stop" and replays_exactly(folder)


def test_a_disk_that_hangs_holds_up_nothing_and_leaves_a_marked_gap(tmp_path, monkeypatch):
    answers, append = threading.Event(), PartWriter._append
    monkeypatch.setattr(parts, "MAX_WAITING", 30_000)
    monkeypatch.setattr(PartWriter, "_append", lambda *a: answers.wait() and append(*a))
    bench = TracedBench(tmp_path, moves=True)
    bench.run(5, x=0.2)
    assert "too slow" in bench.writer.fault
    monkeypatch.setattr(parts, "MAX_WAITING", 1e9)
    answers.set()
    wait_until(lambda: bench.run() and not bench.writer.fault)
    folder = bench.close()
    assert [line for line in lines(folder) if "gap" in line] == [{"gap": "the disk was too slow"}]
    assert replays_exactly(folder)


def test_a_folder_that_cannot_be_made_is_a_fault_and_no_exception(tmp_path):
    (tmp_path / "traces").write_text("a file in the folder's way")
    bench = TracedBench(tmp_path / "traces")
    bench.run()
    bench.close()
    assert "cannot be written" in bench.writer.fault


def test_after_a_damaged_line_or_a_lost_part_the_next_part_replays(tmp_path):
    bench = TracedBench(tmp_path, moves=True, storage=SMALL)
    bench.run(25, x=0.3, front=wall_at(5.0))
    first, second, third, *rest = sorted(bench.close().iterdir())
    first.write_text(first.read_text().replace('"range"', "5", 20).replace(":5,", ':"range",', 1))
    third.unlink()
    pairs = list(rerun(open_drive(tmp_path)))
    assert [then.gap for then, _ in pairs if then.gap] == ["a line is damaged", "steps are missing"]
    checked = [again.step == then.step for then, again in pairs if not again.after_damage]
    assert all(checked)
    assert len(checked) == sum(len(part.read_text().splitlines()) - 1 for part in (second, *rest))


def test_one_damaged_line_costs_one_step_and_is_counted(tmp_path):
    bench = TracedBench(tmp_path, moves=True)
    bench.run(5, x=0.3, front=wall_at(1.2))
    (part,) = bench.close().iterdir()
    texts = part.read_text().splitlines(keepends=True)
    part.write_text("".join([*texts[:10], texts[10][:30] + "\n", *texts[11:]]))
    drive = open_drive(tmp_path)
    replayed = [again.step.decision.action for _, again in rerun(drive)]
    assert replayed == [step.decision.action for step in bench.steps[:9] + bench.steps[10:]]
    assert drive.notes == ["1 line is damaged and left out; the steps round them were read"]


def test_what_a_later_version_adds_is_passed_over_and_a_later_format_refused(tmp_path):
    bench = TracedBench(tmp_path)
    bench.run(1, x=0.2)
    (part,) = bench.close().iterdir()
    text = part.read_text()
    part.write_text(text.replace('"radius"', '"colour":1,"radius"').replace('"x"', '"new":1,"x"'))
    assert replays_exactly(part)
    part.write_text(text.replace('"format":2', '"format":3'))
    with pytest.raises(InputError, match=r"format 3.*update"):
        open_drive(part)


def test_latches_come_back_and_a_damaged_file_counts_as_one(tmp_path):
    file = LatchFile(tmp_path / "new")
    assert file.load() == Restore(())
    file.save(Restore(("emergency_stop",)))
    file.close()
    assert file.path.read_text() == '{"format": 1, "latches": ["emergency_stop"]}'
    assert file.load() == Restore(("emergency_stop",))
    file.path.write_text('{"format": 1, "lat')
    assert file.load() == Restore((UNREADABLE,))


def test_a_latch_on_a_full_disk_is_not_lost_and_is_saved_once_there_is_room(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = LatchFile(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        file.save(Restore(("emergency_stop",)))
        wait_until(lambda: "No space left" in file.fault)
        assert file.load() == Restore((UNREADABLE,))
    wait_until(lambda: file.retry() or not file.fault)
    assert file.load() == Restore(("emergency_stop",))


def test_the_parts_round_an_incident_outlast_newer_ones(tmp_path):
    bench = TracedBench(tmp_path, "front", "imu", moves=True, storage={"max_megabytes": 2})
    bench.run(20, x=0.2)
    bench.run(0.1, imu=felt("impact"))
    hit_at = bench.time
    bench.run(400, x=0.0, turn=0.3, imu=felt())
    folder = bench.close()
    assert sum(part.stat().st_size for part in folder.iterdir()) <= 2e6
    times = {moment.time for moment in open_drive(folder)}
    assert {round(hit_at + offset, 6) for offset in (-5, 0, 5)} | {bench.time} <= times
    assert round(hit_at + 100, 6) not in times


@pytest.mark.parametrize("wakes", [{"x": 0.2}, {"imu": felt("impact")}])
def test_a_parked_robot_writes_only_what_led_up_to_the_next_thing(tmp_path, wakes):
    bench = TracedBench(tmp_path, "front", "imu", moves=True)
    bench.run(2, x=0.2, front=wall_at(1.0))
    bench.run(20, x=0.0)
    wait_until(lambda: bench.writer._parts._queued == bench.writer._parts._flushed)
    written = len(lines(bench.writer.folder))
    bench.run(60)
    woke_at = bench.time
    bench.run(2, **wakes)
    drive = open_drive(folder := bench.close())
    pairs = list(rerun(drive))
    times = [then.time for then, _ in pairs]
    assert sum(time < woke_at - 6.2 for time in times) < written < 200
    assert {round(woke_at - 3, 6), bench.time} <= set(times)
    steps = {step.decision.time: step for step in bench.steps}
    assert all(again.step == steps[then.time] for then, again in pairs) and not drive.notes
    assert [line["gap"] for line in lines(folder) if "gap" in line] == ["the robot was parked"]


@pytest.mark.parametrize("kind", [EmergencyStop, Override, Docking])
@pytest.mark.parametrize("asserted", [False, True])
def test_a_parked_robot_writes_a_heartbeat_only_where_it_changes(tmp_path, kind, asserted):
    bench = TracedBench(tmp_path, "front", moves=True)
    bench.run(60, kind(asserted))
    changed_at = bench.time
    bench.run(60, kind(not asserted))
    drive = open_drive(bench.close())
    pairs = list(rerun(drive))
    times = {then.time for then, _ in pairs}
    assert changed_at in times and len(times) < len(bench.steps) / 3
    steps = {step.decision.time: step for step in bench.steps}
    assert all(again.step == steps[then.time] for then, again in pairs) and not drive.notes


def test_the_summary_counts_the_time_parked_as_idle(tmp_path):
    bench = TracedBench(tmp_path, "front", moves=True)
    for x in (0.2, 0.0, 0.2):
        bench.run(2 if x else 60, x=x)
    summary = DriveSummary()
    for moment in open_drive(bench.close()):
        summary.take(moment)
    assert summary.seconds[Action.IDLE] == pytest.approx(60)
    assert sum(summary.seconds.values()) == pytest.approx(summary.duration)


def test_other_settings_are_tried_across_a_time_parked(tmp_path):
    bench = TracedBench(tmp_path, "front", moves=True)
    for x in (0.2, 0.0, 0.2):
        bench.run(2 if x else 30, x=x)
    drive = open_drive(bench.close())
    *_, (then, again) = rerun(drive, drive.settings.changed({"robot.radius": 0.13}))
    assert again.step.decision.sent == then.step.decision.sent == Velocity(0.2)
    assert not drive.notes


def test_runs_go_in_the_order_in_which_they_were_made_whatever_the_calendar_said(tmp_path):
    runs = [tmp_path / f"{year}0101T000000Z-7" for year in (2026, 1970, 1971)]
    for run in runs:
        run.mkdir()
        (run / "000001.jsonl").write_text("x" * 100)
        mark_latest(run)
    make_room(runs[-1], 250)
    assert [run.exists() for run in runs] == [False, True, True]
    (tmp_path / "latest").unlink()
    assert latest_run(tmp_path) == runs[-1]


@pytest.mark.parametrize(("others", "mode"), [([], 0o700), (["photos"], 0o755)])
def test_what_is_stored_is_for_its_owner_alone(tmp_path, others, mode):
    tmp_path.chmod(0o755)
    for name in ("traces", *others):
        (tmp_path / name).mkdir(0o755)
    (tmp_path / "notes.sqlite").touch(0o644)
    make_private(tmp_path)
    paths = tmp_path, tmp_path / "traces", tmp_path / "notes.sqlite"
    assert [path.stat().st_mode & 0o777 for path in paths] == [mode, 0o700, 0o600]
    bench = TracedBench(tmp_path / "elsewhere")
    bench.run()
    assert bench.close().stat().st_mode & 0o777 == 0o700
