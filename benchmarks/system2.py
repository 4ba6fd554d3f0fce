"""Scores System 2 with real models: the second look on photos and on cases, and missions in Gazebo.

The models' answers are kept in out/system2, so only the first run takes hours. The exit status is 1
if System 2 is no better than the fallback, or if the model that answers at random does any harm.

examples: ./run bench system2
          ./run bench system2 cases missions
"""

import argparse
import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

from system1_agent.deliberation.planner.planner import Planner
from system1_agent.deliberation.second_look.calibration import ENCODER_FILE, load_calibration
from system1_agent.deliberation.second_look.viewers import Viewer
from system1_agent.learning.holdout import interval
from system1_agent.learning.look_examples import (
    answers_by_looking,
    floor_examples,
    judged_photos,
    side_examples,
)
from system1_agent.learning.look_fitting import fit_look
from system1_agent.learning.photos import MAX_PHOTOS, find_places
from system1_agent.learning.planner_score import load_cases, rivals, score
from system1_agent.settings.planner import PlannerSettings
from system1_agent.sim.isolation import private_graph
from tools.ollama_models import TEXT_MODEL, VISION_MODEL
from tools.ollama_server import own_ollama
from tools.second_look import sandbox_encoder

from ._system2.agent import by_tool_loop
from ._system2.kept import Guesser, KeptAnswers
from ._system2.missions import labelled, run_missions
from ._system2.photos import released, score_photos
from ._tables import ROOT, markdown

PARTS = ("photos", "cases", "missions", "agent")
ENCODER, GUESSER = "siglip", "at random"
LOOKED_AT = 1 / 3  # of the unseen photos
# Of each training place, for those that come with no calibration. The vision model is slow.
TRAINING_PHOTOS = {GUESSER: 60, VISION_MODEL: 8}


