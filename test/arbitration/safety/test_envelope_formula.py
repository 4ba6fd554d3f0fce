"""A round robot's few points go through a formula, and many through the sweep. The two agree."""

import numpy as np
import pytest

from system1_agent.arbitration.safety.envelope import FEW_POINTS, Envelope
from system1_agent.settings.robot import RobotSettings
from system1_agent.vocabulary import Velocity


@pytest.mark.parametrize("seed", range(20))
def test_the_formula_gives_the_sweeps_room(seed):
    random = np.random.default_rng(seed)
    envelope = Envelope(RobotSettings(radius=random.uniform(0.05, 0.3)))
    turn = random.uniform(-2, 2) * random.choice([0, 1e-5, 1, 1, 1])
    velocity = Velocity(random.uniform(-0.5, 0.5), random.uniform(-0.3, 0.3) * (seed % 2), turn)
    points = random.uniform(-0.7, 0.7, (10 * FEW_POINTS, 2)) @ [1, 1j]
    points = points[np.abs(points) > envelope.footprint.reach]
    swept = envelope.room(points, velocity, 0.8)
    solved = np.concatenate(
        [envelope.room(few, velocity, 0.8) for few in np.array_split(points, 10)]
    )
    assert np.isfinite(swept).sum() > 10
    # The sweep steps over a point that it only grazes, so the formula may find a few more.
    assert np.isfinite(solved[np.isfinite(swept)]).all()
    assert np.isclose(solved, swept, atol=0.01).mean() > 0.98
