import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from system1_agent.sim.isolation import private_graph

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _never_near_a_real_robot():
    with private_graph():
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        reason = f"no real data in {folder}; set SYSTEM1_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder
