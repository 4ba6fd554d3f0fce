import struct

import cv2
import numpy as np
import pytest
from pytest import approx
from support.solids import FAR, Box, Depth, floor_to, stairs

from benchmarks.depth import judged, score_frame
from system1_agent.perception.lens import Lens
from system1_agent.perception.sensor_type import make_judge
from system1_agent.settings import Settings
from system1_agent.vocabulary import Finding, ImageReading, Sense, Status

FREE, OBSTACLE, DROP, UNSEEN = Finding.FREE, Finding.OBSTACLE, Finding.DROP, "unseen"
FLOOR = floor_to()
SCENES = {
    "floor": ([FLOOR], FREE, 2.0),
    "rug": ([FLOOR, Box((0.8, 1.6), (-0.5, 0.5), (0, 0.014))], FREE, 1.4),
    "ramp": ([FLOOR, Box((0.8, FAR), z=(-1, 0), slope=0.13)], FREE, 2.0),
    "ramp down": ([floor_to(0.6), Box((0.6, FAR), z=(-1, 0), slope=-0.08)], FREE, 1.1),
    "steep ramp": ([FLOOR, Box((0.8, FAR), z=(-1, 0), slope=0.35)], OBSTACLE, 0.92),
    "small box": ([FLOOR, Box((0.7, 0.74), (-0.02, 0.02), (0, 0.04))], OBSTACLE, 0.7),
    "step up": ([FLOOR, Box((0.9, FAR), z=(0, 0.04))], OBSTACLE, 0.9),
    "thin leg": ([FLOOR, Box((1.0, 1.02), (-0.01, 0.01))], OBSTACLE, 1.0),
    "wall": ([FLOOR, Box((0.3, 0.4))], OBSTACLE, 0.3),
    "high shelf": ([FLOOR, Box((0.9, 1.3), z=(0.35, 0.38))], FREE, 2.0),
    "low shelf": ([FLOOR, Box((0.9, 1.3), z=(0.27, 0.3))], OBSTACLE, 0.9),
    "stairs": (stairs(0.9), DROP, 0.86),
    "one step": ([floor_to(0.8), Box((0.8, FAR), z=(-1, -0.1))], DROP, 0.76),
    "trench": ([floor_to(0.6), Box((0.8, FAR), z=(-1, 0))], DROP, 0.56),
    "stairs in the blind zone": (stairs(0.15), DROP, 0.0),
    "an edge with nothing beyond": ([floor_to(0.7)], UNSEEN, 0.66),
    "black box": ([FLOOR, Box((0.7, 0.9), (-0.1, 0.1), (0, 0.1), is_black=True)], UNSEEN, 0.66),
    "glare": ([FLOOR, Box((0.7, 0.78), (-0.1, 0.1), (0, 0.001), is_black=True)], FREE, 2.0),
}


def judge_of(camera, height=0.3):
    settings = {"robot": {"height": height}, "sensors": {"eye": camera.settings("eye")}}
    return make_judge("eye", Settings.from_dict(settings))


def ahead(judgment):
    """The nearest finding within the robot's lane, or else the least distance that is free."""
    lane = [s for s in judgment.sectors if abs(s.bearing) < 0.15]
    found = [s for s in lane if s.finding is not FREE or s.confidence < 1]
    first = min(found or lane, key=lambda sector: sector.distance)
    return UNSEEN if first.confidence < 1 else first.finding, first.distance


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("kind", ["depth", "cloud"])
@pytest.mark.parametrize("error", [0.0, 0.052, -0.052])
def test_it_tells_floor_obstacles_and_drops_apart_even_if_its_mount_is_off(scene, kind, error):
    camera = Depth(kind=kind, true_pitch=0.15 + error, roll=error / 2)
    judge, (boxes, finding, distance) = judge_of(camera), SCENES[scene]
    judge.take(1.0, camera.reading("eye", 1.0, camera.depths()))
    camera.boxes = boxes
    for seed in range(3):
        time = 1.1 + seed / 10
        found, at = ahead(judge.take(time, camera.reading("eye", time, camera.depths(seed=seed))))
        assert found == finding
        assert at >= distance if finding is FREE else at == approx(distance, abs=0.07)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_holes_and_flying_pixels_are_no_hazard(kind):
    camera = Depth(kind=kind, holes=0.3, flying=0.02)
    judge = judge_of(camera)
    for seed in range(1, 40):
        judgment = judge.take(seed, camera.reading("eye", seed, camera.depths(seed=seed)))
        assert judgment.label == "free" and ahead(judgment)[0] is FREE


@pytest.mark.parametrize("value", [0, 65535])
def test_a_frame_without_depth_breaks_the_sensor(value):
    pixels = np.full((120, 160), value, "<u2").tobytes()
    judgment = judge_of(Depth()).take(1.0, ImageReading("eye", 1.0, pixels, "16UC1", 160, 120))
    assert judgment.status is Status.BROKEN and "shows nothing" in judgment.reason


