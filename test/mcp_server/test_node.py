"""`system1 mcp` as a client starts it, with the real nodes."""

import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

from mcp import Client, StdioServerParameters
from support.patient import PatientGraph

SETTINGS = {
    "mcp": {"may_move": True},
    "planner": {"backend": "none"},
    "robot": {"wander_speed": 0.18},  # so that no pause carries a move far past its end
    "sensors": {
        "front": {"type": "range", "topic": "front", "mount": {"x": 0.15, "z": 0.08}, "timeout": 10}
    },
}
PATIENCES = {"deliberation.missions.agent_calls.BEAT_TIMEOUT": 2.5}
MAIN = """
import os, pathlib
from system1_agent.cli.main import main
pathlib.Path({!r}).write_text(str(os.getpid()))
exit(main())
"""


def test_a_client_looks_drives_and_leaves_a_robot_that_stands():
    async def use(graph):
        pid = graph.folder / "pid"
        words = ["-c", MAIN.format(str(pid)), "mcp", str(graph.config)]
        words += ["--namespace", graph.namespace]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        async with Client(server) as client:
            while "guard mode" not in (await client.call_tool("status", {})).content[0].text:
                await asyncio.sleep(0.1)
            result = await client.call_tool("forward", {"metres": 0.2})
            assert not result.is_error and "drove an estimated 0.2" in result.content[0].text
            going = asyncio.create_task(client.call_tool("forward", {"metres": 10}))
            while not (graph.decisions[-1].agent == "forward 10 m" and graph.sent[-1].linear.x):
                await asyncio.sleep(0.02)
            os.kill(int(pid.read_text()), signal.SIGKILL)
            await asyncio.gather(going, return_exceptions=True)

    with PatientGraph(SETTINGS, PATIENCES) as graph, ThreadPoolExecutor() as threads:
        graph.sonar("front", 3.0)
        graph.decides("idle")
        using = threads.submit(asyncio.run, asyncio.wait_for(use(graph), 60))
        graph.wait(using.done, "the client", patience=70)
        using.result()
        assert "by an agent" in graph.decides("stop", "told_to_stop").reason
        assert "forward 10 m" in [e.detail for e in graph.events if e.name == "agent_order"]
