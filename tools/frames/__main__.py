"""Renders labelled frames into a folder, one file a world. Run again, it goes on where it was."""

import argparse
from pathlib import Path

from .worlds import render_world

# The name of each kind of world, and how many there are of it.
FIRST = ["world"] * 30 + ["fisheye"] * 14 + ["ledge", "ledge_fisheye"] * 5
# For training on failures: each round has every kind, and seeds that the first training never had.
ROUND = ["passage", "passage_fisheye"] * 3 + ["passage", "world", "fisheye"]
ROUND += ["ledge", "ledge_fisheye"] * 2
ROUND_SEEDS, HELD_OUT_SEEDS = 10_000, 9_000

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--photos", type=Path, required=True, help="photographs to use as textures")
parser.add_argument("--rooms", type=int, default=16, help="in each world")
parser.add_argument(
    "--rounds", type=int, help="instead, render held_out/ and this many rounds of passages"
)
options = parser.parse_args()
photos = sorted(options.photos.rglob("*.jpg"))
if options.rounds is None:
    sets = [(options.folder, FIRST, 0)]
else:
    sets = [(options.folder / "held_out", ROUND, HELD_OUT_SEEDS)]
    sets += [
        (options.folder / f"round{n}", ROUND, ROUND_SEEDS + 100 * n) for n in range(options.rounds)
    ]
for folder, kinds, first_seed in sets:
    folder.mkdir(parents=True, exist_ok=True)
    for seed, kind in enumerate(kinds, first_seed):
        if not (file := folder / f"{kind}{seed:03}.npz").exists():
            render_world(
                seed,
                options.rooms,
                photos,
                fisheye="fisheye" in kind,
                ledges="ledge" in kind,
                passages="passage" in kind,
            ).save(file)
            print(file, flush=True)
