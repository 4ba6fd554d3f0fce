import pytest
from pytest import approx
from support.bench import bumper, echo, felt
from support.situations import left_by, saying, situation

from system1_agent.arbitration.safety.sensor_checks import cannot_tell, failed_sensor, lifted, tilt
from system1_agent.vocabulary import Hold, Status


@pytest.mark.parametrize(
    ("sensor", "speed", "left"),
    [
        ({}, 0.5, [0.0]),
        ({"required": False}, 0.5, [0.15]),
        ({"authority": "advise"}, 0.5, []),
        ({}, -0.5, []),
    ],
)
def test_a_failed_sensor_stops_or_slows_the_motion_that_it_guards(sensor, speed, left):
    bench = saying("front", front=None, sensors={"front": sensor})
    assert left_by(failed_sensor, situation(bench, (speed,))) == approx(left)


def test_a_sensor_that_never_worked_is_told_from_one_that_broke():
    bench = saying("front", front=None)
    assert [each.hold for each in failed_sensor(situation(bench, (0.5,)))] == [Hold.NOT_UP]
    bench.run(front=echo())
    bench.run(front={**echo(), "status": Status.BROKEN, "reason": "it is deaf"})
    (limit,) = failed_sensor(situation(bench, (0.5,)))
    assert (limit.reason, limit.hold) == ("front sonar: it is deaf", Hold.USUAL)


@pytest.mark.parametrize(
    ("status", "speed", "left"),
    [(Status.CANNOT_TELL, 0.5, [0.15]), (Status.CANNOT_TELL, -0.5, []), (Status.OK, 0.5, [])],
)
def test_a_sensor_that_cannot_tell_slows_the_motion_that_it_guards(status, speed, left):
    bench = saying("front", front={**echo(), "status": status})
    s = situation(bench, (speed,))
    assert left_by(cannot_tell, s) == approx(left)
    assert not any(limit.confidence for limit in cannot_tell(s))


@pytest.mark.parametrize(
    ("says", "holds"),
    [
        ({"imu": felt("tilt")}, tilt),
        ({"imu": felt("lifted")}, lifted),
        ({"imu": felt("free_fall")}, lifted),
        ({"bumper": {**bumper(), "label": "lifted"}}, lifted),
        ({"imu": felt("jolt")}, None),
    ],
)
def test_a_robot_that_leans_or_is_off_the_floor_stands(says, holds):
    s = situation(saying("imu", "bumper", **says), (0.5,))
    found = [(check, each.sensor, each.scale) for check in (tilt, lifted) for each in check(s)]
    assert found == [(holds, *says, 0)] * bool(holds)
