"""The arbiter's view of one sensor: its newest judgment, its health, and what it guards."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

from ...settings.sensor import Field, SensorSettings
from ...vocabulary import Authority, Finding, Judgment, Sense, Status, Velocity, wrap
from .geometry import FixedPose
from .pose_tracker import PoseTracker

MAX_SECTORS = 2000
MAX_DISTANCE = 1000.0
MAX_VALIDITY = 3.0  # s beyond the sensor's timeout
MAX_TEXT = 300
GUARDS_WITHIN = math.radians(60)

# A sensor is frozen once its readings have stayed identical through this much motion.
FROZEN_TIME = 0.3
FROZEN_SHIFT, FROZEN_TURN = 0.1, 0.2
FROZEN_APPROACH = 0.3
FROZEN_GYRO, FROZEN_GYRO_TIME = 0.4, 1.0


class SensorState:
    sense: Sense
    judgment: Judgment | None = None
    pose: FixedPose = FixedPose()  # where the robot was when that was captured
    failed_since: float | None
    has_worked: bool = False
    _field: Field | None
    _widest: Field  # what a mask hides from it is still its to guard, once it fails
    _frozen: bool = False
    # Since when its readings are the same, from where, and at what turn rate.
    _unchanged: tuple[float, FixedPose, float] = (-math.inf, FixedPose(), 0.0)
    _gyro_agreed: float

    def __init__(self, name: str, settings: SensorSettings, now: float) -> None:
        self.name, self.settings = name, settings
        self.sense, self._field, self._widest = settings.sense, settings.field, []
        self.failed_since = self._gyro_agreed = now

    @property
    def title(self) -> str:
        """As in "front sonar"."""
        noun, words = self.settings.noun, self.name.lower().split("_")
        if self.sense is Sense.FLOOR:
            return self.name if "cliff" in words else f"{self.name} cliff sensor"
        says_it = {noun, self.settings.type, "ir", "tof", "laser", "cam", "depth"}.intersection(
            words
        )
        return f"{self.name} {noun}" if noun and not says_it else self.name

    @property
    def counts(self) -> bool:
        """Whether it can affect the driving."""
        return self.settings.authority is not Authority.ADVISE and self.sense is not Sense.LABEL

    def take(self, judgment: Judgment, tracker: PoseTracker) -> Judgment | None:
        """The judgment as it will be used, or None for one that is older than the last."""
        now, last = tracker.now, self.judgment
        if flaw := _flaw(judgment, now):
            reason = f"its judgment is malformed: {flaw}"
            judgment = Judgment(self.name, self.sense, now, 0.0, Status.BROKEN, reason=reason)
        elif last and judgment.captured < last.captured and self._supersedes(last, judgment):
            return None
        timeout = self.settings.timeout
        if not 0 < judgment.valid_for <= timeout + MAX_VALIDITY:
            judgment = replace(judgment, valid_for=timeout)
        texts = judgment.label, judgment.reason, judgment.warning
        if not all(len(text) <= MAX_TEXT and text.isprintable() for text in texts):
            # They reach terminals and logs, where a control character is a command.
            label, reason, warning = map(_tidy, texts)
            judgment = replace(judgment, label=label, reason=reason, warning=warning)
        self.judgment, self.pose = judgment, tracker.pose_at(judgment.captured)
        if self.settings.sense is not Sense.LABEL:
            self.sense = judgment.sense
        sectors = judgment.sectors[:-1] if judgment.overhead else judgment.sectors
        if sectors and judgment.status is Status.OK and self.sense is not Sense.OBJECT:
            self._field = [(each.bearing, each.width / 2) for each in sectors]
            self._widest = max(self._field, self._widest, key=_span)
        self._frozen = self._is_frozen(judgment, tracker)
        return judgment

    @property
    def seen_from(self) -> FixedPose:
        """A scan or a picture that repeats exactly shows the world from where it first did."""
        repeats = self.judgment and self.judgment.unchanged_for and len(self.judgment.sectors) > 1
        return self._unchanged[1] if repeats else self.pose

    @property
    def turn_rate(self) -> float | None:
        """Its gyroscope's, unless that may be freezing."""
        j = self.judgment
        return j.turn_rate if j and j.captured - self._gyro_agreed < FROZEN_TIME else None

    @property
    def is_false(self) -> bool:
        """Its readings come, and are wrong. Those of a silent sensor were right until it ceased."""
        return self._frozen or bool(self.judgment and self.judgment.status is Status.BROKEN)

    def expire(self) -> None:
        """Its judgment no longer says where anything is."""
        self.judgment = self.judgment and replace(self.judgment, valid_for=0.0)

    def fault(self, now: float) -> str:
        """Why it cannot be relied on; empty while it can."""
        judgment = self.judgment
        if judgment is None:
            return f"nothing has come from {self.settings.topic} yet"
        if now > judgment.captured + judgment.valid_for:
            return f"silent or late, its newest reading is {now - judgment.captured:.1f} s old"
        if judgment.status is Status.BROKEN:
            return judgment.reason or "its judge calls it broken"
        return "frozen, its readings stayed the same while the robot moved" if self._frozen else ""

    def account(self, now: float) -> str:
        judgment = self.judgment
        return self.fault(now) or (judgment.reason or judgment.label if judgment else "")

    def guards(self, velocity: Velocity, is_round: bool) -> bool:
        if (
            self.sense is Sense.MOTION
            or self._field is None
            or (velocity.turn and not is_round and not velocity.speed)
        ):
            return True
        if not velocity.speed:
            return max(_span(self._field), _span(self._widest)) > math.pi
        direction, field = velocity.direction, [*self._field, *self._widest]
        return any(abs(wrap(at - direction)) < half + GUARDS_WITHIN for at, half in field)

    @staticmethod
    def _supersedes(last: Judgment, older: Judgment) -> bool:
        # A judge may go back to its last good reading, and then says that it holds for longer.
        lasts_longer = older.captured + older.valid_for > last.captured + last.valid_for
        return last.status is not Status.BROKEN and not lasts_longer

    def _is_frozen(self, judgment: Judgment, tracker: PoseTracker) -> bool:
        since, turn = judgment.captured - judgment.unchanged_for, tracker.velocity.turn
        if not judgment.unchanged_for or abs(since - self._unchanged[0]) > 1e-3:
            self._unchanged, self._gyro_agreed = (since, tracker.pose_at(since), turn), since
            self._frozen = False
        if self._frozen or judgment.unchanged_for < FROZEN_TIME:
            return self._frozen
        _, start, start_turn = self._unchanged
        shift = start.to_robot(self.pose.position)
        turned = abs(self.pose.yaw - start.yaw)
        if self.sense is Sense.MOTION:
            if abs(turn - start_turn) < FROZEN_GYRO:
                self._gyro_agreed = judgment.captured
            return judgment.captured - self._gyro_agreed > FROZEN_GYRO_TIME
        if self.sense is Sense.TOUCH:
            return False
        if self.sense is Sense.RANGE and len(judgment.sectors) == 1:
            # Beside a wall, one beam rightly reads the same for ever. Only driving along it tells.
            beam = judgment.sectors[0]
            along = shift * cmath.rect(1, -beam.bearing)
            enough = min(max(beam.distance / 2, FROZEN_SHIFT), FROZEN_APPROACH)
            is_along = abs(along.imag) < 0.25 * abs(along.real) and turned < FROZEN_TURN
            return beam.finding is Finding.OBSTACLE and is_along and abs(along.real) > enough
        return abs(shift) > FROZEN_SHIFT or turned > FROZEN_TURN