def test_a_picture_of_absurd_height_is_refused():
    reading = ImageReading("eye", 1.0, bytes(2 * 32 * 390_000), "16UC1", 32, 390_000)
    judgment = judge_of(Depth()).take(1.0, reading)
    assert judgment.status is Status.BROKEN and "times as many rows" in judgment.reason


def encoded(depths):
    millimetres = np.nan_to_num(depths * 1000).round().astype("<u2")
    padded = np.pad(millimetres, ((0, 0), (0, 3))).astype(">u2")
    inverse = np.nan_to_num(10100 / depths - 1009).round().astype(np.uint16)

    def png(pixels, *header):
        return struct.pack("<iff", 0, *header) + cv2.imencode(".png", pixels)[1].tobytes()

    return {
        "floats": (depths.astype("<f4").tobytes(), "32FC1", 160, 120),
        "padded": (padded.tobytes(), "16UC1", 160, 120, 326, True),
        "png": (png(millimetres, 0, 0), "16UC1; compressedDepth png", 0, 0, 0, False, True),
        "inverse": (png(inverse, 10100, -1009), "32FC1; compressedDepth", 0, 0, 0, False, True),
    }


@pytest.mark.parametrize("way", ["floats", "padded", "png", "inverse"])
def test_every_encoding_gives_the_same(way):
    camera = Depth(boxes=SCENES["small box"][0], noise=0, flying=0)
    depths = camera.depths().reshape(120, 160)
    judgment = judge_of(camera).take(1.0, ImageReading("eye", 1.0, *encoded(depths)[way]))
    assert ahead(judgment) == (OBSTACLE, approx(0.7, abs=0.02)) and judgment.sense is Sense.DEPTH


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        ((bytes(300), "rgb8", 10, 10), "is no depth"),
        ((bytes(100), "16UC1", 10, 10), "truncated"),
        ((bytes(8), "16UC1", 9000, 9000), "at most"),
        ((bytes(99), "16UC1; compressedDepth rvl", 0, 0, 0, False, True), "not rvl"),
    ],
)
def test_a_bad_image_breaks_the_sensor_and_says_why(image, reason):
    judgment = judge_of(Depth()).take(1.0, ImageReading("eye", 1.0, *image))
    assert judgment.status is Status.BROKEN and reason in judgment.reason


def test_camera_info_takes_the_place_of_the_field_of_view():
    judge = judge_of(Depth(angle=0.7))
    camera = Depth(angle=1.5, boxes=[FLOOR, Box((0.8, 0.85), (0.4, 0.45))])
    judge.lens = Lens.of_angle(1.5, 640, 480)
    judgment = judge.take(1.0, camera.reading("eye", 1.0, camera.depths()))
    bearings = [s.bearing for s in judgment.sectors if s.finding is OBSTACLE]
    assert np.mean(bearings) == approx(np.arctan2(0.42, 0.82), abs=0.04)


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_a_chip_of_eight_by_eight_zones_finds_a_box_and_an_edge(kind):
    chip = Depth(kind=kind, width=8, height=8, angle=0.8, z=0.12, pitch=0.3, holes=0, flying=0)
    judge = judge_of(chip)
    scenes = [[FLOOR], [FLOOR, Box((0.4, 0.5), (-0.1, 0.1), (0, 0.08))], stairs(0.35)]
    found = []
    for time, chip.boxes in enumerate(scenes, 1):
        found.append(ahead(judge.take(time, chip.reading("eye", time, chip.depths()))))
    assert [finding for finding, _ in found] == [FREE, OBSTACLE, DROP]
    assert found[0][1] > 0.6 and found[1][1] == approx(0.4, abs=0.03) and 0.2 < found[2][1] < 0.35


@pytest.mark.parametrize("kind", ["depth", "cloud"])
def test_a_box_that_hides_the_nearest_floor_is_no_drop(kind):
    camera = Depth(kind=kind, z=0.24, pitch=0.0)
    judge = judge_of(camera)
    for time, x in enumerate(np.arange(0.9, 0.25, -0.01), 1):
        camera.boxes = [FLOOR, Box((x, x + 0.3), (-0.15, 0.15), (0, 0.16))]
        judgment = judge.take(time, camera.reading("eye", time, camera.depths(seed=time)))
        assert judgment.label == "obstacle" and DROP not in {s.finding for s in judgment.sectors}


@pytest.mark.parametrize(("sample", "things"), [(1, 1), (2, 2)])
def test_real_frames_show_the_things_on_the_floor_and_the_floor_as_free(data, sample, things):
    score = score_frame(data, f"gmrpd/sample{sample}_depth_u16.png")
    assert score.found == score.things == things and score.floor_free > 0.9


def test_a_lamps_reflection_in_a_real_floor_is_no_hazard(data):
    judgment, _ = judged(data, "morbius/depth_image.png")
    lane = [sector for sector in judgment.sectors if -0.15 < sector.bearing < 0.1]
    assert {(s.finding, s.confidence, s.distance > 3) for s in lane} == {(FREE, 1.0, True)}
