"""One HTML page that needs no other file: the tables, and a picture of every failed episode."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import jinja2
from PIL import Image

from .contestants import TITLES
from .tables import MET, MISSED, ResultTable
from .trials import ScoreCache, Scored

TEMPLATE = Path(__file__).with_suffix(".html")
PICTURE_SIZE = (480, 480)


def write_report(
    file: Path, tables: Sequence[ResultTable], scored: Scored, ledger: ScoreCache
) -> None:
    failures: dict[str, dict[str, str]] = {}
    for trial, score in scored:
        if score.failure:
            whose = failures.setdefault(f"{trial.robot}, {TITLES[trial.contestant]}", {})
            whose[f"{trial.family}, seed {trial.seed}: {score.failure}"] = str(
                ledger.picture(trial)
            )
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters["embedded"] = _embedded
    page = pages.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        tables=tables, failures=failures, episodes=len(scored), results=(MET, MISSED)
    )
    file.write_text(page, encoding="utf-8")


def _embedded(file: str) -> str:
    stream = io.BytesIO()
    try:
        with Image.open(file) as image:
            image.thumbnail(PICTURE_SIZE)
            image.convert("RGB").save(stream, "JPEG", quality=80)
    except OSError:
        return "data:,"  # the page then shows the words that stand for it
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"
