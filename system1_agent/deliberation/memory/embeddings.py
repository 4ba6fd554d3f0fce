"""Sentences as vectors that lie close together if they mean much the same."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...vocabulary import InputError
from ...vocabulary.libraries import remedy_for
from ..text import shorten

Vectors = NDArray[Any]  # a row of length one for each text
MOST_TOKENS = 128
_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class Embeddings:
    """Of a folder as Hugging Face keeps it. Raises InputError if that cannot be used."""

    def __init__(self, folder: str) -> None:
        file = next(filter(Path.is_file, (Path(folder, name) for name in _FILES)), None)
        if file is None:
            raise InputError(f"missions.embeddings: {folder} has none of {', '.join(_FILES)}")
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self._session = onnxruntime.InferenceSession(file, options)
            self._tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json"))).compile()
            self._vector = lru_cache(1024)(self._encode)
            self._vector("ready")
        except ImportError as error:
            raise InputError(
                f"missions.embeddings needs {error.name}; {remedy_for(error)}"
            ) from None
        except Exception as error:  # neither library has a narrower class
            raise InputError(f"missions.embeddings: {folder}: {shorten(str(error), 200)}") from None

    def of(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._vector(text) for text in texts])

    def _encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text, padding=None).ids[:MOST_TOKENS]])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        inputs = {each.name: given[each.name] for each in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(0)
        return np.asarray(mean / np.linalg.norm(mean))
