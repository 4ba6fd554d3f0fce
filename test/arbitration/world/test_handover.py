import pytest
from support.scene import Scene

from system1_agent.arbitration.world.handover import hand_over, take_over
from system1_agent.arbitration.world.hazards import Stage
from system1_agent.vocabulary import Finding, Handover, KeptHazard, Odometry, Pose, Sense, Velocity

OBSTACLE, DROP = Finding.OBSTACLE, Finding.DROP


@pytest.mark.parametrize(
    ("sensor", "finding", "stage", "confidence", "is_kept"),
    [
        ("sonar", OBSTACLE, Stage.REMEMBERED, 0.8, True),
        ("sonar", OBSTACLE, Stage.FOUND, 1.0, False),
        ("depth", OBSTACLE, Stage.FOUND, 1.0, True),
        ("cliff", DROP, Stage.FOUND, 1.0, True),
        ("cliff", DROP, Stage.FOUND, 0.79, False),
        ("camera", DROP, Stage.FOUND, 0.6, True),
        ("camera", OBSTACLE, Stage.REMEMBERED, 0.79, False),
    ],
)
def test_what_the_next_arbiter_may_not_see_again_is_handed_over(
    sensor, finding, stage, confidence, is_kept
):
    scene = Scene()
    scene.know(sensor, 0.5, finding=finding, stage=stage, confidence=confidence)
    assert len(hand_over(scene.evidence, wandering=False).hazards) == is_kept


def test_points_within_one_and_a_half_metres_are_given_in_centimetres_from_the_robot():
    scene = Scene()
    scene.know("cliff", 1.99, 2.01, 0.623 - 0.456j, finding=DROP)
    scene.know("sonar", 3.0)
    scene.go(0.5)
    kept = KeptHazard("cliff", Sense.FLOOR, DROP, (0.12, -0.46, 1.49, 0.0))
    assert hand_over(scene.evidence, wandering=True) == Handover(True, (kept,))


def test_only_the_60_nearest_points_of_a_hazard_are_handed_over():
    scene = Scene()
    scene.know("lidar", *(each / 100 for each in range(100, 20, -1)))
    (kept,) = hand_over(scene.evidence, wandering=False).hazards
    assert kept.points[::2] == tuple(each / 100 for each in range(21, 81))


@pytest.mark.parametrize(
    ("known", "given"), [([0.5], Velocity(0.31, -0.12, 0.46)), ([], Velocity())]
)
def test_the_velocity_is_handed_over_only_with_hazards(known, given):
    scene = Scene()
    scene.know("sonar", *known)
    scene.evidence.take_odometry(Odometry(scene.now, Pose(), Velocity(0.312, -0.123, 0.456)))
    assert hand_over(scene.evidence, wandering=False).velocity == given


def test_a_robot_at_rest_takes_over_the_hazards_of_the_sensors_that_it_still_has():
    scene = Scene("cliff")
    kept = [
        KeptHazard(name, Sense.FLOOR, DROP, (0.5, 0.1, 0.6, -0.2)) for name in ("cliff", "gone")
    ]
    take_over(Handover(hazards=tuple(kept)), scene.evidence)
    assert [each[:4] for each in scene.map.hazards] == [("cliff", Sense.FLOOR, DROP, 1.0)]
    assert scene.remembered() == {0.5 + 0.1j, 0.6 - 0.2j}


def test_a_moving_robot_may_have_run_on_and_then_braked():
    scene = Scene(robot={"braking": 1.25})
    kept = KeptHazard("cliff", Sense.FLOOR, DROP, (1.0, 0.0))
    take_over(Handover(hazards=(kept,), velocity=Velocity(0.5)), scene.evidence)
    ahead = [each.real for each in scene.remembered()]
    assert (min(ahead), max(ahead)) == (0.5, 1.0)  # 0.4 m in 0.8 s, and 0.1 m to stop
