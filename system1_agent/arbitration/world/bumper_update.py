"""What a bumper adds to the map: an obstacle on the robot's rim, or a drop that is felt there."""

from ...vocabulary import Finding, Judgment, Sense
from ..safety.footprint import Footprint
from .geometry import Place, joined
from .hazard_store import Confirmed, HazardStore
from .hazards import Hazard
from .projection import touched

BACKED_OFF = 0.002  # m


def update_from_bumper(
    store: HazardStore, judgment: Judgment, place: Place, body: Footprint
) -> None:
    sensor, last = judgment.sensor, store.confirmed.get(judgment.sensor)
    found = []
    for finding in (Finding.OBSTACLE, Finding.DROP):
        if felt := [
            touched(body, s.bearing, s.width) for s in judgment.sectors if s.finding is finding
        ]:
            points = place.to_fixed(joined(felt))
            found.append(Hazard(sensor, Sense.TOUCH, finding, judgment.confidence, points))
    if not found:
        # If the robot did not back off, then whatever pressed the bumper has gone away.
        if last and abs(last.place.position - place.position) > BACKED_OFF:
            store.remember_current(sensor, place)
        store.drop_current(sensor)
        return
    store.current[sensor] = found
    for drop in (hazard for hazard in found if hazard.finding is Finding.DROP):
        store.memory.add(drop, place)
    # The obstacle is where the bumper was pressed deepest.
    toward = (complex(found[0].points.mean()) - place.position).conjugate()
    if not last or ((place.position - last.place.position) * toward).real >= 0:
        store.confirmed[sensor] = Confirmed(found, place)
