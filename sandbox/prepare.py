"""Sets up the sandbox that ./run works in, with nothing but the standard library.

Each step leaves a stamp of its inputs when it has finished. So an interrupted set-up resumes at the
step that it was in, and a finished one costs a few file reads.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
INTERFACES = HERE / "interfaces"
RATTLER = "py-rattler==0.30.0"
NEEDED_GIGABYTES = 7


class SetupError(Exception):
    """A step failed, for a reason that the message names."""


class Sandbox:
    def __init__(self, folder: Path, lock: int) -> None:
        self.folder = folder
        self._lock = lock
        self.env = folder / "env"
        self.log = folder / "setup.log"

    def install_programs(self) -> None:
        shutil.rmtree(self.env, ignore_errors=True)
        free = shutil.disk_usage(self.folder).free / 1e9
        if free < NEEDED_GIGABYTES:
            raise SetupError(
                f"{self.folder} has {free:.1f} GB free and the sandbox needs {NEEDED_GIGABYTES}. "
                "Set SYSTEM1_SANDBOX to a folder on another disk."
            )
        bootstrap = self.folder / "bootstrap"
        self._install_rattler(bootstrap)
        self._run(
            [sys.executable, HERE / "install_conda.py", HERE / "conda.txt", self.env],
            PYTHONPATH=str(bootstrap),
        )

    def install_libraries(self) -> None:
        self._run([self.env / "bin/python", "-m", "pip", "install", "-r", HERE / "pip.txt"])
        # These files name include folders of the machine that built the wheels.
        for export in self.env.glob("share/*/cmake/export_*__rosidl_generator_pyExport.cmake"):
            export.write_text(re.sub(r'/opt/python/[^;"]*', "", export.read_text()))

    def build_package(self) -> None:
        for stale in ("build", "install", "src"):
            shutil.rmtree(self.folder / stale, ignore_errors=True)
        # The wheels lack these. Their manifests are made here, so that no user's colcon finds them.
        for package in filter(Path.is_dir, INTERFACES.iterdir()):
            copy = shutil.copytree(package, self.folder / "src" / package.name)
            for template in filter(Path.is_file, INTERFACES.iterdir()):
                text = template.read_text().replace("@NAME@", package.name)
                (copy / template.name.removesuffix(".in")).write_text(text)
        # Built from a copy, because CMake refuses include folders inside the source it builds.
        shutil.copytree(ROOT, self.folder / "src/system1_agent", ignore=self._not_source)
        activate = self._activation()
        build = "colcon build --base-paths src --cmake-args -DBUILD_TESTING=OFF"
        self._run(["bash", "-c", f"{activate}{build}"])
        for live in ("config", "launch"):  # so that an edit there needs no build
            installed = self.folder / "install/system1_agent/share/system1_agent" / live
            for file in filter(Path.is_file, installed.iterdir()):
                file.unlink()
                file.symlink_to(ROOT / live / file.name)
        overlay = shlex.quote(str(self.folder / "install/local_setup.bash"))
        # Asking colcon's scripts once, and not at every run, saves a third of a second each time.
        exports = f"{activate}source {overlay}; " + "".join(
            f'printf "export {name}=%q\\n" "${name}"; '
            for name in ("AMENT_PREFIX_PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
        )
        found = subprocess.check_output(["bash", "-c", exports], text=True)
        found = found.replace(":\n", "\n")  # an empty entry would mean the working folder
        scripts = shlex.quote(str(self.folder / "install/system1_agent/bin"))
        (self.folder / "activate.sh").write_text(f"{activate}{found}export PATH={scripts}:$PATH\n")

    def _not_source(self, folder: str, names: list[str]) -> list[str]:
        return [n for n in names if n.startswith(".") or Path(folder, n) == self.folder]

    def _activation(self) -> str:
        env = shlex.quote(str(self.env))
        return (
            f"export CONDA_PREFIX={env} AMENT_PREFIX_PATH={env} CMAKE_PREFIX_PATH={env}\n"
            f"export PATH={env}/bin:$PATH\n"
            f'for script in {env}/etc/conda/activate.d/*.sh; do source "$script"; done\n'
        )

    def _install_rattler(self, target: Path) -> None:
        shutil.rmtree(target, ignore_errors=True)
        # Debian and Ubuntu ship Python with pip, with venv's copy of it, or with neither.
        python = Path(sys.executable)
        if not _succeeds([python, "-m", "pip", "--version"]):
            if not _succeeds([python, "-m", "venv", "--clear", self.folder / "venv"]):
                raise SetupError("This Python has no pip. Try: sudo apt install python3-pip")
            python = self.folder / "venv/bin/python"
        self._run([python, "-m", "pip", "install", "--target", target, RATTLER])

    def _run(self, command: Sequence[str | Path], **variables: str) -> None:
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={**os.environ, **variables},
                stdout=log,
                stderr=log,
                # An installer that outlives a killed run keeps the next one waiting until it ends.
                pass_fds=[self._lock],
            )
            while True:
                try:
                    process.wait(timeout=2)
                    break
                except subprocess.TimeoutExpired:
                    print(".", end="", file=sys.stderr, flush=True)
        if process.returncode:
            tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
            raise SetupError(f"{tail}\nThe whole log is {self.log}. Run again to resume.")


def _succeeds(command: Sequence[str | Path]) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def prepare(folder: Path) -> None:
    if re.search(r"\s", f"{folder}"):
        raise SetupError(
            f"Gazebo and the compilers cannot live in '{folder}', which has a space in it. "
            "Set SYSTEM1_SANDBOX to a folder without one."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "COLCON_IGNORE").touch()
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _take_steps(Sandbox(folder, lock.fileno()))


def _take_steps(sandbox: Sandbox) -> None:
    folder = sandbox.folder
    package = [ROOT / "CMakeLists.txt", ROOT / "package.xml"]
    for pattern in ("msg/*.msg", "srv/*.srv", "action/*.action", "scripts/*", "sandbox/*/*/*/*"):
        package += sorted(ROOT.glob(pattern))
    steps: list[tuple[str, Callable[[], None], list[Path]]] = [
        ("Installing Gazebo, Ollama and compilers", sandbox.install_programs, [HERE / "conda.txt"]),
        ("Installing ROS 2 and Python libraries", sandbox.install_libraries, [HERE / "pip.txt"]),
        ("Building the package with colcon", sandbox.build_package, package),
    ]
    # An environment holds its own path, so one that has been moved is made again.
    inputs = hashlib.sha256(bytes(folder))
    for number, (title, step, files) in enumerate(steps, 1):
        for file in files:
            inputs.update(file.read_bytes() + (bytes(ROOT) if files is package else b""))
        stamp = folder / f"{step.__name__}.done"
        if stamp.exists() and stamp.read_text() == inputs.hexdigest():
            continue
        for _, later, _ in steps[number - 1 :]:
            (folder / f"{later.__name__}.done").unlink(missing_ok=True)
        print(f"[{number}/{len(steps)}] {title} ", end="", file=sys.stderr, flush=True)
        started = time.monotonic()
        step()
        stamp.write_text(inputs.hexdigest())
        print(f" {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]))
    except (SetupError, OSError) as error:
        sys.exit(f"\nThe sandbox could not be set up. {error}")
    except KeyboardInterrupt:
        sys.exit("\nInterrupted. Run again to resume.")
