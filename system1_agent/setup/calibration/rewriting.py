"""Changes values in a robot file, and keeps its comments and a copy of the old one."""

from __future__ import annotations

import io
import os
import shutil
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from ...settings.robot_file import naming, parse_settings, robot_text, unwrap
from ...vocabulary import InputError
from ...vocabulary.files import write_whole
from ..draft import GUESS


def check_writable(file: Path) -> None:
    """Root may write anything, but its owner has made a file read-only for a reason."""
    for each in (file.resolve(), file.resolve().parent):
        if not (os.access(each, os.W_OK) and each.stat().st_mode & 0o222):
            raise InputError(f"{each} is read-only; copy the robot file, or use --dry-run")


def rewrite(file: Path, changes: Mapping[str, Any]) -> Path:
    """Returns where the old file is. At any moment, `file` is either the old one or the new one."""
    file = file.resolve()
    with naming(file):
        before = robot_text(file)
        wanted = parse_settings(before).changed(changes)
    try:
        text = _changed(before, changes)
        is_right = parse_settings(text) == wanted
    except (InputError, YAMLError):
        is_right = False
    if not is_right:
        raise InputError(f"{file} cannot be changed without harm; enter the values by hand")
    names = (file.with_name(f"{file.name}.old{number or ''}") for number in count())
    old = next(name for name in names if not os.path.lexists(name))
    try:
        newline = "\r\n" if b"\r" in file.read_bytes() else "\n"
        shutil.copy2(file, old)
        write_whole(file, text.replace("\n", newline).encode())
        shutil.copymode(old, file)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None
    return old


def _changed(text: str, changes: Mapping[str, Any]) -> str:
    yaml, written = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    indents = sorted({len(line) - len(line.lstrip()) for line in lines})
    yaml.indent(mapping=indents[1] - indents[0] if len(indents) > 1 else 2)
    document = yaml.load(text + "\n")
    for name, value in changes.items():
        *sections, key = name.split(".")
        place = unwrap(document)
        for section in sections:
            if place.get(section) is None:
                place[section] = CommentedMap()
            elif place[section].anchor.value:  # other sensors may share it
                place[section] = CommentedMap(place[section].items())
            place = place[section]
        _put(place, key, yaml.load(str(value)))  # so that a list stays on one line
    yaml.dump(document, written)
    return written.getvalue()


def _put(place: Any, key: str, value: Any) -> None:
    # ruamel.yaml hangs a comment on the value before it, and with it the comment lines that follow.
    remarks = {name: tokens[2] for name, tokens in place.ca.items.items() if tokens[2]}
    if key in remarks and remarks[key].value.startswith(f"# {GUESS}"):
        remarks[key].value = "# measured\n" + remarks[key].value.partition("\n")[2]
    if key not in place:
        busy = [name for name, remark in remarks.items() if remark.value.count("\n") > 1]
        free = [
            at for at, k in enumerate(place, 1) if k not in busy and not isinstance(place[k], dict)
        ]
        place.insert(max(free, default=0), key, value)
    place[key] = value
