import json

import pytest

from benchmarks import track as bench
from system1_agent.sim.proving import trials

CRASH = """
summary: Nothing guards it.
mode: observe
scene: {things: {box: {x: 0.4}}}
legs: {go: {goal: cross, x: 1, speed: 0.3}}
"""


def test_it_reports_a_failure_and_resumes(tmp_path, capsys, monkeypatch):
    (tmp_path / "crash.yaml").write_text(CRASH)
    arguments = ["--robot", "rover", "--seeds", "1", "--out", str(tmp_path)]
    arguments += ["--scenario", str(tmp_path / "crash.yaml")]
    assert bench.main(arguments) == 1
    assert "| 0/1 |" in capsys.readouterr().out
    assert list(tmp_path.glob("episodes/rover_ours_crash_1000_*.png"))

    monkeypatch.setattr(trials, "Track", lambda: pytest.fail("it ran the episode again"))
    assert bench.main([*arguments, "--json"]) == 1
    assert json.loads(capsys.readouterr().out)[0]["track_failure"] == "go: touched box"

    (tmp_path / "crash.yaml").write_text(CRASH.replace("0.4", "0.5"))
    with pytest.raises(pytest.fail.Exception, match="again"):
        bench.main(arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--seeds", "0"], "--seeds goes from 1"),
        (["--scenario", "boxx"], "did you mean box"),
        (["--robot", "nobody.yaml"], "nobody.yaml: cannot be read"),
        (["--robot", "rover", "--scenario", "low_object"], "sensors that those scenarios need"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, message):
    assert bench.main(arguments) == 2
    assert message in capsys.readouterr().err
