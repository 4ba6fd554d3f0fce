"""A Python for 64-bit ARM in the sandbox, which qemu runs as a Raspberry Pi 4's processor."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from system1_agent.vocabulary import InputError

RECIPES = Path(__file__).resolve().parents[1] / "sandbox"
PROCESSOR = "cortex-a72"
CPUINFO = """Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3
"""
LIBRARIES = (
    *("numpy", "onnxruntime", "opencv-python-headless", "pillow", "pydantic", "PyYAML", "rosbags"),
    *("backports.zstd", "beautifulsoup4", "Jinja2", "ruamel.yaml"),
    *("hypothesis", "pytest", "pytest-timeout", "pytest-xdist", "transforms3d"),
)
WHEELS = ("manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux2014")


def arm_python() -> Path:
    """Its libraries have the versions that this Python has."""
    if not (qemu := shutil.which("qemu-aarch64")):
        raise InputError("qemu-aarch64 is missing: sudo apt install qemu-user")
    sandbox = Path(os.environ["SYSTEM1_SANDBOX"])
    prefix, wanted = sandbox / "arm", [f"{name}=={version(name)}" for name in LIBRARIES]
    python, stamp = prefix / "bin/python-in-qemu", prefix / "libraries.txt"
    if not stamp.exists() or stamp.read_text().split() != wanted:
        shutil.rmtree(prefix, ignore_errors=True)
        conda = [RECIPES / "install_conda.py", RECIPES / "arm.txt", prefix, "linux-aarch64"]
        rattler = {**os.environ, "PYTHONPATH": str(sandbox / "bootstrap")}
        subprocess.run([sys.executable, *map(str, conda)], env=rattler, check=True)
        pip = ["install", "-q", "--only-binary=:all:", *(f"--platform={w}_aarch64" for w in WHEELS)]
        target = f"--target={prefix}/lib/python3.11/site-packages"
        subprocess.run([sys.executable, "-m", "pip", *pip, target, "lark", *wanted], check=True)
        stamp.write_text("\n".join(wanted))
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    # qemu would show the host's file, on which ONNX Runtime crashes.
    (sysroot / "proc").mkdir(exist_ok=True)
    cores = range(os.cpu_count() or 1)
    (sysroot / "proc/cpuinfo").write_text("".join(f"processor\t: {n}\n{CPUINFO}\n" for n in cores))
    # -0 makes this script `sys.executable`, so that child processes are emulated too.
    command = [qemu, "-cpu", PROCESSOR, "-L", sysroot, "-0", python, prefix / "bin/python3.11"]
    python.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    python.chmod(0o755)
    return python
