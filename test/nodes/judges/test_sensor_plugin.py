"""The manual's example of a user's own sensor type, installed as a user would install it."""

import itertools
import os
import shutil
import subprocess
import sys

import pytest
from std_msgs.msg import Float32
from support.graph import Graph, patient
from support.heard import Robot
from support.manual import ROOT

from system1_agent.settings import Settings
from system1_agent.setup.doctor import check_robot
from system1_agent.setup.draft import draft
from system1_agent.vocabulary import InputError

FRONT = {"type": "sharp_ir", "topic": "front", "mount": {"x": 0.15}, "gain": 0.3}


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source, site = shutil.copytree(ROOT / "examples/sharp_ir", folder / "source"), folder / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        yield


def volts(level):
    """With a little noise, since identical readings are a frozen sensor."""
    noise = itertools.cycle([0.0, 0.002])
    return lambda *_: Float32(data=level + next(noise))


def test_its_judge_runs_in_the_nodes_and_stops_the_robot():
    with Graph({"sensors": {"front": patient(FRONT)}, "robot": {"margin": 0.2}}) as graph:
        graph.stream("front", volts(0.1))
        graph.drive(0.04)
        graph.decides("go")
        graph.stream("front", volts(2.0))
        assert graph.decides("stop", "obstacle").reason == "front infrared ranger 0.15 m"


def test_init_finds_it_and_doctor_checks_it():
    robot = Robot().play("sharp/front", volts(0.5)).play("temperature", volts(21.0))
    settings = draft(robot).settings
    assert [(s.type, s.topic) for s in settings.sensors.values()] == [("sharp_ir", "sharp/front")]
    assert [p for p in check_robot(settings, robot).problems if p.unfit] == []
    (problem,) = (p for p in check_robot(settings, Robot()).problems if p.unfit)
    assert problem.symptom == "nothing publishes /sharp/front"


@pytest.mark.parametrize(
    ("change", "message"),
    [({"gain": 0}, "front.gain must be above 0"), ({"type": "sharp"}, "did you mean sharp_ir")],
)
def test_its_settings_are_checked(change, message):
    with pytest.raises(InputError, match=message):
        Settings.from_dict({"sensors": {"front": FRONT | change}})


def test_a_type_that_cannot_be_loaded_is_named_and_spoils_no_other(tmp_path, monkeypatch):
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    entry = "[system1_agent.sensors]\nradar = absent:Radar\n"
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(entry)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="radar cannot be loaded from absent:Radar: No module"):
        Settings.from_dict({"sensors": {"front": FRONT | {"type": "radar"}}})
    assert Settings.from_dict({"sensors": {"front": FRONT}}).sensors["front"].gain == 0.3
    assert draft(Robot().play("sharp", volts(0.5))).settings.sensors["sharp"].type == "sharp_ir"
