"""Scores a camera's model on folders of photos. Each has a sub-folder for each label, such as
free/ and blocked/, or gathers several folders that do.

example: system1 eval camera kitchen hall --model my_model
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any

from ..learning.camera_scores import (
    HEADINGS,
    LEGEND,
    PATH,
    PhotoScores,
    camera_judge,
    score_photos,
    table_row,
)
from ..learning.photos import find_places
from ..perception.camera.floor_memory import MAX_SAMPLES
from ..perception.camera.judge import CameraJudge
from ..vocabulary import InputError
from .scoring import add_scoring_arguments, print_score, skipped_lines

EFFECTS = {
    "free_stopped": "stop at {:.0%} of the free photos",
    "free_slowed": "slow down at {:.0%} of the free photos",
    "blocked_passed": "neither stop nor slow down at {:.0%} of the other photos",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR")
    add("--model", default="", metavar="DIR", help="(default: the shipped one)")
    add("--allow-code", action="store_true", help="run its `preprocess` Python")
    add(
        "--driven",
        type=int,
        default=0,
        metavar="N",
        help="remember each folder's first N free photos as floor, and score the others",
    )
    add_scoring_arguments(parser)


def run(options: argparse.Namespace) -> int:
    if not 0 <= options.driven <= MAX_SAMPLES:
        raise InputError(f"--driven goes from 0 to {MAX_SAMPLES}")
    judge, skipped = camera_judge(options.model, allow_code=options.allow_code), list[str]()
    labels = judge.model.manifest.labels
    places = [place for folder in options.folders for place in find_places(folder, labels)]
    scores = {str(place): score_photos(judge, place, skipped, options.driven) for place in places}
    folders = {name: score.figures() for name, score in scores.items()}
    overall = _overall(list(scores.values()))
    members = {name: _alone(judge, name, places, options) for name in judge.model.manifest.members}
    lines = [HEADINGS, *(table_row(figures, name) for name, figures in folders.items())]
    if len(folders) > 1:
        lines.append(table_row(overall, "all; the accuracy is the mean of the folders"))
    lines += [table_row(figures, f"{name} alone") for name, figures in members.items()]
    lines += ["", LEGEND, f"A frame takes {overall['ms_per_frame']:.1f} ms."]
    if judge.settings.hazards:
        lines.append(f"The robot drives by sectors, not by this label. Within {PATH} m it would")
        lines += [f"  {w.format(overall[k])}" for k, w in EFFECTS.items() if overall[k] is not None]
    if seen := overall["trained_on"]:
        lines.append(f"Warning: the model was trained on {seen} of these, so it scores too well.")
    figures = {"folders": folders, **overall, "members": members, "skipped": skipped}
    outcomes = PhotoScores.pooled(scores.values()).labels.outcomes
    print_score(options, figures, [*lines, *skipped_lines(skipped)], outcomes)
    return 0


def _overall(scores: list[PhotoScores]) -> dict[str, Any]:
    accuracy = mean(each.labels.figures()["balanced_accuracy"] for each in scores)
    return {**PhotoScores.pooled(scores).figures(), "balanced_accuracy": accuracy}


def _alone(
    whole: CameraJudge, member: str, places: list[Path], options: argparse.Namespace
) -> dict[str, Any]:
    judge = camera_judge(str(whole.model.folder / member), allow_code=options.allow_code)
    driven = options.driven if judge.model.manifest.output.cells else 0
    return _overall([score_photos(judge, place, [], driven) for place in places])
