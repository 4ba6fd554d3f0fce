"""What a drive proves about its frames: here a straight one, over tiles and up to a wall."""

from dataclasses import replace

import numpy as np
import pytest
from support.pictures import raw

from system1_agent.learning.adapting.dataset import Dataset
from system1_agent.learning.adapting.labelled_frame import (
    COLUMNS,
    HEIGHT,
    ROWS,
    WIDTH,
    LabelledFrame,
)
from system1_agent.perception.camera.images import decode, resize
from system1_agent.perception.camera.view import View
from system1_agent.recording.moments import Frame, Moment, Recording
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Action,
    Decision,
    InputError,
    Judgment,
    Mode,
    Motion,
    Odometry,
    Pose,
    Sense,
    Step,
    Velocity,
)

MOUNT = {"x": 0.15, "z": 0.12, "pitch": 0.25}
ROBOT = Settings.from_dict(
    {"sensors": {"eye": {"type": "camera", "topic": "image", "mount": MOUNT}}}
)
EYE = ROBOT.sensors["eye"]
VIEW = View(EYE, EYE.mount, 128, 96)
PIXELS, CELLS = VIEW.points(96, 128), VIEW.points(ROWS, COLUMNS)
WALL, SPEED, TICK, MIDDLE = 2.0, 0.3, 0.05, COLUMNS // 2


