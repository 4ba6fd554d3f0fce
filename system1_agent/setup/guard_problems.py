"""What a robot file leaves unguarded. Only a sensor that may stop the robot counts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..settings import Settings
from ..vocabulary import Authority, Problem, Sense, warning

SEEING = (Sense.RANGE, Sense.DEPTH, Sense.VISION, Sense.FLOOR)


def guard_problems(
    settings: Settings, senses: Mapping[str, Sense] | None = None
) -> Iterator[Problem]:
    """`senses` are those that the sensors turned out to have, where the file cannot tell."""
    known = {name: sensor.sense for name, sensor in settings.sensors.items()} | dict(senses or {})
    seeing = {name: sense for name, sense in known.items() if sense in SEEING}
    weak = [name for name in seeing if settings.sensors[name].authority is not Authority.STOP]
    stopping = {sense for name, sense in seeing.items() if name not in weak}
    remedy = f"set authority: stop for {' and '.join(weak)}" if weak else "add a sensor"
    if weak and not stopping & {Sense.RANGE, Sense.DEPTH, Sense.VISION}:
        yield Problem("authority", "no sensor may stop the robot for an obstacle", remedy)
    at_rim = (s.feels_drops and s.authority is Authority.STOP for s in settings.sensors.values())
    if stopping & {Sense.FLOOR, Sense.DEPTH} or any(at_rim) or settings.robot.no_drops:
        return
    if Sense.VISION in stopping:
        symptom = "only a camera watches for drops, and it can miss an edge"
    else:
        symptom = "nothing that may stop the robot watches for drops"
    yield warning(
        "drops",
        symptom,
        "keep it from stairs, or add a depth camera or a ranger that is pointed down",
    )
