"""Picks the frames of each incident as the drive passes: just before it, at it, and after it."""

from __future__ import annotations

import base64
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ...perception.camera.images import Picture, decode, small_jpeg
from ...perception.camera.marks import marks_of
from ...perception.camera.settings import CameraSettings
from ...perception.camera.view import View
from ...settings import Settings
from ...vocabulary import InputError, Judgment, Mark, Sense
from ..moments import Frame
from ..replay.incidents import Incident

OFFSETS = (-1.0, 0.0, 1.0)  # s from the incident
NEAR, SPACING = 0.5, 0.1  # s; a frame that is no nearer than the first shows something else
MAX_CAMERAS = 3
QUALITY = 70


class IncidentPhoto(NamedTuple):
    sensor: str
    offset: float
    jpeg: str  # in base64, and encoded here, so that no recording's bytes reach a browser
    marks: tuple[Mark, ...]


class IncidentPhotos:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._judged: deque[Judgment] = deque(maxlen=200)
        self.photos: dict[int, list[IncidentPhoto]] = {}  # by the incident's number
        self._recent: dict[str, deque[Frame]] = {}
        self._waiting: deque[Incident] = deque()

    def see(self, frames: Iterable[Frame], judgments: Iterable[Judgment]) -> None:
        self._judged.extend(each for each in judgments if each.sense is Sense.VISION)
        for frame in frames:
            if frame.reading.sensor not in self._recent and len(self._recent) >= MAX_CAMERAS:
                continue
            recent = self._recent.setdefault(frame.reading.sensor, deque(maxlen=32))
            if not recent or not 0 <= frame.captured - recent[-1].captured < SPACING * 0.9:
                recent.append(frame)

    def add(self, incident: Incident, oldest_kept: int) -> None:
        self._waiting.append(incident)
        self.photos = {n: each for n, each in self.photos.items() if n >= oldest_kept}

    def advance(self, at: float) -> None:
        while self._waiting and at - self._waiting[0].at > OFFSETS[-1] + NEAR:
            incident = self._waiting.popleft()
            self.photos[incident.number] = [
                photo
                for recent in self._recent.values()
                for photo in self._pick(recent, incident.time)
            ]

    def _pick(self, recent: deque[Frame], time: float) -> list[IncidentPhoto]:
        photos: list[IncidentPhoto] = []
        for offset in OFFSETS:
            frame = min(recent, key=lambda each: abs(each.captured - time - offset))
            is_new = not (photos and photos[-1].offset == frame.captured - time)
            if abs(frame.captured - time - offset) <= NEAR and is_new:
                with suppress(InputError):
                    picture, marks = self._marked(frame)
                    jpeg = base64.b64encode(small_jpeg(picture, QUALITY)).decode()
                    photos.append(
                        IncidentPhoto(frame.reading.sensor, frame.captured - time, jpeg, marks)
                    )
        return photos

    def _marked(self, frame: Frame) -> tuple[Picture, tuple[Mark, ...]]:
        name, picture = frame.reading.sensor, decode(frame.reading)
        camera = self._settings.sensors.get(name)
        own = (each for each in self._judged if each.sensor == name)
        judgment = min(own, key=lambda each: abs(each.captured - frame.captured), default=None)
        if not (isinstance(camera, CameraSettings) and judgment and frame.mount and frame.mount.z):
            return picture, ()
        view = View(camera, frame.mount, *picture.shape[1::-1])
        is_its_own = abs(judgment.captured - frame.captured) <= SPACING
        return view.upright(picture), marks_of(judgment.sectors, view) if is_its_own else ()
