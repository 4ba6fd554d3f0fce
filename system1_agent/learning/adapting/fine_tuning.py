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
from .low_things import with_low_things
from .rehearsal import Rehearsal, staged
from .trial import Adaptation, TrialScores, mark, shows_floor

OWN_SHARE, DRAWN_SHARE, STAGED_SHARE, REHEARSED_SHARE = 0.53, 0.26, 0.14, 0.07
COPIES = 3  # of each example: that many varied, and that many with low things


def fine_tune(dataset: Dataset, folder: Path, progress: Progress) -> Adaptation:
    """Writes the new model into the folder, whether or not it is fit to be offered."""
    earlier, later = dataset.parts()
    random, rehearsal = np.random.default_rng(0), Rehearsal.load()
    _fit(earlier, rehearsal, folder, random, progress)
    here = [scene for scene, _ in staged(rehearsal.trial, later, random)]
    in_use = _model_in_use(dataset, later[0])
    marks: dict[Path, TrialScores] = {}
    for each in dict.fromkeys((in_use, shipped_model(), folder)):
        progress("testing", len(marks) / 3)
        marks[each] = mark(Model(each), earlier, later, rehearsal.trial, here)
    tested = sum(map(shows_floor, later))
    return Adaptation(marks[in_use], marks[folder], marks[shipped_model()], tested)


def _model_in_use(dataset: Dataset, sample: LabelledFrame) -> Path:
    """The model in use, unless it cannot be had or does not say where the floor ends."""
    if folder := dataset.model_in_use:
        try:
            floor = Model(folder).predict(sample.picture).floor
            if floor is not None and floor.shape == (2, ROWS, COLUMNS):
                return Path(folder)
        except InputError:
            pass
        dataset.note(f"{folder!r} cannot be tested here, so the shipped model stands for `before`")
    return shipped_model()


def _fit(
    examples: Sequence[LabelledFrame],
    rehearsal: Rehearsal,
    folder: Path,
    random: np.random.Generator,
    progress: Progress,
) -> None:
    inside, scenes = Inside(), rehearsal.practice
    progress("looking at the frames", 0.0)
    copies = [*examples] * COPIES
    varied = [*examples, *(example.varied(random) for example in copies)]
    own = inside.see(varied, every=2)
    looks = own.looks[: len(examples)]
    progress("looking at the frames", 1 / 3)
    near_and_far = [*scenes, *(scene.closer(random) for scene in scenes)]
    on_this_floor = inside.see(example for _, example in staged(near_and_far, varied, random))
    drawn = inside.see(with_low_things(varied, len(copies), random), every=2)
    rehearsed = inside.see(scene.example() for scene in scenes)
    sources = [
        (own.columns, OWN_SHARE),
        (drawn.columns, DRAWN_SHARE),
        (on_this_floor.columns, STAGED_SHARE),
        (rehearsed.columns, REHEARSED_SHARE),
    ]
    layers = fit_correction(sources, random, lambda share: progress("fitting", share))
    limit = familiar_within(held_out_distances(looks, np.zeros(len(looks))))
    save_adapted(folder, layers, choose_landmarks(own.looks), limit)
