import json

import pytest
from support.habits import MARK, Teacher, painted

from system1_agent.cli.main import main


@pytest.fixture
def teacher(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    monkeypatch.setenv("ROS_DOMAIN_ID", "4")
    teacher = Teacher(tmp_path / "system1_agent/domain_4/habits.sqlite")
    teacher.teach("release", pixels=painted(MARK))
    teacher.teach("wait", 1, state="x\x1b[2J'; DROP TABLE habits; --")
    return teacher


def test_it_lists_habits_as_rules_and_as_json(teacher, capsys):
    assert main(["habits"]) == 0
    said = capsys.readouterr().out
    assert "1  active    when eye holds the robot and the floor looks as in its pictures" in said
    assert "2  learning  in auto mode" in said and "\x1b" not in said
    assert main(["habits", "--json", "--file", str(teacher.store.file.parent)]) == 0
    first, _ = json.loads(capsys.readouterr().out)["habits"]
    assert (first["answer"], first["pictures"], first["when"]["sensor"]) == ("release", 3, "eye")


def test_it_forgets_some_or_all_with_their_pictures(teacher, capsys):
    assert main(["habits", "forget", "1"]) == 0
    assert teacher.ask(painted(MARK)) is None and teacher.store.ids() == {2}
    assert painted(MARK)[4000:4100] not in teacher.store.file.read_bytes()
    assert main(["habits", "forget", "--all"]) == main(["habits"]) == 0
    assert "no habits in" in capsys.readouterr().out


def test_the_robot_file_and_the_namespace_say_where_they_are(tmp_path, capsys):
    config = tmp_path / "robot.yaml"
    settings = {"storage": {"directory": "kept"}, "sensors": {"eye": {"type": "external"}}}
    config.write_text(json.dumps({"/**": {"ros__parameters": settings}}))
    Teacher(tmp_path / "kept/rover/habits.sqlite").teach("back_up")
    assert main(["habits", "--config", str(config), "--namespace", "/rover"]) == 0
    assert ": back up" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["forget"], "either the ids"),
        (["forget", "1", "--all"], "either the ids"),
        (["forget", "1", "9" * 30], "nothing was forgotten"),
        (["list", "1"], "only forget"),
        (["--file", "missing"], "there is no missing"),
        (["forget", "--all", "--file", __file__], "not a database"),
    ],
)
def test_a_mistake_is_one_line_and_forgets_nothing(teacher, capsys, words, message):
    assert main(["habits", *words]) == 2
    assert message in capsys.readouterr().err and teacher.store.ids() == {1, 2}
