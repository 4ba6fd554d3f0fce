"""The planner against a scripted server, in both protocols."""

import asyncio
import base64
import gzip
import json
import sys
import threading

import pytest
from support.cases import make_case, quietly
from support.model_server import (
    MODEL,
    ModelServer,
    answer,
    dead_url,
    drip,
    flood,
    hang,
    slow,
    status,
)

from system1_agent.deliberation.deciders.case_prompt import INSTRUCTIONS, Background, case_request
from system1_agent.deliberation.planner import planner as planner_module
from system1_agent.deliberation.planner.backends import make_backend
from system1_agent.deliberation.planner.planner import Planner
from system1_agent.deliberation.planner.request import PlannerError
from system1_agent.settings.planner import PlannerSettings

GOOD = answer("back_up")
FRAME = b"\xff\xd8 a frame"
ENCODED_FRAME = base64.b64encode(FRAME).decode()
both = pytest.mark.parametrize("backend", ["ollama", "openai"])


@pytest.fixture(autouse=True)
def _short_backoffs(monkeypatch):
    monkeypatch.setattr(planner_module, "BACKOFFS", (0.001, 0.002, 0.004))


def consult(settings, deadline=30.0, frame=b""):
    planner = settings if isinstance(settings, Planner) else Planner(PlannerSettings(**settings))
    request = case_request(make_case(), Background(frame=frame), deadline)
    return asyncio.run(planner.consult(request, quietly))


@both
@pytest.mark.parametrize(
    "step", [GOOD, slow(0.2, GOOD), f"```json\n{GOOD}\n```", f"<think>{{}}</think>{GOOD}"]
)
def test_a_good_answer_is_taken(backend, step):
    with ModelServer(step) as server:
        choice = consult(server.settings(backend))
    assert (choice.option, choice.prompt_tokens, choice.answer_tokens) == ("back_up", 100, 10)
    assert server.requests[0].body["messages"][0]["content"] == INSTRUCTIONS


@both
@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("", "the answer is empty"),
        ("I would back up.", "not one whole JSON object"),
        ('{"a":' * 50_000, "not one whole JSON object"),
        (lambda exchange: exchange.say(GOOD[:20], "length"), "cut off"),
        (answer("creep"), "'wait', 'back_up' or 'ask_operator'"),
        ('{"reason": "none"}', "answer: Field required"),
    ],
    ids=["empty", "prose", "nested", "cut off", "off the menu", "no answer"],
)
def test_an_invalid_answer_goes_back_with_the_error_twice_at_most(backend, step, told):
    with ModelServer(step, step, GOOD) as server:
        assert consult(server.settings(backend)).answer_tokens == 30
        assert told in server.requests[1].body["messages"][-1]["content"]
        assert len(server.requests[2].text) < 4000
    with ModelServer(step) as server, pytest.raises(PlannerError, match="3 invalid answers"):
        consult(server.settings(backend))
    assert len(server.requests) == 3


@both
@pytest.mark.parametrize(
    "fault",
    [
        status(429),
        status(500),
        lambda exchange: exchange.send(200, b'{"mess', content_length=500),
        lambda exchange: exchange.send(200, b"<html>"),
        lambda exchange: exchange.send(200, []),
        lambda exchange: None,
    ],
    ids=["429", "500", "truncated", "not JSON", "other JSON", "hung up"],
)
def test_a_passing_fault_is_retried_but_not_for_ever(backend, fault):
    with ModelServer(fault, fault, GOOD) as server:
        assert consult(server.settings(backend)).option == "back_up"
    with ModelServer(fault) as server, pytest.raises(PlannerError):
        consult(server.settings(backend))
    assert len(server.requests) == 4


@both
@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (status(400, "bad schema"), "400.*bad schema"),
        (status(401), "export SYSTEM1_API_KEY="),
        (status(429, retry_after=3600), "429"),
        (status(307, location="/elsewhere"), "307"),
        (flood, "more than 4 MB"),
        (lambda one: one.send(200, gzip.compress(b"{}"), content_encoding="gzip"), "compressed"),
    ],
    ids=["400", "401", "long retry-after", "redirect", "oversized", "compressed"],
)
def test_a_lasting_fault_is_not_retried(backend, fault, told):
    with ModelServer(fault, GOOD) as server, pytest.raises(PlannerError, match=told):
        consult(server.settings(backend))
    assert len(server.requests) == 1


@both
@pytest.mark.parametrize("step", [hang, drip, slow(60, GOOD), status(503, retry_after=5)])
def test_one_deadline_covers_everything(backend, step):
    with ModelServer(step) as server:
        planner = Planner(PlannerSettings(**server.settings(backend)))
        with pytest.raises(PlannerError, match="by the deadline"):
            consult(planner, deadline=0.4)
        server.script = [GOOD]
        assert consult(planner).option == "back_up"


def test_a_parameter_that_the_endpoint_refuses_is_dropped():
    with ModelServer(status(400, "Unsupported parameter: 'max_tokens'"), GOOD) as server:
        assert consult(server.settings("openai")).option == "back_up"
    assert ["max_tokens" in one.body for one in server.requests] == [True, False]


@both
def test_the_key_is_sent_and_never_told(backend, monkeypatch):
    monkeypatch.setenv("SYSTEM1_API_KEY", "opensesame\n")
    with ModelServer(status(400, "opensesame is over quota")) as server:
        with pytest.raises(PlannerError, match=r"\[key\] is over quota"):
            consult(server.settings(backend))
        assert server.requests[0].headers["authorization"] == "Bearer opensesame"


