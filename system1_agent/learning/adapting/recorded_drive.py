"""Labels a recorded drive as the running camera does, and adds what the other senses found."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ...arbitration.safety.footprint import Footprint
from ...arbitration.world.geometry import Points
from ...perception.camera.crossed_ground import CrossedGround, KeptFrame
from ...perception.camera.frame_quality import FrameQuality
from ...perception.camera.images import Picture, decode, resize
from ...perception.camera.judge import LEAST_HEIGHT
from ...perception.camera.settings import CameraSettings
from ...perception.camera.view import View
from ...recording.moments import Frame, Moment
from ...settings import Settings
from ...vocabulary import Finding, InputError, Judgment, Motion, Odometry, Sense, Status
from .labelled_frame import COLUMNS, HEIGHT, ROWS, WIDTH
from .labels import DriveFrame, FrameHazard, placed

MAX_FRAMES = 1000  # beyond which every other one is let go, so that any drive fits in memory
LOOK_PERIOD, NEW_HEADING = 1.0, 0.16  # s, rad
SAME_MOMENT = 0.2  # s between a frame and a measured distance
BEFORE_A_HIT = 5.0  # s
HIT_WIDTH = 2.0  # rad of the rim that may have met what the IMU felt
_ACROSS = np.linspace(-0.5, 0.5, 2 * COLUMNS)
_HARMLESS = (Motion.STEADY, Motion.JOLT, "free")


class _OpenFrame(NamedTuple):
    """One whose ground may still be crossed."""

    picture: Picture
    view: View
    hazards: list[FrameHazard]


class RecordedDrive:
    """Is given a drive in the order of time, and keeps little of it."""

    def __init__(self, settings: Settings, name: str, camera: CameraSettings) -> None:
        self.ground = CrossedGround(LOOK_PERIOD, NEW_HEADING)
        self.offered = 0  # frames, kept or not
        self.left_out: Counter[str] = Counter()
        self._settings, self._name, self._camera = settings, name, camera
        self._body = Footprint(settings.robot)
        self._open: dict[KeptFrame, _OpenFrame] = {}
        self._frames: list[DriveFrame] = []
        self._closed, self._stride = 0, 1
        self._views: dict[object, View] = {}
        self._measured: dict[str, Judgment] = {}
        self._odometry: Odometry | None = None
        self._moved_at, self._heading = -math.inf, 0.0

    def take(self, moment: Moment) -> None:
        if moment.gap:
            self.ground.interrupt()
        for given in moment.inputs:
            if isinstance(given, Judgment):
                self._take_judgment(given)
            elif isinstance(given, Odometry):
                self._odometry = given
        events = [event.name for event in moment.step.events]
        self.ground.follow(moment.step.decision, events, self._odometry)
        if self.ground.velocity.speed > 0.03:
            self._moved_at, self._heading = moment.time, self.ground.velocity.direction
        for frame in moment.frames:
            if frame.reading.sensor == self._name:
                self._take_frame(frame)

    def finish(self) -> list[DriveFrame]:
        self.ground.interrupt()
        self._close_frames()
        return self._frames

    def _take_judgment(self, judgment: Judgment) -> None:
        if judgment.status is not Status.OK:
            self._measured.pop(judgment.sensor, None)
        elif judgment.sense in (Sense.RANGE, Sense.DEPTH, Sense.FLOOR):
            self._measured[judgment.sensor] = judgment
        elif judgment.sense in (Sense.MOTION, Sense.TOUCH) and judgment.label not in _HARMLESS:
            if judgment.label == "pressed":
                self._hit(judgment.captured, judgment.sectors[0].bearing, judgment.sectors[0].width)
            elif judgment.label == Motion.IMPACT:
                self._hit(judgment.captured, self._heading, HIT_WIDTH)
            self.ground.interrupt()

    def _hit(self, time: float, bearing: float, width: float) -> None:
        if time - self._moved_at >= 0.5:
            return  # a knock at rest is somebody's doing
        rim = self.ground.to_fixed(self._body.rim(bearing + width * _ACROSS))
        for kept in self._open:  # also if a plain wall has since filled the picture
            if time - kept.time < BEFORE_A_HIT:
                self._add_hazard(kept, Sense.TOUCH, kept.look.to_robot(rim))

    def _take_frame(self, frame: Frame) -> None:
        self.offered += 1
        if not (mount := self._camera.mount or frame.mount):
            self.left_out["no_mount"] += 1
            return
        if mount.z < LEAST_HEIGHT:
            raise InputError(f"sensors.{self._name}.mount needs z, its height above the floor")
        if not self.ground.wants(frame.captured):
            return
        try:
            whole = decode(frame.reading)
        except InputError:
            self.left_out["unreadable"] += 1
            return
        if FrameQuality(whole).fault():
            self.left_out["blank"] += 1
            self.ground.interrupt()
            return
        if (key := (mount, whole.shape)) not in self._views:
            self._views[key] = View(self._camera, mount, whole.shape[1], whole.shape[0])
        view = self._views[key]
        picture = resize(view.upright(whole), WIDTH, HEIGHT)
        if kept := self.ground.see(frame.captured, picture, view):
            self._close_frames()
            self._open[kept] = _OpenFrame(picture, view, [])
            self._add_measured(kept)

    def _add_measured(self, kept: KeptFrame) -> None:
        for judgment in self._measured.values():
            for sector in judgment.sectors:
                if (
                    abs(judgment.captured - kept.time) <= SAME_MOMENT
                    and sector.finding in (Finding.OBSTACLE, Finding.DROP)
                    and min(sector.confidence, judgment.confidence)
                    >= self._settings.confidence.sure
                    and 0 < sector.distance <= self._camera.sight
                ):
                    width = 0.1 if sector.finding is Finding.DROP else sector.width
                    arc = sector.distance * np.exp(1j * (sector.bearing + width * _ACROSS))
                    self._add_hazard(kept, judgment.sense, complex(judgment.x, judgment.y) + arc)

    def _add_hazard(self, kept: KeptFrame, sense: Sense, arc: Points) -> None:
        frame = self._open[kept]
        if len((hazard := placed(sense, arc, frame.view)).columns):
            frame.hazards.append(hazard)

    def _close_frames(self) -> None:
        for kept in [each for each in self._open if each not in self.ground.frames]:
            picture, view, hazards = self._open.pop(kept)
            self._closed += 1
            if kept.is_still:
                self.left_out["still"] += 1
            elif self._closed % self._stride == 0:
                self._frames.append(DriveFrame(picture, self._crossed(kept, view), hazards))
            if len(self._frames) > MAX_FRAMES:
                self._frames, self._stride = self._frames[::2], 2 * self._stride

    def _crossed(self, kept: KeptFrame, view: View) -> Picture:
        spots, distances = view.cells(ROWS, COLUMNS)
        crossed = distances <= view.sight
        crossed[0] = False  # it stands for floor that goes on beyond the picture
        crossed[crossed.copy()] = kept.covered(spots[crossed], self._settings.robot.half_width)
        crossed[crossed.copy()] = kept.unchanged(spots[crossed])
        return crossed
