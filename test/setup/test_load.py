import pytest

from system1_agent.setup.load import JudgeLoad, Load

CAMERA, IMU = JudgeLoad("eye", 0.04, 15, True), JudgeLoad("imu", 0.0001, 1000, False)


@pytest.mark.parametrize(
    ("load", "remedy"),
    [
        (Load([CAMERA, IMU], 0.1, 0.3), "lower sensors.eye.max_rate"),
        (Load([CAMERA, IMU], 0.1, 0.9), "the driver of imu send less often"),
        (Load([JudgeLoad("lidar", 0.02, 40, False)], 0.1, 0.1), "the driver of lidar"),
    ],
)
def test_too_much_load_is_a_warning_that_names_what_to_lower(load, remedy):
    (problem,) = load.problems()
    assert remedy in problem.remedy and not problem.unfit


def test_the_share_counts_the_judges_the_arbiter_and_the_messages():
    load = Load([CAMERA._replace(rate=5)], 0.05, 0.1)
    assert "at least 35% of a core" in list(load.lines())[-1] and not list(load.problems())
