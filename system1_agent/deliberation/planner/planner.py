"""Gets a valid answer out of a model, by a deadline. It keeps nothing about a robot."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...settings.planner import Backend, PlannerSettings
from ...vocabulary import Word
from ..deciders.case_prompt import INSTRUCTIONS
from ..second_look.calibration import Calibration, load_calibration
from ..second_look.viewers import Encoder, LanguageViewer, Viewer
from ..text import inert
from .answers import AnswerForm, InvalidAnswerError
from .backends import ChatMessage, LanguageModel, PassingError, Prompt, Reply, make_backend
from .fair_queue import FairQueue
from .request import (
    Choice,
    Look,
    PlannerAbsentError,
    PlannerBusyError,
    PlannerError,
    Progress,
    Request,
)

CORRECTIONS = 2
BACKOFFS = (0.2, 0.4, 0.8)
MAX_ANSWER_TOKENS = 400
TOKENS_FOR_A_STEP = 30
CHECK_PATIENCE = 10.0
LOAD_PATIENCE = 600.0
CHECK_PERIOD = 15.0
FIRST_CHECK_PERIOD = 1.0  # after a failure


class FrameUse(Word):
    SEEN = "seen"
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
        self._model = make_backend(settings) if settings.backend != Backend.NONE else None
        # The name of the second look's model, by which its calibration is found.
        named = settings.describer or settings.model
        self.looker = str(Path(named).resolve()) if settings.has_encoder else named
        self.viewer: Viewer = (
            Encoder(Path(self.looker))
            if settings.has_encoder
            else LanguageViewer(make_backend(replace(settings, model=self.looker)))
        )
        # `system1 eval planner` sets its own, to try a model whatever was found before.
        self.calibration_of: Callable[[str], Calibration] = load_calibration

    async def consult(self, request: Request, progress: Progress) -> Choice:
        """Raises PlannerError, by the request's deadline at the latest."""
        if refusal := self._refusal(request):
            raise PlannerAbsentError(refusal)
        ends = time.monotonic() + request.deadline
        # A turn that is too short to finish in would be wasted, and put the robot last in line.
        needed = min(1.5 * max(self.durations, default=request.deadline), request.deadline / 2)
        progress("waiting for the model")
        async with self.queue.turn(request.robot, request.deadline - needed, urgent=request.urgent):
            started = time.monotonic()
            try:
                answer = (
                    self._look(request.frame, request.look)
                    if request.look
                    else self._choose(request, progress)
                )
                choice = await asyncio.wait_for(answer, ends - started)
            except asyncio.TimeoutError:
                self.durations.append(time.monotonic() - started)
                if ends - started < request.deadline / 2 - 0.1:
                    raise PlannerBusyError("the planner was busy for too long") from None
                state = "gave no answer" if self.is_warm else "was still loading"
                name = self.looker if request.look else self.settings.model
                raise self._failure(f"{name} {state} by the deadline") from None
            except PlannerError as error:
                raise self._failure(str(error)) from None
            self.durations.append(time.monotonic() - started)
            self.answered += 1
            self.outage = ""
            return choice

    async def warm_up(self) -> None:
        """Loads the model apart from any request, whose deadline would abort the loading."""
        try:
            if self._model:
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
        """By the language model."""
        if not (self._model and await self._model.sees()):
            return FrameUse.UNUSED
        may_see = self.settings.send_frames or await self._model.is_local()
        return FrameUse.SEEN if may_see else FrameUse.WITHHELD

    async def may_look(self) -> bool:
        if not self.settings.describer:
            return await self.use_of_frames() is FrameUse.SEEN
        return self.settings.send_frames or await self.viewer.is_local()

    def _refusal(self, request: Request) -> str:
        """For what no model here has earned a say in."""
        if request.look:
            if self.calibration_of(self.looker).weights(request.look):
                return ""
            return f"{self.looker} has shown no skill at this look; run: system1 eval planner"
        if self._model is None:
            return "planner.backend is none, which names no language model"
        if request.urgent and not self.calibration_of(self.settings.model).picks_skills:
            return f"{self.settings.model} did no better than the fallback when it was scored"
        return ""

    async def _load(self) -> None:
        if self._model:
            await self._model.load()
        if self._model and not self.is_warm:
            opening = (ChatMessage("system", INSTRUCTIONS), ChatMessage("user", "Ready?"))
            await self._model.complete(Prompt(opening, None, max_tokens=1))
        if self.settings.describer:
            try:
                await self.viewer.load()
            except PlannerError as error:
                self.warning = f"the second look's model: {error}"

    def _failure(self, message: str) -> PlannerError:
        self.failed += 1
        self.warning = message
        return PlannerError(message)

    async def _look(self, frame: bytes, look: Look) -> Choice:
        weights = self.calibration_of(self.looker).weights(look)
        if not (weights and await self.may_look()):
            raise PlannerError(f"{self.looker} cannot see, or needs planner.send_frames")
        evidence = weights.evidence(await self.viewer.features(frame))
        return Choice("yes" if evidence > 0 else "no", model=self.looker, evidence=evidence)

    async def _choose(self, request: Request, progress: Progress) -> Choice:
        model, steps = self._model, request.most_steps
        assert model
        form = AnswerForm(request)
        is_seen = request.frame and await self.use_of_frames() is FrameUse.SEEN
        frame = request.frame if is_seen else b""
        menu = f"Options:\n{request.menu}\nAnswer in JSON: {form.example}"
        # A plan's options never change, so the server's cache holds them if they come first.
        question = f"{menu}\n{request.account}" if steps else f"{request.account}\n{menu}"
        most_tokens = max(MAX_ANSWER_TOKENS, TOKENS_FOR_A_STEP * steps)
        messages = [
            ChatMessage("system", request.instructions),
            ChatMessage("user", question, frame),
        ]
        prompt_tokens = answer_tokens = 0
        for attempt in range(1 + CORRECTIONS):
            progress("asking the model again" if attempt else "asking the model")
            reply = await self._complete(model, Prompt(tuple(messages), form.schema, most_tokens))
            prompt_tokens += reply.prompt_tokens
            answer_tokens += reply.answer_tokens
            try:
                choice = form.read(reply.text)
            except InvalidAnswerError as error:
                fault = "the answer was cut off; be brief" if reply.cut_off else str(error)
                messages.append(ChatMessage("assistant", inert(reply.text, 400) or "(nothing)"))
                messages.append(ChatMessage("user", f"That is not valid: {fault}. Answer again."))
                continue
            self.warning = model.warning
            return replace(
                choice,
                prompt_tokens=prompt_tokens,
                answer_tokens=answer_tokens,
                model=self.settings.model,
                prompt="\n\n".join(message.text for message in messages),
                reply=reply.text,
            )
        raise PlannerError(f"{1 + CORRECTIONS} invalid answers; the last: {fault}")

    async def _complete(self, model: LanguageModel, prompt: Prompt) -> Reply:
        for backoff in BACKOFFS:
            try:
                return await model.complete(prompt)
            except PassingError as error:
                if error.retry_after > self.settings.deadline:
                    raise
                await asyncio.sleep(max(backoff, error.retry_after))
        return await model.complete(prompt)
