import numpy as np
import pytest
from support.scene import Scene, fixed, spots

from system1_agent.arbitration.world.hazards import HazardTable, Stage
from system1_agent.vocabulary import Finding

OBSTACLE, DROP, UNKNOWN = Finding.OBSTACLE, Finding.DROP, Finding.UNKNOWN
TRAITS = ("is_ranged", "is_measured_drop", "is_releasable", "is_unseen_obstacle", "may_be_drop")


@pytest.mark.parametrize(
    ("sensor", "finding", "stage", "traits"),
    [
        ("sonar", OBSTACLE, Stage.FOUND, {"is_ranged"}),
        ("depth", OBSTACLE, Stage.REMEMBERED, {"is_ranged", "is_unseen_obstacle"}),
        ("depth", UNKNOWN, Stage.REMEMBERED, {"is_ranged", "is_releasable", "may_be_drop"}),
        ("cliff", DROP, Stage.REMEMBERED, {"is_measured_drop", "may_be_drop"}),
        ("camera", DROP, Stage.FOUND, {"is_releasable", "may_be_drop"}),
        ("camera", OBSTACLE, Stage.FOUND, {"is_releasable"}),
        ("bumper", OBSTACLE, Stage.FOUND, set()),
    ],
)
def test_what_a_hazard_is_follows_from_who_found_what(sensor, finding, stage, traits):
    hazard = Scene().hazard(sensor, 1.0, finding=finding)._replace(stage=stage)
    assert {each for each in TRAITS if getattr(hazard, each)} == traits


@pytest.mark.parametrize(("others", "kept"), [((), {1.0, 1.2}), ((1.09, 5j), {1.2})])
def test_a_hazard_apart_from_other_points_keeps_those_that_are_far_enough(others, kept):
    assert spots(Scene().hazard("lidar", 1.0, 1.2).apart_from(fixed(*others), 0.1).points) == kept


def test_a_sensors_new_rows_replace_only_its_own_at_that_stage():
    scene = Scene()
    scene.know("sonar", 1.0, stage=Stage.CONFIRMED)
    scene.know("sonar", 2.0, stage=Stage.FOUND)
    scene.know("lidar", 3.0, stage=Stage.CONFIRMED)
    new = [scene.hazard("sonar", 4.0), scene.hazard("sonar")]
    scene.map.table.put(Stage.CONFIRMED, "sonar", new)
    assert (scene.found(), scene.confirmed(), scene.confirmed("sonar")) == ({2.0}, {3, 4}, {4.0})
    assert len(scene.map.table.rows) == 3  # and none without points


@pytest.mark.parametrize(
    ("chosen", "left"),
    [
        (True, []),
        (False, [{1.0, 2.0}]),
        (np.array([True, True]), []),
        (np.array([True, False]), [{2.0}]),
        (np.array([False, False]), [{1.0, 2.0}]),
    ],
)
def test_a_row_goes_with_its_last_point(chosen, left):
    table = HazardTable([Scene().hazard("lidar", 1.0, 2.0)])
    table.remove(lambda _: chosen)
    assert [spots(each.points) for each in table.rows] == left


@pytest.mark.parametrize(
    ("again", "ages"), [(1.019, {1.0: 0, 2.0: 0.5}), (1.021, {1.0: 0.5, 2.0: 0.5, 1.021: 0})]
)
def test_a_point_that_is_seen_again_stays_where_it_was_and_is_young_again(again, ages):
    scene = Scene()
    scene.know("depth", 1.0, 2.0)
    scene.go(0.5j)
    scene.know("depth", again)
    (row,) = scene.map.table.rows
    assert row.points == pytest.approx(fixed(*ages))
    assert scene.pose.travelled - row.travelled == pytest.approx(list(ages.values()))


@pytest.mark.parametrize("chances", [(0.6, 0.9), (0.9, 0.6)])
def test_a_memory_is_as_sure_as_its_surest_sighting(chances):
    scene = Scene()
    for each in chances:
        scene.know("camera", 1.0, confidence=each)
    scene.know("camera", confidence=1.0)  # no point, so no sighting
    assert [row.confidence for row in scene.map.table.rows] == [0.9]


def test_a_drop_and_an_obstacle_at_one_spot_are_remembered_apart():
    scene = Scene()
    scene.know("depth", 1.0, finding=DROP)
    scene.know("depth", 1.0, 2.0)
    rows = {row.finding: spots(row.points) for row in scene.map.table.rows}
    assert rows == {DROP: {1.0}, OBSTACLE: {1.0, 2.0}}


@pytest.mark.parametrize("count", [300, 301, 400])
def test_a_full_memory_keeps_the_300_nearest_points(count):
    scene = Scene()
    scene.know("lidar", *(each / 100 for each in range(count, 0, -1)))
    assert scene.remembered() == {each / 100 for each in range(1, 301)}
