"""The camera's real node, with the real arbiter behind it."""

import itertools
import os
from array import array

import cv2
import pytest
import yaml
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image
from support.floors import picture_of
from support.graph import Graph
from support.pictures import JETBOT, colour_model, compressed, live, pattern, photos, raw

from system1_agent import msg
from system1_agent.cli.main import main
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.learning.holdout import balanced_accuracy
from system1_agent.nodes.judges.raw_frames import STEADY_FOR
from system1_agent.recording.floor_store import FloorStore
from system1_agent.vocabulary import seconds

MOUNT = {"x": 0.15, "z": 0.12, "pitch": 0.25}
PLACES = ["Abhi211296", "SSStephenZhan", "wjstjdus96"]


def robot(**camera):
    return {
        "sensors": {
            "eye": {
                "type": "camera",
                "topic": "image",
                "mount": MOUNT,
                "allow_code": True,
                **camera,
            }
        }
    }


def message_of(reading):
    data = array("B", reading.data)
    if reading.compressed:
        return CompressedImage(format=reading.encoding, data=data)
    sizes = {"width": reading.width, "height": reading.height, "step": reading.step}
    return Image(encoding=reading.encoding, data=data, **sizes)


def stream(graph, colour, topic="image", encode=raw, qos=qos_profile_sensor_data):
    frames = live(pattern(colour))
    graph.stream(topic, lambda: graph.stamped(message_of(encode(next(frames)))), 15, qos)


def test_real_frames_of_unseen_places_are_judged_as_they_are_offline(data):
    offline = camera_judge()
    with Graph(robot(max_rate=120)) as graph:
        heard, scores = graph.record(msg.Judgment, "system1/judgments"), []

        def through_the_node(reading):
            since = graph.node.get_clock().now().nanoseconds / 1e9
            message = message_of(reading)
            graph.stream("image", lambda: graph.stamped(message), 25)
            # A frame is heard both ways, and a pause between its two copies is reported.
            return graph.next(
                heard, lambda j: seconds(j.captured) > since and "stamps repeat" not in j.reason
            )

        for place in PLACES:
            truth, said = [], []
            for label in ("free", "blocked"):
                for photo in photos(data, f"unseen/{place}", label, 8):
                    reading = raw(cv2.resize(photo, (640, 480)), "bgr8")
                    judgment, expected = through_the_node(reading), offline.judge(reading, 0.0)
                    assert (judgment.label, judgment.reason) == (expected.label, expected.reason)
                    truth.append(label == "free")
                    said.append(judgment.label == "free")
            scores.append(balanced_accuracy(truth, said))
        subscribers = graph.node.get_subscriptions_info_by_topic(f"{graph.namespace}/image")
    assert sum(scores) / len(scores) > 0.7
    assert {each.qos_profile.reliability.name for each in subscribers} == {
        "BEST_EFFORT",
        "RELIABLE",
    }


def test_raw_frames_still_arrive_when_their_reliable_reader_is_no_longer_served(tmp_path):
    with Graph(robot(model=str(colour_model(tmp_path / "model")), timeout=1.0)) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        stream(graph, (20, 20, 250), qos=5)
        began = seconds(graph.next(heard).captured)
        graph.next(heard, lambda judgment: seconds(judgment.captured) > began + 2 * STEADY_FOR)
        graph.stream("image", None)
        frames = live(pattern((250, 20, 20)))
        other = graph.node.create_publisher(Image, "image", qos_profile_sensor_data)
        graph.node.create_timer(
            1 / 15, lambda: other.publish(graph.stamped(message_of(raw(next(frames)))))
        )
        assert graph.next(heard, lambda judgment: judgment.label == "blocked").status == 0


def test_a_resting_robot_judges_fewer_frames_than_it_gets(tmp_path):
    with Graph(robot(model=str(colour_model(tmp_path / "model")), timeout=2.0)) as graph:
        heard = graph.record(msg.Judgment, "system1/judgments")
        stream(graph, (20, 20, 250))

        def gaps():
            times = [seconds(judgment.captured) for judgment in heard[-4:]]
            return [later - earlier for earlier, later in itertools.pairwise(times)] or [0.0]

        graph.wait(lambda: len(heard) > 4 and min(gaps()) > 1.0, "a resting rate")
        graph.drive(0.1)
        graph.wait(lambda: max(gaps()) < 0.5, "the full rate")
        assert graph.sends(0.1)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
def driving(models):
    camera = {"topic": "image/compressed", "model": str(colour_model(models / "first"))}
    with Graph(robot(**camera, provider="tensorrt", timeout=1.0)) as graph:
        graph.judgments = graph.record(msg.Judgment, "system1/judgments")
        yield graph


