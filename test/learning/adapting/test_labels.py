"""What a drive proves about its frames: here a straight one, over tiles and up to a wall."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support.pictures import raw

from system1_agent.learning.adapting import recorded_drive
from system1_agent.learning.adapting.labelled_frame import COLUMNS, DROP, ROWS
from system1_agent.learning.adapting.labels import examples_of
from system1_agent.learning.adapting.recorded_drive import RecordedDrive
from system1_agent.perception.camera.view import View
from system1_agent.recording.moments import Frame, Moment
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Action,
    Decision,
    Finding,
    InputError,
    Judgment,
    Mode,
    Motion,
    Odometry,
    Pose,
    Sector,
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


def picture_at(x, shows_wall, depth=np.inf):
    points = PIXELS + x
    dark = (points.real // 0.17 + points.imag // 0.17) % 2
    picture = np.where(dark[..., None], (90, 60, 30), (200, 180, 140)).astype(np.uint8)
    beyond = points.real - (WALL if shows_wall else 20)
    picture[(beyond > 0) & (beyond < depth)] = (40, 90, 200)
    return picture


def drive(
    until=1.5,
    *,
    sonar=False,
    shows_wall=True,
    odometry=True,
    felt=None,
    sense=Sense.MOTION,
    stuck_at=99.0,
    depth=np.inf,
):
    """`felt` is a label of that sense, and where it is given."""
    velocity = Velocity(SPEED)
    for tick in range(round(until / SPEED / TICK) + 1):
        time = tick * TICK
        x, inputs, frames = time * SPEED, [], ()
        if odometry:
            inputs.append(Odometry(time, Pose(x), velocity))
        if sonar and x + 0.15 < WALL:
            sector = Sector(Finding.OBSTACLE, 0.0, 0.5, WALL - x - 0.15)
            inputs.append(Judgment("front", Sense.RANGE, time, 0.3, x=0.15, sectors=(sector,)))
        if felt and abs(x - felt[1]) < SPEED * TICK / 2:
            inputs.append(Judgment("imu", sense, time, 0.3, label=felt[0]))
        if tick % 6 == 0:
            frames = (Frame(time, raw(picture_at(min(x, stuck_at), shows_wall, depth)), None),)
        decision = Decision(time, Mode.OBSERVE, velocity, velocity, velocity, Action.STOP)
        yield Moment(time, tuple(inputs), Step(decision), Pose(x), frames=frames)


def recorded(moments, settings=ROBOT):
    journey = RecordedDrive(settings, "eye", settings.sensors["eye"])
    for moment in moments:
        journey.take(moment)
    return journey


def labelled(moments, settings=ROBOT):
    """What was counted, and the lessons by how far the robot had come."""
    journey, places = RecordedDrive(settings, "eye", settings.sensors["eye"]), {}
    for moment in moments:
        journey.take(moment)
        places |= {id(each.picture): (kept.time, each) for kept, each in journey._open.items()}
    counts = Counter()
    lessons = examples_of(journey.finish(), counts, counts)
    return counts, {places[id(each.picture)][0] * SPEED: each for each in lessons}


def called_floor(lessons):
    """The places of all cells below the nearest row in which the floor may end."""
    rows = np.arange(ROWS)[:, None]
    return np.concatenate([(CELLS + x)[rows > each.nearest] for x, each in lessons.items()])


def test_only_floor_that_the_body_then_covered_is_free():
    floor = called_floor(labelled(drive())[1])
    assert 1.4 < floor.real.max() < 1.5 + 0.15
    assert 0.1 < np.abs(floor.imag).max() < 0.15


def test_a_measured_wall_ends_the_floor_at_its_foot_and_is_no_drop():
    lessons = labelled(drive(sonar=True))[1]
    found = {x: each for x, each in lessons.items() if each.furthest[MIDDLE]}
    assert len(found) > 5
    for x, lesson in found.items():
        assert WALL - 0.1 < x + CELLS[lesson.furthest[MIDDLE], MIDDLE].real < WALL + (WALL - x) / 2
        assert not lesson.possible[DROP, :, MIDDLE].any()
        assert not lesson.furthest[[0, -1]].any(), "the edges are outside the beam"


def test_glass_is_not_the_cameras_fault():
    counts, lessons = labelled(drive(sonar=True, shows_wall=False))
    assert counts["unseen"] > 5
    assert not any(lesson.furthest.any() for lesson in lessons.values())


def test_a_frame_is_left_out_if_the_robot_then_drove_through_its_hazard():
    counts, lessons = labelled(drive(3.5, sonar=True, depth=0.2))
    assert counts["moved"] > 5
    assert len(lessons) == len(labelled(drive(3.5, depth=0.2))[1]) - counts["moved"]


def test_what_the_imu_hit_was_blocked_though_the_wheels_count_on():
    touch = WALL - 0.15
    counts, lessons = labelled(drive(3.0, felt=(Motion.IMPACT, touch), stuck_at=touch))
    assert counts["hit"] > 5
    assert called_floor(lessons).real.max() < WALL


def test_wheels_that_push_at_something_unfelt_prove_no_floor():
    assert called_floor(labelled(drive(3.0, stuck_at=1.0))[1]).real.max() < 1.0 + 0.15


@pytest.mark.parametrize(
    ("motion", "sense"),
    [
        *((motion, Sense.MOTION) for motion in (Motion.LIFTED, Motion.SLIP, Motion.TILT)),
        *((motion, Sense.TOUCH) for motion in (Motion.LIFTED, Motion.STALL)),  # from a Create 3
    ],
)
def test_no_label_reaches_across_a_moment_when_the_wheels_lie(motion, sense):
    lessons = labelled(drive(felt=(motion, 0.8), sense=sense))[1]
    before = {x: each for x, each in lessons.items() if x < 0.8}
    assert 0.5 < called_floor(before).real.max() < 0.8 + 0.15


def test_no_label_reaches_across_a_gap_in_the_recording():
    moments = [each._replace(gap="lost" * (at == 54)) for at, each in enumerate(drive())]
    before = {x: each for x, each in labelled(moments)[1].items() if x < 0.8}
    assert 0.5 < called_floor(before).real.max() < 0.8 + 0.15


def test_without_odometry_less_of_the_way_is_trusted():
    reckoned, measured = (labelled(drive(odometry=has))[1] for has in (False, True))
    reach = [called_floor({0: lessons[0]}).real.max() for lessons in (reckoned, measured)]
    assert 0.5 < reach[0] < 0.85 < reach[1]


def test_no_label_reaches_across_a_clock_that_starts_again():
    journey = recorded([*drive(0.9), *drive()])
    assert journey.ground.travelled == pytest.approx(0.9 + 1.5)
    assert CELLS[journey.finish()[0].crossed].real.max() < 0.9 + 0.15


def test_nothing_is_learnt_under_the_override():
    steps = ((each, replace(each.step.decision, overridden=True)) for each in drive())
    assert not labelled(each._replace(step=Step(decision)) for each, decision in steps)[1]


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
    assert (journey.finish(), journey.left_out) == ([], {reason: journey.offered})


def test_a_camera_on_its_head_teaches_the_same():
    def turned(reading):
        return raw(np.frombuffer(reading.data, np.uint8).reshape(96, 128, 3)[::-1, ::-1])

    robot = ROBOT.changed({"sensors.eye.mount.roll": np.pi})
    upright, upside_down = labelled(drive())[1], labelled(with_frames(drive(), turned), robot)[1]
    assert upright.keys() == upside_down.keys()
    for x, lesson in upright.items():
        assert all(map(np.array_equal, lesson, upside_down[x]))


def test_a_mount_without_a_height_is_refused():
    with pytest.raises(InputError, match=r"sensors\.eye\.mount needs z"):
        labelled(drive(), ROBOT.changed({"sensors.eye.mount.z": 0}))


def test_a_long_drive_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr(recorded_drive, "MAX_FRAMES", 10)
    times = [x / SPEED for x in labelled(drive(6.0, shows_wall=False))[1]]
    assert 5 <= len(times) <= 10
    assert np.diff([0, *times, 20]).max() < 5


def test_what_was_gone_when_it_was_last_in_view_is_no_floor():
    def moments():
        for moment in drive():
            picture = picture_at(x := moment.pose.x, True)
            picture[(np.abs(PIXELS + x - 1.0) < 0.06) & (x < 0.55)] = 220, 20, 20
            yield moment._replace(
                frames=[Frame(moment.time, raw(picture), None)] * len(moment.frames)
            )

    early = {x: lesson for x, lesson in labelled(moments())[1].items() if x < 0.55}
    floor = called_floor(early)
    assert np.abs(floor - 1.0).min() > 0.06 and floor.real.max() > 0.8