def picture_at(x):
    points = PIXELS + x
    dark = (points.real // 0.17 + points.imag // 0.17) % 2
    picture = np.where(dark[..., None], (90, 60, 30), (200, 180, 140)).astype(np.uint8)
    picture[points.real > WALL] = (40, 90, 200)
    return picture


def drive(
    until=1.5,
    *,
    odometry=True,
    felt=None,
    sense=Sense.MOTION,
    stuck_at=99.0,
):
    """`felt` is a label of that sense, and where it is given."""
    velocity = Velocity(SPEED)
    for tick in range(round(until / SPEED / TICK) + 1):
        time = tick * TICK
        x, inputs, frames = time * SPEED, [], ()
        if odometry:
            inputs.append(Odometry(time, Pose(x), velocity))
        if felt and abs(x - felt[1]) < SPEED * TICK / 2:
            inputs.append(Judgment("imu", sense, time, 0.3, label=felt[0]))
        if tick % 6 == 0:
            frames = (Frame(time, raw(picture_at(min(x, stuck_at))), None),)
        decision = Decision(time, Mode.OBSERVE, velocity, velocity, velocity, Action.STOP)
        yield Moment(time, tuple(inputs), Step(decision), Pose(x), frames=frames)


class Drive(Recording):
    kind = "trace"

    def __init__(self, moments):
        super().__init__("drive")
        self.moments = list(moments)

    def __iter__(self):
        return iter(self.moments)


class Lessons(Dataset):
    def _add(self, samples):
        self.examples = list(map(LabelledFrame.of, samples))


def recorded(moments, settings=ROBOT):
    (dataset := Lessons()).read(Drive(moments), settings, lambda *_: None)
    return dataset


def labelled(moments, settings=ROBOT):
    """The lessons, by where the robot was when it first saw their pictures."""
    moments = list(moments)
    places = {
        resize(decode(frame.reading), WIDTH, HEIGHT).tobytes(): moment.pose.x
        for moment in reversed(moments)
        for frame in moment.frames
    }
    return {places[each.picture.tobytes()]: each for each in recorded(moments, settings).examples}


def called_floor(lessons):
    """The places of all cells below the nearest row in which the floor may end."""
    rows = np.arange(ROWS)[:, None]
    return np.concatenate([(CELLS + x)[rows > each.nearest] for x, each in lessons.items()])


def test_only_floor_that_the_body_then_covered_is_free():
    floor = called_floor(labelled(drive()))
    assert 1.4 < floor.real.max() < 1.5 + 0.15
    assert 0.1 < np.abs(floor.imag).max() < 0.15


def test_a_wall_ends_the_floor_at_its_foot():
    found = {x: each for x, each in labelled(drive(1.8)).items() if each.furthest[MIDDLE]}
    assert len(found) > 5
    for x, lesson in found.items():
        assert x + CELLS[lesson.furthest[MIDDLE], MIDDLE].real > WALL - 0.1


def test_what_the_imu_hit_is_no_floor_though_the_wheels_count_on():
    touch = WALL - 0.15
    lessons = labelled(drive(3.0, felt=(Motion.IMPACT, touch), stuck_at=touch))
    assert called_floor(lessons).real.max() < WALL


def test_wheels_that_push_at_something_unfelt_prove_no_floor():
    assert called_floor(labelled(drive(3.0, stuck_at=1.0))).real.max() < 1.0 + 0.15


@pytest.mark.parametrize(
    ("motion", "sense"),
    [
        *((motion, Sense.MOTION) for motion in (Motion.LIFTED, Motion.SLIP, Motion.TILT)),
        *((motion, Sense.TOUCH) for motion in (Motion.LIFTED, Motion.STALL)),  # from a Create 3
    ],
)
def test_no_label_reaches_across_a_moment_when_the_wheels_lie(motion, sense):
    lessons = labelled(drive(felt=(motion, 0.8), sense=sense))
    before = {x: each for x, each in lessons.items() if x < 0.8}
    assert 0.5 < called_floor(before).real.max() < 0.8 + 0.15


def test_no_label_reaches_across_a_gap_in_the_recording():
    moments = [each._replace(gap="lost" * (at == 54)) for at, each in enumerate(drive())]
    before = {x: each for x, each in labelled(moments).items() if x < 0.8}
    assert 0.5 < called_floor(before).real.max() < 0.8 + 0.15


def test_without_odometry_less_of_the_way_is_trusted():
    reckoned, measured = (labelled(drive(odometry=has)) for has in (False, True))
    reach = [
        max(called_floor({0: each}).real.max(initial=0) for each in lessons.values())
        for lessons in (reckoned, measured)
    ]
    assert 0.5 < reach[0] < 0.85 < reach[1]


def test_no_label_reaches_across_a_clock_that_starts_again():
    journey = recorded([*drive(0.9), *drive()])
    assert journey.metres == pytest.approx(0.9 + 1.5)
    assert called_floor({0: journey.examples[0]}).real.max() < 0.9 + 0.15


def test_nothing_is_learnt_under_the_override():
    steps = ((each, replace(each.step.decision, overridden=True)) for each in drive())
    assert not labelled(each._replace(step=Step(decision)) for each, decision in steps)


def with_frames(moments, change):
    for moment in moments:
        frames = tuple(each._replace(reading=change(each.reading)) for each in moment.frames)
        yield moment._replace(frames=frames)


@pytest.mark.parametrize(
    ("reason", "change"),
    [
        ("unreadable", lambda reading: replace(reading, data=reading.data[:99])),
        ("blank", lambda reading: replace(reading, data=bytes(len(reading.data)))),
    ],
)
def test_frames_that_show_nothing_are_counted_and_left_out(reason, change):
    journey = recorded(with_frames(drive(), change))
    assert (journey.examples, journey.left_out) == ([], {reason: journey.frames})


def test_a_camera_on_its_head_teaches_the_same():
    def turned(reading):
        return raw(np.frombuffer(reading.data, np.uint8).reshape(96, 128, 3)[::-1, ::-1])

    robot = ROBOT.changed({"sensors.eye.mount.roll": np.pi})
    upright, upside_down = recorded(drive()), recorded(with_frames(drive(), turned), robot)
    assert upright.examples
    for lesson, other in zip(upright.examples, upside_down.examples, strict=True):
        assert all(map(np.array_equal, lesson, other))


def test_a_mount_without_a_height_is_refused():
    with pytest.raises(InputError, match=r"sensors\.eye\.mount needs z"):
        labelled(drive(), ROBOT.changed({"sensors.eye.mount.z": 0}))


def test_what_was_gone_when_it_was_last_in_view_is_no_floor():
    def moments():
        for moment in drive():
            picture = picture_at(x := moment.pose.x)
            picture[(np.abs(PIXELS + x - 1.0) < 0.06) & (x < 0.55)] = 220, 20, 20
            yield moment._replace(
                frames=[Frame(moment.time, raw(picture), None)] * len(moment.frames)
            )

    early = {x: lesson for x, lesson in labelled(moments()).items() if x < 0.55}
    floor = called_floor(early)
    assert np.abs(floor - 1.0).min() > 0.06 and floor.real.max() > 0.8