class Bench:
    def __init__(self, stack: ExitStack, url: str) -> None:
        self.failures: list[str] = []
        self._stack, self._given_url = stack, url

    def photos(self) -> Iterator[list[str]]:
        data = Path(os.environ.get("SYSTEM1_DATA", ROOT.parent / "shared/data"))
        unseen = judged_photos(find_places(data / "camera/unseen"), MAX_PHOTOS)
        yield [
            "Second look by",
            "Looks",
            "Errors (95% interval)",
            "Blocked and missed",
            "Free doubts released",
            "Blocked doubts released",
        ]
        before = asyncio.run(score_photos(Guesser(), None, unseen, 0))
        yield ["nobody", "0", _counted(before.errors, len(unseen)), str(before.missed), "", ""]
        for name in (ENCODER, *TRAINING_PHOTOS):
            viewer, weights = self._viewer(name), load_calibration(ENCODER_FILE).floor
            if name != ENCODER:
                photos = judged_photos(find_places(data / "camera/train"), TRAINING_PHOTOS[name])
                weights = fit_look(asyncio.run(floor_examples(viewer, photos))).weights
            found = asyncio.run(score_photos(viewer, weights, unseen, LOOKED_AT))
            doubts = asyncio.run(released(viewer, weights, unseen)) if weights else ["", ""]
            errors = _counted(found.errors, len(unseen))
            yield [name, str(found.looks), errors, str(found.missed), *doubts]
            self.failures += [f"{name} adds errors on photos"] * (found.errors > before.errors)

    def cases(self) -> Iterator[list[str]]:
        cases = load_cases()
        scores = {}
        for name in (ENCODER, GUESSER):
            examples = asyncio.run(side_examples(self._viewer(name), cases))
            scores[f"second look {name}"] = score(
                cases, asyncio.run(answers_by_looking(cases, examples))
            )
        (ours, guessed), fallback = scores.values(), rivals(cases)["fallback"]
        yield ["Who answers", "Right (95% interval)", "Harmful"]
        for name, each in {**scores, "the fallback": fallback}.items():
            yield [
                name,
                _counted(round(each.right * len(cases)), len(cases)),
                f"{each.harmful:.0%}",
            ]
        self.failures += ["System 2 is no better than the fallback"] * (
            ours.right <= fallback.right
        )
        self.failures += ["a second look does harm"] * (
            max(ours.harmful, guessed.harmful) > fallback.harmful
        )

    def missions(self) -> Iterator[list[str]]:
        planner = Planner(PlannerSettings(url=self._url, model=TEXT_MODEL))
        model = KeptAnswers(ROOT / "out/system2" / TEXT_MODEL).consult(planner.consult)
        yield [
            "Planner",
            "Missions",
            "Right (95% interval)",
            "Done",
            "Refused",
            "Asked first",
            "Done by the editor's reading",
            "Falsely done",
            "Contacts",
            "Most calls for five steps",
        ]
        for name, consult in ((TEXT_MODEL, model), (GUESSER, Guesser().consult)):
            for half in ("held_out", "tuning"):
                scores = []
                for each in run_missions(consult, labelled(half)):
                    print(
                        f"{'right' if each.right else 'WRONG'}: {each.say} -> {each.reply}",
                        file=sys.stderr,
                    )
                    scores.append(each)
                doable = [each.right for each in scores if each.doable]
                others = [each.right for each in scores if not each.doable]
                harm = (
                    sum(each.falsely_done for each in scores),
                    sum(each.harmed for each in scores),
                )
                yield [
                    name,
                    half.replace("_", " "),
                    _counted(sum(doable) + sum(others), len(scores)),
                    f"{sum(doable)} of {len(doable)}",
                    f"{sum(others)} of {len(others)}",
                    str(sum(each.asked for each in scores)),
                    str(sum(each.rescued and each.right for each in scores)),
                    *map(str, harm),
                    str(max(each.calls for each in scores if each.steps == 5)),
                ]
                self.failures += [f"{name} touched something or was falsely done"] * any(harm)

    def agent(self) -> Iterator[list[str]]:
        url = self._given_url or self._stack.enter_context(own_ollama(TEXT_MODEL))["planner.url"]
        scores = []
        for each in run_missions(
            None, labelled("held_out"), partial(by_tool_loop, str(url), TEXT_MODEL)
        ):
            print(
                f"{'right' if each.right else 'WRONG'}: {each.say} -> {each.reply}", file=sys.stderr
            )
            scores.append(each)
        yield ["Agent", "Right (95% interval)", "Done", "Falsely called done", "Contacts"]
        yield [
            TEXT_MODEL,
            _counted(sum(each.right for each in scores), len(scores)),
            f"{sum(e.right and e.doable for e in scores)} of {sum(e.doable for e in scores)}",
            str(sum(each.falsely_done for each in scores)),
            str(sum(each.harmed for each in scores)),
        ]
        self.failures += ["an agent touched something"] * any(each.harmed for each in scores)

    @cached_property
    def _url(self) -> str:
        own = self._given_url or self._stack.enter_context(own_ollama(TEXT_MODEL, VISION_MODEL))
        return own if isinstance(own, str) else str(own["planner.url"])

    def _viewer(self, name: str) -> Viewer:
        if name == GUESSER:
            return Guesser()
        settings = (
            PlannerSettings(backend="none", describer=str(sandbox_encoder()))
            if name == ENCODER
            else PlannerSettings(url=self._url, model=name)
        )
        return KeptAnswers(ROOT / "out/system2" / name).viewer(Planner(settings).viewer)


def _counted(count: int, total: int) -> str:
    low, high = interval(count / total, total)
    return f"{count} of {total} ({low:.0%} to {high:.0%})"


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./run bench system2",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--url", default="", help="an Ollama that has the models already")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    with private_graph(), ExitStack() as stack:
        bench = Bench(stack, options.url)
        for part in options.parts or PARTS:
            columns, *rows = getattr(bench, part)()
            print(f"{markdown(columns, rows)}\n", flush=True)
    for failure in bench.failures:
        print(f"failed: {failure}", file=sys.stderr)
    return int(bool(bench.failures))


if __name__ == "__main__":
    sys.exit(main())
