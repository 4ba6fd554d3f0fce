"""The real node for depth images and clouds, with the real arbiter behind it."""

import itertools

import pytest
from support.graph import Graph
from support.solids import Box, Depth, floor_to, stairs

from system1_agent.nodes.base.message_types import message_type
from system1_agent.sim.ros.messages import reading_to_message

DETECTIONS = "vision_msgs/msg/Detection2DArray"


@pytest.mark.parametrize(
    ("kind", "boxes", "rule"),
    [
        ("depth", stairs(0.2), "drop"),
        ("cloud", [floor_to(), Box((0.24, 1), z=(0.15, 0.2))], "obstacle"),
    ],
)
def test_it_stops_the_robot(kind, boxes, rule):
    camera, seeds = Depth(kind=kind, x=0.05, pitch=0.3), itertools.count()

    def message():
        reading = camera.reading("eye", 0.0, camera.depths(seed=next(seeds)))
        return graph.stamped(reading_to_message(reading))

    with Graph({"sensors": {"eye": camera.settings("eye")}}) as graph:
        graph.stream("eye", message, 10)
        graph.drive(0.04)
        graph.decides("go")
        camera.boxes = boxes
        assert graph.decides("stop", rule).sensor == "eye"


@pytest.mark.skipif(message_type(DETECTIONS), reason="needs a machine without vision_msgs")
def test_a_missing_message_package_is_named():
    detector = {"type": "detections", "topic": "seen", "mount": {"z": 0.2}}
    with pytest.raises(AssertionError, match="needs the ROS package vision_msgs"):
        Graph({"sensors": {"yolo": detector}}).__enter__()
