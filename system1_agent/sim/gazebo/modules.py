"""Gazebo's Python modules, whose names carry a version in the releases before Jetty."""

import importlib
from functools import cache
from importlib.util import find_spec
from typing import Any

from ...vocabulary import InputError

RELEASES = {
    "Jetty": {"sim": "", "transport": "", "msgs": ""},
    "Ionic": {"sim": "9", "transport": "14", "msgs": "11"},
    "Harmonic": {"sim": "8", "transport": "13", "msgs": "10"},
}


def gz(name: str) -> Any:
    """A module by its name in Jetty, such as `sim` or `msgs.image_pb2`."""
    library, dot, rest = name.partition(".")
    return importlib.import_module(f"gz.{library}{versions()[library]}{dot}{rest}")


@cache
def versions() -> dict[str, str]:
    """Of the newest release that is installed whole: the libraries of two do not mix."""
    for release in RELEASES.values() if find_spec("gz") else ():
        if all(find_spec(f"gz.{library}{version}") for library, version in release.items()):
            return release
    raise InputError(
        "the simulator needs Gazebo's Python modules: use `./run`, or for Harmonic install "
        "python3-gz-sim8, python3-gz-transport13 and python3-gz-msgs10"
    )
