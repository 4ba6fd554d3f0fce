"""Tells the robot a plain command, an answer, a note or a mission. With no words, shows its status
and its open questions.

examples: system1 tell stop
          system1 tell turn left 90 degrees
          system1 tell "go forward 30 cm then turn right"
          system1 tell --dry-run --json "could you back up a bit"

It exits with 0 when done, 1 when failed or cancelled, and 3 when the reply is a question back.
"""

import argparse
import json
import os
import sys
import time
from dataclasses import asdict

from ..deliberation.missions.result import MissionOutcome
from ..deliberation.text import printable
from ..nodes.startup.output import kept_off_stdout
from ..vocabulary import InputError

LONGEST_REPLY = 20_000
_EXIT_CODES = {MissionOutcome.DONE: 0, MissionOutcome.UNCLEAR: 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORD")
    parser.add_argument("--namespace", default="", help="the robot's")
    parser.add_argument(
        "--config",
        metavar="ROBOT_FILE",
        help="so that your own words for stop go straight to the arbiter too",
    )
    parser.add_argument(
        "--wait", type=float, default=10.0, metavar="S", help="how long to look for the robot"
    )
    parser.add_argument("--question", default="", metavar="ID", help="the one that this answers")
    parser.add_argument(
        "--dry-run", action="store_true", help="only show how it is understood; needs no robot"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    given = time.monotonic()
    # Bytes that are no UTF-8 arrive as surrogates, which cannot be printed.
    text = " ".join(options.words).encode(errors="replace").decode()
    if not 0 < options.wait <= 3600:
        raise InputError("--wait must be above 0 and at most 3600")
    if options.dry_run:
        from .dry_run import dry_run

        return dry_run(text, options)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # rclpy imports NumPy, whose threads spin
    is_stop = text == "stop" or _is_stop(text, options.config)
    from ..nodes.clients.operator_client import OperatorClient

    with kept_off_stdout(), OperatorClient(options.namespace, options.wait, given) as client:
        result = client.stop(_show) if is_stop else client.tell(text, _show, options.question)
    if options.json:
        print(json.dumps(asdict(result)))
    else:
        failure = "" if result.outcome in _EXIT_CODES else f"{result.outcome}: "
        print(printable(failure + result.reply, LONGEST_REPLY))
    return _EXIT_CODES.get(result.outcome, 1)


def _is_stop(text: str, config: str | None) -> bool:
    """The word lists are slow to load, so the plain word does not wait for them."""
    from ..deliberation.commands.stop import StopCheck
    from ..deliberation.commands.word_list import WordList
    from ..settings import load_settings

    return StopCheck(WordList(load_settings(config).missions.words if config else {})).is_stop(text)


def _show(stage: str) -> None:
    print(printable(stage, LONGEST_REPLY), file=sys.stderr, flush=True)
