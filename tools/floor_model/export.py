"""Joins the backbone and the answers into a model's folder."""

from __future__ import annotations

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch

from system1_agent.learning.provenance import record_training
from system1_agent.perception.camera.images import Picture
from system1_agent.perception.models.manifest import (
    FORMAT,
    MODEL_FILE,
    Manifest,
    Output,
    PictureInput,
    save_manifest,
)

from .answers import LABELS, OUTPUTS, Answers, fit_label, fit_novelty, geometry_of, looks
from .backbone import HEIGHT, OPSET, STAGES, WIDTH
from .examples import stages
from .head import Head
from .material import TrainingData

MANIFEST = Manifest(
    format=FORMAT,
    labels=LABELS,
    picture=PictureInput(input="picture", width=WIDTH, height=HEIGHT, scale=1.0),
    output=Output(
        name="label",
        gives="probabilities",
        floor="floor",
        novelty="novelty",
        embedding="embedding",
        cells="cells",
    ),
)


def export(material: TrainingData, head: Head, rendered: Sequence[Picture], folder: Path) -> None:
    places = material.places
    label = fit_label(
        {place: geometry_of(head, material.at_two_pitches(place)) for place in places},
        {place: np.tile(material.blocked(place), 2) for place in places},
    )
    novelty = fit_novelty(
        looks(rendered[::7]),
        {place: looks(material.varied([place])[::3]) for place in places},
        {place: looks(material.plain(place)) for place in places},
    )
    stream = io.BytesIO()
    torch.onnx.export(
        Answers(head, label, novelty).eval(),
        tuple(stages(material.plain(places[0])[:1])),
        stream,
        input_names=STAGES,
        output_names=OUTPUTS,
        opset_version=OPSET,
        dynamo=False,
    )
    backbone = onnx.load(material.backbone)
    answers = onnx.compose.add_prefix(
        onnx.load_from_string(stream.getvalue()), "answers/", rename_outputs=False
    )
    joined = onnx.compose.merge_models(backbone, answers, [(s, f"answers/{s}") for s in STAGES])
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(joined, folder / MODEL_FILE)
    save_manifest(folder, MANIFEST)
    record_training(folder, material.photo_files)
