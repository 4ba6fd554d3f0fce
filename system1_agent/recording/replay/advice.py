"""For each cause of stops, the repair or the setting that would remove it.

The only setting that is ever advised is the timeout of a sensor that was late, and only if a replay
with it keeps every other stop. All else that stops the robot is real, or may be.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...settings import Settings
from ...vocabulary import Action, Decision, Sense
from ...vocabulary.remedies import remedy
from ..moments import Moment
from .differences import NOTICEABLE, ONE_STRETCH
from .incidents import FAILED_SENSOR
from .summary import DriveSummary, StopCause

MOST_REPLAYS = 3
SPARE = 1.2  # times the longest silence
LONGEST_TIMEOUT, LONGEST_FOR_AN_IMU = 1.0, 2.0  # s; beyond it the robot would drive blind
SPEEDING_UP = 2.0  # s after a stop in which the speed differs only because of it

# Gives each recorded moment with the one that other settings would have made of it.
Replay = Callable[[Settings], Iterable[tuple[Moment, Moment | None]]]


@dataclass(frozen=True)
class Advice:
    stops: int
    rule: str
    sensor: str
    cause: str
    remedy: str
    setting: str = ""  # as it goes into the robot file


def advise(summary: DriveSummary, settings: Settings, replay: Replay) -> Iterator[Advice]:
    """The commonest cause first."""
    causes, replays = {(each.rule, each.sensor): each for each in summary.causes}, 0
    for key, stops in summary.incidents.causes.most_common():
        cause = causes.get(key) or StopCause(*key, example=key[0].replace("_", " "))
        sensor, silence = (
            settings.sensors.get(cause.sensor),
            summary.longest_silences.get(cause.sensor),
        )
        if not (sensor and cause.rule == FAILED_SENSOR and "silent or late" in cause.example):
            yield Advice(stops, *key, cause.example, _repair(cause))
            continue
        late = f"{cause.sensor} arrives late"
        longest = LONGEST_FOR_AN_IMU if sensor.sense is Sense.MOTION else LONGEST_TIMEOUT
        timeout = min(math.ceil(10 * SPARE * (silence or 0.0)) / 10, longest)
        tried = None
        if (
            silence
            and sensor.timeout < silence < timeout
            and (replays := replays + 1) <= MOST_REPLAYS
        ):
            name = f"sensors.{cause.sensor}.timeout"
            tried = _try(replay(settings.changed({name: timeout})), summary, key, stops)
        if tried:
            blind = f"A real failure is then noticed {timeout - sensor.timeout:.1f} s later."
            yield Advice(stops, *key, late, f"{tried} {blind}", f"{name}: {timeout}")
        else:
            how = "No timeout proved safe for that. Check its driver, its cable and the load."
            yield Advice(stops, *key, f"{cause.sensor} falls silent", how)


def _repair(cause: StopCause) -> str:
    real = "That was measured, so no setting is advised. " * (cause.rule in ("obstacle", "drop"))
    return real + remedy(cause.rule, cause.hold)


def _try(
    pairs: Iterable[tuple[Moment, Moment | None]],
    summary: DriveSummary,
    key: tuple[str, str],
    stops: int,
) -> str:
    """What the setting gains and costs; empty if it gains nothing, or loses any other stop."""
    after = DriveSummary(summary.start, summary.end)
    others, held_at, differed_at = 0, -math.inf, -math.inf
    for recorded, again in pairs:
        if not (again and after.take(again)):
            continue
        was, now = recorded.step.decision, again.step.decision
        if (was.rule, was.sensor) == key:
            held_at = after.at
        elif was.action is Action.STOP and now.action is not Action.STOP:
            return ""
        elif _differ(was, now) and not (was.rule == "ramp" and after.at - held_at < SPEEDING_UP):
            others, differed_at = others + (after.at - differed_at > ONE_STRETCH), after.at
    if not after.steps or (removed := stops - after.incidents.causes[key]) <= 0:
        return ""
    gain = f"removes {'all ' * (removed == stops > 1)}{removed}"
    cost = f"the speed changes at {others} other moments" if others else "no other decision changes"
    return f"{gain}, and {cost}."


def _differ(one: Decision, other: Decision) -> bool:
    return abs(one.allowed.speed - other.allowed.speed) > NOTICEABLE
