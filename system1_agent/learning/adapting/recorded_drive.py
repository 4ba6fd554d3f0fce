"""What adapting needs of a drive: the route, some frames, and what the other senses found."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...perception.camera.frame_quality import FrameQuality
from ...perception.camera.images import Picture, decode, resize
from ...perception.camera.judge import LEAST_HEIGHT
from ...perception.camera.settings import CameraSettings
from ...perception.camera.view import View
from ...recording.moments import Moment
from ...settings import Settings
from ...vocabulary import (
    Finding,
    ImageReading,
    InputError,
    Judgment,
    Motion,
    Mount,
    Odometry,
    Sector,
    Sense,
    Status,
    wrap,
)
from .labelled_frame import HEIGHT, WIDTH
from .route import Route

MAX_FRAMES = 1000  # beyond which every other one is let go, so that any drive fits in memory
NEW_VIEW = 0.08  # m driven, or twice as many rad turned, before a frame is worth keeping
STANDING = 1.0  # s without a new view, in which things may be taken away
SAME_MOMENT = 0.2  # s between a frame and a measured distance
HIT_WIDTH = 2.0  # rad of the rim that may have met what the IMU felt
# Wheels that count on while the picture changes by fewer grey levels are pushing at something.
STILL_PICTURE = 1.5


class Found(NamedTuple):
    """A hazard that another sense placed, in the robot's frame at that time."""

    time: float
    sense: Sense
    origin: complex
    sector: Sector


class DriveFrame(NamedTuple):
    time: float
    picture: Picture  # upright, at the model's size
    measured: list[Found]


