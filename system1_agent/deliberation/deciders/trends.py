"""The last seconds of judgments, told as one line a sensor."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ...vocabulary import Finding, Judgment, Sector, Sense, Status

WINDOW = 5.0
RATE_WINDOW = 1.0
SAMPLE_PERIOD = 0.1
LASTING = 0.5  # s; a finding that was briefer is taken for noise
JUMP = 0.25  # m between samples, past which they are of different things
STEADY = 0.03  # m/s
_KINDS = {
    Sense.RANGE: "ranger",
    Sense.DEPTH: "depth",
    Sense.FLOOR: "cliff",
    Sense.VISION: "camera",
    Sense.TOUCH: "bumper",
}


class Summary(NamedTuple):
    lines: list[str]  # faults and the nearest hazards first, since a budget cuts from the end
    latest: list[Judgment]  # each sensor's newest
    ways: tuple[str, ...] = ()  # how far it is free in each direction


class Trends:
    def __init__(self) -> None:
        self._judgments: dict[str, deque[Judgment]] = {}

    def take(self, judgment: Judgment) -> None:
        if len(judgment.sectors) > 1:  # the others are never told
            hazard = nearest_hazard(judgment)
            judgment = replace(judgment, sectors=(hazard,) if hazard else ())
        past = self._judgments.setdefault(judgment.sensor, deque())
        if past and judgment.captured < past[-1].captured - RATE_WINDOW:  # the clock was rewound
            past.clear()
        if len(past) > 1 and judgment.captured - past[-2].captured < SAMPLE_PERIOD:
            past.pop()
        past.append(judgment)
        while past[0].captured < judgment.captured - WINDOW:
            past.popleft()

    def summary(self, now: float) -> Summary:
        pasts = sorted(self._judgments.values(), key=lambda past: _urgency(past[-1]))
        return Summary([_line(list(past), now) for past in pasts], [past[-1] for past in pasts])


def nearest_hazard(judgment: Judgment) -> Sector | None:
    hazards = [one for one in judgment.sectors if one.finding in (Finding.OBSTACLE, Finding.DROP)]
    return min(hazards, key=lambda sector: sector.distance, default=None)


def _urgency(judgment: Judgment) -> float:
    hazard = nearest_hazard(judgment)
    return -1.0 if judgment.status is not Status.OK else hazard.distance if hazard else math.inf


def _line(past: list[Judgment], now: float) -> str:
    latest = past[-1]
    parts = [_finding(latest)]
    if hazard := nearest_hazard(latest):
        parts = [f"{parts[0]} {hazard.distance:.2f} m {direction(hazard.bearing)}", *_rate(past)]
    confidence = hazard.confidence if hazard else latest.confidence
    if confidence < 0.99:
        parts.append(f"confidence {confidence:.2f}")
    if latest.status is not Status.OK and latest.reason:
        parts.append(latest.reason)
    runs = [list(run) for _, run in groupby(past, _finding)]
    lasting = [run[-1] for run in runs if run[-1].captured - run[0].captured >= LASTING]
    before = next((one for one in reversed(lasting) if _finding(one) != _finding(latest)), None)
    if before:
        parts.append(f"was {_finding(before)} until {now - before.captured:.1f} s ago")
    kind = _KINDS.get(latest.sense, "")
    source = latest.sensor if kind in latest.sensor else f"{latest.sensor} {kind}"
    return f"{max(now - latest.captured, 0):.1f} s ago, {source}: {', '.join(parts)}"


def _finding(judgment: Judgment) -> str:
    if judgment.status is not Status.OK:
        return str(judgment.status).replace("_", " ")
    hazard = nearest_hazard(judgment)
    return hazard.finding.value if hazard else judgment.label or "clear"


def direction(bearing: float) -> str:
    if abs(bearing) < 0.2:
        return "ahead"
    side = "left" if bearing > 0 else "right"
    return f"ahead {side}" if abs(bearing) < 1.0 else side if abs(bearing) < 2.3 else "behind"


def _rate(past: list[Judgment]) -> list[str]:
    recent: list[tuple[float, float]] = []  # the newest first
    for one in reversed(past):
        hazard = nearest_hazard(one)
        if not hazard or past[-1].captured - one.captured > RATE_WINDOW:
            break
        if recent and abs(hazard.distance - recent[-1][1]) > JUMP:
            break
        recent.append((one.captured, hazard.distance))
    if recent[0][0] - recent[-1][0] < LASTING:
        return []
    rate = (recent[0][1] - recent[-1][1]) / (recent[0][0] - recent[-1][0])
    if abs(rate) < STEADY:
        return ["steady"]
    return [f"{'receding' if rate > 0 else 'closing'} at {abs(rate):.2g} m/s"]
