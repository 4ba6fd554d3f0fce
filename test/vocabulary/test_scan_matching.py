import numpy as np
import pytest

from system1_agent.vocabulary.scan_matching import Outline, match

BEARINGS = np.linspace(-np.pi, np.pi, 360, endpoint=False) + 0.001


def scan(x, y, yaw, half_length):
    """Of a room that is 3 m wide, by a lidar that reaches 6 m."""
    ahead, left = np.cos(BEARINGS + yaw), np.sin(BEARINGS + yaw)
    ends, sides = (np.sign(ahead) * half_length - x) / ahead, (np.sign(left) * 1.5 - y) / left
    ranges = np.minimum(ends, sides) + np.random.default_rng(int(x * 100)).normal(0, 0.008, 360)
    return Outline((ranges * np.exp(1j * BEARINGS))[ranges < 6])


@pytest.mark.parametrize("pose", [(0.01, 0.0, 0.0), (0.2, -0.05, 0.1), (0.05, 0.0, -0.6)])
def test_it_finds_the_motion(pose):
    found = match(scan(0, 0, 0, 2.5), scan(*pose, 2.5))
    assert (found.x, found.y, found.yaw) == pytest.approx(pose, abs=0.005)


def test_a_bare_corridor_and_an_empty_scan_tell_nothing():
    assert match(scan(0, 0, 0, 50), scan(0.1, 0, 0, 50)) is None
    assert match(scan(0, 0, 0, 2.5), Outline(np.zeros(0, complex))) is None
