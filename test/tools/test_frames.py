"""Rendered frames agree with their labels, and the shipped model with both."""

import numpy as np
import pytest

from tools.frames.solids import Solid
from tools.frames.stored import Frames
from tools.frames.worlds import render_world
from tools.sector_scores import score_sectors


@pytest.mark.parametrize(
    ("shape", "hits"),
    [("box", [1.5, 1.5, 1.5]), ("cylinder", [1.5, 1.7, 1.7]), ("ellipsoid", [1.5, 1.7, np.inf])],
)
def test_rays_hit_each_shape_where_it_is(shape, hits):
    solid, forward = Solid(shape, (2, 0, 0), (1, 1, 1), 0, ""), np.float32([[1], [0], [0]])
    origins = np.array([(0, 0, 0), (0, 0.4, 0), (0, 0.4, 0.4)])
    assert [solid.hit(origin, forward)[0] for origin in origins] == pytest.approx(hits, abs=1e-5)
    assert solid.hit(origins[0], -forward)[0] == np.inf


def test_the_shipped_model_finds_the_floors_end_in_rooms_it_never_saw(tmp_path):
    render_world(seed=1000, rooms=5).save(tmp_path / "world.npz")
    tally = score_sectors([Frames.load(tmp_path / "world.npz")])
    obstacle, free = tally["obstacle"], tally["free"]
    assert obstacle["hazard"] > 0.7 * obstacle.total() > 100
    assert obstacle["free"] < 0.1 * obstacle.total()
    assert free["free"] > 0.85 * free.total() > 100
    assert free["hazard"] < 0.05 * free.total()
