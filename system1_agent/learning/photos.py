"""A folder of labelled photos: one sub-folder for each label."""

from __future__ import annotations

import re
import uuid
from pathlib import Path
from typing import NamedTuple

from ..perception.images import MAX_COMPRESSED_BYTES, Picture, decompress
from ..vocabulary import InputError

MAX_PHOTOS = 20_000
_SUFFIXES = (".jpg", ".jpeg", ".png")


class Photo(NamedTuple):
    file: Path
    label: str

    def read(self) -> Picture:
        try:
            with self.file.open("rb") as stream:
                return decompress(stream.read(MAX_COMPRESSED_BYTES + 1))
        except OSError as error:
            raise InputError(f"{self.file}: cannot be read: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{self.file}: {error}") from None


def find_photos(folder: Path) -> list[Photo]:
    """By label, and within a label in the order they were taken, as far as their names tell."""
    photos = [
        Photo(file, labelled.name.strip().lower())
        for labelled in _visible(folder)
        if labelled.is_dir()
        for file in _visible(labelled)
        if file.suffix.lower() in _SUFFIXES and file.is_file()
    ]
    if not photos:
        raise InputError(
            f"{folder}: no JPEG or PNG photos in sub-folders such as free/ and blocked/"
        )
    if len(photos) > MAX_PHOTOS:
        raise InputError(f"{folder}: more than {MAX_PHOTOS} photos")
    return sorted(photos, key=lambda photo: (photo.label, _moment(photo.file)))


def find_places(folder: Path) -> list[Path]:
    """The folder itself, unless it only gathers several folders of labelled photos."""
    inner = sorted(entry for entry in _visible(folder) if entry.is_dir())
    entries = [entry for each in inner for entry in _visible(each)]
    if any(entry.suffix.lower() in _SUFFIXES for entry in entries):
        return [folder]
    return sorted({entry.parent for entry in entries if entry.is_dir()}) or [folder]


def _visible(folder: Path) -> list[Path]:
    """Without what Jupyter, macOS and file managers leave behind."""
    try:
        return [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read as a folder: {error.strerror}") from None


def _moment(file: Path) -> tuple[int, str]:
    # JetBot names a photo by a UUID that holds the time, but not at its front.
    try:
        if (name := uuid.UUID(file.stem)).version == 1:
            return name.time, file.name
    except ValueError:
        pass
    return 0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name)
