"""Fits a classifier to your photos, in a sub-folder for each label, such as free/ and blocked/.

Name the photos in the order they were taken: near copies are then held out together.

example: system1 train camera photos --out my_model
"""

import argparse
import json
from pathlib import Path

from ..learning.camera_scores import HEADINGS, LEGEND, table_row
from ..learning.camera_training import train_camera
from ..learning.model_folder import new_model_folder
from ..perception.camera.sectors import is_about_driving
from ..perception.models.model import Model
from .scoring import skipped_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, help="the model's folder (default: DIR_model)")
    parser.add_argument("--replace", action="store_true", help="replace the model that is there")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    photos = options.folder.expanduser()
    folder = (options.out or Path(f"{photos.resolve().name}_model")).expanduser()
    with new_model_folder(folder, options.replace) as scratch:
        trained = train_camera(photos, scratch)
        Model(scratch)  # what the robot would refuse is never saved
    figures = trained.held_out.figures()
    if options.json:
        told = {"model": str(folder), "photos": trained.photos, "skipped": trained.skipped}
        print(json.dumps({**told, **figures}, indent=2))
        return 0
    more = "" if is_about_driving(list(trained.photos)) else ", with `hazards: false`"
    print(
        "Photos: " + ", ".join(f"{count} {label}" for label, count in trained.photos.items()),
        *skipped_lines(trained.skipped),
        "",
        HEADINGS,
        table_row(figures, "held out in consecutive blocks"),
        "",
        LEGEND,
        f"The model is in {folder}. Name it as the camera's `model`{more}.",
        sep="\n",
    )
    return 0