@pytest.fixture
def graph(driving, models):
    assert swap(driving, models / "first").successful
    stream(driving, (20, 20, 250), "image/compressed", compressed)
    driving.drive(0.1)
    driving.sends(0.1)
    return driving


def swap(graph, folder):
    return graph.set("sensors.eye.model", str(folder), node="camera_judge")


def with_function(folder, source, **manifest):
    colour_model(folder, {**JETBOT, "preprocess": "mine.py:prepare", **manifest})
    (folder / "mine.py").write_text(source)
    return folder


def test_a_jetbot_classifier_stops_the_robot_and_lets_it_go_again(graph):
    stream(graph, (250, 20, 20), "image/compressed", compressed)
    graph.sends(0.0)
    stream(graph, (20, 20, 250), "image/compressed", compressed)
    graph.sends(0.1)


def test_a_missing_provider_is_a_warning_in_the_diagnostics(graph):
    graph.diagnosis("eye", "tensorrt is not available")


def test_a_truncated_frame_stops_the_robot_and_is_named(graph):
    cut = CompressedImage(format="jpeg", data=array("B", compressed(pattern()).data[:-99]))
    graph.stream("image/compressed", lambda: graph.stamped(cut), 15, qos_profile_sensor_data)
    graph.sends(0.0)
    graph.diagnosis("eye", "JPEG is truncated")


def test_a_frozen_picture_stops_the_moving_robot(graph):
    same = message_of(compressed(pattern((20, 20, 250))))
    graph.stream("image/compressed", lambda: graph.stamped(same), 15, qos_profile_sensor_data)
    graph.diagnosis("eye", "frozen")


def test_a_model_that_fails_is_refused_and_the_old_one_kept(graph, models):
    result = swap(graph, colour_model(models / "bad", {**JETBOT, "labels": ["a", "b", "c"]}))
    assert not result.successful
    assert "2 scores for 3 labels" in result.reason
    assert graph.get("sensors.eye.model", node="camera_judge") == str(models / "first")
    assert graph.next(graph.judgments).label == "free"


def test_hung_inference_stops_the_robot_until_it_returns(graph, models):
    hang = models / "hang"
    source = f"""import os, time
def prepare(picture):
    while os.path.exists({str(hang)!r}):
        time.sleep(0.01)
    return picture"""
    assert swap(graph, with_function(models / "hanging", source)).successful
    hang.touch()
    graph.sends(0.0)
    hang.unlink()
    graph.sends(0.1)


def test_frames_are_judged_while_a_new_model_loads(graph, models):
    loading, finish = models / "loading", models / "finish"
    source = f"""import os, pathlib, time
pathlib.Path({str(loading)!r}).touch()
while not os.path.exists({str(finish)!r}):
    time.sleep(0.01)
def prepare(picture):
    return picture"""
    folder = with_function(models / "slow", source, labels=["free", "blocked"])
    meanwhile = []

    def finish_after_five(judgment):
        if loading.exists() and not finish.exists():
            meanwhile.append(judgment.label)
        if len(meanwhile) == 5:
            finish.touch()

    graph.node.create_subscription(msg.Judgment, "system1/judgments", finish_after_five, 10)
    assert swap(graph, os.path.relpath(folder, graph.folder)).successful
    assert meanwhile == ["free"] * 5
    graph.next(graph.judgments, lambda judgment: judgment.label == "blocked")
    graph.sends(0.0)


def test_floors_are_learnt_while_it_drives_and_forgotten_on_the_command_line(tmp_path):
    # Its boards differ too little for any spot to have changed, whichever frames are compared.
    lens, floor = camera_judge().settings, {-9: (100, 75, 45)}
    frames = (picture_of(floor, lens, x) for x in itertools.count(0, 0.1))
    with Graph({**robot(), "mode": "observe", "storage": {"directory": str(tmp_path)}}) as graph:
        store = FloorStore(tmp_path / graph.namespace.strip("/"), "eye")
        graph.stream("image", lambda: graph.stamped(message_of(raw(next(frames)))), 15)
        graph.drive(0.4)
        heard = graph.record(msg.Judgment, "system1/judgments")
        graph.next(heard, lambda _: store.files())
        graph.drive(0.0)
        graph.sends(0.0)
        first = next(iter(store.files()))
        config = tmp_path / "robot.yaml"
        config.write_text(yaml.safe_dump({**robot(), "storage": {"directory": str(tmp_path)}}))
        words = ["floors", "forget", "--all", "--config", str(config)]
        assert main([*words, "--namespace", graph.namespace]) == 0
    assert not first.exists()  # not even by the last save, as the node ends
