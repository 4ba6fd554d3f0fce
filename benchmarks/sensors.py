"""Scores the sonar's and the IMU's judges, and a model of features, on real logs."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from system1_agent.learning import imu_scoring, range_scoring
from system1_agent.learning.examples import examples_from
from system1_agent.learning.features_training import train_features
from system1_agent.learning.imu_scoring import DEFAULTS, ImuLog, ImuScore
from system1_agent.learning.table import read_table

from ._imu_baseline import fixed_threshold

DATA = Path(os.environ.get("SYSTEM1_DATA", Path(__file__).resolve().parents[2] / "shared/data"))
THRESHOLDS = (3.0, 10.0)  # m/s²: one that suits the DIABLO, and about 1 g


class Figure(NamedTuple):
    what: str
    ours: str
    baselines: str


def figures(data: Path) -> list[Figure]:
    return [*_sonar(data / "sonar"), *_imu(data / "imu"), _ring(data / "sonar/ring24.csv")]


def _sonar(folder: Path) -> Iterator[Figure]:
    for name in ("calibration", "training2"):
        log = range_scoring.range_log(read_table(folder / f"{name}.csv"))
        scores = range_scoring.beside_baselines(log, range_scoring.judged(log))
        for key in ("phantoms", "misses", "lag", "broken"):
            ours, raw, median = (getattr(score, key) for score in scores.values())
            if ours is not None:
                title = {"phantoms": "false echoes", "lag": "lag (s)"}.get(key, key)
                what = f"HC-SR04 {name}: {title}"
                yield Figure(what, f"{ours:.3g}", f"raw {raw:.3g}; median of five {median:.2g}")


def _imu(folder: Path) -> Iterator[Figure]:
    def load(pattern: str) -> list[ImuLog]:
        return [imu_scoring.imu_log(read_table(file)) for file in sorted(folder.glob(pattern))]

    def figure(what: str, scores: list[list[ImuScore]], key: str) -> Figure:
        ours, *fixed = (sum(getattr(s, key) for s in way) for way in zip(*scores, strict=True))
        named = (f"above {at:g} m/s²: {n}" for at, n in zip(THRESHOLDS, fixed, strict=True))
        return Figure(what, str(ours), "; ".join(named))

    husky = load("husky/floor_imu_*")
    yield figure("Husky indoors: false impacts", [_ways(log)[0] for log in husky], "false_impacts")
    rough = (_ways(log)[0][0] for log in load("husky/[as]*_imu_*"))
    lifts = sum(score.stretches.get("lifted", 0) for score in rough)
    yield Figure("Husky on asphalt and snow: false lifts", str(lifts), "")
    driving, collisions = _ways(*load("diablo/normal.csv"), *load("diablo/collisions.csv"))
    yield figure("DIABLO driving: false impacts", [driving], "false_impacts")
    yield figure(
        f"DIABLO: collisions caught, of {collisions[0].collisions}", [collisions], "caught"
    )
    (pick_up,) = _ways(*load("roomba/*PickUp*"))
    yield Figure("Roomba: pick-ups noticed, of 1", str(pick_up[0].stretches.get("lifted", 0)), "")
    start = time.process_time()
    imu_scoring.judged(husky[:1], DEFAULTS)
    each = (time.process_time() - start) / len(husky[0].times)
    yield Figure("IMU: µs a reading", f"{each * 1e6:.0f}", "")


def _ways(*logs: ImuLog) -> list[list[ImuScore]]:
    """For each of one robot's logs, the judge's score and then the fixed thresholds'."""
    said, settings = imu_scoring.judged(logs)
    ways = (
        [ours, *(fixed_threshold(log, at, settings) for at in THRESHOLDS)]
        for log, ours in zip(logs, said, strict=True)
    )
    return [
        [imu_scoring.score_imu(log, way) for way in of_log]
        for log, of_log in zip(logs, ways, strict=True)
    ]


def _ring(file: Path) -> Figure:
    score = train_features(examples_from(read_table(file))).held_out
    baseline = f"commonest label {score.commonest_label:.3f}"
    return Figure("Sonar ring: accuracy on held-out blocks", f"{score.accuracy:.3f}", baseline)


def print_figures(name: str, doc: str | None, figures: Callable[[Path], list[Figure]]) -> None:
    parser = argparse.ArgumentParser(prog=f"./run bench {name}", description=doc)
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit(f"There is no real data in {DATA}; set SYSTEM1_DATA.")
    rows = figures(DATA)
    if options.json:
        print(json.dumps([row._asdict() for row in rows], indent=2))
        return
    print("| figure | ours | baselines |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    print_figures("sensors", __doc__, figures)
