"""What one camera has learnt, on disk: a PNG for each sample of floor, and the models it fitted.

The files are the only state, so the command line may delete some while the robot runs.
"""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from ..perception.camera.floor_memory import FloorSample
from ..vocabulary.files import write_whole
from .floor_files import FloorFiles, model_number

FORMAT_KEY, FORMAT = "system1_floor", "1"
KEPT_MODELS = 3
MOST_PIXELS = 2048 * 2048
NEAREST = 0  # Pillow before 9.1 has no name for it that later ones share


class FloorStore(FloorFiles):
    def __init__(self, storage: Path, camera: str) -> None:
        super().__init__(storage, camera)
        self.unreadable: list[Path] = []
        self._saved: dict[str, object] = {}  # by its name, the labels that each file holds

    def load(self) -> list[FloorSample]:
        """A file that is damaged, or from a later version, is listed in `unreadable` and left."""
        samples = []
        for file, (floor, number) in self.files().items():
            try:
                with Image.open(file, formats=["PNG"]) as image:
                    if image.info.get(FORMAT_KEY) != FORMAT or np.prod(image.size) > MOST_PIXELS:
                        raise ValueError
                    pixels = np.array(image.convert("RGBA"))
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                self.unreadable.append(file)
                continue
            sample = FloorSample(pixels[..., :3].copy(), pixels[..., 3].copy(), floor, number)
            self._saved[file.name] = sample.labels
            samples.append(sample)
        return samples

    def sync(self, samples: Sequence[FloorSample]) -> list[FloorSample]:
        """Makes the folder hold just these. Returns those whose files somebody has deleted."""
        wanted = {f"floor{each.floor}-{each.number}.png": each for each in samples}
        for name in self._saved.keys() - wanted.keys():
            (self.folder / name).unlink(missing_ok=True)
            del self._saved[name]
        deleted, present = [], set(os.listdir(self.folder) if self.folder.exists() else ())  # noqa: PTH208
        for name, sample in wanted.items():
            if name in self._saved and name not in present:
                deleted.append(sample)
            elif self._saved.get(name) is not (labels := sample.labels):
                self._write(self.folder / name, sample)
                self._saved[name] = labels
        return deleted

    def add_model(self, folder: Path) -> None:
        earlier = self.models()
        folder.rename(self.folder / f"model{model_number(earlier[-1]) + 1 if earlier else 1}")
        for old in earlier[: 1 - KEPT_MODELS]:
            shutil.rmtree(old)

    def make_folder(self) -> None:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)

    def _write(self, file: Path, sample: FloorSample) -> None:
        image, info = Image.fromarray(sample.picture), PngImagePlugin.PngInfo()
        image.putalpha(Image.fromarray(sample.labels).resize(image.size, NEAREST))
        info.add_text(FORMAT_KEY, FORMAT)
        self.make_folder()
        image.save(png := io.BytesIO(), "PNG", pnginfo=info)
        write_whole(file, png.getvalue())
