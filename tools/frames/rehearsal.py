"""Renders the frames on which `system1 adapt` practises and tests low objects and drops."""

import argparse
from pathlib import Path

import numpy as np

from system1_agent.learning.adapting.rehearsal import FORMAT, NEAR_ROW, RenderedScene
from system1_agent.perception.camera.images import jpeg_of

from .worlds import render_world

# The model is trained on worlds from seed 0 up. No photo serves as a texture here.
PRACTICE_SEEDS, TRIAL_SEEDS = range(2000, 2005), range(2005, 2008)
ROOMS, EACH = 8, 22  # in a world: rooms, and frames kept for low objects, for drops, and at random


def chosen(seed: int) -> list[RenderedScene]:
    frames = render_world(seed, ROOMS)
    scenes = list(map(RenderedScene.of, frames.pictures, frames.surfaces))
    ends = [scene.ends() for scene in scenes]
    low = [n for n, (rows, _, is_low) in enumerate(ends) if (is_low & (rows > NEAR_ROW)).sum() > 2]
    drop = [n for n, (rows, drops, _) in enumerate(ends) if (drops & (rows > NEAR_ROW)).sum() > 2]
    other = np.random.default_rng(seed).permutation(len(scenes)).tolist()
    print(f"world {seed}: {len(low)} frames with a low object, {len(drop)} with a drop", flush=True)
    return [scenes[n] for n in sorted({*low[: 2 * EACH], *drop[:EACH], *other[: EACH // 2]})]


def save(file: Path, practice: list[RenderedScene], trial: list[RenderedScene]) -> None:
    """As `Rehearsal.load` reads them."""
    scenes = [*practice, *trial]
    jpegs = [np.frombuffer(jpeg_of(each.picture, 92), np.uint8) for each in scenes]
    np.savez_compressed(
        file,
        format=FORMAT,
        practice=len(practice),
        jpegs=np.concatenate(jpegs),
        lengths=[len(each) for each in jpegs],
        surfaces=np.array([each.surfaces for each in scenes]),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="such as models/floor/rehearsal.npz")
    file = parser.parse_args().file
    practice, trial = (
        [scene for seed in seeds for scene in chosen(seed)]
        for seeds in (PRACTICE_SEEDS, TRIAL_SEEDS)
    )
    save(file, practice, trial)
