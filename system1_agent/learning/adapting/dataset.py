"""All that some drives teach one camera: an earlier part to learn from, and a later to test on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from itertools import dropwhile

from ...perception.camera.settings import CameraSettings
from ...recording.moments import Moment, Recording
from ...settings import Settings
from ...settings.fields import suggestion
from ...vocabulary import InputError, Sense
from .labelled_frame import LabelledFrame
from .labels import examples_of
from .recorded_drive import RecordedDrive

LATER_SHARE = 0.2  # of each drive's examples
BETWEEN = 5  # examples that go to neither part, as they show the same floor as both
LEAST_EARLIER, LEAST_LATER, MOST_EARLIER, MOST_LATER = 40, 12, 500, 100

Progress = Callable[[str, float], None]  # what is being done, and how much of it is


class Dataset:
    def __init__(self, camera: str = "", since: datetime | None = None) -> None:
        self.camera = camera  # by default, the only one
        self._since = since and since.astimezone()
        self.model_in_use = ""  # on the last drive
        self.frames, self.metres = 0, 0.0
        self.labelled: Counter[str] = Counter()  # frames, by the source of a label
        self.left_out: Counter[str] = Counter()  # frames, by the reason
        self.notes: list[str] = []
        self._earlier: list[LabelledFrame] = []
        self._later: list[LabelledFrame] = []

    def read(self, drive: Recording, settings: Settings, progress: Progress) -> None:
        camera = self._find_camera(settings)
        self.model_in_use, recorded = camera.model, RecordedDrive(settings, self.camera, camera)
        for moment in dropwhile(self._is_too_early, drive):
            progress(f"reading the {drive.kind}", drive.progress)
            recorded.take(moment)
        if not recorded.offered:
            hint = "set storage.frames to drive"
            if drive.kind == "bag":
                hint = f"record {camera.topic}"
            since = f" since {self._since:%Y-%m-%d %H:%M}" if self._since else ""
            raise InputError(f"{drive.path} holds no frames of {self.camera}{since}; {hint}")
        self._add(recorded)
        for note in drive.notes:
            self.note(note)

    def parts(self) -> tuple[list[LabelledFrame], list[LabelledFrame]]:
        if self.left_out["no_mount"] == self.frames:
            raise InputError(f"sensors.{self.camera} has no mount; give --config with one")
        if len(self._later) < LEAST_LATER or len(self._earlier) < LEAST_EARLIER:
            raise InputError(
                f"{self.metres:.0f} m of driving and {self.frames} frames gave only "
                f"{len(self._earlier)} to learn from and {len(self._later)} to test on, and "
                f"{LEAST_EARLIER} and {LEAST_LATER} are needed; "
                "drive forwards for a few minutes, in good light"
            )
        return _thinned(self._earlier, MOST_EARLIER), _thinned(self._later, MOST_LATER)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _is_too_early(self, moment: Moment) -> bool:
        return self._since is not None and (moment.utc is None or moment.utc < self._since)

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

    def _add(self, recorded: RecordedDrive) -> None:
        examples = list(examples_of(recorded.finish(), self.labelled, self.left_out))
        self.frames += recorded.offered
        self.metres += recorded.ground.travelled
        self.left_out += recorded.left_out
        if examples and not recorded.ground.has_odometry:
            self.note("there is no odometry, so only floor just ahead counts as driven over")
        cut = round((1 - LATER_SHARE) * len(examples))
        self._earlier = _thinned(self._earlier + examples[:cut], 4 * MOST_EARLIER)
        self._later = _thinned(self._later + examples[cut + BETWEEN :], 4 * MOST_LATER)


def _thinned(examples: list[LabelledFrame], most: int) -> list[LabelledFrame]:
    if len(examples) <= most:
        return examples
    return [examples[index * len(examples) // most] for index in range(most)]
