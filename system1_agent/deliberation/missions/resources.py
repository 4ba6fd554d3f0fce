"""What every command and mission of one robot works with."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...settings import Settings
from ..commands.parser import CommandParser
from ..memory.notes import Notes
from ..memory.phrases import Phrases
from ..memory.places import Places
from .questions import Questions
from .robot import Navigation, Orders, Robot
from .route import Route
from .tool import UserTool


class Memory(NamedTuple):
    kind: str
    id: str
    text: str


@dataclass(frozen=True)
class MissionResources:
    settings: Settings
    parser: CommandParser
    robot: Robot
    navigation: Navigation
    orders: Orders
    route: Route
    notes: Notes
    places: Places
    phrases: Phrases
    questions: Questions
    tools: Mapping[str, UserTool]
    # What was last forgotten, with the way to bring it back. It never reaches the disk.
    forgotten: dict[Memory, Callable[[], object]] = field(default_factory=dict)
