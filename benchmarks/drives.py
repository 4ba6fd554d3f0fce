"""Replays real robots' recordings, and counts what the agent and a rival would have cost them."""

import argparse
import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from system1_agent.arbitration.safety.envelope import CRAWL
from system1_agent.recording.bags.bag import Bag
from system1_agent.recording.bags.topics import BagTopics, Choices
from system1_agent.recording.replay.incidents import ONE_STOP
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.summary import DriveSummary
from system1_agent.settings import Settings, load_settings
from system1_agent.vocabulary import Command, Odometry, RangeReading, ScanReading, Velocity

from ._proving.approach import Approach
from ._tables import markdown
from .sensors import DATA


class Drive(NamedTuple):
    name: str
    summary: DriveSummary
    rival_stops: int
    rival_lost: float  # the share of the wanted distance

    @property
    def stops(self) -> Counter[str]:
        return Counter(each.decision.rule for each in self.summary.incidents.kept if each.is_stop)


def recordings(data: Path) -> dict[str, Path]:
    """Each lies beside its robot file."""
    found = sorted(data.glob("drives/*/*bag"))
    shared = Counter(each.parent for each in found)
    return {f"{p.parent.name}{f'/{p.stem}' * (shared[p.parent] > 1)}": p for p in found}


def replayed(name: str, path: Path) -> Drive:
    settings, summary, wanted = load_settings(path.parent / "robot.yaml"), DriveSummary(), []
    with open_drive(path, settings) as drive:
        for moment in drive:
            summary.take(moment)
            decision = moment.step.decision
            is_capped = decision.rule == "top_speed"
            wanted.append((moment.time, decision.allowed if is_capped else decision.wanted))
    stops, stopped_at, asked, driven = 0, -math.inf, 0.0, 0.0
    for (time, velocity, allowed), (then, _) in zip(
        _rival(path, settings, wanted), wanted[1:], strict=False
    ):
        asked, driven = asked + velocity.speed * (then - time), driven + allowed * (then - time)
        if allowed < CRAWL < velocity.speed:
            stops, stopped_at = stops + (time - stopped_at > ONE_STOP), time
    return Drive(name, summary, stops, 1 - driven / asked)


def _rival(
    path: Path, settings: Settings, wanted: list[tuple[float, Velocity]]
) -> Iterator[tuple[float, Velocity, float]]:
    """The speed that it allows at each of those moments."""
    bag, rival = Bag(path), Approach(settings)
    converters = BagTopics(bag, settings, Choices()).converters({})
    moments = iter(wanted)
    time, velocity = next(moments)
    for recorded, topic, message in bag.messages(list(converters)):
        while time < recorded:
            yield time, velocity, rival.step(time, [Command(velocity)]).decision.sent.speed
            time, velocity = next(moments, (math.inf, velocity))
        items = (convert(recorded, message) for convert in converters[topic])
        for item in (e for e in items if isinstance(e, ScanReading | RangeReading | Odometry)):
            rival.read(recorded, item)
    bag.close()


def _row(drive: Drive) -> dict[str, object]:
    summary, stops = drive.summary, drive.stops
    named = {rule: stops[rule] for rule in ("moving_object", "obstacle", "failed_sensor")}
    return {
        "recording": drive.name,
        "minutes": round(summary.duration / 60, 1),
        **{f"stops by {rule}": count for rule, count in named.items()},
        "other stops": stops.total() - sum(named.values()),
        "distance lost": f"{summary.lost_share:.0%}",
        "odometry set aside": f"{summary.set_aside:.0f} s",
        "rival's stops": drive.rival_stops,
        "rival's distance lost": f"{drive.rival_lost:.0%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench drives", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only recordings that begin so")
    parser.add_argument("--stops", action="store_true", help="list each stop too")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.parse_args()
    chosen = [e for e in recordings(DATA).items() if e[0].startswith(tuple(options.names or [""]))]
    if not chosen:
        parser.error(f"there is no such recording in {DATA / 'drives'}; set SYSTEM1_DATA")
    drives = [replayed(*each) for each in chosen]
    rows = list(map(_row, drives))
    table = markdown(list(rows[0]), [list(map(str, row.values())) for row in rows])
    print(json.dumps(rows, indent=2) if options.json else table)
    for drive in drives if options.stops else ():
        for stop in (each for each in drive.summary.incidents.kept if each.is_stop):
            lasted, why = stop.until - stop.at, stop.decision.reason
            print(f"{drive.name} at {stop.at:.1f} s, for {lasted:.1f} s: {why}")


if __name__ == "__main__":
    main()
