"""The files of the floors that one camera remembers. Listing them needs no model and no OpenCV."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

FOLDER = "floors"
_SAMPLE = re.compile(r"floor([0-9]{1,9})-([0-9]{1,12})\.png")


class FloorFiles:
    def __init__(self, storage: Path, camera: str) -> None:
        self.folder = storage / FOLDER / camera

    def files(self) -> dict[Path, tuple[int, int]]:
        """Each with the number of its floor and its own number, the oldest first."""
        found = ((file, _SAMPLE.fullmatch(file.name)) for file in self.folder.glob("*.png"))
        numbers = {file: (int(name[1]), int(name[2])) for file, name in found if name}
        return dict(sorted(numbers.items(), key=lambda item: item[1][1]))

    def forget(self, floors: Iterable[int]) -> None:
        chosen = set(floors)
        for file, (floor, _) in self.files().items():
            if floor in chosen:
                file.unlink(missing_ok=True)
