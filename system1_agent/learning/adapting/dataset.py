"""All that one camera has learnt of floors: an earlier part to fit to, and a later to test on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...perception.camera.floor_memory import FloorSample
from ...perception.camera.judge import LEAST_HEIGHT, CameraJudge
from ...perception.camera.settings import CameraSettings
from ...recording.floor_store import FloorStore
from ...recording.moments import Frame, Recording
from ...settings import Settings
from ...settings.fields import suggestion
from ...vocabulary import Input, InputError, Judgment, Motion, Odometry, Sense, Status
from .labelled_frame import LabelledFrame

LATER_SHARE = 0.2  # of each drive's examples
BETWEEN = 5  # examples that go to neither part, as they show the same floor as both
LEAST_EARLIER, LEAST_LATER, MOST_EARLIER, MOST_LATER = 40, 12, 500, 100

Progress = Callable[[str, float], None]  # what is being done, and how much of it is


class Dataset:
    def __init__(self, camera: str = "") -> None:
        self.camera = camera  # by default, the only one
        self.model_in_use = ""  # on the last drive
        self.frames, self.metres = 0, 0.0
        self.labelled: Counter[str] = Counter()  # frames, by what they show
        self.left_out: Counter[str] = Counter()  # frames, by the reason
        self.notes: list[str] = []
        self._earlier: list[LabelledFrame] = []
        self._later: list[LabelledFrame] = []

    def read_floors(self, store: FloorStore) -> None:
        self.camera, self.model_in_use = store.folder.name, str(next(reversed(store.models()), ""))
        self._add(samples := store.load())
        self.frames += len(samples)

    def read(self, drive: Recording, settings: Settings, progress: Progress) -> None:
        """A camera with the shipped model relives the drive, and learns as it does on the robot."""
        camera, before = self._find_camera(settings), self.frames
        judge = CameraJudge(self.camera, replace(camera, model="", floor_memory=True))
        self.model_in_use, judge.robot = camera.model, settings.robot
        for moment in drive:
            progress(f"reading the {drive.kind}", drive.progress)
            if moment.gap or any(map(_belies_the_wheels, moment.inputs)):
                judge.ground.interrupt()
            for given in moment.inputs:
                if isinstance(given, Odometry):
                    judge.odometry = given
            judge.follow(moment.step.decision, [event.name for event in moment.step.events])
            for frame in moment.frames:
                if frame.reading.sensor == self.camera:
                    self._show(frame, judge)
        if self.frames == before:
            hint = (
                f"record {camera.topic}" if drive.kind == "bag" else "set storage.frames to drive"
            )
            raise InputError(f"{drive.path} holds no frames of {self.camera}; {hint}")
        self._add(judge.floors.samples)
        self.metres += judge.ground.travelled
        if judge.floors.samples and not judge.ground.has_odometry:
            self.note("there is no odometry, so only floor just ahead counts as driven over")
        for note in drive.notes:
            self.note(note)

    def parts(self) -> tuple[list[LabelledFrame], list[LabelledFrame]]:
        if self.left_out["no_mount"] == self.frames > 0:
            raise InputError(f"sensors.{self.camera} has no mount; give --config with one")
        if len(self._later) < LEAST_LATER or len(self._earlier) < LEAST_EARLIER:
            raise InputError(
                f"{self.frames} frames gave only {len(self._earlier)} to learn from and "
                f"{len(self._later)} to test on, and {LEAST_EARLIER} and {LEAST_LATER} are needed; "
                "drive forwards for a few minutes, in good light"
            )
        return _thinned(self._earlier, MOST_EARLIER), _thinned(self._later, MOST_LATER)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _find_camera(self, settings: Settings) -> CameraSettings:
        cameras = {
            name: sensor
            for name, sensor in settings.sensors.items()
            if isinstance(sensor, CameraSettings) and sensor.sense is Sense.VISION
        }
        if not cameras:
            raise InputError("the robot has no camera that watches for hazards")
        if not self.camera and len(cameras) > 1:
            raise InputError(f"say which camera with --camera: {', '.join(cameras)}")
        self.camera = self.camera or next(iter(cameras))
        if self.camera not in cameras:
            hint = suggestion(self.camera, cameras)
            raise InputError(f"the robot has no camera {self.camera!r} for hazards{hint}")
        return cameras[self.camera]

    def _show(self, frame: Frame, judge: CameraJudge) -> None:
        self.frames += 1
        judge.mount = judge.settings.mount or frame.mount
        if not judge.mount:
            self.left_out["no_mount"] += 1
        elif judge.mount.z < LEAST_HEIGHT:
            raise InputError(f"sensors.{self.camera}.mount needs z, its height above the floor")
        elif judge.ground.wants(frame.captured):
            try:
                if judge.judge(frame.reading, frame.captured).status is Status.BROKEN:
                    self.left_out["blank"] += 1
            except InputError:
                self.left_out["unreadable"] += 1
            judge.idle(frame.captured)

    def _add(self, samples: Sequence[FloorSample]) -> None:
        examples = list(map(LabelledFrame.of, samples))
        self.labelled["driven_over"] += len(examples)
        self.labelled["upright"] += sum(bool(each.furthest.any()) for each in examples)
        cut = round((1 - LATER_SHARE) * len(examples))
        self._earlier += examples[:cut]
        self._later += examples[cut + BETWEEN :]


def _belies_the_wheels(given: Input) -> bool:
    if not (isinstance(given, Judgment) and given.sense in (Sense.MOTION, Sense.TOUCH)):
        return False
    return given.status is Status.OK and given.label not in (Motion.STEADY, Motion.JOLT, "free")


def _thinned(examples: list[LabelledFrame], most: int) -> list[LabelledFrame]:
    if len(examples) <= most:
        return examples
    return [examples[index * len(examples) // most] for index in range(most)]
