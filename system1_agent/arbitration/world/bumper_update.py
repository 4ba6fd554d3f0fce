"""What a bumper adds to the map: an obstacle on the robot's rim."""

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
    pressed = [sector for sector in judgment.sectors if sector.finding is Finding.OBSTACLE]
    if not pressed:
        # If the robot did not back off, then whatever pressed the bumper has gone away.
        if last and abs(last.place.position - place.position) > BACKED_OFF:
            store.remember_current(sensor, place)
        store.drop_current(sensor)
        return
    points = place.to_fixed(joined([touched(body, s.bearing, s.width) for s in pressed]))
    found = [Hazard(sensor, Sense.TOUCH, Finding.OBSTACLE, judgment.confidence, points)]
    store.current[sensor] = found
    # The obstacle is where the bumper was pressed deepest.
    toward = (complex(points.mean()) - place.position).conjugate()
    if not last or ((place.position - last.place.position) * toward).real >= 0:
        store.confirmed[sensor] = Confirmed(found, place)
