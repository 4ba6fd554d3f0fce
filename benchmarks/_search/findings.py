"""Drives scenario after scenario, shrinks those that fail, and sorts them by what they need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from system1_agent.agent import Agent
from system1_agent.settings import Settings
from system1_agent.vocabulary import InputError

from .drawing import draw
from .episode import Episode, Result
from .harm import Fault
from .scenario import FOR_EVER, Incident, Scenario, Thing
from .shrinking import with_defaults, without_parts, without_triggers

LATER = 2.0  # s by which a smaller scenario may fail later than the one that it comes from


@dataclass
class Finding:
    kind: str
    number: int  # of the scenario that it was shrunk from
    scenario: Scenario
    result: Result

    def __str__(self) -> str:
        return (
            f"{self.kind}\n"
            f"  in scenario {self.number}, after {self.result.time:.2f} s; {self.result.decision}\n"
            f"  ./run bench search --replay '{self.scenario}'"
        )


class Search:
    def __init__(self, seed: int, guard: Callable[[Settings], Agent] = Agent) -> None:
        self._seed, self._guard = seed, guard
        self.kinds: Counter[str] = Counter()
        self._plainer: dict[str, str] = {}  # what each kind became when it was shrunk thoroughly
        self.tally: Counter[str] = Counter()
        self.scenarios, self.driven = 0, 0.0

    def take(self, number: int, *, thoroughly: bool = True) -> Finding | None:
        """Only the first finding of each kind is shrunk thoroughly."""
        scenario = draw(self._seed, number)
        result = Episode(scenario, self._guard).run()
        self.scenarios, self.driven = self.scenarios + 1, self.driven + result.time
        self.tally.update(result.tally)
        if result.fault is None:
            return None
        fault = result.fault

        def fails(smaller: Scenario, *, exactly: bool = False) -> bool:
            nonlocal result, fault
            try:
                episode = Episode(smaller, self._guard)
            except InputError:  # its robot file is no longer valid
                return False
            again = episode.run(until=result.time + LATER)
            if again.fault == fault or (
                again.fault and again.fault.kind == fault.kind and not exactly
            ):
                result, fault = again, again.fault or fault
            return result is again

        scenario = without_parts(scenario, fails)
        scenario = without_triggers(scenario, result.begins, fails)
        rough = kind_of(scenario, fault)
        if thoroughly and rough not in self._plainer:
            scenario = with_defaults(scenario, partial(fails, exactly=True))
            self._plainer[rough] = kind_of(scenario, fault)
        kind = self._plainer.get(rough, rough)
        self.kinds[kind] += 1
        return Finding(kind, number, scenario, result)


def kind_of(scenario: Scenario, fault: Fault) -> str:
    """The fault, the sensors, and all else that the shrunk scenario still needs for it."""
    kinds, robot = {each.name: each.kind for each in scenario.sensors}, scenario.robot
    needs = {_incident(each, kinds.get(each.sensor, "")) for each in scenario.incidents}
    needs |= {f"{robot.mode} mode", f"odometry {robot.odometry}"} - {"guard mode", "odometry right"}
    needs |= {_thing(each) for each in scenario.things}
    needs |= {"an edge" for _ in scenario.edges}
    sensors = ", ".join(sorted(set(kinds.values())))
    return f"{fault.kind}, {fault.detail} | {sensors} | {', '.join(sorted(needs)) or 'nothing'}"


def _incident(incident: Incident, sensor: str) -> str:
    when = "from the start" if incident.near == FOR_EVER and not incident.after else ""
    return " ".join(filter(None, (incident.kind, sensor, when)))


def _thing(thing: Thing) -> str:
    if thing.speed:
        return "a wide moving thing" if thing.width > 1 else "a moving thing"
    if thing.is_person:
        return "a person"
    return "an overhang" if thing.bottom else "a low thing" if thing.top < 0.12 else "a thing"
