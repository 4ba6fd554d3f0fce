"""The correction: its arithmetic in NumPy and in ONNX, and the trial that it must pass."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from system1_agent.learning.adapting import correction
from system1_agent.learning.adapting.correction import Columns, fit_correction, gradients
from system1_agent.learning.adapting.graph import Inside, save_adapted
from system1_agent.learning.adapting.labelled_frame import LabelledFrame, by_cell
from system1_agent.learning.adapting.low_things import with_low_things
from system1_agent.learning.adapting.rehearsal import Rehearsal
from system1_agent.learning.adapting.trial import Adaptation, TrialScores, mark
from system1_agent.perception.camera.floor_memory import CROSSED, UNKNOWN, FloorSample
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
        *Adaptation(before, after, before).objections
    }


@pytest.mark.parametrize(
    ("change", "objection"),
    [
        ({}, None),
        ({"hazards_missed": None}, None),
        ({"floor_refused": 0.38}, "not clearly better"),
        ({"hazards_missed": 0.12}, "walls and furniture"),
        ({"low_objects_found": 0.795}, None),
        ({"low_objects_found": 0.78}, "fewer low objects"),
        ({"drops_found": 0.78}, "fewer drops"),
        ({"low_objects_found_here": 0.78}, "low objects on this floor"),
        ({"drops_found_here": 0.78}, "drops on this floor"),
    ],
)
def test_each_mark_can_keep_a_model_from_being_offered(change, objection):
    before = TrialScores(0.4, 0.1, 0.8, 0.8, 0.8, 0.8)
    after = replace(before, **{"floor_refused": 0.1, **change})
    found = Adaptation(before, after, before).objections
    assert [objection in each for each in found] == [True] * bool(objection)


@pytest.mark.parametrize(
    ("in_use", "new", "is_offered"), [(0.9, 0.87, True), (0.9, 0.83, False), (0.77, 0.77, False)]
)
def test_a_later_fit_may_vary_but_never_falls_below_the_shipped_model(in_use, new, is_offered):
    before, after, shipped = (
        TrialScores(refused, 0.1, low, 0.8, 0.8, 0.8)
        for refused, low in ((0.3, in_use), (0.1, new), (0.4, 0.8))
    )
    assert bool(Adaptation(before, after, shipped).objections) != is_offered


@pytest.mark.parametrize(("later", "is_offered"), [(0.1, True), (0.2, False)])
def test_a_floor_that_only_the_earlier_part_shows_is_a_gain_if_the_rest_holds(later, is_offered):
    before = TrialScores(0.1, 0.0, 0.8, 0.8, 0.8, 0.8, earlier_floor_refused=0.5)
    after = replace(before, floor_refused=later, earlier_floor_refused=0.0)
    assert bool(Adaptation(before, after, before).objections) != is_offered


def crossed_with_a_gap():
    labels = np.full((16, 12), UNKNOWN)
    labels[7:, 3:9], labels[12, 3:9] = CROSSED, UNKNOWN
    picture = np.full((128, 96, 3), 60, np.uint8)
    picture[(labels == CROSSED).repeat(8, 0).repeat(8, 1)] = 250
    return LabelledFrame.of(FloorSample(picture, labels))


def test_a_gap_in_the_track_is_neither_floor_nor_a_place_for_the_floor_to_end():
    example = crossed_with_a_gap()
    assert not example.crossed[48:52].any()
    (_, logits, _), _ = Inside().see([example])
    assert (logits[:, 24:26] == correction.NEVER).all()
    assert (np.delete(logits, [24, 25], 1) > correction.NEVER).all()


def test_varied_copies_bring_the_track_to_both_edges_with_its_labels():
    random, example = np.random.default_rng(0), crossed_with_a_gap()
    copies = [example.varied(random) for _ in range(20)]
    assert np.any([each.crossed[30] for each in copies], axis=0).all()
    for each in copies:
        is_light = by_cell(each.picture[..., 0] > each.picture[:50].max() + 20)
        assert is_light[each.crossed].mean() > 0.99


def test_the_floor_ends_at_the_foot_of_each_drawn_thing():
    stage = crossed_with_a_gap()
    stage = stage._replace(picture=np.full_like(stage.picture, 255))
    shown = []
    for each in with_low_things([stage], 20, np.random.default_rng(0)):
        is_drawn = by_cell(each.picture.min(2) < 200).all(2)
        feet, has_thing = (is_drawn * np.arange(64)[:, None]).max(0), is_drawn.any(0)
        assert (each.furthest >= feet - 1)[has_thing].all()
        shown += [*has_thing]
    assert 0.2 < np.mean(shown) < 0.8


def test_looking_at_examples_needs_little_more_memory_than_it_keeps(scenes):
    inside, lessons = Inside(), [scenes[0].example()] * 60
    tracemalloc.start()
    try:
        kept = sum(part.nbytes for part in inside.see(lessons).columns)
        assert kept < tracemalloc.get_traced_memory()[1] < 1.6 * kept
    finally:
        tracemalloc.stop()
