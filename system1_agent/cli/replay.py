"""Runs a recording through the agent again, without ROS, and lists its stops and cases.

A trace must give the same decisions, or the exit status is 1. With --config or --set, it lists
where those settings would have decided otherwise. A bag shows what the agent would have done,
and with --set what that would change.

examples:
  system1 replay ~/.ros/system1_agent/domain_0
  system1 replay ~/.ros/system1_agent/domain_0 --set robot.margin=0.2
  system1 replay my_bag --config robot.yaml
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator

from ..deliberation.text import shorten
from ..recording.moments import Recording
from ..recording.replay.differences import Differences
from ..recording.replay.figures import figures
from ..recording.replay.incidents import CaseRecord
from ..recording.replay.rerun import changes
from ..recording.replay.summary import DriveSummary
from ..recording.replay.wording import cost, lasted, span
from ..vocabulary import Decision
from .recordings import (
    add_recording_arguments,
    check_not_empty,
    open_recording,
    with_other,
    with_progress,
)

MAX_LINES = 40  # of each list; --json and the report hold more
MAX_TEXT = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recording_arguments(parser)


def run(options: argparse.Namespace) -> int:
    drive, other = open_recording(options)
    summary = DriveSummary(options.start, options.end)
    after = DriveSummary(options.start, options.end)
    differences = Differences(exactly=other is None) if drive.kind == "trace" or other else None
    with drive:
        for recorded, again in with_progress(drive, with_other(drive, other, options)):
            if again and other:
                after.take(again)
            if summary.take(recorded) and differences:
                step, is_after = (again.step, again.after_damage) if again else (None, False)
                differences.take(summary.at, recorded.step, step, after_damage=is_after)
            if summary.at > options.end:
                break
    check_not_empty(drive, summary)
    changed = changes(drive.settings, other) if other else {}
    if options.json:
        found = figures(drive, summary, differences)
        if other and drive.kind == "bag":  # a bag has no decisions but those that are asked for
            found = {**figures(drive, after, differences), "stops_before": summary.incidents.stops}
        print(json.dumps(found, indent=2))
    else:
        lines = [*_overview(drive, summary), *([] if other else _incidents(summary))]
        lines += _differences(differences, changed) if differences else []
        if other:
            lines.append(f"Stops: {summary.incidents.stops} before, {after.incidents.stops} after.")
            lines.append(f"After: {', '.join(map(' '.join, cost(after)))}")
        for line in lines:
            print(_printable(line))
    return int(bool(differences and differences.exactly and differences.differing))


def _overview(drive: Recording, summary: DriveSummary) -> Iterator[str]:
    began = f" from {summary.began:%Y-%m-%d %H:%M:%S} UTC" if summary.began else ""
    yield f"{drive.kind} {drive.path}"
    yield f"{span(summary.duration)}{began}, {summary.distance:.1f} m"
    yield ", ".join(map(" ".join, cost(summary)))
    yield ", ".join(f"{action} {span(seconds)}" for action, seconds in summary.seconds.items())
    yield from (f"note: {note}" for note in drive.notes)


def _incidents(summary: DriveSummary) -> Iterator[str]:
    incidents = summary.incidents
    shown = list(incidents.kept)[-MAX_LINES:]
    cut = f"; the last {len(shown)} follow" if len(shown) < incidents.count else ""
    yield from ("", f"stops: {incidents.stops}, cases: {incidents.cases}{cut}")
    for each in shown:
        if each.is_stop:
            yield f"{each.at:8.1f} s  stop {lasted(each)}: {each.decision.reason}"
        for record in each.records:
            yield f"{record.at:8.1f} s  case: {record.case.summary}"
            yield f"{'':18}{_verdict(record)}"
    if summary.causes:
        yield from ("", f"{'commonest causes':36}{'stopped':>12}{'slowed':>12}")
    for cause in summary.causes[:8]:
        name = f"{cause.rule} ({cause.sensor})" if cause.sensor else cause.rule
        yield f"  {name:34}{span(cause.stopped):>12}{span(cause.slowed):>12}"
    if summary.events:
        counts = (f"{name} {count}" for name, count in summary.events.most_common(8))
        yield from ("", f"events: {', '.join(counts)}")


def _verdict(record: CaseRecord) -> str:
    if record.verdict is None or record.is_withdrawn:
        return "withdrawn" if record.is_withdrawn else "no verdict"
    outcomes = "".join(f"; outcome: {outcome.result}" for outcome in record.outcomes)
    return f"{record.verdict.answer}, by the {record.verdict.by}{outcomes}"


def _differences(found: Differences, changed: dict[str, object]) -> Iterator[str]:
    yield ""
    if not found.exactly:
        named = [f"{name}: {value}" for name, value in changed.items()]
        yield f"with {', '.join(named) or 'the same settings'}"
    for each in found.listed[:MAX_LINES]:
        yield f"{each.start:8.1f} s  for {span(each.end - each.start)}"
        yield f"{'':12}recorded  {_decision(each.recorded)}"
        yield f"{'':12}replayed  {_decision(each.replayed)}"
    if found.differing:
        cut = f" (the first {MAX_LINES} are listed)" * (found.stretches > MAX_LINES)
        stretches = f"{found.stretches} stretch{'es' * (found.stretches > 1)}"
        yield f"{found.differing:,} of {found.compared:,} decisions differ, in {stretches}{cut}."
        if found.exactly:
            yield "Another version of the arbiter may have written the trace."
    elif found.rounded:
        yield f"All {found.compared:,} decisions are the same, {found.rounded:,} but for rounding."
    else:
        yield f"All {found.compared:,} decisions are {'exactly ' * found.exactly}the same."
    if found.unchecked:
        yield f"{found.unchecked:,} more depend on a damaged line, and could not be checked."


def _decision(decision: Decision) -> str:
    allowed = decision.allowed
    return f"{allowed.x:5.2f} m/s {allowed.turn:5.2f} rad/s  {decision}"


def _printable(line: str) -> str:
    """A recording's text must not command the terminal."""
    if line.isprintable() and len(line) <= MAX_TEXT:
        return line
    return line[: len(line) - len(line.lstrip(" "))] + shorten(line, MAX_TEXT)
