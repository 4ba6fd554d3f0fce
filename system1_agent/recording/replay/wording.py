"""How the terminal and the report put a drive's figures."""

import cmath
import re

from ...deliberation.deciders.trends import direction
from .incidents import FAILED_SENSOR, Incident
from .summary import DriveSummary

ALIKE = 0.03  # m

_LATENCIES = {
    "decision": "the arbiter's step",
    "reading": "from {}'s reading to the decision",
    "verdict": "from a case to the {}'s verdict",
}


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms" if seconds >= 1e-6 else "0 ms"
    return span(seconds)


def span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def cost(summary: DriveSummary) -> list[tuple[str, str]]:
    """The figures by which an owner decides whether to switch the guard on."""
    return [
        (f"{summary.stops_a_minute:.1f}", "stops a minute"),
        (f"{summary.lost_share:.0%}", "of the distance lost"),
        (f"{summary.unjudged_share:.0%}", "of the way not judged"),
        (span(summary.set_aside), "with odometry set aside"),
    ]


def lasted(stop: Incident) -> str:
    return f"{'on and off ' * stop.is_intermittent}for {span(max(stop.until - stop.at, 0.1))}"


def latency_title(key: str) -> str:
    """Of a key of `DriveSummary.latencies`."""
    kind, _, name = key.partition(":")
    return _LATENCIES[kind].format(name)


def headline(incident: Incident) -> str:
    """Its reason, with the direction in which the nearest hazard of that sensor lay."""
    rule, sensor, reason = incident.cause
    spots = incident.snapshot.hazards if incident.snapshot and rule != FAILED_SENSOR else ()
    points = [
        point
        for spot in spots
        if spot.sensor == sensor
        for point in map(complex, spot.points[::2], spot.points[1::2])
    ]
    wanted = incident.decision.wanted
    on_the_way = [p for p in points if (p * complex(wanted.x, -wanted.y)).real > 0] or points
    if not on_the_way:
        return reason
    # A sonar's arc is equally near all along, so its middle tells the direction.
    nearest = min(map(abs, on_the_way))
    middle = sum(point for point in on_the_way if abs(point) < nearest + ALIKE)
    return re.sub(
        r"\d m( away)?\b(?!/)", rf"\g<0> ({direction(cmath.phase(middle))})", reason, count=1
    )
