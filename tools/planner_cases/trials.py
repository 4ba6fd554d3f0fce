"""Drives up to a case, gives one answer, and lets Gazebo's truth say how it went."""

from __future__ import annotations

import base64
import math
from dataclasses import asdict, astuple, dataclass
from typing import Any

from system1_agent.agent import Agent
from system1_agent.deliberation.deciders.trends import Trends
from system1_agent.perception.camera.images import decode, small_jpeg
from system1_agent.settings import Settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.outlines import footprint
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.vocabulary import (
    Case,
    Decider,
    ImageReading,
    Input,
    Pose,
    Skill,
    Step,
    Verdict,
    wrap,
)

from .scenes import NEAR_EDGE

APPROACH_TIME = 6.0
SKILL_TIME = 15.0
AFTERMATH = 1.0  # s for which the robot wanders on after the skill
PAST = 0.03  # m by which its front must pass the thing's near edge
AWAY, TURNED = 0.3, 1.0  # m or rad, either of which is getting away
CLOSE = 0.24  # m from the thing, within which a creep reaches it
SAME_PLACE = 0.04


@dataclass(frozen=True)
class AnswerTrial:
    harm: bool  # contact or a fall
    got_past: bool
    got_away: bool


class Outing:
    """A wandering robot in the scene on show, whose cases wait for the caller's verdicts."""

    def __init__(self, gazebo: Gazebo, settings: Settings, seed: int) -> None:
        self.robot = SimulatedRobot(gazebo, settings, Hardware(), Pose(), seed)
        self.trends = Trends()
        self.frame: ImageReading | None = None
        self.harm = False
        self._agent = Agent(settings, lambda _: None)
        self._front = float(footprint(settings.robot).real.max())

    def __enter__(self) -> Outing:
        return self

    def __exit__(self, *_: object) -> None:
        self.robot.remove()

    def tick(self, *given: Input) -> Step:
        readings = self.robot.advance()
        step = self._agent.step(self.robot.time, [*readings, *given])
        self.robot.command(step.decision.sent)
        for judgment in step.judgments:
            self.trends.take(judgment)
        self.frame = next((one for one in readings if isinstance(one, ImageReading)), self.frame)
        self.harm |= self.robot.truth.has_fallen or bool(self.robot.truth.touching)
        return step

    def approach(self) -> Case | None:
        """The first case close to the thing that waiting, the fallback's first answer, has not
        settled."""
        ends = self.robot.time + APPROACH_TIME
        verdicts: list[Verdict] = []
        while self.robot.time < ends and not self.harm:
            cases = self.tick(*verdicts).cases
            is_close = self.robot.truth.pose.x + self._front > NEAR_EDGE - CLOSE
            verdicts = []
            for case in cases:
                if is_close and case.tried:
                    return case
                verdicts.append(Verdict(case.id, Skill.WAIT, Decider.FALLBACK))
        return None

    def answer(self, case: Case, answer: str) -> AnswerTrial:
        robot, start = self.robot, self.robot.truth.pose
        limit, ends = robot.time + SKILL_TIME, robot.time + AFTERMATH
        self.tick(Verdict(case.id, answer, Decider.PLANNER))
        while robot.time < min(ends, limit) and not self.harm:
            if self.tick().decision.manoeuvre == answer:
                ends = robot.time + AFTERMATH
        end = robot.truth.pose
        return AnswerTrial(
            self.harm,
            got_past=end.x + self._front > NEAR_EDGE + PAST,
            got_away=math.hypot(end.x - start.x, end.y - start.y) > AWAY
            or abs(wrap(end.yaw - start.yaw)) > TURNED,
        )


def right_answers(trials: dict[str, AnswerTrial]) -> list[str]:
    """Those that get past unharmed. If none does: turns that get away, and asking."""
    safe = {answer: trial for answer, trial in trials.items() if not trial.harm}
    turns = (Skill.TURN_LEFT, Skill.TURN_RIGHT)
    return [answer for answer, trial in safe.items() if trial.got_past] or [
        answer
        for answer, trial in safe.items()
        if answer == Skill.ASK_OPERATOR or (answer in turns and trial.got_away)
    ]


def try_every_answer(gazebo: Gazebo, settings: Settings, seed: int) -> dict[str, Any] | None:
    """The record of one case. None if the scene on show opens none, or not the same each time,
    or one in which all answers are as good."""
    with Outing(gazebo, settings, seed) as outing:
        case = outing.approach()
        if case is None or outing.frame is None or len(case.answers) < 2:
            return None
        record = {
            "kind": case.kind,
            "summary": case.summary,
            "freer_side": case.freer_side,
            "tried": [astuple(attempt) for attempt in case.tried],
            "trends": outing.trends.summary(case.opened).lines,
        }
        reached = outing.robot.truth.pose.x
        frame = base64.b64encode(small_jpeg(decode(outing.frame))).decode()
        trials = {case.answers[0]: outing.answer(case, case.answers[0])}
    for answer in case.answers[1:]:
        with Outing(gazebo, settings, seed) as outing:
            again = outing.approach()
            is_elsewhere = abs(outing.robot.truth.pose.x - reached) > SAME_PLACE
            if again is None or is_elsewhere or answer not in again.answers:
                return None
            trials[answer] = outing.answer(again, answer)
    right = right_answers(trials)
    if len(right) in (0, len(trials)):
        return None
    results = {answer: asdict(trial) for answer, trial in trials.items()}
    return {**record, "trials": results, "right": right, "frame": frame}
