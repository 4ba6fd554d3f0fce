"""Labelled pictures with the backbone's features, stored once and read by every epoch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from system1_agent.perception.camera.images import Picture

from .backbone import HEIGHT, STAGES, WIDTH, as_input, balance
from .variation import Labelled

_STEPS_PER_UNIT = 16  # finer than the backbone's own integers
EXAMPLE = np.dtype(
    [
        ("picture", np.uint8, (HEIGHT, WIDTH, 3)),
        ("surfaces", np.uint8, (HEIGHT, WIDTH)),
        ("is_photo", np.bool_),
        ("fine", np.uint8, (HEIGHT // 4, WIDTH // 4, 64)),
        ("middle", np.uint8, (HEIGHT // 8, WIDTH // 8, 128)),
        ("coarse", np.uint8, (HEIGHT // 16, WIDTH // 16, 256)),
    ]
)


def store_examples(file: Path, backbone: Path, labelled: Iterable[Labelled], photos: bool) -> None:
    if file.exists():
        return
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, examples = onnxruntime.InferenceSession(backbone, options), []
    for picture, surfaces in labelled:
        stages = session.run(STAGES[1:], {"picture": as_input(picture)})
        steps = [
            (each[0].transpose(1, 2, 0) * _STEPS_PER_UNIT + 0.5).clip(0, 255) for each in stages
        ]
        examples.append(np.array((picture, surfaces, photos, *steps), EXAMPLE))
    with (partial := file.with_suffix(".partial")).open("wb") as stream:
        np.save(stream, np.stack(examples))
    partial.replace(file)


def open_examples(files: Sequence[Path]) -> list[Picture]:
    """One entry an example, still on disk."""
    stored = [np.asarray(np.load(file, mmap_mode="r")) for file in files]
    return [each[at : at + 1] for each in stored for at in range(len(each))]


def field(batch: Sequence[Picture], name: str) -> Tensor:
    return torch.from_numpy(np.concatenate([example[name] for example in batch]))


def stages(batch: Sequence[Picture]) -> list[Tensor]:
    """What the backbone gives for these examples."""
    picture, *features = (
        field(batch, name).permute(0, 3, 1, 2).float() for name in ("picture", *STAGES[1:])
    )
    return [balance(picture), *(each.div_(_STEPS_PER_UNIT) for each in features)]
