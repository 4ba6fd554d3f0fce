"""Scores a language model on cases with frames, beside chance and the fallback.

examples: system1 eval planner --model gemma3:4b
          system1 eval planner robot.yaml --json
"""

import argparse
import asyncio
import json
import statistics
import sys
from dataclasses import asdict
from typing import Any

from ..deliberation.planner.backends import INSTALL
from ..deliberation.planner.request import PlannerError
from ..learning.holdout import interval
from ..learning.planner_score import Answered, ask_all, load_cases, rivals, score
from ..settings.fields import build, plain
from ..settings.planner import PlannerSettings
from ..settings.planner_file import load_planner_settings
from ..vocabulary import InputError

_OVERRIDES = ("backend", "url", "model", "deadline")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", nargs="?", default="", metavar="FILE", help="a file with a `planner` section"
    )
    for name in _OVERRIDES:
        parser.add_argument(f"--{name}", help=f"in place of planner.{name}")
    parser.add_argument("--limit", type=int, metavar="N", help="ask only the first N cases")
    parser.add_argument("--json", action="store_true", help="print JSON, with every answer")


def run(options: argparse.Namespace) -> int:
    if options.limit is not None and options.limit < 1:
        raise InputError("--limit must be at least 1")
    given = {name: value for name in _OVERRIDES if (value := getattr(options, name)) is not None}
    section = {**plain(load_planner_settings(options.config)), **given}
    try:
        figures = asyncio.run(_evaluate(build(PlannerSettings, section, "planner"), options.limit))
    except PlannerError as error:
        raise InputError(str(error)) from None
    except ImportError as error:
        raise InputError(f"it lacks {error.name}; run: {INSTALL}") from None
    print(json.dumps(figures, indent=2) if options.json else _table(figures))
    return 0


async def _evaluate(settings: PlannerSettings, limit: int | None) -> dict[str, Any]:
    from ..deliberation.planner.planner import Planner

    planner = Planner(settings)
    await planner.warm_up()
    if not planner.is_warm:
        raise PlannerError(planner.outage)
    cases = load_cases()[:limit]
    answers = await ask_all(planner.consult, cases, settings.deadline, _show)
    scores = {"model": score(cases, [one.answer for one in answers]), **rivals(cases)}
    valid = [one for one in answers if one.answer] or answers
    return {
        "model": settings.model,
        "cases": len(cases),
        "failed": sum(not one.answer for one in answers),
        "frames": await planner.use_of_frames(),
        "scores": {name: asdict(one) for name, one in scores.items()},
        "right_interval": interval(scores["model"].right, len(cases)),
        "median_seconds": statistics.median(one.seconds for one in answers),
        "most_seconds": max(one.seconds for one in answers),
        "mean_prompt_tokens": statistics.fmean(one.prompt_tokens for one in valid),
        "mean_answer_tokens": statistics.fmean(one.answer_tokens for one in valid),
        "answers": [asdict(one) for one in answers],
    }


def _show(answered: Answered) -> None:
    told = answered.fault or f"{answered.answer}, {'right' if answered.right else 'wrong'}"
    print(f"{answered.name}: {told}", file=sys.stderr, flush=True)


def _table(figures: dict[str, Any]) -> str:
    low, high = figures["right_interval"]
    return "\n".join(
        [
            f"{figures['model']} on {figures['cases']} cases, frames {figures['frames']}",
            f"{'':15}right  harmful",
            *(
                f"{name.replace('_', ' '):15}{one['right']:5.0%}{one['harmful']:9.0%}"
                for name, one in figures["scores"].items()
            ),
            f"the model's share lies between {low:.0%} and {high:.0%} (95% interval); "
            f"{figures['failed']} cases got no valid answer in time, and count as wrong",
            f"latency: median {figures['median_seconds']:.1f} s, "
            f"most {figures['most_seconds']:.1f} s",
            f"tokens a case: {figures['mean_prompt_tokens']:.0f} in, "
            f"{figures['mean_answer_tokens']:.0f} out",
        ]
    )
