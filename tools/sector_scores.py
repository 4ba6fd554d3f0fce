"""Scores the camera's sectors on rendered frames, whose every pixel is labelled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.learning.camera_scores import SURE, camera_judge
from system1_agent.perception.camera.floor_memory import FloorSample
from system1_agent.perception.camera.view import SECTORS, View
from system1_agent.vocabulary import Finding, Mount
from tools.frames.stored import Frames

CLOSE = 0.6  # m, within which a mistake changes how the robot drives
_TOLERANCE = 0.25  # of the distance


def score_sectors(
    worlds: Iterable[Frames], model: str = "", floors: Sequence[FloorSample] = ()
) -> dict[str, Counter[str]]:
    """For sectors with a close obstacle, a close drop, or neither: what the judge said of them.

    The obstacles over which floor is seen count once more, as `low`.
    """
    tally: dict[str, Counter[str]] = {key: Counter() for key in ("obstacle", "low", "drop", "free")}
    for frames in worlds:
        judge = camera_judge(model, field_of_view=float(frames.views[0, 3]))
        judge.floors.restore(floors)
        while judge.floors.catch_up(judge.model):
            pass
        for picture, surfaces, (z, roll, pitch, _) in zip(*frames, strict=True):
            judge.mount = Mount(z=z, roll=roll, pitch=pitch)
            judge.forget()
            height, width = surfaces.shape
            distances = View(judge.settings, judge.mount, width, height).distances(height)
            cells = surfaces[::-1].reshape(height, SECTORS, -1).max(2)
            rows = np.argmax(np.vstack([cells, np.ones(SECTORS)]) != Surface.FLOOR, axis=0)
            ends = distances[rows, np.arange(SECTORS)]
            for number, sector in enumerate(judge.judge_picture(picture, 0.0).sectors):
                said = "free" if sector.finding is Finding.FREE else "hazard"
                said = said if sector.confidence >= SURE else "unsure"
                if ends[number] <= CLOSE:
                    truth = Surface(cells[min(rows[number], height - 1), number] or 1).name.lower()
                    reach = ends[number] * (1 + _TOLERANCE)
                elif ends[max(number - 1, 0) : number + 2].min() > CLOSE * (1 + _TOLERANCE):
                    truth, reach = "free", CLOSE
                else:
                    continue  # a hazard is just beside it or beyond it
                said = said if sector.distance <= reach else "free"
                tally[truth][said] += 1
                if truth == "obstacle" and Surface.FLOOR in cells[rows[number] :, number]:
                    tally["low"][said] += 1
    return tally
