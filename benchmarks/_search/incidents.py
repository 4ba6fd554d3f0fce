"""When each of a scenario's flaws and events is in force."""

from __future__ import annotations

import math
from collections.abc import Iterator

from .scenario import Incident
from .world import World


class Schedule:
    def __init__(self, world: World) -> None:
        self._world = world
        names = {"", *(sensor.name for sensor in world.scenario.sensors)}
        self._waiting = [each for each in world.scenario.incidents if each.sensor in names]
        self.begins: dict[Incident, float] = {}
        self.over_at = math.inf  # when all of them end

    def advance(self) -> None:
        if self._waiting:
            room = min(self._world.room(self._world.base), 50.0)
            for each in (each for each in self._waiting if room <= each.near):
                self.begins[each] = self._world.time + each.after
            self._waiting = [each for each in self._waiting if each not in self.begins]

    def begun(self) -> list[Incident]:
        now = min(self._world.time, self.over_at) + 1e-6
        return [each for each, begins in self.begins.items() if begins <= now]

    def age(self, incident: Incident, earlier: float = 0.0) -> float:
        """Since it began, or last came again."""
        age = self._world.time - earlier - self.begins[incident] + 1e-6
        return age % incident.every if incident.every and age > 0 else age

    def active(self, sensor: str = "", earlier: float = 0.0) -> Iterator[Incident]:
        """That sensor's flaws, or else the events."""
        for each in (each for each in self.begins if each.sensor == sensor):
            if not self.is_over(each) and 0 <= self.age(each, earlier) < each.lasts:
                yield each

    def is_over(self, incident: Incident) -> bool:
        """No driver changes its axes while it runs."""
        return self._world.time >= self.over_at and incident.kind != "turned"

    def event(self, *kinds: str) -> Incident | None:
        return next((each for each in self.active() if each.kind in kinds), None)

    def ends_within(self, seconds: float) -> bool:
        """Whether something is under way, or about to be, that is worth waiting for."""
        now = self._world.time
        ends = (at + (e.lasts if e.lasts < seconds else 0.0) for e, at in self.begins.items())
        return now < self.over_at and any(now < end for end in ends)
