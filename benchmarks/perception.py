"""Scores every judge on real recordings, beside its baselines."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import cv2
import onnx

from system1_agent.learning.camera_scores import LabelScore, camera_judge, score_photos
from system1_agent.learning.photos import find_photos, find_places
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.vocabulary import ImageReading

from . import sensors
from .sensors import Figure

# A logistic regression on a whole frozen ResNet-18 at 224x224, as measured when the data was
# gathered. It is not run again here.
RESNET = {"Abhi211296": 0.89, "SSStephenZhan": 0.63, "wjstjdus96": 0.50}
RESNET_MS = 46


def figures(data: Path) -> list[Figure]:
    cv2.setNumThreads(0)
    judge, places = camera_judge(), find_places(data / "camera/unseen")
    return [*_accuracy(judge, places), *_cost(judge, places[0]), *sensors.figures(data)]


def _accuracy(judge: CameraJudge, places: list[Path]) -> Iterator[Figure]:
    scores = {place.name: score_photos(judge, place, [])[0] for place in places}
    accuracy = {name: score.figures()["balanced_accuracy"] for name, score in scores.items()}
    for name, ours in accuracy.items():
        baseline = f"ResNet-18 {RESNET[name]:.2f}" if name in RESNET else ""
        yield Figure(f"Camera, {name}: balanced accuracy", f"{ours:.2f}", baseline)
    baseline = f"ResNet-18 {mean(RESNET.values()):.2f}; aim 0.85"
    yield Figure("Camera: mean of the places", f"{mean(accuracy.values()):.2f}", baseline)
    pooled = LabelScore.pooled(scores.values())
    sure, missed = (pooled.figures()[key] for key in ("sure_share", "sure_missed"))
    yield Figure("Camera: frames that it is sure of", f"{sure:.0%}", "aim 50% or more")
    yield Figure("Camera: blocked frames surely called free", f"{missed:.1%}", "aim 3% or less")
    gap = pooled.outcomes.calibration_error()
    yield Figure("Camera: mean gap between confidence and accuracy", f"{gap:.2f}", "")


def _cost(judge: CameraJudge, place: Path) -> Iterator[Figure]:
    pictures = [cv2.resize(photo.read(), (640, 480)) for photo in find_photos(place)[:100]]
    raw = [ImageReading(judge.name, 0.0, each.tobytes(), "rgb8", 640, 480) for each in pictures]
    jpeg = [
        ImageReading(judge.name, 0.0, data.tobytes(), "jpeg", compressed=True)
        for _, data in (cv2.imencode(".jpg", each[..., ::-1]) for each in pictures)
    ]
    for name, readings in (("rgb8", raw), ("JPEG", jpeg)):
        seconds = []
        for reading in readings:
            started = time.perf_counter()
            judge.judge(reading, 0.0)
            seconds.append(time.perf_counter() - started)
        what = f"Camera: ms from 640x480 {name} to its judgment"
        yield Figure(what, f"{1000 * median(seconds):.1f}", f"ResNet-18 {RESNET_MS}; aim 8")
    file = judge.model.folder / judge.model.manifest.file
    count = sum(onnx.numpy_helper.to_array(each).size for each in onnx.load(file).graph.initializer)
    size = f"{count / 1e6:.1f} million, {file.stat().st_size / 1e6:.1f} MB"
    yield Figure("Camera: the model's parameters and size", size, "aim 5 million, 6 MB")


if __name__ == "__main__":
    sensors.print_figures("perception", __doc__, figures)
