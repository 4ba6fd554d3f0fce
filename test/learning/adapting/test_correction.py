"""The correction: its arithmetic in NumPy and in ONNX, and the trial that it must pass."""

from dataclasses import replace

import numpy as np
import pytest

from system1_agent.learning.adapting import correction
from system1_agent.learning.adapting.correction import Columns, fit_correction, gradients
from system1_agent.learning.adapting.graph import Inside, save_adapted
from system1_agent.learning.adapting.rehearsal import Rehearsal
from system1_agent.learning.adapting.trial import Adaptation, TrialScores, mark
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.perception.models.model import Model


@pytest.fixture(scope="module")
def scenes():
    return Rehearsal.load().trial[::12]


def fitted(monkeypatch, columns, steps):
    monkeypatch.setattr(correction, "STEPS", steps)
    return fit_correction([(columns, 1.0)], np.random.default_rng(0), lambda _: None)


def test_the_gradients_are_those_of_the_loss():
    random = np.random.default_rng(0)
    layers = [
        correction.Layer(random.normal(0, 0.4, shape), random.normal(0, 0.1, shape[1]))
        for shape in ((5, 3), (9, 2), (6, 4))
    ]
    ends = (3, 6, 4)
    batch = Columns(
        random.normal(size=(3, 6, 5)), random.normal(size=ends), random.random(ends) < 0.4
    )
    loss, slopes = gradients(layers, batch)
    for values, slope in zip((part for layer in layers for part in layer), slopes, strict=True):
        for at in np.ndindex(values.shape):
            values[at] += 1e-6
            assert (gradients(layers, batch)[0] - loss) / 1e-6 == pytest.approx(slope[at], abs=1e-4)
            values[at] -= 1e-6


def test_the_saved_model_computes_what_was_fitted(scenes, monkeypatch, tmp_path):
    lessons = [scene.example() for scene in scenes[:4]]
    seen = Inside().see(lessons)
    layers = fitted(monkeypatch, seen.columns, 40)
    save_adapted(tmp_path, layers, seen.looks, 1.0)

    def loss_of(folder):
        model = Model(folder)
        chances = [
            (model.predict(each.picture).floor * each.possible).sum((0, 1)) for each in lessons
        ]
        return -np.log(chances).mean()

    assert loss_of(tmp_path) == pytest.approx(gradients(layers, seen.columns)[0], abs=0.02)
    assert loss_of(tmp_path) < loss_of(shipped_model()) - 0.1
    assert Model(tmp_path).predict(lessons[0].picture).novelty < 0.01


def test_a_model_taught_that_all_is_floor_fails_the_trial(scenes, monkeypatch, tmp_path):
    endless = np.zeros_like(scenes[0].example().possible)
    endless[:, 0] = True
    lessons = [scene.example()._replace(possible=endless) for scene in scenes]
    seen = Inside().see(lessons)
    save_adapted(tmp_path, fitted(monkeypatch, seen.columns, 60), seen.looks, 1.0)
    before, after = (
        mark(Model(each), lessons[:3], lessons, scenes, scenes)
        for each in (shipped_model(), tmp_path)
    )
    assert after.errors < before.errors / 2
    assert min(before.low_objects_found, before.drops_found) > 0.5
    assert {"it finds fewer low objects", "it finds fewer drops"} <= {
        *Adaptation(before, after).objections
    }


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({}, None),
        ({"hazards_missed": None}, None),
        ({"floor_refused": 0.38}, "not clearly better"),
        ({"hazards_missed": 0.16}, "misses more"),
        ({"low_objects_found": 0.76}, None),
        ({"low_objects_found": 0.74}, "fewer low objects"),
        ({"drops_found": 0.74}, "fewer drops"),
        ({"low_objects_found_here": 0.74}, "low objects on this floor"),
        ({"drops_found_here": 0.74}, "drops on this floor"),
    ],
)
def test_each_mark_can_keep_a_model_from_being_offered(change, objection):
    before = TrialScores(0.4, 0.1, 0.8, 0.8, 0.8, 0.8)
    found = Adaptation(before, replace(before, **{"floor_refused": 0.1, **change})).objections
    assert [objection in each for each in found] == [True] * bool(objection)