def warmed(**settings):
    planner = Planner(PlannerSettings(**settings))
    asyncio.run(planner.warm_up())
    return planner


def test_what_is_missing_comes_with_the_command_that_mends_it():
    with dead_url() as url:
        assert "ollama serve" in warmed(url=url).outage
    with ModelServer(GOOD) as server:
        assert warmed(**server.settings(model="other")).outage.endswith("ollama pull other")
        assert warmed(**server.settings("openai", model="other")).outage.endswith(MODEL)
        planner = warmed(**server.settings())
    assert planner.is_warm and not planner.outage
    assert server.loads[0]["keep_alive"]


def test_only_a_model_that_sees_gets_the_frame():
    with ModelServer(GOOD) as server:
        consult(server.settings(), frame=FRAME)
        consult(server.settings("openai"), frame=FRAME)
        consult(server.settings("openai", vision=True), frame=FRAME)
        server.models[MODEL] = ["vision"]
        consult(server.settings(), frame=FRAME)
    assert [ENCODED_FRAME in one.text for one in server.requests] == [False, False, True, True]


@pytest.mark.parametrize("allowed", [False, True])
def test_a_frame_leaves_the_machine_only_if_allowed(allowed):
    with ModelServer(GOOD) as server:
        server.models["eye:cloud"] = ["vision"]
        consult(server.settings(model="eye:cloud", send_frames=allowed), frame=FRAME)
    assert any(ENCODED_FRAME in one.text for one in server.requests) == allowed


class UsersOwn:
    released = threading.Event()

    def __init__(self, settings):
        self.behaviour = settings.model

    def complete(self, prompt):
        if self.behaviour == "hangs":
            self.released.wait()
        if self.behaviour == "exits":
            sys.exit("bye")
        last = prompt.schema["properties"]["answer"]["enum"][-1]
        return json.dumps({"answer": last}) if self.behaviour == "works" else None


def test_a_users_own_class(monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    mine = {"backend": "python", "python_class": "mine:UsersOwn"}
    assert consult({**mine, "model": "works"}).option == "ask_operator"
    for model, told in {"exits": "SystemExit: bye", "is silent": "must return text"}.items():
        with pytest.raises(PlannerError, match=told):
            consult({**mine, "model": model})
    with pytest.raises(PlannerError, match="by the deadline"):
        consult({**mine, "model": "hangs"}, deadline=0.2)
    UsersOwn.released.set()
    assert "No module named 'absent'" in warmed(backend="python", python_class="absent:A").outage


def test_ollamas_own_key_goes_to_no_server(monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "meant-for-its-cloud")
    monkeypatch.delenv("SYSTEM1_API_KEY", raising=False)
    with ModelServer(GOOD) as server:
        consult(server.settings())
    assert "authorization" not in server.requests[0].headers


@pytest.mark.parametrize(
    ("name", "shown"), [("mine", {"remote_host": "https://elsewhere.invalid"}), ("eye:Cloud", {})]
)
def test_a_cloud_model_by_any_name_gets_no_frame(name, shown):
    with ModelServer(GOOD) as server:
        server.models |= {name: ["vision"]}
        server.shown[name] = shown
        consult(server.settings(model=name), frame=FRAME)
    (request,) = server.requests
    assert ENCODED_FRAME not in request.text


@pytest.mark.parametrize(("family", "think"), [("gptoss", "low"), ("qwen3", False)])
def test_a_thinking_model_is_asked_to_think_as_little_as_it_can(family, think):
    with ModelServer(GOOD) as server:
        server.models[MODEL] = ["thinking"]
        server.shown[MODEL] = {"details": {"family": family}}
        consult(server.settings())
    assert server.requests[0].body["think"] == think


@pytest.mark.parametrize(
    ("refusal", "lasts"),
    [("max_tokens is too large for this prompt", False), ("Unsupported: 'max_tokens'", True)],
)
def test_a_refused_key_is_told_of_and_left_out_later_only_if_it_is_unsupported(refusal, lasts):
    with ModelServer(status(400, refusal), GOOD) as server:
        planner = Planner(PlannerSettings(**server.settings("openai")))
        consult(planner)
        assert "refuses max_tokens" in planner.warning
        consult(planner)
    assert server.requests[1].body["max_completion_tokens"] == 400
    assert ("max_tokens" not in server.requests[2].body) == lasts == bool(planner.warning)


def test_a_refused_schema_is_first_tried_without_strict():
    with ModelServer(status(400, "Invalid schema for response_format"), GOOD) as server:
        consult(server.settings("openai"))
    forms = [one.body["response_format"]["json_schema"] for one in server.requests]
    assert [form.get("strict") for form in forms] == [True, None]


def test_content_in_parts_is_read_as_text():
    parts = [{"type": "thinking", "thinking": "{hm}"}, {"type": "text", "text": GOOD}]
    with ModelServer(lambda exchange: exchange.say(parts)) as server:
        assert consult(server.settings("openai")).reply == GOOD


def test_a_model_that_is_listed_under_models_is_found():
    with ModelServer(GOOD) as server:
        server.models = {f"models/{MODEL}": []}
        asyncio.run(make_backend(PlannerSettings(**server.settings("openai"))).check())
        with pytest.raises(PlannerError, match=f"set planner.model to: {MODEL}"):
            asyncio.run(
                make_backend(PlannerSettings(**server.settings("openai", model="x"))).check()
            )
