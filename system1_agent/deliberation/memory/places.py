"""The places that the operator has named, and those of them that the robot must stay out of."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...vocabulary import InputError, Pose
from ..json_file import read_json, write_json

FILE_NAME, FORMAT = "places.json", 1
MAX_PLACES, MAX_SPOTS = 100, 8
FARTHEST = 1e6  # m from the map's origin


@dataclass(frozen=True)
class NamedPlace:
    spots: tuple[Pose, ...]  # where it was named; the robot goes to the first
    keep_out: float = 0.0  # m round its spots; zero unless it is a zone
    launch: str = ""  # in which it was named
    is_lost: bool = False  # its frame has started afresh since then, so it is kept and not used

    def distances(self, points: NDArray[np.complex128]) -> NDArray[np.float64]:
        """From the area that its spots enclose."""
        corners = [complex(spot.x, spot.y) for spot in self.spots]
        nearest = np.full(points.shape, np.inf)
        for a, b in combinations_with_replacement(corners, 2):
            along = np.clip(((points - a) / (b - a)).real, 0, 1) if a != b else 0.0
            nearest = np.minimum(nearest, np.abs(points - a - along * (b - a)))
        for a, b, c in combinations(corners, 3):
            sides = [((points - p) * (q - p).conjugate()).imag for p, q in ((a, b), (b, c), (c, a))]
            nearest[np.all(np.greater(sides, 0), 0) | np.all(np.less(sides, 0), 0)] = 0.0
        return nearest

    def distance(self, pose: Pose) -> float:
        return float(self.distances(np.array([complex(pose.x, pose.y)]))[0])


class Places:
    """Its methods raise InputError when the file cannot be used, and never replace such a file."""

    def __init__(self, folder: Path, frame: str, launch: str = "") -> None:
        self._file, self._frame, self._launch = folder / FILE_NAME, frame, launch

    def all(self) -> dict[str, NamedPlace]:
        none: dict[str, NamedPlace] = {}
        frame, places = read_json(self._file, FORMAT, _parse, (self._frame, none))
        if places and frame != self._frame:
            raise InputError(f"the places in {self._file} lie in {frame}, not in {self._frame}")
        # Odometry begins wherever the robot is switched on.
        is_odometry = "odom" in frame.rpartition("/")[2].lower()
        return {
            name: replace(place, is_lost=is_odometry and place.launch != self._launch)
            for name, place in places.items()
        }

    def name(self, name: str, pose: Pose, *, extends: bool = False) -> None:
        """A zone is never moved by naming its place again, only made larger."""
        places = self.all()
        old = places.get(name)
        grows = old and not old.is_lost and (extends or old.keep_out)
        spots = (*old.spots, pose) if old and grows else (pose,)
        if len(spots) > MAX_SPOTS:
            raise InputError(f"a place has at most {MAX_SPOTS} spots; forget it and begin again")
        if not old and len(places) >= MAX_PLACES:
            raise InputError(f"there are {MAX_PLACES} places, which is the most; forget some")
        self.put(name, NamedPlace(spots, old.keep_out if old else 0.0, self._launch))

    def put(self, name: str, place: NamedPlace) -> None:
        self._save({**self.all(), name: place})

    def forget(self, name: str) -> None:
        self._save({each: place for each, place in self.all().items() if each != name})

    def at(self, pose: Pose | None, radius: float) -> str:
        """The nearest place within that radius; empty if there is none."""
        places = self.all().items()
        apart = {name: each.distance(pose) for name, each in places if pose and not each.is_lost}
        return min(
            (name for name in apart if apart[name] <= radius), key=apart.__getitem__, default=""
        )

    def _save(self, places: Mapping[str, NamedPlace]) -> None:
        stored = {
            name: {
                "spots": [[s.x, s.y, s.yaw] for s in place.spots],
                "keep_out": place.keep_out,
                "launch": place.launch,
            }
            for name, place in places.items()
        }
        write_json(self._file, {"format": FORMAT, "frame": self._frame, "places": stored})


def called(name: str) -> str:
    """As in "the kitchen", "room 12" and "Anna's room"."""
    if re.match(r"\w+'s ", name):
        return name.capitalize()
    return name if re.search(r" (\d+|[a-z])$", name) else f"the {name}"


def lost_place(name: str) -> str:
    return (
        f"I have lost {called(name)}, since it was named by odometry before this start. "
        f'Drive there, and say "this is {called(name)}".'
    )


def _parse(data: Any) -> tuple[str, dict[str, NamedPlace]]:
    places = {
        str(name): NamedPlace(
            tuple(Pose(*map(_finite, spot)) for spot in each["spots"]),
            _finite(each["keep_out"]),
            str(each.get("launch", "")),
        )
        for name, each in data["places"].items()
    }
    if not all(0 < len(p.spots) <= MAX_SPOTS and p.keep_out >= 0 for p in places.values()):
        raise ValueError
    return str(data["frame"]), places


def _finite(value: Any) -> float:
    if not math.fabs(value) < FARTHEST:
        raise ValueError
    return float(value)
