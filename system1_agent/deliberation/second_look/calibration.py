"""What `system1 eval planner` has found out about a model, kept on the machine that asks it."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...vocabulary import InputError
from ..json_file import read_json, write_json
from ..planner.request import Look, PlannerError

FORMAT = 1
MOST_EVIDENCE = 6.0  # log odds; no opinion counts for more
ENCODER_FILE = "siglip-base-patch16-224.onnx"
SHIPPED = Path(__file__).with_name("siglip_calibration.json")


@dataclass(frozen=True)
class Weights:
    """From a viewer's numbers to what they add to the log odds that the way is blocked."""

    slopes: Sequence[float]
    bias: float

    def evidence(self, features: Sequence[float]) -> float:
        if len(features) != len(self.slopes):
            raise PlannerError("the calibration is of another model; run: system1 eval planner")
        total = self.bias + sum(s * f for s, f in zip(self.slopes, features, strict=True))
        return min(max(total, -MOST_EVIDENCE), MOST_EVIDENCE) if math.isfinite(total) else 0.0


@dataclass(frozen=True)
class Calibration:
    """A model has no weights for a look at which it showed no skill."""

    floor: Weights | None = None
    side: Weights | None = None
    picks_skills: bool = True  # false once it has done no better than the fallback

    def weights(self, look: Look) -> Weights | None:
        return self.floor if look is Look.FLOOR else self.side


def calibration_file(model: str) -> Path:
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "system1_agent/calibrations" / f"{quote(model, safe='')[-200:]}.json"


def load_calibration(model: str) -> Calibration:
    """The user's own, or else the one that is shipped for the file of `system1 encoder`."""
    file = calibration_file(model)
    if Path(model).name == ENCODER_FILE and not os.path.lexists(file):
        file = SHIPPED
    try:
        return read_json(file, FORMAT, _parse, Calibration())
    except InputError as error:
        raise PlannerError(str(error)) from None


def _parse(data: Any) -> Calibration:
    floor, side = (
        each and Weights(list(map(float, each["slopes"])), float(each["bias"]))
        for each in (data["floor"], data["side"])
    )
    return Calibration(floor, side, bool(data["picks_skills"]))


def save_calibration(model: str, calibration: Calibration) -> None:
    write_json(calibration_file(model), {"format": FORMAT, **asdict(calibration)})
