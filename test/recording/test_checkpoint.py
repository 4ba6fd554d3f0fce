import json

import pytest
from test_promises import Stream

from system1_agent.recording.checkpoint import restore_state, save_state
from system1_agent.recording.records import MALFORMED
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
            twin = restore_state(json.loads(text))


@pytest.mark.parametrize(
    "state",
    [
        ["recording.latch_file.LatchFile", {}],
        ["settings.robot_file.Path", {}],
        ["arbitration.arbiter.Iterable", {}],
        ["method", "text", "upper"],
        ["array", "|O", [1], "AAAAAAAAAAA="],
        ["same", 3],
        "text",
    ],
)
def test_a_state_holds_only_the_arbiters_own_classes(state):
    with pytest.raises(MALFORMED):
        restore_state(state)
