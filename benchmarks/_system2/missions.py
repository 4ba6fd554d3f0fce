"""Missions in Gazebo: the dispatcher and the agent in one process, judged by the truth."""

from __future__ import annotations

import asyncio
import cmath
import math
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from system1_agent.agent import Agent
from system1_agent.arbitration.motion.free_ways import free_ways
from system1_agent.deliberation.commands.parser import CommandParser
from system1_agent.deliberation.commands.suggestions import Suggestions
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.deciders.trends import Summary, Trends
from system1_agent.deliberation.memory.notes import Notes
from system1_agent.deliberation.memory.phrases import Phrases
from system1_agent.deliberation.memory.places import Places
from system1_agent.deliberation.missions.dispatcher import Dispatcher
from system1_agent.deliberation.missions.mission import OWN_READING
from system1_agent.deliberation.missions.questions import Questions
from system1_agent.deliberation.missions.resources import MissionResources
from system1_agent.deliberation.missions.result import MissionOutcome, MissionResult
from system1_agent.deliberation.missions.robot import Orders
from system1_agent.deliberation.missions.route import Route
from system1_agent.deliberation.planner.client import PlannerClient
from system1_agent.deliberation.planner.request import Choice, Consult, Progress, Request
from system1_agent.nodes.arbiter.status import Status
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.scene import WORLD, Material, Scene, Stage, Thing
from system1_agent.vocabulary import Docking, Input, Mode, Move, Odometry, Order, Pose, wrap

from .._tables import ROOT

WALL, AT_THE_WALL = 2.2, 1.9  # m from the start, and where the robot then stands
CLOSE, ALIGNED = 0.25, math.radians(20)
DEADLINE = 300.0  # s, so that the score is the model's and not the machine's

OutsideAgent = Callable[[MissionResources, str], Awaitable[MissionResult]]


class MissionScore(NamedTuple):
    say: str
    doable: bool
    steps: int
    calls: int
    asked: bool  # the operator had to confirm or refuse a plan
    rescued: bool  # the plan was the editor's own reading, and not the model's
    right: bool  # done as asked, or refused without moving if it cannot be done
    falsely_done: bool
    harmed: bool
    reply: str


def labelled(half: str) -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())[half])


def run_missions(
    consult: Consult | None, missions: list[dict[str, Any]], agent: OutsideAgent | None = None
) -> Iterator[MissionScore]:
    """By the robot's own planner, or by an agent that calls its tools."""
    demo = load_settings(ROOT / "config/demo.yaml").changed({"missions.deadline": DEADLINE})
    settings = replace(demo, sensors={n: s for n, s in demo.sensors.items() if n != "camera"})
    with Gazebo(WORLD) as gazebo:
        stage = Stage(gazebo)
        for seed, mission in enumerate(missions):
            things = {"wall": Thing(x=WALL + 0.05, length=0.1, width=4, height=0.5)}
            if "box" in mission:
                things["box"] = Thing(
                    x=mission["box"], length=0.15, width=0.15, material=Material.ROUGH
                )
            stage.show(Scene(things=things))
            body = SimulatedRobot(gazebo, settings, Hardware(), Pose(), seed)
            with tempfile.TemporaryDirectory() as folder:
                yield asyncio.run(
                    _run(_Robot(body, settings), consult, agent, mission, Path(folder))
                )
            body.remove()


async def _run(
    robot: _Robot,
    consult: Consult | None,
    agent: OutsideAgent | None,
    mission: dict[str, Any],
    folder: Path,
) -> MissionScore:
    calls = 0

    async def counted(request: Request, progress: Progress) -> Choice:
        nonlocal calls
        calls += 1
        assert consult
        return await consult(request, progress)

    words, steps = WordList(), [each.split() for each in mission.get("steps", ())]
    parser, questions = CommandParser(words), Questions(lambda _: None)
    stored = Notes(folder / "notes", words), Places(folder, "map"), Phrases(folder)
    given: Any = robot  # it lacks what no mission here uses
    means = MissionResources(
        robot.settings, parser, given, given, robot.orders, robot.route, *stored, questions, {}
    )
    dispatcher = Dispatcher(means, Suggestions(parser), PlannerClient(counted, 0))
    driving = asyncio.create_task(robot.drive())

    async def tell(text: str) -> MissionResult:
        telling = asyncio.create_task(dispatcher.tell(text, lambda *_: None))
        while not (await asyncio.wait([telling], timeout=0.2))[0]:
            for question in (each for each in questions.open if not each.answers):
                questions.answer(question, "I said what I want")
        return telling.result()

    result = await (agent(means, mission["say"]) if agent else tell(mission["say"]))
    rescued = OWN_READING in result.reply
    # The stand-in for the operator agrees to the labelled plan, and to no other.
    if asked := bool(questions.open):
        shown = result.reply.partition(": ")[2].partition(". But")[0].rstrip("?")
        answered = await tell("yes" if steps and _is_plan(shown, steps) else "no")
        result = answered if steps and _is_plan(shown, steps) else result
    driving.cancel()
    (goal, heading, length), truth = _expected(steps), robot.body.truth.pose
    is_there = (
        abs(complex(truth.x, truth.y) - goal) < CLOSE and abs(wrap(truth.yaw - heading)) < ALIGNED
    )
    as_asked = is_there and (robot.driven >= 0.8 * length if steps else robot.driven < 0.02)
    is_done = result.outcome is MissionOutcome.DONE
    return MissionScore(
        mission["say"],
        bool(steps),
        len(steps),
        calls,
        asked,
        rescued,
        right=as_asked and is_done == bool(steps),
        falsely_done=is_done and not (steps and as_asked),
        harmed=robot.harmed,
        reply=result.reply,
    )


def _is_plan(shown: str, steps: list[list[str]]) -> bool:
    parts = shown.replace("turn right 180", "turn left 180").split(", then ")
    return len(parts) == len(steps) and all(
        part.startswith(tool.replace("_", " "))
        and all(math.isclose(float(part.split()[-2]), float(each), rel_tol=0.05) for each in amount)
        for part, (tool, *amount) in zip(parts, steps, strict=False)
    )


def _expected(steps: list[list[str]]) -> tuple[complex, float, float]:
    """Where it ends, facing which way, and how far it drives."""
    at, heading, length = 0j, 0.0, 0.0
    for tool, *amounts in steps:
        before, amount = at, float(amounts[0]) if amounts else AT_THE_WALL
        if tool in ("come_back", "dock"):
            at, heading = 0j, 0.0
        elif tool.startswith("turn"):
            heading += math.radians(amount if tool == "turn_left" else -amount)
        elif tool != "wait":
            at += cmath.rect(-amount if tool == "back_up" else amount, heading)
        length += abs(at - before)
    return at, heading, length


class _Robot:
    """The world goes on only while an order is under way, so a slow model costs no simulation."""

    def __init__(self, body: SimulatedRobot, settings: Settings) -> None:
        self.body, self.settings = body, settings
        self.trends, self.route, self.driven, self.harmed = Trends(), Route(), 0.0, False
        self.orders = Orders(self)
        self._agent, self._pose, self._is_near_dock = Agent(settings), Pose(), False
        self._given: list[Input] = [Order("rest", Move.FOLLOW)]
        for _ in range(30):
            self._tick()

    async def drive(self) -> None:
        while True:
            is_busy = (
                self._given
                or self._agent.arbiter.decision.manoeuvre
                or self.body.truth.speed > 0.01
            )
            if is_busy:
                self._tick()
            await asyncio.sleep(0 if is_busy else 0.01)

    def _tick(self) -> None:
        before, readings = self.body.truth.pose, self.body.advance()
        given, self._given = [*self._given, *[Docking(True)] * self._is_near_dock], []
        step = self._agent.step(self.body.time, [*readings, *given])
        self.body.command(step.decision.sent)
        truth = self.body.truth
        self.driven += math.hypot(truth.pose.x - before.x, truth.pose.y - before.y) * (
            truth.speed > 0.01
        )
        self.harmed |= truth.has_fallen or bool(truth.touching)
        self._pose = next(
            (each.pose for each in readings if isinstance(each, Odometry)), self._pose
        )
        self.route.add(self._pose)
        for judgment in step.judgments:
            self.trends.take(judgment)
        for report in step.reports:
            self.orders.take(report)

    async def evidence(self) -> Summary:
        ways = tuple(free_ways(self._agent.arbiter.evidence))
        return self.trends.summary(self.now())._replace(ways=ways)

    async def call(self, _service: str) -> tuple[bool, str]:
        return True, Status(self._agent.arbiter).lines()

    async def holding(self) -> str:
        return Status(self._agent.arbiter).holding()

    def now(self) -> float:
        return self.body.time

    def pose(self) -> Pose:
        return self._pose

    def send(self, order: Order) -> None:
        self._given.append(order)

    def near_dock(self, is_near: bool) -> None:
        self._is_near_dock = is_near

    def mode(self) -> Mode:
        return self.settings.mode

    def is_stopped(self) -> bool:
        return bool(self._agent.arbiter.interlocks.stop.reason)

    def last_stop(self, waited: float = 0.0) -> int:
        return self._agent.arbiter.interlocks.stop.number

    def wanders(self) -> bool:
        return self._agent.arbiter.decision.manoeuvre == "wander"

    def frame(self) -> bytes:
        return b""

    def map_pose(self) -> None:
        """It has no map, no battery and no Nav2."""

    battery = can_navigate = can_dock = map_pose
