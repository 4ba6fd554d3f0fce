import math
import os
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from support.pictures import JETBOT, RAW, colour_model, compressed, pattern, photos, raw

from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.shipped import shipped_model
from system1_agent.vocabulary import Finding, InputError, Mount, Sense, Status

MOUNT = Mount(x=0.15, z=0.12, pitch=0.25)
RED, BLUE = pattern((250, 20, 20)), pattern((20, 20, 250))
RANDOM = np.random.default_rng(0)


def camera(model="", **settings):
    given = {"type": "camera", "topic": "image", "mount": MOUNT, "model": str(model), **settings}
    return CameraJudge("eye", CameraSettings(**given))


@pytest.fixture(scope="module")
def shipped():
    return camera()


@pytest.fixture
def judged(shipped):
    def afresh(reading):
        shipped.forget()
        return shipped.judge(reading, 1.0)

    return afresh


@pytest.fixture(scope="module")
def scenes(data):
    places = ["unseen/Abhi211296", "unseen/SSStephenZhan", "unseen/wjstjdus96", "train/Penumbrage"]
    return [
        p
        for place in places
        for label in ("free", "blocked")
        for p in photos(data, place, label, 4)
    ]


def flips(before, after):
    return before.confidence >= 0.8 and (before.label == "free") != (after.label == "free")


def test_the_shipped_model_is_small():
    file = shipped_model() / "model.onnx"
    assert file.stat().st_size <= 6_000_000
    assert sum(math.prod(each.dims) for each in onnx.load(file).graph.initializer) <= 5_000_000


def test_every_encoding_gives_the_same_judgment(data, judged):
    for label in ("free", "blocked"):
        for scene in photos(data, "train/JimmyTan2000", label, 2):
            expected = judged(raw(scene))
            assert expected.label == label
            readings = [raw(scene, name, padding=4, big_endian=True) for name in RAW]
            for reading in [*readings, compressed(scene, "jpeg"), compressed(scene, "png")]:
                judgment = judged(reading)
                assert judgment.label == label, reading.encoding
                # A grey picture is another picture: the model also goes by colour.
                slack = 0.25 if reading.encoding.startswith("mono") else 0.15
                assert judgment.confidence == pytest.approx(expected.confidence, abs=slack)


@pytest.mark.parametrize("gains", [0.4, 0.7, 1.3, (1.25, 1.0, 0.7), (0.7, 1.0, 1.25)], ids=str)
def test_exposure_and_white_balance_flip_no_sure_judgment(scenes, judged, gains):
    for scene in scenes:
        changed = judged(raw((scene * np.array(gains)).clip(0, 255).astype(np.uint8)))
        assert changed.status is Status.OK
        assert not flips(judged(raw(scene)), changed)


def noisy(level, spread=4.0):
    return (level + RANDOM.normal(0, spread, (224, 224, 3))).clip(0, 255).astype(np.uint8)


SPOILT = {
    "black": ("dark", lambda scene: scene * 0),
    "night": ("dark", lambda scene: noisy(scene * 0.05)),
    "white": ("blown_out", lambda scene: scene * 0 + 255),
    "sun": ("blown_out", lambda scene: noisy(scene * 8.0 + 40)),
    "tape": ("covered", lambda _: noisy(120)),
    "finger": ("covered", lambda _: noisy(np.linspace(0.4, 1, 224)[:, None] * (200, 40, 30))),
    "tissue": ("covered", lambda scene: noisy(cv2.blur(scene, (151, 151)))),
}


@pytest.mark.parametrize("spoilt", SPOILT)
def test_a_picture_that_shows_nothing_is_named(scenes, judged, spoilt):
    label, spoil = SPOILT[spoilt]
    for scene in scenes[::3]:
        judgment = judged(raw(spoil(scene)))
        assert (judgment.status, judgment.label, judgment.sectors) == (Status.BROKEN, label, ())
        assert label.replace("_", " ") in judgment.reason


def test_a_plain_wall_that_grows_to_fill_the_view_is_no_cover(tmp_path):
    judge, wall = camera(colour_model(tmp_path)), np.full((48, 64, 3), (200, 30, 30), np.uint8)
    nearly = wall.copy()
    nearly[40:] = pattern()[40:]
    assert judge.judge(raw(wall), 0.0).label == "covered"
    for time, picture in enumerate([nearly, wall, wall], 1):
        judgment = judge.judge(raw(picture), time)
        assert (judgment.status, judgment.label, judgment.unchanged_for) == (
            Status.OK,
            "blocked",
            0,
        )
        assert {sector.finding for sector in judgment.sectors} == {Finding.OBSTACLE}
    assert judge.judge(raw(noisy(120)), 4.0).label == "covered"


