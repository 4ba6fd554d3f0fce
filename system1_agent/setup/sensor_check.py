"""Checks one sensor, by giving what was heard of it to its real judge."""

from __future__ import annotations

import math
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..arbitration.safety.footprint import Footprint
from ..arbitration.world.projection import spot_of
from ..perception.judge import Judge
from ..perception.lens import CAMERA_INFO, Lens
from ..perception.sensor_type import installed_hint, make_judge, type_of
from ..perception.stamps import MAX_AGE, MAX_LEAD
from ..ros_data import conversion
from ..settings import Settings
from ..vocabulary import (
    Authority,
    Finding,
    InputError,
    Judgment,
    Motion,
    Mount,
    Problem,
    Sector,
    Sense,
    Status,
    TopicSample,
    warning,
)
from ..vocabulary.libraries import remedy_for
from .graph_sample import GraphSample, delay_of, short, timeout_for

FEW_MESSAGES = 20
LASTING = 0.6  # the share of judgments in which the body must show
SKIN = 0.01
MOST_OVERHANG = 0.3  # m by which a sensor may stick out of the body
_SET_CLOCKS = "keep the machines' clocks in step with chrony"


class SensorCheck:
    def __init__(self, name: str, settings: Settings, heard: GraphSample) -> None:
        self.name, self.sensor = name, settings.sensors[name]
        self.record = type_of(self.sensor)
        self.topic = heard.topic(self.record.topics(self.sensor)[0])
        if frame := getattr(self.sensor, "frame_id", ""):
            self.topic = self.topic.of_frame(frame)
        self.judgments: list[Judgment] = []
        self.judging_time = 0.0  # s for one reading
        self.max_rate: float = getattr(self.sensor, "max_rate", math.inf)
        self._settings, self._heard = settings, heard
        # A bumper's settings say whether it is. Other judges find that out.
        self._is_quiet = getattr(self.sensor, "on_change", self.record.may_be_silent)
        # A sensor that cannot affect the driving cannot make the robot unfit for it.
        counts = self.sensor.authority is not Authority.ADVISE and self.sensor.sense != Sense.LABEL
        self.problems = [p._replace(unfit=p.unfit and counts) for p in self._problems()]

    @property
    def oldest_evidence(self) -> float:
        """How old its newest judgment gets."""
        period = max(self.topic.period or 0.0, 1 / self.max_rate, self.judging_time)
        return period + self.judging_time + delay_of(self.topic, self.sensor.latency)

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
        for wanted, topic in topics.items():
            problem = self._connection_problem(topic)
            if hasattr(sensor, "frame_id"):
                problem, topics[wanted] = problem or self._frame_problem(topic.frames), self.topic
            if problem:
                yield problem
                return
            # An external judge's topic may hold every sensor's judgments.
            if self.record.node and not (self._is_quiet and len(topic.messages) < FEW_MESSAGES):
                yield from self._timing_problems(topics[wanted])
        if not self.record.node:
            yield from self._external_problems()
        elif self.topic.messages:
            try:
                yield from self.record.problems(name, sensor, topics)
                yield from self._judge_problems(judge) if judge and self.record.messages else ()
            except InputError as error:
                yield Problem(name, str(error), "correct its value")

    def _connection_problem(self, topic: TopicSample) -> Problem | None:
        name, sensor, heard = self.name, self.sensor, self._heard
        types = self.record.message_types(sensor)  # empty where any will do
        if not topic.publishers:
            others = [heard.relative(t.name) for t in heard.of_type(types) if t.publishers]
            instead = f", or set its topic to one of {', '.join(others[:6])}" if others else ""
            return Problem(name, f"nothing publishes {topic.name}", f"start its driver{instead}")
        for publisher in topic.publishers:
            if types and publisher.type not in types:
                wanted = " or ".join(map(short, types))
                symptom = f"{publisher.node} publishes {short(publisher.type)}, and not {wanted}"
                is_picture = publisher.type.endswith("Image") and "Image" in wanted
                key = "compressed" if is_picture else "type"
                return Problem(name, symptom, f"correct its topic or its {key}")
            if sensor.qos == "reliable" and not publisher.reliable:
                symptom = f"{publisher.node} is best effort, which `qos: reliable` never hears"
                return Problem(name, symptom, "set qos: best_effort")
        if not topic.messages and not (self._is_quiet and topic.is_known):
            symptom = f"{topic.publishers[0].node} is there, but {topic.name} is silent"
            remedy = "look at that driver's log and its wiring"
            if hasattr(sensor, "on_change"):
                remedy = "set on_change: true if it sends only changes"
            return Problem(name, symptom + installed_hint(topic), remedy)
        return None

    def _timing_problems(self, topic: TopicSample) -> Iterator[Problem]:
        name, sensor = self.name, self.sensor
        if getattr(sensor, "on_change", False):
            return
        age, delay, period = topic.age, delay_of(topic, sensor.latency), topic.period
        if topic.stamps and age is None:
            yield warning(name, "its stamps are zero", "mend its driver, or set its latency")
        elif age is not None and not -MAX_LEAD <= age <= MAX_AGE:
            side = "behind" if age > 0 else "ahead of"
            symptom = f"its clock is {abs(age):.1f} s {side} this one, so arrival times are used"
            yield warning(name, symptom, f"{_SET_CLOCKS}, or set its latency")
        if period is None:
            yield Problem(name, "only one reading came", "raise its driver's rate")
            return
        longest = max(later - earlier for earlier, later in pairwise(topic.arrivals))
        longer = f"or set timeout: {timeout_for(period, delay, longest):g}"
        stale = f"and is stale after {sensor.timeout:g} s"
        if period + delay <= sensor.timeout < longest + delay:
            symptom = f"it paused for {longest:.2f} s, {stale}: such a pause stops the robot"
            yield warning(name, symptom, f"look for an overloaded link or processor, {longer}")
        elif period + delay > sensor.timeout and period > delay:
            symptom = f"it is slow: a reading comes every {period:.2f} s, {stale}"
            yield Problem(name, symptom, f"raise its driver's rate, {longer}")
        elif period + delay > sensor.timeout:
            symptom = f"a reading is {delay:.2f} s old on arrival by its stamp, {stale}"
            yield Problem(name, symptom, f"{_SET_CLOCKS}, {longer}")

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
        infos = self._heard.topic(self.record.lens_topic(self.sensor))
        if infos.type == CAMERA_INFO and infos.messages:
            judge.lens = Lens.of_info(infos.first)
        judge.has_stamps = False  # their faults have been told already
        to_reading, times = self.record.converter(judge, self.topic.name, self.topic.type), []
        for arrived, message in self.topic.messages:
            started = time.perf_counter()
            if judgment := judge.take(arrived, to_reading(name, message)):
                times.append(time.perf_counter() - started)
                self.judgments.append(judgment)
        self.judging_time = statistics.median(times or [0.0])
        if problem := self._judgment_problem():
            yield problem
        if judge.mount:
            yield from self._mount_problems(judge.mount, Footprint(robot))
        if self.max_rate < math.inf:
            yield from self._speed_problems()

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
        findings = {sector.finding for sector in judgment.sectors}
        if judgment.sense is Sense.TOUCH and Finding.OBSTACLE in findings:
            remedy = "free it, or have its driver send true for a touch"
            return Problem(name, "it is pressed", remedy)
        if judgment.warning:
            return warning(name, judgment.warning, "correct that in its driver or the robot file")
        return None

    def _mount_problems(self, mount: Mount, body: Footprint) -> Iterator[Problem]:
        offset = math.hypot(mount.x, mount.y)
        if offset > body.reach + MOST_OVERHANG:
            robot = f"a robot that reaches {body.reach:.2f} m"
            symptom = f"it is mounted {offset:.2f} m from the centre of {robot}"
            yield Problem(self.name, symptom, "give its mount in metres, or correct robot.radius")
        found = [[s for s in each.sectors if _is_own(each, s, body)] for each in self.judgments]
        if sum(map(bool, found)) > LASTING * len(found):
            yield self.record.own_body_problem(self.name, mount, found)

    def _speed_problems(self) -> Iterator[Problem]:
        sensor, period = self.sensor, self.topic.period or 0.0
        symptom = f"its model takes {self.judging_time * 1000:.0f} ms a frame on this machine"
        remedy = "use a smaller model, smaller frames or a faster provider"
        arrives_in_time = period + delay_of(self.topic, sensor.latency) <= sensor.timeout
        if self.oldest_evidence > sensor.timeout and arrives_in_time:
            stale = f", so judgments outlive its timeout of {sensor.timeout:g} s"
            yield Problem(self.name, symptom + stale, f"{remedy}, or raise its timeout")
        elif self.judging_time > max(1 / self.max_rate, period):
            yield warning(self.name, f"{symptom}, and fills a core", f"{remedy}, or lower max_rate")


def _is_own(judgment: Judgment, sector: Sector, body: Footprint) -> bool:
    """Whether the sector ends on the robot itself."""
    if sector.finding is not Finding.OBSTACLE:
        return False
    if judgment.sense is Sense.VISION:
        return sector.distance <= 1.05 * sector.near
    is_measured = judgment.sense in (Sense.RANGE, Sense.DEPTH)
    return is_measured and body.gap(spot_of(judgment, sector)) < SKIN
