"""Settings of the optional ways to the robot: the live page, voice, and an outside agent."""

import shlex
from dataclasses import dataclass

from ..vocabulary import InputError
from .fields import setting


@dataclass(frozen=True, kw_only=True)
class UiSettings:
    enabled: bool = setting(False, "whether the live page is served along with the other nodes")
    host: str = setting("127.0.0.1", "the address to listen on; `0.0.0.0` lets a phone reach it")
    port: int = setting(8642, "the port; 0 takes any that is free", least=0, most=65535)


@dataclass(frozen=True, kw_only=True)
class VoiceSettings:
    enabled: bool = setting(False, "whether the robot listens to its microphone, and speaks")
    model: str = setting("", "a Whisper model for whisper.cpp, relative to the robot file")
    language: str = setting("en", "the language that is spoken, as Whisper's code for it")
    wake_word: str = setting("robot", "the word with which every order but a stop must begin")
    microphone: str = setting(
        "arecord -q -t raw -f S16_LE -r 16000 -c 1",
        "a command that writes 16-bit mono sound at 16 kHz to its output",
    )
    speaker: str = setting("espeak-ng --stdin", "a command that speaks the text on its input")
    max_delay: float = setting(
        10.0, "an order that takes longer to recognise is not carried out, in s", above=0, most=300
    )

    def __post_init__(self) -> None:
        if self.enabled and not self.model:
            raise InputError("model is missing: give a Whisper file, such as ggml-base.bin")
        for name in ("wake_word", "microphone", "speaker"):
            if not any(map(str.isalpha, getattr(self, name))):
                raise InputError(f"{name} is empty")
        try:
            shlex.split(self.microphone), shlex.split(self.speaker)
        except ValueError:
            raise InputError("microphone or speaker has a quote that is not closed") from None


@dataclass(frozen=True, kw_only=True)
class McpSettings:
    may_move: bool = setting(False, "whether an agent may move the robot and run your tools")
    needs_approval: bool = setting(False, "whether the operator must approve each such call")
    max_speed: float | None = setting(
        None, "the top speed while an agent drives, in m/s", above=0, most=10
    )
    max_distance: float | None = setting(
        None, "the furthest that one call may drive, in m", above=0, most=1000
    )
