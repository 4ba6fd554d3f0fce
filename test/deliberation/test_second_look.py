"""The second look, from the frame to the verdict. The server is scripted."""

import asyncio
import base64
import io
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support.cases import SKILLS, make_case, quietly
from support.model_server import MODEL, ModelServer, answer, hang

from system1_agent.deliberation.deciders.case_prompt import Background
from system1_agent.deliberation.deciders.decider import Inquiry, decide
from system1_agent.deliberation.deciders.order import deciders_in_order
from system1_agent.deliberation.planner.client import PlannerClient
from system1_agent.deliberation.planner.planner import Planner
from system1_agent.deliberation.second_look.calibration import (
    Calibration,
    Weights,
    calibration_file,
    save_calibration,
)
from system1_agent.learning.look_fitting import Example, fit_look
from system1_agent.settings import Settings
from system1_agent.vocabulary import Attempt, CaseKind, Finding, Mark, MarkedFrame

AS_IT_SAYS = Calibration(Weights([1.0], 0.0), Weights([1.0], 0.0))
DOUBT = make_case(releasable=True, sensor="eye", stops=False)
BLOCKED = make_case(
    kind=CaseKind.BLOCKED, releasable=True, answers=SKILLS, tried=(Attempt("wait", ""),)
)


@pytest.fixture(autouse=True)
def _own_calibrations(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))


def frame(confidence=0.6):
    """Its left half is white."""
    stream, pixels = io.BytesIO(), np.zeros((480, 640, 3), np.uint8)
    pixels[:, :320] = 255
    Image.fromarray(pixels).save(stream, "JPEG")
    return MarkedFrame(
        stream.getvalue(), (Mark(Finding.OBSTACLE, confidence, 0.5, 0.6, 0.75, True),)
    )


def shown(exchange):
    return Image.open(io.BytesIO(base64.b64decode(exchange.body["messages"][0]["images"][0])))


def says_yes(chance):
    def reply(exchange):
        if exchange.body.get("format") or exchange.body.get("response_format"):
            return answer("back_up")
        yes = chance(exchange) if callable(chance) else chance
        top = [{"token": t, "logprob": math.log(p)} for t, p in ((" Yes", yes), ("no", 1 - yes))]
        tokens, message = [{**top[0], "top_logprobs": top}], {"role": "assistant", "content": "Yes"}
        assert exchange.body["logprobs"] and exchange.body["top_logprobs"]
        choices = [{"message": message, "logprobs": {"content": tokens}}]
        return exchange.send(200, {"message": message, "logprobs": tokens, "choices": choices})

    return reply


def verdict(server, case=DOUBT, picture=None, backend="ollama", **more):
    planner = server.settings(backend, vision=True, **more)
    settings = Settings.from_dict({"sensors": {"eye": {"type": "external"}}, "planner": planner})

    async def frame_of(_):
        return picture or frame()

    async def run():
        client = PlannerClient(Planner(settings.planner).consult, 0)
        deciders = deciders_in_order(
            settings, client, lambda _: asyncio.sleep(0, Background()), frame_of
        )
        return await decide(deciders, Inquiry(case, 30, quietly))

    got = asyncio.run(run())
    return got.answer, got.by


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_the_chance_is_read_from_log_probabilities_and_joined_with_system_1s(backend):
    save_calibration(MODEL, AS_IT_SAYS)
    with ModelServer(says_yes(0.1)) as server:
        assert verdict(server, backend=backend) == ("release", "second_look")
        assert verdict(server, picture=frame(0.78), backend=backend) == ("back_up", "planner")


def test_the_region_is_cut_out_of_the_full_frame():
    save_calibration(MODEL, AS_IT_SAYS)
    with ModelServer(says_yes(0.9)) as server:
        assert verdict(server)[1] == "planner"
    assert shown(server.requests[0]).size == (384, 240)


@pytest.mark.parametrize(
    "why", ["uncalibrated", "damaged", "sure", "blind to drops", "out of view"]
)
def test_it_does_not_even_look(why):
    if why != "uncalibrated":
        save_calibration(MODEL, replace(AS_IT_SAYS, side=None))
    if why == "damaged":
        calibration_file(MODEL).write_text("{")
    case = {"sure": BLOCKED, "blind to drops": replace(DOUBT, blind_to_drops=True)}.get(why, DOUBT)
    with ModelServer(says_yes(0.001)) as server:
        picture = replace(frame(), marks=()) if why == "out of view" else None
        assert verdict(server, case, picture)[0] != "release"
    assert not any(one.body.get("logprobs") for one in server.requests)


def test_it_goes_round_on_the_side_that_looks_free_and_turns_if_neither_does():
    save_calibration(MODEL, AS_IT_SAYS)
    with ModelServer(says_yes(lambda one: 0.9 if np.mean(shown(one)) > 128 else 0.1)) as server:
        assert verdict(server, BLOCKED) == ("go_round_right", "second_look")
    with ModelServer(says_yes(0.9)) as server:
        assert verdict(server, BLOCKED) == ("turn_left", "second_look")


@pytest.mark.parametrize("allowed", [False, True])
def test_a_cloud_model_looks_only_if_frames_may_leave(allowed):
    save_calibration("eye:cloud", AS_IT_SAYS)
    with ModelServer(says_yes(0.01)) as server:
        server.models["eye:cloud"] = ["vision"]
        assert (
            verdict(server, describer="eye:cloud", send_frames=allowed)[0] == "release"
        ) == allowed
    assert any(one.body["model"] == "eye:cloud" for one in server.requests) == allowed


def test_a_slow_look_leaves_time_for_the_planner_and_one_without_skill_leaves_it_to_the_fallback():
    save_calibration(MODEL, AS_IT_SAYS)
    with ModelServer(
        lambda one: hang(one) if one.body.get("logprobs") else answer("back_up")
    ) as server:
        assert verdict(server, describer_timeout=2)[1] == "planner"
        save_calibration(MODEL, Calibration(picks_skills=False))
        assert verdict(server)[1] == "fallback"


@pytest.mark.parametrize("numbers", [1, 50])
@pytest.mark.parametrize(("skill", "is_used"), [(2.0, True), (0.0, False)])
def test_only_a_model_with_skill_gets_a_weight(numbers, skill, is_used):
    random = np.random.default_rng(0)
    examples = [
        Example(random.normal(skill * (n % 2) + 5, 1, numbers), n % 2, n // 10) for n in range(200)
    ]
    weights = fit_look(examples).weights
    assert bool(weights) == is_used
    if weights:
        assert weights.evidence([5] * numbers) < -1 and weights.evidence([7] * numbers) > 1


def test_a_model_that_answers_the_wrong_way_round_gets_none():
    assert not fit_look([Example([-(n % 2) + n / 1e3], n % 2, n) for n in range(100)]).weights
