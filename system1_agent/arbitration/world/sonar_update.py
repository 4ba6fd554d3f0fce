"""What a sonar adds to the map. It tells how far away a thing is, but not where in its cone."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...vocabulary import Finding, Sense
from .free_space import FreeSpace
from .geometry import gaps
from .hazard_store import CONFIRMED_WITHIN, SAME_THING, Confirmed, HazardStore
from .hazards import Hazard
from .lost_echoes import LostEchoes
from .projection import Observation

TURNED, SHIFTED, TIGHT_TURN = 0.08, 0.04, 0.5  # rad, m, and a turning radius in m
STILL_TURNING = 0.01  # rad between two judgments


def is_single_beam(store: HazardStore, seen: Observation) -> bool:
    hazards = seen.hazards + store.last_confirmed(seen).hazards
    return (
        seen.judgment.sense is Sense.RANGE
        and len(seen.judgment.sectors) == len(seen.sectors) == 1
        and seen.sectors[0].confidence >= seen.sure
        and not any(hazard.finding is Finding.DROP for hazard in hazards)
    )


@dataclass
class SonarUpdate:
    free_space: dict[str, FreeSpace] = field(default_factory=dict)  # for each group of sensors
    _lost_echoes: LostEchoes = field(default_factory=LostEchoes)
    _yaws: dict[str, float] = field(default_factory=dict)  # at each sonar's last judgment

    def apply(self, store: HazardStore, seen: Observation, travel_error: float) -> None:
        """`travel_error` is the share by which the robot may have come further than it reckons."""
        last, had_failed = store.last_confirmed(seen), seen.sensor not in store.current
        fixed = self._narrowed(store.groups[seen.sensor].first, seen, travel_error)
        found = fixed or seen.hazards
        before = store.replace(seen, found)
        lost = self._lost_echoes.follow(seen.judgment, seen.place, found, is_new=not fixed)
        if lost.hidden:
            store.memory.add(lost.hidden, seen.place)
        elif lost.is_taken_away or (had_failed and not _is_gone(last, found)):
            # What was remembered of the thing has gone with it, or is heard again.
            store.memory.clear(
                lambda hazard: store.could_see(seen.sensor, hazard),
                lambda points: gaps(points, last.points) < SAME_THING,
            )
        if (turned_from := self._turned_from(seen, last, found)) is not None:
            store.remember_out_of_view(seen, turned_from)
            store.confirm(seen, fixed, before)

    def _narrowed(self, group: str, seen: Observation, travel_error: float) -> list[Hazard]:
        """The echo's arc without the parts seen free; empty if it is from something that moved."""
        if group not in self.free_space:
            self.free_space[group] = FreeSpace()
        free, narrowed = self.free_space[group], []
        for arc in seen.hazards:
            if (possible := free.possible(arc.points, seen.place, travel_error)) is not None:
                narrowed.append(arc.only(possible))
        free.add(seen.sensor, seen.wedges, seen.place)
        return narrowed

    def _turned_from(
        self, seen: Observation, last: Confirmed, found: list[Hazard]
    ) -> list[Hazard] | None:
        """The echo that the cone may have swung away from; None if it is too early to say."""
        place = seen.place
        is_turning = abs(place.yaw - self._yaws.get(seen.sensor, place.yaw)) > STILL_TURNING
        self._yaws[seen.sensor] = place.yaw
        if not last.hazards:
            return []
        turned, shifted = abs(place.yaw - last.place.yaw), abs(place.position - last.place.position)
        is_gone = _is_gone(last, found)
        if shifted < TIGHT_TURN * turned and (turned > TURNED or (is_gone and is_turning)):
            return last.hazards
        return [] if is_gone or shifted > SHIFTED else None


def _is_gone(last: Confirmed, found: list[Hazard]) -> bool:
    old = last.points
    return len(old) > 0 and (not found or gaps(old, found[0].points).min() > CONFIRMED_WITHIN)
