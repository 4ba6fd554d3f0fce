"""The options and the last part of the report that every `system1 eval` of a judge has."""

import argparse
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..deliberation.text import shorten
from ..learning.confidence import Predictions
from ..learning.confidence_picture import confidence_picture
from ..vocabulary import InputError

MAX_NAMED = 20


def add_scoring_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--miss-rate",
        type=_share,
        default=0.03,
        metavar="SHARE",
        help="the share of hazards that sure judgments may miss (default: 0.03)",
    )
    parser.add_argument(
        "--picture", type=Path, metavar="FILE.svg", help="also save accuracy against confidence"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_rate_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rate", type=positive, metavar="HZ", help="rows a second, for a table without times"
    )


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"must be above 0 and below a million, not {text}")
    return float(text)


def print_score(
    options: argparse.Namespace, figures: dict[str, Any], lines: list[str], outcomes: Predictions
) -> None:
    """Prints `figures` with --json and `lines` without, each with what the confidence is worth."""
    may_propose = outcomes.hazard.any() and not outcomes.is_at_chance()
    proposal = outcomes.propose(options.miss_rate) if may_propose else None
    if options.picture:
        title = f"system1 eval {options.subject}"
        picture = confidence_picture(outcomes, title, proposal.threshold if proposal else None)
        _save(options.picture, picture)
    if options.json:
        confidence = {
            "bands": [band._asdict() for band in outcomes.bands()],
            "calibration_error": outcomes.calibration_error(),
            "proposal": {"miss_rate": options.miss_rate, **asdict(proposal)} if proposal else None,
        }
        print(json.dumps({**figures, **confidence}, indent=2))
        return
    print(*lines, "", "confidence  accuracy                    judgments", sep="\n")
    for band in outcomes.bands():
        bar = "#" * round(band.accuracy * 20)
        print(f"{band.confidence:10.2f}  {band.accuracy:4.2f} |{bar:20}| {band.judgments:9}")
    if outcomes.is_at_chance():
        print("\nOn this data it is not clearly better than chance, so no threshold is proposed.")
    elif proposal is None:
        print("\nThere is no hazard in this data, so no threshold can be proposed.")
    elif proposal.threshold is None:
        print(f"\nNo threshold misses at most {options.miss_rate:.1%} of the hazards.")
    else:
        print(
            f"\nTo miss at most {options.miss_rate:.1%} of the hazards, set confidence.sure to "
            f"{proposal.threshold:.2f}: {proposal.sure_share:.0%} of these judgments are that "
            f"sure, and they miss {proposal.sure_missed:.1%}."
        )


def _share(text: str) -> float:
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share < 1:
        raise argparse.ArgumentTypeError(f"must be a share such as 0.03 or 3%, not {text!r}")
    return share


def _save(file: Path, picture: str) -> None:
    if file.suffix.lower() != ".svg":
        raise InputError(f"{file}: the picture is an SVG, so its name must end in .svg")
    try:
        file.write_text(picture, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{file}: cannot be written: {error.strerror}") from None


def skipped_lines(skipped: list[str]) -> list[str]:
    if not skipped:
        return []
    more = ["  and more, which --json lists"] * (len(skipped) > MAX_NAMED)
    named = [f"  {shorten(each, 300)}" for each in skipped[:MAX_NAMED]]
    return [f"Files that were skipped: {len(skipped)}", *named, *more]
