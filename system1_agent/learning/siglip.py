"""Fetches SigLIP's image encoder, and writes it as ONNX.

The graph is spelt out here, because PyTorch's exporter is an installation of gigabytes.
"""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors import safe_open

from ..deliberation.second_look.viewers import DEVIATION, MEAN, SIDE
from ..vocabulary import InputError
from ..vocabulary.files import write_whole

REPOSITORY = "google/siglip-base-patch16-224"
REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"  # the shipped calibration is of these weights
HEAD_WIDTH = 64
OPSET = 20  # the first with Gelu


def write_encoder(file: Path) -> None:
    """Raises InputError."""
    try:
        checkpoint = hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION)
        with safe_open(checkpoint, "numpy") as stored:
            names = [name for name in stored.offset_keys() if name.startswith("vision_model.")]
            weights = {name.partition(".")[2]: stored.get_tensor(name) for name in names}
    except Exception as error:  # the errors of the hub, HTTP and safetensors share no other class
        raise InputError(f"{REPOSITORY} could not be fetched: {error}") from None
    try:
        write_whole(file, _as_onnx(_Graph(weights)), is_private=False)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None


class _Graph:
    """An operand is a weight, or the name that an earlier operation returned."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operation: str, *operands: Any, **attributes: Any) -> str:
        name, inputs = f"{operation}_{len(self.nodes)}", []
        for number, operand in enumerate(operands):
            inputs.append(operand if isinstance(operand, str) else f"{name}_{number}")
            if not isinstance(operand, str):
                self.constants.append(onnx.numpy_helper.from_array(np.asarray(operand), inputs[-1]))
        self.nodes.append(onnx.helper.make_node(operation, inputs, [name], name, **attributes))
        return name

    def layer(self, name: str) -> tuple[Any, Any]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: Any, weight: Any, bias: Any) -> str:
        return self.add("Add", self.add("MatMul", x, weight.T), bias)

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, *self.layer(name), epsilon=1e-6)

    def attention(self, query: str, key: str, value: str, name: str) -> str:
        weight, bias = self.layer(f"{name}.out_proj")
        query, key, value = (
            self.add("Transpose", self.add("Reshape", x, [1, 0, -1, HEAD_WIDTH]), perm=order)
            for x, order in ((query, [0, 2, 1, 3]), (key, [0, 2, 3, 1]), (value, [0, 2, 1, 3]))
        )
        scores = self.add("Mul", self.add("MatMul", query, key), np.float32(HEAD_WIDTH**-0.5))
        heads = self.add("MatMul", self.add("Softmax", scores), value)
        joined = self.add("Reshape", self.add("Transpose", heads, perm=[0, 2, 1, 3]), [1, 0, -1])
        return self.linear(joined, weight, bias)

    def plus_mlp(self, x: str, name: str, norm: str) -> str:
        wide = self.linear(self.norm(x, f"{name}.{norm}"), *self.layer(f"{name}.mlp.fc1"))
        wide = self.add("Gelu", wide, approximate="tanh")
        return self.add("Add", x, self.linear(wide, *self.layer(f"{name}.mlp.fc2")))


def _patches(graph: _Graph) -> str:
    # Every encoder is given ImageNet's scale, and this one was trained on pixels from -1 to 1.
    mean, deviation = np.array([MEAN, DEVIATION], np.float32)[..., None, None]
    x = graph.add("Add", graph.add("Mul", "pixel_values", 2 * deviation), 2 * mean - 1)
    weight, bias = graph.layer("embeddings.patch_embedding")
    x = graph.add("Conv", x, weight, bias, strides=weight.shape[2:])
    x = graph.add("Transpose", graph.add("Reshape", x, [1, 0, -1]), perm=[0, 2, 1])
    x = graph.add("Add", x, graph.weights["embeddings.position_embedding.weight"])
    for number in range(sum(name.endswith("layer_norm1.bias") for name in graph.weights)):
        name = f"encoder.layers.{number}"
        normed = graph.norm(x, f"{name}.layer_norm1")
        query, key, value = (
            graph.linear(normed, *graph.layer(f"{name}.self_attn.{part}_proj")) for part in "qkv"
        )
        x = graph.add("Add", x, graph.attention(query, key, value, f"{name}.self_attn"))
        x = graph.plus_mlp(x, name, "layer_norm2")
    return graph.norm(x, "post_layernorm")


def _features(graph: _Graph) -> str:
    """SigLIP's own embedding, of length 1, and the mean patch of the upper and of the lower half.

    The first carries over better to other floors, and the second tells better what is in the way.
    """
    patches, probe = _patches(graph), graph.weights["head.probe"]
    weights = np.split(graph.weights["head.attention.in_proj_weight"], 3)
    biases = np.split(graph.weights["head.attention.in_proj_bias"], 3)
    query, key, value = map(graph.linear, (probe, patches, patches), weights, biases)
    x = graph.plus_mlp(graph.attention(query, key, value, "head.attention"), "head", "layernorm")
    embedding = graph.add("LpNormalization", graph.add("Flatten", x))
    halves = graph.add("ReduceMean", graph.add("Reshape", patches, [1, 2, -1, probe.size]), [2])
    return graph.add("Concat", embedding, graph.add("Flatten", halves), axis=1)


def _as_onnx(graph: _Graph) -> bytes:
    """With 8-bit weights."""
    given, made = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        for name, shape in (("pixel_values", [1, 3, SIDE, SIDE]), (_features(graph), [1, None]))
    )
    model = onnx.helper.make_model_gen_version(
        onnx.helper.make_graph(graph.nodes, "siglip", [given], [made], graph.constants),
        opset_imports=[onnx.helper.make_opsetid("", OPSET)],
    )
    # Without this mark, the quantiser advises the user to take a step that is not needed.
    onnx.helper.set_model_props(model, {"onnx.quant.pre_process": "onnxruntime.quant"})
    with tempfile.TemporaryDirectory() as folder:
        quantize_dynamic(
            model,
            file := Path(folder, "siglip.onnx"),
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,  # x86 without VNNI saturates on full 8-bit weights
            weight_type=QuantType.QInt8,
        )
        return file.read_bytes()
