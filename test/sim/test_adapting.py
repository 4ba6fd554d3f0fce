"""`system1 adapt` from end to end: a drive in Gazebo, its trace and bag, and the real node."""

import itertools
import json
import sys
import time
from contextlib import closing

import pytest
import yaml
from support.graph import Graph
from support.pictures import JETBOT, colour_model, raw

from benchmarks._homes import driver
from benchmarks._homes.drives import ROBOT, drive
from benchmarks._homes.home import Home
from system1_agent import msg
from system1_agent.agent import Agent
from system1_agent.cli import adapt
from system1_agent.cli.main import main
from system1_agent.learning.adapting import fine_tuning as teaching
from system1_agent.learning.adapting.dataset import Dataset
from system1_agent.learning.adapting.rehearsal import Rehearsal
from system1_agent.learning.adapting.trial import Adaptation, TrialScores
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.nodes.judges import online_learning
from system1_agent.nodes.judges.online_learning import ADAPT, REST, OnlineLearning
from system1_agent.perception.camera.floor_memory import FloorMemory
from system1_agent.recording.floor_store import FloorStore
from system1_agent.recording.replay.opening import open_drive
from system1_agent.sim.ros import BagRecorder
from system1_agent.sim.ros.messages import reading_to_message
from tools.frames.stored import Frames
from tools.recorder import Recorder
from tools.sector_scores import score_sectors

