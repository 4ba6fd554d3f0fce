"""Turns an image message into an RGB picture, whatever its driver's encoding.

cv_bridge would do this, but it crashes beside NumPy 2; a test holds the two equal.
"""

from __future__ import annotations

import io
import re
import struct
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...vocabulary import ImageReading, InputError

Picture = NDArray[Any]  # rows, columns, and red, green and blue as uint8

MIN_SIDE, SMALL_SIDE = 16, 320
MAX_PIXELS = 4096 * 3072
MAX_COMPRESSED_BYTES = 40_000_000
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
_MAX_JPEG_SEGMENTS = 1000


class _Encoding(NamedTuple):
    channels: int
    sample_bytes: int
    to_rgb: int | None
    rows_per_row: float = 1.0  # a plane of colour may follow the plane of brightness
    paired: bool = False  # neighbouring pixels share their colour


_PLAIN = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # OpenCV names a Bayer pattern by its second row and column.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_UYVY = _Encoding(2, 1, cv2.COLOR_YUV2RGB_UYVY, paired=True)
_YUYV = _Encoding(2, 1, cv2.COLOR_YUV2RGB_YUY2, paired=True)
ENCODINGS = {
    **{
        f"{name}{8 * size}": _Encoding(channels, size, to_rgb)
        for name, (channels, to_rgb) in _PLAIN.items()
        for size in (1, 2)
    },
    "yuv422": _UYVY,
    "uyvy": _UYVY,
    "yuv422_yuy2": _YUYV,
    "yuyv": _YUYV,
    "nv12": _Encoding(1, 1, cv2.COLOR_YUV2RGB_NV12, 1.5, paired=True),
    "nv21": _Encoding(1, 1, cv2.COLOR_YUV2RGB_NV21, 1.5, paired=True),
    # What cv_bridge calls an OpenCV image whose sender named no encoding.
    "8uc1": _Encoding(1, 1, cv2.COLOR_GRAY2RGB),
    "8uc3": _Encoding(3, 1, cv2.COLOR_BGR2RGB),
    "8uc4": _Encoding(4, 1, cv2.COLOR_BGRA2RGB),
}


def decode(reading: ImageReading) -> Picture:
    """Raises InputError for an image that is truncated, unknown or oversized."""
    if reading.compressed:
        return decompress(bytes(reading.data), reading.encoding)
    name, width, height = reading.encoding.strip().lower(), reading.width, reading.height
    encoding = ENCODINGS.get(name)
    if encoding is None:
        raise InputError(
            f"its encoding {reading.encoding[:40]!r} is unknown; "
            "send rgb8, bgr8, mono8, yuv422, nv12, Bayer or a compressed image"
        )
    _check_size(width, height)
    rows = height * encoding.rows_per_row
    if encoding.paired and (width % 2 or rows % 1):
        raise InputError(f"its {name} image cannot have the odd size {width}x{height}")
    pixel_bytes = encoding.channels * encoding.sample_bytes
    step = reading.step or width * pixel_bytes
    if step < width * pixel_bytes:
        raise InputError(f"its step of {step} bytes is too short for {width} pixels of {name}")
    data = np.frombuffer(reading.data, np.uint8)
    if data.size < (needed := (int(rows) - 1) * step + width * pixel_bytes):
        raise InputError(
            f"its image is truncated: {data.size} bytes, "
            f"where {width}x{height} {name} needs {needed}"
        )
    samples: Picture = np.ndarray(
        (int(rows), width, encoding.channels),
        f"{'>' if reading.is_bigendian else '<'}u{encoding.sample_bytes}",
        data,
        strides=(step, pixel_bytes, encoding.sample_bytes),
    )
    if encoding.sample_bytes == 2:
        samples = _to_8_bits(samples.astype(np.uint16))
    return samples if encoding.to_rgb is None else cv2.cvtColor(samples, encoding.to_rgb)


