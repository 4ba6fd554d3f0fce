import numpy as np
import pytest
from sensor_msgs.msg import PointCloud2, PointField
from support.solids import Box, Depth, floor_to

from system1_agent.perception.cloud import cloud_reading
from system1_agent.perception.sensor_type import make_judge
from system1_agent.settings import Settings
from system1_agent.vocabulary import Sense, Status

CAMERA = Depth(kind="cloud", boxes=[floor_to(), Box((0.7, 0.74), (-0.02, 0.02), (0, 0.04))])
POINTS = (CAMERA.rays * CAMERA.depths()).T
DATATYPES = {"u2": PointField.UINT16, "f4": PointField.FLOAT32, "f8": PointField.FLOAT64}


def cloud(layout="x:f4 y:f4 z:f4", points=POINTS, rows=1, padding=0, order="<", frame=""):
    kinds = dict(field.split(":") for field in layout.split())
    records = np.zeros(len(points), [(name, order + kind) for name, kind in kinds.items()])
    for axis, values in zip("xyz", points.T, strict=True):
        if axis in kinds:
            records[axis] = values
    data = np.pad(records.view(np.uint8).reshape(rows, -1), ((0, 0), (0, padding)))
    fields = [
        PointField(name=name, offset=records.dtype.fields[name][1], datatype=DATATYPES[kind])
        for name, kind in kinds.items()
    ]
    sizes = {
        "point_step": records.itemsize,
        "row_step": data.shape[1],
        "is_bigendian": order == ">",
    }
    message = PointCloud2(height=rows, width=len(points) // rows, fields=fields, **sizes)
    message.data, message.header.frame_id = data.tobytes(), frame
    return message


def judged(message, **mount):
    sensor = CAMERA.settings("eye")
    sensor["mount"] |= mount
    judge = make_judge("eye", Settings.from_dict({"sensors": {"eye": sensor}}))
    return judge.take(1.0, cloud_reading("eye", message))


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"layout": "intensity:f4 ring:u2 z:f4 y:f4 x:f4"},
        {"layout": "x:f8 y:f8 z:f8", "order": ">"},
        {"rows": 120, "padding": 7},
        {"points": np.nan_to_num(POINTS)},
        {"points": np.random.default_rng(0).permutation(POINTS[np.isfinite(POINTS[:, 0])])},
        {"points": POINTS[:, [1, 2, 0]] * [-1, -1, 1], "frame": "eye_optical_frame"},
    ],
)
def test_any_layout_shows_the_same_box(how):
    assert judged(cloud(**how)).reason == "obstacle at 0.70 m"


def test_a_cloud_that_cannot_be_read_breaks_the_sensor_and_says_why():
    short = cloud()
    short.data = short.data[:1000]
    for message, reason in ((cloud("x:f4 y:f4"), "no field z"), (short, "truncated")):
        judgment = judged(message)
        assert judgment.status is Status.BROKEN and reason in judgment.reason


@pytest.mark.parametrize("points", [POINTS[:0], POINTS * np.nan, POINTS + np.inf])
def test_a_cloud_without_points_breaks_the_sensor(points):
    assert judged(cloud(points=points) if len(points) else PointCloud2()).status is Status.BROKEN


def test_a_level_ring_of_points_is_a_lidar_and_finds_no_drops():
    bearings = np.linspace(-np.pi, np.pi, 720)
    ring = 1.5 * np.array([np.cos(bearings), np.sin(bearings), 0 * bearings]).T
    judgment = judged(cloud(points=ring), pitch=0.0, z=0.3)
    assert (judgment.sense, judgment.reason) == (Sense.RANGE, "obstacle at 1.50 m")
