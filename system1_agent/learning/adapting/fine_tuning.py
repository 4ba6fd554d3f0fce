"""From a dataset to a new model, and its marks beside those of the model in use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...perception.camera.shipped import shipped_model
from ...perception.models.model import Model
from ...vocabulary import InputError
from ..landmarks import choose_landmarks, familiar_within, held_out_distances
from .correction import fit_correction
from .dataset import Dataset, Progress
from .graph import Inside, save_adapted
from .labelled_frame import COLUMNS, ROWS, LabelledFrame
from .rehearsal import Rehearsal, staged
from .trial import Adaptation, mark, shows_floor

OWN_SHARE, STAGED_SHARE, REHEARSED_SHARE = 0.47, 0.4, 0.13
VARIED = 800  # copies of the examples at most


def fine_tune(dataset: Dataset, folder: Path, progress: Progress) -> Adaptation:
    """Writes the new model into the folder, whether or not it is fit to be offered."""
    earlier, later = dataset.parts()
    random, rehearsal = np.random.default_rng(0), Rehearsal.load()
    _fit(earlier, rehearsal, folder, random, progress)
    here = [scene for scene, _ in staged(rehearsal.trial, later, random)]
    progress("testing", 0.0)
    before = mark(_model_in_use(dataset, later[0]), earlier, later, rehearsal.trial, here)
    progress("testing", 0.5)
    after = mark(Model(folder), earlier, later, rehearsal.trial, here)
    return Adaptation(before, after, sum(map(shows_floor, later)))


def _model_in_use(dataset: Dataset, sample: LabelledFrame) -> Model:
    """The model in use, unless it cannot be had or does not say where the floor ends."""
    if folder := dataset.model_in_use:
        try:
            floor = (model := Model(folder)).predict(sample.picture).floor
            if floor is not None and floor.shape == (2, ROWS, COLUMNS):
                return model
        except InputError:
            pass
        dataset.note(f"{folder!r} cannot be tested here, so the shipped model stands for `before`")
    return Model(shipped_model())


def _fit(
    examples: Sequence[LabelledFrame],
    rehearsal: Rehearsal,
    folder: Path,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    inside, scenes = Inside(), rehearsal.practice
    progress("looking at the frames", 0.0)
    copies = [*examples] * max(VARIED // len(examples), 1)
    varied = [*examples, *(example.varied(random) for example in copies)]
    own = inside.see(varied)
    looks = own.looks[: len(examples)]
    progress("looking at the frames", 1 / 3)
    near_and_far = [*scenes, *(scene.closer(random) for scene in scenes)]
    on_this_floor = inside.see([example for _, example in staged(near_and_far, varied, random)])
    rehearsed = inside.see([scene.example() for scene in scenes])
    sources = [
        (own.columns, OWN_SHARE),
        (on_this_floor.columns, STAGED_SHARE),
        (rehearsed.columns, REHEARSED_SHARE),
    ]
    layers = fit_correction(sources, random, lambda share: progress("fitting", share))
    limit = familiar_within(held_out_distances(looks, np.zeros(len(looks))))
    save_adapted(folder, layers, choose_landmarks(own.looks), limit)
