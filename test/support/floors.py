"""A world of flat colours, and a stand-in for a model that is wrong about some of them.

It serves tests of what the floor memory does with a model's answers, and of no model's skill.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from system1_agent.perception.camera.images import resize
from system1_agent.perception.camera.view import View
from system1_agent.perception.models.model import Prediction
from system1_agent.vocabulary import Mount

WOOD, RUG, SHOE, VOID = (200, 150, 90), (40, 70, 200), (200, 30, 30), (20, 20, 20)
MOUNT = {"x": 0.15, "z": 0.12, "pitch": 0.25}
CAMERA = {"type": "camera", "topic": "image", "mount": MOUNT}


@cache
def _points(settings):
    return View(settings, Mount(**MOUNT), 128, 96).points(96, 128)


class Box(NamedTuple):
    """Of one colour, and across the way. A mark is one without height."""

    colour: tuple
    x: float
    width: float
    height: float
    length: float = 0.12

    def covers(self, points, x):
        """Each ray is followed from the floor up to the box's top."""
        lens = MOUNT["x"]
        shares = 1 - np.linspace(0, min(self.height / MOUNT["z"], 0.97), 40)[:, None, None]
        passed = x + lens + shares * (points - lens)
        along, aside = passed.real - self.x, np.abs(passed.imag)
        covered = ((along >= 0) & (along < self.length) & (aside < self.width / 2)).any(0)
        return np.logical_or.accumulate(covered[::-1])[::-1] if self.height > 0.12 else covered


def picture_of(strips, settings, x, boards=0.06, boxes=()):
    """From `x` along the way. `strips` has the place at which each colour begins."""
    points = _points(settings)
    along = points.real.clip(max=30) + x
    picture = np.zeros((96, 128, 3))
    for begins, colour in sorted(strips.items()):
        picture[along >= begins] = colour
    shades = 1 + boards * np.sin(17 * along) * np.cos(9 * points.imag.clip(-30, 30))
    picture *= np.where(points.real > 9, 0.5, shades)[..., None]
    for box in boxes:
        picture[box.covers(points, x)] = box.colour
    return picture.astype(np.uint8)


class ColourModel:
    """The floor ends at the first of the `obstacles` or `drops`, which are colours."""

    warning = ""

    def __init__(self, real, obstacles=(RUG, SHOE), drops=(VOID,), novelty=0.5):
        self.manifest, self.folder = real.manifest, real.folder
        self.kinds, self.novelty = (obstacles, drops), novelty

    def predict(self, picture):
        small = resize(picture, 24, 64).astype(float)
        masks = np.zeros((2, 64, 24), bool)
        for kind, colours in enumerate(self.kinds):
            for colour in colours:
                masks[kind] |= np.abs(small - colour).max(2) < 20
        masks[0, 0], masks[1, 0] = True, False
        rows, columns = 63 - masks.any(0)[::-1].argmax(0), np.arange(24)
        floor = np.zeros((2, 64, 24), np.float32)
        floor[masks[1, rows, columns].astype(int), rows, columns] = 1
        hazard = 0.95 if rows[12] > 30 else 0.05
        cells = np.ones((4, 16, 12), np.float32)
        return Prediction(np.array([1 - hazard, hazard, 0]), floor, self.novelty, cells=cells)


class EdgeModel(ColourModel):
    """It stops at both edges of a rug, and its features of the far one are unlike any other."""

    def predict(self, picture):
        said = super().predict(picture)
        is_rug = np.abs(resize(picture, 24, 64).astype(float) - RUG).max(2) < 20
        if not is_rug[-1].all():
            return said
        row = max(np.flatnonzero(~is_rug[:, 12]))
        floor, cells = np.zeros_like(said.floor), said.cells.copy()
        floor[0, row], cells[:2, row // 4] = 1, -1
        return said._replace(floor=floor, cells=cells)


class ShadowModel(ColourModel):
    """It sees a drop where the first of the `drops` ends, and its features differ by the `side`."""

    side = 0  # or one for each column of cells

    def predict(self, picture):
        said = super().predict(picture)
        is_near = np.abs(resize(picture, 24, 64).astype(float) - self.kinds[1][0]).max(2) < 20
        ends = np.vstack([is_near[1:] & ~is_near[:-1], np.zeros(24, bool)])
        ends[:26], ends[0] = False, True
        floor = np.zeros_like(said.floor)
        rows = 63 - ends[::-1].argmax(0)
        floor[np.sign(rows), rows, np.arange(24)] = 1
        cells = said.cells.copy()
        cells[self.side, rows[::2] // 4, np.arange(12)] = -3
        return said._replace(floor=floor, cells=cells)
