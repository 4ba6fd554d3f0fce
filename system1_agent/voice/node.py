"""The voice's node: it listens to a microphone, gives the orders that it hears, and answers."""

from __future__ import annotations

import asyncio
import shlex
import subprocess
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import Any

from ..deliberation.text import mask, shorten
from ..nodes.base.agent_node import ERROR, OK, AgentNode, Diagnosis
from ..nodes.base.coroutines import Coroutines
from ..nodes.clients.remote import Remote
from .attention import Attention
from .hearing import CHUNK_BYTES, RATE, Recogniser, Utterances, was_cut_off

RETRY, QUESTION_PERIOD, SPEAKER_PATIENCE = 3.0, 0.5, 60.0  # s
TOO_LATE = "I took too long to understand that. Please say it again."
MUTE = "voice.speaker failed, so the robot says nothing"
MOST_WAITING = 4
LONGEST_SPEECH = 300  # bytes


class VoiceNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("voice")
        self._recogniser, self._utterances = Recogniser(self.settings.voice), Utterances()
        self._coroutines = Coroutines(self)
        self._remote = Remote(self, self._coroutines)
        self._attention = Attention(self.settings.voice.wake_word, self._remote.stops)
        self._heard: asyncio.Queue[tuple[bytes, float]] = asyncio.Queue(MOST_WAITING)
        self._to_say: asyncio.Queue[str] = asyncio.Queue(MOST_WAITING)
        self._faults = {"microphone": "", "speaker": ""}
        self._running: list[Future[None]] = []
        self._orders: set[asyncio.Task[None]] = set()
        self._last_said = "", 0.0  # and until when it is not said again

    def start(self) -> None:
        parts = (self._listen(), self._recognise(), self._speak(), self._ask_questions())
        self._running = list(map(self._coroutines.start, parts))

    def stop(self) -> None:
        for part in self._running:
            part.cancel()

    def close(self) -> None:
        self._coroutines.close()

    def diagnose(self) -> Iterator[Diagnosis]:
        fault = "; ".join(filter(None, self._faults.values()))
        yield Diagnosis("voice", ERROR if fault else OK, fault or "listening")

    async def _listen(self) -> None:
        command = self.settings.voice.microphone
        while True:
            with suppress(asyncio.IncompleteReadError, OSError):
                async with _running(command, stdout=subprocess.PIPE) as microphone:
                    while microphone.stdout:
                        chunk = await microphone.stdout.readexactly(CHUNK_BYTES)
                        self._faults["microphone"] = ""
                        if sound := self._utterances.take(chunk):
                            _put(self._heard, (sound, time.monotonic()))
            self._faults["microphone"] = "voice.microphone gives no sound, so it hears no stop"
            await asyncio.sleep(RETRY)

    async def _recognise(self) -> None:
        while True:
            sound, ended = await self._heard.get()
            words = await asyncio.to_thread(self._recogniser.words, sound)
            began = ended - len(sound) / 2 / RATE
            # What is not meant for the robot is not even logged.
            order = self._attention.order_in(words, began, ended, is_whole=not was_cut_off(sound))
            is_late = time.monotonic() - ended > self.settings.voice.max_delay
            if order and is_late and order != "stop":
                self._say(TOO_LATE)
            elif order:
                self._orders.add(task := asyncio.create_task(self._obey(order, began)))
                task.add_done_callback(self._orders.discard)

    async def _obey(self, order: str, began: float) -> None:
        self.get_logger().info(f"heard: {shorten(mask(order), 200)}")
        self._say((await self._remote.tell(order, waited=time.monotonic() - began)).reply)

    async def _ask_questions(self) -> None:
        asked: set[str] = set()
        while True:
            questions = self._remote.questions
            for question in questions:
                if question.id not in asked:
                    self._say(question.text)
            asked = {question.id for question in questions}
            await asyncio.sleep(QUESTION_PERIOD)

    def _say(self, text: str) -> None:
        # A reply that is a question comes as an open question too.
        is_open = any(question.text == text for question in self._remote.questions)
        last, until = self._last_said
        if not (is_open and text == last and time.monotonic() < until):
            self._last_said = text, time.monotonic() + 2 * QUESTION_PERIOD
            _put(self._to_say, shorten(text, LONGEST_SPEECH))

    async def _speak(self) -> None:
        while True:
            text = await self._to_say.get()
            self._attention.begin_speaking(time.monotonic(), text)
            try:
                has_spoken = await _pipe(text, self.settings.voice.speaker)
            finally:  # also if the node is deactivated, or it would stay deaf
                self._attention.end_speaking(time.monotonic())
            self._faults["speaker"] = "" if has_spoken else MUTE


async def _pipe(text: str, command: str) -> bool:
    """Whether the command took the text, and succeeded."""
    with suppress(OSError, asyncio.TimeoutError):
        async with _running(command, stdin=subprocess.PIPE) as process:
            await asyncio.wait_for(process.communicate(f"{text}\n".encode()), SPEAKER_PATIENCE)
            return process.returncode == 0
    return False


@asynccontextmanager
async def _running(command: str, **pipes: Any) -> AsyncIterator[asyncio.subprocess.Process]:
    """Without a shell. Text reaches it only through its input."""
    process = await asyncio.create_subprocess_exec(*shlex.split(command), **pipes)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _put(queue: asyncio.Queue[Any], item: object) -> None:
    """The oldest gives way."""
    if queue.full():
        queue.get_nowait()
    queue.put_nowait(item)
