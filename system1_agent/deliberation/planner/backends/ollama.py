"""Ollama, through its own Python client."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import ollama

from system1_agent.settings.planner import PlannerSettings

from ..request import PlannerError
from .http import ModelServer, RefusedError
from .model import TOP_TOKENS, LanguageModel, Prompt, Reply

# Renewed for as long as the planner runs, so the memory is freed once it has gone.
KEEP_ALIVE = "10m"
FACTS_LAST = 30.0  # s, since another model may be given the same name
THOUGHT_TOKENS = 600


class _Facts(NamedTuple):
    capabilities: tuple[str, ...] = ()
    is_remote: bool = True
    family: str = ""
    asked: float = -math.inf


class OllamaModel(LanguageModel):
    def __init__(self, settings: PlannerSettings) -> None:
        super().__init__(settings)
        if not hasattr(ollama.AsyncClient, "__aenter__"):
            raise ImportError(name="ollama 0.6.2 or later")
        remedy = f"install Ollama, then run: ollama serve & ollama pull {settings.model}"
        self._server = ModelServer(settings, remedy)
        self._facts = _Facts()

    async def complete(self, prompt: Prompt) -> Reply:
        facts = await self._fresh_facts()
        # Thoughts would outlast the deadline. gpt-oss ignores False, and can only be asked for few.
        must_think = facts.family == "gptoss"
        think = False if "thinking" in facts.capabilities else None
        most_tokens = prompt.max_tokens + THOUGHT_TOKENS * (must_think and prompt.max_tokens > 1)
        with self._faults():
            async with self._client() as client:
                response = await client.chat(
                    self.settings.model,
                    [
                        {"role": m.role, "content": m.text, "images": [m.frame] if m.frame else []}
                        for m in prompt.messages
                    ],
                    format=prompt.schema,
                    think="low" if must_think else think,
                    options={"temperature": 0, "num_predict": most_tokens},
                    keep_alive=KEEP_ALIVE,
                    logprobs=prompt.wants_chances or None,
                    top_logprobs=TOP_TOKENS if prompt.wants_chances else None,
                )
        likeliest = response.logprobs[0].top_logprobs if response.logprobs else None
        return Reply(
            response.message.content or "",
            response.done_reason == "length",
            response.prompt_eval_count or 0,
            response.eval_count or 0,
            tuple((one.token, one.logprob) for one in likeliest or ()),
        )

    async def check(self) -> None:
        with self._faults():
            # Not through the client, which drops `remote_host`.
            shown = await self._server.call("POST", "api/show", {"model": self.settings.model})
            self._facts = _Facts(
                tuple(shown.get("capabilities") or ()),
                bool(shown.get("remote_host") or shown.get("remote_model")),
                (shown.get("details") or {}).get("family", ""),
                time.monotonic(),
            )

    async def load(self) -> None:
        with self._faults():
            async with self._client() as client:
                await client.generate(self.settings.model, keep_alive=KEEP_ALIVE)

    async def sees(self) -> bool:
        told = self.settings.vision
        return "vision" in (await self._fresh_facts()).capabilities if told is None else told

    async def is_local(self) -> bool:
        # A local Ollama passes requests for a cloud model on to its maker's servers.
        is_cloud = self.settings.model.lower().endswith(("-cloud", ":cloud"))
        if is_cloud or not await super().is_local():
            return False
        return not (await self._fresh_facts()).is_remote

    async def _fresh_facts(self) -> _Facts:
        if time.monotonic() - self._facts.asked > FACTS_LAST:
            await self.check()
        return self._facts

    def _client(self) -> ollama.AsyncClient:
        return ollama.AsyncClient(self.settings.endpoint, **self._server.client_options)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        model = self.settings.model
        try:
            with self._server.faults():
                yield
        except RefusedError as error:
            if error.status == 404:
                raise PlannerError(f"Ollama has no {model}; run: ollama pull {model}") from None
            raise
