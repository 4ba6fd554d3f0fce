"""`system1 sim`, in Gazebo."""

import json

import pytest
from support.track import CONFIG

from system1_agent.cli.main import main
from system1_agent.recording.replay.opening import open_drive
from system1_agent.settings import load_settings
from system1_agent.vocabulary import Action

SHAPE = "<geometry><box><size>0.1 4 1</size></box></geometry>"
WORLD = f"""<sdf version="1.6"><world name="default">
<include><uri>model://ground_plane</uri></include>
<model name="wall"><static>true</static><pose>1 0 0.5 0 0 0</pose><link name="link">
<collision name="c">{SHAPE}</collision><visual name="v">{SHAPE}</visual></link></model>
</world></sdf>"""
ROBOT = CONFIG / "lidar_rover.yaml"


@pytest.fixture
def world(tmp_path):
    (file := tmp_path / "wall.sdf").write_text(WORLD)
    return file


def sim(*arguments):
    return main(["sim", *map(str, arguments)])


def test_it_stops_in_a_users_world_and_so_does_a_replay_of_its_bag(world, tmp_path, capsys):
    bag, trip = tmp_path / "bag", ["--seconds", 3, "--set", "mode=guard", "--json"]
    assert sim("--config", ROBOT, "--world", world, "--record", bag, *trip) == 0
    # The wall's face is 0.8 m from the robot's, and its margin is 0.1 m.
    assert json.loads(capsys.readouterr().out)["driven"] == pytest.approx(0.67, abs=0.04)
    assert len(list(bag.glob("*.mcap"))) == 1
    with open_drive(bag, load_settings(ROBOT).changed({"mode": "guard"})) as drive:
        decisions = [moment.step.decision for moment in drive]
    assert Action.GO in {each.action for each in decisions}
    assert (decisions[-1].action, decisions[-1].sensor) == (Action.STOP, "lidar")


def test_a_contact_fails(world, capsys):
    assert sim("--config", ROBOT, "--world", world, "--set", "mode=observe") == 1
    assert capsys.readouterr().out.splitlines()[-1].startswith("FAILED (touched wall)")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--scenario", "boxx"], "there is no scenario boxx"),
        (["--scenario", "box", "--without", "lidr"], "there is no sensor lidr"),
        (["--scenario", "box", "--set", "robot.drive=omnidirectional"], "no omnidirectional drive"),
        (["--scenario", "box", "--record", CONFIG], "a recording replaces nothing"),
        (["--scenario", "box", "--window"], "there is no display"),
        (["--world", "missing.sdf"], "missing.sdf: cannot be read"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause, capsys, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert sim("--config", ROBOT, *arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_it_lists_the_scenarios(capsys):
    assert sim("--list", "--json") == 0
    assert "box" in json.loads(capsys.readouterr().out)["box"]
