"""Finds the parts of earlier frames that the wheels have since crossed, for the floor memory."""

from __future__ import annotations

import cmath
import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Decision, Odometry
from ...vocabulary.twists import Twists
from ..models.model import Model
from .crossed_ground import Look, covered, unchanged
from .floor_cells import Cells
from .floor_memory import FloorMemory, FloorSample
from .images import Picture, resize
from .view import View

SPACING = 0.1  # m of travel between the frames that are kept
LAG = 0.2  # m that the robot must have gone on, since a stall takes a while to show
# Dead reckoning drifts, and things are moved, so ground counts only soon after its frame.
ONWARD_METRES, ONWARD_SECONDS = 1.6, 30.0
LOOK_PERIOD = 0.15  # s between the frames that show whether the ground has changed
STILL_PICTURE = 0.5  # grey levels; wheels that go on while it changes less are slipping
ODOMETRY_TIMEOUT = 0.5
BLAME_METRES = 1.5  # before an impact, in which whatever cleared the way or was learnt is wrong
_NOT_DRIVING = ("lifted", "tilt", "impact", "touched")


class _Frame(NamedTuple):
    sample: FloorSample
    look: Look
    spots: Picture  # where its cells lie
    waiting: Picture  # the cells in sight that are yet to be crossed
    time: float
    travelled: float


class FloorLearner:
    """It goes by odometry where there is any, and otherwise by the commands that were sent."""

    def __init__(self, memory: FloorMemory) -> None:
        self._memory = memory
        self._position, self._yaw, self._travelled = 0j, 0.0, 0.0
        self._track: deque[tuple[float, complex]] = deque(maxlen=200)
        self._frames: list[_Frame] = []
        self._blamed: dict[FloorSample, float] = {}  # by the distance travelled then
        self._last: Decision | None = None
        self._twists = Twists()
        self._is_due, self._looked_at = False, -math.inf

    def follow(
        self, decision: Decision, events: Collection[str], odometry: Odometry | None
    ) -> None:
        last, self._last = self._last, decision
        if "impact" in events:
            self._memory.forget([*self._blamed, *self._memory.relied_on])
        duration = decision.time - last.time if last else -1.0
        # Under the override the robot is meant to push things.
        is_off = decision.overridden or decision.rule in _NOT_DRIVING or "impact" in events
        if last is None or is_off or not 0 <= duration < 2 * ODOMETRY_TIMEOUT:
            self.interrupt()
            return
        velocity = last.sent
        if odometry and abs(decision.time - odometry.stamp) < ODOMETRY_TIMEOUT:
            # Odometry that stays at zero teaches nothing, which is safe.
            velocity = self._twists.velocity(odometry)
        if not velocity.is_finite:
            self.interrupt()
            return
        step = complex(velocity.x, velocity.y) * duration
        self._position += step * cmath.rect(1, self._yaw + velocity.turn * duration / 2)
        self._yaw += velocity.turn * duration
        self._travelled += abs(step)
        if not self._track or self._travelled - self._track[-1][0] >= SPACING / 4:
            self._track.append((self._travelled, self._position))

    def see(self, time: float, picture: Picture, cells: Cells, view: View, model: Model) -> None:
        """Takes each sound frame, upright."""
        self._blamed.update(dict.fromkeys(self._memory.relied_on, self._travelled))
        self._memory.relied_on.clear()
        last = self._frames[-1] if self._frames else None
        is_new = not last or self._travelled - last.travelled >= SPACING
        if not is_new and 0 <= time - self._looked_at < LOOK_PERIOD:
            return
        look, self._looked_at = Look(picture, view, self._position, self._yaw), time
        for frame in self._frames:
            # Only what the model doubts can correct it, and comparing takes time.
            if frame.sample.cells and frame.sample.cells.said[frame.waiting].any():
                frame.look.compare(look)
        if not is_new:
            return
        assert model.manifest.picture
        small = resize(picture, model.manifest.picture.width, model.manifest.picture.height)
        if last and _change(small, last.sample.picture) < STILL_PICTURE:
            self.interrupt()
        spots, distances = view.cells(*cells.said.shape)
        in_sight, (rows, columns) = distances <= view.sight, cells.said.shape
        # What the model doubts may stand anywhere in its cell, so all of that must be crossed.
        spots = np.where(cells.said, view.cells(4 * rows, columns)[0][::4], spots)
        sample = FloorSample(small, np.zeros_like(in_sight), cells=cells)
        fixed = self._position + spots * cmath.rect(1, self._yaw)
        self._frames = [
            frame
            for frame in self._frames
            if self._travelled - frame.travelled < ONWARD_METRES
            and time - frame.time < ONWARD_SECONDS
        ]
        self._frames.append(_Frame(sample, look, fixed, in_sight, time, self._travelled))
        self._is_due = True

    def learn(self, robot: RobotSettings) -> None:
        """Called between frames."""
        if not self._is_due:
            return
        self._is_due, until = False, self._frames[-1].travelled - LAG if self._frames else 0.0
        self._blamed = {
            sample: travelled
            for sample, travelled in self._blamed.items()
            if self._travelled - travelled < BLAME_METRES
        }
        for frame in self._frames:
            since = [(at, spot) for at, spot in self._track if frame.travelled <= at <= until]
            if not since:
                continue
            travelled, track = map(np.array, zip(*since, strict=True))
            crossed, gone = np.zeros_like(frame.waiting), travelled - frame.travelled
            spots = frame.spots[frame.waiting]
            crossed[frame.waiting] = covered(spots, frame.look.lens, track, gone, robot.half_width)
            frame.waiting[crossed] = False
            if crossed.any():
                looks = (each.look for each in self._frames)
                crossed[crossed.copy()] = unchanged(frame.spots[crossed], frame.look.lens, looks)
            if crossed.any():
                known = frame.sample.crossed
                self._memory.admit(frame.sample, crossed)
                if frame.sample.crossed is not known:
                    self._blamed[frame.sample] = self._travelled

    def interrupt(self) -> None:
        """The way so far cannot be joined to the way on."""
        self._frames, self._memory.is_underfoot = [], False
        self._track.clear()


def _change(picture: Picture, other: Picture) -> float:
    """In thumbnails, which a sensor's noise leaves alone."""
    small, smaller = (resize(each, 12, 16).astype(np.float32) for each in (picture, other))
    return math.sqrt(float(np.square(small - smaller).mean()))
