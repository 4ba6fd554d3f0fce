import os
import re
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from PIL import Image
from support.model_server import ModelServer
from support.recordings import system1

from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings.planner import PlannerSettings
from tools.demo.__main__ import users_planner

DEMO = [sys.executable, "-m", "tools.demo", "--no-planner"]


def marked(mark):
    """The command lines of the processes that have this in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_text())
        except OSError:
            continue
    return found


@pytest.mark.timeout(900)
def test_it_meets_all_five_things_and_touches_none(tmp_path, capsys):
    file, mark = tmp_path / "demo.gif", uuid.uuid4().hex
    demo = start_child(
        [*DEMO, "--out", str(file)],
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "MARK": mark},
    )
    said = demo.communicate()[0]
    assert demo.returncode == 0, said
    assert "no contact, no fall" in said
    assert said.count("came within") == 5, said
    assert float(re.search(r"([\d.]+) m driven", said)[1]) > 6, said
    assert re.search(r"stop: front sonar 0\.\d\d m, camera sees nothing there", said), said
    assert re.search(r"case: camera is unsure", said), said
    assert re.search(r"verdict: go_round_\w+, by the fallback", said), said
    assert len(said.splitlines()) < 100
    assert Image.open(file).n_frames > 100
    assert marked(mark) == []
    assert said.splitlines()[-1] == f"Report: {tmp_path / 'demo.html'}"
    page = (tmp_path / "demo.html").read_text(encoding="utf-8")
    assert "by the fallback" in page and page.count("data:image/jpeg") >= 5
    status, replayed = system1(capsys, "replay", tmp_path / "demo.trace", "--json")
    counts = replayed["replay"]
    assert status == 0 and counts["compared"] > 3000
    assert counts["differing"] == counts["rounded"] == counts["unchecked"] == 0


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_it_leaves_no_process_behind(tmp_path, number):
    mark = uuid.uuid4().hex
    environment = {**os.environ, "MARK": mark, "TMPDIR": str(tmp_path)}
    command = [*DEMO, "--out", str(tmp_path / "demo.gif")]
    demo = start_child(command, stdout=subprocess.PIPE, text=True, env=environment)
    try:
        assert any(" s  " in line for line in demo.stdout), "it made no decision"
        running = "".join(marked(mark))
        assert all(name in running for name in ("gazebo.server", "arbiter", "camera_judge"))
        demo.send_signal(number)
        assert demo.wait(60) == (130 if number == signal.SIGINT else -number)
        deadline = time.monotonic() + 60
        while left := marked(mark):
            assert time.monotonic() < deadline, left
            time.sleep(0.1)
    finally:
        stop_children([demo])


def test_it_uses_the_users_ollama_only_if_that_has_the_model(capsys):
    with ModelServer() as server:
        assert users_planner(PlannerSettings(**server.settings())) == {}
        capsys.readouterr()
        absent = PlannerSettings(**server.settings(model="absent"))
        assert users_planner(absent) == {"planner.backend": "none"}
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith("The fallback decides")
    assert "ollama pull absent" in line
