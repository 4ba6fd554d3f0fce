"""Trains a camera model further, round by round, on the frames that it gets wrong.

Run again, it goes on where it was.
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch

from system1_agent.perception.camera.images import Picture
from system1_agent.perception.camera.sectors import floor_sectors
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.perception.camera.view import View
from system1_agent.perception.models.manifest import MODEL_FILE
from system1_agent.vocabulary import Mount

from .export import export
from .exported import extract_backbone, read_head
from .head import BATCH, Head, chances, fit_head, predict_ends
from .material import TrainingData
from .outcomes import outcome, score_worlds

# Of what a round trains on. Ordinary frames keep the chances honest. Drops have a share of their
# own, or the model learns from all the shadows and rugs to take an edge for one.
SHARES = {"held": 0.07, "went on": 0.04, "drop": 0.06, "photo": 0.22, "ordinary": 0.61}
RATE = 1e-3
# A variation has lost its own mount and lens, so distances are those of the usual ones.
_VIEW = View(CameraSettings(type="camera", topic="frames"), Mount(z=0.12, pitch=0.25), 320, 240)


def sort_frames(head: Head, examples: Sequence[Picture], into: Mapping[str, list[Picture]]) -> None:
    """By whether the robot would wrongly be held at them, or would wrongly go on."""
    for example, floor in zip(examples, chances(predict_ends(head, examples)).numpy(), strict=True):
        result = outcome(floor_sectors(floor, _VIEW), example["surfaces"][0], _VIEW)
        into["ordinary"].append(example)
        if result.way == "drop":
            into["drop"].append(example)
        if result.is_wrongly_held:
            into["held"].append(example)
        if result.wrongly_goes_on:
            into["went on"].append(example)


def mixed(kinds: Mapping[str, Sequence[Picture]], count: int) -> list[Picture]:
    """Each kind with its share. None of it comes twice before all of it has come once."""
    random = np.random.default_rng(count)
    return [
        kinds[kind][at]
        for kind, share in SHARES.items()
        if kinds[kind]
        for at in np.resize(random.permutation(len(kinds[kind])), round(share * count)).tolist()
    ]


def improve(photos: Path, frames: Path, work: Path, known: Path, steps: int, out: Path) -> None:
    rounds = sorted(frames.glob("round*"))
    material = TrainingData(photos, rounds[0], work)
    work.mkdir(parents=True, exist_ok=True)
    extract_backbone(known / MODEL_FILE, material.backbone)
    material.prepare_photos()
    kinds: dict[str, list[Picture]] = {kind: [] for kind in SHARES}
    kinds["photo"] = material.varied(material.places) + material.second_round()
    kinds["photo"] += 3 * [each for at in material.places for each in material.at_two_pitches(at)]
    worlds = sorted(rounds[0].glob("*.npz"))
    first = [each for world in worlds for each in material.variations(world, 0)]
    head = read_head(known / MODEL_FILE, mixed({**kinds, "ordinary": first}, 14 * BATCH))
    # The photos' outlines are rough. Learning them anew cost much of the score on unseen places.
    keep = deepcopy(head)
    for number, folder in enumerate(rounds):
        # The earlier worlds come again in new variations, which the head has not seen either.
        worlds = [world for each in rounds[: number + 1] for world in sorted(each.glob("*.npz"))]
        fresh = [each for world in worlds for each in material.variations(world, number)]
        sort_frames(head, fresh, kinds)
        print(folder.name, {kind: len(each) for kind, each in kinds.items()}, flush=True)
        if not (weights := work / f"{folder.name}.pt").exists():
            length = steps * (number + 1)  # there are more worlds to learn from each time
            fit_head(mixed(kinds, length * BATCH), length, head, RATE, keep)
            torch.save(head.state_dict(), weights)
        head.load_state_dict(torch.load(weights))
    export(material, head, kinds["ordinary"], out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("photos", type=Path, help="a folder of places, each with free/ and blocked/")
    add("frames", type=Path, help="what tools.frames made with --rounds")
    add("--model", type=Path, default=shipped_model(), help="to begin from (default: the shipped)")
    add("--steps", type=int, default=1000, help="of the first round (default 1000)")
    add("--work", type=Path, required=True, help="for the stored features")
    add("--out", type=Path, required=True, help="the new model's folder")
    options = parser.parse_args()
    if options.out.resolve() == options.model.resolve():
        parser.error("--out must not be the model to begin from, with which it is compared")
    if not any(options.frames.glob("round*/*.npz")):
        parser.error(f"{options.frames} holds no rounds: make them with tools.frames --rounds")
    improve(options.photos, options.frames, options.work, options.model, options.steps, options.out)
    for model in (options.model, options.out):
        tally = score_worlds(sorted(options.frames.glob("held_out/*.npz")), str(model))
        for way, effects in sorted(tally.items()):
            shares = ", ".join(
                f"{e} {effects[e] / effects.total():.1%}" for e in ("stop", "slow", "go")
            )
            print(f"{model}: {effects.total()} held-out frames of {way}: {shares}")
