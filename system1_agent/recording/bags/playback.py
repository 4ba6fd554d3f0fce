"""Runs judges, arbiter and fallback over a bag, stepping when the nodes would have."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path
from time import perf_counter
from typing import Any

from ...agent import Agent
from ...arbitration.safety.envelope import TICK
from ...arbitration.safety.interlocks import EMERGENCY_STOP
from ...perception.camera.settings import CameraSettings
from ...perception.lens import CAMERA_INFO, Lens
from ...perception.sensor_type import type_of
from ...perception.stamps import MAX_AGE, Stamps
from ...settings import Settings
from ...settings.sensor import SensorSettings
from ...step_timing import WaitingInputs
from ...vocabulary import (
    Command,
    EmergencyStop,
    ImageReading,
    Input,
    Mode,
    Odometry,
    Reading,
    Reset,
    Velocity,
    seconds,
)
from ...vocabulary.twists import is_still
from ..moments import Frame, Moment, Recording, Snapshot, needs_snapshot, pose_of
from .bag import Bag
from .topics import BagTopics, Choices

MAX_SILENCE = 5.0  # s without any message, beyond which the rest is a gap
LATCH_TIME = 1.0  # s after which the operator is taken to reset a latch
LEAST_UNCOMMANDED = 1.0  # s
CLOCK = "/clock"
_REAL_TIME = (946_684_800, 7_258_118_400)  # a time outside 2000 to 2200 is a simulator's


class BagRecording(Recording):
    kind = "bag"

    def __init__(
        self, path: Path, settings: Settings, choices: Choices, *, judges_frames: bool = True
    ) -> None:
        super().__init__(path)
        with ExitStack() as opened:
            self._bag = opened.enter_context(Bag(path))
            self.topics = BagTopics(self._bag, settings, choices)
            self.push(opened.pop_all())
        self.notes += self.topics.notes
        self._unjudged = {
            name
            for name, sensor in settings.sensors.items()
            if not self.topics.sensors[name]
            or (isinstance(sensor, CameraSettings) and not judges_frames)
        }
        changes: dict[str, object] = {f"sensors.{n}.authority": "advise" for n in self._unjudged}
        if settings.mode.steers:
            self.note(f"a recording cannot be steered, so guard mode stands in for {settings.mode}")
            changes["mode"] = Mode.GUARD.value
        if settings.estop.heartbeat and not self._bag.find("system1/estop", choices.namespace):
            self.note("the bag has no system1/estop, so its heartbeat is not waited for")
            changes["estop.heartbeat"] = 0.0
        self.settings, self._running = settings, settings.changed(changes)

    def __iter__(self) -> Iterator[Moment]:
        bag, run = self._bag, _Playback(self._running, self._unjudged)
        self._find_mounts(run)
        for judge in run.agent.judges.values():
            judge.has_publisher = True  # or the bag would not have its topic
            judge.lens = self._lens(judge.settings)
        converters = self.topics.converters(run.agent.judges)
        clock = bag.topics.get(CLOCK)
        has_clock = bool(clock and clock.messages and clock.type == "rosgraph_msgs/msg/Clock")
        now = None
        bag.unreadable.clear()
        for recorded, topic, message in bag.messages([*converters, *[CLOCK] * has_clock]):
            self.progress = (recorded - bag.start) / max(bag.end - bag.start, 1e-9)
            if has_clock and topic == CLOCK:
                now = seconds(message.clock)
                continue
            if (now := now if has_clock else recorded) is None:
                continue
            run.clock_offset = recorded - now
            yield from run.advance(now)
            for convert in converters[topic]:
                if item := convert(now, message):
                    yield from run.take(now, item)
        if now is not None:
            yield run.step(now)
        for topic, count in bag.unreadable.items():
            self.note(f"{count} messages on {topic} could not be read")
        for name, count in run.late.items():
            self.note(
                f"{count} of {name}'s readings were stale when the recorder got them; if it ran on "
                "another machine, the robot itself may have had them in time"
            )
        if bag.damage:
            self.note(f"the bag is damaged, and was read up to there: {bag.damage}")
        if run.uncommanded > LEAST_UNCOMMANDED and self.topics.commands:
            self.note(
                f"the robot drove on for {run.uncommanded:.0f} s after its commands had timed out, "
                "so its odometry stands in for them there; see cmd_vel.timeout"
            )
        if run.resets:
            self.note(f"each latch was reset after {LATCH_TIME:g} s, so that the rest can be seen")

    def _lens(self, sensor: SensorSettings) -> Lens | None:
        name = type_of(sensor).lens_topic(sensor)
        topic = self._bag.find(name, self.topics.namespace) if name else None
        info = topic and topic.type == CAMERA_INFO and self._bag.first(topic.name)
        return Lens.of_info(info) if info else None

    def _find_mounts(self, run: _Playback) -> None:
        tree, base = self._bag.static_tree(self.topics.namespace), self.settings.robot.base_frame
        for name, topics in self.topics.sensors.items():
            sensor = self.settings.sensors[name]
            if sensor.mount or sensor.topic not in topics or not type_of(sensor).messages:
                continue
            header = getattr(self._bag.first(topics[sensor.topic].name), "header", None)
            if header:
                header.frame_id = getattr(sensor, "frame_id", "") or header.frame_id
                run.mounts[name] = mount = type_of(sensor).mount_in(tree, header.frame_id, base)
                if judge := run.agent.judges.get(name):
                    judge.mount = mount
                if judge and judge.needs_mount and mount is None:
                    self.note(
                        f"{name} needs a mount in the robot file: the bag's TF "
                        f"does not lead from {base} to {header.frame_id[:60]!r}"
                    )


class _Playback:
    def __init__(self, settings: Settings, unjudged: set[str]) -> None:
        self.agent = Agent(settings, unjudged=unjudged)
        self.mounts = {name: sensor.mount for name, sensor in settings.sensors.items()}
        self.clock_offset, self.resets = 0.0, 0
        self._is_dated = False
        self.late: Counter[str] = Counter()
        self._stamps = {name: Stamps(sensor.latency) for name, sensor in settings.sensors.items()}
        self._waiting = WaitingInputs(settings)
        self._frames: list[Frame] = []
        self._ticked: float | None = None
        self._latched_at = math.inf
        self._is_pressed = False
        self._gap = ""
        self.uncommanded = 0.0  # s
        self._commanded = -math.inf, Velocity()  # when, and what
        self._stood_in_at = -math.inf

    def advance(self, now: float) -> Iterator[Moment]:
        """The steps that the arbiter's timer makes up to now."""
        if self._ticked is None or now < self._ticked:
            self._ticked = now
        last = self._ticked
        while self._ticked + TICK <= now:
            if self._ticked - last > MAX_SILENCE:
                self._ticked, self._gap = now, f"the bag is silent for {now - last:.0f} s"
                break
            self._ticked += TICK
            yield self.step(self._ticked, *self._resets(self._ticked))

    def take(self, now: float, item: Reading | Input) -> Iterator[Moment]:
        if isinstance(item, ImageReading) and not item.is_depth:
            captured = self._stamps[item.sensor].captured(now, item.stamp)
            if captured is not None:
                self._frames.append(Frame(captured, item, self.mounts[item.sensor]))
        if isinstance(item, Reading):
            timeout = self.agent.arbiter.settings.sensors[item.sensor].timeout
            if item.stamp and timeout < now - item.stamp <= MAX_AGE:
                self.late[item.sensor] += 1
            judge: Any = self.agent.judges.get(item.sensor)
            judgment = judge and judge.take(now, item)
            if judgment and not self._waiting.hold([judgment], self.agent.arbiter.decision):
                yield self.step(now, judgment)
        elif isinstance(item, Odometry):
            self._waiting.add(item)
            self.agent.tell_judges(item)
            yield from self._stand_in(now)
        else:
            if isinstance(item, Command):
                self._commanded = now, item.velocity
            if isinstance(item, EmergencyStop):
                self._is_pressed = item.asserted
            yield self.step(now, item)

    def _stand_in(self, now: float) -> Iterator[Moment]:
        """A base without a timeout keeps its last command, and that motion must be judged too."""
        (at, last), arbiter = self._commanded, self.agent.arbiter
        moving, timeout = arbiter.evidence.tracker.reported, arbiter.settings.cmd_vel.timeout
        if moving and not is_still(moving) and now - at > timeout and not last.is_zero:
            self.uncommanded += min(now - self._stood_in_at, timeout)
            self._stood_in_at = now
            yield self.step(now, Command(moving))

    def step(self, now: float, *given: Input) -> Moment:
        arbiter = self.agent.arbiter
        before, began = arbiter.decision, perf_counter()
        step = self.agent.step(now, (*self._waiting.take(), *given))
        took = perf_counter() - began
        is_told = needs_snapshot(step, before)
        moment = Moment(
            now,
            self.agent.given,
            step,
            pose_of(arbiter.evidence),
            took,
            tuple(self._frames),
            self._gap,
            Snapshot.of(arbiter.evidence) if is_told else None,
            _utc(now + self.clock_offset) if is_told or not self._is_dated else None,
        )
        self._frames, self._gap, self._is_dated = [], "", True
        return moment

    def _resets(self, now: float) -> tuple[Input, ...]:
        """Service calls are in no bag, and a latch would hide all that came after it."""
        latches = self.agent.arbiter.decision.latches
        if not latches or (self._is_pressed and EMERGENCY_STOP in latches):
            self._latched_at = math.inf
            return ()
        self._latched_at = min(self._latched_at, now)
        if now - self._latched_at < LATCH_TIME:
            return ()
        self._latched_at, self.resets = math.inf, self.resets + 1
        return Reset(), Command(Velocity())


def _utc(time: float) -> datetime | None:
    is_real = _REAL_TIME[0] < time < _REAL_TIME[1]
    return datetime.fromtimestamp(time, timezone.utc) if is_real else None