def _span(field: Field) -> float:
    return 2 * sum(half for _, half in field)


def _tidy(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:MAX_TEXT])


def _flaw(judgment: Judgment, now: float) -> str:
    if not judgment.captured <= now + 0.2 or judgment.captured == -math.inf:
        return "it was captured in the future, or at no time"
    if not 0 <= judgment.confidence <= 1:
        return f"confidence {judgment.confidence:g} is not between 0 and 1"
    offset = abs(judgment.x) + abs(judgment.y) + abs(judgment.z)
    if not (offset < MAX_DISTANCE and 0 <= judgment.unchanged_for < 1e9):
        return "its origin or unchanged_for is not a sensible number"
    if not (0 <= judgment.speed_limit < MAX_DISTANCE and abs(judgment.turn_rate or 0.0) < 100):
        return "its speed_limit or turn_rate is not a sensible number"
    if len(judgment.sectors) > MAX_SECTORS:
        return f"it has more than {MAX_SECTORS} sectors"
    for _, bearing, width, distance, confidence, near in judgment.sectors:
        if not 0 <= confidence <= 1:
            return f"a sector's confidence {confidence:g} is not between 0 and 1"
        if not (0 <= distance <= MAX_DISTANCE and 0 <= near <= MAX_DISTANCE):
            return f"a sector reaches from {near:g} to {distance:g} m"
        if not (abs(bearing) < 100 and 0 <= width <= 7):
            return f"a sector has bearing {bearing:g} and width {width:g} rad"
    return ""
