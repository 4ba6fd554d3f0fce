import os
import pickle
import struct
import subprocess
from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.pictures import RAW, compressed, raw

from system1_agent.perception.camera.images import ENCODINGS, decode, decompress, resize, small_jpeg
from system1_agent.vocabulary import ImageReading, InputError

SCENE = cv2.resize(np.random.default_rng(0).integers(30, 220, (3, 4, 3), np.uint8), (64, 48))
GREY = np.dstack([cv2.cvtColor(SCENE, cv2.COLOR_RGB2GRAY)] * 3)

CV_BRIDGE = """
import pickle, sys
from cv_bridge import CvBridge, CvBridgeError
from sensor_msgs.msg import CompressedImage, Image

def convert(sent):
    if sent["compressed"]:
        message = CompressedImage(format=sent["encoding"], data=sent["data"])
        return CvBridge().compressed_imgmsg_to_cv2(message, "rgb8").tolist()
    keys = ("data", "encoding", "width", "height", "step", "is_bigendian")
    return CvBridge().imgmsg_to_cv2(Image(**{key: sent[key] for key in keys}), "rgb8").tolist()

pickle.dump([convert(sent) for sent in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""


def difference(one, other):
    return np.abs(np.asarray(one, int) - other)


@pytest.mark.parametrize("encoding", RAW)
def test_every_encoding_gives_the_scene_whatever_its_padding_and_byte_order(encoding):
    picture = decode(raw(SCENE, encoding))
    assert difference(picture, GREY if "mono" in encoding else SCENE).mean() < 3
    for padding, big_endian in [(3, False), (16, True), (0, True)]:
        varied = raw(SCENE, encoding, padding=padding, big_endian=big_endian)
        assert np.array_equal(decode(varied), picture)


@pytest.mark.parametrize("kind", ["jpeg", "png"])
@pytest.mark.parametrize("named", ["", "jpg", "PNG", "bgr8; jpeg compressed bgr8"])
def test_compressed_images_are_known_by_their_content(kind, named):
    reading = compressed(SCENE, kind)
    padded = replace(reading, encoding=named, data=memoryview(reading.data + bytes(100)))
    assert difference(decode(padded), SCENE).mean() < 3


def test_a_compressed_mosaic_gets_its_colours():
    mosaic = np.frombuffer(raw(SCENE, "bayer_rggb8").data, np.uint8).reshape(48, 64, 1)
    reading = replace(compressed(mosaic, "png"), encoding="bayer_rggb8; png compressed ")
    assert difference(decode(reading), SCENE).mean() < 3


def test_decoding_equals_cv_bridges():
    def debian_python(script, given=b""):
        command = ["/usr/bin/python3", "-I", "-c", script]
        return subprocess.run(command, input=given, capture_output=True, env={}, check=False)

    if not os.access("/usr/bin/python3", os.X_OK) or debian_python("import cv_bridge").returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Debian's python3-cv-bridge")
    # Debian's cv_bridge has no name for the others.
    known = [name for name in RAW if name not in ("uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21")]
    readings = [raw(SCENE, name, big_endian=big) for name in known for big in (False, True)]
    readings += [compressed(SCENE, "jpeg"), compressed(SCENE, "png")]
    result = debian_python(CV_BRIDGE, pickle.dumps([asdict(each) for each in readings]))
    assert result.returncode == 0, result.stderr.decode()
    for reading, theirs in zip(readings, pickle.loads(result.stdout), strict=True):
        # Sixteen bits are rounded to eight before the colours are made here, and after it there.
        rounding = 1 if reading.encoding.endswith("16") else 0
        assert difference(theirs, decode(reading)).max() <= rounding, reading.encoding


def with_size(reading, marker, offset, packed):
    at = reading.data.index(marker) + offset
    return replace(reading, data=reading.data[:at] + packed + reading.data[at + len(packed) :])


JPEG, PNG = compressed(SCENE, "jpeg"), compressed(SCENE, "png")
REFUSED = [
    (replace(raw(SCENE), data=raw(SCENE).data[:-1]), "truncated: 9215 bytes"),
    (replace(raw(SCENE, "nv12"), data=bytes(64 * 48)), "truncated"),
    (replace(raw(SCENE), encoding="32FC1"), "'32FC1' is unknown"),
    (replace(raw(SCENE), step=100), "step of 100 bytes"),
    (replace(raw(SCENE), width=60000, height=60000), "oversized: 60000x60000"),
    (replace(raw(SCENE), width=0, height=0), "too small: 0x0"),
    (replace(raw(SCENE, "yuyv"), width=63), "odd size"),
    (replace(JPEG, data=JPEG.data[:-200]), "JPEG is truncated"),
    (replace(JPEG, data=JPEG.data[:30]), "JPEG is truncated"),
    (replace(PNG, data=PNG.data[:-200]), "PNG is truncated"),
    (replace(PNG, data=PNG.data[:60] + bytes(50) + PNG.data[110:]), "damaged"),
    (with_size(JPEG, b"\xff\xc0", 5, struct.pack(">HH", 60000, 60000)), "oversized"),
    (with_size(PNG, b"IHDR", 4, struct.pack(">II", 60000, 60000)), "oversized"),
    (replace(JPEG, data=b"\0\0\0\1g", encoding="h264"), "'h264' is unknown"),
    (replace(PNG, encoding="16UC1; compressedDepth png"), "depth"),
]


@pytest.mark.parametrize(("reading", "words"), REFUSED, ids=[words for _, words in REFUSED])
def test_a_bad_image_is_refused_by_name(reading, words):
    with pytest.raises(InputError, match=words):
        decode(reading)


@given(
    st.sampled_from(sorted(ENCODINGS)),
    *[st.integers(14, 22)] * 2,
    st.integers(0, 200),
    st.integers(0, 5000),
    st.booleans(),
)
def test_any_header_gives_a_picture_or_a_refusal(encoding, width, height, step, size, big_endian):
    try:
        picture = decode(
            ImageReading("eye", 0, bytes(size), encoding, width, height, step, big_endian)
        )
    except InputError:
        return
    assert (picture.shape, picture.dtype) == ((height, width, 3), np.uint8)


def test_shrinking_averages_fine_detail_away():
    stripes = np.zeros((480, 640, 3), np.uint8)
    stripes[:, ::2] = 200
    assert difference(resize(stripes, 96, 128), 100).max() < 20


def test_a_jpeg_keeps_the_colour_of_each_pixel():
    stripes = np.tile(np.uint8([[200, 40, 40], [40, 40, 200]]), (32, 16, 1))
    assert np.abs(decompress(small_jpeg(stripes)) - stripes.astype(int)).max() < 30
