"""Any endpoint that speaks OpenAI's chat protocol."""

from __future__ import annotations

import re
import time
from base64 import b64encode
from typing import Any

from system1_agent.settings.planner import PlannerSettings

from ...text import shorten
from ..request import PlannerError
from .http import ModelServer, RefusedError
from .model import TOP_TOKENS, ChatMessage, LanguageModel, Prompt, Reply

# What some models refuse, by the word in their refusal. The mildest way round each is tried first.
# The deadline and the check of the answer do the work of what is left out.
_REFUSALS = {
    "max_tokens": ("max_tokens",),
    "max_completion_tokens": ("max_completion_tokens",),
    "temperature": ("temperature",),
    "logprobs": ("logprobs",),
    "strict": ("strict",),
    "response_format": ("strict", "response_format"),
}
_FOR_GOOD = re.compile(r"unsupported|not support|unrecogni|unknown|not permitted|schema", re.I)
REFUSALS_LAST = 600.0  # s


class OpenAiModel(LanguageModel):
    def __init__(self, settings: PlannerSettings) -> None:
        super().__init__(settings)
        self._server = ModelServer(settings, "start it, or correct planner.url")
        self._refused: dict[str, float] = {}  # with when

    async def complete(self, prompt: Prompt) -> Reply:
        now = time.monotonic()
        lasting = {key: at for key, at in self._refused.items() if now - at < REFUSALS_LAST}
        without = set(lasting)
        while True:
            try:
                reply = await self._ask(self._body(prompt, without))
            except RefusedError as error:
                if error.status == 404:
                    raise PlannerError(f"{error}; check planner.url and planner.model") from None
                named = (keys for word, keys in _REFUSALS.items() if word in str(error))
                if not (key := next((k for keys in named for k in keys if k not in without), "")):
                    raise
                without.add(key)
                # Such as "max_tokens is too large" is about this request alone.
                lasting |= {key: now} if _FOR_GOOD.search(str(error)) else {}
            else:
                self._refused, left_out = lasting, ", ".join(sorted(without))
                self.warning = (
                    left_out and f"the model server refuses {left_out}, so it is not sent"
                )
                return reply

    async def check(self) -> None:
        try:
            with self._server.faults():
                listed = (await self._server.call("GET", "models"))["data"]
                names = [str(one["id"]).removeprefix("models/") for one in listed]
        except RefusedError as error:
            if error.status == 404:  # not every endpoint lists its models
                return
            raise
        model = self.settings.model.removeprefix("models/")
        if not {model, f"{model}:latest"} & set(names):
            offered = shorten(", ".join(names), 150)
            raise PlannerError(f"the endpoint lists no {model}; set planner.model to: {offered}")

    def _body(self, prompt: Prompt, without: set[str]) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.settings.model,
            "messages": [{"role": one.role, "content": _content(one)} for one in prompt.messages],
            "max_completion_tokens" if "max_tokens" in without else "max_tokens": prompt.max_tokens,
            "temperature": 0,
        }
        if prompt.schema:
            strict = {} if "strict" in without else {"strict": True}
            form = {"name": "answer", "schema": prompt.schema, **strict}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if prompt.wants_chances and "logprobs" not in without:
            body |= {"logprobs": True, "top_logprobs": TOP_TOKENS}
        return {key: value for key, value in body.items() if key not in without}

    async def _ask(self, body: dict[str, Any]) -> Reply:
        with self._server.faults():
            data = await self._server.call("POST", "chat/completions", body)
            first, usage = data["choices"][0], data.get("usage") or {}
            content = first["message"].get("content") or ""
            if isinstance(content, list):  # of parts, some of which may be thoughts
                content = "".join(part["text"] for part in content if part.get("type") == "text")
            tokens = (first.get("logprobs") or {}).get("content") or [{"top_logprobs": []}]
            return Reply(
                str(content),
                first.get("finish_reason") == "length",
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
                tuple((str(t["token"]), float(t["logprob"])) for t in tokens[0]["top_logprobs"]),
            )


def _content(message: ChatMessage) -> object:
    if not message.frame:
        return message.text
    picture = f"data:image/jpeg;base64,{b64encode(message.frame).decode()}"
    return [
        {"type": "text", "text": message.text},
        {"type": "image_url", "image_url": {"url": picture}},
    ]
