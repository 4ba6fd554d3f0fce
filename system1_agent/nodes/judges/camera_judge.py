"""The camera judge's process. If inference hangs it falls silent, and the arbiter stops."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
from sensor_msgs.msg import CompressedImage, Image

from system1_agent import msg

from ...perception.camera import compressed_image_reading, raw_image_reading
from ...perception.camera.ground import ground_of
from ...perception.camera.images import decode, small_jpeg
from ...perception.camera.judge import CameraJudge
from ...perception.judge import Judge
from ...perception.sensor_type import ToReading
from ...recording.floor_store import FloorStore
from ...recording.storage import storage_folder
from ...recording.trace.frames import FrameKeeper
from ...ros_data.conversion import decision_from_message
from ...vocabulary import Action, Decision, ImageReading, InputError, Judgment, Reading
from ..base.agent_node import OK, WARN, Diagnosis, best_effort
from ..base.ground_messages import GROUND_TOPIC, ground_to_message
from ..base.messages import to_stamp
from ..base.planner_frames import FRAME_PERIOD, FRAME_TOPIC, shown_camera
from ..base.process import run_nodes
from .floor_keeper import FloorKeeper
from .judged_frames import JudgedFrames
from .model_judge_node import ModelJudgeNode
from .online_learning import OnlineLearning
from .resting_rate import RestingRate

DISK_PERIOD = 1.0


class CameraJudgeNode(ModelJudgeNode):
    def __init__(self) -> None:
        super().__init__("camera_judge")
        self.polling.turn(on=True)  # odometry is used only with each decision
        storage = storage_folder(self.settings, self.get_namespace())
        self._keeper, self._stopped_by = None, ""
        if FrameKeeper.is_wanted(self.settings):
            self._keeper = FrameKeeper(storage / "traces", self.settings)
        self._saves_floors = self.settings.storage.frames != "none"
        self._floors: list[FloorKeeper] = []
        self._learning: list[OnlineLearning] = []
        for judge in self.judges.values():
            if isinstance(judge, CameraJudge) and judge.settings.hazards:
                self._let_learn(judge, storage)
        self._decision: Decision | None = None
        self.listen(msg.Decision, "system1/decision", self._on_decision, best_effort(10))
        self.listen(msg.Event, "system1/events", self._on_event, 50)
        self.every(DISK_PERIOD, self._keep_learning)
        self._grounds = self.create_publisher(Image, GROUND_TOPIC, 5)
        self._shown, self._shown_at = shown_camera(self.settings), -math.inf
        self._unshown: ImageReading | None = None
        self._frames_out = self.create_publisher(CompressedImage, FRAME_TOPIC, best_effort(1))
        self._judged, self._resting = JudgedFrames(self), RestingRate()

    def converter(self, judge: Judge[Any, Any], topic: str, kind: str) -> ToReading:
        return self._reading

    def judge(self, judge: Judge[Any, Any], reading: Reading) -> None:
        # A camera that only labels is there for what happens round a resting robot too.
        if not (judge.settings.hazards and self._resting.may_skip(self.now(), judge.name)):
            super().judge(judge, reading)

    def publish(self, judgment: Judgment | None) -> None:
        now = self.now()  # before the arbiter can have heard it
        super().publish(judgment)
        if judgment:
            self._resting.judged(judgment)
            self._judged.take(now, self.judges[judgment.sensor], judgment)
        if judgment and (
            ground := ground_of(self.judges[judgment.sensor], judgment, self.settings)
        ):
            self._grounds.publish(ground_to_message(ground))
        if self._unshown:  # after the judgment, which must not wait for it
            reading, self._unshown = self._unshown, None
            self._show(reading)

    def close(self) -> None:
        super().close()
        if self._keeper:
            self._keeper.close()
        for learning in self._learning:
            learning.close()
        for floors in self._floors * self._saves_floors:
            floors.save()

    def diagnose(self) -> Iterator[Diagnosis]:
        yield from super().diagnose()
        if self._keeper:
            fault = self._keeper.fault
            yield Diagnosis("stored frames", WARN if fault else OK, fault or "kept with the trace")
        for fault in filter(None, (floors.fault for floors in self._floors)):
            yield Diagnosis("stored floors", WARN, fault)

    def _let_learn(self, judge: CameraJudge, storage: Path) -> None:
        def say(text: str) -> None:
            self.get_logger().info(f"{judge.name}: {text}")

        store = FloorStore(storage, judge.name)
        self._floors.append(FloorKeeper(judge, store, self.worker, say))
        if judge.settings.adapts and self._saves_floors:
            self._learning.append(OnlineLearning(store, judge.floors, say))

    def _keep_learning(self) -> None:
        for floors in self._floors:
            floors.advance(saves=self._saves_floors)
        for learning in self._learning:
            try:
                learning.advance(self.now())
            except (OSError, ValueError) as error:
                self.get_logger().warning(f"online learning failed: {error}", once=True)

    def _on_decision(self, message: msg.Decision) -> None:
        self.polling.catch_up()
        self._decision = decision = decision_from_message(message)
        for judge in self.judges.values():
            judge.follow(decision, ())
            self._resting.follow(self.now(), decision, judge.odometry)
        if not decision.sent.is_zero:
            for learning in self._learning:
                learning.moves(self.now())
        if self._keeper:
            before = self._stopped_by
            self._stopped_by = decision.rule if decision.action is Action.STOP else ""
            if self._stopped_by not in ("", before):
                self._keeper.mark(self.now())
            if not decision.sent.is_zero:
                self._keeper.moves(self.now())

    def _on_event(self, event: msg.Event) -> None:
        if self._decision:
            for judge in self.judges.values():
                judge.follow(self._decision, [event.name])
        if self._keeper and event.name == "case":
            self._keeper.mark(self.now())

    def _reading(self, name: str, message: Any) -> ImageReading:
        is_raw = hasattr(message, "encoding")
        reading = (raw_image_reading if is_raw else compressed_image_reading)(name, message)
        if self._keeper:
            self._keeper.see(self.now(), reading, self.judges[name].mount)
        if name == self._shown and not 0 <= self.now() - self._shown_at < FRAME_PERIOD:
            self._unshown = reading
        return reading

    def _show(self, reading: ImageReading) -> None:
        self._shown_at = self.now()
        with suppress(InputError):  # its judgment names that
            frame = CompressedImage(format="jpeg", data=array("B", small_jpeg(decode(reading))))
            frame.header.stamp, frame.header.frame_id = to_stamp(self._shown_at), reading.sensor
            self._frames_out.publish(frame)


if __name__ == "__main__":
    cv2.setNumThreads(0)  # its pool would take more from the robot than it saves on one frame
    run_nodes(CameraJudgeNode)
