"""Measures what the robot learns, and the black box: adapting, habits and replay, in turn."""

import argparse
import subprocess
import sys

from ._tables import ROOT

PARTS = ("adapt", "habits", "habit_speed", "replay")


def main() -> int:
    argparse.ArgumentParser(prog="./run bench learning", description=__doc__).parse_args()
    # Each has a process of its own, so that none inherits another's Gazebo or memory.
    failed = [
        part
        for part in PARTS
        if subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], cwd=ROOT).returncode
    ]
    if failed:
        print(f"These failed, or missed an aim: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
