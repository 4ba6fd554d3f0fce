import json
import os
import stat

import numpy as np
import pytest
from support.pictures import colour_model, pattern

from system1_agent.cli.main import main
from system1_agent.learning.adapting.labelled_frame import LabelledFrame
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.perception.camera.floor_memory import (
    CROSSED,
    NEWS,
    UNKNOWN,
    UPRIGHT,
    FloorSample,
)
from system1_agent.recording.floor_store import FloorStore
from system1_agent.recording.storage import storage_folder


def sample(floor, number):
    labels = np.full((16, 12), UNKNOWN)
    labels[:3], labels[10:, 4 : 5 + number], labels[12, 4] = UPRIGHT, CROSSED, NEWS
    return FloorSample(pattern((200, 40 * floor, 9), 96, 128), labels, floor, number)


@pytest.fixture
def storage(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    return storage_folder(None, "")


@pytest.fixture
def saved(storage):
    store, samples = FloorStore(storage, "eye"), [sample(1, 1), sample(2, 2), sample(2, 3)]
    assert store.sync(samples) == []
    return store, samples


def floors(capsys, *words):
    assert main(["floors", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_samples_come_back_as_they_were_and_only_for_their_owner(storage, saved):
    for old, new in zip(saved[1], FloorStore(storage, "eye").load(), strict=True):
        assert (new.floor, new.number) == (old.floor, old.number)
        assert np.array_equal(new.picture, old.picture)
        assert np.array_equal(new.labels[::8, ::8], old.labels)
    assert stat.S_IMODE(saved[0].folder.stat().st_mode) == 0o700


def test_a_floor_that_was_stored_with_only_two_opacities_is_remembered_and_adapted_to(storage):
    old = sample(1, 1)
    old.labels = np.where(old.crossed, 255, 96).astype(np.uint8)
    FloorStore(storage, "eye").sync([old])
    judge = camera_judge()
    judge.floors.restore(samples := FloorStore(storage, "eye").load())
    assert judge.floors.catch_up(judge.model)
    assert LabelledFrame.of(samples[0]).nearest.min() == 39


def test_what_the_memory_has_lost_leaves_the_disk(storage, saved):
    store, samples = saved
    store.sync(samples[1:])
    assert [each.number for each in FloorStore(storage, "eye").load()] == [2, 3]


def test_a_floor_that_is_forgotten_while_it_is_saved_again_stays_forgotten(
    storage, saved, monkeypatch
):
    store, samples = saved
    samples[0].labels = np.full((16, 12), NEWS)
    monkeypatch.setattr(os, "fsync", lambda _: FloorStore(storage, "eye").forget([1]))
    with pytest.raises(FileNotFoundError):
        store.sync(samples)
    assert [each.number for each in store.sync(samples)] == [1]
    assert [each.number for each in FloorStore(storage, "eye").load()] == [2, 3]


def test_a_damaged_file_costs_only_itself_and_is_left(storage, saved):
    damaged = saved[0].folder / "floor2-2.png"
    damaged.write_bytes(damaged.read_bytes()[:150])
    store = FloorStore(storage, "eye")
    store.sync(samples := store.load())
    assert ([each.number for each in samples], store.unreadable) == ([1, 3], [damaged])
    assert damaged.exists()


def test_the_user_lists_floors_and_a_running_robot_notices_what_is_forgotten(saved, capsys):
    store, samples = saved
    assert [(each["id"], each["pictures"]) for each in floors(capsys)["floors"]] == [(1, 1), (2, 2)]
    assert main(["floors", "forget", "2", "9"]) == 2
    assert "no floor 9, so nothing was forgotten" in capsys.readouterr().err
    floors(capsys, "forget", "2")
    assert store.sync(samples) == samples[1:]
    floors(capsys, "forget", "--all")
    assert floors(capsys)["floors"] == []


def test_forgetting_a_floor_removes_the_models_that_may_have_learnt_it(saved, capsys):
    store = saved[0]
    store.add_model(colour_model(store.folder / "draft"))
    assert main(["floors", "forget", "2"]) == 0
    assert "eye goes back to the shipped model" in capsys.readouterr().out
    assert not store.models()


def test_learnt_models_are_rolled_back_one_by_one(saved, capsys):
    store = saved[0]
    for _ in range(4):
        store.add_model(colour_model(store.folder / "draft"))
    back = [floors(capsys, "rollback")["model"] for _ in range(3)]
    assert back == [str(store.folder / "model3"), str(store.folder / "model2"), ""]
    assert main(["floors", "rollback"]) == 2
