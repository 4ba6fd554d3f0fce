"""A language model for the demo and the tests: the user's Ollama, or the sandbox's own."""

from __future__ import annotations

import asyncio
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from system1_agent.deliberation.planner.backends import make_backend
from system1_agent.deliberation.planner.request import PlannerError
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings.planner import PlannerSettings
from system1_agent.vocabulary import InputError

from .ollama_models import SMALL_MODEL, import_model

START_PATIENCE = 60.0
CHECK_PATIENCE = 3.0


def lacking(settings: PlannerSettings) -> str:
    """What keeps the configured model from answering and how to remedy it; empty if nothing."""

    async def check() -> None:
        await asyncio.wait_for(make_backend(settings).check(), CHECK_PATIENCE)

    try:
        asyncio.run(check())
    except PlannerError as error:
        return str(error)
    except asyncio.TimeoutError:
        return f"the model server at {settings.endpoint} does not answer"
    return ""


@contextmanager
def own_ollama(model: str = SMALL_MODEL, *others: str) -> Iterator[dict[str, object]]:
    """Runs Ollama on a free loopback port, and yields the settings that point a planner at it.

    The models are downloaded and imported the first time, and kept in the sandbox.
    """
    sandbox = os.environ.get("SYSTEM1_SANDBOX")
    if not sandbox or not shutil.which("ollama"):
        raise InputError("the sandbox's own Ollama runs only inside ./run")
    home = Path(sandbox, "ollama")
    home.mkdir(exist_ok=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment = {
        **os.environ,
        "HOME": str(home),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # or it deletes what another of these is importing
    }
    settings = PlannerSettings(url=f"http://127.0.0.1:{port}", model=model)
    with (home / "server.log").open("w") as log:
        # SIGTERM, so that it takes the process that runs the model with it.
        server = start_child(
            ["ollama", "serve"], on_orphaned=signal.SIGTERM, env=environment, stdout=log, stderr=log
        )
        try:
            _await_port(port, server, log)
            with (home / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                for name in (model, *others):
                    if lacking(replace(settings, model=name)):
                        import_model(name, environment, log)
            yield {
                "planner.backend": "ollama",
                "planner.url": settings.url,
                "planner.model": model,
                "planner.deadline": 20.0,
            }
        finally:
            stop_children([server])


def _await_port(port: int, server: subprocess.Popen[bytes], log: IO[str]) -> None:
    give_up = time.monotonic() + START_PATIENCE
    while server.poll() is None and time.monotonic() < give_up:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.1)
    raise InputError(f"Ollama did not start; see {log.name}")
