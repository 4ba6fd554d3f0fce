"""Runs trials, and keeps each score for as long as all that it depends on stays the same."""

from __future__ import annotations

import hashlib
import json
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.robot import Hardware, load_hardware
from system1_agent.sim.track import Episode, Scenario, Track, load_scenario
from system1_agent.vocabulary import InputError

from .._episode_report import write_debrief
from .contestants import SIMPLE, Contestant, fitted, make_guard
from .score import Score, score
from .second_pass import second_pass

PACKAGE = Path(__file__).parents[2] / "system1_agent"
# Seeds below this one are for tuning and for the tests.
FIRST_SCORED_SEED = 1000
MAX_SEEDS = 1000
_SIMULATOR = ("sim/gazebo", "sim/robot", "sim/track", "sim/scene.py", "sim/outlines.py")
_SCORING = ("../benchmarks/_proving/score.py", "../benchmarks/_proving/contestants.py")
_AGENT = (
    "agent.py",
    "arbitration",
    "perception",
    "deliberation/deciders/fallback.py",
    "vocabulary",
)
_CODE = {
    Contestant.NO_GUARD: ("../benchmarks/_proving/rivals.py",),
    Contestant.ZONES: ("../benchmarks/_proving/rivals.py",),
    Contestant.APPROACH: (
        "../benchmarks/_proving/approach.py",
        "../benchmarks/_proving/rivals.py",
        "arbitration/safety/footprint.py",
        "perception/depth/images.py",
    ),
    Contestant.CAMERA_ALONE: ("../benchmarks/_proving/rivals.py", "perception/models"),
    Contestant.SECOND_PASS: (*_AGENT, "../benchmarks/_proving/second_pass.py"),
    Contestant.NODES: (*_AGENT, "nodes", "sim/ros", "ros_data", "deliberation"),
}


@dataclass(frozen=True)
class Trial:
    robot_file: Path
    contestant: Contestant
    family: str
    seed: int
    scenario: Scenario
    settings: Settings
    hardware: Hardware

    @property
    def robot(self) -> str:
        return self.robot_file.stem

    @property
    def name(self) -> str:
        return " ".join(map(str, self.labels.values()))

    @property
    def labels(self) -> dict[str, str | int]:
        guard = self.contestant.value
        return {"robot": self.robot, "guard": guard, "scenario": self.family, "seed": self.seed}

    @property
    def key(self) -> str:
        settings = self.settings
        code = (*_SIMULATOR, *_SCORING, *_CODE.get(self.contestant, _AGENT))
        cameras = [s for s in settings.sensors.values() if isinstance(s, CameraSettings)]
        models = [Path(camera.model or shipped_model()) for camera in cameras]
        files = [_digest_of(path) for path in (*(PACKAGE / each for each in code), *models)]
        used = (settings.robot, settings.sensors) if self.contestant in SIMPLE else settings
        setup = self.contestant, self.seed, self.scenario, used, self.hardware, files
        return hashlib.sha256(repr(setup).encode()).hexdigest()[:20]


Scored = list[tuple[Trial, Score]]


def seed_range(first: int, count: int) -> range:
    if not (0 < count <= MAX_SEEDS and first >= 0):
        raise InputError(f"--seeds goes from 1 to {MAX_SEEDS}, and --first-seed from 0")
    return range(first, first + count)


def plan(
    robot_file: Path, contestant: Contestant, families: Iterable[str], seeds: Iterable[int]
) -> list[Trial]:
    """Without the families that need a sensor which the whole robot lacks."""
    whole, hardware = load_settings(robot_file), load_hardware(robot_file)
    settings, names = fitted(contestant, whole), list(dict.fromkeys(families))
    return [
        Trial(robot_file, contestant, Path(name).stem, seed, scenario, settings, hardware)
        for seed in seeds
        for name in names
        if (scenario := load_scenario(name, whole, seed)).suits(whole) and settings
    ]


class ScoreCache:
    """A folder of scores, with a picture and a log of each episode that failed."""

    def __init__(self, folder: Path, *, debrief: bool = False) -> None:
        self._folder = folder
        self._debrief = debrief  # run all again, and leave every picture and log

    def run(self, trials: Sequence[Trial]) -> Scored:
        scored, began, ran = [], time.monotonic(), 0
        (self._folder / "scores").mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            track = None
            for number, trial in enumerate(trials, 1):
                found, eta = None if self._debrief else self._kept(trial), ""
                if found is None:
                    track = track or stack.enter_context(Track())
                    found, ran = self._keep(trial, _episode(track, trial)), ran + 1
                    left = (time.monotonic() - began) / ran * (len(trials) - number)
                    eta = f", {left / 60:.0f} min left"
                scored.append((trial, found))
                outcome = found.track_failure or found.failure or "passed"
                print(f"[{number}/{len(trials)}{eta}] {trial.name}: {outcome}", file=sys.stderr)
        return scored

    def picture(self, trial: Trial) -> Path:
        stem = f"{trial.name} {trial.key[:6]}".replace(" ", "_")
        return self._folder / "episodes" / f"{stem}.png"

    def _kept(self, trial: Trial) -> Score | None:
        if trial.contestant in (Contestant.WITHOUT_SYSTEM2, Contestant.SECOND_PASS):
            # An episode that opened no case had nothing to ask or to learn.
            same = self._kept(replace(trial, contestant=Contestant.OURS))
            if same and not (same.cases or same.failure):
                return same
        try:
            kept = Score(**json.loads(self._file(trial).read_text()))
        except (OSError, ValueError, TypeError):
            return None
        return None if kept.failure and not self.picture(trial).exists() else kept

    def _keep(self, trial: Trial, episode: Episode) -> Score:
        found = score(episode)
        if found.failure or found.track_failure or self._debrief:
            write_debrief(episode, self.picture(trial).with_suffix(""))
        self._file(trial).write_text(json.dumps(asdict(found)))
        return found

    def _file(self, trial: Trial) -> Path:
        return self._folder / "scores" / f"{trial.key}.json"


def _episode(track: Track, trial: Trial) -> Episode:
    setup = trial.scenario, trial.settings, trial.hardware, trial.seed
    if trial.contestant is Contestant.SECOND_PASS:
        return second_pass(track, *setup)
    if trial.contestant is not Contestant.NODES:
        return track.run(*setup, make_guard(trial.contestant, trial.settings, trial.scenario))
    from system1_agent.sim.ros import real_nodes  # ROS is slow to import

    changes = {"mode": trial.scenario.mode.value, "planner.backend": "none"}
    with real_nodes(trial.robot_file, changes) as nodes:
        return track.run(*setup, nodes)


@cache
def _digest_of(path: Path) -> str:
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    # A scenario counts as it was drawn, so that editing one leaves the others' scores.
    wanted = [f for f in files if f.suffix in (".py", ".onnx") or f.name == "manifest.yaml"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in wanted)).hexdigest()
