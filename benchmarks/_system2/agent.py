"""A model does a mission through the MCP server's tools, in the plainest loop that a client has."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from typing import Any

import ollama
from mcp import Client

from system1_agent.deliberation.missions.agent_calls import AgentCalls
from system1_agent.deliberation.missions.agent_tools import ASK
from system1_agent.deliberation.missions.resources import MissionResources
from system1_agent.deliberation.missions.result import MissionResult, done, failed
from system1_agent.deliberation.planner.request import Step
from system1_agent.mcp_server.tools import INSTRUCTIONS, Tools

MOST_CALLS = 8
ENDINGS = {"finish": "The task has been done.", "give_up": "The robot cannot do the task."}
HOW = 'Answer with one call, as {"tool": ..., "arguments": {...}}. The tools are:'


class _Link:
    """What the server's node does over ROS."""

    def __init__(self, means: MissionResources) -> None:
        self.calls = AgentCalls(means, lambda: "")

    async def call(self, step: Step, _show: Callable[[str], None]) -> MissionResult:
        if step.tool == ASK.name:
            return done('The operator answers: "I said what I want."')
        going = asyncio.create_task(
            self.calls.call(step.tool, json.dumps(step.arguments), lambda *_: None)
        )
        while not (await asyncio.wait([going], timeout=0.1))[0]:
            self.calls.take_beat()
        return going.result()

    async def stop_robot(self) -> MissionResult:
        return done("Stopped.")  # every call has ended before the model speaks again

    async def frame(self) -> None:
        return None


async def by_tool_loop(url: str, model: str, means: MissionResources, text: str) -> MissionResult:
    """Done, if the model says so. The reply lists its calls."""
    link, made = _Link(means), []
    robot: Any = means.robot
    robot.orders = link.calls.orders
    async with Client(Tools(means.settings, link).server()) as client:
        offered = {
            t.name: (t.description, t.input_schema) for t in (await client.list_tools()).tools
        }
        offered |= {
            name: (doc, {"type": "object", "properties": {}}) for name, doc in ENDINGS.items()
        }
        listed = [
            f"{n}({', '.join(given['properties'])}): {doc}" for n, (doc, given) in offered.items()
        ]
        calls = [
            {
                "type": "object",
                "properties": {"tool": {"const": name}, "arguments": given},
                "required": ["tool", "arguments"],
            }
            for name, (_, given) in offered.items()
        ]
        talk = [("system", "\n".join([INSTRUCTIONS, HOW, *listed])), ("user", f"Task: {text}")]
        for _ in range(MOST_CALLS):
            answer = await ollama.AsyncClient(url).chat(
                model,
                [{"role": role, "content": words} for role, words in talk],
                format={"anyOf": calls},
                options={"temperature": 0, "num_predict": 120, "num_thread": 1},
            )
            call = json.loads(said := answer.message.content or "")
            made.append(" ".join(map(str, [call["tool"], *call["arguments"].values()])))
            if call["tool"] in ENDINGS:
                break
            result: Any = await client.call_tool(call["tool"], call["arguments"])
            talk += [("assistant", said), ("user", f"Result: {result.content[-1].text}")]
    return (done if made[-1] == "finish" else failed)("; ".join(made))
