import json

import pytest

from benchmarks import proving as bench
from system1_agent.sim.proving import trials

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
