"""Fits the second look's calibration that is shipped, on the camera model's training places.

example: ./run python -m tools.second_look PHOTOS
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
from dataclasses import asdict
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from system1_agent.deliberation.second_look.calibration import (
    ENCODER_FILE,
    FORMAT,
    SHIPPED,
    Calibration,
    Weights,
)
from system1_agent.deliberation.second_look.viewers import Encoder
from system1_agent.learning.look_examples import floor_examples, judged_photos, side_examples
from system1_agent.learning.look_fitting import fit_look
from system1_agent.learning.photos import find_places
from system1_agent.learning.planner_score import load_cases
from system1_agent.learning.siglip import write_encoder


def sandbox_encoder() -> Path:
    """Fetched the first time, and kept in the sandbox."""
    if not (file := Path(os.environ["SYSTEM1_SANDBOX"], ENCODER_FILE)).exists():
        write_encoder(file)
    return file


async def fitted(places: list[Path]) -> Calibration:
    viewer = Encoder(sandbox_encoder())
    features, blocked, *_ = zip(*await floor_examples(viewer, judged_photos(places)), strict=True)
    # `fit_look` would weigh it against the camera's model, which was trained on these very photos.
    embeddings, *halves = np.split(np.array(features), 3, axis=1)
    probe = LogisticRegression(C=1, class_weight="balanced").fit(embeddings, blocked)
    slopes = probe.coef_[0].tolist() + [0] * sum(half.shape[1] for half in halves)
    floor = Weights(slopes, float(probe.intercept_[0]))
    return Calibration(floor, fit_look(await side_examples(viewer, load_cases())).weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="places, each with free/ and blocked/")
    calibration = asyncio.run(fitted(find_places(parser.parse_args().photos)))
    exact = json.dumps({"format": FORMAT, **asdict(calibration)})
    rounded = json.loads(exact, parse_float=lambda number: round(float(number), 6))
    SHIPPED.write_text(f"{json.dumps(rounded)}\n")
