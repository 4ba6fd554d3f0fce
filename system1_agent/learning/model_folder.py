"""Writes a model's folder, so that a failure loses nothing that was there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..perception.features.rules import RULES_FILE
from ..perception.models.manifest import MANIFEST_FILE
from ..vocabulary import InputError


@contextmanager
def new_model_folder(folder: Path, replace: bool) -> Iterator[Path]:
    """Yields a scratch folder, whose files go to `folder` if all went well.

    Enter it before training, so that a folder which cannot be had is refused at once.
    """
    try:
        if folder.exists() and any(folder.iterdir()):
            if not (folder / MANIFEST_FILE).exists():
                raise InputError(f"{folder} holds other files; name a new folder with --out")
            if not replace:
                raise InputError(f"{folder} holds a model; give --replace, or another --out")
        parent = folder.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".system1-", dir=parent) as scratch:
            yield Path(scratch)
            folder.mkdir(exist_ok=True)
            # These parts of an old model would be taken for the new one's.
            (folder / RULES_FILE).unlink(missing_ok=True)
            for member in folder.glob("member[1-8]_*"):
                shutil.rmtree(member, ignore_errors=True)
            for file in Path(scratch).iterdir():
                if file.is_dir():
                    shutil.rmtree(folder / file.name, ignore_errors=True)
                shutil.move(file, folder / file.name)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
