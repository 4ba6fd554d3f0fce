"""Gets one valid choice out of a language model, by a deadline. It keeps nothing about a robot."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from dataclasses import replace

from ...settings.planner import PlannerSettings
from ...vocabulary import Word
from ..deciders.case_prompt import INSTRUCTIONS
from ..text import inert, quote
from .answers import AnswerForm, InvalidAnswerError
from .backends import ChatMessage, PassingError, Prompt, Reply, make_backend
from .fair_queue import FairQueue
from .request import Choice, PlannerBusyError, PlannerError, Progress, Request

CORRECTIONS = 2
BACKOFFS = (0.2, 0.4, 0.8)
MAX_ANSWER_TOKENS = 400
MAX_DESCRIPTION_TOKENS = 80
CHECK_PATIENCE = 10.0
LOAD_PATIENCE = 600.0
CHECK_PERIOD = 15.0
FIRST_CHECK_PERIOD = 1.0  # after a failure
_DESCRIBE = "This is a small robot's view. In one sentence: what is on the floor ahead, and where?"


class FrameUse(Word):
    SEEN = "seen"
    DESCRIBED = "described"
    WITHHELD = "withheld"  # the model is elsewhere, and `send_frames` is not set
    UNUSED = "unused"


class Planner:
    def __init__(self, settings: PlannerSettings) -> None:
        self.settings = settings
        self.queue = FairQueue()
        self.is_warm = False
        self.outage = ""  # why the model is not there at all, and what fixes it
        self.warning = ""  # what went wrong with the last request
        self.answered = self.failed = 0
        self.durations: deque[float] = deque(maxlen=8)
        self._model = make_backend(settings)
        self._describer = None
        if settings.describer:
            self._describer = make_backend(replace(settings, model=settings.describer))

    async def consult(self, request: Request, progress: Progress) -> Choice:
        """Raises PlannerError, by the request's deadline at the latest."""
        ends = time.monotonic() + request.deadline
        # A turn that is too short to finish in would be wasted, and put the robot last in line.
        needed = min(1.5 * max(self.durations, default=request.deadline), request.deadline / 2)
        progress("waiting for the model")
        async with self.queue.turn(request.robot, request.deadline - needed):
            started = time.monotonic()
            try:
                choice = await asyncio.wait_for(self._choose(request, progress), ends - started)
            except asyncio.TimeoutError:
                self.durations.append(time.monotonic() - started)
                if ends - started < request.deadline / 2 - 0.1:
                    raise PlannerBusyError("the planner was busy for too long") from None
                state = "gave no answer" if self.is_warm else "was still loading"
                raise self._failure(f"{self.settings.model} {state} by the deadline") from None
            except PlannerError as error:
                raise self._failure(str(error)) from None
            self.durations.append(time.monotonic() - started)
            self.answered += 1
            self.outage = ""
            return choice

    async def warm_up(self) -> None:
        """Loads the model apart from any request, whose deadline would abort the loading."""
        try:
            await asyncio.wait_for(self._model.check(), CHECK_PATIENCE)
            self.outage = ""
            await asyncio.wait_for(self._load(), LOAD_PATIENCE)
            self.is_warm = True
        except PlannerError as error:
            self.is_warm, self.outage = False, str(error)
        except asyncio.TimeoutError:
            self.is_warm, self.outage = False, "the model server does not answer; restart it"

    async def keep_warm(self) -> None:
        pause = FIRST_CHECK_PERIOD
        while True:
            await self.warm_up()
            await asyncio.sleep(CHECK_PERIOD if self.is_warm else pause)
            pause = FIRST_CHECK_PERIOD if self.is_warm else min(2 * pause, CHECK_PERIOD)

    async def use_of_frames(self) -> FrameUse:
        viewer = self._model if await self._model.sees() else self._describer
        if viewer is None:
            return FrameUse.UNUSED
        # A description of the view tells as much of a home as the frame, and goes to the model.
        if not (
            self.settings.send_frames or (await viewer.is_local() and await self._model.is_local())
        ):
            return FrameUse.WITHHELD
        return FrameUse.SEEN if viewer is self._model else FrameUse.DESCRIBED

    async def _load(self) -> None:
        await self._model.load()
        if not self.is_warm:
            opening = (ChatMessage("system", INSTRUCTIONS), ChatMessage("user", "Ready?"))
            await self._model.complete(Prompt(opening, None, max_tokens=1))
        if self._describer:
            try:
                await self._describer.load()
            except PlannerError as error:
                self.warning = f"describer: {error}"

    def _failure(self, message: str) -> PlannerError:
        self.failed += 1
        self.warning = message
        return PlannerError(message)

    async def _choose(self, request: Request, progress: Progress) -> Choice:
        form = AnswerForm(request.options)
        frame, description, warning = await self._picture(request, progress)
        question = (
            f"{request.account}{description}\nOptions:\n{request.menu}\n"
            f"Answer in JSON: {form.example}"
        )
        messages = [
            ChatMessage("system", request.instructions),
            ChatMessage("user", question, frame),
        ]
        prompt_tokens = answer_tokens = 0
        for attempt in range(1 + CORRECTIONS):
            progress("asking the model again" if attempt else "asking the model")
            reply = await self._complete(Prompt(tuple(messages), form.schema, MAX_ANSWER_TOKENS))
            prompt_tokens += reply.prompt_tokens
            answer_tokens += reply.answer_tokens
            try:
                choice = form.read(reply.text)
            except InvalidAnswerError as error:
                fault = "the answer was cut off; be brief" if reply.cut_off else str(error)
                messages.append(ChatMessage("assistant", inert(reply.text, 400) or "(nothing)"))
                messages.append(ChatMessage("user", f"That is not valid: {fault}. Answer again."))
                continue
            self.warning = warning or self._model.warning
            return replace(
                choice,
                prompt_tokens=prompt_tokens,
                answer_tokens=answer_tokens,
                model=self.settings.model,
                prompt="\n\n".join(message.text for message in messages),
                reply=reply.text,
            )
        raise PlannerError(f"{1 + CORRECTIONS} invalid answers; the last: {fault}")

    async def _complete(self, prompt: Prompt) -> Reply:
        for backoff in BACKOFFS:
            try:
                return await self._model.complete(prompt)
            except PassingError as error:
                if error.retry_after > self.settings.deadline:
                    raise
                await asyncio.sleep(max(backoff, error.retry_after))
        return await self._model.complete(prompt)

    async def _picture(self, request: Request, progress: Progress) -> tuple[bytes, str, str]:
        """The frame for a model that sees or words for one that does not, and any warning."""
        try:
            use = await self.use_of_frames() if request.frame else FrameUse.UNUSED
            if use is not FrameUse.DESCRIBED or not self._describer:
                return (request.frame if use is FrameUse.SEEN else b""), "", ""
            progress("describing the frame")
            asked = ChatMessage("user", _DESCRIBE, request.frame)
            describing = self._describer.complete(Prompt((asked,), None, MAX_DESCRIPTION_TOKENS))
            patience = min(self.settings.describer_timeout, request.deadline / 2)
            reply = await asyncio.wait_for(describing, patience)
        except asyncio.TimeoutError:
            return b"", "", f"the describer {self.settings.describer} was too slow"
        except PlannerError as error:
            return b"", "", f"the frame went unused: {error}"
        return b"", f"\n[sensor] the camera's view, described: {quote(reply.text, 300)}", ""