def test_identical_frames_are_timed_until_one_differs(tmp_path):
    judge = camera(colour_model(tmp_path))
    frames = [BLUE, BLUE, BLUE, noisy(cv2.resize(BLUE, (224, 224))), BLUE, BLUE]
    unchanged = [judge.judge(raw(frame), time).unchanged_for for time, frame in enumerate(frames)]
    assert unchanged == [0, 1, 2, 0, 0, 1]


def page_of_text():
    page = np.full((240, 320, 3), 255, np.uint8)
    for line in range(20, 240, 22):
        cv2.putText(page, "the quick brown fox jumps over", (3, line), 0, 0.7, (0, 0, 0), 2)
    return page


@pytest.mark.parametrize(
    "strange",
    [page_of_text(), RANDOM.integers(0, 256, (224, 224, 3), np.uint8)],
    ids=["text", "noise"],
)
def test_an_unfamiliar_scene_is_never_surely_free(judged, strange):
    judgment = judged(raw(strange))
    assert "unlike its training" in judgment.reason
    free = [each for each in judgment.sectors if each.finding is Finding.FREE]
    assert all(0.5 <= each.confidence < 0.8 for each in (judgment, *free))


def test_a_camera_on_its_head_judges_as_an_upright_one(scenes, judged):
    turned = camera(mount=replace(MOUNT, roll=math.pi)).judge(raw(scenes[0][::-1, ::-1]), 1.0)
    assert turned == judged(raw(scenes[0]))


def test_a_camera_on_its_side_has_its_pictures_turned_upright(scenes, judged):
    # Rolled with its left side up, it sees the sky on the left of its picture.
    turned = camera(mount=replace(MOUNT, roll=math.pi / 2)).judge(raw(np.rot90(scenes[0])), 1.0)
    assert turned == judged(raw(scenes[0]))


def test_a_mount_without_height_is_worked_round_with_a_warning(tmp_path):
    judgment = camera(colour_model(tmp_path), mount=Mount()).judge(raw(BLUE), 1.0)
    assert judgment.label == "free"
    assert "no height" in judgment.warning


def test_a_jetbot_classifier_guards_the_whole_view(tmp_path):
    judge = camera(colour_model(tmp_path))
    blocked, free = judge.judge(raw(RED), 1.0), judge.judge(raw(BLUE), 2.0)
    assert (blocked.label, blocked.sense, blocked.x) == ("blocked", Sense.VISION, 0.15)
    assert {(s.finding, s.distance) for s in blocked.sectors} == {(Finding.OBSTACLE, 0.05)}
    assert {(s.finding, s.distance) for s in free.sectors} == {(Finding.FREE, 0.5)}


def test_other_labels_need_hazards_off_and_then_no_mount(tmp_path):
    manifest = {**JETBOT, "labels": ["empty", "full"], "thresholds": {"full": 0.9}}
    folder = colour_model(tmp_path, manifest)
    with pytest.raises(InputError, match="needs `hazards: false`"):
        camera(folder)
    judge = camera(folder, hazards=False, mount=None)
    sure, unsure = judge.take(1.0, raw(BLUE)), judge.take(2.0, raw(pattern((128, 128, 128))))
    assert (sure.label, sure.sense, sure.sectors) == ("full", Sense.LABEL, ())
    assert (unsure.label, unsure.status) == ("unsure", Status.CANNOT_TELL)


@pytest.mark.parametrize(("rate", "judged_a_second"), [(10, 10), (15, 15), (30, 15), (100, 15)])
def test_max_rate_thins_a_fast_camera_and_spares_one_with_jitter(tmp_path, rate, judged_a_second):
    judge, seen = camera(colour_model(tmp_path)), []
    judge.judge = lambda _, captured: seen.append(captured)
    for number in range(10 * rate):
        judge.take(1 + (number + RANDOM.uniform(-0.2, 0.2)) / rate, raw(BLUE))
    assert len(seen) == pytest.approx(10 * judged_a_second, abs=1)
    judge.take(0.5, raw(BLUE))
    assert seen[-1] == 0.5, "a rewound clock must not silence it"


def test_a_max_rate_that_would_always_be_stale_is_refused():
    with pytest.raises(InputError, match=r"timeout must be above 0\.5 s"):
        camera(max_rate=2)


def test_a_bad_image_breaks_the_sensor_until_a_good_one(tmp_path):
    judge = camera(colour_model(tmp_path))
    broken = judge.take(1.0, replace(raw(BLUE), encoding="h264"))
    assert (broken.status, "'h264' is unknown" in broken.reason) == (Status.BROKEN, True)
    assert judge.take(1.1, raw(BLUE)).status is Status.OK


def test_memory_does_not_grow_over_200_swaps():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    judge, sizes = camera(), []
    for _ in range(200):
        judge.model = judge.load(judge.settings)
        sizes.append(resident())
    # The allocator settles during the first swaps. One model left behind would be 4 MB.
    assert min(sizes[-20:]) - max(sizes[:60]) < 4_000_000
