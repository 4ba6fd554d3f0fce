"""The ./run script, short of installing anything."""

import importlib.util
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_a_raspberry_pi_is_pointed_to_colcon(tmp_path):
    uname = tmp_path / "uname"
    uname.write_text('#!/bin/sh\n[ "$1" = -s ] && echo Linux || echo aarch64\n')
    uname.chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SYSTEM1_SANDBOX": f"{tmp_path}/box"}
    run = subprocess.run([ROOT / "run", "demo"], env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert "aarch64" in run.stderr and "colcon" in run.stderr
    assert not (tmp_path / "box").exists()


def test_an_interrupted_set_up_resumes_at_its_step_and_a_finished_one_does_nothing(tmp_path):
    spec = importlib.util.spec_from_file_location("prepare", ROOT / "sandbox/prepare.py")
    prepare = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(prepare)
    taken = []

    def install_programs(_):
        taken.append("programs")

    def install_libraries(_):
        taken.append("libraries")
        if len(taken) == 2:
            raise KeyboardInterrupt

    def build_package(_):
        taken.append("package")

    for step in (install_programs, install_libraries, build_package):
        setattr(prepare.Sandbox, step.__name__, step)
    with pytest.raises(KeyboardInterrupt):
        prepare.prepare(tmp_path)
    prepare.prepare(tmp_path)
    prepare.prepare(tmp_path)
    assert taken == ["programs", "libraries", "libraries", "package"]
