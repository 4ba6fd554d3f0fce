"""What the HTTP back ends share: the key, a bound on answers, and which faults pass."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from system1_agent.settings.planner import PlannerSettings

from ...text import mask, shorten
from ..request import PlannerError
from .model import PassingError

# Ollama's account of a model lists every tensor, and a gateway's list of models is long.
MAX_BYTES = 4_000_000
_PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504, 529)


class RefusedError(PlannerError):
    """The server understood, and will say the same again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_BYTES:
                raise PlannerError(f"the model server sent more than {MAX_BYTES // 10**6} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


class ModelServer:
    def __init__(self, settings: PlannerSettings, when_absent: str) -> None:
        self._settings = settings
        self._when_absent = when_absent
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise PlannerError(f"{settings.key_variable} holds characters that no key has")
        self._tls = httpx.create_ssl_context()  # once, since it takes tens of milliseconds

    @property
    def client_options(self) -> dict[str, Any]:
        return {
            "headers": {"accept-encoding": "identity"},
            "event_hooks": {"request": [self._authorise], "response": [self._inspect]},
            "timeout": None,
            "verify": self._tls,
            # A redirect or a proxy would take frames that were meant for this machine elsewhere.
            "follow_redirects": False,
            "trust_env": not self._settings.endpoint_is_local,
        }

    async def call(self, method: str, path: str, body: object = None) -> Any:
        async with httpx.AsyncClient(**self.client_options) as client:
            url = f"{self._settings.endpoint}/{path}"
            return (await client.request(method, url, json=body)).json()

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turns whatever goes wrong in a call into a PlannerError."""
        where = self._settings.endpoint
        try:
            yield
        except (ConnectionError, httpx.ConnectError):
            raise PassingError(f"no model server answers at {where}; {self._when_absent}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise PassingError(f"the model server broke off ({type(error).__name__})") from None
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            protocol = self._settings.backend
            raise PassingError(f"what {where} sent is not the {protocol} protocol") from None

    async def _authorise(self, request: httpx.Request) -> None:
        """With our key or none: Ollama's client would send OLLAMA_API_KEY to any server."""
        request.headers.pop("authorization", None)
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    async def _inspect(self, response: httpx.Response) -> None:
        if response.headers.get("content-encoding", "identity") != "identity":
            raise PlannerError("the model server compressed its answer, though asked not to")
        response.stream = _Bounded(response.stream)
        if response.is_success:
            return
        status = response.status_code
        if status in (401, 403):
            variable = self._settings.key_variable
            raise RefusedError(f"the model server wants a valid key; run: export {variable}=KEY", 0)
        body = (await response.aread()).decode(errors="replace")
        body = body.replace(self._key, "[key]") if self._key else body
        message = f"the model server answered {status}: {shorten(mask(body[:2000]), 200)}"
        if status not in _PASSING_STATUSES:
            raise RefusedError(message, status)
        pause = response.headers.get("retry-after", "")
        raise PassingError(message, float(pause) if pause.isdecimal() else 0.0)
