"""Drives random robots through random worlds, flaws and events, and looks for harms and traps.

Each finding is shrunk, and printed with the command that replays it. The exit status is 1 if there
is one.

examples: ./run bench search --minutes 60
          ./run bench search --seed 7 --first 120 --count 1
          ./run bench search --replay '{"sensors": ...}'
"""

from __future__ import annotations

import argparse
import math
import sys
import time
from itertools import count

from pydantic import ValidationError

from system1_agent.vocabulary import Decision, InputError

from ._search.episode import Episode
from ._search.findings import Search
from ._search.scenario import Scenario
from ._search.world import World
from ._tables import markdown


def replay(scenario: Scenario) -> int:
    told = ""

    def tell(world: World, decision: Decision) -> None:
        nonlocal told
        base, gist = world.base, f"{decision.action} {decision.rule} {world.time // 1}"
        if gist != told:
            place = f"x {base.at.real:5.2f}  y {base.at.imag:5.2f}  yaw {base.yaw:5.2f}"
            print(f"{world.time:5.2f} s  {place}  {base.moving.x:5.2f} m/s  {decision}")
        told = gist

    result = Episode(scenario).run(watch=tell)
    excused = [name for name in result.tally if name.startswith("excused")]
    verdict = ", ".join(result.fault or ["no harm and no trap", *excused])
    print(f"{result.time:5.2f} s  {verdict}")
    return int(result.fault is not None)


def main(words: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, help="how long to search; by default 5")
    parser.add_argument("--count", type=int, help="how many scenarios to drive at most")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the first scenario's number")
    parser.add_argument("--rough", action="store_true", help="shrink less, and so search more")
    parser.add_argument("--replay", metavar="SCENARIO", help="drive one that a search has printed")
    arguments = parser.parse_args(words)
    if any(each is not None and not each > 0 for each in (arguments.minutes, arguments.count)):
        parser.error("--minutes and --count must be more than zero")
    if arguments.replay is not None:
        try:
            return replay(Scenario.parse(arguments.replay))
        except (ValidationError, InputError) as error:
            parser.error(f"that is no scenario: {error}")
    minutes = arguments.minutes or (math.inf if arguments.count else 5.0)
    search, began = Search(arguments.seed), time.monotonic()
    try:
        for number in count(arguments.first):
            if search.scenarios == arguments.count or time.monotonic() - began > 60 * minutes:
                break
            finding = search.take(number, thoroughly=not arguments.rough)
            if finding and search.kinds[finding.kind] == 1:
                print(finding, flush=True)
    except KeyboardInterrupt:
        pass
    rows = [[*kind.split(" | "), str(found)] for kind, found in sorted(search.kinds.items())]
    print(
        markdown(["Finding", "Sensors", "It takes", "Scenarios"], rows) if rows else "No finding."
    )
    print(", ".join(f"{name}: {count}" for name, count in sorted(search.tally.items())))
    print(
        f"{search.scenarios} scenarios and {search.driven / 60:.0f} minutes of driving, in "
        f"{(time.monotonic() - began) / 60:.1f} minutes, with {time.process_time():.0f} s of CPU"
    )
    print(f"To go on: --seed {arguments.seed} --first {arguments.first + search.scenarios}")
    return int(bool(search.kinds))


if __name__ == "__main__":
    sys.exit(main())
