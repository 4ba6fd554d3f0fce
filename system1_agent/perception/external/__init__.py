"""A judge in a user's own node, which publishes its judgments itself."""

from __future__ import annotations

from ..sensor_type import SensorType
from .settings import ExternalSettings


class ExternalType(SensorType):
    settings = ExternalSettings
    node = ""

    def make_judge(self, name: str, settings: ExternalSettings) -> None:
        return None

    def message_types(self, settings: ExternalSettings) -> list[str]:
        return ["system1_agent/msg/Judgment"]
