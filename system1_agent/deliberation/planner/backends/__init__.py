"""The ways to reach a language model."""

from system1_agent.settings.planner import Backend, PlannerSettings

from ..request import PlannerError
from .model import ChatMessage, LanguageModel, PassingError, Prompt, Reply

__all__ = ["ChatMessage", "LanguageModel", "PassingError", "Prompt", "Reply", "make_backend"]

INSTALL = "pip install -U 'ollama>=0.6.2'"


def make_backend(settings: PlannerSettings) -> LanguageModel:
    try:
        if settings.backend == Backend.OLLAMA:
            from .ollama import OllamaModel

            return OllamaModel(settings)
        if settings.backend == Backend.OPENAI:
            from .openai import OpenAiModel

            return OpenAiModel(settings)
    except ImportError as error:
        raise PlannerError(f"the planner lacks {error.name}; run: {INSTALL}") from None
    if settings.backend == Backend.PYTHON:
        from .python import PythonModel

        return PythonModel(settings)
    raise PlannerError(f"planner.backend is {settings.backend}, which names no model to run here")
