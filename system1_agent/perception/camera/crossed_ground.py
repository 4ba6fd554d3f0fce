"""What counts as floor: ground that the robot crossed, and that looked the same when last seen.

So a toy that was picked up, or a cat that stepped aside, teaches nothing.
"""

from __future__ import annotations

import cmath
import math
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from ...vocabulary import Decision, Odometry, Velocity
from ...vocabulary.twists import Twists
from .images import Picture
from .looks import SLACK, Look, unchanged
from .view import View

SPACING, TURN = 0.08, 0.16  # m of travel, or rad, between the frames that are kept
MOST_FRAMES = 24
LOOK_PERIOD = 0.15  # s between those frames, after which it looks whether the ground has changed
# Positions drift, and things are moved, so ground counts only soon after its frame.
ONWARD_METRES, RECKONED_METRES, ONWARD_SECONDS = 1.6, 0.8, 30.0
DRIFT = 0.03  # of the way driven since the frame, by which the track is narrowed
LATENCY = 0.2  # s by which the motors follow a command, and a position may be out of date
TO_NOTICE = 0.3  # s that a sensor takes to notice that the wheels no longer tell the truth
ODOMETRY_TIMEOUT = 0.5
_NOT_DRIVING = ("lifted", "tilt", "impact", "touched")


@dataclass(eq=False)
class KeptFrame:
    time: float
    travelled: float
    look: Look
    looks: list[Look]  # its own, and those of the frames before and after it
    is_compared: bool = True  # with later frames; that takes time, so its owner may end it
    track: list[tuple[float, complex]] = field(default_factory=list)  # metres on, and position

    def covered(self, spots: Picture, half_width: float) -> Picture:
        """By the body, even if they lie a little further off. They are in the robot's frame."""
        gone, track = np.array(self.track).reshape(-1, 2).T
        fixed = self.look.to_fixed(spots)
        both = np.stack([fixed, fixed + SLACK * (fixed - self.look.lens)])
        is_under = np.abs(both[..., None] - track) < 0.9 * half_width - DRIFT * gone.real
        return np.asarray(is_under.any(2).all(0))

    def unchanged(self, spots: Picture) -> Picture:
        return unchanged(self.look.to_fixed(spots), self.look.lens, self.looks)


class CrossedGround:
    """It goes by odometry where there is any, and otherwise by the commands that were sent."""

    def __init__(self) -> None:
        self.frames: list[KeptFrame] = []  # those whose ground may still be crossed
        self.travelled, self.velocity, self.has_odometry = 0.0, Velocity(), False
        self._position, self._yaw = 0j, 0.0
        self._unproven: deque[tuple[float, float, complex]] = deque(maxlen=200)
        self._last: Decision | None = None
        self._twists = Twists()
        self._looked_at, self._kept_yaw = -math.inf, 0.0

    def follow(
        self, decision: Decision, events: Collection[str], odometry: Odometry | None
    ) -> None:
        last, self._last, now = self._last, decision, decision.time
        # Under the override the robot is meant to push things.
        is_off = decision.overridden or decision.rule in _NOT_DRIVING or "impact" in events
        if last is None or is_off or not 0 <= now - last.time < 2 * ODOMETRY_TIMEOUT:
            self.interrupt()
            return
        duration = now - last.time
        if odometry and abs(now - odometry.stamp) < ODOMETRY_TIMEOUT:
            # Odometry that stays at zero teaches nothing, which is safe.
            velocity, self.has_odometry = self._twists.velocity(odometry), True
        else:
            velocity, self.has_odometry = _followed(self.velocity, last.sent, duration), False
        if not velocity.is_finite:
            self.interrupt()
            return
        self.travelled, self.velocity = self.travelled + velocity.speed * duration, velocity
        self._position, self._yaw = self._pose_after(duration)
        if not self._unproven or self.travelled - self._unproven[-1][1] >= SPACING / 4:
            self._unproven.append((now, self.travelled, self._position))

    def interrupt(self) -> None:
        """The way so far cannot be joined to the way on."""
        self.frames = []
        self._unproven.clear()

    def wants(self, time: float) -> bool:
        return self._is_new_view() or not 0 <= time - self._looked_at < LOOK_PERIOD

    def see(
        self, time: float, picture: Picture, view: View, *, is_vouched: bool = False
    ) -> KeptFrame | None:
        """Takes a sound and upright picture, and returns its frame if that is kept.

        With `is_vouched`, the way up to here needs no proof that nothing held the robot back.
        """
        if not self.wants(time):
            return None
        since = time - self._last.time if self._last else 0.0  # it may be older or newer
        pose = self._pose_after(min(max(since, -ODOMETRY_TIMEOUT), ODOMETRY_TIMEOUT))
        look, self._looked_at = Look(picture, view, *pose, LATENCY * self.velocity.speed), time
        for frame in self.frames:
            if frame.is_compared:
                frame.look.compare(look)
        if is_vouched:
            self._extend_tracks(math.inf, math.inf)
        if not self._is_new_view():
            return None
        last = self.frames[-1] if self.frames else None
        if last and not is_vouched and look.is_same_picture(last.look):
            self.interrupt()
        elif last:  # the new picture proves the way only up to there, as a stall may lie between
            self._extend_tracks(time - TO_NOTICE, last.travelled)
        onward = ONWARD_METRES if self.has_odometry else RECKONED_METRES
        self.frames = [
            frame
            for frame in self.frames[-MOST_FRAMES:]
            if self.travelled - frame.travelled < onward and time - frame.time < ONWARD_SECONDS
        ]
        for frame in self.frames:
            frame.looks.append(look)
        looks = [*(frame.look for frame in self.frames), look]
        self.frames.append(KeptFrame(time, self.travelled, look, looks))
        self._kept_yaw = self._yaw
        return self.frames[-1]

    def _pose_after(self, duration: float) -> tuple[complex, float]:
        step = complex(self.velocity.x, self.velocity.y) * duration
        turn = self.velocity.turn * duration
        return self._position + step * cmath.rect(1, self._yaw + turn / 2), self._yaw + turn

    def _is_new_view(self) -> bool:
        if not self.frames or abs(self._yaw - self._kept_yaw) >= TURN:
            return True
        return self.travelled - self.frames[-1].travelled >= SPACING

    def _extend_tracks(self, until: float, as_far_as: float) -> None:
        way = self._unproven
        while way and way[0][0] <= until and way[0][1] <= as_far_as:
            _, travelled, position = way.popleft()
            for frame in self.frames:
                if travelled >= frame.travelled:
                    frame.track.append((travelled - frame.travelled, position))


def _followed(moving: Velocity, sent: Velocity, duration: float) -> Velocity:
    """A robot rolls on after a stop, or the floor's pattern would seem to have changed."""
    left = math.exp(-duration / LATENCY)
    x, y = sent.x + left * (moving.x - sent.x), sent.y + left * (moving.y - sent.y)
    return Velocity(x, y, sent.turn)
