"""Which files a model was fitted to, so that no score on those passes for a score on new ones."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

FILE = "trained_on.txt"


def fingerprint(file: Path) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()[:12]
    except OSError:  # whoever reads it next says why
        return ""


def record_training(model: Path, files: Iterable[Path]) -> None:
    (model / FILE).write_text("".join(f"{each}\n" for each in sorted(map(fingerprint, files))))


def trained_on(model: Path) -> set[str]:
    """Also what an ensemble's members were fitted to. Empty for a model from elsewhere."""
    lists = [*model.glob(FILE), *model.glob(f"*/{FILE}")]
    return {each for file in lists for each in file.read_text("ascii", "replace").split()}
