"""Writes DINOv2-small as ONNX, for `planner.describer`, from its weights on Hugging Face.

example: ./run python -m tools.encoder dinov2-small.onnx
"""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path

import cv2
import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.numpy import load_file

REPOSITORY = "facebook/dinov2-small"
LAYERS, HEADS, WIDTH, PATCHES, TRAINED_PATCHES = 12, 6, 384, 16, 37
_START = """
    <ir_version: 8, opset_import: ["" : 17]>
    encoder (float[1, 3, 224, 224] pixel_values) => (float[1, 257, 384] last_hidden_state) {
    grid = Conv<strides = [14, 14]>(pixel_values, patch_weight, patch_bias)
    flat = Reshape(grid, flat_shape)
    patches = Transpose<perm = [0, 2, 1]>(flat)
    tokens = Concat<axis = 1>(class_token, patches)
    x0 = Add(tokens, positions)
"""
_NORM = "{0} = LayerNormalization<epsilon = 1e-6>({1}, {2}_weight, {2}_bias)"
_LINEAR = "{0}_product = MatMul({1}, {0}_weight)\n{0} = Add({0}_product, {0}_bias)"
_HEADS = "{0}_split = Reshape({0}, head_shape)\n{0}_heads = Transpose<perm = {1}>({0}_split)"
_LAYER = "\n".join(
    [
        _NORM.format("first#", "x#", "norm1#"),
        *(_LINEAR.format(f"{name}#", "first#") for name in ("query", "key", "value")),
        *(_HEADS.format(f"{name}#", [0, 2, 1, 3]) for name in ("query", "value")),
        _HEADS.format("key#", [0, 2, 3, 1]),
        "scores# = MatMul(query#_heads, key#_heads)  shares# = Softmax(scores#)",
        "mixed# = MatMul(shares#, value#_heads)  back# = Transpose<perm = [0, 2, 1, 3]>(mixed#)",
        "joined# = Reshape(back#, token_shape)",
        _LINEAR.format("dense#", "joined#"),
        "attended# = Add(x#, dense#)",
        _NORM.format("second#", "attended#", "norm2#"),
        _LINEAR.format("fc1#", "second#"),
        "narrow# = Div(fc1#, root)  erf# = Erf(narrow#)  gate# = Add(erf#, one)",
        "gated# = Mul(fc1#, gate#)",
        _LINEAR.format("fc2#", "gated#"),
        "x@ = Add(attended#, fc2#)",
    ]
)


def sandbox_encoder() -> Path:
    """Made the first time, and kept in the sandbox."""
    if not (file := Path(os.environ["SYSTEM1_SANDBOX"], "dinov2-small.onnx")).exists():
        write_encoder(file)
    return file


def write_encoder(file: Path) -> None:
    layers = (_LAYER.replace("#", f"_{n}").replace("@", f"_{n + 1}") for n in range(LAYERS))
    end = _NORM.format("last_hidden_state", f"x_{LAYERS}", "layernorm")
    model = onnx.parser.parse_model("\n".join([_START.replace("x0", "x_0"), *layers, end, "}"]))
    weights = _weights(load_file(hf_hub_download(REPOSITORY, "model.safetensors")))
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, n) for n, v in weights.items())
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        quantize_dynamic(
            model,
            draft := Path(folder, file.name),
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,  # x86 without VNNI saturates on full 8-bit weights
            weight_type=QuantType.QInt8,
        )
        draft.replace(file)


def _weights(given: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    first, grid = np.split(given["embeddings.position_embeddings"][0], [1])
    resized = [
        cv2.resize(each.reshape(TRAINED_PATCHES, -1), (PATCHES,) * 2, interpolation=cv2.INTER_CUBIC)
        for each in grid.T
    ]
    made = {
        "positions": np.concatenate([first, np.reshape(resized, (WIDTH, -1)).T]),
        "class_token": given["embeddings.cls_token"],
        "flat_shape": np.array([1, WIDTH, -1]),
        "head_shape": np.array([1, -1, HEADS, WIDTH // HEADS]),
        "token_shape": np.array([1, -1, WIDTH]),
        "root": np.array(2**0.5, np.float32),
        "one": np.array(1, np.float32),
    }
    for kind in ("weight", "bias"):
        made[f"patch_{kind}"] = given[f"embeddings.patch_embeddings.projection.{kind}"]
        made[f"layernorm_{kind}"] = given[f"layernorm.{kind}"]
    for name, value in given.items():
        if name.startswith("encoder") and "lambda" not in name:
            _, _, layer, *_, part, kind = name.split(".")
            # Constant factors are folded into the layer before them.
            factor = {
                "query": (WIDTH // HEADS) ** -0.5,
                "dense": given[f"encoder.layer.{layer}.layer_scale1.lambda1"],
                "fc2": given[f"encoder.layer.{layer}.layer_scale2.lambda1"]
                * (0.5 if kind == "weight" else 1),
            }.get(part, 1)
            made[f"{part}_{layer}_{kind}"] = np.asarray(value.T * factor, np.float32)
    return made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    write_encoder(parser.parse_args().file)
