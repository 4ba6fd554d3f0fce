"""Trains the shipped camera model. Run again, it goes on where it was."""

import argparse
from pathlib import Path

import torch

from tools.frames.stored import Frames

from ..sector_scores import score_sectors
from .comparison import compare
from .export import export
from .head import Head, fit_head
from .material import TrainingData

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("photos", type=Path, help="a folder of places, each with free/ and blocked/")
parser.add_argument("frames", type=Path, help="what tools.frames made")
parser.add_argument("--work", type=Path, required=True, help="for 11 GB of stored features")
parser.add_argument("--out", type=Path, required=True, help="the model's folder")
parser.add_argument(
    "--compare", action="store_true", help="also score four other ways to get the label"
)
options = parser.parse_args()

material = TrainingData(options.photos, options.frames, options.work)
material.prepare_photos()
material.prepare_worlds()
first = material.rendered() + material.varied(material.places)
head = None
second = first + 2 * material.second_round()
for examples, steps in ((first, 8000), (second, 5000), (second[::2] + 3 * material.ledges(), 3500)):
    if not (weights := options.work / f"head{steps}.pt").exists():
        torch.save(fit_head(examples, steps, head).state_dict(), weights)
    head = Head().eval()
    head.load_state_dict(torch.load(weights))
assert head
export(material, head, material.rendered(), options.out)
for truth, said in score_sectors(map(Frames.load, material.held_out), str(options.out)).items():
    shares = ", ".join(f"{word} {count / said.total():.1%}" for word, count in said.most_common())
    print(f"{said.total()} held-out sectors of {truth}: {shares}")
for row in compare(material) if options.compare else ():
    print(row, flush=True)
