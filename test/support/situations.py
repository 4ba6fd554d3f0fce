"""What the rules leave of a wanted velocity, for an arbiter on the bench."""

import math

from system1_agent.arbitration.safety.rules import rulings
from system1_agent.arbitration.safety.situation import Situation
from system1_agent.vocabulary import Odometry, Sector, Sense, Velocity

from .bench import Bench


def stops_within(room):
    """The speed, for the default robot: 0.15 s until its motors answer, and then 1 m/s²."""
    return math.sqrt(0.15**2 + 2 * room) - 0.15


def situation(bench, wanted, moving=(), **more):
    bench.run(x=0.0)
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
    return bench


def sectors(*each, sense=Sense.RANGE, **fields):
    return {"sense": sense, "sectors": tuple(Sector(*one) for one in each), **fields}
