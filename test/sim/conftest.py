import pytest

from system1_agent.sim.track import Track


@pytest.fixture(scope="module")
def track():
    with Track() as track:
        yield track
