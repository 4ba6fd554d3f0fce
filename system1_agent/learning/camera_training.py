"""Fits a classifier to a user's photos, on top of what the shipped model already sees in them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

from ..perception.camera.images import Picture
from ..perception.camera.judge import confidence_limit
from ..perception.camera.sectors import is_about_driving
from ..perception.camera.shipped import shipped_model
from ..perception.models.manifest import MODEL_FILE, Output, save_manifest
from ..perception.models.model import Model
from ..vocabulary import InputError
from .calibration import Array, fit_temperature, softmax
from .camera_scores import LabelScore
from .holdout import block_folds
from .landmarks import (
    choose_landmarks,
    constant,
    familiar_within,
    held_out_distances,
    strangeness_nodes,
)
from .logistic import Linear, fit_logistic
from .photos import find_photos, readable
from .provenance import record_training

LEAST_PHOTOS = 5  # of each label: one for each block
MAX_LABELS = 64
PENALTY = 0.1
COMPONENTS, COMPONENT_SAMPLES = 256, 600


@dataclass(frozen=True)
class TrainedClassifier:
    photos: dict[str, int]  # for each label
    held_out: LabelScore
    skipped: list[str]


def train_camera(photos_folder: str | Path, model_folder: str | Path) -> TrainedClassifier:
    found, base = find_photos(Path(photos_folder)), Model(shipped_model())
    counts = Counter(photo.label for photo in found)
    _check_counts(photos_folder, counts)
    labels, skipped = tuple(counts), list[str]()
    # What is in the way is so in a mirror too. Other labels may tell left from right.
    sides = (1, -1) if is_about_driving(labels) else (1,)
    read = {photo: _embeddings(base, picture, sides) for photo, picture in readable(found, skipped)}
    photos, views = list(read), np.array(list(read.values()))
    counts.subtract(photo.label for photo in found if photo not in read)
    _check_counts(photos_folder, counts)
    truth = np.array([labels.index(photo.label) for photo in photos])
    seen = views[:, 0]
    sample = np.concatenate(views[:: 1 + len(seen) * len(sides) // COMPONENT_SAMPLES])
    axes = np.linalg.svd(sample - sample.mean(0), full_matrices=False)[2][:COMPONENTS].T
    reduced = views @ axes

    def fitted_on(chosen: Array) -> Linear:
        answers = truth[chosen].repeat(len(sides))
        return fit_logistic(np.concatenate(reduced[chosen]), answers, PENALTY)

    logits, strangeness = np.zeros((len(seen), len(labels))), held_out_distances(seen, truth)
    for fit, held in block_folds(truth):
        logits[held] = fitted_on(fit).logits(reduced[held, 0])
    temperature = fit_temperature(logits, truth)
    # Not below 1, or photos that are all alike would make sensor noise look novel.
    limit = max(familiar_within(strangeness), 1.0)

    fitted = fitted_on(np.arange(len(photos)))
    output = Output(name="scores", gives="logits", temperature=temperature, novelty="strangeness")
    if is_about_driving(labels):  # a photo's label says nothing of distances and drops
        shipped = base.manifest.output
        output = replace(
            output, floor=shipped.floor, cells=shipped.cells, label_corrects_floor=True
        )
    linear = Linear(axes @ fitted.weights, fitted.bias)
    graph = _extended(
        base, linear, choose_landmarks(seen), limit, kept=(output.floor, output.cells)
    )
    folder = Path(model_folder)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(graph, folder / MODEL_FILE)
    save_manifest(folder, replace(base.manifest, labels=labels, output=output))
    record_training(folder, (photo.file for photo in photos))

    chances = softmax(logits / temperature)
    confidence = np.minimum(
        chances.max(1), [confidence_limit(each / limit) for each in strangeness]
    )
    said = [labels[number] for number in chances.argmax(1)]
    score = LabelScore([photo.label for photo in photos], said, confidence.tolist())
    return TrainedClassifier(dict(counts), score, skipped)


def _check_counts(folder: str | Path, counts: Counter[str]) -> None:
    if not 2 <= len(counts) <= MAX_LABELS:
        raise InputError(
            f"{folder}: it needs photos in 2 to {MAX_LABELS} sub-folders, such as free/ and "
            f"blocked/, and has them in {len(counts)}"
        )
    for label, count in counts.items():
        if count < LEAST_PHOTOS:
            raise InputError(
                f"{folder}: {label} has {count} readable photos, and needs {LEAST_PHOTOS}"
            )


def _embeddings(base: Model, picture: Picture, sides: tuple[int, ...]) -> list[Array | None]:
    return [base.predict(np.ascontiguousarray(picture[:, ::side])).embedding for side in sides]


def _extended(
    base: Model, linear: Linear, landmarks: Array, limit: float, kept: tuple[str, ...]
) -> onnx.ModelProto:
    """The shipped graph, whose backbone is int8 already, with a new label in place of its own."""
    model, embedding = onnx.load(base.folder / base.manifest.file), base.manifest.output.embedding
    model.graph.node.extend(
        [
            constant("weights", linear.weights),
            constant("bias", linear.bias),
            helper.make_node("Gemm", [embedding, "weights", "bias"], ["scores"]),
            *strangeness_nodes(embedding, landmarks, limit),
        ]
    )
    outputs = [each for each in model.graph.output if each.name in kept]
    del model.graph.output[:]
    model.graph.output.extend(outputs)
    model.graph.output.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        for name, shape in (("scores", [1, len(linear.bias)]), ("strangeness", [1]))
    )
    return model
