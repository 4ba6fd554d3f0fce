"""What the simulator can build of a robot file, and what it must assume to do so."""

from collections.abc import Collection
from dataclasses import replace

from ...perception.sensor_type import type_of
from ...settings import Settings
from ...settings.fields import suggestion
from ...settings.robot import DriveType
from ...vocabulary import InputError, Sense


def fitted(
    settings: Settings, without: Collection[str] = (), *, joins: bool = False
) -> tuple[Settings, list[str]]:
    """The settings less those sensors, with the mounts assumed, and a line on each assumption.

    A user's own judge can run only if the simulator `joins` their ROS graph.
    """
    external = [name for name, each in settings.sensors.items() if not type_of(each).node]
    unjudged = [] if joins else [name for name in external if name not in without]
    without = [*without, *unjudged]
    for name in without:
        if name not in settings.sensors:
            raise InputError(f"there is no sensor {name}{suggestion(name, settings.sensors)}")
    sensors = {name: each for name, each in settings.sensors.items() if name not in without}
    notes = [f"{name} is left out, since its judge is your own node" for name in unjudged]
    for name, sensor in sensors.items():
        if sensor.mount is None and (mount := type_of(sensor).usual_mount):
            sensors[name] = replace(sensor, mount=mount)
            height = f", {mount.z:g} m up" if mount.z else ""
            notes.append(f"{name} has no mount, so it is put level at the centre{height}")
    rules = {name: rule for name, rule in settings.rules.items() if rule.sensor not in without}
    notes += [f"rule {name} goes with its sensor" for name in settings.rules if name not in rules]
    settings = replace(settings, sensors=sensors, rules=rules)
    check_buildable(settings)
    return settings, notes


def check_buildable(settings: Settings) -> None:
    """Raises one InputError that names all that cannot be simulated."""
    faults = []
    if settings.robot.drive is not DriveType.DIFFERENTIAL:
        faults.append(f"robot.drive: it has no {settings.robot.drive} drive, only differential")
    for name, sensor in settings.sensors.items():
        if not type_of(sensor).node:
            continue
        if not type_of(sensor).simulated:
            faults.append(f"sensors.{name}: it has no sensor of type {sensor.type}")
        elif sensor.sense in (Sense.MOTION, Sense.TOUCH):
            continue  # it looks nowhere
        elif sensor.mount is None:
            faults.append(f"sensors.{name}.mount is missing, and it has no tf_static to look in")
        elif sensor.mount.z <= 0:
            faults.append(f"sensors.{name}.mount.z must give its height above the floor")
    if faults:
        raise InputError(f"the simulator cannot build this robot: {'; '.join(faults)}")
