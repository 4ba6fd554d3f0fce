"""`system1 train ensemble`, and what the judges and `system1 eval` make of the result."""

import json

import cv2
import numpy as np
import pytest
from support.pictures import JETBOT, colour_model, pattern, raw

from system1_agent.agent import Agent
from system1_agent.cli.main import main
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.settings import Settings
from system1_agent.vocabulary import FeaturesReading


def result_of(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def table(file, seed, columns="abc"):
    """The label follows the sum of a and b, and c is noise."""
    values = dict(zip("abc", np.random.default_rng(seed).normal(size=(3, 600)), strict=True))
    labels = np.where(values["a"] + values["b"] > 0, "left", "right")
    rows = zip(*(values[name].round(3) for name in columns), labels, strict=True)
    file.write_text("\n".join(",".join(map(str, row)) for row in [(*columns, "label"), *rows]))
    return file


@pytest.fixture
def trees(tmp_path, capsys):
    for name in "abc":
        file = table(tmp_path / f"{name}.csv", 0, name)
        result_of(capsys, "train", "features", file, "--out", tmp_path / name)
    return [tmp_path / name for name in "abc"]


def test_models_of_different_features_do_better_together(trees, tmp_path, capsys):
    whole, held_out = tmp_path / "whole", table(tmp_path / "weights.csv", 1)
    words = ["train", "ensemble", held_out, "--models", *trees, "--out", whole, "--replace"]
    result_of(capsys, *words)
    assert min(result_of(capsys, *words)["weights"][:2]) > 0.5
    scored = result_of(capsys, "eval", "features", table(tmp_path / "new.csv", 2), "--model", whole)
    assert scored["balanced_accuracy"] > max(scored["members"].values()) + 0.05
    assert not scored["trained_on"]
    assert result_of(capsys, "eval", "features", held_out, "--model", whole)["trained_on"]

    features = {name: {"field": "data"} for name in "abc"}
    sensor = {"type": "features", "topic": "t", "model": str(whole), "features": features}
    agent = Agent(Settings.from_dict({"sensors": {"s": sensor}}))
    step = agent.step(1.0, [FeaturesReading("s", 1.0, {"a": 2.0, "b": 1.0, "c": 0.0})])
    assert step.judgments[0].label == "left"


def test_weights_are_not_fitted_to_what_a_member_was_trained_on(trees, tmp_path, capsys):
    words = ["train", "ensemble", tmp_path / "a.csv", "--models", *trees, "--out", tmp_path / "x"]
    assert main(list(map(str, words))) == 2
    assert "a member was trained on it" in capsys.readouterr().err
    assert not (tmp_path / "x").exists()


def test_a_camera_keeps_its_distances_and_a_wrong_member_gets_no_weight(tmp_path, capsys):
    for label, colour in (("free", (20, 20, 250)), ("blocked", (250, 20, 20))):
        (tmp_path / "photos" / label).mkdir(parents=True)
        for n in range(10):
            picture = pattern(colour)[..., ::-1] + n // 2
            cv2.imwrite(str(tmp_path / "photos" / label / f"{n}.png"), picture)
    right = colour_model(tmp_path / "right")
    wrong = colour_model(tmp_path / "wrong", {**JETBOT, "labels": ["free", "blocked"]})
    whole, photos = tmp_path / "whole", tmp_path / "photos"
    words = ["train", "ensemble", photos, "--models", wrong, "shipped", right, "--out", whole]
    weights = result_of(capsys, *words)["weights"]
    assert weights[0] < 0.2 < weights[2]
    scored = result_of(capsys, "eval", "camera", photos, "--model", whole)
    assert scored["balanced_accuracy"] == 1
    assert scored["members"]["member1_wrong"]["balanced_accuracy"] == 0
    judge = camera_judge(str(whole))
    assert judge.model.predict(pattern()).floor is not None
    assert judge.judge(raw(pattern((250, 20, 20))), 0.0).label == "blocked"


def test_members_must_have_the_same_labels(tmp_path, capsys):
    other = colour_model(tmp_path / "other", {**JETBOT, "labels": ["cat", "dog"]})
    (tmp_path / "photos/free").mkdir(parents=True)
    (tmp_path / "photos/free/1.png").touch()
    words = ["train", "ensemble", tmp_path / "photos", "--models", "shipped", other]
    assert main([*map(str, words), "--out", str(tmp_path / "x")]) == 2
    assert "its labels are cat, dog" in capsys.readouterr().err
