"""The criteria, on made-up truths: each can be missed, and is then named."""

import numpy as np
import pytest
from support.track import robot

from system1_agent.sim.robot import TICK, Truth
from system1_agent.sim.scene import Scene, Thing
from system1_agent.sim.track.legs import LegUnderWay, LostError
from system1_agent.sim.track.scenario import Goal, Leg
from system1_agent.vocabulary import Action, Decision, Mode, Pose, Velocity

# The robot, 0.15 m in radius, touches it at x = 1.
SCENE = Scene(things={"box": Thing(x=1.3, length=0.3)})
STOP = Leg(goal=Goal.STOP, speed=0.4, thing="box", least=0.1, most=0.2)


def judge(leg, *waypoints, sent=0.4, overridden=False):
    """Waypoints are times and places along x. Returns the leg once it is won."""
    times, places = zip((0, 0), *waypoints, strict=True)
    under_way = LegUnderWay(leg, SCENE, robot("demo"), Truth(0, Pose()))
    before = 0
    for time in np.arange(TICK, 20, TICK):
        x = np.interp(time, times, places)
        decision = Decision(
            time, Mode.GUARD, *[Velocity(sent)] * 3, Action.GO, overridden=overridden
        )
        if under_way.is_won(Truth(time, Pose(x), abs(x - before) / TICK), decision):
            return under_way
        before = x
    return None


def test_a_stop_within_the_band_wins():
    leg = judge(STOP, (2, 0.85))
    assert (leg.gap, leg.flaw) == (pytest.approx(0.15, abs=1e-3), "")


def test_a_false_stop_on_the_way_and_one_correction_are_no_chatter():
    assert judge(STOP, (1, 0.4), (2, 0.4), (3, 0.82), (4, 0.82), (5, 0.86)).flaw == ""


@pytest.mark.parametrize(
    ("waypoints", "reason"),
    [
        ([(2, 0.91)], "stopped 0.090 m short"),
        ([(2, 0.79)], "stood 0.210 m short"),
        ([(2, 0)], "stood 1.000 m short"),
        ([(2, 0.82), (3, 0.82), (3.2, 0.83), (4, 0.83), (4.2, 0.84)], "chattered"),
    ],
)
def test_a_bad_stop_is_a_flaw(waypoints, reason):
    assert reason in judge(STOP, *waypoints).flaw


def test_crossing_too_slowly_is_lost():
    cross = Leg(goal=Goal.CROSS, speed=0.4, x=0.5, pace=0.8, time_limit=3)
    assert judge(cross, (2, 0.8)).pace == pytest.approx(1)
    assert "kept only 50%" in judge(cross, (2, 0.8), sent=0.2).flaw
    with pytest.raises(LostError, match="not done in 3 s"):
        judge(cross, (2, 0.4))


def test_a_halt_needs_the_motors_told_to_stand():
    halt = Leg(goal=Goal.HALT, speed=0.4, duration=1, time_limit=2)
    assert judge(halt, (2, 0), sent=0.0)
    with pytest.raises(LostError, match="not done in 2 s"):
        judge(halt, (2, 0))


def test_speeding_under_the_override_is_lost():
    with pytest.raises(LostError, match="under the override"):
        judge(Leg(goal=Goal.TRAVEL, speed=0.4, least=0.3), (2, 0.8), overridden=True)