# A short drive must keep more frames.
HASTY = ROBOT.changed({"storage.frame_rate": 5})
GOOD, BAD = TrialScores(0.01, None, 0.8, 0.9, 0.8, 0.9), TrialScores(0.3, None, 0.8, 0.9, 0.8, 0.9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with (
        pytest.MonkeyPatch.context() as patch,
        Recorder(agent := Agent(HASTY), folder / "traces") as trace,
        BagRecorder(trace, HASTY, folder / "bag") as bag,
    ):
        patch.setattr(driver, "OVERLOOKS", 0)  # a bump would cost half of so short a drive
        frames = drive(Home("pebbles", seed=0, day=0), 54, 0, bag)
    FloorStore(folder, "camera").sync(agent.judges["camera"].floors.samples)
    Frames(*(each[-24::2] for each in frames)).save(folder / "last.npz")
    return folder


@pytest.fixture(scope="module")
def result(folder):
    """Of online learning, for which the drive is an earlier run. Its report is that of `adapt`."""
    said, store, floors = [], FloorStore(folder, "camera"), FloorMemory()
    floors.restore(store.load())
    with (
        pytest.MonkeyPatch.context() as patch,
        closing(OnlineLearning(store, floors, said.append)) as learning,
    ):
        # At the lowest priority it would wait for every other test.
        patch.setattr(online_learning, "ADAPT", ADAPT[ADAPT.index(sys.executable) :])
        patch.setattr(online_learning, "ENOUGH", len(floors.samples))
        learning.moves(0)
        while len(said) < 2:
            learning.advance(REST)
            time.sleep(0.1)
    report = (store.folder / "trial.json").read_text()
    assert "passed its trial" in said[1], report
    (model,) = store.models()
    return {**json.loads(report), "model": str(model)}


def robot_file(folder, changes):
    file = folder / "robot.yaml"
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": changes}}))
    return str(file)


def course_of(path, settings=HASTY):
    course = Dataset()
    with open_drive(path, settings, judges_frames=False) as opened:
        course.read(opened, settings, lambda *_: None)
    return course


@pytest.mark.timeout(900)
def test_a_drive_teaches_the_camera_its_floor(folder, result):
    last = [Frames.load(folder / "last.npz")]
    before, after = (score_sectors(last, model)["free"] for model in ("", result["model"]))
    assert after.total() - after["free"] < (before.total() - before["free"]) / 2
    assert result["after"]["floor_refused"] < result["refused_at_most"]
    assert min(result["labelled"]["driven_over"], result["labelled"]["upright"]) > 5


def test_a_bag_teaches_what_the_robot_stored(folder, result):
    course = course_of(folder / "bag")
    assert course.labelled["driven_over"] == pytest.approx(result["labelled"]["driven_over"], abs=9)
    assert course.labelled["upright"] > 5


def test_the_model_is_swapped_in_while_running_and_out_again(folder, result):
    judges = {model: camera_judge(model) for model in ("", result["model"])}
    for picture in Frames.load(folder / "last.npz").pictures:
        reasons = {model: judge.judge(raw(picture), 0.0).reason for model, judge in judges.items()}
        if len({*reasons.values()}) == 2:
            break
    else:
        pytest.fail("both models say the same of every frame")
    with Graph({"sensors": {"camera": ROBOT.to_dict()["sensors"]["camera"]}}) as graph:
        heard, message = (
            graph.record(msg.Judgment, "system1/judgments"),
            reading_to_message(raw(picture)),
        )
        graph.stream("camera/image_raw", lambda: graph.stamped(message), 10)
        for model in (result["model"], ""):
            assert graph.set("sensors.camera.model", model, node="camera_judge").successful
            graph.next(heard, lambda judgment, model=model: judgment.reason == reasons[model])


@pytest.mark.parametrize(("after", "status"), [(GOOD, 0), (BAD, 1)])
def test_only_an_offered_model_replaces_the_old(
    folder, tmp_path, monkeypatch, capsys, after, status
):
    def fine_tune(course, scratch, progress):
        (scratch / "model.onnx").write_text("new")
        return Adaptation(BAD, after, BAD)

    monkeypatch.setattr(adapt, "fine_tune", fine_tune)
    out = colour_model(tmp_path / "my model")
    words = ["--out", str(out), "--replace"]
    assert main(["adapt", str(folder / "floors/camera"), *words]) == status
    printed = capsys.readouterr().out
    assert ((out / "model.onnx").read_bytes() == b"new") == (status == 0)
    assert (f"sensors.camera.model '{out}'" in printed) == (status == 0)
    assert ("No model is offered: it is not clearly better" in printed) == (status == 1)


def test_a_recording_cannot_make_it_run_a_models_code(tmp_path):
    model = colour_model(tmp_path / "model", {**JETBOT, "preprocess": "mine.py:prepare"})
    (model / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nprepare = lambda x: x")
    course = Dataset()
    course.model_in_use = str(model)
    teaching._model_in_use(course, Rehearsal.load().trial[0].example())
    assert not (tmp_path / "ran").exists()
    assert "the shipped model stands for" in course.notes[0]


def test_mistakes_are_named_and_leave_nothing_behind(folder, tmp_path, capsys):
    sensors = ROBOT.to_dict()["sensors"]
    camera, traces = sensors["camera"], str(folder / "traces")
    with Recorder(Agent(ROBOT), tmp_path / "idle") as idle:
        idle.step(0.0)
    blind = {**camera, "sight": 0.3, "mount": {"x": 2.0, "y": 2.0, "z": 0.12, "pitch": 0.25}}
    names = itertools.count()

    def config(**sensors):
        (place := tmp_path / str(next(names))).mkdir()
        return ["--config", robot_file(place, {"sensors": sensors})]

    for words, complaint in (
        ([str(folder / "bag")], "needs a robot file"),
        ([str(tmp_path / "idle")], "holds no frames of camera; set storage.frames to drive"),
        ([str(folder / "floors")], f"such as {folder / 'floors/camera'}"),
        ([traces, "--camera", "camra"], "did you mean camera?"),
        ([traces, *config(front=sensors["front"])], "no camera that watches for hazards"),
        ([traces, *config(a=camera, b={**camera, "topic": "b"})], "--camera: a, b"),
        ([traces, *config(camera=blind)], "drive forwards for a few minutes"),
    ):
        assert main(["adapt", *words, "--out", str(tmp_path / "model")]) == 2
        assert complaint in capsys.readouterr().err.splitlines()[-1]
        assert not (tmp_path / "model").exists()
