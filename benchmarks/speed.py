"""Measures the agent's speed and size between real processes, with the demo robot's sensors.

All parts together take 45 minutes, and all but `core` need a quiet machine. Each part's newest
figures are kept in out/speed, and the table shows all that are there.

example: ./run bench speed steady start
"""

from __future__ import annotations

import argparse
import io
import json
import os
import subprocess
import sys
import threading
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean

import numpy as np
import ollama

from system1_agent.vocabulary import InputError
from tools.ollama_server import own_ollama

from . import _corridor, _million, _speed_table
from ._rig import OFTEN, SELDOM, Figures, Rig, children, processor_seconds, running
from ._tables import ROOT, markdown, write_table

SETTLING, CRUISING, UNDER_LOAD = 5.0, 30.0, 15.0  # s
STARTS = 7
NOTE = (
    "Between real processes, with a 640x480 camera at 15 Hz, six rangers at 20 Hz and an IMU at "
    "100 Hz. docs/reference/speed.md has the method."
)


def steady(options: argparse.Namespace) -> Figures:
    figures = _in_turns(options, "demo", {"mode": "guard"})
    with running(_corridor.turtlebot4()) as rig:
        _settle(rig)
        return {**figures, "turtlebot4": _pooled([rig.measure(CRUISING, SELDOM)])}


def turtlebot3(options: argparse.Namespace) -> Figures:
    return _in_turns(options, "turtlebot3", _corridor.TURTLEBOT3)


def defaults(options: argparse.Namespace) -> Figures:
    with running(has_profile=False) as rig:
        _settle(rig)
        return rig.time_frames(options.seconds)


def start(_: argparse.Namespace) -> Figures:
    times = []
    for _run in range(1 + STARTS):  # the first fills the caches of the disk and of Python
        with running() as rig:
            rig.await_motion()
            rig.await_nodes()  # the first command may be heard before the first decision
            times.append((rig.first_decision, rig.first_motion))
    decision, motion = zip(*times[1:], strict=True)
    return {"decision": decision, "motion": motion}


def model(options: argparse.Namespace) -> Figures:
    with own_ollama() as planner, _writing(planner), running(planner=planner) as rig:
        _settle(rig)
        before = _models_seconds(rig)
        figures = rig.time_frames(options.seconds)
        return {**figures, "model": 100 * (_models_seconds(rig) - before) / figures["seconds"]}


def rates(_: argparse.Namespace) -> Figures:
    with running(haste=_speed_table.LOAD) as rig:
        return _under_load(rig)


def sensors(_: argparse.Namespace) -> Figures:
    with running(_corridor.demo_robot(_speed_table.LOAD)) as rig:
        return _under_load(rig)


def core(options: argparse.Namespace) -> Figures:
    return _million.measure(options.decisions)


def soak(options: argparse.Namespace) -> Figures:
    with running() as rig:
        _settle(rig)
        began, first, between = time.monotonic(), rig.time_frames(options.seconds), []
        while (left := began + 60 * options.minutes - options.seconds - time.monotonic()) > 1:
            between.append(rig.measure(min(left, 60.0), SELDOM))
            own = sum(between[-1]["own"].values())
            print(f"{left / 60:.0f} minutes to the last timing; {own:.1f} MB", file=sys.stderr)
        last = rig.time_frames(options.seconds)
        minutes = (time.monotonic() - began) / 60
        return {"minutes": minutes, "first": first, "between": between, "last": last}


PARTS: dict[str, Callable[[argparse.Namespace], Figures]] = {
    # `core` weighs this process, so it comes before the parts that fill it with frames.
    part.__name__: part
    for part in (core, steady, turtlebot3, defaults, start, model, rates, sensors, soak)
}