def decompress(data: bytes, image_format: str = "") -> Picture:
    """A JPEG or a PNG, told apart by content: drivers fill in `format` in many ways."""
    if "compresseddepth" in image_format.lower():
        raise InputError("it sends compressed depth, which is no picture")
    if len(data) > MAX_COMPRESSED_BYTES:
        raise InputError(f"its image is oversized: more than {MAX_COMPRESSED_BYTES:,} bytes")
    # The size is read first, because a few bytes can unpack to gigabytes.
    if data.startswith(_PNG):
        _check_size(*_png_size(data))
    elif data.startswith(_JPEG):
        _check_size(*_jpeg_size(data))
    else:
        named = f" {image_format[:40]!r}" if image_format else ""
        raise InputError(f"its format{named} is unknown: the data is neither JPEG nor PNG")
    try:
        stored = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        stored = None
    if stored is None:
        raise InputError("its compressed image is damaged")
    if stored.dtype == np.uint16:
        stored = _to_8_bits(stored)
    # image_transport packs a Bayer mosaic as if it were a grey picture.
    mosaic = re.match(r"bayer_[rgb]{4}(8|16)", image_format)
    if mosaic and (encoding := ENCODINGS.get(mosaic[0])) and encoding.to_rgb is not None:
        return cv2.cvtColor(cv2.extractChannel(stored, 0), encoding.to_rgb)
    if "compressed rgb" in image_format:
        return stored
    return cv2.cvtColor(stored, cv2.COLOR_BGR2RGB)


def halved(picture: Picture, width: int, height: int) -> Picture:
    """As often as leaves it this large. That is much faster than OpenCV's general case."""
    while all(
        side % 2 == 0 and side >= 2 * wanted
        for side, wanted in zip(picture.shape, (height, width), strict=False)
    ):
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return picture


def resize(picture: Picture, width: int, height: int) -> Picture:
    """Averages as it shrinks."""
    picture = halved(picture, width, height)
    shrinks = picture.shape[0] >= height and picture.shape[1] >= width
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=method)


def small_jpeg(picture: Picture, quality: int = 80, longest: int = SMALL_SIDE) -> bytes:
    """For a trace, a report or a planner."""
    height, width = picture.shape[:2]
    if (scale := longest / max(width, height)) < 1:
        picture = resize(picture, *(max(round(side * scale), MIN_SIDE) for side in (width, height)))
    return jpeg_of(picture, quality)


def jpeg_of(picture: Picture, quality: int) -> bytes:
    """With colour at full resolution, or adapting learns that any crisp edge of colour is an
    obstacle. OpenCV before 4.7 cannot write that."""
    stored = io.BytesIO()
    Image.fromarray(picture).save(stored, "JPEG", quality=quality, subsampling=0)
    return stored.getvalue()


def _to_8_bits(samples: Picture) -> Picture:
    return cv2.convertScaleAbs(samples, alpha=255 / 65535)


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"its image is oversized: {width}x{height} is more than {MAX_PIXELS:,} pixels"
        )
    if min(width, height) < MIN_SIDE:
        raise InputError(f"its image is too small: {width}x{height} is under {MIN_SIDE} a side")


def _png_size(data: bytes) -> tuple[int, int]:
    if data.rfind(b"IEND") < 24:
        raise InputError("its PNG is truncated")
    width, height = struct.unpack_from(">II", data, 16)
    return width, height


def _jpeg_size(data: bytes) -> tuple[int, int]:
    at = 2
    for _ in range(_MAX_JPEG_SEGMENTS):
        if at + 9 > len(data):
            raise InputError("its JPEG is truncated")
        lead, marker, length, _, height, width = struct.unpack_from(">BBHBHH", data, at)
        if lead != 0xFF or marker == 0xFF:
            at += 1  # padding
        elif 0xC0 <= marker <= 0xCF and marker not in (0xC4, 0xC8, 0xCC):
            # libjpeg would paint the missing part grey, which looks like open floor.
            if data.rfind(b"\xff\xd9") < at:
                raise InputError("its JPEG is truncated")
            return width, height
        else:
            at += 2 + length
    raise InputError("its JPEG is damaged: it names no size")
