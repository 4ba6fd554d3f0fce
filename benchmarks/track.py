"""Drives both robots through the test track's scenarios, and prints how many seeds each passed.

Results are kept in out/track, so a run that was interrupted goes on where it was. They count only
while the code, the models and the robot's files stay the same. Each failed episode leaves a
picture and a log there.

example: ./run bench track --robot rover --scenario box glass --seeds 3
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from system1_agent.settings import load_settings
from system1_agent.sim.robot import load_hardware
from system1_agent.sim.track import Result, Track, load_scenario, track_names
from system1_agent.sim.track.debrief import write_debrief
from system1_agent.vocabulary import InputError

ROOT = Path(__file__).resolve().parent.parent
ROBOTS = ["demo", "rover"]
MAX_SEEDS = 1000
Table = dict[tuple[str, str], list[Result]]


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        if not (0 < options.seeds <= MAX_SEEDS and options.first_seed >= 0):
            raise InputError(f"--seeds goes from 1 to {MAX_SEEDS}, and --first-seed from 0")
        table = _run(options)
    except (InputError, OSError) as error:
        print(f"bench track: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if options.json:
        rows = [
            {"robot": robot, "scenario": scenario, "seed": seed, **asdict(result)}
            for (robot, scenario), results in table.items()
            for seed, result in enumerate(results, options.first_seed)
        ]
        print(json.dumps(rows, indent=2))
    else:
        print(_markdown(table))
    return int(any(result.failure for results in table.values() for result in results))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./run bench track",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, names = parser.add_argument, track_names()
    add("--robot", nargs="+", default=ROBOTS, help="demo, rover, or a robot file")
    add("--scenario", nargs="+", default=names, help=f"{', '.join(names)}, or a scenario file")
    add("--seeds", type=int, default=10, help="how many of each (default 10)")
    add("--first-seed", type=int, default=0)
    add("--debrief", action="store_true", help="run again, and leave every picture and log")
    add("--out", type=Path, default=ROOT / "out/track", help="the folder for all that is kept")
    add("--json", action="store_true", help="print JSON")
    return parser


def _run(options: argparse.Namespace) -> Table:
    episodes = []
    for robot in dict.fromkeys(options.robot):
        file = ROOT / f"config/{robot}.yaml" if robot in ROBOTS else Path(robot)
        settings, hardware = load_settings(file), load_hardware(file)
        for name in dict.fromkeys(options.scenario):
            for seed in range(options.first_seed, options.first_seed + options.seeds):
                if (scenario := load_scenario(name, settings, seed)).suits(settings):
                    episodes.append((robot, name, (scenario, settings, hardware, seed)))
    if not episodes:
        raise InputError("no such robot has the sensors that those scenarios need")

    code = _digest(_files(ROOT / "system1_agent", ROOT / "models"))
    (kept := options.out / "results").mkdir(parents=True, exist_ok=True)
    table: Table = {}
    with ExitStack() as stack:
        track = None
        for number, (robot, name, setup) in enumerate(episodes, 1):
            _, settings, _, seed = setup
            models = [getattr(sensor, "model", "") for sensor in settings.sensors.values()]
            own = _files(*(Path(model) for model in models if model))
            file = kept / f"{_digest([f'{code}{setup}'.encode(), *own])}.json"
            result = None if options.debrief else _read(file)
            if result is None:
                track = track or stack.enter_context(Track())
                episode = track.run(*setup)
                result = episode.result
                if result.failure or options.debrief:
                    stem = f"{Path(robot).stem}_{Path(name).stem}_{seed}"
                    write_debrief(episode, options.out / stem)
                file.write_text(json.dumps(asdict(result)))
            table.setdefault((robot, name), []).append(result)
            outcome = f"FAILED {result.failure}" if result.failure else "passed"
            print(f"[{number}/{len(episodes)}] {robot} {name} {seed}: {outcome}", file=sys.stderr)
    return table


def _files(*folders: Path) -> Iterable[bytes]:
    for folder in folders:
        for file in sorted(folder.rglob("*")):
            if file.suffix in (".py", ".yaml", ".onnx"):
                yield file.read_bytes()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:20]


def _read(file: Path) -> Result | None:
    try:
        return Result(**json.loads(file.read_text()))
    except (OSError, ValueError, TypeError):
        return None


def _markdown(table: Table) -> str:
    lines = [
        "| robot | scenario | passed | gap (cm) | speed kept (%) | time (s) |",
        "|---" * 6 + "|",
    ]
    for (robot, scenario), results in table.items():
        passed = sum(not result.failure for result in results)
        gaps = _span([100 * each.gap for each in results if each.gap is not None])
        paces = _span([100 * each.pace for each in results if each.pace is not None])
        times = _span([each.seconds for each in results])
        lines.append(
            f"| {robot} | {scenario} | {passed}/{len(results)} | {gaps} | {paces} | {times} |"
        )
    return "\n".join(lines)


def _span(values: list[float]) -> str:
    ends = (f"{end(values):.0f}" for end in (min, max) if values)
    return " to ".join(dict.fromkeys(ends))


if __name__ == "__main__":
    sys.exit(main())
