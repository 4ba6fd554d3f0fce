"""Reads the `planner` section alone, for a planner that serves no one robot."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..vocabulary import InputError
from .fields import build
from .planner import PlannerSettings
from .robot_file import read_yaml, unwrap


@dataclass(frozen=True)
class _File:
    planner: PlannerSettings


def load_planner_settings(path: str) -> PlannerSettings:
    """From a robot file, or one that holds only that section. No path gives the defaults."""
    if not path:
        return PlannerSettings()
    file = Path(path).expanduser()
    try:
        data = unwrap(read_yaml(file))
        entries = data.items() if isinstance(data, dict) else ()
        section = {key: value for key, value in entries if str(key).split(".")[0] == "planner"}
        if not section:
            raise InputError("has no planner section")
        planner = build(_File, section).planner
        encoder = str(file.resolve().parent / Path(planner.describer).expanduser())
        return replace(planner, describer=encoder) if planner.has_encoder else planner
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def load_fleet_settings(path: str) -> PlannerSettings:
    """Those of a fleet's planner, which must have a model of its own to ask."""
    planner = load_planner_settings(path)
    if not planner.runs_here:
        raise InputError(f"{path}: planner.backend {planner.backend} names no model")
    return planner
