"""Which of the words that are heard are meant for the robot."""

from __future__ import annotations

import math
import re
from collections import deque
from difflib import SequenceMatcher

from ..deliberation.commands.stop import StopCheck
from ..deliberation.commands.word_list import LETTER, normalise

AWAKE = 6.0  # s after the wake word alone, in which the order may begin
ECHO = 1.0  # s for which a speaker's and a microphone's buffers may hold the robot's own voice
ALIKE = 0.8
_GREETING = re.compile(r"\W*(?:(?:hey|hi|ok|okay)\W+)?")
_PAUSE = " ,.!?:;。、"


class Attention:
    def __init__(self, wake_word: str, stops: StopCheck) -> None:
        self._stops = stops
        self._word = normalise(wake_word)
        self._wake = re.compile(rf"{re.escape(self._word)}(?!{LETTER}|')")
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
        woken = self._wake_word_in(greeted := _GREETING.sub("", plain, count=1))
        order = greeted[len(woken) :].lstrip(_PAUSE) if woken else plain
        own = [text for start, end, text in self._own if start < ended and began < end]
        if self._stops.is_stop(order):
            return "" if any(map(self._stops.sounds_like_stop, own)) else "stop"
        if own or not is_whole or not (woken or began < self._awake_until):
            return ""
        self._awake_until = ended + AWAKE if woken and not order else -math.inf
        return order

    def _wake_word_in(self, text: str) -> str:
        """As it was heard. Over motors, Whisper stretches "robot" to "roll bot" or "rowboat"."""
        if exact := self._wake.match(text):
            return exact[0]
        for first in (re.match(r"\w+", text), re.match(r"\w+[ -]\w+", text)):
            heard = re.sub(r"\W", "", first[0]) if first else ""
            if (
                first
                and len(heard) >= len(self._word)
                and (heard[0], heard[-1]) == (self._word[0], self._word[-1])
                and text[first.end() : first.end() + 1] != "'"
                and SequenceMatcher(None, heard, self._word).ratio() >= ALIKE
            ):
                return first[0]
        return ""
