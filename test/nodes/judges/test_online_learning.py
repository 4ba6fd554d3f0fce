"""When `adapt` runs, and what becomes of its result. A script stands in for the command."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support.floors import CAMERA
from support.pictures import colour_model

from system1_agent.nodes.judges import online_learning
from system1_agent.nodes.judges.floor_keeper import FloorKeeper
from system1_agent.perception.camera.floor_memory import ENOUGH, FloorMemory, FloorSample
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.perception.sensor_type import make_judge
from system1_agent.recording.floor_store import FloorStore
from system1_agent.settings import Settings

SCRIPT = """import os, pathlib, sys, time
here, out = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[sys.argv.index("--out") + 1])
(here / "draft").write_text(str(os.getpid()))
(here / "draft").rename(here / "pid")
while not (here / "status").exists():
    time.sleep(0.01)
out.mkdir(parents=True)
(out / "manifest.yaml").touch()
print('{"objections": ["it finds fewer drops"]}')
sys.exit(len(list((here / "status").iterdir())))
"""


def until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + 120  # the script has the lowest priority
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(0.01)


def add(floors, count):
    nothing = np.zeros((1, 1), np.uint8)
    new = [FloorSample(nothing, nothing, 1, floors.count + 1 + n) for n in range(count)]
    floors.restore(floors.samples + new)
    return floors


@pytest.fixture
def floors():
    return add(FloorMemory(), ENOUGH)


@pytest.fixture
def learning(tmp_path, monkeypatch, floors):
    start = online_learning.ADAPT[: online_learning.ADAPT.index(sys.executable) + 1]
    monkeypatch.setattr(online_learning, "ADAPT", (*start, "-c", SCRIPT, str(tmp_path)))
    monkeypatch.setattr(online_learning, "MEMORY", 0.001)
    said, store = [], FloorStore(tmp_path, "eye")
    learning = online_learning.OnlineLearning(store, floors, said.append)
    yield learning, store, said
    learning.close()


def test_it_learns_only_while_the_robot_rests(learning, tmp_path):
    learning, _, said = learning
    learning.advance(100)
    learning.moves(100)
    learning.advance(129)
    assert not said
    learning.advance(131)
    until((tmp_path / "pid").exists)
    status = Path(f"/proc/{(tmp_path / 'pid').read_text()}/status")
    assert status.with_name("oom_score_adj").read_text() == "1000\n"
    assert os.getpriority(os.PRIO_PROCESS, int(status.parent.name)) == 19
    learning.moves(132)
    until(lambda: "T (stopped)" in status.read_text())
    learning.advance(163)
    until(lambda: "T (stopped)" not in status.read_text())


def test_without_enough_free_memory_it_starts_nothing_and_says_so_once(learning, monkeypatch):
    learning, store, said = learning
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    monkeypatch.setattr(online_learning, "MEMORY", 2 * total)
    for now in (0, 31, 32):
        learning.advance(now)
    assert ["run `system1 adapt`" in each for each in said] == [True]
    assert not store.learnt.exists()


@pytest.mark.parametrize(
    ("status", "words"), [(0, "passed its trial"), (1, "fewer drops"), (2, "failed")]
)
def test_only_a_model_that_passed_its_trial_is_kept(learning, tmp_path, status, words):
    learning, store, said = learning
    (tmp_path / "status").mkdir()
    for number in range(status):
        (tmp_path / f"status/{number}").touch()
    learning.moves(0)
    until(lambda: len(said) == 2, lambda: learning.advance(40))
    assert words in said[1]
    assert len(store.models()) == (status == 0)


def test_a_model_is_fitted_again_if_a_floor_was_forgotten_meanwhile(learning, tmp_path):
    learning, store, said = learning
    learning.moves(0)
    learning.advance(40)
    store.forget([1])
    (tmp_path / "status").mkdir()
    until(lambda: len(said) == 2, lambda: learning.advance(40))
    assert "forgotten meanwhile" in said[1] and not store.models()
    until(store.models, lambda: learning.advance(40))


def test_what_an_interrupted_run_has_left_is_removed(learning, tmp_path):
    learning, store, _ = learning
    (left := store.folder / "draft/.system1-scratch").mkdir(parents=True)
    (tmp_path / "status").mkdir()
    learning.moves(0)
    until(store.models, lambda: learning.advance(40))
    assert not left.exists()


def test_it_waits_for_enough_new_floor_even_across_starts(learning, floors, tmp_path):
    learning, store, said = learning
    (tmp_path / "status").mkdir()
    learning.moves(0)
    until(store.models, lambda: learning.advance(40))
    said.clear()
    for count in (0, ENOUGH - 1, 1):
        assert not said
        learning = online_learning.OnlineLearning(store, add(floors, count), said.append)
        learning.advance(1000)
        learning.advance(1031)
        learning.close()
    assert "has begun" in said[0]


def test_a_missing_library_is_named_once(tmp_path, monkeypatch, floors):
    monkeypatch.setitem(sys.modules, "onnx", None)
    said = []
    learning = online_learning.OnlineLearning(FloorStore(tmp_path, "eye"), floors, said.append)
    for start in (0, 100):
        learning.moves(start)
        learning.advance(start + 40)
    assert len(said) == 1 and "pip install" in said[0]


def test_the_newest_learnt_model_is_used_until_it_is_rolled_back(tmp_path):
    settings = Settings.from_dict({"sensors": {"eye": CAMERA}})
    judge, store = make_judge("eye", settings), FloorStore(tmp_path, "eye")
    store.add_model(colour_model(store.folder / "draft"))
    with ThreadPoolExecutor(1) as worker:
        keeper = FloorKeeper(judge, store, worker, print)
        until(lambda: judge.model.folder.name == "model1", lambda: keeper.advance(saves=True))
        (store.folder / "model1").rename(tmp_path / "gone")
        until(lambda: judge.model.folder == shipped_model(), lambda: keeper.advance(saves=True))
