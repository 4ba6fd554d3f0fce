import math

import numpy as np
import pytest
from support.scene import START, Scene, drop, free, obstacle, spots, unknown

from system1_agent.arbitration.world.projection import spot_of, touched
from system1_agent.vocabulary import Finding, Sense

LEFT = math.pi / 2


def hazards(*sectors, **fields):
    seen = Scene().observe("lidar", *sectors, **fields)
    return seen.hazards(seen.sectors)


def test_a_hazard_lies_at_the_end_of_its_sector_and_tells_who_found_it():
    (hazard,) = hazards(drop(0.6 - 0.8j, confidence=0.9), x=0.2, y=0.1, captured=99.0)
    assert spots(hazard.points) == {0.8 - 0.7j}
    assert hazard[:4] == ("lidar", Sense.RANGE, Finding.DROP, 0.9)
    assert (hazard.pose, hazard.captured, hazard.height) == (START, 99.0, 0.05)


@pytest.mark.parametrize(
    ("sector", "is_hazard"),
    [
        (obstacle(2.99), True),
        (obstacle(3.01), False),  # beyond its reach
        (obstacle(1.0, confidence=0.1), True),
        (free(1.0, confidence=0.79), True),
        (free(1.0, confidence=0.8), False),
        (unknown(1.0), False),
    ],
)
def test_findings_and_doubts_within_reach_are_hazards(sector, is_hazard):
    assert len(hazards(sector)) == is_hazard


def test_each_finding_and_tier_of_confidence_is_one_hazard_as_sure_as_its_least_sure_point():
    chances = {1.0: 0.9, 1.1: 0.8, 1.2: 0.79, 1.3: 0.5, 1.4: 0.49}
    found = hazards(drop(2.0), *(obstacle(at, confidence=each) for at, each in chances.items()))
    assert [(each.finding, each.confidence, spots(each.points)) for each in found] == [
        (Finding.DROP, 1.0, {2.0}),
        (Finding.OBSTACLE, 0.8, {1.0, 1.1}),
        (Finding.OBSTACLE, 0.5, {1.2, 1.3}),
        (Finding.OBSTACLE, 0.49, {1.4}),
    ]


@pytest.mark.parametrize(
    ("distance", "width", "count"), [(0.4, 0.061, 2), (0.5, 0.5, 10), (2.0, 0.5, 25)]
)
def test_an_arc_has_a_point_every_3_cm_from_side_to_side_and_at_most_25(distance, width, count):
    (hazard,) = hazards(obstacle(distance, width, bearing=-1.0))
    points = START.to_robot(hazard.points)
    assert np.abs(points) == pytest.approx([distance] * count)
    assert np.angle(points) == pytest.approx(np.linspace(-1 - width / 2, -1 + width / 2, count))


@pytest.mark.parametrize(
    ("mount", "bearing", "distance", "spot"),
    [
        (0j, 0.0, 0.0, 0.15),
        (0j, 0.0, 0.16, 0.16),
        (0.09, 0.0, 0.01, 0.15),
        (0.09, LEFT, 0.0, 0.09 + 0.12j),
        (0.09j, LEFT, 0.0, 0.15j),
        (0.09, math.pi, 0.2, -0.15),
        (-0.2, LEFT, 0.05, -0.2 + 0.05j),  # the sensor sticks out
    ],
)
def test_a_point_inside_the_body_is_put_where_the_beam_leaves_it(mount, bearing, distance, spot):
    (hazard,) = hazards(obstacle(distance, bearing=bearing), x=mount.real, y=mount.imag)
    assert spots(hazard.points) == {spot}


@pytest.mark.parametrize(
    ("sensor", "confidence", "may_be_false"),
    [("sonar", 0.79, True), ("sonar", 0.8, False), ("lidar", 0.5, False), ("cliff", 0.5, False)],
)
def test_only_a_sonars_unsure_echo_may_be_false(sensor, confidence, may_be_false):
    seen = Scene().observe(sensor, free(2.0), obstacle(1.0, confidence=confidence))
    assert seen.is_unconfirmed == may_be_false


def test_a_sectors_spot_is_the_middle_of_its_end():
    judgment = Scene().judgment("cliff", x=0.1, y=-0.1)
    assert spot_of(judgment, free(0.3 + 0.4j, 0.5)) == pytest.approx(0.4 + 0.3j)


@pytest.mark.parametrize(("width", "half"), [(1.0, 0.5), (7.0, math.pi)])
def test_a_touch_lies_just_outside_the_rim_and_at_most_once_round_it(width, half):
    points = touched(Scene().body, 0.7, width)
    assert points == pytest.approx(0.153 * np.exp(1j * np.linspace(0.7 - half, 0.7 + half, 9)))