class RecordedDrive:
    """Is given a drive in the order of time, and keeps little of it."""

    def __init__(self, settings: Settings, camera: str) -> None:
        self.settings, self.camera_name = settings, camera
        self.route = Route()
        self.frames: list[DriveFrame] = []
        self.before_leaving: dict[float, DriveFrame] = {}  # by the time of the frame before it
        self.hits: list[Found] = []
        self.left_out: Counter[str] = Counter()
        self.offered = 0  # frames, kept or not
        self.has_odometry = False  # or else the route is reckoned from the commands
        self.camera: CameraSettings | None = None  # one that would send the frames as they are kept
        self._shape: tuple[int, ...] = ()
        self._turns = 0
        self._spacing = NEW_VIEW
        self._newest: dict[str, Judgment] = {}
        self._kept_at = (-math.inf, 0.0)  # m and rad
        self._moved_at = -math.inf
        self._heading = 0.0

    def take(self, moment: Moment) -> None:
        if moment.gap:
            self.route.break_at(moment.time)
        for given in moment.inputs:
            if isinstance(given, Judgment):
                self._take_judgment(given)
            elif isinstance(given, Odometry):
                if not self.has_odometry:
                    self.has_odometry, self.route = True, Route()
                    self.frames.clear()
                    self._kept_at = (-math.inf, 0.0)
                self._take_odometry(given)
        if not self.has_odometry:
            self._take_odometry(Odometry(moment.time, moment.pose, moment.step.decision.sent))
        for frame in moment.frames:
            if frame.reading.sensor == self.camera_name:
                mount = self.settings.sensors[self.camera_name].mount or frame.mount
                self._take_frame(frame.captured, frame.reading, mount)

    def _take_odometry(self, odometry: Odometry) -> None:
        self.route.take(odometry)
        if odometry.velocity.speed > 0.03:
            self._moved_at, self._heading = odometry.stamp, odometry.velocity.direction

    def _take_judgment(self, judgment: Judgment) -> None:
        if judgment.status is not Status.OK:
            self._newest.pop(judgment.sensor, None)
        elif judgment.sense in (Sense.RANGE, Sense.DEPTH, Sense.FLOOR):
            self._newest[judgment.sensor] = judgment
        elif judgment.sense is Sense.TOUCH and judgment.label == "pressed":
            self._hit(judgment.captured, judgment.sectors[0].bearing, judgment.sectors[0].width)
        elif judgment.sense is Sense.MOTION and judgment.label == Motion.IMPACT:
            self._hit(judgment.captured, self._heading, HIT_WIDTH)
        elif judgment.sense in (Sense.MOTION, Sense.TOUCH) and judgment.label not in (
            Motion.STEADY,
            Motion.JOLT,
            "free",
        ):
            self.route.break_at(judgment.captured)

    def _take_frame(self, captured: float, reading: ImageReading, mount: Mount | None) -> None:
        self.offered += 1
        if mount is None:
            self.left_out["no_mount"] += 1
        if not (self.route and mount):
            return
        place = self.route.newest
        driven, turned = place.travelled - self._kept_at[0], abs(place.yaw - self._kept_at[1])
        is_new = max(driven, turned / 2) >= self._spacing
        has_stood = self.frames and captured - self.frames[-1].time > STANDING
        if not (is_new or has_stood):
            return
        try:
            whole = decode(reading)
        except InputError:
            self.left_out["unreadable"] += 1
            return
        self._kept_at = (place.travelled, place.yaw) if is_new else self._kept_at
        if self.camera is None:
            self._look_through(mount, whole.shape)
        if abs(whole.shape[0] / whole.shape[1] - self._shape[0] / self._shape[1]) > 0.02:
            self.left_out["unreadable"] += 1
        elif FrameQuality(whole).fault():
            self.left_out["blank"] += is_new
        else:
            upright = np.ascontiguousarray(np.rot90(whole, -self._turns))
            picture = resize(upright, WIDTH, HEIGHT)
            if is_new:
                self._keep(captured, picture)
            else:
                self.before_leaving[self.frames[-1].time] = DriveFrame(captured, picture, [])

    def _keep(self, time: float, picture: Picture) -> None:
        if self.frames and _change(picture, self.frames[-1].picture) < STILL_PICTURE:
            self.route.break_at(self.frames[-1].time)
            self.route.break_at(time)
            self.left_out["still"] += 1
            return
        sure, sight = self.settings.confidence.sure, self.view_settings.sight
        measured = [
            Found(each.captured, each.sense, complex(each.x, each.y), sector)
            for each in self._newest.values()
            if abs(each.captured - time) <= SAME_MOMENT
            for sector in each.sectors
            if sector.finding in (Finding.OBSTACLE, Finding.DROP)
            and min(sector.confidence, each.confidence) >= sure
            and 0 < sector.distance <= sight
        ]
        self.frames.append(DriveFrame(time, picture, measured))
        if len(self.frames) > MAX_FRAMES:
            self.frames, self._spacing = self.frames[::2], 2 * self._spacing
            kept = self.before_leaving.keys() & (each.time for each in self.frames)
            self.before_leaving = {time: self.before_leaving[time] for time in kept}

    def _hit(self, time: float, bearing: float, width: float) -> None:
        """A knock at rest is somebody's doing, and the later ones of a series add nothing."""
        if time - self._moved_at < 0.5 and self.route.is_whole(time - 1.0, time - 0.1):
            sector = Sector(Finding.OBSTACLE, wrap(bearing), width, 0.0)
            self.hits.append(Found(time, Sense.TOUCH, 0j, sector))
        self.route.break_at(time)

    @property
    def view_settings(self) -> CameraSettings:
        camera = self.camera or self.settings.sensors[self.camera_name]
        assert isinstance(camera, CameraSettings)
        return camera

    def _look_through(self, mount: Mount, shape: tuple[int, ...]) -> None:
        if mount.z < LEAST_HEIGHT:
            raise InputError(
                f"sensors.{self.camera_name}.mount needs z, its height above the floor"
            )
        view = View(self.view_settings, mount, shape[1], shape[0])
        self._shape, self._turns = shape, view.quarter_turns
        across, down = view.angles
        self.camera = replace(
            self.view_settings,
            mount=replace(mount, roll=mount.roll - self._turns * math.pi / 2),
            field_of_view=across,
            vertical_field_of_view=down,
        )


def recorded_drives(
    moments: Iterable[Moment], settings: Settings, camera: str
) -> Iterator[RecordedDrive]:
    """One, or one more each time that the clock starts again."""
    recorded_drive, last = RecordedDrive(settings, camera), -math.inf
    for moment in moments:
        if moment.time < last:
            yield recorded_drive
            recorded_drive = RecordedDrive(settings, camera)
        last = moment.time
        recorded_drive.take(moment)
    yield recorded_drive


def _change(picture: Picture, other: Picture) -> float:
    """Of the parts that changed most, once the sensor's noise is averaged out."""
    one, two = (resize(each, WIDTH // 4, HEIGHT // 4).astype(int) for each in (picture, other))
    return float(np.quantile(np.abs(one - two).mean(2), 0.95))
