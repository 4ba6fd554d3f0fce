"""Picks the frames of each incident as the drive passes: just before it, at it, and after it."""

from __future__ import annotations

import base64
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ...perception.camera.images import decode, small_jpeg
from ...vocabulary import InputError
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


class IncidentPhotos:
    def __init__(self) -> None:
        self.photos: dict[int, list[IncidentPhoto]] = {}  # by the incident's number
        self._recent: dict[str, deque[Frame]] = {}
        self._waiting: deque[Incident] = deque()

    def see(self, frames: Iterable[Frame]) -> None:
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
                photo for recent in self._recent.values() for photo in _pick(recent, incident.time)
            ]


def _pick(recent: deque[Frame], time: float) -> list[IncidentPhoto]:
    photos: list[IncidentPhoto] = []
    for offset in OFFSETS:
        gaps = [abs(frame.captured - time - offset) for frame in recent]
        frame = recent[gaps.index(min(gaps))]
        if min(gaps) <= NEAR and not (photos and photos[-1].offset == frame.captured - time):
            with suppress(InputError):
                jpeg = base64.b64encode(small_jpeg(decode(frame.reading), QUALITY)).decode()
                photos.append(IncidentPhoto(frame.reading.sensor, frame.captured - time, jpeg))
    return photos
