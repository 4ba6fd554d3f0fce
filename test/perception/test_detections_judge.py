import math

import pytest

from system1_agent.agent import Agent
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
