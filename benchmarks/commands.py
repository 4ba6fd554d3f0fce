"""How many of 150 sentences are understood without a model, and how long a stop takes to recognise.

The exit status is 1 if fewer than 90% of the ordinary ones are, or if any other moves the robot.
"""

import statistics
import sys
import time
from pathlib import Path

import yaml

from system1_agent.deliberation.commands.parser import CommandParser, Steps, steps_of
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.missions.options import in_words, moves

AIM = 0.9


def sentences(part: str) -> dict[str, str | None]:
    text = Path(__file__).with_name("sentences.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text)[part])


def misread(parser: CommandParser, text: str, meaning: str | None) -> str:
    """What it was taken for; empty if that is right."""
    understood = parser.understand(text)
    taken = in_words(steps_of(understood)) or "nothing"
    if meaning is None:
        return taken if isinstance(understood, Steps) and moves(understood.steps) else ""
    return "" if taken == meaning else taken


def main() -> int:
    parser, fails = CommandParser(WordList()), False
    for part in ("tuning", "held_out"):
        labelled = sentences(part)
        wrong = {
            text: taken
            for text, meant in labelled.items()
            if (taken := misread(parser, text, meant))
        }
        ordinary = [text for text, meant in labelled.items() if meant not in (None, "stop")]
        understood, others = len(set(ordinary) - set(wrong)), len(set(wrong) - set(ordinary))
        print(
            f"{part}: {understood} of {len(ordinary)} ordinary sentences are understood, and ",
            end="",
        )
        print(f"{others} of {len(labelled) - len(ordinary)} others are misread")
        print("".join(f"  {text}: {taken}\n" for text, taken in wrong.items()), end="")
        fails |= understood < AIM * len(ordinary) or bool(others)
    for name, texts in (("A stop", ["please stop now"] * 200), ("A sentence", sentences("tuning"))):
        median = statistics.median(_ms(parser, text) for text in texts)
        print(f"{name} takes {median:.2f} ms at the median.")
    return int(fails)


def _ms(parser: CommandParser, text: str) -> float:
    started = time.thread_time()
    parser.understand(text)
    return (time.thread_time() - started) * 1000


if __name__ == "__main__":
    sys.exit(main())
