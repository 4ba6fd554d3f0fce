"""Encoders for the second look. Each is tiny and made here; `./run bench system2` has SigLIP."""

import asyncio
import io
import json

import numpy as np
import onnx
import pytest
from PIL import Image
from safetensors.numpy import save_file
from support.cases import quietly

from system1_agent.cli.main import main
from system1_agent.deliberation.planner.planner import Planner
from system1_agent.deliberation.planner.request import Look, Option, PlannerError, Request
from system1_agent.deliberation.second_look.calibration import (
    ENCODER_FILE,
    calibration_file,
    load_calibration,
)
from system1_agent.deliberation.second_look.viewers import Encoder
from system1_agent.learning import siglip
from system1_agent.settings.planner import PlannerSettings

WIDTH = 128
# The mean of each patch, in a row for each as DINOv2 has it.
PATCHES = """
    (float[1, 4, 3] y) {
    pooled = AveragePool<kernel_shape = [112, 112], strides = [112, 112]>(x)
    shape = Constant<value_ints = [1, 3, 4]>()
    flat = Reshape(pooled, shape)
    y = Transpose<perm = [0, 2, 1]>(flat) }"""
# As many numbers as SigLIP gives.
ONE_ROW = """
    (float[1, 2304] y) {
    pooled = AveragePool<kernel_shape = [7, 9], strides = [7, 9]>(x)
    y = Flatten(pooled) }"""


@pytest.fixture(autouse=True)
def _own_calibrations(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))


def written(file, graph):
    start = '<ir_version: 8, opset_import: ["" : 17]> encoder (float[1, 3, 224, 224] x) =>'
    onnx.save(onnx.parser.parse_model(start + graph), file)
    return file


def jpeg():
    """Its upper half is white."""
    stream, pixels = io.BytesIO(), np.zeros((224, 224, 3), np.uint8)
    pixels[:112] = 255
    Image.fromarray(pixels).save(stream, "JPEG")
    return stream.getvalue()


def look(file, part):
    planner = Planner(PlannerSettings(backend="none", describer=str(file)))
    request = Request("", "", (Option("yes", ""), Option("no", "")), 30, jpeg(), look=part)
    return asyncio.run(planner.consult(request, quietly)).evidence


def tiny_siglip():
    """Random weights for two layers with two heads, under Hugging Face's names."""
    square, layers = (WIDTH, WIDTH), ("encoder.layers.0", "encoder.layers.1")
    shapes = {"embeddings.patch_embedding": (WIDTH, 3, 16, 16), "head.attention.out_proj": square}
    shapes |= {"post_layernorm": (WIDTH,), "head.layernorm": (WIDTH,)}
    for name in layers:
        shapes |= {f"{name}.self_attn.{part}_proj": square for part in ("q", "k", "v", "out")}
        shapes |= {f"{name}.layer_norm{number}": (WIDTH,) for number in (1, 2)}
    for name in (*layers, "head"):
        shapes |= {f"{name}.mlp.fc1": (32, WIDTH), f"{name}.mlp.fc2": (WIDTH, 32)}
    shapes = {
        **{f"{name}.weight": shape for name, shape in shapes.items()},
        **{f"{name}.bias": shape[:1] for name, shape in shapes.items()},
        "embeddings.position_embedding.weight": (196, WIDTH),
        "head.probe": (1, 1, WIDTH),
        "head.attention.in_proj_weight": (3 * WIDTH, WIDTH),
        "head.attention.in_proj_bias": (3 * WIDTH,),
    }
    random = np.random.RandomState(0)  # whose numbers never change
    return {
        f"vision_model.{name}": random.normal("norm" in name, 0.1, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def test_the_command_writes_an_encoder_that_computes_what_transformers_does(tmp_path, monkeypatch):
    save_file(tiny_siglip(), checkpoint := tmp_path / "model.safetensors")
    monkeypatch.setattr(siglip, "hf_hub_download", lambda *_, **__: checkpoint)
    assert main(["encoder", "--out", str(tmp_path)]) == 0
    features = asyncio.run(Encoder(tmp_path / ENCODER_FILE).features(jpeg()))
    embedding, upper, lower = np.split(np.array(features), 3)
    # What SiglipVisionModel of transformers 5.27 gives, before the weights are rounded to 8 bits.
    assert embedding[:6] == pytest.approx([-0.047, 0.14, 0.019, -0.094, 0.019, 0.064], abs=0.01)
    assert [*upper[:3], *lower[:3]] == pytest.approx(
        [-0.288, 1.028, 1.689, 2.673, 0.1, 2.721], abs=0.05
    )


@pytest.mark.parametrize("fault", ["no folder", "no network", "damaged"])
def test_the_command_names_what_went_wrong_and_leaves_an_earlier_encoder(
    tmp_path, monkeypatch, capsys, fault
):
    def download(*_, **__):
        if fault == "damaged":
            return earlier
        raise ConnectionError("no network")

    (earlier := tmp_path / ENCODER_FILE).write_text("earlier")
    monkeypatch.setattr(siglip, "hf_hub_download", download)
    assert main(["encoder", "--out", str(earlier if fault == "no folder" else tmp_path)]) == 2
    assert {"damaged": "header"}.get(fault, fault) in capsys.readouterr().err
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize("part", Look)
def test_only_the_fetched_encoder_looks_without_the_users_calibration(tmp_path, part):
    with pytest.raises(PlannerError, match="is missing; `system1 encoder`"):
        look(tmp_path / ENCODER_FILE, part)
    assert look(written(tmp_path / ENCODER_FILE, ONE_ROW), part) != 0
    with pytest.raises(PlannerError, match="run: system1 eval planner"):
        look(written(tmp_path / "other.onnx", ONE_ROW), part)


@pytest.mark.parametrize("name", ["dinov2-small.onnx", ENCODER_FILE])
def test_a_stored_calibration_of_an_encoder_of_patches_is_used(tmp_path, name):
    file = written(tmp_path / name, PATCHES)
    calibration_file(str(file)).parent.mkdir(parents=True)
    floor = {"slopes": [1, 0, 0, -0.5, 0, 0], "bias": 0.25}
    calibration_file(str(file)).write_text(
        json.dumps({"format": 1, "floor": floor, "side": None, "picks_skills": True})
    )
    white, black = (1 - 0.485) / 0.229, -0.485 / 0.229
    assert look(file, Look.FLOOR) == pytest.approx(white - black / 2 + 0.25, abs=0.01)


def test_calibrating_without_photos_beats_the_fallback_and_keeps_the_shipped_look_at_the_floor(
    tmp_path, capsys
):
    file = str(written(tmp_path / ENCODER_FILE, ONE_ROW))
    shipped = load_calibration(file)
    assert main(["eval", "planner", "--backend", "none", "--describer", file, "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["scores"]
    assert scores["second_look"]["right"] > scores["fallback"]["right"]
    stored = load_calibration(file)
    assert stored.floor == shipped.floor and stored.side not in (None, shipped.side)
