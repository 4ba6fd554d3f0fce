"""Scores every judge on real recordings, beside its baselines."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean

import cv2
import numpy as np
import onnx

from system1_agent.learning.camera_scores import (
    PhotoScores,
    camera_judge,
    remember_photo,
    score_photos,
)
from system1_agent.learning.photos import find_photos, find_places
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.vocabulary import ImageReading

from . import sensors
from ._ensembles import ensemble_figures
from .sensors import Figure

# A logistic regression on a whole frozen ResNet-18 at 224x224, as measured when the data was
# gathered. It is not run again here.
RESNET = {"Abhi211296": 0.89, "SSStephenZhan": 0.63, "wjstjdus96": 0.50}
RESNET_MS = 46
SHARES = {
    "sure_share": "frames that it is sure of",
    "sure_missed": "blocked frames surely called free",
    "free_stopped": "free frames at which it would stop",
    "free_slowed": "free frames at which it would slow down",
    "blocked_passed": "blocked frames at which it would do neither",
}


def figures(data: Path) -> list[Figure]:
    cv2.setNumThreads(0)
    judge, places = camera_judge(), find_places(data / "camera/unseen")
    return [
        *_accuracy(judge, places),
        *_cost(judge, places[0], find_places(data / "camera/train")),
        *ensemble_figures(places, data / "sonar/ring24.csv"),
        *sensors.figures(data),
    ]


def _accuracy(judge: CameraJudge, places: list[Path]) -> Iterator[Figure]:
    for driven, when in ((0, "at first sight"), (10, "with --driven 10")):
        scores = {place.name: score_photos(judge, place, [], driven) for place in places}
        accuracy = {n: each.labels.figures()["balanced_accuracy"] for n, each in scores.items()}
        for name, ours in accuracy.items():
            baseline = f"ResNet-18 {RESNET[name]:.2f}" if name in RESNET else ""
            yield Figure(f"Camera {when}, {name}: balanced accuracy", f"{ours:.2f}", baseline)
        baseline = f"ResNet-18 {mean(RESNET.values()):.2f}"
        yield Figure(f"Camera {when}: their mean", f"{mean(accuracy.values()):.2f}", baseline)
        pooled = PhotoScores.pooled(scores.values())
        for key, what in SHARES.items():
            yield Figure(f"Camera {when}: {what}", f"{pooled.figures()[key]:.1%}", "")
        gap = pooled.labels.outcomes.calibration_error()
        yield Figure(f"Camera {when}: mean gap between confidence and accuracy", f"{gap:.2f}", "")


def _cost(judge: CameraJudge, place: Path, others: list[Path]) -> Iterator[Figure]:
    pictures = [cv2.resize(photo.read(), (640, 480)) for photo in find_photos(place)[:100]]
    raw = [ImageReading(judge.name, 0.0, each.tobytes(), "rgb8", 640, 480) for each in pictures]
    jpeg = [
        ImageReading(judge.name, 0.0, data.tobytes(), "jpeg", compressed=True)
        for _, data in (cv2.imencode(".jpg", each[..., ::-1]) for each in pictures)
    ]
    bare = camera_judge()
    bare.settings = replace(bare.settings, floor_memory=False)
    for other in (*others, place):  # a full memory takes longest
        for photo in [each for each in find_photos(other) if each.label == "free"][::4]:
            remember_photo(judge, photo.read())
    for name, readings in (("rgb8", raw), ("JPEG", jpeg)):
        ours, without = np.median([[_ms(j, each) for j in (judge, bare)] for each in readings], 0)
        what = f"Camera with a full floor memory: ms from 640x480 {name} to its judgment"
        yield Figure(what, f"{ours:.1f}", f"without it {without:.1f}; ResNet-18 {RESNET_MS}")
    file = judge.model.folder / judge.model.manifest.file
    count = sum(onnx.numpy_helper.to_array(each).size for each in onnx.load(file).graph.initializer)
    size = f"{count / 1e6:.1f} million, {file.stat().st_size / 1e6:.1f} MB"
    yield Figure("Camera: the model's parameters and size", size, "aim 5 million, 6 MB")


def _ms(judge: CameraJudge, reading: ImageReading) -> float:
    started = time.perf_counter()
    judge.judge(reading, 0.0)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    sensors.print_figures("perception", __doc__, figures)
