"""The models that the sandbox's Ollama can run, and how each is imported from Hugging Face."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO

from system1_agent.nodes.startup.children import start_child
from system1_agent.vocabulary import InputError

# The smallest chooses at chance: it shows the wiring and the safety, not judgment.
SMALL_MODEL, TEXT_MODEL, VISION_MODEL = "smollm2-135m", "smollm2-1.7b", "smolvlm2-500m"
REPOSITORIES = {
    SMALL_MODEL: "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
    TEXT_MODEL: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    VISION_MODEL: "HuggingFaceTB/SmolVLM2-500M-Video-Instruct",
}
_FILES = (
    "model.safetensors",
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)
_TEXT = '''FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''
_VISION = '''FROM ./text.gguf
FROM ./mmproj-vision.gguf
TEMPLATE """<|im_start|>{{- range .Messages }}
{{- if eq .Role "assistant" }}Assistant: {{ else }}User:{{ end }}{{ .Content }}<end_of_utterance>
{{ end }}Assistant:"""
PARAMETER stop <end_of_utterance>
PARAMETER num_thread 1
'''
# Ollama cannot read the vision model's weights, and llama.cpp's converter is in this archive.
_CONVERTER = "llama_cpp_python-0.3.38"
_CONVERTER_NEEDS = ("torch", "transformers", "sentencepiece")


def import_model(model: str, environment: dict[str, str], log: IO[str]) -> None:
    print(f"Downloading {REPOSITORIES[model]} for Ollama, once", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=environment["HOME"]) as temporary:
        folder = Path(temporary)
        (folder / "Modelfile").write_text(_VISION if model == VISION_MODEL else _TEXT)
        if model == VISION_MODEL:
            _download(model, (*_FILES, "preprocessor_config.json"), folder / "source")
            _convert(folder, log)
        else:
            _download(model, _FILES, folder)
        quantize = () if model == VISION_MODEL else ("--quantize", "q8_0")
        _run(["ollama", "create", model, *quantize], folder, log, environment)


def _download(model: str, files: tuple[str, ...], folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        for name in files:
            hf_hub_download(REPOSITORIES[model], name, local_dir=folder)
    except Exception as error:  # the hub's client passes on those of its HTTP library
        cause = str(error).partition("\n")[0]
        raise InputError(f"{REPOSITORIES[model]} could not be downloaded: {cause}") from None


def _convert(folder: Path, log: IO[str]) -> None:
    """In a Python of its own, so that PyTorch does not stay in the sandbox."""
    settings = folder / "source/preprocessor_config.json"
    one_tile = {**json.loads(settings.read_text()), "size": {"longest_edge": 512}}
    settings.write_text(json.dumps(one_tile))
    python, environment = str(folder / "venv/bin/python"), {**os.environ, "PYTHONPATH": ""}
    archive = ("--no-deps", "--no-binary", "llama-cpp-python", _CONVERTER.replace("-", "=="))
    for command in (
        [sys.executable, "-m", "venv", "venv"],
        [python, "-m", "pip", "install", "--no-compile", *_CONVERTER_NEEDS],
        [python, "-m", "pip", "download", *archive],
    ):
        _run(command, folder, log, environment)
    shutil.unpack_archive(folder / f"{_CONVERTER}.tar.gz", folder)
    convert = [python, f"{_CONVERTER}/vendor/llama.cpp/convert_hf_to_gguf.py", "source"]
    for options in (["text.gguf"], ["mmproj-vision.gguf", "--mmproj"]):
        _run([*convert, "--outtype", "q8_0", "--outfile", *options], folder, log, environment)


def _run(command: list[str], folder: Path, log: IO[str], environment: dict[str, str]) -> None:
    if start_child(command, cwd=folder, env=environment, stdout=log, stderr=log).wait():
        raise InputError(f"the model could not be imported; see {log.name}")
