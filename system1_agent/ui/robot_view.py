"""The robot's state as the page shows it. Most of it is fetched only while a page asks."""

from __future__ import annotations

import asyncio
import base64
import math
import time
from collections import deque
from typing import Any

from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from system1_agent import msg
from system1_agent.srv import Frame, Memories

from ..deliberation.text import printable
from ..nodes.base.agent_node import AgentNode, best_effort
from ..nodes.base.coroutines import Coroutines
from ..nodes.base.frame_messages import frame_from_response
from ..nodes.base.planner_frames import FRAME_SERVICE
from ..nodes.base.polled_topic import PolledTopic
from ..nodes.clients.remote import Remote
from ..perception.camera.settings import CameraSettings
from ..ros_data.conversion import decision_from_message, odometry_from_message
from ..vocabulary import Action, Decision, Mode
from .health import Health

LIVE = 1.0  # s within which the arbiter must have spoken
UNWATCHED = 3.0  # s
PATIENCE = 0.4  # s for a service; the page would rather go without than be late
MOST_DECISIONS, MOST_POINTS = 100, 400

Json = dict[str, Any]


class RobotView:
    def __init__(self, node: AgentNode, coroutines: Coroutines, remote: Remote) -> None:
        self._node, self._coroutines, self._remote = node, coroutines, remote
        self._decisions = PolledTopic(node, msg.Decision, "system1/decision", MOST_DECISIONS)
        self._health = Health(node)
        self._odometry = PolledTopic(node, Odometry, "odom")
        self._status, self._holding, self._landmark = (
            node.create_client(Trigger, f"system1/{name}")
            for name in ("status", "holding", "landmark")
        )
        self._frames = node.create_client(Frame, FRAME_SERVICE)
        self._memories = node.create_client(Memories, "system1/memories")
        self._unread: deque[Decision] = deque(maxlen=MOST_DECISIONS)
        self._notes: list[str] = []
        self._way_out = ""  # the command that ends what holds the robot
        self._was_shown = False  # what holds it, in a question with a picture
        self._markers: tuple[float, Any] = (0.0, None)
        self._marker_topic: Any = None
        self._watched_at = 0.0
        self._question_pictures: dict[str, Json | None] = {}

    def new_decisions(self) -> list[Decision]:
        self._decision()
        self._health.follow_battery()
        if time.monotonic() - self._watched_at > UNWATCHED and self._marker_topic:
            self._coroutines.on_executor(self._hear_markers, False)
            self._was_shown = False
        return [self._unread.popleft() for _ in range(len(self._unread))]

    def drives_itself(self) -> bool:
        """Or may go on doing so when a stop ends."""
        decision = self._decision()
        if not decision or decision.mode not in (Mode.AUTO, Mode.GUARD):
            return False
        is_stopped = decision.action is Action.STOP and decision.mode is Mode.AUTO
        return bool(decision.manoeuvre) or is_stopped

    def pose(self) -> tuple[float, float, float] | None:
        if not (message := self._odometry.newest(LIVE)):
            return None
        pose = odometry_from_message(message, 0.0).pose
        return (pose.x, pose.y, pose.yaw) if math.isfinite(pose.x + pose.y + pose.yaw) else None

    async def state(self) -> Json:
        self._watched_at = time.monotonic()
        if not self._marker_topic:
            self._coroutines.on_executor(self._hear_markers, True)
        settings, name = self._node.settings, self._node.get_namespace().strip("/")
        status, holding, picture, questions = await asyncio.gather(
            self._call(self._status, Trigger.Request()),
            self._call(self._holding, Trigger.Request()),
            self.picture(),
            self._questions(),
        )
        if not (decision := self._decision()):
            return {"lost": "The arbiter is silent. This page keeps listening."}
        if status and holding:  # or the last stay, so that no button flickers
            self._way_out, held, advice = holding.message.split("\n")
            if decision.reason not in held or not advice:  # which the page shows anyway
                advice = f"{held} {advice}".strip()
            self._notes = [advice] if held else status.message.splitlines()[1:]
        return {
            "name": name,
            "has_camera": any(isinstance(s, CameraSettings) for s in settings.sensors.values()),
            "mode": decision.mode,
            "action": decision.action,
            "is_pretend": decision.sent != decision.allowed,
            "rule": decision.rule,
            "reason": decision.reason,
            "manoeuvre": decision.manoeuvre.replace("_", " "),
            "driver": self._driver(decision),
            "speed": round(decision.sent.speed, 2),
            "notes": self._notes,
            "remedies": self._remedies(decision),
            "pose": self.pose(),
            "picture": picture,
            "above": self._from_above(),
            "questions": questions,
            **self._health.state(decision),
        }

    async def picture(self, camera: str = "") -> Json | None:
        response = await self._call(self._frames, Frame.Request(sensor=camera, small=True))
        if not (frame := frame_from_response(response)):
            return None
        marks = [mark._asdict() for mark in frame.marks]
        return {"jpeg": base64.b64encode(frame.jpeg).decode(), "marks": marks}

    async def landmark(self) -> str:
        response = await self._call(self._landmark, Trigger.Request(), patience=2.0)
        return str(response.message) if response else ""

    async def memories(self, kind: str = "", forget: str = "") -> Json:
        request = Memories.Request(forget=[msg.Memory(kind=kind, id=forget)] * bool(kind))
        if not (response := await self._call(self._memories, request, patience=8.0)):
            return {"items": None, "fault": "The escalation server does not answer."}
        items = [
            {"kind": m.kind, "id": m.id, "text": printable(m.text, 600)} for m in response.memories
        ]
        return {"items": items, "fault": response.fault}

    def _remedies(self, decision: Decision) -> list[str]:
        """If a question has shown the spot and the robot is still held, the answer was no. Then
        no button may release it."""
        releases = self._way_out in ("release", "no drop")
        self._was_shown = bool(self._question_pictures) or (self._was_shown and releases)
        offered = [] if releases and self._was_shown else [self._way_out]
        return list(filter(None, [*offered, "reset" if decision.latches else ""]))

    def _driver(self, decision: Decision) -> str:
        """Of those that are no page. In assist mode the robot only steers for its driver."""
        if decision.agent:
            return f"an agent, which asked for: {printable(decision.agent, 200)}"
        if decision.manoeuvre and decision.mode is not Mode.ASSIST:
            return "the robot itself"
        if decision.wanted.is_zero:
            return ""
        found = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name("cmd_vel_in"))
        return " or ".join(sorted({each.node_name for each in found} - {self._node.get_name()}))

    def _decision(self) -> Decision | None:
        self._unread += map(decision_from_message, self._decisions.take())
        message = self._decisions.newest(LIVE)
        return decision_from_message(message) if message else None

    async def _call(self, client: Any, request: Any, patience: float = PATIENCE) -> Any:
        if not client.service_is_ready():
            return None
        return await self._coroutines.call(client, request, patience)

    async def _questions(self) -> list[Json]:
        questions = self._remote.questions if self._remote.takes_commands else []
        pictures = self._question_pictures
        self._question_pictures = {
            q.id: pictures.get(q.id) or await self.picture(q.camera) for q in questions if q.camera
        }
        return [
            {
                "id": q.id,
                "text": q.text,
                "answers": list(q.answers),
                "picture": self._question_pictures.get(q.id),
            }
            for q in questions
        ]

    def _from_above(self) -> Json:
        heard, message = self._markers
        return {
            marker.ns: [
                (round(p.x, 3), round(p.y, 3))
                for p in marker.points[:: len(marker.points) // MOST_POINTS + 1]
            ]
            for marker in (message.markers if time.monotonic() - heard < LIVE else ())
        }

    def _hear_markers(self, is_wanted: bool) -> None:
        """The arbiter makes them only while somebody subscribes."""

        def take(message: MarkerArray) -> None:
            self._markers = time.monotonic(), message

        if is_wanted and not self._marker_topic:
            self._marker_topic = self._node.create_subscription(
                MarkerArray, "system1/markers", take, best_effort(1)
            )
        elif self._marker_topic and not is_wanted:
            self._node.destroy_subscription(self._marker_topic)
            self._marker_topic = None
