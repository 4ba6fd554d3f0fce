"""How much CPU time it takes to recognise a plain command, or to find that a text is none."""

import statistics
import sys
import time

from system1_agent.deliberation.commands.parser import CommandParser
from system1_agent.deliberation.commands.word_list import WordList

TEXTS = (
    "stop",
    "please turn to the left by 90 degrees",
    "请向前走两米",
    "don't stop at the door",
    "go down the corridor and stop at the red box",
)
REPEATS = 1000
TARGET = 1.0  # ms


def main() -> int:
    commands, slowest = CommandParser(WordList()), 0.0
    for text in TEXTS:
        times = []
        for _ in range(REPEATS):
            started = time.thread_time()
            commands.understand(text)
            times.append((time.thread_time() - started) * 1000)
        tail = statistics.quantiles(times, n=100)[-1]
        print(f"median {statistics.median(times):.3f} ms, 99th percentile {tail:.3f} ms: {text}")
        slowest = max(slowest, tail)
    return int(slowest >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
