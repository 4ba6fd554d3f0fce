"""Shows a second look's model the photos and the cases on which it is calibrated."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..deliberation.deciders.decider import CaseDecider, Inquiry, decide
from ..deliberation.deciders.second_look_decider import SecondLookDecider
from ..deliberation.planner.client import PlannerClient
from ..deliberation.planner.request import (
    MAX_DEADLINE,
    Choice,
    Look,
    PlannerAbsentError,
    Progress,
    Request,
)
from ..deliberation.second_look.cut_outs import cut_out
from ..deliberation.second_look.viewers import Viewer
from ..perception.camera.marks import marked_frame
from ..settings import Settings
from ..vocabulary import Case, InputError, MarkedFrame, Status
from .camera_scores import camera_judge
from .look_fitting import FOLDS, Example, fit_look
from .photos import find_photos, readable
from .planner_score import ScoredCase


class JudgedPhoto(NamedTuple):
    frame: MarkedFrame
    blocked: bool
    group: int
    hazard_chance: float


def judged_photos(places: Sequence[Path], most: int = 100) -> list[JudgedPhoto]:
    """At most so many of each place, evenly spread. A single place is held out in blocks."""
    judge, found = camera_judge(), []
    for number, place in enumerate(places):
        photos = find_photos(place)
        if strange := {photo.label for photo in photos} - {"free", "blocked", "drop"}:
            raise InputError(f"{place}: the folders must be free and blocked, not {min(strange)}")
        for label in sorted({photo.label for photo in photos}):
            alike = [photo for photo in photos if photo.label == label]
            count = len(alike) if len(photos) <= most else min(len(alike), max(most // 2, 1))
            chosen = [alike[index * len(alike) // count] for index in range(count)]
            for index, (_, picture) in enumerate(readable(chosen, [])):
                judge.forget()
                said = judge.judge_picture(picture, 0.0)
                if said.status is not Status.OK or judge.looked_at is None:
                    continue  # no look is ever asked about a dark or blank picture
                chance = 1 - said.confidence if said.label == "free" else said.confidence
                frame = marked_frame(picture, said.sectors, judge.looked_at[2])
                group = number if len(places) > 1 else index * FOLDS // count
                found.append(JudgedPhoto(frame, label != "free", group, chance))
    return found


async def floor_examples(viewer: Viewer, photos: Sequence[JudgedPhoto]) -> list[Example]:
    return [
        Example(await viewer.features(cut_out(frame, Look.FLOOR)), blocked, group, chance)
        for frame, blocked, group, chance in photos
    ]


async def side_examples(viewer: Viewer, cases: Sequence[ScoredCase]) -> list[Example]:
    """A side is blocked if going round there did not get the robot past."""
    return [
        Example(
            await viewer.features(cut_out(MarkedFrame(one.background.frame), side)),
            f"go_round_{side}" not in one.right,
            number,
        )
        for number, one in enumerate(cases)
        for side in (Look.LEFT, Look.RIGHT)
    ]


async def answers_by_looking(cases: Sequence[ScoredCase], examples: Sequence[Example]) -> list[str]:
    """What the second look, and else the fallback, answers in each case. The weights for a case
    are fitted on `side_examples` of other cases only."""
    settings = Settings.from_dict({"sensors": {"camera": {"type": "external"}}})
    fitted = [
        fit_look([e for e in examples if e.group % FOLDS != fold]).weights for fold in range(FOLDS)
    ]

    async def answer(number: int, one: ScoredCase) -> str:
        async def look(request: Request, _: Progress) -> Choice:
            if not (weights := fitted[number % FOLDS]):
                raise PlannerAbsentError("it shows no skill")
            seen = examples[2 * number + (request.look is Look.RIGHT)]
            return Choice("yes", evidence=weights.evidence(seen.features))

        async def frame_of(_: Case) -> MarkedFrame:
            return MarkedFrame(one.background.frame)

        deciders: list[CaseDecider] = [
            SecondLookDecider(PlannerClient(look, 0), frame_of, settings),
        ]
        return (await decide(deciders, Inquiry(one.case, MAX_DEADLINE, lambda _: None))).answer

    return [await answer(number, one) for number, one in enumerate(cases)]
