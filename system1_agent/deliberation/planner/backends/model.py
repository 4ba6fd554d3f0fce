"""What every back end takes and gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from system1_agent.settings.planner import PlannerSettings

from ..request import PlannerError

TOP_TOKENS = 20


class PassingError(PlannerError):
    """A fault that may be gone at the next try."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class ChatMessage:
    role: str  # system, user or assistant
    text: str
    frame: bytes = b""  # a JPEG


@dataclass(frozen=True)
class Prompt:
    messages: tuple[ChatMessage, ...]
    schema: dict[str, Any] | None  # the JSON Schema of the answer; None for free text
    max_tokens: int
    wants_chances: bool = False  # of the first token


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    prompt_tokens: int = 0
    answer_tokens: int = 0
    # The likeliest first tokens, with their log-probabilities.
    chances: tuple[tuple[str, float], ...] = ()


class LanguageModel(ABC):
    """Its methods raise PlannerError. They have no time limit: the caller cancels them."""

    def __init__(self, settings: PlannerSettings) -> None:
        self.settings = settings
        self.warning = ""  # of something that it works round

    @abstractmethod
    async def complete(self, prompt: Prompt) -> Reply: ...

    @abstractmethod
    async def check(self) -> None:
        """Whether the server is there and has the model, without running it."""

    async def load(self) -> None:  # noqa: B027 (most servers have no such call)
        """Keeps the model in memory for some minutes more."""

    async def sees(self) -> bool:
        return bool(self.settings.vision)

    async def is_local(self) -> bool:
        return self.settings.endpoint_is_local
