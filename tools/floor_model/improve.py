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
from tools.frames.stored import Frames

from ..sector_scores import score_sectors
from .export import export
from .exported import extract_backbone, read_head
from .head import BATCH, Head, chances, fit_head, predict_ends
from .material import TrainingData
from .outcomes import outcome, score_worlds

# Of what a round trains on. Ordinary frames keep the chances honest. Drops have a share of their
# own, or the model learns from all the shadows and rugs to take an edge for one.
SHARES = {"held": 0.07, "went on": 0.04, "drop": 0.06, "photo": 0.22, "ordinary": 0.61}
RATE = 1e-3
# The rounds pay for fewer needless stops with more drops called free. A last pass wins those back.
LAST_SHARES = {"held": 0.10, "went on": 0.04, "drop": 0.14, "photo": 0.22, "ordinary": 0.50}
LAST_STEPS, LAST_RATE, LAST_DROP_COST = 800, 6e-4, 2.0
# The share of the weights from before that pass. The mean has fewer needless stops.
KEPT = 0.35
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


def mixed(
    kinds: Mapping[str, Sequence[Picture]], count: int, shares: Mapping[str, float] = SHARES
) -> list[Picture]:
    """Each kind with its share. None of it comes twice before all of it has come once."""
    random = np.random.default_rng(count)
    return [
        kinds[kind][at]
        for kind, share in shares.items()
        if kinds[kind]
        for at in np.resize(random.permutation(len(kinds[kind])), round(share * count)).tolist()
    ]


def blend(head: Head, other: Head, share: float) -> None:
    """Moves the weights of `head` that `share` of the way to those of the `other`."""
    for own, theirs in zip(head.state_dict().values(), other.state_dict().values(), strict=True):
        if own.is_floating_point():
            own.lerp_(theirs, share)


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
    before, examples = deepcopy(head), mixed(kinds, LAST_STEPS * BATCH, LAST_SHARES)
    fit_head(examples, LAST_STEPS, head, LAST_RATE, keep, LAST_DROP_COST)
    blend(head, before, KEPT)
    export(material, head, kinds["ordinary"], out)


def report(model: Path, worlds: Sequence[Path]) -> None:
    """Sectors are scored too: a model can stop for more drops and yet see less of their edges."""
    pinhole = (Frames.load(world) for world in worlds if "fisheye" not in world.stem)
    tallies = {
        "frames": score_worlds(worlds, str(model)),
        "sectors": score_sectors(pinhole, str(model)),
    }
    for unit, tally in tallies.items():
        for truth, said in sorted(tally.items()):
            shares = ", ".join(f"{word} {said[word] / said.total():.1%}" for word in sorted(said))
            print(f"{model}: {said.total()} held-out {unit} of {truth}: {shares}")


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
        report(model, sorted(options.frames.glob("held_out/*.npz")))
