"""What the rules leave of a wanted velocity, for an arbiter on the bench."""

import math

import numpy as np

from system1_agent.arbitration.safety.rules import rulings
from system1_agent.arbitration.safety.situation import Situation
from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.hazards import Hazard
from system1_agent.vocabulary import Odometry, Sector, Sense, Velocity

from .bench import Bench

BOX = [0.2, 0.1, -0.2, 0.1, -0.2, -0.1, 0.2, -0.1]
START = FixedPose(3 - 2j, 0.7, 5.0)  # at the origin, a mix-up of two frames would not show


def stops_within(room):
    """The speed, for the default robot: 0.15 s until its motors answer, and then 1 m/s²."""
    return math.sqrt(0.15**2 + 2 * room) - 0.15


def situation(bench, wanted, moving=(), **more):
    bench.run(x=0.0)
    if bench.odometry:
        bench.give(Odometry(bench.time, bench.pose, Velocity(*moving)))
    arbiter = bench.arbiter
    parts = arbiter.evidence, arbiter.interlocks, arbiter._user_rules
    return Situation(bench.time, Velocity(*wanted), *parts, more.pop("doubted_since", {}), **more)


def speeds(bench, wanted, moving=(), **more):
    """By rule: the lowest speed that it leaves, or the turn rate for a spin."""
    found = rulings(situation(bench, wanted, moving, **more))
    size = Velocity(*wanted).speed or abs(wanted[2])
    return {ruling.rule.name: ruling.limit.scale * size for ruling in reversed(found)}


def saying(*names, **settings):
    says = {name: settings.pop(name) for name in names if name in settings}
    bench = Bench(*names, **settings)
    bench.says.update(says)
    bench.arbiter.evidence.tracker.pose = START
    return bench


def sectors(*each, sense=Sense.RANGE, **fields):
    return {"sense": sense, "sectors": tuple(Sector(*one) for one in each), **fields}


def put(s, sensor, finding, *points, confidence=1.0, ago=None):
    """A hazard at these points of the robot's frame: in view, or last seen `ago` metres back."""
    pose, table = s.evidence.tracker.pose, s.evidence.hazard_map.table
    sense, fixed = s.evidence.sensors[sensor].sense, pose.to_fixed(np.array(points, complex))
    hazard = Hazard(sensor, sense, finding, confidence, fixed, pose)
    if ago is None:
        table.rows.append(hazard)
    else:
        table.remember(hazard, pose._replace(travelled=pose.travelled - ago))
    return s


def left_by(check, s):
    """The speed that each of a condition's limits leaves."""
    return [limit.scale * s.wanted.speed for limit in check(s)]
