"""Measures the agent's speed and size between real processes, with the demo robot's sensors.

All parts together take 35 minutes, and all but `core` need a quiet machine. Each part's newest
figures are kept in out/speed, and the table shows all that are there.

example: ./run bench speed steady start
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import ollama

from system1_agent.vocabulary import InputError
from tools.ollama_server import own_ollama

from . import _million, _speed_table
from ._rig import OFTEN, SELDOM, Figures, Rig, children, processor_seconds, running
from ._tables import ROOT, markdown, write_table

SETTLING, CRUISING, UNDER_LOAD = 5.0, 30.0, 15.0  # s
STARTS = 7
NOTE = (
    "Between real processes, with a 640x480 camera at 15 Hz, six rangers at 20 Hz and an IMU at "
    "100 Hz. docs/reference/speed.md has the method."
)


def steady(options: argparse.Namespace) -> Figures:
    with running() as rig:
        _settle(rig)
        return {
            "cruising": rig.measure(CRUISING, SELDOM),
            "stopping": rig.time_frames(options.seconds),
        }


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
    with running(copies=_speed_table.LOAD) as rig:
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
    for part in (core, steady, defaults, start, model, rates, sensors, soak)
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
    add("--minutes", type=float, default=20.0, help="of the soak (default 20)")
    add("--decisions", type=int, default=1_000_000, help="through the core (default a million)")
    add("--out", type=Path, default=ROOT / "out/speed", help="the folder for all that is kept")
    add("--json", action="store_true", help="print JSON, with each process's share")
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}; they are {', '.join(PARTS)}")
    if not (options.seconds >= 1 and options.minutes > 0 and options.decisions > 0):
        parser.error("--seconds must be 1 or more, and --minutes and --decisions above 0")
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
