"""A map and a robot that is put wherever a test wants it, with no arbiter and no judge.

The robot starts turned and far from the fixed frame's origin. Tests give and get spots as x + iy in
the frame of that start, and a sensor sits at the robot's centre unless a judgment says otherwise.
"""

import cmath
import json
from functools import cache, partial

import numpy as np

from system1_agent.arbitration.world.evidence import UPDATES, Evidence
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.hazards import Stage, points_of
from system1_agent.arbitration.world.projection import Observation
from system1_agent.arbitration.world.sonar_update import SonarUpdate
from system1_agent.arbitration.world.update import Update
from system1_agent.settings import Settings
from system1_agent.vocabulary import Finding, Judgment, Sector

START = FixedPose(3 - 2j, 2.0, 10.0)
SENSORS = {
    "sonar": {"type": "range", "mount": {"z": 0.05}},
    "sonar2": {"type": "range", "mount": {"z": 0.05}},
    "high_sonar": {"type": "range", "mount": {"z": 0.3}},
    "cliff": {"type": "range", "mount": {"z": 0.16, "pitch": 0.43}},
    "lidar": {"type": "scan", "mount": {"z": 0.05}},
    "lidar2": {"type": "scan", "mount": {"z": 0.05}},
    "depth": {"type": "depth", "mount": {"z": 0.2}},
    "depth2": {"type": "depth", "mount": {"z": 0.4}},
    "camera": {"type": "camera", "mount": {"z": 0.12, "pitch": 0.25}},
    "camera2": {"type": "camera", "mount": {"z": 0.3, "pitch": 0.25}},
    "detector": {"type": "detections", "mount": {"z": 0.2}},
    "own": {"type": "external"},
    "own2": {"type": "external"},
    "bumper": {"type": "bumper"},
    "base": {"type": "create3"},
    "imu": {"type": "imu"},
}


def sector(finding, end, width=0.05, confidence=1.0, near=0.0, bearing=None):
    """It ends at that spot, as seen from the sensor. One of the usual width has one point."""
    bearing = cmath.phase(end) if bearing is None else bearing
    return Sector(finding, bearing, width, abs(end), confidence, near)


free, obstacle, drop, unknown = (
    partial(sector, each)
    for each in (Finding.FREE, Finding.OBSTACLE, Finding.DROP, Finding.UNKNOWN)
)


def fixed(*spots):
    return START.to_fixed(np.array(spots, complex))


def spots(points):
    """To the millimetre."""
    return rounded(*START.to_robot(points))


def rounded(*spots):
    return {complex(round(each.real, 3), round(each.imag, 3)) for each in map(complex, spots)}


def pose(spot=0j, yaw=0.0, travelled=0.0):
    return FixedPose(START.to_fixed(complex(spot)), START.yaw + yaw, START.travelled + travelled)


def settings_of(*names, sensors=None, **settings):
    described = {
        name: {**SENSORS[name], "topic": name, **(sensors or {}).get(name, {})}
        for name in names or SENSORS
    }
    return _settings(json.dumps({"sensors": described, **settings}))


@cache
def _settings(text):
    return Settings.from_dict(json.loads(text))


class Scene:
    """By default the robot is round, has a radius of 0.15 m, and carries every sensor."""

    def __init__(self, *names, **settings):
        self.evidence = Evidence(settings_of(*names, **settings), 100.0)
        self.tracker, self.map = self.evidence.tracker, self.evidence.hazard_map
        self.body = self.evidence.envelope.footprint
        self.tracker.pose = START
        self.tracker.rewind(100.0)

    @property
    def pose(self):
        return self.tracker.pose

    @property
    def now(self):
        return self.tracker.now

    def go(self, spot=0j, yaw=0.0):
        there = pose(spot, yaw)
        travelled = self.pose.travelled + abs(there.position - self.pose.position)
        self.tracker.pose = there._replace(travelled=travelled)

    def judgment(self, sensor, *sectors, after=0.1, **fields):
        """It is captured `after` so many seconds."""
        self.tracker.now += after
        settings = self.evidence.settings.sensors[sensor]
        height = settings.mount.z if settings.mount else 0.0
        usual = {"sense": settings.sense, "captured": self.now, "valid_for": 0.4, "z": height}
        return Judgment(sensor, sectors=sectors, **{**usual, **fields})

    def observe(self, sensor, *sectors, **fields):
        judgment = self.judgment(sensor, *sectors, **fields)
        return Observation(judgment, self.pose, self.evidence.settings, self.body, 3.0)

    def see(self, sensor, *sectors, times=1, travel_error=0.0, **fields):
        """Updates the map, without the evidence's checks."""
        for _ in range(times):
            seen = self.observe(sensor, *sectors, **fields)
            update = SonarUpdate if "sonar" in sensor else UPDATES.get(seen.judgment.sense, Update)
            update(self.map, seen, travel_error).apply()

    def take(self, sensor, *sectors, **fields):
        return self.evidence.take(self.judgment(sensor, *sectors, **fields))

    def hazard(self, sensor, *spots, finding=Finding.OBSTACLE, confidence=1.0):
        return self.observe(sensor, after=0.0).hazard(finding, confidence, fixed(*spots))

    def know(self, sensor, *spots, stage=Stage.REMEMBERED, **fields):
        hazard = self.hazard(sensor, *spots, **fields)
        if stage is Stage.REMEMBERED:
            self.map.table.remember(hazard, self.pose)
        else:
            self.map.table.rows.append(hazard._replace(stage=stage))

    def found(self, sensor=""):
        return spots(points_of(self.map.table.of(Stage.FOUND, sensor)))

    def confirmed(self, sensor=""):
        return spots(points_of(self.map.table.of(Stage.CONFIRMED, sensor)))

    def remembered(self, sensor=""):
        return spots(points_of(self.map.table.of(Stage.REMEMBERED, sensor)))

    def is_floor(self, spot):
        return self.map.ground.is_floor(fixed(spot))[0]
