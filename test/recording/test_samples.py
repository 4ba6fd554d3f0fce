"""What a released version stored must open for ever. Never edit a sample: add the next one."""

import math
from pathlib import Path

from support.recordings import system1

from system1_agent.perception.images import decode
from system1_agent.recording.drives import open_drive
from system1_agent.recording.latch_file import LatchFile
from system1_agent.recording.records import INPUT_TYPES
from system1_agent.vocabulary import Decider, Finding, Judgment, Sector, Sense, Velocity, Verdict

FORMAT_1 = Path(__file__).parent / "samples/format_1"
INPUTS_1 = (
    "Judgment Verdict Command Order Odometry Battery EmergencyStop Override Reset Release Restore "
    "Change WiringFault"
)


def test_a_trace_of_format_1_reads_as_it_was_written():
    drive = open_drive(FORMAT_1)
    moments = list(drive)
    assert drive.notes == ["the trace has a gap: the disk was too slow"]
    assert drive.started.isoformat().startswith("2026-12-25T10:06:51")
    assert [m.step.decision.action for m in moments] == ["idle", "go", "go", *["stop"] * 6]
    names = {type(item).__name__ for moment in moments for item in moment.inputs}
    assert names == set(INPUTS_1.split()) <= INPUT_TYPES.keys()
    assert math.isnan(moments[0].inputs[2].percentage)
    assert moments[2].step.decision.sent == Velocity(0.2, 0.0, 0.0)
    sonar = moments[1].inputs[1]
    free = (Sector(Finding.FREE, 0.0, 0.5, 4.0, 1.0, 0.0),)
    assert sonar == Judgment(
        "front", Sense.RANGE, 100.2, 0.4, "ok", "free", 1, "inf m", 0.15, 0, free
    )

    stop = moments[3]
    (case,), (frame,) = stop.step.cases, stop.frames
    assert (case.kind, case.answers, stop.pose.x) == ("blocked", ("wait", "ask_operator"), 0.08)
    assert stop.snapshot.hazards[0].finding is Finding.OBSTACLE
    assert decode(frame.reading).shape == (24, 32, 3) and frame.mount.pitch == 0.25
    exchange = "scripted", "What should the robot do?", '{"option": "wait"}', 7, 5
    verdict = Verdict(case.id, "wait", Decider.PLANNER, "it may move", 0.2, *exchange)
    assert moments[4].step.verdicts == (verdict,)
    assert moments[6].step.outcomes[0].result == "failed"


def test_a_trace_of_format_1_is_replayed_and_reported(tmp_path, capsys):
    assert system1(capsys, "replay", FORMAT_1, "--json")[1]["replay"]["compared"] == 9
    assert system1(capsys, "report", FORMAT_1, "--out", tmp_path / "page.html")[0] == 0
    assert "it may move" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_latches_of_format_1_come_back():
    assert LatchFile(FORMAT_1).load() == ("emergency_stop",)
