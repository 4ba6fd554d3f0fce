"""Any endpoint that speaks OpenAI's chat protocol."""

from __future__ import annotations

from base64 import b64encode
from typing import Any

import httpx

from ...settings.planner import PlannerSettings
from ..consultation import PlannerError
from ..text import shorten
from .http import RefusedError, Server
from .model import LanguageModel, Message, Prompt, Reply

# Some models refuse these. The deadline and the check of the answer do their work then.
_DISPENSABLE = ("max_tokens", "temperature", "response_format")


class OpenAiModel(LanguageModel):
    def __init__(self, settings: PlannerSettings) -> None:
        super().__init__(settings)
        self._server = Server(settings, "start it, or correct planner.url")
        self._refused: set[str] = set()

    async def complete(self, prompt: Prompt) -> Reply:
        body: dict[str, Any] = {
            "model": self.settings.model,
            "messages": [{"role": one.role, "content": _content(one)} for one in prompt.messages],
            "max_tokens": prompt.max_tokens,
            "temperature": 0,
        }
        if prompt.schema:
            form = {"name": "answer", "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        body = {key: value for key, value in body.items() if key not in self._refused}
        try:
            with self._server.faults():
                data = await self._call("POST", "chat/completions", body)
                first, usage = data["choices"][0], data.get("usage") or {}
                return Reply(
                    str(first["message"].get("content") or ""),
                    first.get("finish_reason") == "length",
                    int(usage.get("prompt_tokens") or 0),
                    int(usage.get("completion_tokens") or 0),
                )
        except RefusedError as error:
            if error.status == 404:
                raise PlannerError(f"{error}; check planner.url and planner.model") from None
            named = {key for key in _DISPENSABLE if key in body and key in str(error)}
            if not named:
                raise
            self._refused |= named
            return await self.complete(prompt)

    async def check(self) -> None:
        try:
            with self._server.faults():
                names = [str(one["id"]) for one in (await self._call("GET", "models"))["data"]]
        except RefusedError as error:
            if error.status == 404:  # not every endpoint lists its models
                return
            raise
        model = self.settings.model
        if not {model, f"{model}:latest"} & set(names):
            offered = shorten(", ".join(names), 150)
            raise PlannerError(f"the endpoint lists no {model}; set planner.model to: {offered}")

    async def _call(self, method: str, path: str, body: object = None) -> Any:
        async with httpx.AsyncClient(**self._server.client_options) as client:
            return (
                await client.request(method, f"{self.settings.endpoint}/{path}", json=body)
            ).json()


def _content(message: Message) -> object:
    if not message.frame:
        return message.text
    picture = f"data:image/jpeg;base64,{b64encode(message.frame).decode()}"
    return [
        {"type": "text", "text": message.text},
        {"type": "image_url", "image_url": {"url": picture}},
    ]
