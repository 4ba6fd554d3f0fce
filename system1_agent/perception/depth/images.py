"""Turns a depth image into points."""

from __future__ import annotations

import struct
from functools import lru_cache

import cv2
import numpy as np

from ...vocabulary import ImageReading, InputError
from ..lens import Lens
from .grid import Array

COLUMNS = 160  # that are sampled, roughly
MIN_SIDE, MAX_PIXELS = 4, 4096 * 3072
TALLEST = 4  # times its width, by which alone the samples are thinned
NEAREST, FARTHEST = 0.02, 60.0  # m; drivers send zero or 65535 mm where they have no depth
# A pixel that lies further than this from all of its neighbours belongs to no surface.
SAME_SURFACE, SAME_SURFACE_SHARE = 0.015, 0.025
SPECKLE, BORDER = 0.08, 0.18  # of the image's width
_RAW = {"16uc1": ("u2", 0.001), "mono16": ("u2", 0.001), "32fc1": ("f4", 1.0)}
_PNG, _HEADER = b"\x89PNG\r\n\x1a\n", 12


def sampled_depths(reading: ImageReading) -> tuple[Array, tuple[int, int, int]]:
    """Metres on a coarse grid, NaN where unknown; and the image's width, height and the step."""
    pixels, to_metres = _compressed(reading) if reading.compressed else _raw(reading)
    height, width = pixels.shape
    step = max(round(width / COLUMNS), 1)
    if width < COLUMNS // 4:  # each zone of a time-of-flight chip stands for itself
        return _in_range(pixels.astype(np.float32) * to_metres), (width, height, 0)

    def shifted(down: int, right: int) -> Array:
        part = pixels[1 + down : height - 1 + down : step, 1 + right : width - 1 + right : step]
        return np.asarray(part.astype(np.float32) * to_metres)

    depths = shifted(0, 0)
    within, agrees = SAME_SURFACE + SAME_SURFACE_SHARE * depths, np.zeros(depths.shape, bool)
    with np.errstate(invalid="ignore"):
        for offset in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            agrees |= np.abs(shifted(*offset) - depths) < within
    return _without_speckles(_in_range(np.where(agrees, depths, 0))), (width, height, step)


def _without_speckles(depths: Array) -> Array:
    """Where the two eyes of a stereo camera do not overlap, it finds small islands of any depth."""
    _, labels, stats, centres = cv2.connectedComponentsWithStats((depths > 0).view(np.uint8))
    width = depths.shape[1]
    is_small = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) < SPECKLE * width
    is_speckle = is_small & (np.abs(centres[:, 0] / width - 0.5) > 0.5 - BORDER)
    return np.where(is_speckle[labels], np.float32("nan"), depths)


def _in_range(depths: Array) -> Array:
    return np.where((depths > NEAREST) & (depths < FARTHEST), depths, np.float32("nan"))


@lru_cache(maxsize=8)
def rays(lens: Lens, width: int, height: int, step: int) -> Array:
    """For each sample the point at a depth of 1 m, as rows of x forward, y left and z up."""
    columns, rows = (np.arange(1, n - 1, step) if step else np.arange(n) for n in (width, height))
    left = (lens.centre_x - (columns + 0.5) / width) / lens.focal_x
    up = (lens.centre_y - (rows + 0.5) / height) / lens.focal_y
    return np.array(np.broadcast_arrays(1.0, left, up[:, None]), np.float32).reshape(3, -1)


def _raw(reading: ImageReading) -> tuple[Array, float]:
    width, height = reading.width, reading.height
    kind, to_metres = _RAW.get(reading.encoding.strip().lower(), ("", 0.0))
    if not kind:
        raise InputError(f"its encoding {reading.encoding[:40]!r} is no depth; send 16UC1 or 32FC1")
    _check_size(width, height)
    item = np.dtype(f"{'>' if reading.is_bigendian else '<'}{kind}")
    step = reading.step or width * item.itemsize
    if (
        step < width * item.itemsize
        or len(reading.data) < (height - 1) * step + width * item.itemsize
    ):
        raise InputError(f"its image is truncated: {len(reading.data)} bytes for {width}x{height}")
    return np.ndarray((height, width), item, reading.data, strides=(step, item.itemsize)), to_metres


def _compressed(reading: ImageReading) -> tuple[Array, float]:
    data = bytes(reading.data)
    # Some drivers leave out the header, which only floats need.
    png = data if data.startswith(_PNG) else data[_HEADER:]
    if not png.startswith(_PNG) or len(png) < 24:
        raise InputError("its compressed depth is no PNG; have the driver use png, and not rvl")
    _check_size(*struct.unpack(">II", png[16:24]))  # a few bytes can unpack to gigabytes
    pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.dtype != np.uint16 or pixels.ndim != 2:
        raise InputError("its compressed depth is damaged, or is not a 16-bit grey PNG")
    if not reading.encoding.lower().startswith("32fc1"):
        return pixels, 0.001
    scale, offset = struct.unpack("<ff", data[4:_HEADER])
    with np.errstate(all="ignore"):
        return np.where(pixels > 0, scale / (pixels.astype(np.float32) - offset), 0), 1.0


def _check_size(width: int, height: int) -> None:
    if min(width, height) < MIN_SIDE or width * height > MAX_PIXELS or height > TALLEST * width:
        raise InputError(
            f"its image has {width}x{height} pixels, and must have {MIN_SIDE} a side, "
            f"at most {MAX_PIXELS:,} in all, and at most {TALLEST} times as many rows as columns"
        )
