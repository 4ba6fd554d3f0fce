"""Reads the inside of the shipped model, and writes it out again with a correction in it."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper

from ...perception.camera.shipped import shipped_model
from ...perception.models.manifest import MODEL_FILE, load_manifest, save_manifest
from ...perception.models.model import open_session
from .. import provenance
from ..calibration import Array
from ..landmarks import constant, strangeness_nodes
from .correction import NEVER, Columns, Layer
from .labelled_frame import COLUMNS, ROWS, LabelledFrame

# Tensors of the shipped model, as `floor_model` exports it.
_LOGITS = "answers//head/ends/Conv_output_0"
_LOOK = "answers//Add_2_output_0"  # its length is the novelty
_FINE = (
    "fine",
    "answers//head/Add_8_output_0",
    "answers//head/from_picture/from_picture.1/from_picture.1.2/Relu_output_0",
)
_MIDDLE = "middle"
_CELLS = "adapted/cells"
_STEPS_PER_UNIT = 16  # cells are kept as bytes


class Seen(NamedTuple):
    columns: Columns  # those of which anything is known
    looks: Array  # one for each example


class Inside:
    def __init__(self) -> None:
        model = _with_cells()
        del model.graph.output[:]
        model.graph.output.extend(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in (_CELLS, _LOGITS, _LOOK)
        )
        self._session = open_session(model.SerializeToString())

    def see(self, examples: Iterable[LabelledFrame], every: int = 1) -> Seen:
        """It keeps one column in `every`, since neighbours are much alike and fill the memory."""
        # One buffer grows in place. Joining its parts at the end would take twice the memory.
        steps, parts, looks = bytearray(), [], []
        for number, example in enumerate(examples):
            given = example.picture.transpose(2, 0, 1)[None].astype(np.float32)
            cells, logits, look = self._session.run(None, {"picture": given})
            known = ~example.possible.all((0, 1)) & (np.arange(COLUMNS) % every == number % every)
            kept = (cells[0].T[known] * _STEPS_PER_UNIT + 0.5).clip(0, 255).astype(np.uint8)
            steps += kept.tobytes()
            logits = np.where(_as_logits(np.stack([example.skipped] * 2)), NEVER, logits[0].T)
            parts.append((logits[known], _as_logits(example.possible)[known]))
            looks.append(look[0])
        cells = np.frombuffer(steps, np.uint8).reshape(-1, *kept.shape[1:])
        return Seen(Columns(cells, *map(np.concatenate, zip(*parts, strict=True))), np.array(looks))


def _as_logits(labels: Array) -> Array:
    """By column, row of cells and output. Each row of cells answers for two rows of the floor."""
    halves = labels.reshape(2, ROWS // 2, 2, COLUMNS).transpose(3, 1, 0, 2)
    return halves.reshape(COLUMNS, ROWS // 2, 4)


def save_adapted(folder: Path, layers: Sequence[Layer], landmarks: Array, limit: float) -> None:
    """A scene is now also familiar if its look is within `limit` of one of the landmarks."""
    model = _with_cells()
    correction, given = [], _CELLS
    for number, (weights, bias) in enumerate(layers):
        rows = 3 if number else 1
        kernel = weights.reshape(rows, -1, len(bias)).T[..., None]
        inputs = [given, f"adapted/weights{number}", f"adapted/bias{number}"]
        correction.append(constant(inputs[1], kernel if number else kernel * _STEPS_PER_UNIT))
        correction.append(constant(inputs[2], bias))
        given = f"adapted/layer{number}"
        correction.append(helper.make_node("Conv", inputs, [given], pads=[rows // 2, 0] * 2))
        if number < len(layers) - 1:
            correction.append(helper.make_node("Relu", [given], [given := f"{given}.relu"]))
    correction.append(helper.make_node("Add", ["adapted/shipped", given], [_LOGITS]))
    _follow(model, _LOGITS, "adapted/shipped", correction)
    least = helper.make_node("Min", ["adapted/novelty", "strangeness"], ["novelty"])
    familiar = [*strangeness_nodes(_LOOK, landmarks, limit), least]
    _follow(model, "novelty", "adapted/novelty", familiar)
    onnx.save(model, folder / MODEL_FILE)
    save_manifest(folder, load_manifest(shipped_model()))
    shutil.copy(shipped_model() / provenance.FILE, folder)


def _with_cells() -> onnx.ModelProto:
    """The shipped model, which now also gathers what the correction reads."""
    model = onnx.load(shipped_model() / MODEL_FILE)
    gather = [
        constant("adapted/twice", [1, 1, 2, 2]),
        constant("adapted/most", 255 / _STEPS_PER_UNIT),
        helper.make_node("Resize", [_MIDDLE, "", "adapted/twice"], ["adapted/middle"]),
        helper.make_node("Concat", [*_FINE, "adapted/middle"], ["adapted/all"], axis=1),
        helper.make_node("Clip", ["adapted/all", "", "adapted/most"], [_CELLS]),
    ]
    _insert(model, _maker(model, _LOGITS), gather)
    return model


def _follow(model: onnx.ModelProto, tensor: str, renamed: str, nodes: list[onnx.NodeProto]) -> None:
    """Puts nodes between a tensor, which they know as `renamed`, and all that use it."""
    index = _maker(model, tensor)
    model.graph.node[index].output[0] = renamed
    _insert(model, index + 1, nodes)


def _maker(model: onnx.ModelProto, tensor: str) -> int:
    return [node.output[0] for node in model.graph.node].index(tensor)


def _insert(model: onnx.ModelProto, index: int, nodes: list[onnx.NodeProto]) -> None:
    for node in reversed(nodes):
        model.graph.node.insert(index, node)
