"""Scores the depth judges on real frames and on their cost, and the tracker on real lidar logs."""

import math
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from rosbags.highlevel import AnyReader

from system1_agent.agent import Agent
from system1_agent.perception.depth.grid import Array
from system1_agent.perception.depth.images import rays
from system1_agent.perception.depth.judge import DepthJudge
from system1_agent.perception.lens import Lens
from system1_agent.perception.lidar import scan_reading
from system1_agent.perception.sensor_type import make_judge
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    CloudReading,
    Finding,
    ImageReading,
    Judgment,
    Odometry,
    Pose,
    Velocity,
)

from ._scan_matching import matched
from .sensors import Figure, print_figures

# Neither set gives its lens or mount. The angles are the data sheets', and the rest is from a plane
# through the floor's pixels.
FRAMES = {
    "gmrpd/sample1_depth_u16.png": (1.21, {"z": 0.5, "pitch": 0.11}),
    "gmrpd/sample2_depth_u16.png": (1.21, {"z": 0.5, "pitch": 0.1}),
    "morbius/depth_image.png": (0.97, {"z": 0.51, "pitch": 0.02}),
}
SIGHT, FLOOR_WITHIN = 4.0, 2.5  # m; the things lie further than the default sight
FLOOR, THING = 1, 2  # GMRPD's labels


class FrameScore(NamedTuple):
    things: int
    found: int
    floor_free: float  # the share of the labelled floor's pixels that lie in free sectors


def judged(data: Path, name: str) -> tuple[Judgment, Array]:
    """Also each pixel's place on the floor, which is NaN where it has no depth."""
    (angle, mount), pixels = FRAMES[name], _read(data, name)
    height, width = pixels.shape
    sensor = {"type": "depth", "topic": "d", "field_of_view": angle, "mount": mount, "sight": SIGHT}
    judge = make_judge("depth", Settings.from_dict({"sensors": {"depth": sensor}}))
    assert isinstance(judge, DepthJudge)
    judgment = judge.take(1.0, ImageReading("depth", 1.0, pixels.tobytes(), "16UC1", width, height))
    assert judgment
    depths = np.where((pixels > 0) & (pixels < 65535), pixels / 1000, np.nan).ravel()
    x, y, _ = judge.levelled(rays(Lens.of_angle(angle, width, height), width, height, 0) * depths)
    return judgment, (x + 1j * y).reshape(pixels.shape)


def _read(data: Path, name: str) -> Array:
    return np.asarray(cv2.imread(str(data / "depth" / name), cv2.IMREAD_UNCHANGED))


def score_frame(data: Path, name: str) -> FrameScore:
    judgment, places = judged(data, name)
    labels = _read(data, name.replace("depth_u16", "label"))
    count, things = cv2.connectedComponents((labels == THING).view(np.uint8))
    ends = np.array([s.distance * np.exp(1j * s.bearing) for s in judgment.sectors])
    obstacles = ends[[s.finding is Finding.OBSTACLE for s in judgment.sectors]]
    gaps = (np.abs(places[things == n][:, None] - obstacles) for n in range(1, count))
    floor = places[(labels == FLOOR) & (np.abs(places) < FLOOR_WITHIN)]
    sector = np.abs(np.angle(floor)[:, None] - np.angle(ends)).argmin(axis=1)
    is_known = np.array([s.finding is not Finding.UNKNOWN for s in judgment.sectors])
    is_free = is_known[sector] & (np.abs(floor) <= np.abs(ends)[sector])
    return FrameScore(count - 1, sum(np.nanmin(each) < 0.1 for each in gaps), is_free.mean())


def moving_speeds(bag: Path, topic: str, *, matches_scans: bool = False) -> list[list[float]]:
    """For each scan, the speeds of what moves. The odometry stands, or comes from the scans."""
    lidar: dict[str, object] = {"type": "scan", "topic": "scan", "mount": {"z": 0.3}}
    lidar |= {"mask_radius": 0.8} if "negative" in bag.name else {}  # they see their own vehicle
    agent, speeds = Agent(Settings.from_dict({"sensors": {"lidar": lidar}})), []
    with AnyReader([bag]) as reader:
        messages = reader.messages([c for c in reader.connections if c.topic == topic])
        scans = [scan_reading("lidar", reader.deserialize(m[2], m[0].msgtype)) for m in messages]
    standing = (Odometry(scan.stamp, Pose(), Velocity()) for scan in scans)
    for scan, odometry in zip(scans, matched(scans) if matches_scans else standing, strict=True):
        agent.step(scan.stamp, [odometry, scan])
        speeds.append([abs(t.velocity) for t in agent.arbiter.evidence.hazard_map.moving.found])
    return speeds


def figures(data: Path) -> list[Figure]:
    cv2.setNumThreads(0)
    return [*_frames(data), *_people(data / "people"), *_cost(data)]


def _frames(data: Path) -> Iterator[Figure]:
    for name in (each for each in FRAMES if each.startswith("gmrpd")):
        score, title = score_frame(data, name), name.partition("_")[0]
        yield Figure(f"{title}: things found", f"{score.found} of {score.things}", "")
        yield Figure(f"{title}: labelled floor called free", f"{score.floor_free:.1%}", "")


def _people(folder: Path) -> Iterator[Figure]:
    for bag, topic, matches_scans in [
        ("demo_stationary_simple_environment", "/scan", False),
        *product(["negative_2"], ["/left_scan", "/right_scan", "/rear_scan"], [True, False]),
    ]:
        speeds = moving_speeds(folder / f"{bag}.bag", topic, matches_scans=matches_scans)
        found = [speed for scan in speeds for speed in scan]
        share, pace = sum(map(bool, speeds)) / len(speeds), median(found or [math.nan])
        odometry = "matched scans" if matches_scans else "standing"
        what = f"{bag} {topic}, odometry {odometry}: scans of {len(speeds)} with something moving"
        yield Figure(what, f"{share:.1%}, at a median of {pace:.2f} m/s", "")


def _cost(data: Path) -> Iterator[Figure]:
    """The three take turns on one real view, so that the machine's drift is the same for all."""
    angle, mount = FRAMES["morbius/depth_image.png"]
    pixels = _read(data, "morbius/depth_image.png")
    colour = _read(data, "morbius/raw_image.png")
    small = cv2.resize(pixels, (200, 120), interpolation=cv2.INTER_NEAREST).ravel() / 1000
    points = (rays(Lens.of_angle(angle, 640, 480), 200, 120, 0) * small).T.astype(np.float32)
    readings = [
        ImageReading("camera", 0.0, colour.tobytes(), "bgr8", 640, 480),
        ImageReading("depth", 0.0, pixels.tobytes(), "16UC1", 640, 480),
        CloudReading("cloud", 0.0, points),
    ]
    sensors = {r.sensor: {"type": r.sensor, "topic": r.sensor, "mount": mount} for r in readings}
    judges = Agent(Settings.from_dict({"sensors": sensors})).judges
    seconds: dict[str, list[float]] = {name: [] for name in sensors}
    for at in range(1, 200):
        for reading in readings:
            started = time.perf_counter()
            judges[reading.sensor].judge(reading, at)
            seconds[reading.sensor].append(time.perf_counter() - started)
    model = median(seconds["camera"])
    for name, what in (("depth", "a 640x480 depth frame"), ("cloud", "24,000 points")):
        took = median(seconds[name])
        baseline = f"{took / model:.0%} of the colour judge's {1000 * model:.1f}"
        yield Figure(f"ms for {what}", f"{1000 * took:.1f}", baseline)


if __name__ == "__main__":
    print_figures("depth", __doc__, figures)
