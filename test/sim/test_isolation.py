import os

import pytest

from system1_agent.sim.isolation import private_graph


@pytest.mark.parametrize(("distro", "only_localhost"), [("humble", "1"), ("jazzy", None)])
def test_a_simulation_stays_on_loopback_in_the_way_that_its_ros_knows(
    monkeypatch, distro, only_localhost
):
    monkeypatch.setenv("ROS_DISTRO", distro)
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "0")
    with private_graph():
        assert os.environ.get("ROS_LOCALHOST_ONLY") == only_localhost
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert os.environ["ROS_LOCALHOST_ONLY"] == "0"
