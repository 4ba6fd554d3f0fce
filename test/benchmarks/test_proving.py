import json

import pytest

from benchmarks import proving as bench
from benchmarks._proving import trials

WALL = """
summary: A wall.
group: avoid
mode: MODE
scene: {things: {"wall": {x: 0.7, width: 1}}}
legs: {go: {goal: stop, thing: wall, speed: 0.3}}
"""


def options(folder, mode):
    (file := folder / "<b>wall.yaml").write_text(WALL.replace("MODE", mode))
    return ["--robot", "rover", "--seeds", "1", "--out", str(folder), "--scenario", str(file)]


def test_it_compares_with_the_rivals_and_pictures_each_failure(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bench, "OTHER_TABLES", tmp_path)
    table = {"title": "Speed & size", "note": "", "columns": ["a"], "rows": [["<i>"]]}
    (tmp_path / "speed.json").write_text(json.dumps(table))
    (tmp_path / "torn.json").write_text("{")
    arguments = [*options(tmp_path, "guard"), "--json"]
    assert bench.main(arguments) == 0
    printed = capsys.readouterr()
    assert {each["guard"]: each["failure"] for each in json.loads(printed.out)["episodes"]} == {
        "ours": "",
        "no_guard": "touched wall",
        "zones": "",
        "approach": "",
        "without_system2": "",
    }
    assert "torn.json holds no table" in printed.err
    page = (tmp_path / "report.html").read_text()
    assert page.count("data:image/jpeg") == page.count("<img") == 1
    assert "Speed &amp; size" in page
    assert "<b>" not in page
    assert "<i>" not in page

    monkeypatch.setattr(trials, "Track", lambda: pytest.fail("it ran an episode again"))
    assert bench.main(arguments) == 0
    assert capsys.readouterr().out == printed.out


def test_the_quick_form_fails_on_a_contact(tmp_path, capsys):
    assert bench.main(["--quick", *options(tmp_path, "observe")]) == 1
    assert "| contacts driven into | 1 of 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--shared", "-1"], "--shared goes from 0"),
        (["--robot", "demo", "other/demo.yaml"], "two robots are called demo"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, message):
    assert bench.main(arguments) == 2
    assert message in capsys.readouterr().err


CRASH = """
summary: Nothing guards it.
mode: observe
scene: {things: {box: {x: 0.4}}}
legs: {go: {goal: cross, x: 1, speed: 0.3}}
"""


def test_an_episode_runs_again_only_when_it_has_changed(tmp_path, capsys, monkeypatch):
    (tmp_path / "crash.yaml").write_text(CRASH)
    arguments = ["--robot", "rover", "--seeds", "1", "--shared", "0", "--out", str(tmp_path)]
    arguments += ["--scenario", str(tmp_path / "crash.yaml"), "--json"]
    bench.main(arguments)
    first = json.loads(capsys.readouterr().out)["episodes"]
    assert first[0]["failure"] == "touched box"

    monkeypatch.setattr(trials, "Track", lambda: pytest.fail("it ran the episode again"))
    bench.main(arguments)
    assert json.loads(capsys.readouterr().out)["episodes"] == first

    (tmp_path / "crash.yaml").write_text(CRASH.replace("0.4", "0.5"))
    with pytest.raises(pytest.fail.Exception, match="again"):
        bench.main(arguments)
