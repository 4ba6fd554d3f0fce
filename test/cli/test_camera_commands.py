"""`system1 train camera` and `system1 eval camera`."""

import json
import shutil
import uuid

import cv2
import numpy as np
import pytest
from support.pictures import colour_model, pattern, raw

from system1_agent.cli.main import main
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.learning.photos import find_photos

RED, BLUE, GREY = pattern((250, 20, 20)), pattern((20, 20, 250)), pattern((128, 128, 132))


def folder_of(folder, **pictures):
    for label, each in pictures.items():
        (folder / label).mkdir(parents=True)
        for number, picture in enumerate(each):
            cv2.imwrite(str(folder / label / f"{number}.png"), picture[..., ::-1])
    return folder


def result_of(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_shipped_model_on_the_unseen_places(data, capsys):
    result = result_of(capsys, "eval", "camera", data / "camera/unseen")
    assert [each["frames"] for each in result["folders"].values()] == [192, 68, 176]
    # What the model card reports, less a little for other CPUs.
    assert result["balanced_accuracy"] >= 0.82
    assert result["sure_missed"] <= 0.05
    assert result["sure_share"] >= 0.46


def test_eval_counts_what_is_right_sure_and_missed(tmp_path, capsys):
    place = folder_of(tmp_path / "hall", free=[BLUE, BLUE], Blocked=[RED, RED, BLUE, GREY])
    words = ["eval", "camera", place, "--model", colour_model(tmp_path / "model")]
    figures = result_of(capsys, *words)["folders"][str(place)]
    assert figures.pop("ms_per_frame") > 0
    assert figures == {
        "frames": 6,
        "balanced_accuracy": 0.75,
        "sure_share": 5 / 6,
        "sure_missed": 0.25,
        "free_stopped": 0,
        "free_slowed": 0,
        "blocked_passed": 0.25,
        "trained_on": 0,
    }
    assert main([*map(str, words), "--picture", str(tmp_path / "chart.svg")]) == 0
    assert "0.75   83%            25.0%" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "chart.svg").read_text()


def test_a_model_of_a_new_place_is_good_on_its_later_photos(data, tmp_path, capsys):
    photos = find_photos(data / "camera/train/JimmyTan2000")
    for label in ("free", "blocked"):
        files = [photo.file for photo in photos if photo.label == label]
        for part, some in (("early", files[:80:2]), ("late", files[90::2])):
            (tmp_path / part / label).mkdir(parents=True)
            for file in some:
                shutil.copy(file, tmp_path / part / label)
    model = tmp_path / "model"
    trained = result_of(capsys, "train", "camera", tmp_path / "early", "--out", model)
    assert trained["photos"] == {"blocked": 40, "free": 40}
    scored = result_of(capsys, "eval", "camera", tmp_path / "late", "--model", model)
    assert min(trained["balanced_accuracy"], scored["balanced_accuracy"]) >= 0.9
    assert scored["sure_share"] > 0.5
    assert not scored["trained_on"]
    assert main(["eval", "camera", str(tmp_path / "early"), "--model", str(model)]) == 0
    assert "Warning: the model was trained on 80 of these" in capsys.readouterr().out
    shipped, own = (camera_judge(each).model.predict(RED) for each in ("", str(model)))
    assert np.array_equal(own.floor, shipped.floor)  # distances and drops
    elsewhere = camera_judge(str(model)).judge(raw(RED), 0.0)
    assert elsewhere.confidence < 0.8
    assert "unlike its training" in elsewhere.reason


def test_the_shipped_model_knows_its_training_photos(data, capsys):
    assert (
        result_of(capsys, "eval", "camera", data / "camera/train/fabianschenker")["trained_on"]
        == 96
    )


def test_no_threshold_is_proposed_for_a_model_at_chance(tmp_path, capsys):
    place = folder_of(tmp_path / "hall", free=[RED] * 30, blocked=[RED] * 30)
    words = ["eval", "camera", place, "--model", colour_model(tmp_path / "model")]
    assert result_of(capsys, *words)["proposal"] is None
    assert main(list(map(str, words))) == 0
    assert "not clearly better than chance" in capsys.readouterr().out


def test_photos_that_were_driven_over_are_remembered_and_not_scored(data, capsys):
    words = ["eval", "camera", data / "camera/unseen"]
    plain, driven = result_of(capsys, *words), result_of(capsys, *words, "--driven", 10)
    assert driven["frames"] == plain["frames"] - 30
    assert driven["sure_share"] > plain["sure_share"]
    assert driven["balanced_accuracy"] >= 0.82
    assert driven["free_stopped"] <= plain["free_stopped"]
    assert main([*map(str, words), "--driven", "70"]) == 2
    assert "60 free photos, fewer than 70" in capsys.readouterr().err


def test_labels_that_mean_nothing_are_not_learnt(tmp_path, capsys):
    random = np.random.default_rng(0)
    blotches = [
        cv2.resize(random.integers(0, 256, (6, 8, 3), np.uint8), (64, 48)) for _ in range(90)
    ]
    folder = folder_of(tmp_path / "photos", a=blotches[:30], b=blotches[30:60], c=blotches[60:])
    result = result_of(capsys, "train", "camera", folder, "--out", tmp_path / "model")
    assert result["balanced_accuracy"] < 0.5
    assert result["sure_share"] == 0


def test_photos_come_in_the_order_taken_without_what_editors_leave(tmp_path):
    folder = folder_of(tmp_path, free=[BLUE] * 11, **{".ipynb_checkpoints": [BLUE], "jetbot": []})
    (folder / "free/._3.png").write_bytes(b"resource fork")
    (folder / "free/Thumbs.db").touch()
    times = [(0xFFFFFFF0, 1), (0x10, 2)]  # the later one sorts first by name
    names = [str(uuid.UUID(fields=(*time, 0, 0, 0, 0), version=1)) for time in times]
    for name in names:
        (folder / "jetbot" / f"{name}.JPG").touch()
    assert [photo.file.stem for photo in find_photos(folder)] == [*map(str, range(11)), *names]


@pytest.mark.parametrize(
    ("command", "pictures", "words"),
    [
        ("train", {}, "cannot be read as a folder"),
        ("train", {"free": []}, "no photos"),
        ("train", {"free": [BLUE] * 5}, "needs photos in 2 to 64 sub-folders"),
        (
            "train",
            {"free": [BLUE] * 5, "blocked": [RED]},
            "blocked has 1 readable photos, and needs 5",
        ),
        ("eval", {"free": [BLUE], "bloked": [RED]}, "no such label; did you mean blocked?"),
        ("eval", {"free": [BLUE[:4]]}, "0.png: it has 64x4 pixels"),
    ],
)
def test_a_mistake_is_named_and_nothing_written(
    tmp_path, capsys, monkeypatch, command, pictures, words
):
    monkeypatch.chdir(tmp_path)
    assert main([command, "camera", str(folder_of(tmp_path / "photos", **pictures))]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "photos_model").exists()
