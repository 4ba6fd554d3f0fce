"""Keeps each camera's last frames, and hands one out on request with what was judged in it."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from system1_agent.srv import Frame

from ...perception.camera.images import SMALL_SIDE, Picture
from ...perception.camera.judge import CameraJudge
from ...perception.camera.marks import LONGEST_SIDE, marked_frame
from ...perception.camera.view import View
from ...vocabulary import Judgment, seconds
from ..base.agent_node import AgentNode
from ..base.frame_messages import fill_response
from ..base.planner_frames import FRAME_SERVICE

KEPT = 5  # a case arrives within milliseconds of its frame
FRESH = 1.0  # s


class _Judged(NamedTuple):
    time: float
    judgment: Judgment
    picture: Picture
    view: View


class JudgedFrames:
    def __init__(self, node: AgentNode) -> None:
        self._node = node
        self._frames: dict[str, deque[_Judged]] = {}
        node.create_service(Frame, FRAME_SERVICE, self._serve)

    def take(self, now: float, judge: object, judgment: Judgment) -> None:
        looked_at = judge.looked_at if isinstance(judge, CameraJudge) else None
        if looked_at and looked_at[0] == judgment.captured:
            kept = self._frames.setdefault(judgment.sensor, deque(maxlen=KEPT))
            kept.append(_Judged(now, judgment, *looked_at[1:]))

    def _serve(self, request: Any, response: Any) -> Any:
        at = seconds(request.at) or self._node.now()
        first = next((name for name in self._node.settings.sensors if name in self._frames), "")
        kept = self._frames.get(request.sensor or first, ())
        if judged := next((each for each in reversed(kept) if 0 <= at - each.time < FRESH), None):
            longest = SMALL_SIDE if request.small else LONGEST_SIDE
            fill_response(
                response,
                marked_frame(judged.picture, judged.judgment.sectors, judged.view, longest),
            )
        return response
