"""Writes the manual's table of settings from their declarations.

./run python -m tools.settings_reference > docs/reference/settings.md
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any, get_args, get_type_hints

from system1_agent.perception.detections.settings import ClassSettings
from system1_agent.perception.features.settings import FeatureSettings
from system1_agent.settings.fields import plain
from system1_agent.settings.sensor import SensorSettings
from system1_agent.settings.sensor_types import BUILT_IN, SENSOR_TYPES
from system1_agent.settings.settings import Settings, is_changeable

INTRODUCTION = """\
# Settings

<!-- Written by: ./run python -m tools.settings_reference > docs/reference/settings.md -->

One file describes a robot. It has the form of a ROS 2 parameter file, and the `/**` and
`ros__parameters` lines may be left out. Only `sensors` is required, and `1` will do for `1.0`.
The file may be 256 kB long, and a mapping or a list may hold 256 entries.

Every setting is also a ROS parameter. Those marked ✓ can be changed while the robot runs, and the
change lasts until the launch ends. Set them on `arbiter`, or a `model` on the node that uses it.

```sh
ros2 param set /arbiter robot.max_speed 0.2
```
"""
FEW = 6  # a section with fewer settings shares the last table
ENTRIES = {"detections": ("classes", ClassSettings), "features": ("features", FeatureSettings)}


def reference() -> str:
    parts = [INTRODUCTION, "## General\n", _table(_rows(Settings, ""))]
    others: list[str] = []
    first_of: dict[type, str] = {}
    for field in dataclasses.fields(Settings):
        section = _section(get_type_hints(Settings)[field.name])
        if section is None:
            continue
        is_named = not dataclasses.is_dataclass(field.default)
        prefix = f"{field.name}.NAME." if is_named else f"{field.name}."
        if not is_named and len(dataclasses.fields(section)) < FEW:
            twin = first_of.setdefault(section, prefix)
            if twin == prefix:
                others += _rows(section, prefix, shown=prefix)
            else:
                others.append(f"| `{prefix}*` | | The same settings as `{twin}*`. |")
            continue
        parts += [f"## `{prefix[:-1]}`\n", _table(_rows(section, prefix))]
        if section is SensorSettings:
            parts += _sensor_types(prefix)
    return "\n".join([*parts, "## Other settings\n", _table(others)])


def _sensor_types(prefix: str) -> Iterator[str]:
    common = list(_rows(SensorSettings, prefix))
    first_with: dict[str, str] = {}  # each row stands once, under the first type that has it
    for name in BUILT_IN:
        rows = [row for row in _rows(SENSOR_TYPES[name], prefix) if row not in common]
        shared: dict[str, list[str]] = {}
        for row in rows:
            if first_with.setdefault(row, name) != name:
                shared.setdefault(first_with[row], []).append(row.split()[1])
        yield f"### `type: {name}`\n"
        yield _table(row for row in rows if first_with[row] == name)
        for other, names in shared.items():
            yield f"Like `{other}`, it also has {_listed(names)}.\n"
        if name in ENTRIES:
            key, entry = ENTRIES[name]
            yield f"Each entry under `{key}` has these settings.\n"
            yield _table(_rows(entry, "."))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _section(hint: Any) -> type | None:
    """The class of a section, or of each entry in a mapping of them."""
    kinds = (kind for kind in (hint, *get_args(hint)) if isinstance(kind, type))
    return next((kind for kind in kinds if dataclasses.is_dataclass(kind)), None)


def _table(rows: Iterable[str]) -> str:
    return "\n".join(["| Name | Default | Meaning |", "|---|---|---|", *rows]) + "\n"


def _rows(section: type, prefix: str, shown: str = "") -> Iterator[str]:
    for field in dataclasses.fields(section):
        hint = get_type_hints(section)[field.name]
        if not prefix and _section(hint):
            continue
        choices = field.metadata["choices"]
        if isinstance(hint, type) and issubclass(hint, Enum):
            choices = [member.value for member in hint]
        meaning = field.metadata["doc"] + (f" ({', '.join(choices)})" if choices else "")
        if field.default is field.default_factory is dataclasses.MISSING:
            default = "required"
        elif field.default in (None, (), "", dataclasses.MISSING):
            default = ""
        else:
            default = f"`{json.dumps(plain(field.default))}`".replace('"', "")
        name = f"`{shown}{field.name}`" + " ✓" * is_changeable(prefix + field.name)
        yield f"| {name} | {default} | {meaning[0].upper()}{meaning[1:]}. |"


if __name__ == "__main__":
    print(reference(), end="")
