"""Runs the package on an emulated Raspberry Pi 4 processor, and compares its results with x86's.

It needs Debian's qemu-user. It shows that the results are right, and says nothing of speed.

examples: ./run bench arm
          ./run bench arm bag model
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.trace.writer import TraceWriter
from system1_agent.settings import load_settings
from system1_agent.vocabulary import InputError
from tools.arm_python import arm_python

from ._tables import ROOT, markdown

DATA = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data"))
BAG, ROBOT = DATA / "bags/turtlebot3_lab", ROOT / "config/turtlebot3.yaml"
POINT = 0.01
# The sandbox's ROS is built for x86, so none of its folders may be on the path.
WITHOUT_ROS = {**os.environ, "PYTHONPATH": str(ROOT), "LD_LIBRARY_PATH": ""}


class Result(NamedTuple):
    what: str
    measured: str
    agrees: bool


def tests(arm: Path) -> list[Result]:
    command = [str(arm), "-m", "pytest", "-q", "-m", "core", "-n", "2", "--timeout", "0"]
    done = subprocess.run(command, cwd=ROOT, env=WITHOUT_ROS, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        print(done.stdout, file=sys.stderr)
    summary = done.stdout.strip().rpartition("\n")[2].partition(" in ")[0]
    return [Result("the core's tests", summary, not done.returncode)]


def bag(arm: Path) -> list[Result]:
    ours, theirs = (_system1(p, "replay", BAG, "--config", ROBOT) for p in (sys.executable, arm))
    ours, theirs = ({key: each[key] for key in ("stops", "cases")} for each in (ours, theirs))
    with tempfile.TemporaryDirectory() as traces:
        _write_trace(Path(traces))
        counts = _system1(arm, "replay", traces)["replay"]
    return [
        Result(
            "a bag's stops and cases", "the same" if ours == theirs else "other", ours == theirs
        ),
        Result(
            "x86's trace of that bag",
            "{differing} of {compared:,} decisions differ, and {rounded} more in rounding".format(
                **counts
            ),
            counts["compared"] > 0 and not counts["differing"],
        ),
    ]


def model(arm: Path) -> list[Result]:
    photos = DATA / "camera/unseen"
    ours, theirs = (_system1(p, "eval", "camera", photos) for p in (sys.executable, arm))
    return [
        Result(
            f"the camera's {score} on {ours['frames']} photos",
            f"{theirs[score]:.3f}, and {ours[score]:.3f} on x86",
            abs(ours[score] - theirs[score]) <= POINT,
        )
        for score in ("balanced_accuracy", "free_stopped", "blocked_passed")
    ]


def _system1(python: Path | str, *words: object) -> dict[str, Any]:
    command = [str(python), "-m", "system1_agent.cli", *map(str, words), "--json"]
    done = subprocess.run(command, env=WITHOUT_ROS, stdout=subprocess.PIPE, text=True)
    if not done.stdout:
        raise InputError(f"system1 {words[0]} ended with status {done.returncode} on {python}")
    return dict(json.loads(done.stdout))


def _write_trace(folder: Path) -> None:
    settings = load_settings(ROBOT)
    arbiter = Arbiter(settings)
    writer = TraceWriter(folder, arbiter)
    with open_drive(BAG, settings) as drive:
        for moment in drive:
            writer.write(moment.time, moment.inputs, arbiter.step(moment.time, moment.inputs), 0.0)
    writer.close()


def main() -> int:
    parts = {part.__name__: part for part in (bag, model, tests)}
    parser = argparse.ArgumentParser(
        prog="./run bench arm",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    try:
        arm = arm_python()
        results = [result for name in chosen for result in parts[name](arm)]
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    rows = [(what, measured, "yes" if agrees else "NO") for what, measured, agrees in results]
    print(markdown(("On a Cortex-A72", "Measured", "Agrees"), rows))
    return int(not all(result.agrees for result in results))


if __name__ == "__main__":
    sys.exit(main())
