"""The evidence for others to see: point clouds for Nav2's costmap, and markers for RViz."""

from __future__ import annotations

import cmath
import math
from array import array
from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ...arbitration.arbiter import Arbiter
from ...arbitration.costmap import CostmapMarks
from ...arbitration.world.geometry import FixedPose, Points, joined
from ...arbitration.world.hazards import Hazard
from ...vocabulary import Action, Velocity
from ..base.agent_node import AgentNode

PERIOD = 0.2
HEIGHT = 0.1  # m; a costmap ignores points on the floor, and a drop must count too
_RED, _AMBER, _GREEN = (0.9, 0.1, 0.1), (1.0, 0.7, 0.0), (0.1, 0.8, 0.2)
_PURPLE, _GREY, _BLUE = (0.6, 0.2, 0.9), (0.7, 0.7, 0.7), (0.2, 0.4, 0.9)
# Rays to these wipe a costmap layer, which then holds only the hazards that are marked again.
_RING = np.array([cmath.rect(3.0, math.radians(half / 2)) for half in range(720)])
_ACTION_COLOURS = {Action.GO: _GREEN, Action.SLOW: _AMBER, Action.STOP: _RED, Action.IDLE: _GREY}


class Visualization:
    """Each is made only while somebody subscribes."""

    def __init__(self, node: AgentNode, arbiter: Arbiter) -> None:
        self._node, self._arbiter = node, arbiter
        self._cloud = node.create_publisher(PointCloud2, "system1/hazards", 1)
        self._marks = CostmapMarks()
        self._costmap = node.create_publisher(PointCloud2, "system1/costmap_marks", 1)
        self._clearing = node.create_publisher(PointCloud2, "system1/clearing", 1)
        self._markers = node.create_publisher(MarkerArray, "system1/markers", 1)
        node.every(PERIOD, self._publish)

    def _publish(self) -> None:
        publishers = self._cloud, self._costmap, self._clearing, self._markers
        if not any(each.get_subscription_count() for each in publishers):
            return
        stamp = self._node.get_clock().now().to_msg()
        header = Header(stamp=stamp, frame_id=self._arbiter.settings.robot.base_frame)
        if self._cloud.get_subscription_count():
            self._cloud.publish(_cloud(header, self._hazards()))
        if self._costmap.get_subscription_count():
            self._costmap.publish(_cloud(header, self._marks.update(self._arbiter.evidence)))
        if self._clearing.get_subscription_count():
            self._clearing.publish(_cloud(header, _RING))
        if self._markers.get_subscription_count():
            self._markers.publish(
                MarkerArray(
                    markers=[*self._evidence(header), self._motion(header), *self._envelope(header)]
                )
            )

    def _hazards(self) -> Points:
        evidence, sure = self._arbiter.evidence, self._arbiter.settings.confidence.sure
        found = joined([h.points for h in evidence.hazard_map.hazards if h.confidence >= sure])
        return evidence.tracker.pose.to_robot(found)

    def _evidence(self, header: Header) -> Iterable[Marker]:
        evidence, sure = self._arbiter.evidence, self._arbiter.settings.confidence.sure

        def kind(hazard: Hazard) -> str:
            if hazard.confidence < sure:
                return "doubts"
            if hazard.remembered:
                return "remembered"
            return "drops" if hazard.may_be_drop else "obstacles"

        colours = {"obstacles": _RED, "drops": _PURPLE, "doubts": _AMBER, "remembered": _GREY}
        for name, colour in colours.items():
            points = joined([h.points for h in evidence.hazard_map.hazards if kind(h) == name])
            yield _marker(
                header, name, Marker.POINTS, colour, evidence.tracker.pose.to_robot(points)
            )
        outline = joined([each.outline for each in evidence.zones.placements[-1:]])
        outline = evidence.tracker.pose.to_robot(outline)
        yield _marker(header, "zones", Marker.POINTS, _BLUE, outline)

    def _motion(self, header: Header) -> Marker:
        """Where each moving thing will be in the next second."""
        evidence = self._arbiter.evidence
        things = evidence.hazard_map.moving.found
        ahead = joined([t.points.mean() + t.velocity * np.linspace(0, 1, 11) for t in things])
        return _marker(
            header, "moving", Marker.POINTS, _AMBER, evidence.tracker.pose.to_robot(ahead)
        )

    def _envelope(self, header: Header) -> Iterable[Marker]:
        """The body now, and where it would come to rest if it braked now."""
        decision, envelope = self._arbiter.decision, self._arbiter.evidence.envelope
        colour = _ACTION_COLOURS[decision.action]
        outline = envelope.footprint.rim(np.linspace(0, math.tau, 73))
        path = _braking_path(decision.allowed, envelope.delay, envelope.robot.braking)
        yield _marker(header, "footprint", Marker.LINE_STRIP, _GREY, outline)
        yield _marker(header, "envelope", Marker.LINE_STRIP, colour, path[-1].to_fixed(outline))
        yield _marker(header, "path", Marker.LINE_STRIP, colour, [at.position for at in path])
        text = _marker(header, "decision", Marker.TEXT_VIEW_FACING, colour, [])
        text.action, text.text = Marker.ADD, str(decision)
        text.scale.z, text.pose.position.z = 0.06, 0.4
        yield text


def _braking_path(velocity: Velocity, delay: float, braking: float) -> list[FixedPose]:
    path = [FixedPose()]
    for _ in range(10):
        path.append(path[-1].after(velocity, (delay + velocity.speed / (2 * braking)) / 10))
    return path


def _marker(
    header: Header, name: str, shape: int, colour: tuple[float, ...], points: Iterable[complex]
) -> Marker:
    marker = Marker(header=header, ns=name, type=shape, frame_locked=True)
    marker.points = [Point(x=float(p.real), y=float(p.imag), z=0.02) for p in points]
    marker.action = Marker.ADD if marker.points else Marker.DELETE
    marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    if shape == Marker.POINTS:
        marker.scale.x = marker.scale.y = 0.025
    elif shape == Marker.LINE_STRIP:
        marker.scale.x = 0.008
    marker.lifetime.sec = 1
    return marker


def _cloud(header: Header, points: Points) -> PointCloud2:
    rows = np.column_stack([points.real, points.imag, np.full(len(points), HEIGHT)])
    return PointCloud2(
        header=header,
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate("xyz")
        ],
        point_step=12,
        row_step=12 * len(points),
        data=array("B", rows.astype("<f4").tobytes()),
        is_dense=True,
    )
