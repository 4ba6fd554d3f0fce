"""Renders labelled frames into a folder, one file a world. Run again, it goes on where it was."""

import argparse
from pathlib import Path

from .worlds import render_world

# The name of each kind of world, and how many there are of it.
WORLDS = ["world"] * 30 + ["fisheye"] * 14 + ["ledge", "ledge_fisheye"] * 5

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--photos", type=Path, required=True, help="photographs to use as textures")
parser.add_argument("--rooms", type=int, default=16, help="in each world")
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)
photos = sorted(options.photos.rglob("*.jpg"))
for seed, kind in enumerate(WORLDS):
    if not (file := options.folder / f"{kind}{seed:03}.npz").exists():
        fisheye, ledges = "fisheye" in kind, "ledge" in kind
        render_world(seed, options.rooms, photos, fisheye=fisheye, ledges=ledges).save(file)
        print(file, flush=True)
