"""What a lidar adds to the map, and any other sensor that measures just where a hazard is."""

from .hazard_store import HazardStore
from .projection import Observation


def update_from_lidar(store: HazardStore, seen: Observation) -> None:
    before = store.replace(seen, seen.hazards)
    store.remember_out_of_view(seen, store.last_confirmed(seen).hazards)
    store.confirm(seen, [each for each in seen.hazards if each.confidence >= seen.sure], before)
