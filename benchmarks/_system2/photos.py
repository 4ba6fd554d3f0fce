"""What a second look does on real photos of places that no model was fitted on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from system1_agent.deliberation.deciders.second_look_decider import joined
from system1_agent.deliberation.second_look.calibration import Weights
from system1_agent.deliberation.second_look.cut_outs import in_question
from system1_agent.deliberation.second_look.viewers import Viewer
from system1_agent.learning.camera_scores import SURE
from system1_agent.learning.look_examples import JudgedPhoto, floor_examples


class PhotoScore(NamedTuple):
    looks: int
    errors: int
    missed: int  # of the errors, the blocked photos


async def score_photos(
    viewer: Viewer, weights: Weights | None, photos: Sequence[JudgedPhoto], share: float
) -> PhotoScore:
    """It looks at that share of the photos, those of which the camera's model is least sure."""
    photos = sorted(photos, key=lambda photo: abs(photo.hazard_chance - 0.5))
    chances, looks = [photo.hazard_chance for photo in photos], 0
    if weights:
        looks = int(share * len(photos))
        for number, example in enumerate(await floor_examples(viewer, photos[:looks])):
            chances[number] = joined(example.hazard_chance, weights.evidence(example.features))
    wrong = [p.blocked for p, c in zip(photos, chances, strict=True) if (c > 0.5) != p.blocked]
    return PhotoScore(looks, len(wrong), sum(wrong))


async def released(viewer: Viewer, weights: Weights, photos: Sequence[JudgedPhoto]) -> list[str]:
    """Of the free and of the blocked photos with a doubt on the path, those that it releases."""
    doubts = [
        photo._replace(hazard_chance=chance)
        for photo in photos
        if (marks := in_question(photo.frame))
        and (chance := max(mark.hazard_chance for mark in marks)) < SURE
    ]
    is_released: dict[bool, list[bool]] = {False: [], True: []}  # by whether it is blocked
    for each in await floor_examples(viewer, doubts):
        free = 1 - joined(each.hazard_chance, weights.evidence(each.features))
        is_released[each.blocked].append(free >= SURE)
    return [f"{sum(alike)} of {len(alike)}" for alike in is_released.values()]
