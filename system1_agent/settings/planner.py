"""Settings of System 2."""

from dataclasses import dataclass

from .fields import setting


@dataclass(frozen=True, kw_only=True)
class PlannerSettings:
    backend: str = setting(
        "ollama",
        "`none`, like a file with no `planner` section, leaves cases to the fallback",
        choices=("none", "ollama"),
    )
    model: str = setting("gemma3:4b", "the language model")
    deadline: float = setting(8.0, "s after which the fallback decides", above=0, most=300)
