"""A judged frame as the answer of a service, and back."""

from __future__ import annotations

from array import array
from typing import Any

from system1_agent import msg

from ...ros_data.conversion import FINDINGS
from ...vocabulary import Mark, MarkedFrame


def fill_response(response: Any, frame: MarkedFrame) -> None:
    response.jpeg = array("B", frame.jpeg)
    response.marks = [
        msg.Mark(**{**mark._asdict(), "finding": FINDINGS.index(mark.finding)})
        for mark in frame.marks
    ]


def frame_from_response(response: Any) -> MarkedFrame | None:
    if not (response and response.jpeg):
        return None
    marks = (
        Mark(FINDINGS[m.finding], m.confidence, m.left, m.right, m.row, m.on_path)
        for m in response.marks
        if m.finding < len(FINDINGS)
    )
    return MarkedFrame(bytes(response.jpeg), tuple(marks))
