"""For each cause of stops, the repair or the setting that would remove it.

A setting is advised only against a late sensor or an inference, and only if a replay with it keeps
every other stop. What was measured is real.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ...settings import Settings
from ...vocabulary import Action, Decision, Sense
from ..moments import Moment
from .differences import NOTICEABLE, ONE_STRETCH
from .incidents import FAILED_SENSOR
from .summary import DriveSummary

MOST_REPLAYS = 4
SPARE = 1.2  # times the longest silence
LONGEST_TIMEOUT, LONGEST_FOR_AN_IMU = 1.0, 2.0  # s; beyond it the robot would drive blind
SPEEDING_UP = 2.0  # s after a stop in which the speed differs only because of it
MOST_LINKS = 12
_MEASURED = "That was measured, so no setting is advised."
_CALIBRATE = "If they came too early, system1 calibrate measures the braking and the mounts."
_TEACH = "If that was only floor, release the robot there once, and it learns the floor."
_IF_FALSE = "Set it only if you know that this did not really happen."
_MOUNT = "Give it a sensor that looks that way"
# By rule: what its stops have in common, and what helps. A rule without a row was obeyed rightly.
_CAUSES = {
    "obstacle": ("{} found an obstacle on the path", f"{_MEASURED} {_CALIBRATE}"),
    "drop": ("{} found a drop", f"{_MEASURED} If there was none, check that sensor's mount."),
    "touched": ("{} had felt an obstacle there", _MEASURED),
    "tilt": ("{} felt a tilt", f"{_MEASURED} On ramps that it may climb, raise its max_tilt."),
    "camera": ("{} saw a hazard", _TEACH),
    "deep_doubt": ("{} was unsure of the floor", _TEACH),
    "unseen_floor": ("{} got no depth from the floor", "Cliff sensors would let it creep there."),
    "detection": ("{} detected a person or an animal", "Its classes set the margins."),
    "obstacle_coverage": ("no sensor looked for obstacles that way", f"{_MOUNT}."),
    "drop_coverage": ("no sensor looked for drops that way", f"{_MOUNT}, or set robot.no_drops."),
    "moving_object": ("{} saw something move", "A late or turned lidar feigns that. " + _CALIBRATE),
    "lifted": ("{} felt the robot being lifted", "If it was not, look for a loose mount."),
    "impact": ("{} felt an impact", "If there was none, look for a loose mount."),
    "repeated_braking": ("it had braked hard three times", _CALIBRATE),
    "old_command": ("commands arrived late", "Check the link to the driver."),
    FAILED_SENSOR: ("{} had failed", "Check its driver, its cable and the load."),
}
# By rule: the settings to try, the mildest first, each with what it gives up.
_SETTINGS: dict[str, list[tuple[str, object, str]]] = {
    "moving_object": [
        ("inferences.slowest_thing", 0.5, "It then does not yield to what is slower than that."),
        ("inferences.moving_things", False, "It then yields to nobody who is not yet in its path."),
    ],
    "lifted": [
        ("inferences.lifting", False, f"{_IF_FALSE} It then notices a lift only by its tilt.")
    ],
    "impact": [("sensors.{}.sensitivity", 0.5, f"{_IF_FALSE} It then misses gentler collisions.")],
    "repeated_braking": [("inferences.near_misses", False, "It then never latches for that.")],
}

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
    incidents: tuple[int, ...] = ()  # the numbers of some of those stops


def advise(summary: DriveSummary, settings: Settings, replay: Replay) -> Iterator[Advice]:
    """The commonest cause first."""
    replays = 0
    for key, stops in summary.incidents.causes.most_common():
        (rule, sensor), kept = key, summary.incidents.kept
        if rule not in _CAUSES:
            continue
        numbers = tuple(e.number for e in kept if e.is_stop and e.cause[:2] == key)[:MOST_LINKS]
        cause, remedy = _CAUSES[rule]
        advice = Advice(stops, *key, cause.format(sensor), remedy, "", numbers)
        for pattern, value, loss in _candidates(summary, settings, rule, sensor):
            name, replays = pattern.format(sensor), replays + 1
            if name not in settings.parameters() or replays > MOST_REPLAYS:
                continue
            if tried := _try(replay(settings.changed({name: value})), summary, key, stops):
                late = f"{sensor} arrives late" if rule == FAILED_SENSOR else advice.cause
                setting = f"{name}: {json.dumps(value)}"
                advice = replace(advice, cause=late, remedy=f"{tried} {loss}", setting=setting)
                break
        yield advice


def _candidates(
    summary: DriveSummary, settings: Settings, rule: str, name: str
) -> list[tuple[str, object, str]]:
    if rule != FAILED_SENSOR:
        return _SETTINGS.get(rule, [])
    sensor, silence = settings.sensors[name], summary.longest_silences.get(name, 0.0)
    longest = LONGEST_FOR_AN_IMU if sensor.sense is Sense.MOTION else LONGEST_TIMEOUT
    timeout = min(math.ceil(10 * SPARE * silence) / 10, longest)
    blind = f"A real failure is then noticed {timeout - sensor.timeout:.1f} s later."
    return [("sensors.{}.timeout", timeout, blind)] if sensor.timeout < silence < timeout else []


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
