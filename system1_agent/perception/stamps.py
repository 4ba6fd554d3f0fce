"""When a reading was captured, whatever its driver's clock says."""

# Up to this age a reading is late. A stamp that is older still comes from another clock.
MAX_AGE = 50.0
LAG_GROWTH = 5.0  # s from one reading to the next, by which a late driver falls further behind
# Two clocks that are kept in step still differ by this much, and /clock arrives in steps.
MAX_LEAD = 0.1
# This many rising stamps below the newest one mean that the driver's clock has started again.
RESTART_AFTER = 5


class Stamps:
    def __init__(self, latency: float) -> None:
        self._latency = latency
        self._newest: dict[bool, float] = {}  # for stamps that are believed, and for the others
        self._previous = 0.0
        self._rising = 0
        self._now = self._age = 0.0
        self.warning = ""

    def captured(self, now: float, stamp: float) -> float | None:
        """By the robot's clock, or None for a reading that is repeated or out of order."""
        if now < self._now:  # the robot's own clock was rewound
            self._newest.clear()
        self._now = now
        believed = stamp > 0 and -MAX_LEAD <= now - stamp <= max(MAX_AGE, self._age + LAG_GROWTH)
        if stamp and not self._is_new(stamp, believed):
            return None
        if believed:
            self.warning, self._age = "", now - stamp
            return min(stamp, now - self._latency)  # many drivers stamp when they send
        self.warning = self.warning or f"{_fault(now, stamp)}, so their arrival time is used"
        return now - self._latency

    def _is_new(self, stamp: float, believed: bool) -> bool:
        previous, self._previous = self._previous, stamp
        if stamp == previous:
            return False
        if stamp <= self._newest.get(believed, 0.0):
            self._rising = self._rising + 1 if stamp > previous else 0
            if believed or self._rising < RESTART_AFTER:
                return False
        self._rising = 0
        self._newest[believed] = stamp
        if believed:
            # A late copy of a reading that was once believed is no other clock's reading.
            self._newest[False] = stamp
        return True


def _fault(now: float, stamp: float) -> str:
    if not stamp:
        return "its stamps are zero"
    if stamp > now:
        return f"its stamps lie {stamp - now:.1f} s in the future"
    return f"its stamps are {now - stamp:.0f} s old and must come from another clock"
