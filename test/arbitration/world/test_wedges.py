import numpy as np

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.wedges import FEW_WEDGES, Wedges
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense


def test_the_shortcut_for_many_wedges_holds_the_same_points():
    random = np.random.default_rng(0)
    shapes = random.uniform((-3, 0.01, 0.3, 0), (3, 0.6, 3, 0.2), (4 * FEW_WEDGES, 4))
    sectors = [Sector(Finding.FREE, *shape[:3], near=shape[3]) for shape in shapes]
    wedges = Wedges.of(Judgment("lidar", Sense.RANGE, 0.0, 1.0), sectors, FixedPose(1 + 2j, 0.5))
    points = 1 + 2j + random.normal(0, 1, 500) + 1j * random.normal(0, 1, 500)
    held = wedges.hold(points, beside=0.02, near=0.05, far=0.04)
    assert held.any()
    assert (held == (wedges.offsets(points, near=0.05, far=0.04) <= 0.02)).all()
