"""Scores the camera's judge: its label on photos, and its sectors on rendered frames."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..perception.camera.judge import CameraJudge
from ..perception.camera.sectors import is_about_driving
from ..perception.camera.settings import CameraSettings
from ..perception.models.manifest import load_manifest
from ..settings.fields import suggestion
from ..settings.rules import ConfidenceSettings
from ..vocabulary import ImageReading, InputError, Judgment, Mount, Status
from .confidence import Predictions
from .holdout import balanced_accuracy
from .photos import find_photos, readable

SURE = ConfidenceSettings().sure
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


def table_row(figures: Mapping[str, float], name: str) -> str:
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


def score_photos(judge: CameraJudge, folder: Path, skipped: list[str]) -> tuple[LabelScore, float]:
    """Also the median milliseconds from a photo's raw message to its judgment.

    `skipped` gets the files that cannot be read.
    """
    photos, labels = find_photos(folder), judge.model.manifest.labels
    known = {label.lower(): label for label in labels}
    for photo in photos:
        if photo.label not in known:
            raise InputError(
                f"{photo.file.parent}: the model has no such label{suggestion(photo.label, labels)}"
            )
    truth, judgments, seconds = [], [], []
    for photo, picture in readable(photos, skipped):
        truth.append(known[photo.label])
        height, width = picture.shape[:2]
        reading = ImageReading(judge.name, 0.0, picture.tobytes(), "rgb8", width, height)
        judge.forget()
        started = time.perf_counter()
        judgments.append(judge.judge(reading, 0.0))
        seconds.append(time.perf_counter() - started)
    if not truth:
        raise InputError(f"{folder}: none of its photos can be read; {skipped[-1]}")
    return LabelScore.of(truth, judgments), 1000 * float(np.median(seconds))
