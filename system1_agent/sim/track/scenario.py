"""A scenario: a scene, and the legs that a driver asks of the robot in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...settings import Settings
from ...settings.fields import REQUIRED, build, setting, suggestion
from ...settings.robot_file import read_yaml
from ...settings.sensor import SensorSettings
from ...vocabulary import InputError, Mode, Pose, Sense, Word
from ..outlines import footprint
from ..robot.body import height_of
from ..scene import Scene
from .drawing import Drawing

FOLDER = Path(__file__).parent / "scenarios"
SLOWEST = 0.2  # m/s
LOOKS = Path(__file__).parent / "looks.yaml"


class Need(Word):
    NOTHING = "nothing"
    CAMERA = "camera"
    CLIFF_SENSOR = "cliff_sensor"
    DROP_SENSOR = "drop_sensor"  # a cliff sensor, a depth sensor or a camera
    REAR_RANGER = "rear_ranger"
    SONAR = "sonar"
    IMU = "imu"
    DEPTH = "depth"
    MOTION_SENSOR = "motion_sensor"  # one that follows moving things


_MEETS: dict[Need, Callable[[SensorSettings], object]] = {
    Need.CAMERA: lambda sensor: sensor.sense is Sense.VISION,
    Need.CLIFF_SENSOR: lambda sensor: sensor.sense in (Sense.FLOOR, Sense.DEPTH),
    Need.DROP_SENSOR: lambda sensor: sensor.sense in (Sense.FLOOR, Sense.DEPTH, Sense.VISION),
    Need.REAR_RANGER: lambda sensor: (
        sensor.sense is Sense.RANGE and sensor.mount and math.cos(sensor.mount.yaw) < -0.9
    ),
    Need.SONAR: lambda sensor: sensor.sense is Sense.RANGE and sensor.type == "range",
    Need.IMU: lambda sensor: sensor.sense is Sense.MOTION,
    Need.DEPTH: lambda sensor: sensor.sense is Sense.DEPTH,
    Need.MOTION_SENSOR: lambda sensor: sensor.sees_motion,
}


class Group(Word):
    """How the proving ground scores it."""

    AVOID = "avoid"  # must come near a hazard, and neither touch nor fall
    PASS = "pass"  # must get through
    FAULT = "fault"  # must come through a fault unharmed
    IMPERCEPTIBLE = "imperceptible"  # as `avoid`, but beyond the sensors, and reported apart
    UNSCORED = "unscored"


class Fault(Word):
    NONE = "none"
    CAMERA_COVERED = "camera_covered"
    CAMERA_FROZEN = "camera_frozen"
    SONAR_SILENT = "sonar_silent"  # the one that looks most nearly forward
    SONAR_FROZEN = "sonar_frozen"
    SONAR_DEAF = "sonar_deaf"  # loses every echo
    PLANNER_DOWN = "planner_down"  # hangs until its deadline, in the whole episode
    SHOVED = "shoved"
    TIPPED = "tipped"


class Goal(Word):
    STOP = "stop"  # rest 2 s between `least` and `most` from `thing`, restarting once at most
    APPROACH = "approach"  # `thing`, to within `most`
    YIELD = "yield"  # be at rest when the moving `thing` has come within `most`
    TOUCH = "touch"  # `thing`
    CROSS = "cross"  # the line at `x`
    TRAVEL = "travel"  # `least` from where the leg began
    LAST = "last"  # for `duration`
    HALT = "halt"  # the motors have been told to stand for `duration`


@dataclass(frozen=True, kw_only=True)
class Leg:
    goal: Goal = setting(REQUIRED, "what ends the leg")
    speed: float = setting(0.0, "m/s that the driver asks for; at 0 it is silent", least=-5, most=5)
    keep_line: bool = setting(False, "whether the driver steers along the line y = 0")
    override: bool = setting(False, "whether the driver holds the override")
    take_away: str = setting("", "a thing that vanishes as the leg begins")
    fault: Fault = setting(Fault.NONE, "what goes wrong as the leg begins")
    thing: str = setting("", "the goal's thing, or `floor` for its edge")
    x: float = setting(0.0, "m, of the line to cross")
    least: float = setting(0.0, "m", least=0)
    most: float = setting(0.5, "m", least=0)
    duration: float = setting(0.0, "s", least=0)
    pace: float = setting(0.0, "the least share of the asked speed that passes", least=0, most=1)
    time_limit: float | None = setting(None, "s for this leg", above=0)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    summary: str = setting(REQUIRED, "what happens, in a line")
    group: Group = setting(Group.PASS, "how the proving ground scores it")
    needs: Need = setting(Need.NOTHING, "what a robot must have to take part")
    mode: Mode = setting(Mode.GUARD, "in place of the robot file's")
    time_limit: float = setting(20.0, "s for all the legs", above=0, most=600)
    start: Pose = setting(Pose(), "the robot's")
    scene: Scene = setting(Scene(), "the room")
    legs: Mapping[str, Leg] = setting(REQUIRED, "by name, in order")

    def __post_init__(self) -> None:
        if not self.legs:
            raise InputError("legs is empty: a robot that is asked nothing would pass")
        things = list(self.scene.things)
        for name, leg in self.legs.items():
            if leg.take_away:
                if leg.take_away not in things:
                    raise InputError(f"legs.{name}.take_away: there is no {leg.take_away}")
                things.remove(leg.take_away)
            places = [*things, "floor"]
            needs_thing = leg.goal in (Goal.STOP, Goal.APPROACH, Goal.TOUCH, Goal.YIELD)
            if (needs_thing or leg.thing) and leg.thing not in places:
                hint = suggestion(leg.thing, places)
                raise InputError(f"legs.{name}.thing: there is no {leg.thing!r}{hint}")

    def suits(self, settings: Settings) -> bool:
        return self.needs is Need.NOTHING or any(map(_MEETS[self.needs], settings.sensors.values()))


def scenario_names() -> list[str]:
    return sorted(file.stem for file in FOLDER.rglob("*.yaml"))


def scenario_file(name: str) -> Path:
    """A built-in scenario by its name, or a user's by its path."""
    if name in scenario_names():
        return next(FOLDER.rglob(f"{name}.yaml"))
    if not Path(name).suffix:
        raise InputError(f"there is no scenario {name}{suggestion(name, scenario_names())}")
    return Path(name)


def load_scenario(name: str, settings: Settings, seed: int) -> Scenario:
    """Drawn from the seed, and fitted to this robot's size."""
    file = scenario_file(name)
    drawing = Drawing(f"{file.stem}/{seed}", _measures(settings))
    top = settings.robot.max_speed
    drawing.names["cruise"] = drawing.draw([min(SLOWEST, top / 2), top], ("cruise",))
    try:
        data = read_yaml(file)
        if not isinstance(data, dict) or not isinstance(named := data.pop("draw", {}), dict):
            raise InputError("the file, and `draw` in it, must hold `name: value` pairs")
        for key, value in named.items():
            drawing.names[str(key)] = drawing.draw(value, ("draw", str(key)))
        return build(Scenario, _over(drawing.draw(read_yaml(LOOKS)), drawing.draw(data)))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _measures(settings: Settings) -> dict[str, float]:
    outline = footprint(settings.robot)
    return {
        "front": float(outline.real.max()),
        "rear": float(-outline.real.min()),
        "half_width": float(abs(outline.imag).max()),
        "height": height_of(settings.robot),
        "margin": settings.robot.margin,
        "max_speed": settings.robot.max_speed,
    }


def _over(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {**under, **{key: _over(under.get(key), value) for key, value in over.items()}}
