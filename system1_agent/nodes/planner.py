"""The planner's node: one robot's own, or with `--fleet [FILE]` one for many robots."""

from __future__ import annotations

import argparse
import statistics
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from rclpy.utilities import remove_ros_args

from system1_agent.action import Consult

from ..deliberation.planner.planner import Planner
from ..deliberation.planner.request import PlannerError
from ..perception.external import ExternalSettings
from ..settings import Settings
from ..settings.planner import Backend
from ..settings.robot_file import load_fleet_settings
from .base.agent_node import ERROR, OK, WARN, AgentNode, Diagnosis
from .base.coroutines import Coroutines
from .base.planner_messages import (
    LOCAL_ACTION,
    choice_to_result,
    error_to_result,
    request_from_goal,
)
from .base.process import run_nodes


class PlannerNode(AgentNode):
    def __init__(self, fleet_file: str | None) -> None:
        """None makes it one robot's own, and an empty name gives a fleet the default settings."""
        self._fleet_file = fleet_file
        super().__init__("planner")
        self._planner: Planner | None = None
        self._unusable = ""  # it stays up to say so, since ending would only get it respawned
        try:
            self._planner = Planner(self.settings.planner)
        except PlannerError as error:
            self._unusable = str(error)
        self._warming: Future[None] | None = None
        self._coroutines = Coroutines(self)
        action = LOCAL_ACTION if fleet_file is None else self.settings.planner.action
        self._coroutines.serve(Consult, action, self._consult)

    def start(self) -> None:
        if self._planner:
            self._warming = self._coroutines.start(self._planner.keep_warm())

    def stop(self) -> None:
        if self._warming:
            self._warming.cancel()

    def close(self) -> None:
        self._coroutines.close()

    def diagnose(self) -> Iterator[Diagnosis]:
        settings, planner = self.settings.planner, self._planner
        model = settings.describer if settings.backend == Backend.NONE else settings.model
        if planner is None:
            yield Diagnosis("planner", ERROR, self._unusable)
            return
        figures = {
            "answered": planner.answered,
            "failed": planner.failed,
            "waiting": len(planner.queue),
            "median seconds": round(statistics.median(planner.durations.copy() or [0.0]), 2),
        }
        level = ERROR if planner.outage else WARN if planner.warning else OK
        state = f"{model} is {'ready' if planner.is_warm else 'loading'}"
        values = tuple((name, str(value)) for name, value in figures.items())
        yield Diagnosis("planner", level, planner.outage or planner.warning or state, values)

    async def _consult(self, goal: Any, feedback: Callable[[Any], None]) -> tuple[Any, bool]:
        try:
            if self._planner is None or not self.active:
                raise PlannerError(self._unusable or "the planner is not active")
            choice = await self._planner.consult(
                request_from_goal(goal), lambda stage: feedback(Consult.Feedback(stage=stage))
            )
        except PlannerError as error:
            return error_to_result(error), False
        return choice_to_result(choice), True

    def _declare_settings(self) -> Settings:
        if self._fleet_file is None:
            return super()._declare_settings()
        planner = load_fleet_settings(self._fleet_file)
        # It stands for no one robot, and to it the whole fleet is external.
        return Settings(sensors={"fleet": ExternalSettings(type="external")}, planner=planner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fleet", nargs="?", const="", metavar="FILE")
    file = parser.parse_args(remove_ros_args(sys.argv)[1:]).fleet
    run_nodes(lambda: PlannerNode(file))


if __name__ == "__main__":
    main()
