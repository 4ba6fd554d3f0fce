"""Ollama, through its own Python client."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import ollama

from ...settings.planner import PlannerSettings
from ..consultation import PlannerError
from .http import RefusedError, Server
from .model import LanguageModel, Prompt, Reply

# Renewed for as long as the planner runs, so the memory is freed once it has gone.
KEEP_ALIVE = "10m"


class OllamaModel(LanguageModel):
    def __init__(self, settings: PlannerSettings) -> None:
        super().__init__(settings)
        mend = f"install Ollama, then run: ollama serve & ollama pull {settings.model}"
        self._server = Server(settings, mend)
        self._capabilities: list[str] | None = None

    async def complete(self, prompt: Prompt) -> Reply:
        thinks = "thinking" in await self._can()
        async with self._client() as client:
            response = await client.chat(
                self.settings.model,
                [
                    {
                        "role": one.role,
                        "content": one.text,
                        "images": [one.frame] if one.frame else [],
                    }
                    for one in prompt.messages
                ],
                format=prompt.schema,
                think=False if thinks else None,  # thoughts would outlast the deadline
                options={"temperature": 0, "num_predict": prompt.max_tokens},
                keep_alive=KEEP_ALIVE,
            )
        return Reply(
            response.message.content or "",
            response.done_reason == "length",
            response.prompt_eval_count or 0,
            response.eval_count or 0,
        )

    async def check(self) -> None:
        async with self._client() as client:
            self._capabilities = (await client.show(self.settings.model)).capabilities or []

    async def load(self) -> None:
        async with self._client() as client:
            await client.generate(self.settings.model, keep_alive=KEEP_ALIVE)

    async def sees(self) -> bool:
        told = self.settings.vision
        return "vision" in await self._can() if told is None else told

    @property
    def is_local(self) -> bool:
        # A local Ollama passes requests for such models on to its maker's servers.
        return super().is_local and not self.settings.model.endswith(("-cloud", ":cloud"))

    async def _can(self) -> list[str]:
        if self._capabilities is None:
            await self.check()
        return self._capabilities or []

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[ollama.AsyncClient]:
        model, options = self.settings.model, self._server.client_options
        try:
            with self._server.faults():
                async with ollama.AsyncClient(self.settings.endpoint, **options) as client:
                    yield client
        except RefusedError as error:
            if error.status == 404:
                raise PlannerError(f"Ollama has no {model}; run: ollama pull {model}") from None
            raise
