"""The robot's state as the page shows it. Most of it is fetched only while a page asks."""

from __future__ import annotations

import asyncio
import base64
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from system1_agent import msg
from system1_agent.srv import Frame, Memories

from ..deliberation.text import printable
from ..nodes.base.agent_node import AgentNode, best_effort
from ..nodes.base.coroutines import Coroutines
from ..nodes.base.frame_messages import frame_from_response
from ..nodes.base.message_types import battery_source
from ..nodes.base.planner_frames import FRAME_SERVICE
from ..nodes.base.polled_topic import PolledTopic
from ..nodes.clients.remote import Remote
from ..ros_data.conversion import battery_from_message, decision_from_message
from ..vocabulary import Action, Decision, Mode

LIVE = 1.0  # s within which the arbiter must have spoken
DIAGNOSIS_LASTS, BATTERY_LASTS, UNWATCHED = 3.0, 120.0, 3.0  # s
PATIENCE = 0.4  # s for a service; the page would rather go without than be late
MOST_DECISIONS, MOST_POINTS = 100, 400

Json = dict[str, Any]


class RobotView:
    def __init__(self, node: AgentNode, coroutines: Coroutines, remote: Remote) -> None:
        self._node, self._coroutines, self._remote = node, coroutines, remote
        self._decisions = PolledTopic(node, msg.Decision, "system1/decision", MOST_DECISIONS)
        self._diagnostics = PolledTopic(node, DiagnosticArray, "/diagnostics", 40)
        self._battery = PolledTopic(node, *battery_source(node.settings))
        self._odometry = PolledTopic(node, Odometry, "odom")
        self._status = node.create_client(Trigger, "system1/status")
        self._frames = node.create_client(Frame, FRAME_SERVICE)
        self._memories = node.create_client(Memories, "system1/memories")
        self._unread: list[Decision] = []
        self._health: dict[str, tuple[float, Json]] = {}
        self._markers: tuple[float, Any] = (0.0, None)
        self._marker_topic: Any = None
        self._watched_at = 0.0
        self._question_pictures: dict[str, Json | None] = {}

    def new_decisions(self) -> list[Decision]:
        self._decision()
        if time.monotonic() - self._watched_at > UNWATCHED and self._marker_topic:
            self._coroutines.on_executor(self._hear_markers, False)
        unread, self._unread = self._unread, []
        return unread

    def drives_itself(self) -> bool:
        """Or may go on doing so when a stop ends."""
        decision = self._decision()
        if not decision or decision.mode is not Mode.AUTO:
            return False
        return bool(decision.manoeuvre) or decision.action is Action.STOP

    def position(self) -> complex | None:
        at = (message := self._odometry.newest(LIVE)) and message.pose.pose.position
        return complex(at.x, at.y) if at else None

    async def state(self) -> Json:
        self._watched_at = time.monotonic()
        if not self._marker_topic:
            self._coroutines.on_executor(self._hear_markers, True)
        name = self._node.get_namespace().strip("/") or "robot"
        status, picture = await asyncio.gather(
            self._call(self._status, Trigger.Request()), self.picture()
        )
        if not (decision := self._decision()):
            return {"name": name, "live": False}
        return {
            "name": name,
            "live": True,
            "mode": decision.mode,
            "action": decision.action,
            "is_pretend": decision.sent != decision.allowed,
            "rule": decision.rule,
            "reason": decision.reason,
            "manoeuvre": decision.manoeuvre.replace("_", " "),
            "speed": round(decision.sent.speed, 2),
            "latched": bool(decision.latches),
            "notes": status.message.splitlines()[1:] if status else [],
            "battery": self._battery_level(),
            "health": self._diagnoses(),
            "picture": picture,
            "above": self._from_above(),
            "questions": await self._questions(),
        }

    async def picture(self, camera: str = "") -> Json | None:
        response = await self._call(self._frames, Frame.Request(sensor=camera, small=True))
        if not (frame := frame_from_response(response)):
            return None
        marks = [mark._asdict() for mark in frame.marks]
        return {"jpeg": base64.b64encode(frame.jpeg).decode(), "marks": marks}

    async def memories(self, kind: str = "", forget: str = "") -> Json:
        request = Memories.Request(forget=[msg.Memory(kind=kind, id=forget)] * bool(kind))
        if not (response := await self._call(self._memories, request, patience=8.0)):
            return {"items": [], "fault": "The escalation server does not answer."}
        items = [
            {"kind": m.kind, "id": m.id, "text": printable(m.text, 600)} for m in response.memories
        ]
        return {"items": items, "fault": response.fault}

    def _decision(self) -> Decision | None:
        self._unread = [*self._unread, *map(decision_from_message, self._decisions.take())][
            -MOST_DECISIONS:
        ]
        message = self._decisions.newest(LIVE)
        return decision_from_message(message) if message else None

    async def _call(self, client: Any, request: Any, patience: float = PATIENCE) -> Any:
        return (
            await self._coroutines.call(client, request, patience)
            if client.service_is_ready()
            else None
        )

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

    def _battery_level(self) -> Json | None:
        message = self._battery.newest(BATTERY_LASTS)
        battery = message and battery_from_message(message, self._node.settings.battery.volts)
        return (
            {"level": battery.level, "charging": battery.charging}
            if battery and battery.level
            else None
        )

    def _diagnoses(self) -> list[Json]:
        """Every sensor, and whatever else has a fault."""
        ours, now = (
            f"{self._node.get_namespace().rstrip('/')}/system1: ".lstrip("/"),
            time.monotonic(),
        )
        for status in (each for report in self._diagnostics.take() for each in report.status):
            if status.name.startswith(ours) and status.hardware_id != "arbiter":
                is_sensor = any(value.key == "topic" for value in status.values)
                found = {
                    "name": status.hardware_id,
                    "level": ord(status.level),
                    "message": status.message,
                }
                self._health[status.hardware_id] = now, found if is_sensor or found["level"] else {}
        self._health = {
            n: each for n, each in self._health.items() if now - each[0] < DIAGNOSIS_LASTS
        }
        return [found for _, found in self._health.values() if found]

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
