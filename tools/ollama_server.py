"""A language model for the demo and the tests: the user's Ollama, or the sandbox's own."""

from __future__ import annotations

import asyncio
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from system1_agent.deliberation.planner.backends import make_backend
from system1_agent.deliberation.planner.request import PlannerError
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings.planner import PlannerSettings
from system1_agent.vocabulary import InputError

# It chooses at chance: it shows the wiring and the safety, not judgment.
SMALL_MODEL = "smollm2-135m"
REPOSITORIES = {
    SMALL_MODEL: "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
}
_FILES = (
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
START_PATIENCE = 60.0
CHECK_PATIENCE = 3.0
_MODELFILE = '''FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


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
def own_ollama(model: str = SMALL_MODEL) -> Iterator[dict[str, object]]:
    """Runs Ollama on a free loopback port, and yields the settings that point a planner at it.

    The model is downloaded and imported the first time, and kept in the sandbox.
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
                if lacking(settings):
                    _import(model, environment, log)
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


def _import(model: str, environment: dict[str, str], log: IO[str]) -> None:
    from huggingface_hub import hf_hub_download

    print(f"Downloading {REPOSITORIES[model]} for Ollama, once", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=environment["HOME"]) as folder:
        try:
            for name in _FILES:
                hf_hub_download(REPOSITORIES[model], name, local_dir=folder)
        except Exception as error:  # the hub's client passes on those of its HTTP library
            cause = str(error).partition("\n")[0]
            raise InputError(f"{REPOSITORIES[model]} could not be downloaded: {cause}") from None
        Path(folder, "Modelfile").write_text(_MODELFILE)
        command = ["ollama", "create", model, "--quantize", "q8_0"]
        if start_child(command, cwd=folder, env=environment, stdout=log, stderr=log).wait():
            raise InputError(f"Ollama could not import {model}; see {log.name}")
