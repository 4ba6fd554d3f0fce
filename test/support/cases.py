"""Cases for the tests of System 2."""

import asyncio

from system1_agent.deliberation.deciders import decider
from system1_agent.deliberation.deciders.planner_decider import PlannerDecider
from system1_agent.vocabulary import Case, CaseKind, Mode, Skill

SKILLS = tuple(skill.value for skill in Skill)


def make_case(**changes):
    fields = {
        "id": "7",
        "kind": CaseKind.DOUBT,
        "opened": 10.0,
        "mode": Mode.AUTO,
        "summary": "the camera is unsure of the floor 0.5 m ahead",
        "answers": ("wait", "back_up", "ask_operator"),
    }
    return Case(**{**fields, **changes})


def quietly(*_):
    """Takes progress, and does nothing with it."""


def decide(case, background, client, deadline):
    """By the planner, or else by the fallback."""
    deciders = [PlannerDecider(client, lambda _: asyncio.sleep(0, background))] * bool(client)
    return decider.decide(deciders, decider.Inquiry(case, deadline, quietly))
