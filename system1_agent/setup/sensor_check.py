"""Checks one sensor, by giving what was heard of it to its real judge."""

from __future__ import annotations

import statistics
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..arbitration.safety.footprint import Footprint
from ..perception.judge import Judge
from ..perception.lens import CAMERA_INFO, Lens
from ..perception.sensor_type import make_judge, type_of
from ..ros_data import conversion
from ..settings import Settings
from ..vocabulary import (
    Authority,
    Finding,
    InputError,
    Judgment,
    Motion,
    Problem,
    Sense,
    Status,
    TopicSample,
    warning,
)
from ..vocabulary.libraries import remedy_for
from .graph_sample import GraphSample
from .mount_problems import mount_problems
from .topic_problems import connection_problem, delay_of, timing_problems

FEW_MESSAGES = 20


class SensorCheck:
    def __init__(self, name: str, settings: Settings, heard: GraphSample) -> None:
        self.name, self.sensor = name, settings.sensors[name]
        self.record = type_of(self.sensor)
        self.topic = heard.topic(self.record.topics(self.sensor)[0])
        if frame := getattr(self.sensor, "frame_id", ""):
            self.topic = self.topic.of_frame(frame)
        self.judgments: list[Judgment] = []
        self.judging_time = 0.0  # s for one reading
        self._settings, self._heard = settings, heard
        # A sensor that cannot affect the driving cannot make the robot unfit for it.
        is_vital = (
            self.sensor.authority is not Authority.ADVISE and self.sensor.sense != Sense.LABEL
        )
        self.problems = [p._replace(unfit=p.unfit and is_vital) for p in self._problems()]

    @property
    def oldest_evidence(self) -> float:
        """How old its newest judgment gets."""
        period = max(self.topic.period or 0.0, 1 / getattr(self.sensor, "max_rate", float("inf")))
        return (
            max(period, self.judging_time) + self.judging_time + delay_of(self.topic, self.sensor)
        )

    def _problems(self) -> Iterator[Problem]:
        name, sensor, judge = self.name, self.sensor, None
        try:
            judge = make_judge(name, self._settings)
        except ImportError as error:
            remedy = remedy_for(error) or "install it"
            yield Problem(name, f"its model needs {error.name}, which is missing", remedy)
        except InputError as error:
            yield Problem(name, str(error), "correct its model; empty is the shipped camera model")
        topics = {each: self._heard.topic(each) for each in self.record.topics(sensor)}
        types = self.record.message_types(sensor)
        # A bumper's settings say whether it is. Other judges find that out.
        is_quiet = getattr(sensor, "on_change", self.record.may_be_silent)
        for wanted, topic in topics.items():
            problem = connection_problem(name, sensor, topic, types, self._heard, is_quiet)
            if hasattr(sensor, "frame_id"):
                problem, topics[wanted] = problem or self._frame_problem(topic.frames), self.topic
            if problem:
                yield problem
                return
            # An external judge's topic may hold every sensor's judgments.
            if self.record.node and not (is_quiet and len(topic.messages) < FEW_MESSAGES):
                yield from timing_problems(name, sensor, topics[wanted])
        if not self.record.node:
            yield from self._external_problems()
        elif self.topic.messages:
            try:
                yield from self.record.problems(name, sensor, topics)
                yield from self._judge_problems(judge) if judge and self.record.messages else ()
            except InputError as error:
                yield Problem(name, str(error), "correct its value")

    def _frame_problem(self, frames: list[str]) -> Problem | None:
        heard = ", ".join(frames[:8])
        if self.topic.is_shared and not self.topic.messages:
            return Problem(self.name, "no reading has its frame_id", f"set that to one of {heard}")
        if len(frames) > 1 and not self.topic.is_shared:
            symptom = f"{self.topic.name} carries several rangers: {heard}"
            return Problem(self.name, symptom, "make a sensor of each, with its frame_id")
        return None

    def _external_problems(self) -> Iterator[Problem]:
        own = [message for _, message in self.topic.messages if message.sensor == self.name]
        self.judgments = [conversion.judgment_from_message(message) for message in own]
        if not own:
            symptom = f"no judgment on {self.topic.name} is of a sensor called {self.name}"
            yield Problem(self.name, symptom, "start its judge, and have it use that name")

    def _judge_problems(self, judge: Judge[Any, Any]) -> Iterator[Problem]:
        name, robot = self.name, self._settings.robot
        judge.mount = judge.mount or self.record.mount_in(
            self._heard.tree, self.topic.frame, robot.base_frame
        )
        if judge.needs_mount and judge.mount is None:
            frame = f"its frame {self.topic.frame!r}" if self.topic.frame else "its empty frame_id"
            symptom = f"it has no mount, and TF does not link {frame} to {robot.base_frame}"
            yield Problem(name, symptom, "give its mount, or start robot_state_publisher")
            return
        lens_topic = self.record.lens_topic(self.sensor)
        if (
            lens_topic
            and (infos := self._heard.topic(lens_topic)).type == CAMERA_INFO
            and infos.messages
        ):
            judge.lens = Lens.of_info(infos.first)
        self._judge(judge, self.topic)
        if problem := self._judgment_problem():
            yield problem
        if judge.mount:
            yield from mount_problems(
                name, self.record, judge.mount, self.judgments, Footprint(robot)
            )
        if max_rate := getattr(self.sensor, "max_rate", None):
            yield from self._speed_problems(max_rate)

    def _judge(self, judge: Judge[Any, Any], topic: TopicSample) -> None:
        to_reading, times = self.record.converter(judge, topic.name, topic.type), []
        for arrived, message in topic.messages:
            started = time.perf_counter()
            if judgment := judge.take(arrived, to_reading(self.name, message)):
                times.append(time.perf_counter() - started)
                self.judgments.append(judgment)
        self.judging_time = statistics.median(times or [0.0])

    def _judgment_problem(self) -> Problem | None:
        """What the later half of its judgments mostly say, by when a filter has settled."""
        name, later = self.name, self.judgments[len(self.judgments) // 2 :]
        if not later:
            return None
        usual = Counter((each.status, each.label) for each in later).most_common(1)[0][0]
        judgment = [each for each in later if (each.status, each.label) == usual][-1]
        if judgment.status is Status.BROKEN:
            symptom, _, remedy = judgment.reason.partition("; ")
            return Problem(name, symptom, remedy or "look at the sensor and at its driver")
        if judgment.status is Status.CANNOT_TELL:
            return warning(name, judgment.reason, "check it again before a wall 1 m away")
        if judgment.sense in (Sense.FLOOR, Sense.DEPTH) and judgment.label == Finding.DROP:
            remedy = "stand the robot on open floor, or correct the z and pitch of its mount"
            return Problem(name, f"it sees {judgment.reason}", remedy)
        if judgment.sense is Sense.MOTION and judgment.label == Motion.TILT:
            return Problem(name, judgment.reason, "stand the robot level, or correct its mount")
        if judgment.sense is Sense.TOUCH and judgment.label in (Finding.DROP, Motion.LIFTED):
            return Problem(name, judgment.reason, "stand the robot on open floor")
        if judgment.sense is Sense.TOUCH and any(
            s.finding is Finding.OBSTACLE for s in judgment.sectors
        ):
            return Problem(
                name, "it is pressed", "free it, or have its driver send true for a touch"
            )
        if judgment.warning and "stamps" not in judgment.warning:
            return warning(name, judgment.warning, "correct that in its driver or the robot file")
        return None

    def _speed_problems(self, max_rate: float) -> Iterator[Problem]:
        sensor = self.sensor
        symptom = f"its model takes {self.judging_time * 1000:.0f} ms a frame on this machine"
        remedy = "use a smaller model, smaller frames or a faster provider"
        arrives_in_time = (self.topic.period or 0) + delay_of(self.topic, sensor) <= sensor.timeout
        if self.oldest_evidence > sensor.timeout and arrives_in_time:
            stale = f", so judgments outlive its timeout of {sensor.timeout:g} s"
            yield Problem(self.name, symptom + stale, f"{remedy}, or raise its timeout")
        elif self.judging_time > max(1 / max_rate, self.topic.period or 0):
            yield warning(self.name, f"{symptom}, and fills a core", f"{remedy}, or lower max_rate")
