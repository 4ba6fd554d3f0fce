"""The escalation server's node: cases, habits, missions, and the operator's questions."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from system1_agent import msg
from system1_agent.action import Deliberate, Mission
from system1_agent.srv import Memories

from ...deliberation.commands.parser import CommandParser
from ...deliberation.commands.suggestions import Suggestions
from ...deliberation.commands.word_list import WordList
from ...deliberation.deciders.decider import CaseDecider, Inquiry, decide
from ...deliberation.memory.embeddings import Embeddings
from ...deliberation.memory.habit import Standing
from ...deliberation.memory.habit_store import FILE_NAME, HabitStore
from ...deliberation.memory.habits import Habits
from ...deliberation.memory.notes import Notes
from ...deliberation.memory.phrases import Phrases
from ...deliberation.memory.places import Places
from ...deliberation.missions.agent_calls import AgentCalls
from ...deliberation.missions.dispatcher import Dispatcher
from ...deliberation.missions.queries import landmark
from ...deliberation.missions.questions import Question, Questions
from ...deliberation.missions.resources import MissionResources
from ...deliberation.missions.result import MissionOutcome
from ...deliberation.missions.robot import Given, Orders
from ...deliberation.missions.tool import ToolError, UserTool, load_tools
from ...deliberation.planner.client import PlannerClient
from ...deliberation.planner.request import MAX_DEADLINE
from ...recording.storage import make_private, storage_folder
from ...vocabulary import (
    Case,
    Decider,
    Event,
    InputError,
    Order,
    Outcome,
    Report,
    Sense,
    Verdict,
    seconds,
)
from ..base.agent_node import ERROR, OK, WARN, AgentNode, Diagnosis
from ..base.coroutines import Coroutines
from ..base.ground_messages import GROUND_TOPIC, ground_from_message
from ..base.messages import to_stamp
from ..base.polled_topic import PolledTopic
from ..base.records import from_message, to_message
from ..base.transforms import kept
from .memories import serve_memories
from .planner_link import PlannerLink
from .ros_navigation import RosNavigation
from .ros_robot import RosRobot

Feedback = Callable[[Any], None]
MAX_OUTCOMES = 8  # that are read of one goal


class EscalationNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("escalation")
        planner, missions = self.settings.planner, self.settings.missions
        self._coroutines = coroutines = Coroutines(self)
        automatic = (each for each in Decider if each is not Decider.OPERATOR)
        self._verdicts: Counter[Decider] = Counter(dict.fromkeys(automatic, 0))
        folder = storage_folder(self.settings, self.get_namespace())
        make_private(folder)
        self._habits = Habits(self.settings.habits, HabitStore(folder / FILE_NAME))
        self._client = None
        if planner.is_used:
            self._planner = PlannerLink(coroutines, planner)
            self._client = PlannerClient(
                partial(self._planner.consult, self.get_namespace()), planner.rest
            )
        self._questions = self.create_publisher(msg.Questions, "system1/questions", kept())
        self._events = self.create_publisher(msg.Event, "system1/events", 10)
        self._show([])
        tools, self._tool_faults = load_tools(missions.tools)
        embeddings = self._embeddings()
        self._places = places = Places(folder, self.settings.places.frame, self.launch.identity)
        words = WordList(missions.words)
        self._robot = robot = RosRobot(self, coroutines, places)
        self._orders = Orders(robot)
        means = MissionResources(
            settings=self.settings,
            parser=CommandParser(words),
            robot=robot,
            navigation=RosNavigation(self, coroutines, robot),
            orders=self._orders,
            route=robot.route,
            notes=Notes(folder / "notes.sqlite", words, embeddings),
            places=places,
            phrases=Phrases(folder),
            questions=Questions(partial(coroutines.on_executor, self._show)),
            tools=tools,
        )
        self._dispatcher = Dispatcher(means, Suggestions(means.parser, embeddings), self._client)
        self._agent = AgentCalls(means, self._dispatcher.task)
        self._dispatcher.say = partial(coroutines.on_executor, self._announce)
        self._deciders: list[CaseDecider] = []
        if self._client:
            from ...deliberation.deciders.order import deciders_in_order  # which loads Pillow

            self._deciders = deciders_in_order(
                self.settings, self._client, self._dispatcher.background, robot.frame_of
            )
        self._following: Future[None] | None = None
        coroutines.offer(Trigger, "system1/landmark", partial(_tell_landmark, means))
        coroutines.offer(Memories, "system1/memories", partial(serve_memories, means, folder))

        self.listen(msg.Event, "system1/events", self._on_event, 50)
        self.listen(msg.Order, "system1/orders", self._on_order, 10)
        self.listen(msg.Report, "system1/reports", self._on_report, 10)
        self.listen(Empty, "system1/agent_alive", lambda _: self._agent.take_beat(), 1)
        cameras = sum(sensor.sense is Sense.VISION for sensor in self.settings.sensors.values())
        self._has_cameras = cameras > 0
        self._grounds = PolledTopic(self, Image, GROUND_TOPIC, max(2 * cameras - 1, 1))
        if self.settings.habits.enabled:
            self.listen(msg.Outcome, "system1/outcomes", self._learn, 50)
        for name, tool in tools.items():
            coroutines.offer(Trigger, f"system1/tools/{name}", partial(_trigger, tool))
        coroutines.serve(Deliberate, "system1/deliberate", self._deliberate)
        coroutines.serve(Mission, "system1/mission", self._tell)

    def start(self) -> None:
        self._following = self._coroutines.start(self._robot.follow())

    def stop(self) -> None:
        if self._following:
            self._following.cancel()
        self._coroutines.cancel_goals()

    def close(self) -> None:
        self._coroutines.close()

    def diagnose(self) -> Iterator[Diagnosis]:
        client = self._client
        if client is None:
            level, message = OK, "no planner is configured, so the fallback decides"
        elif absence := self._planner.absence:
            level, message = WARN, f"the fallback decides: {absence}"
        elif client.fault:
            resting = "the planner is left alone" if client.is_resting else "the planner failed"
            level, message = WARN, f"{resting}: {client.fault}"
        else:
            level, message = OK, "the planner decides"
        counts = tuple((f"by the {by}", str(count)) for by, count in self._verdicts.items())
        yield Diagnosis("verdicts", level, message, counts)
        habits = self._habits
        counts = tuple((str(standing), str(habits.count(standing))) for standing in Standing)
        message = "in use" if self.settings.habits.enabled else "turned off"
        if self.settings.habits.enabled and self._has_cameras:
            is_heard = self.count_publishers(self.resolve_topic_name(GROUND_TOPIC))
            message += ", with pictures" if is_heard else ", but no camera judge sends pictures"
        yield Diagnosis("habits", WARN if habits.fault else OK, habits.fault or message, counts)
        with suppress(InputError):
            if lost := [n for n, p in self._places.all().items() if p.is_lost and p.keep_out]:
                message = f"these zones are not enforced until named again: {', '.join(lost)}"
                yield Diagnosis("lost zones", WARN, message)
        if self._tool_faults:
            yield Diagnosis("tools", ERROR, "; ".join(self._tool_faults))

    def _embeddings(self) -> Embeddings | None:
        """Without them, notes are still found by their words."""
        try:
            folder = self.settings.missions.embeddings
            return Embeddings(folder) if folder else None
        except InputError as error:
            self._tool_faults.append(str(error))
            return None

    def _announce(self, text: str) -> None:
        self.get_logger().info(text)
        self._events.publish(msg.Event(stamp=to_stamp(self.now()), name="docking", detail=text))

    def _deliberate(self, goal: Any, feedback: Feedback) -> Coroutine[Any, Any, tuple[Any, bool]]:
        """Habits live on the executor's thread: on the loop's, they would wait for it in turns."""
        started = time.monotonic()
        try:
            case = from_message(Case, goal.situation)
        except InputError as error:
            return _refuse(str(error))
        if not self.active:
            return _refuse("the server is not active")
        self._coroutines.on_loop(self._dispatcher.take_case, case)
        for outcome in goal.outcomes[-MAX_OUTCOMES:]:
            self._learn(outcome)
        self._look()

        def progress(stage: str) -> None:
            feedback(Deliberate.Feedback(stage=stage, elapsed=time.monotonic() - started))

        allowed = goal.deadline if goal.deadline > 0 else self.settings.planner.deadline
        inquiry = Inquiry(case, min(allowed, MAX_DEADLINE), progress, started)
        if habit := self._habits.answer(case):
            habit = replace(habit, took=inquiry.elapsed)
        return self._decide(habit, inquiry)

    async def _decide(self, habit: Verdict | None, inquiry: Inquiry) -> tuple[Any, bool]:
        verdict = habit or await decide(self._deciders, inquiry)
        self._verdicts[verdict.by] += 1
        return Deliberate.Result(verdict=to_message(msg.Verdict, verdict)), True

    async def _tell(self, goal: Any, feedback: Feedback) -> tuple[Any, bool]:
        def progress(stage: str, distance: float) -> None:
            feedback(Mission.Feedback(stage=stage, distance=distance))

        if not self.active:
            return Mission.Result(outcome="failed", reply="the server is not active"), False
        try:
            came = time.monotonic() - self.intake.stalled
            stamp = seconds(goal.stamp) or self.now() - self.intake.stalled
            await self._robot.find_arbiter()
            given = Given(stamp, goal.last_stop or self._robot.last_stop(time.monotonic() - came))
            result = await (
                self._agent.call(goal.tool, goal.arguments, progress, stamp)
                if goal.tool
                else self._dispatcher.tell(goal.text, progress, goal.question, given)
            )
        except asyncio.CancelledError:
            return Mission.Result(outcome="cancelled", reply="the robot was told to stop"), False
        return to_message(Mission.Result, result), result.outcome is MissionOutcome.DONE

    def _show(self, questions: list[Question]) -> None:
        self._questions.publish(
            msg.Questions(open=[to_message(msg.Question, q) for q in questions])
        )
        for question in questions:
            how = f"answer with `system1 tell --question {question.id}`"
            self.get_logger().info(f"question: {question.text} ({how})")

    def _on_event(self, message: msg.Event) -> None:
        event = Event(seconds(message.stamp), message.name, message.detail)
        for each in (self._dispatcher, self._agent):
            self._coroutines.on_loop(each.take_event, event)
        if event.name == "zones_changed":
            self._coroutines.on_loop(self._robot.zones_were_taken)
        self._look()
        self._habits.hear(event)

    def _learn(self, message: msg.Outcome) -> None:
        with suppress(InputError):  # no arbiter sent it
            self._habits.learn(from_message(Outcome, message, time=seconds(message.stamp)))

    def _look(self) -> None:
        for image in self._grounds.take():
            ground = ground_from_message(image, self.settings.habits.ground)
            if ground and ground.sensor in self.settings.sensors:
                self._habits.see(ground)

    def _on_order(self, message: msg.Order) -> None:
        with suppress(ValueError):  # the arbiter refuses it
            for each in (self._dispatcher, self._agent):
                self._coroutines.on_loop(each.take_order, from_message(Order, message))

    def _on_report(self, message: msg.Report) -> None:
        report = from_message(Report, message)
        for orders in (self._orders, self._agent.orders):
            self._coroutines.on_loop(orders.take, report)


async def _refuse(reason: str) -> tuple[Any, bool]:
    return Deliberate.Result(verdict=msg.Verdict(reason=reason)), False


async def _tell_landmark(means: MissionResources, _: Any) -> Any:
    return Trigger.Response(success=True, message=landmark(means))


async def _trigger(tool: UserTool, _: Any) -> Any:
    try:
        return Trigger.Response(success=True, message=await tool.call({}))
    except ToolError as error:
        return Trigger.Response(success=False, message=f"{error.code}: {error}")
