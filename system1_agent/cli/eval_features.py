"""Scores a model of features on a table with a column of labels, and an ensemble's members too.

example: system1 eval features wednesday.csv --model steering
"""

import argparse
from pathlib import Path

from ..learning.camera_scores import LabelScore
from ..learning.examples import Examples, examples_from
from ..learning.provenance import fingerprint, trained_on
from ..learning.table import read_table
from ..perception.models.ensemble import Ensemble, load_model
from ..perception.models.model import Model
from ..settings.fields import suggestion
from ..vocabulary import InputError
from .scoring import add_scoring_arguments, print_score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.csv")
    parser.add_argument("--model", required=True, metavar="DIR")
    parser.add_argument("--label", default="", metavar="COLUMN", help="the column of labels")
    parser.add_argument("--allow-code", action="store_true", help="run its `preprocess` Python")
    add_scoring_arguments(parser)


def run(options: argparse.Namespace) -> int:
    model = load_model(options.model, allow_code=options.allow_code)
    examples = examples_from(read_table(options.file), options.label)
    score = _score(model, examples)
    members = {
        member.folder.name: _score(member, examples).figures()["balanced_accuracy"]
        for member in (model.members if isinstance(model, Ensemble) else ())
    }
    accuracy = score.figures()["balanced_accuracy"]
    is_known = fingerprint(options.file) in trained_on(model.folder)
    lines = [f"{len(examples.rows)} rows have a balanced accuracy of {accuracy:.3f}."]
    lines += [f"  {each:.3f} with {name} alone" for name, each in members.items()]
    lines += ["Warning: the model was trained on this table, so the score is too good."] * is_known
    figures = {"rows": len(examples.rows), "balanced_accuracy": accuracy, "members": members}
    print_score(options, {**figures, "trained_on": is_known}, lines, score.outcomes)
    return 0


def _score(model: Model, examples: Examples) -> LabelScore:
    manifest = model.manifest
    if manifest.features is None:
        raise InputError(f"model {model.folder}: it takes a camera's pictures, not features")
    known = {label.casefold(): label for label in manifest.labels}
    for label in examples.labels:
        if label.casefold() not in known:
            raise InputError(f"the model has no label {label}{suggestion(label, manifest.labels)}")
    rows = [
        (known[label.casefold()], *manifest.choose(model.classify(values).tolist())[:2])
        for values, label in examples.for_model(manifest.features.names)
    ]
    return LabelScore(*zip(*rows, strict=True))
