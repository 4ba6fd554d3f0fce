import cmath
import math

import numpy as np
import pytest
from support.scene import START, fixed, free, unknown

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.wedges import FEW_WEDGES, Wedges
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense

MOUNT, BEARING = 0.1 + 0.05j, 0.5


def wedges_of(*sectors, last=()):
    judgment = Judgment("any", Sense.DEPTH, 7.0, 1.0, x=0.1, y=0.05, sectors=(*sectors, *last))
    return Wedges.of(judgment, sectors, START)


def at(distance, aside=0.0):
    """From the sensor, and in rad from the wedge's middle."""
    return fixed(MOUNT + cmath.rect(distance, BEARING + aside))


@pytest.mark.parametrize("count", [1, 30])
@pytest.mark.parametrize(
    ("grown", "inside", "outside"),
    [
        ({}, (0.99, 0), (1.01, 0)),
        ({}, (0.21, 0), (0.19, 0)),
        ({}, (0.99, 0.19), (0.99, 0.21)),
        ({}, (0.5, -0.19), (0.5, -0.21)),
        ({}, (0.5, 0), (0.5, math.pi)),
        ({"far": 0.1}, (1.09, 0.19), (1.11, 0)),
        ({"near": 0.1}, (0.11, 0), (0.09, 0)),
        ({"beside": 0.05}, (0.99, 0.245), (0.99, 0.255)),
        ({"beside": 0.05, "near": 0.2}, (0.04, math.pi), (0.06, math.pi)),
    ],
)
def test_a_wedge_holds_the_ground_between_its_sides_and_its_ends(count, grown, inside, outside):
    wedges = wedges_of(*[free(1.0, 0.4, near=0.2, bearing=BEARING)] * count)
    assert wedges.hold(at(*inside), **grown).all()
    assert not wedges.hold(at(*outside), **grown).any()


@pytest.mark.parametrize(
    ("width", "aside", "offset"),
    [
        (0.4, 0.2 + math.pi / 6, 0.25),
        (0.4, -0.2 - math.pi / 6, 0.25),
        (2.0, 1.0 - math.pi / 6, -0.25),
        (0.4, 0.2 + 2.0, 0.5),  # from the tip
        (0.4, math.pi, 0.5),
        (5.5, 2.75 - 5 * math.pi / 6, -0.25),  # far inside a wedge that is wider than a half
    ],
)
def test_an_offset_is_the_distance_from_the_nearer_side_and_negative_inside(width, aside, offset):
    wedges = wedges_of(free(1.0, width, bearing=BEARING))
    assert wedges.offsets(at(0.5, aside)).item() == pytest.approx(offset)


@pytest.mark.parametrize(("near", "free_from"), [(0.2, 0.6), (0.7, 0.7), (0.0, 0.0)])
def test_ground_is_free_only_from_where_the_robots_whole_height_is_in_view(near, free_from):
    wedges = wedges_of(free(1.0, near=near), last=[unknown(0.6, width=0.0)])
    assert (wedges.near.item(), wedges.floor_begins.item()) == (free_from, near)


def test_wedges_keep_their_shape_and_age_when_they_are_joined_and_chosen():
    groups = wedges_of(free(1.0, 0.2), free(2.0, 0.4)), Wedges.joined([]), wedges_of(free(3.0, 0.6))
    kept = Wedges.joined([each.columns for each in groups]).only(np.array([True, False, True]))
    assert (kept.far.tolist(), kept.half_width.tolist()) == ([1.0, 3.0], [0.1, 0.3])
    assert (kept.captured.tolist(), kept.travelled.tolist()) == ([7.0] * 2, [START.travelled] * 2)


def test_the_shortcut_for_many_wedges_holds_the_same_points():
    random = np.random.default_rng(0)
    shapes = random.uniform((-3, 0.01, 0.3, 0), (3, 0.6, 3, 0.2), (4 * FEW_WEDGES, 4))
    sectors = [Sector(Finding.FREE, *shape[:3], near=shape[3]) for shape in shapes]
    wedges = Wedges.of(Judgment("lidar", Sense.RANGE, 0.0, 1.0), sectors, FixedPose(1 + 2j, 0.5))
    points = 1 + 2j + random.normal(0, 1, 500) + 1j * random.normal(0, 1, 500)
    held = wedges.hold(points, beside=0.02, near=0.05, far=0.04)
    assert held.any()
    assert (held == (wedges.offsets(points, near=0.05, far=0.04) <= 0.02)).all()
