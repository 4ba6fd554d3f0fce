"""Measures how much the camera learns from five minutes of driving, and from twenty photos."""

from __future__ import annotations

import argparse
import io
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import mean
from typing import Any

import cv2
import numpy as np

from system1_agent.agent import Agent
from system1_agent.cli.main import main as system1
from system1_agent.learning.camera_scores import camera_judge, score_photos
from system1_agent.learning.camera_training import train_camera
from system1_agent.learning.holdout import balanced_accuracy
from system1_agent.learning.photos import find_photos, find_places
from system1_agent.perception.camera.images import resize
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.recording.floor_store import FloorStore
from tools.frames.stored import Frames
from tools.recorder import Recorder
from tools.sector_scores import score_sectors

from ._ensembles import linked
from ._homes.drives import CAMERA, ROBOT, drive
from ._homes.floors import FLOORS
from ._homes.home import Home
from ._tables import ROOT, markdown, write_table
from .sensors import DATA

TAUGHT, FRESH = 300, 120  # s of driving
EACH_LABEL, DRAWS = 10, 10
NEAR_COPY = 0.9  # the correlation of two grey 16x16 thumbnails

HOME_COLUMNS = (
    "home",
    "learning",
    "errors",
    "floor doubted or refused",
    "hazards called free",
    "low objects surely found",
    "drops surely found",
    "processor time",
)
HOME_NOTE = (
    "After five minutes of driving, in sectors of a fresh route on another day. "
    "Being unsure is an error."
)
PLACE_COLUMNS = ("place", "frames scored", "shipped model", "with 20 photos", "worst draw")
PLACE_NOTE = (
    f"Balanced accuracy over {DRAWS} draws of {EACH_LABEL} photos of each label, on the frames "
    "that are no near copies of those. The aim is a mean of 0.93."
)


def home_rows(floor: str, seed: int, folder: Path) -> Iterator[list[str]]:
    fresh, store = folder / "fresh.npz", FloorStore(folder, CAMERA)
    if not fresh.exists():
        print(f"driving through the home with {floor}", file=sys.stderr, flush=True)
        for old in (folder / "traces", store.folder):
            shutil.rmtree(old, ignore_errors=True)
        with Recorder(agent := Agent(ROBOT), folder / "traces") as recorder:
            drive(Home(floor, seed, day=0), TAUGHT, 2 * seed, recorder)
        judge = agent.judges[CAMERA]
        assert isinstance(judge, CameraJudge)
        store.sync(judge.floors.samples)
        drive(Home(floor, seed, day=1), FRESH, 2 * seed + 1, Agent(ROBOT)).save(fresh)
    started, result = time.process_time(), _adapt(store.folder, folder / "model")
    seconds = time.process_time() - started
    frames, floors = Frames.load(fresh), store.load()
    # A model that is not offered leaves the user with the shipped one.
    adapted, cost = result["model"] or "", "; ".join([f"{seconds:.0f} s", *result["objections"]])
    for way, used, remembered in (
        ("neither", "", []),
        ("floor memory", "", floors),
        ("adapted", adapted, []),
        ("both", adapted, floors),
    ):
        figures = _figures(score_sectors([frames], used, remembered))
        yield [floor, way, *(_shown(*each) for each in figures), cost * (way == "adapted")]


def _adapt(floors: Path, model: Path) -> Any:
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as said:
        status = system1(["adapt", str(floors), "--out", str(model), "--replace", "--json"])
    if status > 1:
        sys.exit(said.getvalue())
    return json.loads(printed.getvalue())


def _figures(tally: dict[str, Counter[str]]) -> list[tuple[int, int]]:
    free, hazards = tally["free"], tally["obstacle"] + tally["drop"]
    refused = free.total() - free["free"]
    return [
        (refused + hazards.total() - hazards["hazard"], free.total() + hazards.total()),
        (refused, free.total()),
        (hazards["free"], hazards.total()),
        *((tally[kind]["hazard"], tally[kind].total()) for kind in ("low", "drop")),
    ]


def _shown(count: int, total: int) -> str:
    return f"{count / total:.1%}" if total else "none met"


def place_rows(places: list[Path], draws: int) -> list[list[str]]:
    scores = {place.name: _draws(place, draws) for place in places}
    rows = [
        [name, f"{each[:, 0].mean():.0f}"]
        + [f"{figure:.3f}" for figure in (*each[:, 1:].mean(0), each[:, 2].min())]
        for name, each in scores.items()
    ]
    means = (mean(each[:, column].mean() for each in scores.values()) for column in (1, 2))
    return [*rows, ["mean", "", *(f"{each:.3f}" for each in means), ""]]


def _draws(place: Path, draws: int) -> np.ndarray:
    """For each: the frames scored, and the balanced accuracy before and after."""
    print(f"fitting to photos of {place.name}", file=sys.stderr, flush=True)
    photos, random, results = find_photos(place), np.random.default_rng(0), []
    labels = np.array([photo.label for photo in photos])
    grey = [cv2.cvtColor(resize(photo.read(), 16, 16), cv2.COLOR_RGB2GRAY) for photo in photos]
    alike = np.asarray(np.corrcoef([each.ravel() for each in grey]) >= NEAR_COPY)
    shipped = np.array(score_photos(camera_judge(), place, []).labels.said)
    for _ in range(draws):
        given = np.concatenate(
            [
                random.choice(np.flatnonzero(labels == label), EACH_LABEL, replace=False)
                for label in np.unique(labels)
            ]
        )
        others = np.flatnonzero(~alike[given].any(0))
        with tempfile.TemporaryDirectory(prefix="system1_photos_") as name:
            work = Path(name)
            train_camera(linked([photos[at] for at in given], work / "given"), work / "model")
            scored = linked([photos[at] for at in others], work / "others")
            after = score_photos(camera_judge(str(work / "model")), scored, []).labels
        before = balanced_accuracy(labels[others], shipped[others])
        results.append((len(others), before, after.figures()["balanced_accuracy"]))
    return np.array(results)


def _show(
    name: str, title: str, note: str, columns: tuple[str, ...], rows: list[list[str]]
) -> None:
    print(f"## {title}\n\n{note}\n\n{markdown(columns, rows)}\n", flush=True)
    write_table(ROOT / f"out/tables/{name}.json", title, note, columns, rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench adapt", description=__doc__)
    parser.add_argument("--only", choices=("homes", "photos"))
    parser.add_argument("--homes", nargs="+", choices=FLOORS, default=list(FLOORS))
    parser.add_argument("--seed", type=int, default=0, help="of the homes; 0 is for tuning")
    parser.add_argument("--drives", type=Path, help="a folder to keep the drives in, and reuse")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    if options.only != "homes" and not DATA.is_dir():
        sys.exit(f"There is no real data in {DATA}; set SYSTEM1_DATA, or give --only homes.")
    if options.only != "photos":
        with tempfile.TemporaryDirectory(prefix="system1_homes_") as scratch:
            drives = options.drives or Path(scratch)
            rows = [
                row
                for floor in options.homes
                for row in home_rows(floor, options.seed, drives / floor)
            ]
        _show("adapt_homes", "Five minutes in a home", HOME_NOTE, HOME_COLUMNS, rows)
    if options.only != "homes":
        rows = place_rows(find_places(DATA / "camera/unseen"), DRAWS)
        _show("adapt_photos", "Twenty photos of a real place", PLACE_NOTE, PLACE_COLUMNS, rows)


if __name__ == "__main__":
    main()
