"""Exact lidar scans of boards, each given by its two ends. Points are complex numbers."""

import math

import numpy as np

from system1_agent.arbitration.safety.footprint import Footprint
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.projection import Observation
from system1_agent.settings import Settings
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense

START = FixedPose(2 + 1j, 2.0)  # where the boards' frame lies in the arbiter's
BEAM, RANGE = math.radians(1), 8.0
BEARINGS = (np.arange(360) + 0.5) * BEAM
LIDAR = {"sensors": {"lidar": {"type": "scan", "topic": "scan"}}}
SETTINGS = Settings.from_dict(LIDAR)
ROOM = [(3 - 2j, 3 + 1.5j), (3 + 1.5j, -2 + 1.5j), (-2 + 1.5j, -2 - 2j), (-2 - 2j, 3 - 2j)]


def board(middle, width=0.3):
    """Across the x axis."""
    return middle - 0.5j * width, middle + 0.5j * width


def observed(sectors, captured=100.0, pose=START, mount=0j, settings=SETTINGS):
    origin = {"x": mount.real, "y": mount.imag}
    judgment = Judgment("lidar", Sense.RANGE, captured, 0.4, sectors=tuple(sectors), **origin)
    return Observation(judgment, pose, settings, Footprint(settings.robot), RANGE)


def scan(boards, captured, true, reckoned=None, mount=0j, settings=SETTINGS):
    """By a robot that is at `true` among the boards, and takes itself to be at `reckoned`."""
    ranges, rays = np.full(len(BEARINGS), RANGE), np.exp(1j * BEARINGS)
    for ends in boards:
        one, other = ((true.to_robot(end) - mount) / rays for end in ends)
        met = np.flatnonzero(one.imag * other.imag < 0)
        one, along = one[met], (other - one)[met]
        distance = one.real - one.imag * along.real / along.imag
        ranges[met] = np.minimum(ranges[met], np.where(distance > 0, distance, RANGE))
    sectors = (
        Sector(Finding.OBSTACLE if distance < RANGE else Finding.FREE, bearing, BEAM, distance)
        for bearing, distance in zip(BEARINGS.tolist(), ranges.tolist(), strict=True)
    )
    return observed(sectors, captured, START.then(reckoned or true), mount, settings)
