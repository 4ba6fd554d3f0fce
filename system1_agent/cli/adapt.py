"""Fits the camera's model to a place, from its stored floors or from traces or bags of driving.

It needs no labels: floor that the robot drove over was free. The new model is saved only if it is
better, holds up on the last part of the driving, and still finds low objects and drops. If not, the
exit status is 1.

example: system1 adapt ~/.ros/system1_agent/domain_0/floors/camera --out home_model
         system1 adapt my_bag --config robot.yaml --out home_model
"""

from __future__ import annotations

import argparse
import json
import shlex
import sys
from dataclasses import asdict
from pathlib import Path

from ..learning.adapting.dataset import Dataset
from ..learning.adapting.fine_tuning import fine_tune
from ..learning.adapting.trial import Adaptation, TrialScores
from ..learning.model_folder import new_model_folder
from ..recording.floor_files import FOLDER
from ..recording.floor_store import FloorStore
from ..recording.replay.opening import open_drive
from ..settings import load_settings
from ..vocabulary import InputError

LABELLED = {
    "driven_over": "show floor that it then drove over",
    "upright": "also show something that stands on it",
}
LEFT_OUT = {
    "blank": "are dark, blown out or covered",
    "unreadable": "cannot be decoded",
    "no_mount": "come from a camera whose mount was not known",
}
MARKS = {
    "floor_refused": "later in the drive: frames with floor doubted or refused",
    "earlier_floor_refused": "the same in the part that it learnt from",
    "hazards_missed": "later in the drive: hazards missed",
    "low_objects_found": "rendered rooms: low objects found",
    "drops_found": "rendered rooms: drops found",
    "low_objects_found_here": "staged on this floor: low objects found",
    "drops_found_here": "staged on this floor: drops found",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("drives", type=Path, nargs="+", metavar="FLOORS_TRACE_OR_BAG")
    add("--config", type=Path, help="the robot file: a bag needs one, and a trace has its own")
    add("--camera", default="", help="the sensor's name, if there are several cameras")
    add("--out", type=Path, default=Path("adapted_model"), help="default: %(default)s")
    add("--replace", action="store_true", help="replace the model that is there")
    add("--against", default="", metavar="DIR", help="the model to beat (default: the drive's)")
    add("--namespace", default="", help="of the robot in a bag")
    add("--commands", default="", metavar="TOPIC", help="of the commands in a bag")
    add("--odometry", default="", metavar="TOPIC", help="of the odometry in a bag")
    add("--json", action="store_true", help="print JSON")


class _NotOfferedError(Exception):
    """Leaves the model's folder as it was."""


def run(options: argparse.Namespace) -> int:
    folder, progress = options.out.expanduser().absolute(), _Progress()
    settings = load_settings(options.config) if options.config else None
    topics = {key: getattr(options, key) for key in ("namespace", "commands", "odometry")}
    dataset = Dataset(options.camera)
    try:
        with new_model_folder(folder, options.replace) as scratch:
            for path in options.drives:
                place = path.expanduser().absolute()
                if (store := FloorStore(place.parent.parent, place.name)).files():
                    dataset.read_floors(store)
                    continue
                if place.name == FOLDER and (cameras := sorted(place.glob("*/"))):
                    raise InputError(f"name one camera's folder of floors, such as {cameras[0]}")
                with open_drive(path, settings, judges_frames=False, **topics) as drive:
                    dataset.read(drive, settings or drive.settings, progress)
            dataset.model_in_use = options.against or dataset.model_in_use
            adaptation = fine_tune(dataset, scratch, progress)
            if adaptation.objections:
                raise _NotOfferedError
    except _NotOfferedError:
        pass
    show = _as_json if options.json else _as_text
    print(show(dataset, adaptation, folder))
    return int(bool(adaptation.objections))


class _Progress:
    def __init__(self) -> None:
        self._said: tuple[str, int] | None = None

    def __call__(self, doing: str, share: float) -> None:
        if self._said != (now := (doing, min(int(share * 4), 3))):
            self._said = now
            print(f"{doing}: {share:.0%}", file=sys.stderr, flush=True)


def _as_json(dataset: Dataset, adaptation: Adaptation, folder: Path) -> str:
    result = {
        "model": None if adaptation.objections else str(folder),
        "camera": dataset.camera,
        "metres": round(dataset.metres, 1),
        "frames": dataset.frames,
        "labelled": {key: dataset.labelled[key] for key in LABELLED},
        "left_out": {key: dataset.left_out[key] for key in LEFT_OUT},
        "before": asdict(adaptation.before),
        "after": asdict(adaptation.after),
        "tested_frames": adaptation.tested_frames,
        "refused_at_most": adaptation.refused_at_most,
        "objections": adaptation.objections,
        "notes": dataset.notes,
    }
    return json.dumps(result, indent=2)


def _as_text(dataset: Dataset, adaptation: Adaptation, folder: Path) -> str:
    lines = [f"There are {dataset.frames} frames. Of those used,"]
    lines += [f"{dataset.labelled[key]:6} {words}" for key, words in LABELLED.items()]
    if dataset.left_out:
        lines.append("Left out:")
        lines += [f"{count:6} {LEFT_OUT[key]}" for key, count in dataset.left_out.most_common()]
    lines += ["", "before   after"]
    for key, words in MARKS.items():
        lines.append(f"{_share(adaptation.before, key)}  {_share(adaptation.after, key)}  {words}")
    lines += [
        "",
        f"The test has only {adaptation.tested_frames} frames of floor, so up to "
        f"{adaptation.refused_at_most:.0%} of such frames may still be refused.",
        "It says nothing of floor that the robot did not cross in the last fifth of the drive,",
        "such as a rug at which it stopped.",
    ]
    lines += ["", *(f"Note: {note}." for note in dataset.notes)]
    if adaptation.objections:
        return "\n".join([*lines, f"No model is offered: {'; '.join(adaptation.objections)}."])
    swap = f"  ros2 param set /camera_judge sensors.{dataset.camera}.model"
    return "\n".join(
        [
            *lines,
            f"The model is in {folder}. To use it now, and to go back:",
            f"{swap} {shlex.quote(str(folder))}",
            f"{swap} {shlex.quote(dataset.model_in_use)}",
            "To keep it, name it as the camera's `model` in the robot file.",
        ]
    )


def _share(marks: TrialScores, key: str) -> str:
    share = getattr(marks, key)
    return f"{'-':>6}" if share is None else f"{share:6.1%}"
