"""Which of the words that are heard are meant for the robot."""

from __future__ import annotations

import math
import re
from collections import deque

from ..deliberation.commands.stop import StopCheck
from ..deliberation.commands.word_list import LETTER, normalise

AWAKE = 6.0  # s after the wake word alone, in which the order may begin
ECHO = 1.0  # s for which a speaker's and a microphone's buffers may hold the robot's own voice
_PAUSE = " ,.!?:;。、"


class Attention:
    def __init__(self, wake_word: str, stops: StopCheck) -> None:
        self._stops = stops
        word = re.escape(normalise(wake_word))
        self._wake = re.compile(rf"\W*(?:(?:hey|hi|ok|okay)\W+)?{word}(?!{LETTER}|')")
        self._awake_until = -math.inf
        self._own: deque[tuple[float, float, str]] = deque(maxlen=8)  # from, until and what

    def begin_speaking(self, now: float, text: str) -> None:
        self._own.append((now, math.inf, normalise(text)))

    def end_speaking(self, now: float) -> None:
        began, _, text = self._own.pop()
        self._own.append((began, now + ECHO, text))

    def order_in(self, heard: str, began: float, ended: float, *, is_whole: bool = True) -> str:
        """Empty for what is not meant for it. Of a sentence that was cut off only a stop counts."""
        plain = normalise(heard)
        woken = self._wake.match(plain)
        order = plain[woken.end() :].lstrip(_PAUSE) if woken else plain
        own = [text for start, end, text in self._own if start < ended and began < end]
        if self._stops.is_stop(order):
            return "" if any(map(self._stops.sounds_like_stop, own)) else "stop"
        if own or not is_whole or not (woken or began < self._awake_until):
            return ""
        self._awake_until = ended + AWAKE if woken and not order else -math.inf
        return order
