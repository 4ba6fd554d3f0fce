"""Settings of System 2."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from ..vocabulary import InputError, Word
from .fields import setting
from .sensor import check_graph_name

OLLAMA_URL = "http://127.0.0.1:11434"
FLEET_ACTION = "/system1/consult"


class Backend(Word):
    NONE = "none"
    OLLAMA = "ollama"
    OPENAI = "openai"
    PYTHON = "python"
    REMOTE = "remote"


@dataclass(frozen=True, kw_only=True)
class PlannerSettings:
    backend: str = setting(
        "ollama",
        "how the language model is reached; without a `planner` section, the fallback decides",
        choices=tuple(backend.value for backend in Backend),
    )
    model: str = setting("gemma3:4b", "the language model")
    deadline: float = setting(
        8.0, "the time after which the fallback decides, in s", above=0, most=300
    )
    url: str = setting("", f"the model server; for `ollama`, {OLLAMA_URL} by default")
    key_variable: str = setting(
        "SYSTEM1_API_KEY", "the environment variable that holds the model server's key, if any"
    )
    python_class: str = setting("", "`module:Class`, for the `python` back end")
    action: str = setting(FLEET_ACTION, "where the `remote` planner serves")
    vision: bool | None = setting(
        None, "whether the model sees pictures; by default Ollama is asked, and others do not"
    )
    describer: str = setting(
        "",
        "the model that takes the second look: one on the same server, or an encoder's `.onnx` "
        "file; by default `model`, if that can see",
    )
    describer_timeout: float = setting(
        3.0, "the time that one second look may take, in s", above=0, most=300
    )
    send_frames: bool = setting(False, "whether camera frames may leave this machine")
    rest: float = setting(
        30.0,
        "the time for which the planner is not asked after three failures, in s",
        least=0,
        most=3600,
    )
    may_overrule_camera: bool = setting(
        False,
        "whether the planner or a second look may release ground that the camera calls blocked",
    )

    def __post_init__(self) -> None:
        if self.backend == Backend.OPENAI and not self.url:
            raise InputError("url is missing: give the endpoint, such as http://127.0.0.1:8000/v1")
        if self.backend == Backend.PYTHON and not re.fullmatch(r"[\w.]+:\w+", self.python_class):
            raise InputError("python_class must name a module and a class, such as mine:Backend")
        if not self.model.strip():
            raise InputError("model is empty; to go without one, write backend: none")
        # Neither of these messages shows the value, which could be a key.
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_variable):
            raise InputError("key_variable must name an environment variable, not hold the key")
        if self.url and not _is_plain_url(self.url):
            raise InputError(f"url must look like {OLLAMA_URL}, with no password or key in it")
        check_graph_name("action", self.action)

    @property
    def runs_here(self) -> bool:
        """Whether the planner is one of the robot's own processes."""
        return self.backend != Backend.REMOTE and self.is_used

    @property
    def is_used(self) -> bool:
        """An encoder takes second looks without any language model."""
        return self.backend != Backend.NONE or self.has_encoder

    @property
    def has_encoder(self) -> bool:
        return self.describer.endswith(".onnx")

    @property
    def endpoint(self) -> str:
        return self.url.rstrip("/") or OLLAMA_URL

    @property
    def endpoint_is_local(self) -> bool:
        host = urlsplit(self.endpoint).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and not re.search(r"[\s@?#]", url)
        )
    except ValueError:
        return False
