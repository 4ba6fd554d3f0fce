import math
from dataclasses import replace

import numpy as np
import pytest

from system1_agent.perception.camera.sectors import describe, floor_sectors, with_label
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.view import View
from system1_agent.vocabulary import Finding, InputError, Mount

SETTINGS = CameraSettings(type="camera", topic="image")
MOUNT = Mount(z=0.12, pitch=0.25)
VIEW = View(SETTINGS, MOUNT, 320, 240)
OBSTACLE, DROP = 0, 1


def row_of(distance):
    below_axis = math.atan2(MOUNT.z, distance) - MOUNT.pitch
    return int(32 * (1 + math.tan(below_axis) / (0.75 * math.tan(0.7))))


def floor(*ends, columns=slice(None)):
    """Open floor, but for these (kind, distance, chance) in those columns."""
    chances = np.zeros((2, 64, 24))
    for kind, distance, chance in ends:
        chances[kind, row_of(distance), columns] = chance
    chances[OBSTACLE, row_of(5.0)] = 1 - chances.sum((0, 1))
    return chances


def centre(*ends):
    return floor_sectors(floor(*ends), VIEW)[6]


def test_open_floor_is_free_from_the_pictures_edge_to_the_end_of_sight():
    sector = centre()
    assert (sector.finding, sector.distance, sector.confidence) == (Finding.FREE, 1.2, 1.0)
    assert sector.near == pytest.approx(0.12 / math.tan(0.25 + 0.563), abs=0.005)


@pytest.mark.parametrize("distance", [0.15, 0.3, 0.6, 1.0])
@pytest.mark.parametrize(("kind", "finding"), [(OBSTACLE, Finding.OBSTACLE), (DROP, Finding.DROP)])
def test_a_hazard_is_placed_by_its_row(distance, kind, finding):
    sector = centre((kind, distance, 0.9))
    assert (sector.finding, sector.confidence) == (finding, pytest.approx(0.9))
    assert sector.distance == pytest.approx(distance, rel=0.12)


def test_an_unclear_kind_makes_no_hazard_less_certain():
    assert centre((OBSTACLE, 0.4, 0.45), (DROP, 0.4, 0.5)).confidence == pytest.approx(0.95)


def test_doubt_is_not_hidden_by_the_wall_behind_it():
    sector = centre((OBSTACLE, 0.3, 0.35), (OBSTACLE, 0.9, 0.65))
    assert (sector.finding, sector.confidence) == (Finding.FREE, pytest.approx(0.65))
    assert sector.distance == pytest.approx(0.3, abs=0.02)


def test_far_doubt_only_shortens_the_sight():
    sector = centre((OBSTACLE, 0.9, 0.6))
    assert (sector.finding, sector.confidence) == (Finding.FREE, 1.0)
    assert 0.75 < sector.distance <= 0.9


def test_one_column_on_the_left_blocks_one_sector_on_the_left():
    sectors = floor_sectors(floor((OBSTACLE, 0.4, 1.0), columns=slice(3, 4)), VIEW)
    (blocked,) = [sector for sector in sectors if sector.finding is Finding.OBSTACLE]
    assert blocked.bearing == pytest.approx(0.57, abs=0.03)
    assert describe(sectors) == f"left blocked at {blocked.distance:.2f} m, centre free, right free"


@pytest.mark.parametrize("lens", ["pinhole", "fisheye"])
def test_sectors_tile_the_view_round_the_mounts_yaw(lens):
    view = View(replace(SETTINGS, lens=lens), replace(MOUNT, yaw=1.0), 320, 240)
    bearings, halves = np.array(view.bearings), np.array(view.widths) / 2
    assert bearings[:-1] - halves[:-1] == pytest.approx(bearings[1:] + halves[1:])
    assert (bearings.mean(), 2 * halves.sum()) == pytest.approx((1.0, 1.42), abs=0.03)


def test_a_squeezed_picture_needs_its_vertical_field_of_view():
    squeezed = View(replace(SETTINGS, vertical_field_of_view=1.127), MOUNT, 224, 224)
    assert squeezed.distances(8)[:5] == pytest.approx(VIEW.distances(8)[:5], rel=0.01)


def test_a_steep_camera_calls_nothing_free_beyond_its_picture():
    view = View(SETTINGS, replace(MOUNT, pitch=0.9), 320, 240)
    all_floor = np.zeros((2, 64, 24))
    all_floor[OBSTACLE, 0] = 1
    sector = floor_sectors(all_floor, view)[6]
    assert sector.finding is Finding.FREE
    assert 0.3 < sector.distance <= 0.12 / math.tan(0.9 - 0.563)


def test_a_camera_that_sees_no_floor_says_so():
    with pytest.raises(InputError, match="shows no floor"):
        View(SETTINGS, replace(MOUNT, pitch=-0.7), 320, 240)


@pytest.mark.parametrize(
    ("end", "label", "expected"),
    [
        ((OBSTACLE, 0.4, 1), Finding.OBSTACLE, (Finding.OBSTACLE, 0.4, 1)),
        ((OBSTACLE, 3.0, 1), Finding.OBSTACLE, (Finding.OBSTACLE, 0.05, 0.9)),
        ((OBSTACLE, 0.4, 1), Finding.FREE, (Finding.OBSTACLE, 0.4, 0.7)),
        ((DROP, 0.4, 1), Finding.FREE, (Finding.DROP, 0.4, 1)),
    ],
)
def test_a_users_label_corrects_obstacles_and_keeps_distances_and_drops(end, label, expected):
    sector = with_label(floor_sectors(floor(end), VIEW), label, 0.9)[6]
    assert sector.finding is expected[0]
    assert (sector.distance, sector.confidence) == pytest.approx(expected[1:], abs=0.03)
