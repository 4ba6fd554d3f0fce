"""What a camera adds to the map. Its findings are opinions, so they can be released."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ...vocabulary import Finding, Sense
from .depth_update import DepthUpdate
from .geometry import Floats, Mask, Place, gaps, joined
from .hazard_store import SAME_THING, HazardStore, non_empty, sure_points
from .hazards import Hazard
from .operator_release import OperatorReleases
from .projection import Observation, vision_noise
from .seen_drops import SeenDrops
from .verdict_release import VerdictRelease


@dataclass
class CameraUpdate:
    by_operator: OperatorReleases = field(default_factory=OperatorReleases)
    by_verdict: VerdictRelease | None = None
    _drops: dict[str, SeenDrops] = field(default_factory=dict)

    def apply(
        self, store: HazardStore, seen: Observation, depth: DepthUpdate, *, measures_drops: bool
    ) -> None:
        found = [h.only(~depth.is_floor(h.points, seen)) for h in seen.hazards]
        ranged = (h for each in store.current.values() for h in each if h.sense is Sense.RANGE)
        measured = sure_points(ranged, seen.sure)
        if not measures_drops:
            found = self._drops.setdefault(seen.sensor, SeenDrops()).added_to(found, seen, measured)
        if self.by_verdict and self.by_verdict.holds(seen.judgment.captured, seen.place):
            found = self.by_verdict.without(found)
        found = [self.by_operator.without(hazard, seen.place) for hazard in found]

        def unmeasured(hazard: Hazard, within: float | Floats) -> Hazard:
            """Without what a ranger has measured too, and measured better."""
            return hazard.only(gaps(hazard.points, measured) > within)

        # A plain wall can pass for a drop. Only a robot that could measure one takes that risk.
        found = non_empty(
            unmeasured(h, vision_noise(h.points, seen.place))
            if measures_drops or h.finding is not Finding.DROP
            else h
            for h in found
        )

        def is_lasting(hazard: Hazard) -> bool:
            """A drop that is only likely counts too, if nothing else could find it again."""
            return hazard.confidence >= seen.sure or (hazard.may_be_drop and not measures_drops)

        before = joined([h.points for h in store.current.get(seen.sensor, []) if is_lasting(h)])
        store.replace(seen, found)
        store.remember_out_of_view(seen, store.last_confirmed(seen).hazards)
        # Otherwise a box that is taken away would stay in memory below the picture's edge.
        lasting = [unmeasured(h, SAME_THING) for h in found if is_lasting(h)]
        store.confirm(seen, lasting, before)
        store.memory.discard(lambda hazard: _is_under_the_robot(hazard, seen))

    def is_released(self, now: float, place: Place, reach: float) -> bool:
        """Whether released ground lies within `reach`. A settled doubt is no such ground."""
        given = self.by_verdict
        by_verdict = given is not None and given.below > 1 and given.holds(now, place)
        return by_verdict or self.by_operator.are_within(reach, place)


def _is_under_the_robot(hazard: Hazard, seen: Observation) -> Mask:
    """No obstacle can be where the robot stands, and no camera could see that spot to clear it."""
    if hazard.sense is not Sense.VISION or hazard.finding is not Finding.OBSTACLE:
        return np.zeros(len(hazard.points), bool)
    return seen.body.clearance(seen.place.to_robot(hazard.points)) < 0
