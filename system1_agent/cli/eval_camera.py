"""Scores a camera's model on folders of photos. Each has a sub-folder for each label, such as
free/ and blocked/, or gathers several folders that do.

example: system1 eval camera kitchen hall --model my_model
"""

import argparse
from pathlib import Path
from statistics import mean, median

from ..learning.camera_scores import (
    HEADINGS,
    LEGEND,
    LabelScore,
    camera_judge,
    score_photos,
    table_row,
)
from ..learning.photos import find_places
from .scoring import add_scoring_arguments, print_score, skipped_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--model", default="", metavar="DIR", help="(default: the shipped one)")
    parser.add_argument("--allow-code", action="store_true", help="run its `preprocess` Python")
    add_scoring_arguments(parser)


def run(options: argparse.Namespace) -> int:
    judge, skipped = camera_judge(options.model, allow_code=options.allow_code), list[str]()
    labels = judge.model.manifest.labels
    places = [place for folder in options.folders for place in find_places(folder, labels)]
    scores = {str(place): score_photos(judge, place, skipped) for place in places}
    folders = {name: {**s.figures(), "ms_per_frame": ms} for name, (s, ms) in scores.items()}
    pooled = LabelScore.pooled(score for score, _ in scores.values())
    overall = {
        **pooled.figures(),
        "balanced_accuracy": mean(each["balanced_accuracy"] for each in folders.values()),
        "ms_per_frame": median(ms for _, ms in scores.values()),
    }
    lines = [HEADINGS, *(table_row(figures, name) for name, figures in folders.items())]
    if len(folders) > 1:
        lines.append(table_row(overall, "all; the accuracy is the mean of the folders"))
    lines += [
        "",
        LEGEND,
        f"A frame takes {overall['ms_per_frame']:.1f} ms.",
        *skipped_lines(skipped),
    ]
    print_score(
        options, {"folders": folders, **overall, "skipped": skipped}, lines, pooled.outcomes
    )
    return 0
