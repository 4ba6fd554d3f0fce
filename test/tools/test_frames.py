"""Rendered frames agree with their labels, and the shipped model with both."""

import numpy as np
import pytest

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.vocabulary import Mount
from tools.frames.materials import Materials
from tools.frames.passages import Passage
from tools.frames.solids import Solid, hump, surfaces_seen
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


@pytest.mark.parametrize("slope", [0.05, 0.2])
def test_a_ramp_is_floor_along_its_length_and_an_obstacle_from_its_side(slope):
    floor = Solid("box", (0, 0, -0.5), (200, 200, 1), 0, "")
    ramp = hump(0, 0, 0, (0.5, 0.3, 4.0), slope, "")

    def lower_half(view):
        return surfaces_seen(view, 1.4, (192, 144), floor, [], ramp)[72:]

    for x in np.arange(-1.0, 0.3, 0.05):
        ground = np.clip(0.65 - abs(x), 0, 0.5) * slope
        assert (lower_half(Mount(x=x, z=ground + 0.12, pitch=0.25)) == Surface.FLOOR).all()
    assert Surface.OBSTACLE in lower_half(Mount(y=-2.3, z=0.12, pitch=0.25, yaw=np.pi / 2))


def test_the_shadows_of_a_passage_fall_on_the_ways_from_which_it_is_seen(tmp_path):
    random, sun = np.random.default_rng(0), 0.9 - 0.6j
    materials, shaded = Materials(random, tmp_path, []), []
    to_the_sun = np.float32([[-sun.real], [-sun.imag], [1]]) / np.hypot(abs(sun), 1)
    for room in (Passage(random, materials, 0, sun) for _ in range(10)):
        overhead = [each for each in room.things if each.centre[2] - each.size[2] / 2 > 0.4]
        for way in room.ways["shadow"]:
            spots = [way.at(share * way.length) for share in np.linspace(-0.5, 0.5, 9)]
            origins = np.array([(spot.real, spot.imag, 0) for spot in spots])
            shaded.append(any(s.hit(at, to_the_sun)[0] < 9 for s in overhead for at in origins))
    assert np.mean(shaded) > 0.85


def test_the_shipped_model_finds_the_floors_end_in_rooms_it_never_saw(tmp_path):
    render_world(seed=1000, rooms=5).save(tmp_path / "world.npz")
    tally = score_sectors([Frames.load(tmp_path / "world.npz")])
    obstacle, free = tally["obstacle"], tally["free"]
    assert obstacle["hazard"] > 0.7 * obstacle.total() > 100
    assert obstacle["free"] < 0.1 * obstacle.total()
    assert free["free"] > 0.85 * free.total() > 100
    assert free["hazard"] < 0.05 * free.total()
