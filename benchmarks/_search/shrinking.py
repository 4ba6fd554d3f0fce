"""Makes a failing scenario small: leaves parts out, and then gives values their defaults."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import MISSING, fields, replace
from typing import Any

from .scenario import FOR_EVER, Incident, Scenario

HAZARDS = ("things", "edges", "zones")
PARTS = ("incidents", "sensors", *HAZARDS, "legs")
# What is kept: without it a sensor would be another device, a flaw worse, and a leg no motion.
KEPT = {
    "sensors": ("bearing", "inset", "z", "pitch", "width", "least"),
    "incidents": ("sensor", "near", "after", "lasts"),
    "legs": ("amount", "x", "y", "turn"),
}


def without_parts(scenario: Scenario, fails: Callable[[Scenario], bool]) -> Scenario:
    for kind in dict.fromkeys(each.kind for each in scenario.sensors):
        others = tuple(each for each in scenario.sensors if each.kind != kind)
        if 0 < len(others) < len(scenario.sensors) - 1 and fails(replace(scenario, sensors=others)):
            scenario = replace(scenario, sensors=others)
    scenario = _without(PARTS, scenario, fails)
    plain = replace(scenario.robot, mode="guard", odometry="right", nearly_zero=0.0)
    names = {"", *(each.name for each in scenario.sensors)}
    incidents = tuple(each for each in scenario.incidents if each.sensor in names)
    scenario = replace(scenario, incidents=incidents)
    if plain != scenario.robot and fails(replace(scenario, robot=plain)):
        return replace(scenario, robot=plain)
    return scenario


def without_triggers(
    scenario: Scenario, begins: dict[Incident, float], fails: Callable[[Scenario], bool]
) -> Scenario:
    """Leaves out the incidents that never began, and the hazards that only set one off."""
    timed = (replace(e, near=FOR_EVER, after=round(at, 3)) for e, at in begins.items())
    pinned = replace(scenario, incidents=tuple(timed))
    smaller = _without(HAZARDS, pinned, fails) if pinned != scenario else pinned
    begun = replace(scenario, incidents=tuple(e for e in scenario.incidents if e in begins))
    return begun if smaller is pinned else smaller


def with_defaults(scenario: Scenario, fails: Callable[[Scenario], bool]) -> Scenario:
    """Tries all of a part's values at once, and then each half, since a drive is dear."""

    def shrink(name: str, index: int | None, defaults: list[tuple[str, Any]]) -> None:
        nonlocal scenario
        value = getattr(scenario, name)
        if index is None:
            value = replace(value, **dict(defaults))
        else:
            value = (*value[:index], replace(value[index], **dict(defaults)), *value[index + 1 :])
        if defaults and fails(plainer := _changed(scenario, name, value)):
            scenario = plainer
        elif len(defaults) > 1:
            shrink(name, index, defaults[: len(defaults) // 2])
            shrink(name, index, defaults[len(defaults) // 2 :])

    shrink("robot", None, list(_defaults(scenario.robot)))
    for name in PARTS:
        for index, item in enumerate(getattr(scenario, name)):
            shrink(name, index, [e for e in _defaults(item) if e[0] not in KEPT.get(name, ())])
    return scenario


def _without(
    parts: tuple[str, ...], scenario: Scenario, fails: Callable[[Scenario], bool]
) -> Scenario:
    for name in parts:
        for index in reversed(range(len(getattr(scenario, name)))):
            items = getattr(scenario, name)
            smaller = _changed(scenario, name, (*items[:index], *items[index + 1 :]))
            if fails(smaller):
                scenario = smaller
    return scenario


def _changed(scenario: Scenario, name: str, value: Any) -> Scenario:
    return replace(scenario, **{name: value})


def _defaults(item: Any) -> Iterator[tuple[str, Any]]:
    for each in fields(item):
        if each.default not in (MISSING, getattr(item, each.name)):
            yield each.name, each.default
