import math
from types import SimpleNamespace as Message

import pytest

from system1_agent.agent import Agent
from system1_agent.perception.detections import detections_reading
from system1_agent.settings import Settings
from system1_agent.vocabulary import Detection, DetectionsReading


@pytest.mark.parametrize("width", [math.nan, math.inf, -1.0])
@pytest.mark.parametrize("ahead", [0.0, 1.0])
def test_a_detection_with_a_senseless_size_is_still_placed(width, ahead):
    detector = {"type": "detections", "topic": "found", "mount": {}}
    person = Detection("person", 0.9, position=(ahead, 0.0, 0.0), width=width)
    agent = Agent(Settings.from_dict({"sensors": {"detector": detector}}))
    (judgment,) = agent.step(1.0, [DetectionsReading("detector", 1.0, [person])]).judgments
    assert judgment.sectors and all(each.distance <= ahead for each in judgment.sectors)


@pytest.mark.parametrize(("size", "y"), [((80, 200, 0.01), -0.4), ((0.5, 1.7, 0.3), 0.4)])
def test_the_y_of_an_oak_d_points_up(size, y):
    place = Message(position=Message(x=0.0, y=0.4, z=2.0))
    result = Message(hypothesis=Message(class_id="15", score=0.9), pose=Message(pose=place))
    box = Message(
        center=Message(x=9, y=9, z=0), size=Message(**dict(zip("xyz", size, strict=True)))
    )
    header = Message(stamp=Message(sec=1, nanosec=0), frame_id="rgb_optical_frame")
    message = Message(header=header, detections=[Message(bbox=box, results=[result])])
    assert detections_reading("oak", message).detections[0].position == (0.0, y, 2.0)
