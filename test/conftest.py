import math
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from system1_agent.recording.trace import parts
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


# A test gets the marker of its folder.
FOLDERS = {
    "core": ("arbitration", "settings", "vocabulary", "perception/ranger", "perception/lidar"),
    "promises": ("promises",),
    "offline": ("arbitration", "learning", "perception", "promises", "settings", "vocabulary"),
    "ros": ("mcp_server", "nodes", "sim/ros", "sim/tryout", "tools/demo", "ui", "voice"),
    "gazebo": ("sim", "benchmarks", "tools", "examples"),
}


def has_marker(path, marker):
    return any(path.is_relative_to(ROOT / "test" / folder) for folder in FOLDERS[marker])


def pytest_ignore_collect(collection_path, config):
    """Collecting a test imports it, and `-m core` must work where ROS and Gazebo are missing."""
    if config.option.markexpr in FOLDERS and collection_path.is_file():
        return not has_marker(collection_path, config.option.markexpr) or None
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for marker in FOLDERS:
            if has_marker(item.path, marker):
                item.add_marker(marker)


@pytest.fixture(scope="session", autouse=True)
def _never_near_a_real_robot():
    with private_graph():
        yield


@pytest.fixture(scope="module", autouse=True)
def _no_stop_from_another_module(_never_near_a_real_robot, tmp_path_factory):
    """A stop is kept in ROS_HOME, and would hold the next module's robot."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros_home")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _patient_with_the_disk():
    """A test drives for minutes in a second, and would outrun a disk that suits any robot."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "MAX_WAITING", math.inf)
        patch.setattr(parts, "CLOSE_PATIENCE", 300.0)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    folder = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        reason = f"no real data in {folder}; set SYSTEM1_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="module")
def track():
    from system1_agent.sim.track import Track  # late, since it needs Gazebo

    with Track() as track:
        yield track
