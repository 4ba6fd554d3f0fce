import math
from dataclasses import replace

import pytest
from support.scene import START, Scene, free, pose, rounded, spots, unknown

from system1_agent.arbitration.world.verdict_release import VerdictRelease
from system1_agent.vocabulary import Finding

WIDE = [free(0.3, 2.4)]
LEFT = math.pi / 2


def released(sectors=WIDE):
    """A square of 0.8 m before a camera at 0.2 m ahead and 0.1 m to the left, at the time 100."""
    view = Scene().judgment("camera", *sectors, x=0.2, y=0.1, after=0.0)
    return VerdictRelease.of(view, START, 0.8)


@pytest.mark.parametrize(
    ("sectors", "inside", "outside"),
    [
        (WIDE, (0.79, 0.79 + 0.39j, 0.4 - 0.39j), (0.81, 0.4 + 0.41j, 0.4 - 0.41j)),
        ([free(0.3, 2.4, bearing=LEFT)], (0.79j, 0.4j + 0.39), (0.81j, 0.4j + 0.41, -0.4j)),
        # A camera may have put a thing 8 cm outside its own view.
        ([free(0.3, 0.01, near=0.3)], (0.23, 0.5 + 0.08j), (0.21, 0.5 + 0.09j)),
        (
            [free(0.3, 1.0, bearing=0.5), unknown(0, 1.0, bearing=-0.5)],
            (0.79 + 0.3j,),
            (0.5 - 0.1j,),
        ),
    ],
)
def test_it_covers_the_part_of_the_square_that_the_camera_had_in_view(sectors, inside, outside):
    """The spots are from the camera."""
    inside, outside = ([0.2 + 0.1j + each for each in part] for part in (inside, outside))
    hazard = Scene().hazard("camera", *inside, *outside)
    assert spots(hazard.points[released(sectors).covers(hazard)]) == rounded(*inside)


@pytest.mark.parametrize(
    ("sensor", "finding", "confidence", "below", "is_covered"),
    [
        ("camera", Finding.OBSTACLE, 1.0, math.inf, True),
        ("camera", Finding.DROP, 0.5, math.inf, False),
        ("camera2", Finding.OBSTACLE, 0.5, math.inf, False),
        ("camera", Finding.FREE, 0.79, 0.8, True),
        ("camera", Finding.OBSTACLE, 0.8, 0.8, False),
    ],
)
def test_it_covers_only_that_cameras_obstacles_and_doubts(
    sensor, finding, confidence, below, is_covered
):
    hazard = Scene().hazard(sensor, 0.5, finding=finding, confidence=confidence)
    assert replace(released(), below=below).covers(hazard).tolist() == [is_covered]


@pytest.mark.parametrize(
    ("now", "travelled", "holds"), [(109.9, 1.59, True), (110.1, 0.0, False), (100.0, 1.61, False)]
)
def test_it_lasts_for_one_crossing_and_at_most_10_s(now, travelled, holds):
    assert released().holds(now, pose(travelled=travelled)) == holds


def test_a_large_square_is_covered_right_to_its_far_corners():
    scene = Scene()
    release = VerdictRelease.of(scene.judgment("camera", *WIDE), START, 2.0)
    assert release.covers(scene.hazard("camera", 1.99 + 0.99j, 1.99 - 0.99j)).all()


def test_a_settled_doubt_is_no_released_ground():
    assert released().is_within(0.0, START)
    assert not replace(released(), below=1.0).is_within(0.0, START)
