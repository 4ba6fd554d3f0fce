"""Puts one case to the planner. Its faults are warnings, since the fallback then decides."""

from __future__ import annotations

import asyncio

from ..deliberation.deciders.case_prompt import Background, case_request
from ..deliberation.planner.planner import Planner
from ..deliberation.planner.request import PlannerError
from ..settings.planner import Backend, PlannerSettings
from ..vocabulary import Case, CaseKind, Mode, Problem, Skill, warning
from .graph_sample import GraphSample

LOAD_PATIENCE = 120.0
_CASE = Case(
    id="doctor",
    kind=CaseKind.DOUBT,
    opened=0.0,
    mode=Mode.GUARD,
    summary="the camera is unsure of something 0.5 m ahead",
    answers=(Skill.WAIT.value, Skill.CREEP.value, Skill.ASK_OPERATOR.value),
)


def planner_problem(settings: PlannerSettings, heard: GraphSample) -> Problem | None:
    if settings.backend == Backend.REMOTE:
        if heard.topic(f"{settings.action}/_action/status").publishers:
            return None
        return warning("planner", f"nothing serves {settings.action}", "start planner.launch.py")
    try:
        if settings.backend != Backend.NONE:
            asyncio.run(_ask(settings))
    except asyncio.TimeoutError:
        return warning("planner", f"{settings.model} is still loading", "use a smaller model")
    except PlannerError as error:
        symptom, _, remedy = str(error).partition("; ")
        slow = "use a smaller model or a faster machine, or raise planner.deadline"
        return warning("planner", symptom, remedy or slow)
    return None


async def _ask(settings: PlannerSettings) -> None:
    planner = Planner(settings)
    await asyncio.wait_for(planner.warm_up(), LOAD_PATIENCE)
    if not planner.is_warm:
        raise PlannerError(planner.outage)
    await planner.consult(case_request(_CASE, Background(), settings.deadline), lambda _: None)
