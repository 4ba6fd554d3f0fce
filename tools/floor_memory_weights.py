"""Fits LABEL_WEIGHTS of the floor memory, which join it with the shipped model's label.

Each place is also scored with weights that were fitted on the others.
"""

import argparse
from pathlib import Path

import numpy as np

from system1_agent.learning.calibration import Array
from system1_agent.learning.holdout import balanced_accuracy
from system1_agent.learning.logistic import Linear, fit_logistic
from system1_agent.learning.photos import find_photos, find_places
from system1_agent.perception.camera.floor_cells import Cells
from system1_agent.perception.camera.floor_memory import FloorMemory, FloorSample
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.perception.models.model import Model

DRIVEN, DRAWS, PENALTY = 10, 8, 1e-5


def evidence(model: Model, place: Path) -> tuple[Array, Array]:
    """For several runs of free photos in the memory: each other photo's evidence and truth."""
    seen = []
    for photo in find_photos(place):
        prediction = model.predict(picture := photo.read())
        hazard = 1 - float(prediction.probabilities[0])
        seen.append((photo.label != "free", hazard, Cells.of(prediction, picture)))
    free = [number for number, each in enumerate(seen) if not each[0]]
    rows, truth = [], []
    for first in np.linspace(0, len(free) - DRIVEN, DRAWS).astype(int):
        memory, driven = FloorMemory(), free[first : first + DRIVEN]
        for cells in (seen[number][2] for number in driven):
            sample = FloorSample(np.empty(0), np.zeros_like(cells.ahead), cells=cells)
            memory.admit(sample, cells.ahead)
        for is_blocked, hazard, cells in (e for n, e in enumerate(seen) if n not in driven):
            rows.append(memory.evidence(hazard, cells))
            truth.append(is_blocked)
    return np.array(rows), np.array(truth, int)


def fit(places: list[tuple[Array, Array]]) -> Linear:
    """Each label of each place counts the same."""
    rows, truth = map(np.concatenate, zip(*places, strict=True))
    weight = np.concatenate([1 / np.bincount(each)[each] for _, each in places])
    return fit_logistic(rows, truth, PENALTY, weight)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the model's training places")
    shipped = Model(shipped_model())
    found = {each.name: evidence(shipped, each) for each in find_places(parser.parse_args().photos)}
    for name, (given, blocked) in found.items():
        joined = fit([each for other, each in found.items() if other != name]).logits(given)
        scores = (balanced_accuracy(blocked, said) for said in (given[:, 0] > 0, joined.argmax(1)))
        print("{}: {:.2f} alone, and {:.2f} with the memory".format(name, *scores))
    weights, bias = (np.diff(part).ravel().round(2) for part in fit(list(found.values())))
    print(f"LABEL_WEIGHTS, LABEL_BIAS = {tuple(weights.tolist())}, {bias[0]}")
