"""Writes the manual's table of settings from their declarations.

./run python -m tools.settings_reference > docs/reference/settings.md
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from enum import Enum
from typing import Any, get_args, get_type_hints

from system1_agent.perception.features.settings import FeatureSettings
from system1_agent.settings.fields import plain
from system1_agent.settings.sensor import SensorSettings
from system1_agent.settings.sensor_types import BUILT_IN, SENSOR_TYPES
from system1_agent.settings.settings import Settings, is_changeable

INTRODUCTION = """\
# Settings

<!-- Written by: ./run python -m tools.settings_reference > docs/reference/settings.md -->

One file describes a robot. It has the form of a ROS 2 parameter file, and the `/**` and
`ros__parameters` lines may be left out. Everything except `sensors` has a default, and `1` means
the same as `1.0`. The file may be 256 kB long, and a mapping or a list may hold 256 entries.
`system1 check robot.yaml` prints the settings in force, or names the mistake.

Every value is also a parameter of the nodes. Those marked ✓ can be changed while the robot runs:

```sh
ros2 param set /arbiter robot.max_speed 0.2
```

Set them on `arbiter`, except for a `model`, which you set on the node that judges with it. A bad
value is refused, and the old one stays. A change lasts until the launch ends, even if the node is
started again meanwhile. To keep it for longer, write it in the file.
"""


def reference() -> str:
    common = {field.name: field for field in dataclasses.fields(SensorSettings)}
    parts = [INTRODUCTION, "## General\n", _table(Settings, "")]
    for field in dataclasses.fields(Settings):
        section = _section(get_type_hints(Settings)[field.name])
        if section is None:
            continue
        is_named = not dataclasses.is_dataclass(field.default)
        prefix = f"{field.name}.NAME." if is_named else f"{field.name}."
        doc = field.metadata["doc"]
        parts += [f"## `{prefix[:-1]}`\n", f"{doc[0].upper()}{doc[1:]}.\n", _table(section, prefix)]
        for name, kind in _built_in_types() if section is SensorSettings else ():
            parts += [f"### `type: {name}`\n", _table(kind, prefix, inherited=common)]
    parts.insert(
        parts.index("### `type: external`\n"),
        f"Each entry under `features` has these settings.\n\n{_table(FeatureSettings, '.')}",
    )
    return "\n".join(parts)


def _built_in_types() -> list[tuple[str, type]]:
    return [(name, SENSOR_TYPES[name]) for name in BUILT_IN]


def _section(hint: Any) -> type | None:
    """The class of a section, or of each entry in a mapping of them."""
    kinds = (kind for kind in (hint, *get_args(hint)) if isinstance(kind, type))
    return next((kind for kind in kinds if dataclasses.is_dataclass(kind)), None)


def _table(section: type, prefix: str, inherited: dict[str, Any] | None = None) -> str:
    rows = ["| Name | Default | Meaning | |", "|---|---|---|---|"]
    return "\n".join([*rows, *_rows(section, prefix, inherited or {})]) + "\n"


def _rows(section: type, prefix: str, inherited: dict[str, Any]) -> Iterator[str]:
    for field in dataclasses.fields(section):
        hint = get_type_hints(section)[field.name]
        if inherited.get(field.name) is field or (not prefix and _section(hint)):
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
        live = "✓" if is_changeable(prefix + field.name) else ""
        yield f"| `{field.name}` | {default} | {meaning[0].upper()}{meaning[1:]}. | {live} |"


if __name__ == "__main__":
    print(reference(), end="")
