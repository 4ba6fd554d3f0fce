"""`system1 service`, and the command of its unit, run as systemd would run it."""

import getpass
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from support.bench import FRONT
from support.graph import PATIENCE, Graph, twist

from system1_agent.cli.main import main

ODD = 'my "robot\'s" $HOME ${USER} 100%h \\n ; é'
CAMERA = {"type": "camera", "topic": "eye", "mount": {"z": 0.1}}
WITHOUT = """
import sys
sys.modules[sys.argv.pop(1)] = None
from system1_agent.cli.main import main
sys.exit(main())
"""


class Unit:
    """Reads a unit by the rules of systemd.syntax(7) and systemd.service(5)."""

    def __init__(self, file):
        self.file, self.text = Path(file), Path(file).read_text()
        self._lines = re.findall(r"^(\w+)=(.*)", self.text.replace("\\\n", " "), re.MULTILINE)
        self.environment = dict(
            word.split("=", 1) for value in self.all("Environment") for word in words(value)
        )

    def all(self, name):
        specifiers = {"%%": "%", "%N": self.file.stem}
        return [
            re.sub("%.", lambda found: specifiers[found[0]], value)
            for key, value in self._lines
            if key == name
        ]

    def __getitem__(self, name):
        (value,) = self.all(name)
        return value

    def command(self, runtime):
        def expanded(found):
            return "$" if found[0] == "$$" else self.environment.get(found[1], "")

        variables = {**self.environment, "RUNTIME_DIRECTORY": runtime}
        start = [re.sub(r"\$\$|\$\{(\w+)\}", expanded, word) for word in words(self["ExecStart"])]
        folder = self["WorkingDirectory"].removeprefix("-")
        return ["env", "-i", "-C", folder, *(f"{n}={v}" for n, v in variables.items()), *start]

    def is_final(self, status):
        return str(status) in self["RestartPreventExitStatus"].split()


def words(line):
    def unescaped(found):
        return chr(int(found[1], 16)) if found[1] else {"\\\\": "\\", '\\"': '"'}[found[0]]

    found = re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', line)
    return [re.sub(r"\\x(..)|\\.", unescaped, quoted or bare) for quoted, bare in found]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / ODD).mkdir()
    monkeypatch.chdir(tmp_path / ODD)
    return tmp_path / ODD


def robot_file(**settings):
    settings = {"sensors": {"front": FRONT}, **settings}
    Path("robot.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": settings}}))
    return "robot.yaml"


def written(*arguments):
    assert main(["service", *arguments]) == 0
    (file,) = Path.cwd().glob("*.service")
    return Unit(file)


class Booted(Graph):
    def command(self):
        config = shutil.copy(self.config, "robot.yaml")
        self.unit = written(config, "--namespace", self.namespace, *self.arguments)
        (self.folder / "run").mkdir()
        return self.unit.command(self.folder / "run")


def test_the_unit_guards_a_robot_from_an_empty_environment():
    options = "--remap", "cmd_vel_in:=teleop", "--set", "robot.max_speed=0.2"
    with Booted({"sensors": {"front": FRONT}}, *options) as graph:
        graph.sonar("front", float("inf"))
        graph.stream("teleop", lambda: twist(0.3))
        graph.sends(0.2)
        graph.sonar("front", 0.1)
        graph.decides("stop", "obstacle")
    assert graph.unit["RuntimeDirectory"] == f"system1-{graph.namespace[1:]}"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_base_gets_a_last_zero_however_the_supervisor_ends(ending):
    with Booted({"sensors": {"front": FRONT}}) as graph:
        graph.sonar("front", float("inf"))
        graph.drive(0.3)
        graph.sends(0.3)
        pid = graph.up.pid
        others = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        graph.up.send_signal(ending)
        # What systemd sends to the unit's other processes, by systemd.kill(5).
        then = {"control-group": signal.SIGTERM, "mixed": signal.SIGKILL}[graph.unit["KillMode"]]
        for other in others:
            with suppress(ProcessLookupError):
                os.kill(int(other), then)
        graph.wait(lambda: graph.sent[-1].linear.x == 0, "the last zero")
    assert graph.up.returncode == (0 if ending == signal.SIGTERM else -ending)


def test_a_later_mistake_in_the_robot_file_is_not_retried_but_a_failure_is(tmp_path):
    unit = written(robot_file())
    robot_file(mode="sideways")
    ended = subprocess.run(unit.command(tmp_path), capture_output=True, text=True, timeout=PATIENCE)
    assert unit.is_final(ended.returncode)
    assert "sideways" in ended.stderr and ended.stderr.count("\n") == 1
    assert unit["Restart"] == "on-failure" and not unit.is_final(1)


