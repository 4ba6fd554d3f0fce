"""A real Ollama with a tiny model. It chooses at chance, so only the wiring is judged."""

import asyncio

import pytest
from support.cases import make_case
from support.graph import Graph, patient
from support.model_server import dead_url
from support.system2 import SENSORS, see

from system1_agent import msg
from system1_agent.deliberation.deciders.case_prompt import Background, case_request
from system1_agent.deliberation.planner.planner import Planner
from system1_agent.deliberation.planner.request import Argument, Option, Request
from system1_agent.settings.planner import PlannerSettings
from tools.ollama_models import SMALL_MODEL
from tools.ollama_server import lacking, own_ollama

PATIENCE = 120.0


@pytest.fixture(scope="module")
def url():
    with own_ollama() as settings:
        yield settings["planner.url"]


def test_the_demo_learns_what_is_lacking(url):
    assert lacking(PlannerSettings(url=url, model=SMALL_MODEL)) == ""
    assert lacking(PlannerSettings(url=url, model="absent")).endswith("ollama pull absent")
    with dead_url() as dead:
        assert "ollama serve" in lacking(PlannerSettings(url=dead))


@pytest.mark.parametrize(("backend", "path"), [("ollama", ""), ("openai", "/v1")])
def test_both_back_ends_hold_the_model_to_the_schema(url, backend, path):
    planner = Planner(PlannerSettings(backend=backend, url=url + path, model=SMALL_MODEL))
    tools = (
        Option("paint", "paint it", (Argument.word("colour", "which", "mauve", "ochre"),)),
        Option("say", "say it", (Argument.text("words", "which", 10),)),
    )
    asyncio.run(planner.warm_up())
    assert planner.is_warm, planner.outage
    for request in (
        case_request(make_case(), Background(), PATIENCE),
        Request("Choose.", "There is a fence.", tools, PATIENCE),
    ):
        stages = []
        choice = asyncio.run(planner.consult(request, stages.append))
        assert request.admits(choice) and choice.prompt_tokens and choice.answer_tokens
        assert "asking the model again" not in stages


def test_a_case_goes_from_the_arbiter_to_ollama_and_back_and_is_carried_out(url):
    planner = {"url": url, "model": SMALL_MODEL, "deadline": PATIENCE}
    sensors = {"eye": patient(SENSORS["eye"])}
    with Graph({"mode": "auto", "sensors": sensors, "planner": planner}) as graph:
        graph.publish_once("system1/orders", msg.Order(id="hold", move="stop"))
        see(graph, msg.Sector.OBSTACLE, 0.08)
        graph.diagnosis("planner", "is ready")
        graph.diagnosis("verdicts", "the planner decides")
        graph.publish_once("system1/orders", msg.Order(id="go", move="wander"))
        verdict = graph.next(graph.events, lambda event: event.name == "verdict", "a verdict")
        skill, _, by = verdict.detail.partition(", by the ")
        assert by.startswith("planner"), verdict.detail

        def is_carried_out():
            if skill == "ask_operator":
                return any(event.name == "operator_needed" for event in graph.events)
            begun = [decision.sent for decision in graph.decisions if decision.manoeuvre == skill]
            return begun and (skill == "wait" or any(one.angular.z for one in begun))

        graph.wait(is_carried_out, skill)
        print(verdict.detail)