def _in_turns(options: argparse.Namespace, file: str, changes: Mapping[str, object]) -> Figures:
    """With the yardstick, because a machine's own speed drifts."""
    spans: dict[str, list[Figures]] = defaultdict(list)
    for _round in range(options.rounds):
        for whose, release in (("yardstick ", _release(_speed_table.YARDSTICK)), ("", None)):
            with running(release=release, robot=(file, changes)) as rig:
                _settle(rig)
                spans[f"{whose}cruising"].append(rig.measure(CRUISING, SELDOM))
                spans[f"{whose}stopping"].append(rig.time_frames(options.seconds / options.rounds))
                rig.park()
                rig.play(SETTLING)
                spans[f"{whose}standing"].append(rig.measure(UNDER_LOAD, SELDOM))
    return {name: _pooled(each) for name, each in spans.items()}


def _release(commit: str) -> Path:
    """Its code, out of git. It runs on today's messages, which only gained fields."""
    folder = ROOT / "out/speed" / commit
    if not folder.exists():
        git = subprocess.run(
            ["git", "archive", "--format=zip", commit], cwd=ROOT, capture_output=True
        )
        if git.returncode:
            raise InputError(f"the yardstick needs the commit {commit}; fetch the whole history")
        zipfile.ZipFile(io.BytesIO(git.stdout)).extractall(folder)
    return folder


def _pooled(spans: Sequence[Figures]) -> Figures:
    latencies = [each for span in spans for each in span["latencies"]]
    return {
        "samples": len(latencies),
        "median": float(np.median(latencies)) if latencies else None,
        "p99": float(np.percentile(latencies, 99)) if latencies else None,
        "trace": fmean(span["trace"] for span in spans),
        "warnings": {name: text for span in spans for name, text in span["warnings"].items()},
        **{
            key: {name: fmean(span[key][name] for span in spans) for name in spans[0][key]}
            for key in ("processor", "pss")
        },
    }


def _settle(rig: Rig) -> None:
    rig.await_motion()
    rig.play(SETTLING)


def _under_load(rig: Rig) -> Figures:
    rig.await_nodes()  # past capacity it may rightly never move
    rig.watch_ages()
    rig.play(SETTLING)
    return {"early": rig.measure(UNDER_LOAD, OFTEN), "late": rig.measure(UNDER_LOAD, OFTEN)}


@contextmanager
def _writing(planner: Mapping[str, object]) -> Iterator[None]:
    """Has the model write without a pause. It runs on one thread."""
    url, name = str(planner["planner.url"]), str(planner["planner.model"])
    ended, client = threading.Event(), ollama.Client(url, timeout=60, trust_env=False)

    def write() -> None:
        with suppress(Exception):  # its server ends under it; a rest shows in its share of the core
            while not ended.is_set():
                client.generate(name, "Tell a long story.", options={"num_predict": 60})

    threading.Thread(target=write, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def _models_seconds(rig: Rig) -> float:
    servers = [pid for pid in children(os.getpid()) if pid != rig.pid]
    return sum(processor_seconds(pid) for each in servers for pid in (each, *children(each)))


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "./run bench speed", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", default=list(PARTS), metavar="PART", help=f"of {', '.join(PARTS)}")
    add("--seconds", type=float, default=90.0, help="of each timing of frames (default 90)")
    add("--rounds", type=int, default=3, help="of turns with the yardstick (default 3)")
    add("--minutes", type=float, default=20.0, help="of the soak (default 20)")
    add("--decisions", type=int, default=1_000_000, help="through the core (default a million)")
    add("--out", type=Path, default=ROOT / "out/speed", help="the folder for all that is kept")
    add("--json", action="store_true", help="print JSON, with each process's share")
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; they are {', '.join(PARTS)}")
    if not (options.seconds >= options.rounds >= 1 and min(options.minutes, options.decisions) > 0):
        parser.error("each number must be above 0, and --seconds at least as many as --rounds")
    files = {name: options.out / f"{name}.json" for name in PARTS}
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(options.parts, 1):
            print(f"[{number}/{len(options.parts)}] {name}", file=sys.stderr)
            files[name].write_text(json.dumps(PARTS[name](options), indent=1))
    except (InputError, OSError) as error:
        print(f"bench speed: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    kept = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    columns, rows = _speed_table.COLUMNS, _speed_table.rows(kept)
    write_table(options.out.parent / "tables/speed.json", "Speed and size", NOTE, columns, rows)
    print(json.dumps(kept, indent=2) if options.json else markdown(columns, rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
