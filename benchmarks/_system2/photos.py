"""How many of System 1's errors on unseen real photos a second look removes."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from system1_agent.deliberation.deciders.second_look_decider import joined
from system1_agent.deliberation.second_look.viewers import Viewer
from system1_agent.learning.look_examples import JudgedPhoto, floor_examples, judged_photos
from system1_agent.learning.look_fitting import fit_look
from system1_agent.learning.photos import find_places


class PhotoScore(NamedTuple):
    photos: int
    calibrated_on: int
    auc: float
    looks: int
    errors_before: int
    errors: int


def unseen_photos(data: Path) -> list[JudgedPhoto]:
    """Those of which System 1 is least sure come first."""
    photos = judged_photos(find_places(data / "camera/unseen"), 10_000)
    return sorted(photos, key=lambda photo: abs(photo.hazard_chance - 0.5))


def training_photos(data: Path, each: int) -> list[JudgedPhoto]:
    return judged_photos(find_places(data / "camera/train"), each)


async def score_photos(
    viewer: Viewer, training: list[JudgedPhoto], unseen: list[JudgedPhoto], looks: int
) -> PhotoScore:
    weights, auc = fit_look(await floor_examples(viewer, training))
    chances = [photo.hazard_chance for photo in unseen]
    after = list(chances)
    for number, example in enumerate(await floor_examples(viewer, unseen[: looks * bool(weights)])):
        assert weights
        after[number] = joined(example.hazard_chance, weights.evidence(example.features))

    def errors(said: list[float]) -> int:
        return sum((c > 0.5) != photo.blocked for c, photo in zip(said, unseen, strict=True))

    made = looks * bool(weights)
    return PhotoScore(len(unseen), len(training), auc, made, errors(chances), errors(after))
