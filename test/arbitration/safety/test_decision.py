import pytest
from support.bench import Bench
from support.situations import situation

from system1_agent.arbitration.safety.decision import decision_of
from system1_agent.arbitration.safety.rules import RULES, Ruling
from system1_agent.arbitration.safety.situation import Limit
from system1_agent.arbitration.safety.speed_limiter import LimitedVelocity
from system1_agent.vocabulary import Hold, Velocity

RULE = {rule.name: rule for rule in RULES}
DROPPED = "the command's sideways part is dropped, because robot.drive is differential"


def decided(wanted, command=(0.4,), manoeuvre="", mode="guard", **scales):
    s = situation(Bench(mode=mode), wanted)
    found = [
        Ruling(RULE[name], Limit(scale, f"by {name}", "front", 0.9, Hold.OUT_OF_VIEW))
        for name, scale in scales.items()
    ]
    limited = LimitedVelocity(s.wanted.scaled(min(scales.values(), default=1)), found)
    return decision_of(s, limited, Velocity(*command), manoeuvre, silent=False)


@pytest.mark.parametrize(
    ("wanted", "more", "said"),
    [
        ((0.4,), {}, "go: the way is clear"),
        ((0.4,), {"doubt": 1.0}, "go: the way is clear"),
        ((0.4,), {"jolt": 0.9}, "slow: by jolt"),
        ((0.4,), {"obstacle": 0.0, "jolt": 0.5}, "stop: by obstacle"),
        ((), {}, "idle: no motion is wanted"),
        ((), {"manoeuvre": "wait"}, "idle: waiting"),
        ((0.4,), {"command": (0.4, 0.1)}, f"go: {DROPPED}"),
        ((0.4, 0.1), {"command": (0.4, 0.1)}, "go: the way is clear"),
        ((0.4,), {"command": (0.4, 0.1), "manoeuvre": "wander"}, "go: the way is clear"),
        ((0.4,), {"command": (0.4, 0.1), "obstacle": 0.0}, "stop: by obstacle"),
    ],
)
def test_it_says_what_it_does_and_why(wanted, more, said):
    assert str(decided(wanted, **more)) == said


@pytest.mark.parametrize(
    ("scale", "named"),
    [(0.5, ("doubt", "front", 0.9, Hold.OUT_OF_VIEW)), (1.0, ("", "", 1.0, Hold.USUAL))],
)
def test_it_names_a_rule_and_its_sensor_only_if_that_took_speed_away(scale, named):
    decision = decided((0.4,), doubt=scale)
    assert (decision.rule, decision.sensor, decision.confidence, decision.hold) == named


@pytest.mark.parametrize(
    ("mode", "scales", "speed"),
    [
        ("guard", {"jolt": 0.5}, 0.2),
        ("observe", {"obstacle": 0.0}, 0.4),
        ("observe", {"repeated_impacts": 0.0, "told_to_stop": 0.0}, 0.0),
    ],
)
def test_in_observe_mode_only_a_rule_that_always_holds_changes_the_command(mode, scales, speed):
    assert decided((0.4,), mode=mode, **scales).sent == Velocity(speed)
