"""The files of what one camera has learnt. Listing them needs no model and no OpenCV."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from ..perception.models.manifest import MANIFEST_FILE

FOLDER = "floors"
_SAMPLE = re.compile(r"floor([0-9]{1,9})-([0-9]{1,12})\.png")
_MODEL = re.compile(r"model[0-9]{1,9}")


class FloorFiles:
    def __init__(self, storage: Path, camera: str) -> None:
        self.folder = storage / FOLDER / camera
        self.learnt = self.folder / "learnt.txt"  # the last sample that online learning has had

    def files(self) -> dict[Path, tuple[int, int]]:
        """Each with the number of its floor and its own number, the oldest first."""
        found = ((file, _SAMPLE.fullmatch(file.name)) for file in self.folder.glob("*.png"))
        numbers = {file: (int(name[1]), int(name[2])) for file, name in found if name}
        return dict(sorted(numbers.items(), key=lambda item: item[1][1]))

    def models(self) -> list[Path]:
        """Those that online learning has fitted. The last is the one to use."""
        found = (file.parent for file in self.folder.glob(f"model*/{MANIFEST_FILE}"))
        return sorted((each for each in found if _MODEL.fullmatch(each.name)), key=model_number)

    def forget(self, floors: Iterable[int]) -> None:
        """The adapted models go too, and the robot adapts again to what is left."""
        chosen = set(floors)
        self.learnt.unlink(missing_ok=True)
        for model in self.models():
            shutil.rmtree(model)
        for floor in chosen:  # or a file that is being written would come back
            for draft in self.folder.glob(f".floor{floor}-*"):
                draft.unlink(missing_ok=True)
        for file, (floor, _) in self.files().items():
            if floor in chosen:
                file.unlink(missing_ok=True)


def model_number(model: Path) -> int:
    return int(model.name.removeprefix("model"))
