"""Decodes a frame, checks that it shows something, and asks the model."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace

from ...vocabulary import (
    Decision,
    Finding,
    ImageReading,
    InputError,
    Judgment,
    Mount,
    Sector,
    Status,
)
from ..judge import Judge
from ..models.ensemble import load_model
from ..models.model import Model, Prediction
from .floor_cells import Cells
from .floor_learner import FloorLearner
from .floor_memory import FloorMemory
from .frame_quality import THUMBNAIL, FrameQuality
from .images import Picture, decode, halved
from .sectors import (
    AT_THE_LENS,
    FINDINGS,
    describe,
    doubted,
    floor_sectors,
    is_about_driving,
    label_sectors,
    with_label,
)
from .settings import CameraSettings
from .shipped import shipped_model
from .surfaces import Surfaces
from .view import View

UNFAMILIAR_CONFIDENCE = (0.55, 0.75)  # the most, for a scene far from and just off the training
PLAIN_TO_SEE = 0.95  # the chance from which an obstacle counts even in an unfamiliar scene
ASSUMED_HEIGHT, LEAST_HEIGHT = 0.12, 0.01
# A blank picture is a plain wall, and no cover, if a close obstacle of its colour came first.
ABOUT_TO_FILL = 2.5  # times the distance of the picture's bottom edge
FILLED_CONFIDENCE = 0.9


class CameraJudge(Judge[CameraSettings, ImageReading]):
    def __init__(self, name: str, settings: CameraSettings) -> None:
        self.floors = FloorMemory()
        self._learner = FloorLearner(self.floors)
        self.ground = self._learner.ground
        super().__init__(name, settings)
        self.needs_mount = settings.hazards
        self.model = self._floors_model = self.load(settings)
        self._view: tuple[object, View] | None = None
        self.looked_at: tuple[float, Picture, View] | None = None  # the last sound frame, and when

    @staticmethod
    def load(settings: CameraSettings) -> Model:
        """Touches no judge, so it may run beside one. Assign the result to `model` to swap."""
        model = load_model(
            settings.model or shipped_model(), settings.provider, allow_code=settings.allow_code
        )
        labels = model.manifest.labels
        if model.manifest.picture is None:
            raise InputError(f"model {model.folder}: it takes features, not a camera's pictures")
        if settings.hazards and not is_about_driving(labels):
            raise InputError(
                f"model {model.folder}: its labels are {', '.join(labels)}; a camera that watches "
                "for hazards needs free, and blocked or drop, and any other needs `hazards: false`"
            )
        return model

    def forget(self) -> None:
        self._due = -math.inf
        self._previous: FrameQuality | None = None
        self._changed_at = 0.0
        self._about_to_fill = False
        self._surfaces = Surfaces()

    def follow(self, decision: Decision, events: Collection[str]) -> None:
        self._learner.follow(decision, events, self.odometry)

    def idle(self, now: float) -> None:
        if not self._memory().catch_up(self.model):
            self._learner.learn(self.robot.half_width)

    def take(self, now: float, reading: ImageReading) -> Judgment | None:
        period = 1 / self.settings.max_rate
        if self._now <= now < self._due:
            return None
        judgment = super().take(now, reading)
        if self._fresh_at == now:  # a second copy of a frame uses up nothing
            # Half a period of slack, so that jitter costs a camera at just this rate no frame.
            self._due = max(self._due + period, now + period / 2)
        return judgment

    def judge(self, reading: ImageReading, captured: float) -> Judgment:
        return self.judge_picture(decode(reading), captured)

    def judge_picture(self, picture: Picture, captured: float) -> Judgment:
        view = self._view_of(picture) if self.settings.hazards else None
        small = self._reduced(picture, view)
        quality = FrameQuality(small)
        previous, self._previous = self._previous, quality
        if not (previous and quality.equals(previous) and quality.would_show_motion()):
            self._changed_at = captured
        if fault := quality.fault():
            self._about_to_fill &= bool(previous and quality.grew_from(previous))
            self.ground.interrupt()
            return self._blank(captured, *fault, view)
        self.looked_at = (captured, picture, view) if view else None

        upright, manifest = view.upright(small) if view else small, self.model.manifest
        prediction = self.model.predict(upright)
        # Once shrunk, noise passes for a carpet with a model that measures novelty.
        if is_noise := bool(prediction.novelty) and quality.is_noise():
            prediction = prediction._replace(novelty=math.inf)
        elif view and self.settings.keeps_floors and prediction.cells is not None:
            cells = Cells.of(prediction, view.upright(quality.thumbnail))
            wide = self._surfaces.find(cells.colours, view)
            if self.settings.floor_memory:
                prediction = self._with_memory(prediction, cells, wide, view)
            assert manifest.picture
            self._learner.see(captured, upright, cells, wide, view, manifest.picture)
        label, confidence, is_given = manifest.choose(prediction.probabilities.tolist())
        sectors: list[Sector] = []
        reason = (
            f"it sees {label}" if is_given else f"{label} is likeliest, but under its threshold"
        )
        if view and prediction.floor is not None:
            sectors = floor_sectors(prediction.floor, view)
            if is_given and manifest.output.label_corrects_floor:
                sectors = with_label(sectors, FINDINGS[label], confidence)
            reason = describe(sectors)
        elif view and is_given:
            sectors = label_sectors(FINDINGS[label], confidence, view)
            reason = f"the way ahead is {'a drop' if label == 'drop' else label}"
        self._about_to_fill = _is_about_to_fill(sectors)
        if (most := confidence_limit(prediction.novelty)) < 1:
            plain = math.inf if is_noise else PLAIN_TO_SEE
            confidence = min(confidence, most)
            sectors = [doubted(each, most, plain) for each in sectors]
            reason += "; the scene is unlike its training"
        return self.judgment(
            captured,
            status=Status.OK if is_given or sectors else Status.CANNOT_TELL,
            label=label if is_given else "unsure",
            confidence=confidence,
            reason=reason,
            sectors=tuple(sectors),
            unchanged_for=captured - self._changed_at,
            warning=self._warning(),
        )

    def _reduced(self, picture: Picture, view: View | None) -> Picture:
        """The first steps of shrinking, which the thumbnail and the model then share."""
        wanted = self.model.manifest.picture
        if not wanted or wanted.resize != "stretch" or self.model.manifest.preprocess:
            return picture
        size = (wanted.width, wanted.height)[:: -1 if view and view.quarter_turns % 2 else 1]
        return halved(picture, *map(max, size, THUMBNAIL))

    def _memory(self) -> FloorMemory:
        if self._floors_model is not self.model:  # another model has other features
            self._floors_model = self.model
            self.floors.restore(self.floors.samples)
            self.ground.interrupt()
        return self.floors

    def _with_memory(
        self, prediction: Prediction, cells: Cells, wide: Picture, view: View
    ) -> Prediction:
        assert prediction.floor is not None
        memory, reach = self._memory(), view.cells(*wide.shape)[1] / view.sight
        return prediction._replace(
            floor=memory.corrected(prediction.floor, cells, wide, reach),
            novelty=1.0 if prediction.novelty > 1 and memory.knows(cells) else prediction.novelty,
        )

    def _blank(self, captured: float, label: str, reason: str, view: View | None) -> Judgment:
        if not (view and self._about_to_fill):
            return self.judgment(captured, status=Status.BROKEN, label=label, reason=reason)
        return self.judgment(
            captured,
            label="blocked",
            confidence=FILLED_CONFIDENCE,
            reason="something plain fills the view",
            sectors=tuple(label_sectors(Finding.OBSTACLE, FILLED_CONFIDENCE, view)),
            warning=self._warning(),
        )

    def _view_of(self, picture: Picture) -> View:
        height, width = picture.shape[:2]
        key = (self.settings, self.mount, width, height)
        if self._view is None or self._view[0] != key:
            mount = self.mount or Mount()
            if mount.z < LEAST_HEIGHT:
                mount = replace(mount, z=ASSUMED_HEIGHT)
            self._view = key, View(self.settings, mount, width, height)
        return self._view[1]

    def _warning(self) -> str:
        if self.settings.hazards and self.mount and self.mount.z < LEAST_HEIGHT:
            return f"its mount has no height above the floor, so {ASSUMED_HEIGHT} m is assumed"
        return self.model.warning


def confidence_limit(novelty: float) -> float:
    far, just_off = UNFAMILIAR_CONFIDENCE
    return 1.0 if novelty <= 1 else far + (just_off - far) / novelty**2


def _is_about_to_fill(sectors: list[Sector]) -> bool:
    close = [
        sector.finding is Finding.OBSTACLE
        and sector.distance <= max(ABOUT_TO_FILL * sector.near, AT_THE_LENS)
        for sector in sectors
    ]
    return bool(close) and sum(close) >= len(close) / 3
