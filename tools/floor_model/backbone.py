"""The frozen part: the first stages of an ImageNet ResNet-18, as 8-bit integers.

It is never trained. That keeps what it knows of real rooms, and lets the head learn from stored
features, which is what makes training on one core possible.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from safetensors.torch import load_file
from torch import Tensor, nn

from system1_agent.perception.camera.images import Picture

WEIGHTS = "timm/resnet18.a1_in1k"
WIDTH, HEIGHT = 96, 128  # rows are distance, so they get the larger share
STAGES = ("balanced", "fine", "middle", "coarse")
OPSET = 13  # old enough for the ONNX Runtime of any robot


def balance(pictures: Tensor) -> Tensor:
    """Divides out each channel's gain and the contrast, so exposure and white balance cancel."""
    relative = pictures / (pictures.mean((2, 3), keepdim=True) + 2.0)
    centred = relative - relative.mean((2, 3), keepdim=True)
    contrast = (centred * centred).mean((1, 2, 3), keepdim=True).sqrt()
    return (1.2 * centred / (contrast + 0.1)).clamp(-3.0, 3.0)


def fastest_precision() -> torch.autocast:
    """Half the digits, on a processor that has instructions for that."""
    return torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())


class _Block(nn.Module):
    def __init__(self, given: int, made: int) -> None:
        super().__init__()
        stride = made // given
        self.conv1 = nn.Conv2d(given, made, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(made)
        self.conv2 = nn.Conv2d(made, made, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(made)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend([nn.Conv2d(given, made, 1, 2, bias=False), nn.BatchNorm2d(made)])

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return torch.relu(change + self.downsample(x))


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))
        weights = load_file(hf_hub_download(WEIGHTS, "model.safetensors"))
        self.load_state_dict({name: weights[name] for name in self.state_dict()})
        self.eval()

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        balanced = balance(pictures)
        stem = nn.functional.max_pool2d(self.bn1(self.conv1(balanced)).relu(), 3, 2, 1)
        fine = self.layer1(stem)
        middle = self.layer2(fine)
        return balanced, fine, middle, self.layer3(middle)


def as_input(picture: Picture) -> np.ndarray:
    return picture.transpose(2, 0, 1)[None].astype(np.float32)


class _Samples(quantization.CalibrationDataReader):
    def __init__(self, pictures: list[Picture]) -> None:
        self._inputs: Iterator[Picture] = iter(pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        picture = next(self._inputs, None)
        return None if picture is None else {"picture": as_input(picture)}


def export_backbone(file: Path, samples: list[Picture]) -> None:
    """`samples` set the range of each layer's integers."""
    floats = file.with_suffix(".float.onnx")
    example = (torch.zeros(1, 3, HEIGHT, WIDTH),)
    torch.onnx.export(
        Backbone(),
        example,
        floats,
        input_names=["picture"],
        output_names=STAGES,
        opset_version=OPSET,
        dynamo=False,
    )
    quantization.quantize_static(
        floats,
        file,
        _Samples(samples),
        op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
        nodes_to_exclude=["/Add", "/Add_1"],  # those of `balance`
        activation_type=quantization.QuantType.QUInt8,
        calibrate_method=quantization.CalibrationMethod.Percentile,
        extra_options={"CalibPercentile": 99.997},
        per_channel=True,
        reduce_range=True,  # x86 without VNNI saturates on full 8-bit weights
    )
