"""The two kinds of model that can take a second look. Each turns a cut-out into numbers."""

from __future__ import annotations

import io
import math
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL import Image

from ..blocking import OneAtATime
from ..planner.backends import ChatMessage, LanguageModel, Prompt
from ..planner.request import PlannerError
from ..text import shorten

# Small models fail on the opposite wording, "Is the floor clear?"
QUESTION = (
    "Is there an object or wall blocking the floor right in front of the camera? Answer yes or no."
)
UNLISTED = 1e-4  # the chance of a word that is not among the likeliest
SIDE = 224
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Viewer(Protocol):
    async def features(self, jpeg: bytes) -> list[float]:
        """Raises PlannerError."""

    async def load(self) -> None: ...

    async def is_local(self) -> bool: ...


class LanguageViewer:
    """Its one number is the log odds of "yes" against "no"."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self.load, self.is_local = model, model.load, model.is_local

    async def features(self, jpeg: bytes) -> list[float]:
        asked = ChatMessage("user", QUESTION, jpeg)
        reply = await self._model.complete(Prompt((asked,), None, 1, wants_chances=True))
        chances = {"yes": UNLISTED, "no": UNLISTED}
        for token, log_chance in reply.chances or [(reply.text, 0.0)]:
            if (word := token.strip(" \n.").lower()) in chances and log_chance <= 0:
                chances[word] += math.exp(log_chance)
        return [math.log(chances["yes"] / chances["no"])]


class Encoder:
    """A vision transformer as ONNX. Its numbers are the row that it gives. If it gives a row for
    each patch, as DINOv2 does, they are the means of the upper and of the lower half."""

    def __init__(self, file: Path) -> None:
        self._file, self._thread = file, OneAtATime()
        self._session: Any = None

    async def features(self, jpeg: bytes) -> list[float]:
        if self._session is None and not self._file.is_file():
            raise PlannerError(f"{self._file} is missing; `system1 encoder` fetches an encoder")
        try:
            return await self._thread.call(lambda: self._encode(jpeg))
        except RuntimeError as error:
            raise PlannerError(f"{self._file}: {shorten(str(error), 200)}") from None

    async def load(self) -> None:
        if self._session is None:
            blank = io.BytesIO()
            Image.new("RGB", (SIDE, SIDE)).save(blank, "JPEG")
            await self.features(blank.getvalue())

    async def is_local(self) -> bool:
        return True

    def _encode(self, jpeg: bytes) -> list[float]:
        if self._session is None:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # with more it spins, and starves the judges
            self._session = onnxruntime.InferenceSession(self._file, options)
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            pixels = np.asarray(image.convert("RGB").resize((SIDE, SIDE))) / 255
        given = ((pixels - MEAN) / DEVIATION).transpose(2, 0, 1)[None].astype(np.float32)
        tokens = self._session.run(None, {self._session.get_inputs()[0].name: given})[0][0]
        if tokens.ndim == 1:
            return list(map(float, tokens))
        patches = tokens[-(math.isqrt(len(tokens)) ** 2) :]  # those before them have no place
        return list(map(float, np.concatenate([half.mean(0) for half in np.split(patches, 2)])))
