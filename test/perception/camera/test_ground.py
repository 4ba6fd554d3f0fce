import math

import numpy as np
import pytest

from system1_agent.perception.camera.ground import from_above
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.view import View
from system1_agent.vocabulary import GROUND_CELLS, Mount


@pytest.mark.parametrize("lens", ["pinhole", "fisheye"])
@pytest.mark.parametrize("roll", [0.0, 0.1, math.pi])
def test_a_square_mark_is_square_and_in_its_place_from_above(lens, roll):
    settings = CameraSettings(type="camera", topic="image", lens=lens)
    view = View(settings, Mount(z=0.12, pitch=0.3, roll=roll), 320, 240)
    spots = view.points(240, 320) - (0.3 + 0.05j)
    upright = np.full((240, 320, 3), 200, np.uint8)
    upright[(abs(spots.real) < 0.05) & (abs(spots.imag) < 0.05)] = 0
    pixels = from_above(np.ascontiguousarray(np.rot90(upright, view.quarter_turns)), view, 0.6)
    cells = np.frombuffer(pixels, np.uint8).reshape(GROUND_CELLS, GROUND_CELLS, 4)
    rows, columns = np.nonzero((cells[..., 0] < 100) & (cells[..., 3] > 0))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (20, 27, 16, 23)
    assert not cells[-1, :, 3].any() and cells[0, :, 3].all()
