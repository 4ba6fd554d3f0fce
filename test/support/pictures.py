"""Pictures as drivers send them, and tiny ONNX models with their folders."""

import cv2
import numpy as np
import onnx
import yaml
from onnx import TensorProto, helper, numpy_helper

from system1_agent.learning.photos import find_photos
from system1_agent.vocabulary import ImageReading

BAYER = ["bayer_rggb", "bayer_bggr", "bayer_gbrg", "bayer_grbg"]
RAW = [
    f"{name}{bits}" for name in ["rgb", "bgr", "rgba", "bgra", "mono", *BAYER] for bits in (8, 16)
]
RAW += ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]

# The manifest in docs/how-to/models.md.
JETBOT = {
    "format": 1,
    "labels": ["blocked", "free"],
    "picture": {
        "width": 224,
        "height": 224,
        "channels": "rgb",
        "mean": [0.485, 0.456, 0.406],
        "std": [0.229, 0.224, 0.225],
    },
    "output": {"gives": "logits"},
}


def pattern(colour=(128, 128, 128), width=64, height=48):
    """Squares of that colour and of half of it."""
    rows, columns = np.indices((height, width)) * 8 // width
    return (np.where((rows + columns) % 2, 1.0, 0.5)[..., None] * colour).astype(np.uint8)


def live(picture):
    """It with fresh noise in every frame, so that lost frames cannot make it look frozen."""
    random = np.random.default_rng(0)
    while True:
        yield cv2.add(picture.astype(np.uint8), random.integers(0, 6, picture.shape, np.uint8))


def photos(data, place, label, count):
    """Evenly spread over one place's photos with that label."""
    found = [photo for photo in find_photos(data / "camera" / place) if photo.label == label]
    return [found[at].read() for at in np.linspace(0, len(found) - 1, count).astype(int)]


def raw(picture, encoding="rgb8", *, padding=0, big_endian=False, stamp=0.0):
    height, width = picture.shape[:2]
    samples = _samples(picture, encoding)
    if encoding.endswith("16"):
        # The low byte differs from the high one, or the byte order would not matter.
        samples = (samples * 257.0 + 90).clip(0, 65535).astype(">u2" if big_endian else "<u2")
    rows = np.ascontiguousarray(samples).reshape(len(samples), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=201)
    step = rows.shape[1]
    return ImageReading("eye", stamp, rows.tobytes(), encoding, width, height, step, big_endian)


def compressed(picture, kind="jpeg", stamp=0.0):
    data = cv2.imencode(f".{kind}", picture[..., ::-1])[1].tobytes()
    return ImageReading("eye", stamp, data, f"rgb8; {kind} compressed bgr8", compressed=True)


def _samples(picture, encoding):
    name = encoding.removesuffix("8").removesuffix("16")
    if name == "mono":
        return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    if name in BAYER:
        rows, columns = np.indices(picture.shape[:2])
        channel = np.array(["rgb".index(letter) for letter in name[-4:]]).reshape(2, 2)
        return picture[rows, columns, channel[rows % 2, columns % 2]]
    if name in ("rgb", "bgr", "rgba", "bgra"):
        with_alpha = np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8)])
        return with_alpha[..., ["rgba".index(letter) for letter in name]]
    bt601 = [[0.257, 0.504, 0.098], [-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]]
    yuv = (picture @ np.transpose(bt601) + (16.5, 128.5, 128.5)).astype(np.uint8)
    if name in ("nv12", "nv21"):
        colour = yuv[::2, ::2, [1, 2] if name == "nv12" else [2, 1]]
        return np.vstack([yuv[..., 0], colour.reshape(len(colour), -1)])
    planes = [yuv[..., 0], yuv[:, ::2, 1:].reshape(len(yuv), -1)]
    return np.dstack(planes[::-1] if name in ("yuv422", "uyvy") else planes)


def colour_model(folder, manifest=JETBOT, *, shape=(1, 3, 224, 224), last="Identity", weights=None):
    """Its scores are the means of the first and the third channel: red blocks, and blue is free."""
    weights = [[3, 0], [0, 0], [0, 3]] if weights is None else weights
    nodes = [
        helper.make_node("ReduceMean", ["x"], ["means"], axes=[2, 3], keepdims=0),
        helper.make_node("MatMul", ["means", "weights"], ["scores"]),
        helper.make_node(last, ["scores"], ["y"]),
    ]
    return save_model(folder, manifest, nodes, shape, {"weights": np.float32(weights)})


def save_model(folder, manifest, nodes, shape, constants=None, kind=TensorProto.FLOAT):
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", kind, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(v), name) for name, v in (constants or {}).items()],
    )
    folder.mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    (folder / "manifest.yaml").write_text(yaml.safe_dump(manifest))
    return folder
