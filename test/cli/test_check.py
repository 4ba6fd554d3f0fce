import json
from pathlib import Path

import pytest

from system1_agent.cli.main import main
from system1_agent.settings import load_settings

ROVER = str(Path(__file__).parents[2] / "config/sonar_rover.yaml")


def test_what_it_prints_is_a_robot_file_with_the_same_settings(tmp_path, capsys):
    assert main(["check", ROVER]) == 0
    (tmp_path / "again.yaml").write_text(capsys.readouterr().out)
    assert load_settings(tmp_path / "again.yaml") == load_settings(ROVER)


def test_json_holds_the_defaults_too(capsys):
    assert main(["check", ROVER, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["robot"]["margin"] == 0.1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["check", "nowhere.yaml"], "nowhere.yaml: cannot be read"),
        (["up", ROVER, "--set", "robot.radus=1"], "did you mean radius?"),
        (["up", ROVER, "--set", "mode"], "NAME=VALUE"),
        (["up", ROVER, "--namespace", "my robot"], "the namespace must be a ROS name"),
        (["up", ROVER, "--remap", "a=b"], "FROM:=TO"),
    ],
)
def test_a_mistake_is_one_line(words, message, capsys):
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_it_warns_when_no_sensor_may_stop_the_robot(tmp_path, capsys):
    (file := tmp_path / "robot.yaml").write_text(
        "sensors: {eye: {type: camera, topic: e, authority: slow}}"
    )
    assert main(["check", str(file)]) == 0
    assert "no sensor may stop the robot" in capsys.readouterr().err
