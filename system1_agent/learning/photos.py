"""A folder of labelled photos: one sub-folder for each label."""

from __future__ import annotations

import re
import uuid
import warnings
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..perception.camera.images import MIN_SIDE, Picture
from ..vocabulary import InputError

MAX_PHOTOS = 20_000
MAX_PIXELS = 120_000_000
LONGEST_SIDE = 2048  # to which a larger photo is shrunk; no model takes more
MAX_DEPTH = 4  # of folders below a label's
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")
_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".tif", ".tiff")
_SUFFIXES_UNREAD = (".heic", ".heif", ".avif")  # so that they are named among the skipped


class Photo(NamedTuple):
    file: Path
    label: str

    def read(self) -> Picture:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                with Image.open(self.file, formats=_FORMATS) as image:
                    return _picture(image)
        except UnidentifiedImageError:
            what = f"no {', '.join(_FORMATS)} picture" if self.file.stat().st_size else "empty"
            raise InputError(f"{self.file}: it is {what}") from None
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.file}: {getattr(error, 'strerror', '') or error}") from None


def readable(photos: Iterable[Photo], skipped: list[str]) -> Iterator[tuple[Photo, Picture]]:
    """JetBot's notebook leaves an empty file now and then. `skipped` gets each with its fault."""
    for photo in photos:
        try:
            yield photo, photo.read()
        except InputError as error:
            skipped.append(str(error))


def find_photos(folder: Path) -> list[Photo]:
    """By label, and within a label in the order they were taken, as far as their names tell."""
    found = (
        Photo(file, labelled.name.strip().lower())
        for labelled in _visible(folder)
        if labelled.is_dir()
        for file in _photos_below(labelled, MAX_DEPTH)
    )
    photos = list(islice(found, MAX_PHOTOS + 1))
    if not photos:
        raise InputError(f"{folder}: no photos in sub-folders such as free/ and blocked/")
    if len(photos) > MAX_PHOTOS:
        raise InputError(f"{folder}: more than {MAX_PHOTOS} photos")
    return sorted(photos, key=lambda p: (p.label, _natural(str(p.file.parent)), _moment(p.file)))


def find_places(folder: Path, labels: Collection[str] = ("free", "blocked")) -> list[Path]:
    """The folder itself, unless it only gathers several folders of labelled photos."""
    inner = sorted(entry for entry in _visible(folder) if entry.is_dir())
    known = {label.lower() for label in labels}
    if any(each.name.strip().lower() in known or any(_photos_below(each, 0)) for each in inner):
        return [folder]
    return [each for each in inner if any(map(Path.is_dir, _visible(each)))] or [folder]


def _picture(image: Image.Image) -> Picture:
    width, height = image.size
    if width * height > MAX_PIXELS or min(width, height) < MIN_SIDE:
        raise ValueError(
            f"it has {width}x{height} pixels, and must have from {MIN_SIDE} a side "
            f"to {MAX_PIXELS // 10**6} million in all"
        )
    if image.mode.startswith("I"):  # 16 bits, which `convert` would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return np.array(ImageOps.exif_transpose(image).convert("RGB"))


def _photos_below(folder: Path, depth: int) -> Iterator[Path]:
    for entry in _visible(folder):
        if entry.is_dir() and depth:
            yield from _photos_below(entry, depth - 1)
        elif entry.suffix.lower() in (*_SUFFIXES, *_SUFFIXES_UNREAD) and entry.is_file():
            yield entry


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
    return 0, _natural(file.name)


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
