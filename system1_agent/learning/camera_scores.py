"""Scores the camera's judge: its label on photos, and its sectors on rendered frames."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..perception.camera.floor_cells import Cells
from ..perception.camera.floor_memory import UNKNOWN, FloorSample
from ..perception.camera.images import Picture
from ..perception.camera.judge import CameraJudge
from ..perception.camera.sectors import is_about_driving
from ..perception.camera.settings import CameraSettings
from ..perception.models.manifest import load_manifest
from ..settings.fields import suggestion
from ..settings.rules import ConfidenceSettings
from ..vocabulary import Finding, ImageReading, InputError, Judgment, Mount, Status
from .confidence import Predictions
from .holdout import balanced_accuracy
from .photos import find_photos, readable
from .provenance import fingerprint, trained_on

SURE = ConfidenceSettings().sure
PATH, LANE = 0.5, 0.2  # m
HEADINGS = "frames  balanced accuracy  sure  sure and missed"
LEGEND = (
    f"Sure is a confidence of {SURE} or more. Missed is a share of the frames that are not free."
)


def camera_judge(
    model: str = "", field_of_view: float = 1.4, *, allow_code: bool = False
) -> CameraJudge:
    """With the mount of a small robot, which shapes the sectors but never the label."""
    settings = CameraSettings(
        type="camera",
        topic="image",
        model=model,
        allow_code=allow_code,
        hazards=not model or is_about_driving(load_manifest(Path(model).expanduser()).labels),
        field_of_view=field_of_view,
        mount=Mount(z=0.12, pitch=0.25),
    )
    return CameraJudge("camera", settings)


def table_row(figures: Mapping[str, Any], name: str) -> str:
    return (
        f"{figures['frames']:6}{figures['balanced_accuracy']:19.2f}"
        f"{figures['sure_share']:6.0%}{figures['sure_missed']:17.1%}  {name}"
    )


@dataclass(frozen=True)
class LabelScore:
    truth: Sequence[str]
    said: Sequence[str]
    confidence: Sequence[float]

    @classmethod
    def of(cls, truth: Sequence[str], judgments: Sequence[Judgment]) -> LabelScore:
        # A broken camera is not sure of anything.
        confidence = [each.confidence * (each.status is Status.OK) for each in judgments]
        said = [each.label for each in judgments]
        if "drop" not in truth:
            said = ["blocked" if label == "drop" else label for label in said]
        return cls(truth, said, confidence)

    @classmethod
    def pooled(cls, scores: Iterable[LabelScore]) -> LabelScore:
        rows = [row for s in scores for row in zip(s.truth, s.said, s.confidence, strict=True)]
        return cls(*zip(*rows, strict=True))

    @property
    def outcomes(self) -> Predictions:
        """Where no label is `free`, every mistake counts as a miss."""
        truth = np.array(self.truth)
        return Predictions(self.confidence, truth == np.array(self.said), truth != "free")

    def figures(self) -> dict[str, float]:
        return {
            "frames": len(self.truth),
            "balanced_accuracy": balanced_accuracy(self.truth, self.said),
            "sure_share": self.outcomes.sure_share(SURE),
            "sure_missed": self.outcomes.sure_missed(SURE),
        }


class PhotoScores(NamedTuple):
    labels: LabelScore
    effects: list[str]  # for each photo: whether the robot would stop, slow or go
    milliseconds: float  # the median, from a photo's raw message to its judgment
    trained_on: int  # of the photos

    def figures(self) -> dict[str, float | None]:
        pairs = list(zip(self.labels.truth, self.effects, strict=False))
        free = [effect for label, effect in pairs if label == "free"]
        blocked = [effect for label, effect in pairs if label != "free"]
        return {
            **self.labels.figures(),
            "free_stopped": free.count("stop") / len(free) if free else None,
            "free_slowed": free.count("slow") / len(free) if free else None,
            "blocked_passed": blocked.count("go") / len(blocked) if blocked else None,
            "trained_on": self.trained_on,
            "ms_per_frame": self.milliseconds,
        }

    @classmethod
    def pooled(cls, scores: Collection[PhotoScores]) -> PhotoScores:
        return cls(
            LabelScore.pooled(each.labels for each in scores),
            [effect for each in scores for effect in each.effects],
            float(np.median([each.milliseconds for each in scores])),
            sum(each.trained_on for each in scores),
        )


def score_photos(
    judge: CameraJudge, folder: Path, skipped: list[str], driven: int = 0
) -> PhotoScores:
    """`skipped` gets the files that cannot be read. The first `driven` free photos are not
    scored, but remembered as floor that was driven over."""
    photos, labels = find_photos(folder), judge.model.manifest.labels
    known = {label.lower(): label for label in labels}
    if "blocked" in known:
        known.setdefault("drop", known["blocked"])
    for photo in photos:
        if photo.label not in known:
            raise InputError(
                f"{photo.file.parent}: the model has no such label{suggestion(photo.label, labels)}"
            )
    judge.floors.restore([])
    free = readable((photo for photo in photos if photo.label == "free"), [])
    remembered = dict(islice(free, driven))
    if len(remembered) < driven:
        raise InputError(f"{folder}: it has {len(remembered)} free photos, fewer than {driven}")
    for picture in remembered.values():
        remember_photo(judge, picture)
    truth, judgments, seconds, seen = [], [], [], 0
    training = trained_on(judge.model.folder)
    for photo, picture in readable((each for each in photos if each not in remembered), skipped):
        truth.append(known[photo.label])
        seen += fingerprint(photo.file) in training
        height, width = picture.shape[:2]
        reading = ImageReading(judge.name, 0.0, picture.tobytes(), "rgb8", width, height)
        judge.forget()
        started = time.perf_counter()
        judgments.append(judge.judge(reading, 0.0))
        seconds.append(time.perf_counter() - started)
    if not truth:
        why = f"none of its photos can be read; {skipped[-1]}" if skipped else "no photo is left"
        raise InputError(f"{folder}: {why}")
    effects = list(map(_effect, judgments)) if judge.settings.hazards else []
    score = LabelScore.of(truth, judgments)
    return PhotoScores(score, effects, 1000 * float(np.median(seconds)), seen)


def remember_photo(judge: CameraJudge, picture: Picture) -> None:
    """As if the robot had driven over its lower middle."""
    prediction = judge.model.predict(picture)
    if prediction.cells is None:
        raise InputError(f"model {judge.model.folder}: floor memory needs its output.cells")
    cells = Cells.of(prediction, picture)
    sample = FloorSample(picture, np.full(cells.said.shape, UNKNOWN))
    judge.floors.admit(sample, cells, cells.ahead)


def _effect(judgment: Judgment) -> str:
    """What the arbiter does on the next half metre, by the sectors and not by the label."""
    on_path = [
        sector
        for sector in judgment.sectors
        if sector.distance <= PATH and abs(sector.distance * math.sin(sector.bearing)) <= LANE / 2
    ]
    if judgment.status is not Status.OK or any(
        s.finding is Finding.DROP or (s.finding is Finding.OBSTACLE and s.confidence >= SURE)
        for s in on_path
    ):
        return "stop"
    return "slow" if any(sector.confidence < SURE for sector in on_path) else "go"
