import numpy as np
import pytest

from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.surfaces import Surfaces
from system1_agent.perception.camera.view import View
from system1_agent.vocabulary import Mount

VIEW = View(CameraSettings(type="camera", topic="image"), Mount(z=0.12, pitch=0.25), 128, 96)
IN_SIGHT = VIEW.cells(16, 12)[1] <= VIEW.sight


def wide_share(*patches, pattern=False):
    """Of the last patch, after frames that showed each of them in turn."""
    surfaces = Surfaces()
    for patch in patches:
        colours = np.zeros((16, 12, 3), np.float32)
        colours[~IN_SIGHT] = -1
        colours[patch] = 1 + pattern * np.random.default_rng(0).uniform(0, 5, colours[patch].shape)
        wide = surfaces.find(colours, VIEW)
    return wide[patches[-1]][IN_SIGHT[patches[-1]]].mean()


@pytest.mark.parametrize("pattern", [False, True])
def test_a_rug_is_wide_and_a_toy_is_not_whatever_their_colours(pattern):
    assert wide_share(np.s_[6:8, 1:11], pattern=pattern) == 1
    assert wide_share(np.s_[6:8, 5:8], pattern=pattern) == 0


def test_a_wall_is_no_ground():
    assert wide_share(np.s_[:8, :]) == 0


def test_what_fills_the_view_from_close_by_is_what_it_was_further_off():
    near = np.s_[8:14, :]
    assert wide_share(np.s_[6:8, :], np.s_[6:10, :], np.s_[7:12, :], near) == 1
    assert wide_share(np.s_[6:8, 4:8], np.s_[6:10, 3:9], np.s_[7:12, 1:11], near) == 0
