"""Takes an exported model apart again, so that training can go on from it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from system1_agent.perception.camera.images import Picture

from .backbone import STAGES
from .examples import stages
from .head import Head

_USUAL_WEIGHT = 0.1  # what training leaves in a layer that is normalised, and its rate is made for


def extract_backbone(model: Path, file: Path) -> None:
    onnx.utils.extract_model(model, file, ["picture"], list(STAGES))


def read_head(model: Path, samples: Sequence[Picture]) -> Head:
    """It answers as the model does. The export has folded each normalisation into its convolution,
    and they are parted again by what that convolution gives for the `samples`."""
    graph, head = onnx.load(model).graph, Head()
    head.eval()
    stored = {each.name: torch.tensor(to_array(each)) for each in graph.initializer}
    # A node's name ends with its module's, such as from_picture.1.0.
    folded = {
        node.name.split("/")[-2]: [stored[name] for name in node.input[1:]]
        for node in graph.node
        if node.op_type == "Conv" and node.name.startswith("answers/")
    }
    with torch.no_grad():
        for name, parameter in head.named_parameters():
            # Only training asks for the surfaces, so they begin again, from zero.
            parameter.copy_(stored.get(f"answers/head.{name}", torch.zeros(())))
        hooks = [
            _unfold(layer[0], layer[1], *folded[f"{name}.0"])
            for name, layer in head.named_modules()
            if isinstance(layer, nn.Sequential) and isinstance(layer[0], nn.Conv2d)
        ]
        head(*stages(samples))
    for hook in hooks:
        hook.remove()
    return head


def _unfold(
    convolution: nn.Conv2d, norm: nn.BatchNorm2d, weights: Tensor, bias: Tensor
) -> torch.utils.hooks.RemovableHandle:
    scale = weights.square().mean((1, 2, 3)).sqrt().clamp(min=1e-12) / _USUAL_WEIGHT
    convolution.weight.copy_(weights / scale[:, None, None, None])

    def measure(_: nn.Module, given: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(given[0], (0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(scale * mean + bias)

    return norm.register_forward_pre_hook(measure)
