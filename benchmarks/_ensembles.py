"""Ensembles on real data. Members, weights and scores each have their own stretch of it."""

from __future__ import annotations

import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from system1_agent.cli.main import main
from system1_agent.learning.photos import Photo, find_photos

from .sensors import Figure

TREES = 3


def system1(*words: object) -> Any:
    with redirect_stdout(io.StringIO()) as printed:
        if main([*map(str, words), "--json"]) > 1:
            raise SystemExit(2)
    return json.loads(printed.getvalue())


def linked(photos: list[Photo], folder: Path) -> Path:
    for photo in photos:
        (folder / photo.label).mkdir(parents=True, exist_ok=True)
        (folder / photo.label / photo.file.name).symlink_to(photo.file.resolve())
    return folder


def ensemble_figures(places: list[Path], table: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="system1_ensembles_") as name:
        scores = [_cameras(place, Path(name, place.name)) for place in places]
        whole, shipped, own = (mean(each) for each in zip(*scores, strict=True))
        yield Figure(
            "Ensemble of the shipped model and one from ten photos: balanced accuracy",
            f"{whole:.3f}",
            f"shipped {shipped:.3f}; ten photos {own:.3f}",
        )
        whole, *members = _trees(table, Path(name))
        alone = ", ".join(f"{each:.3f}" for each in members)
        what = f"Ensemble of {TREES} trees on the sonar ring: balanced accuracy"
        yield Figure(what, f"{whole:.3f}", f"alone {alone}")


def _cameras(place: Path, work: Path) -> list[float]:
    """Of each label, the first five photos train a member, and the next ten fit the weights."""
    photos = find_photos(place)
    labelled = [[each for each in photos if each.label == label] for label in ("free", "blocked")]
    first, second, rest = (
        linked([photo for some in labelled for photo in some[part]], work / str(number))
        for number, part in enumerate(np.s_[:5, 5:15, 15:])
    )
    system1("train", "camera", first, "--out", work / "own")
    system1("train", "ensemble", second, "--models", "shipped", work / "own", "--out", work / "all")
    scored = system1("eval", "camera", rest, "--model", work / "all")
    return [each["balanced_accuracy"] for each in (scored, *scored["members"].values())]


def _trees(table: Path, work: Path) -> list[float]:
    """Each tree has a fifth of the recording, and so have the weights and the score."""
    header, *rows = table.read_text().splitlines()
    parts = [work / f"part{number}.csv" for number in range(TREES + 2)]
    for file, some in zip(parts, np.array_split(rows, len(parts)), strict=True):
        file.write_text("\n".join([header, *some]))
    trees = [work / f"tree{number}" for number in range(TREES)]
    for file, tree in zip(parts, trees, strict=False):
        system1("train", "features", file, "--out", tree)
    system1("train", "ensemble", parts[-2], "--models", *trees, "--out", work / "trees")
    scored = system1("eval", "features", parts[-1], "--model", work / "trees")
    return [scored["balanced_accuracy"], *scored["members"].values()]
