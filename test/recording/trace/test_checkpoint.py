import json
from collections import deque
from enum import Enum
from itertools import islice
from typing import get_type_hints

import pytest
from support.flat_world import Lidar, Post, World
from support.solids import Depth
from support.stream import Stream

from system1_agent.recording.trace.checkpoint import restore_state, save_state
from system1_agent.recording.trace.records import MALFORMED
from system1_agent.vocabulary import Decider, Verdict


@pytest.mark.parametrize("seed", range(6))
def test_a_restored_arbiter_goes_on_exactly_as_the_first(seed):
    def planner(case):
        return Verdict(case.id, case.answers[seed % len(case.answers)], Decider.PLANNER)

    stream = Stream(seed, ["auto", "assist", "guard"][seed % 3], overrides=True, planner=planner)
    agent, twin = stream.agent, None
    for number, step in enumerate(stream):
        if twin:
            assert twin.step(stream.time, agent.given) == step
        if number % 25 == 0:
            # From the twin, so that whatever one checkpoint loses stays lost.
            text = json.dumps(save_state(twin or agent.arbiter), allow_nan=False)
            twin = restore_state(json.loads(text), agent.arbiter.settings)


def attributes(value):
    """Of the arbiter's own objects under this one, each as its class and its name."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple | deque):
        for item in value:
            yield from attributes(item)
    elif ".arbitration." in type(value).__module__ and not isinstance(value, Enum):
        for name, item in getattr(value, "__dict__", {}).items():
            yield type(value), name
            yield from attributes(item) if name in get_type_hints(type(value)) else ()


def test_all_that_the_arbiter_keeps_is_declared_as_state_or_comes_from_the_settings():
    stream, kept = Stream(0, "auto"), set()
    for _ in islice(stream, 0, None, 20):
        kept |= set(attributes(stream.agent.arbiter))
        assert not stream.agent.arbiter.evidence.hazard_map.moving._waiting
    undeclared = {name for kind, name in kept if name not in get_type_hints(kind)}
    made_from_settings = {"settings", "name", "envelope", "_reach", "_rules", "_states", "_tell"}
    views_of_wedges = {"origin", "unturn", "half_width", "near", "far", "captured", "travelled"}
    assert undeclared == made_from_settings | views_of_wedges | {"_waiting"}


@pytest.mark.parametrize("state", ["text", None, [], [["os.system", {}]] * 18, {"evidence": 1}])
def test_what_is_no_checkpoint_is_refused(state):
    with pytest.raises(MALFORMED):
        restore_state(state, Stream(0).settings)


def test_moving_things_and_measured_floor_are_restored_too():
    walker = Post(1.2 - 1.2j, 0.15, velocity=0.7j)
    world = World({"lidar": Lidar(), "eye": Depth()}, [walker]).drive(0.8, 0.5)
    for _ in range(4):
        text = json.dumps(save_state(world.agent.arbiter), allow_nan=False)
        twin = restore_state(json.loads(text), world.agent.arbiter.settings)
        assert twin.evidence.hazard_map.moving.found
        for _ in range(8):
            step = world.drive(0.025, 0.5).steps[-1]
            assert twin.step(world.time, world.agent.given) == step
