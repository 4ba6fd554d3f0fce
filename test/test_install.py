"""Installs what is committed, as users do, and then removes the source. It takes minutes, so it
runs only when asked for: ./run test -m install"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.bench import FRONT
from support.graph import Graph

pytestmark = [pytest.mark.install, pytest.mark.timeout(1800)]

ROOT = Path(__file__).resolve().parent.parent
PATHS = ("PATH", "PYTHONPATH", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def without_this_package():
    """ROS stays, and the checkout and its build go."""

    def is_ours(entry):
        return Path(entry) == ROOT or "/install/system1_agent" in entry

    kept = {name: os.environ.get(name, "").split(":") for name in PATHS}
    return {name: ":".join(e for e in kept[name] if e and not is_ours(e)) for name in PATHS}


def without_ros():
    return {name: value for name, value in os.environ.items() if name not in PATHS[1:]}


def clone(folder):
    run("git", "clone", "--quiet", f"file://{ROOT}", folder)
    return folder


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The source archive, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "venv", folder / "venv", env=without_ros())
    python = folder / "venv/bin/python"
    run(python, "-m", "pip", "install", "build", env=without_ros())
    run(python, "-m", "build", "--outdir", folder, clone(folder / "source"), env=without_ros())
    shutil.rmtree(folder / "source")
    return folder


class Installed(Graph):
    def command(self):
        (setup,) = self.arguments
        up = shlex.join(["system1", "up", str(self.config), "--namespace", self.namespace])
        variables = [f"{name}={value}" for name, value in without_this_package().items()]
        return ["env", "-C", "/", *variables, "bash", "-c", f"source {setup} && exec {up}"]


@pytest.mark.parametrize("source", ["clone", "archive"])
def test_colcon_builds_nodes_that_guard_a_command(source, tmp_path, request):
    if source == "clone":
        clone(tmp_path / "src/system1_agent")
    else:
        (archive,) = request.getfixturevalue("dist").glob("*.tar.gz")
        shutil.unpack_archive(archive, tmp_path / "src")
    workspace = {"cwd": tmp_path, "env": os.environ | without_this_package()}
    run("colcon", "build", **workspace)
    if source == "clone":
        run("colcon", "test", "--return-code-on-test-failure", **workspace)
        assert list(tmp_path.glob("build/*/test_results/*/*.xml"))
    for gone in ("src", "build"):
        shutil.rmtree(tmp_path / gone)

    eye = {"type": "camera", "topic": "eye", "mount": {"z": 0.1}, "authority": "advise"}
    with Installed(
        {"sensors": {"front": FRONT, "eye": eye}}, tmp_path / "install/setup.bash"
    ) as graph:
        graph.sonar("front", float("inf"))
        graph.drive(0.3)
        graph.sends(0.3)
        graph.sonar("front", 0.1)
        graph.decides("stop", "obstacle")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_replay_and_the_shipped_model(source, tmp_path, data, request):
    outside = {"cwd": tmp_path, "env": without_ros()}
    if source == "wheel":
        (wanted,) = request.getfixturevalue("dist").glob("*.whl")
    else:
        wanted = f"git+file://{clone(tmp_path / 'source')}"
    run(sys.executable, "-m", "venv", "venv", **outside)
    run("venv/bin/pip", "install", wanted, **outside)
    shutil.rmtree(tmp_path / "source", ignore_errors=True)

    system1, bag = "venv/bin/system1", data.resolve() / "bags/turtlebot3_lab"
    run(system1, "init", "robot.yaml", "--bag", bag, **outside)
    replayed = run(system1, "replay", bag, "--config", "robot.yaml", **outside)
    assert "lifted" in replayed
    run(system1, "report", bag, "--config", "robot.yaml", "--out", "report.html", **outside)
    assert "lifted" in (tmp_path / "report.html").read_text()
    place = min((data.resolve() / "camera/unseen").iterdir())
    scores = json.loads(run(system1, "eval", "camera", place, "--json", **outside))
    assert scores["ms_per_frame"] > 0
    refused = subprocess.run(
        [system1, "up", "robot.yaml"], capture_output=True, text=True, **outside
    )
    assert refused.returncode == 2 and refused.stderr.count("\n") == 1
