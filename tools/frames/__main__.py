"""Renders labelled frames into a folder, one file a world. Run again, it goes on where it was."""

import argparse
from pathlib import Path

from .worlds import render_world

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--photos", type=Path, required=True, help="photographs to use as textures")
parser.add_argument("--worlds", type=int, default=30, help="seen through an ordinary lens")
parser.add_argument("--fisheye", type=int, default=14, help="further worlds, through a fisheye")
parser.add_argument("--rooms", type=int, default=16, help="in each world")
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)
photos = sorted(options.photos.rglob("*.jpg"))
for seed in range(options.worlds + options.fisheye):
    fisheye = seed >= options.worlds
    if not (file := options.folder / f"{'fisheye' if fisheye else 'world'}{seed:03}.npz").exists():
        render_world(seed, options.rooms, photos, fisheye=fisheye).save(file)
        print(file, flush=True)
