"""Scores a planner's models on cases with frames, and calibrates the second look.

The robot then gives each model the weight that it has earned here, and none for no skill.
Photos of your own floors calibrate the second look for those floors.

examples: system1 eval planner --model gemma3:4b
          system1 eval planner robot.yaml --photos kitchen hall
"""

import argparse
import asyncio
import json
import math
import statistics
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..deliberation.planner.planner import Planner
from ..deliberation.planner.request import PlannerError
from ..deliberation.second_look.calibration import (
    Calibration,
    calibration_file,
    load_calibration,
    save_calibration,
)
from ..learning.holdout import interval
from ..learning.look_examples import (
    answers_by_looking,
    floor_examples,
    judged_photos,
    side_examples,
)
from ..learning.look_fitting import fit_look
from ..learning.photos import find_places
from ..learning.planner_score import Answered, ScoredCase, ask_all, load_cases, rivals, score
from ..settings.fields import build, plain
from ..settings.planner import Backend, PlannerSettings
from ..settings.robot_file import load_planner_settings
from ..vocabulary import InputError

_OVERRIDES = ("backend", "url", "model", "describer", "deadline")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("config", nargs="?", default="", metavar="FILE", help="a file with a `planner` section")
    for name in _OVERRIDES:
        add(f"--{name}", help=f"in place of planner.{name}")
    add("--photos", nargs="+", default=[], type=Path, metavar="DIR", help="with free/ and blocked/")
    add("--limit", type=int, metavar="N", help="ask only the first N cases, and store nothing")
    add("--json", action="store_true", help="print JSON, with every answer")


def run(options: argparse.Namespace) -> int:
    if options.limit is not None and options.limit < 1:
        raise InputError("--limit must be at least 1")
    given = {name: value for name in _OVERRIDES if (value := getattr(options, name)) is not None}
    settings = build(
        PlannerSettings, {**plain(load_planner_settings(options.config)), **given}, "planner"
    )
    if not settings.runs_here:
        raise InputError(f"planner.backend is {settings.backend}, which names no model to run here")
    places = [place for folder in options.photos for place in find_places(folder)]
    try:
        figures = asyncio.run(_evaluate(settings, places, options.limit))
    except PlannerError as error:
        raise InputError(str(error)) from None
    print(json.dumps(figures, indent=2) if options.json else _table(figures))
    return 0


async def _evaluate(
    settings: PlannerSettings, places: list[Path], limit: int | None
) -> dict[str, Any]:
    planner = Planner(settings)
    planner.calibration_of = lambda _: Calibration()
    await planner.warm_up()
    if not planner.is_warm:
        raise PlannerError(planner.outage)
    cases, keeps = load_cases()[:limit], limit is None
    figures: dict[str, Any] = {"cases": len(cases), "scores": {}}
    if settings.backend != Backend.NONE:
        await _score_picks(planner, cases, figures, keeps=keeps)
    if await planner.may_look():
        await _calibrate(planner, cases, places, figures, keeps=keeps)
    elif places:
        raise InputError("--photos needs a model that can see, and that may be sent frames")
    figures["scores"] |= {name: asdict(one) for name, one in rivals(cases).items()}
    return figures


async def _score_picks(
    planner: Planner, cases: list[ScoredCase], figures: dict[str, Any], *, keeps: bool
) -> None:
    model = planner.settings.model
    answers = await ask_all(planner.consult, cases, planner.settings.deadline, _show)
    ours = score(cases, [one.answer for one in answers])
    valid = [one for one in answers if one.answer] or answers
    picks_skills = ours.right > rivals(cases)["fallback"].right
    if keeps:
        save_calibration(model, replace(load_calibration(model), picks_skills=picks_skills))
    figures["scores"]["model"] = asdict(ours)
    figures |= {
        "model": model,
        "picks_skills": picks_skills,
        "failed": sum(not one.answer for one in answers),
        "frames": await planner.use_of_frames(),
        "right_interval": interval(ours.right, len(cases)),
        "median_seconds": statistics.median(one.seconds for one in answers),
        "most_seconds": max(one.seconds for one in answers),
        "mean_prompt_tokens": statistics.fmean(one.prompt_tokens for one in valid),
        "mean_answer_tokens": statistics.fmean(one.answer_tokens for one in valid),
        "answers": [asdict(one) for one in answers],
    }


async def _calibrate(
    planner: Planner,
    cases: list[ScoredCase],
    places: list[Path],
    figures: dict[str, Any],
    *,
    keeps: bool,
) -> None:
    photos = judged_photos(places)
    print(f"{planner.looker} takes {2 * len(cases) + len(photos)} second looks", file=sys.stderr)
    sides = await side_examples(planner.viewer, cases)
    side, known = fit_look(sides), load_calibration(planner.looker)
    floor = fit_look(await floor_examples(planner.viewer, photos))
    if math.isnan(floor.auc):  # too few photos to tell, so what was known stays
        floor = floor._replace(weights=known.floor)
    if keeps:
        save_calibration(planner.looker, replace(known, floor=floor.weights, side=side.weights))
    figures["scores"]["second_look"] = asdict(score(cases, await answers_by_looking(cases, sides)))
    figures["second_look"] = {
        "model": planner.looker,
        "file": str(calibration_file(planner.looker)) if keeps else None,
        **{
            name: {"auc": None if math.isnan(fit.auc) else fit.auc, "used": bool(fit.weights)}
            for name, fit in (("floor", floor), ("sides", side))
        },
    }


def _show(answered: Answered) -> None:
    told = answered.fault or f"{answered.answer}, {'right' if answered.right else 'wrong'}"
    print(f"{answered.name}: {told}", file=sys.stderr, flush=True)


def _table(figures: dict[str, Any]) -> str:
    lines = [
        f"{figures['cases']} cases",
        f"{'':15}right  harmful",
        *(
            f"{name.replace('_', ' '):15}{one['right']:5.0%}{one['harmful']:9.0%}"
            for name, one in figures["scores"].items()
        ),
    ]
    if "model" in figures:
        low, high = figures["right_interval"]
        lines += [
            f"{figures['model']}, frames {figures['frames']}: right in {low:.0%} to {high:.0%} "
            "(95% interval)",
            f"{figures['failed']} cases got no valid answer in time, and count as wrong",
            f"latency: median {figures['median_seconds']:.1f} s, "
            f"most {figures['most_seconds']:.1f} s",
            f"tokens a case: {figures['mean_prompt_tokens']:.0f} in, "
            f"{figures['mean_answer_tokens']:.0f} out",
            *["It is no better than the fallback, so it should pick no skills."]
            * (not figures["picks_skills"]),
        ]
    if look := figures.get("second_look"):
        for name in ("floor", "sides"):
            auc, used = look[name]["auc"], "used" if look[name]["used"] else "not used"
            found = "too few examples to fit it anew" if auc is None else f"AUC {auc:.2f}"
            lines.append(f"second look at the {name}: {found}; {used}")
        lines += [f"The calibration is stored in {look['file']}."] * bool(look["file"])
    return "\n".join(lines)
