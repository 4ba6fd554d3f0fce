import numpy as np

from system1_agent.perception.lidar.stray_beams import StrayBeams


def test_a_wall_that_comes_into_view_edge_on_is_not_taken_for_false_beams():
    """As the robot leaves a doorway, the wall's far side appears to its left."""
    angles, strays = np.radians(np.arange(360) + 0.5), StrayBeams()
    for scan, past_the_wall in enumerate([-0.1, -0.06, -0.02, 0.02, 0.06, 0.1] * 3):
        distances = -past_the_wall / np.cos(angles)
        is_met = (past_the_wall > 0) & (distances > 0) & (distances * np.sin(angles) > 0.2)
        strays.sightings(0.2 * scan, angles, np.where(is_met, distances.clip(0, 3), 3.0))
        assert not strays.is_noisy
