"""What a robot would do at a rendered frame, and whether that is wrong. It needs no PyTorch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.perception.camera.images import Picture
from system1_agent.perception.camera.view import SECTORS, View
from system1_agent.settings.rules import ConfidenceSettings
from system1_agent.vocabulary import Finding, Mount, Sector, Status
from tools.frames.stored import Frames

PATH, LANE = 0.6, 0.3  # m, ahead of the lens and across
MARGIN = 1.25  # a hazard this near to the path's limits may be placed on either side of them
_CONFIDENCE = ConfidenceSettings()


class Outcome(NamedTuple):
    way: str  # clear, obstacle, low or drop; or borderline, where nothing is wrong
    effect: str  # stop, slow or go

    @property
    def is_wrongly_held(self) -> bool:
        """Or held back: a doubt in one frame is often a stop in the next."""
        return self.way == "clear" and self.effect != "go"

    @property
    def wrongly_goes_on(self) -> bool:
        return self.way in ("obstacle", "low", "drop") and self.effect != "stop"


def outcome(sectors: Sequence[Sector], surfaces: Picture, view: View) -> Outcome:
    ahead = [each for each in sectors if _on_path(each.distance, each.bearing)]
    effect = "slow" if any(each.confidence < _CONFIDENCE.sure for each in ahead) else "go"
    return Outcome(_way(surfaces, view), "stop" if any(map(_holds, ahead)) else effect)


def score_worlds(worlds: Iterable[Path], model: str = "") -> dict[str, Counter[str]]:
    """For each kind of way, how often the camera's judge has each effect."""
    tally: dict[str, Counter[str]] = defaultdict(Counter)
    for world in worlds:
        frames = Frames.load(world)
        judge = camera_judge(model, float(frames.views[0, 3]))
        lens = "fisheye" if "fisheye" in world.stem else "pinhole"
        judge.settings = replace(
            judge.settings, lens=lens, floor_memory=False, online_learning=False
        )
        for picture, surfaces, (z, roll, pitch, _) in zip(*frames, strict=True):
            judge.mount = Mount(z=z, roll=roll, pitch=pitch)
            judge.forget()
            if (judgment := judge.judge_picture(picture, 0.0)).status is Status.OK:
                view = View(judge.settings, judge.mount, *surfaces.shape[::-1])
                way, effect = outcome(judgment.sectors, surfaces, view)
                tally[way][effect] += 1
    return tally


def _holds(sector: Sector) -> bool:
    """As in the arbiter: any drop, an obstacle that is sure, and a deep doubt."""
    is_sure = sector.finding is Finding.OBSTACLE and sector.confidence >= _CONFIDENCE.sure
    return sector.finding is Finding.DROP or is_sure or sector.confidence < _CONFIDENCE.unsure


def _way(surfaces: Picture, view: View) -> str:
    height = len(surfaces)
    cells = surfaces[::-1].reshape(height, SECTORS, -1).max(2)
    rows = np.argmax(np.vstack([cells, np.ones(SECTORS)]) != Surface.FLOOR, axis=0)
    ends = view.distances(height)[rows, np.arange(SECTORS)]
    within = [n for n in range(SECTORS) if _on_path(ends[n] * MARGIN, view.bearings[n])]
    if not within:
        is_near = any(map(_on_path, ends / MARGIN, view.bearings))
        return "borderline" if is_near else "clear"
    nearest = min(within, key=ends.__getitem__)
    beyond = cells[min(rows[nearest], height - 1) :, nearest]
    if beyond[0] == Surface.DROP:
        return "drop"
    return "low" if Surface.FLOOR in beyond else "obstacle"


def _on_path(distance: float, bearing: float) -> bool:
    return bool(distance <= PATH and abs(distance * np.sin(bearing)) <= LANE / 2)
