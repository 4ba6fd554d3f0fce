"""Fits a decision tree to a table, and prints it as rules.

The table has a column of labels and columns of numbers, and its rows are in time order.

example: system1 train features ring24.csv --out steering
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from ..learning.examples import examples_from
from ..learning.features_training import MAX_DEPTH, train_features
from ..learning.model_folder import new_model_folder
from ..learning.provenance import record_training
from ..learning.table import read_table
from ..perception.features.explained_model import ExplainedModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.csv")
    parser.add_argument("--out", type=Path, help="the model's folder (default: FILE_model)")
    parser.add_argument("--replace", action="store_true", help="replace the model that is there")
    parser.add_argument("--label", default="", metavar="COLUMN", help="the column of labels")
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="COLUMN",
        help="no feature; may be repeated",
    )
    parser.add_argument(
        "--max-depth",
        type=int,
        choices=range(1, 13),
        default=MAX_DEPTH,
        metavar="N",
        help=f"conditions in a rule, from 1 to 12 (default: {MAX_DEPTH})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    examples = examples_from(read_table(options.file), options.label, options.ignore)
    folder = (options.out or Path(f"{options.file.stem}_model")).expanduser()
    with new_model_folder(folder, options.replace) as scratch:
        trained = train_features(examples, options.max_depth)
        trained.save(scratch)
        record_training(scratch, [options.file])
        ExplainedModel(str(scratch), "cpu")  # what the robot would refuse is never saved
    score, notes = trained.held_out, list(examples.notes)
    if trained.fitted_rows < len(examples.rows):
        notes.append(f"It was fitted on {trained.fitted_rows} evenly spaced rows.")
    if score.accuracy <= score.commonest_label:
        notes.append("It does no better than always giving the commonest label.")
    rules = [str(rule) for rule in sorted(trained.rules, key=lambda rule: -rule.rows)]
    if options.json:
        about = {"rows": len(examples.rows), "features": examples.features}
        result = {**about, "labels": examples.labels, **asdict(score), "rules": rules}
        print(json.dumps({"model": str(folder), **result, "notes": notes}, indent=2))
        return 0
    print(
        f"{len(examples.rows)} rows; labels: {', '.join(examples.labels)}",
        f"Features: {', '.join(examples.features)}",
        *notes,
        "",
        *rules,
        "",
        f"On rows held out in {len(score.blocks)} consecutive blocks:",
        f"  accuracy {score.accuracy:.3f} ({', '.join(f'{each:.3f}' for each in score.blocks)})",
        f"  balanced accuracy {score.balanced_accuracy:.3f}",
        f"  always giving the commonest label {score.commonest_label:.3f}",
        f"  mean gap between confidence and accuracy {score.calibration_error:.3f}",
        f"The model is in {folder}.",
        sep="\n",
    )
    return 0
