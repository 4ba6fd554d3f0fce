"""Who is put between the driver and the motors, and with which of the robot's sensors."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace

from system1_agent.agent import Agent
from system1_agent.deliberation.deciders.fallback import fallback_verdict
from system1_agent.settings import Settings
from system1_agent.sim.track import Guard, Scenario
from system1_agent.sim.track.scenario import Fault
from system1_agent.vocabulary import Case, Input, Reading, Sense, Step, Word

from .approach import Approach
from .rivals import CameraAlone, NoGuard, Zones

PLANNER_DELAY = 2.0
_OUTWARD = (Sense.RANGE, Sense.DEPTH)


class Contestant(Word):
    OURS = "ours"
    NO_GUARD = "no_guard"
    ZONES = "zones"
    APPROACH = "approach"
    CAMERA_ALONE = "camera_alone"
    WITHOUT_CAMERA = "without_camera"
    WITHOUT_SYSTEM2 = "without_system2"
    SECOND_PASS = "second_pass"
    NODES = "nodes"


TITLES = {
    Contestant.OURS: "ours",
    Contestant.NO_GUARD: "no guard",
    Contestant.ZONES: "fixed zones",
    Contestant.APPROACH: "time to collision",
    Contestant.CAMERA_ALONE: "camera alone",
    Contestant.WITHOUT_CAMERA: "ours without the camera",
    Contestant.WITHOUT_SYSTEM2: "ours without System 2",
    Contestant.SECOND_PASS: "ours on a second pass",
    Contestant.NODES: "ours through the real nodes",
}
SIMPLE = {
    Contestant.NO_GUARD: NoGuard,
    Contestant.ZONES: Zones,
    Contestant.APPROACH: Approach,
    Contestant.CAMERA_ALONE: CameraAlone,
}
RIVALS = (*SIMPLE, Contestant.WITHOUT_CAMERA, Contestant.WITHOUT_SYSTEM2)


class SlowlyAdvised:
    """The agent, with the fallback's verdicts as late as a planner's would be."""

    def __init__(self, settings: Settings, delay: float) -> None:
        self.agent = Agent(settings, lambda _: None)
        self._delay = delay
        self._asked: list[Case] = []

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        due = [case for case in self._asked if time >= case.opened + self._delay]
        step = self.agent.step(time, [*map(fallback_verdict, due), *inputs])
        self._asked = [
            case
            for case in (*self._asked, *step.cases)
            if case not in due and case.id not in step.withdrawn
        ]
        return step


def fitted(contestant: Contestant, settings: Settings) -> Settings | None:
    """The robot with only the sensors that it uses, so that no other is rendered. None if the
    robot lacks what the contestant is about."""
    cameras = {n: s for n, s in settings.sensors.items() if s.sense is Sense.VISION}
    others = {n: s for n, s in settings.sensors.items() if n not in cameras}
    rangers = {n: s for n, s in others.items() if s.type == "range"}
    sensors = {
        # A robot must have a sensor.
        Contestant.NO_GUARD: dict(list((others or cameras).items())[:1]),
        Contestant.ZONES: rangers,
        Contestant.APPROACH: {
            n: s for n, s in others.items() if s.sense in _OUTWARD and s.type != "cloud"
        },
        Contestant.CAMERA_ALONE: dict(list(cameras.items())[:1]),
        Contestant.WITHOUT_CAMERA: others if cameras else {},
        Contestant.SECOND_PASS: settings.sensors if cameras else {},
    }.get(contestant, settings.sensors)
    if sensors is settings.sensors:
        return settings
    # The user's own rules may name a sensor that is left out.
    return replace(settings, sensors=sensors, rules={}, states={}) if sensors else None


def make_guard(contestant: Contestant, settings: Settings, scenario: Scenario) -> Guard:
    settings = replace(settings, mode=scenario.mode)
    if contestant in SIMPLE:
        return SIMPLE[contestant](settings)
    if contestant is Contestant.WITHOUT_SYSTEM2:
        return SlowlyAdvised(settings, math.inf)
    is_down = any(leg.fault is Fault.PLANNER_DOWN for leg in scenario.legs.values())
    return SlowlyAdvised(settings, settings.planner.deadline if is_down else PLANNER_DELAY)
