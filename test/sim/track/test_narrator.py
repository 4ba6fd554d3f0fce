from system1_agent.sim.track.narrator import Narrator
from system1_agent.vocabulary import Action, Decision, Event, Mode, Step, Velocity


class Script:
    """Goes, is slowed for a moment by a stray echo, and stops at something that draws near."""

    def step(self, time, inputs):
        action, rule, reason = Action.GO, "", "the way is clear"
        if 1 <= time < 1.1 or time >= 2:
            action = Action.SLOW if time < 2 else Action.STOP
            rule, reason = "obstacle", f"front sonar {2.5 - time:.1f} m"
        decision = Decision(time, Mode.AUTO, *[Velocity()] * 3, action, rule, reason=reason)
        return Step(decision, events=(Event(time, "reset"),) if time == 2.4 else ())


def test_it_tells_events_and_the_changes_that_last():
    said = []
    narrator = Narrator(Script(), said.append)
    for tick in range(125):
        narrator.step(tick / 50, [])
    assert said == [
        "  0.2 s  go: the way is clear",
        "  2.2 s  stop: front sonar 0.3 m",
        "  2.4 s  reset",
    ]
