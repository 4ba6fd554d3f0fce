"""Joins several models into one, with weights that are fitted to data that none was trained on.

DATA is a folder of photos for a camera's models, and a table for models of features. The word
`shipped` names the camera's own model.

examples: system1 train ensemble new_photos --models shipped my_model --out both
          system1 train ensemble tuesday.csv --models sonars wheels --out both
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from ..learning.ensemble_training import Example, train_ensemble
from ..learning.examples import examples_from
from ..learning.model_folder import new_model_folder
from ..learning.photos import find_photos, readable
from ..learning.provenance import fingerprint, record_training, trained_on
from ..learning.table import read_table
from ..perception.camera.shipped import shipped_model
from ..perception.models.ensemble import load_model
from ..perception.models.model import Model
from ..vocabulary import InputError
from .scoring import skipped_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA")
    add("--models", nargs="+", required=True, metavar="DIR", help="the members' folders")
    add("--out", type=Path, default=Path("ensemble"), help="its folder (default: %(default)s)")
    add("--replace", action="store_true", help="replace the model that is there")
    add("--label", default="", metavar="COLUMN", help="a table's column of labels")
    add("--allow-code", action="store_true", help="run the members' `preprocess` Python")
    add("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    folders = [shipped_model() if name == "shipped" else name for name in options.models]
    models = [Model(folder, allow_code=options.allow_code) for folder in folders]
    if len({model.manifest.picture is None for model in models}) > 1:
        raise InputError("the models must all take pictures, or all take features")
    folder, skipped = options.out.expanduser(), list[str]()
    if any(folder.resolve() == model.folder.resolve() for model in models):
        raise InputError(f"{folder} is one of the members; name a new folder with --out")
    with new_model_folder(folder, options.replace) as scratch:
        examples, files = _held_out(options, models, skipped)
        trained = train_ensemble(models, examples, scratch)
        record_training(scratch, files)
        load_model(scratch, allow_code=options.allow_code)  # what the robot would refuse
    if options.json:
        print(json.dumps({"model": str(folder), **asdict(trained), "skipped": skipped}, indent=2))
        return 0
    print(f"{trained.examples} examples were used.", *skipped_lines(skipped), "", sep="\n")
    print("weight  balanced accuracy")
    for name, weight, score in zip(options.models, trained.weights, trained.members, strict=True):
        print(f"{weight:6.2f}{score:19.3f}  {name}")
    print(f"{trained.whole:25.3f}  together, held out in consecutive blocks\n")
    if trained.whole <= max(trained.members):
        print("It is no better than its best member, which alone would be faster.")
    print(f"The ensemble is in {folder}. Name it as the sensor's `model`.")
    return 0


def _held_out(
    options: argparse.Namespace, models: list[Model], skipped: list[str]
) -> tuple[Iterable[Example], list[Path]]:
    data, known = options.data.expanduser(), set().union(*(trained_on(m.folder) for m in models))
    if models[0].manifest.picture:
        photos = find_photos(data)
        new = [photo for photo in photos if fingerprint(photo.file) not in known]
        skipped += [f"{p.file}: a member was trained on it" for p in sorted({*photos} - {*new})]
        examples = ((picture, photo.label) for photo, picture in readable(new, skipped))
        return examples, [photo.file for photo in new]
    table = examples_from(read_table(data), options.label)
    if fingerprint(data) in known:
        raise InputError(f"{data}: a member was trained on it, so record another for the weights")
    names = {name for m in models if m.manifest.features for name in m.manifest.features.names}
    return table.for_model(sorted(names)), [data]
