"""What a released version stored must open for ever. Never edit a sample: add the next one."""

import math
import shutil
from pathlib import Path

import yaml
from support.recordings import system1

from system1_agent.agent import Agent
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.memory.habit_store import HabitStore
from system1_agent.deliberation.memory.notes import Notes
from system1_agent.perception.camera.images import decode
from system1_agent.recording.latch_file import LatchFile
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.trace.records import INPUT_TYPES
from system1_agent.settings import Settings, load_settings
from system1_agent.settings.robot_file import unwrap
from system1_agent.vocabulary import (
    Decider,
    FeaturesReading,
    Finding,
    Judgment,
    Restore,
    Sector,
    Sense,
    Velocity,
    Verdict,
)

FORMAT_1 = Path(__file__).parent / "samples/format_1"
INPUTS_1 = (
    "Judgment Verdict Command Order Odometry Battery EmergencyStop Override Reset Release Restore "
    "Change WiringFault"
)


def test_a_trace_of_format_1_reads_as_it_was_written():
    drive = open_drive(FORMAT_1 / "trace")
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
    assert system1(capsys, "replay", FORMAT_1 / "trace", "--json")[1]["replay"]["compared"] == 9
    assert system1(capsys, "report", FORMAT_1 / "trace", "--out", tmp_path / "page.html")[0] == 0
    assert "it may move" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_latches_of_format_1_come_back():
    assert LatchFile(FORMAT_1).load() == Restore(("emergency_stop",))


def test_a_robot_file_of_format_1_keeps_every_value():
    written = unwrap(yaml.safe_load((FORMAT_1 / "robot.yaml").read_bytes()))
    settings = load_settings(FORMAT_1 / "robot.yaml").to_dict()

    def holds(loaded, given):
        if not isinstance(given, dict):
            return loaded == given
        return all(holds(loaded[key], value) for key, value in given.items())

    assert holds(settings, written)
    assert list(settings["sensors"]) == ["camera", "imu", "front", "scan"]


def test_a_model_folder_of_format_1_judges_and_explains():
    features = {name: {"field": "data"} for name in ("gap", "load")}
    sensor = {"type": "features", "topic": "gap", "model": str(FORMAT_1 / "model")}
    agent = Agent(Settings.from_dict({"sensors": {"gap": {**sensor, "features": features}}}))
    (judgment,) = agent.step(1.0, [FeaturesReading("gap", 0.0, {"gap": 0.2, "load": 1})]).judgments
    assert (judgment.reason, round(judgment.confidence, 2)) == ("near: gap 0.2 <= 0.35", 0.99)


def test_habits_of_format_1_come_back(tmp_path):
    habits = HabitStore(Path(shutil.copy(FORMAT_1 / "habits.sqlite", tmp_path))).load()
    assert [habit.answer for habit in habits] == ["release", "go_round_left", "back_up"]


def test_notes_of_format_1_are_recalled_and_forgotten(tmp_path):
    notes = Notes(Path(shutil.copy(FORMAT_1 / "notes.sqlite", tmp_path)), WordList())
    assert notes.recall("cross the rug") == ["the rugs in the hall are safe"]
    assert notes.recall("开到地毯上") == ["走廊的地毯很安全"]
    (door,) = (n for n, text in notes.all().items() if text == "the kitchen door is locked")
    notes.remove(door)
    assert notes.recall("kitchen") == []