def test_it_runs_this_python_and_is_not_retried_once_that_is_gone(folder, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(folder / "venv/bin/python"))
    ended = subprocess.run((unit := written(robot_file())).command(folder), capture_output=True)
    assert b"venv/bin/python" in ended.stderr and unit.is_final(ended.returncode)


def test_every_start_makes_the_user_linger_without_giving_root_the_users_libraries(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/mine")
    unit = written(robot_file())
    assert unit["ExecStartPre"] == f"+/bin/loginctl enable-linger {unit['User']}"
    assert unit["User"] == getpass.getuser()
    assert "LD_LIBRARY_PATH" not in unit.environment
    assert "LD_LIBRARY_PATH=/mine" in words(unit["ExecStart"])


def test_it_carries_the_variables_of_ros_and_no_other_or_secret_one(monkeypatch, capsys):
    carried = {
        "CYCLONEDDS_URI": f"<Domain>\n\t{ODD}\n</Domain>\\",
        "FASTRTPS_DEFAULT_PROFILES_FILE": "images.xml",
        "RMW_FASTRTPS_PUBLICATION_MODE": "ASYNCHRONOUS",
        "ROS_SECURITY_KEYSTORE": "/keys",
        "ROS_DOMAIN_ID": os.environ["ROS_DOMAIN_ID"],
    }
    secrets = {
        "ROS_PLANNER": "hunter2",
        "ROS_CLOUD_TOKEN": "hunter2",
        "ZENOH_CONFIG_OVERRIDE": 'transport/auth/usrpwd/password="hunter2"',
    }
    others = {"AWS_SECRET_ACCESS_KEY": "hunter2", "EDITOR": "hunter2", "ROSE": "hunter2"}
    for name, value in (carried | secrets | others).items():
        monkeypatch.setenv(name, value)
    unit = written(robot_file(planner={"backend": "none", "key_variable": "ROS_PLANNER"}))
    said = capsys.readouterr().out
    assert carried.items() <= unit.environment.items()
    assert "hunter2" not in unit.text + said
    assert set(re.findall(r"note: (\w+) is left out", said)) >= set(secrets)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_reads_the_unit_as_it_was_meant(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("CYCLONEDDS_URI", ODD)
    verify = ["systemd-analyze", "verify", shutil.copy(written(robot_file()).file, tmp_path)]
    quiet, loud = (
        subprocess.run(verify, capture_output=True, text=True, env={"SYSTEMD_LOG_LEVEL": level})
        for level in ("info", "debug")
    )
    assert quiet.returncode == 0 and "system1" not in quiet.stderr
    assert f"Environment: CYCLONEDDS_URI={ODD}\n" in loud.stdout
    assert f"WorkingDirectory: {folder}\n" in loud.stdout


@pytest.mark.parametrize(
    ("settings", "options", "said"),
    [
        ({"mode": "sideways"}, [], "sideways"),
        ({"mode": "auto"}, [], "would drive off"),
        ({}, ["--set", "mode=auto"], "would drive off"),
        ({}, ["--namespace", "my robot"], "must be a ROS name"),
        ({}, ["--remap", "cmd_vel:=my base"], "two ROS names"),
        ({"sensors": {"eye": {**CAMERA, "model": "gone.onnx"}}}, [], "gone.onnx"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(settings, options, said, capsys):
    assert main(["service", robot_file(**settings), *options]) == 2
    assert said in capsys.readouterr().err
    assert not list(Path.cwd().glob("*.service"))


def test_a_robot_file_in_auto_mode_may_start_in_another():
    assert written(robot_file(mode="auto"), "--set", "mode=guard")


@pytest.mark.parametrize(
    ("library", "settings"),
    [
        ("lark", {}),
        ("onnxruntime", {"sensors": {"eye": CAMERA}}),
        ("ollama", {"planner": {"backend": "ollama"}}),
        ("aiohttp", {"ui": {"enabled": True}}),
        ("irobot_create_msgs", {"sensors": {"base": {"type": "create3", "topic": "hazards"}}}),
    ],
)
def test_a_missing_library_is_named_in_one_sentence(library, settings):
    command = [sys.executable, "-c", WITHOUT, library, "service", robot_file(**settings)]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 2 and ended.stderr.count("\n") == 1, ended.stderr
    assert re.search(f"needs {library}.*install.* '?{library}", ended.stderr)
    assert not Path("system1.service").exists()


def test_a_robot_without_a_camera_needs_nothing_from_pip():
    command = [sys.executable, "-c", WITHOUT, "onnxruntime", "service", robot_file()]
    assert subprocess.run(command).returncode == 0
