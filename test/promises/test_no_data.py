"""A sensor that shows nothing usable has failed, and no data is never free ground."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from support.flat_world import Cliff, Lidar, Post, Sonar, World, wall
from support.solids import Box, Depth, stairs

NAN, BEYOND = math.nan, 4.5


@dataclass(kw_only=True)
class Filtered(Lidar):
    blanks: range = range(0)  # degrees
    blank: float = NAN
    is_uneven: bool = False  # as a TurtleBot 3's, whose count of beams differs from turn to turn

    def read(self, name, world, stamp):
        reading = super().read(name, world, stamp)
        reading.ranges[self.blanks] = self.blank
        if self.is_uneven:
            count = world.random.randint(219, 223)
            ranges = reading.ranges[np.arange(count) * 360 // count]
            return replace(reading, ranges=ranges, angle_increment=math.tau / count)
        return reading


REAR = range(90, 270)
CODES = [(NAN, math.inf), (BEYOND, math.inf), (NAN, NAN), (BEYOND, NAN), (0.0, 0.0), (NAN, BEYOND)]


def hall():
    return [wall(2, math.pi / 2), wall(2, -math.pi / 2)]


@pytest.mark.parametrize(("blank", "no_return"), CODES)
@pytest.mark.parametrize("blanks", [REAR, range(160, 200)])
@pytest.mark.parametrize("around", [list, hall])
def test_it_stops_for_a_wall_that_its_beams_showed_before_they_were_blanked(
    blank, no_return, blanks, around
):
    lidar = Filtered(blank=blank, no_return=no_return)
    world = World({"lidar": lidar}, [wall(0.8, math.pi), *around()]).drive(1)
    lidar.blanks = blanks
    assert not world.drive(9, -0.5).touched


@pytest.mark.parametrize("no_return", [NAN, 0.0])
@pytest.mark.parametrize("blanks", [REAR, range(130, 230)])
def test_a_post_is_kept_if_the_far_walls_behind_it_vanish_with_it(no_return, blanks):
    lidar = Filtered(no_return=no_return, most=10.0)
    walls = [wall(6, side * math.pi / 2) for side in range(4)]
    world = World({"lidar": lidar}, [Post(-0.6, 0.03), *walls]).drive(2, -0.3)
    lidar.blanks = blanks
    assert not world.drive(4, -0.3).touched


@pytest.mark.parametrize(("blanks", "speed"), [(REAR, -0.5), (range(-90, 90), 0.5)])
def test_a_lidar_whose_count_of_beams_varies_keeps_track_of_blanked_ones(blanks, speed):
    lidar = Filtered(no_return=NAN, is_uneven=True)
    world = World({"lidar": lidar}, [wall(0.8), wall(0.8, math.pi)]).drive(0.5)
    lidar.blanks = blanks
    assert not world.drive(8, speed).touched


@pytest.mark.parametrize(("blank", "no_return"), CODES)
def test_it_stops_for_a_wall_that_it_has_turned_its_blanked_side_to(blank, no_return):
    lidar = Filtered(blanks=REAR, blank=blank, no_return=no_return)
    world = World({"lidar": lidar}, [wall(0.7), *hall()]).drive(1).drive(math.pi, turn=1.0)
    assert not world.drive(0.5).drive(8, -0.5).touched
    assert world.drive(3, 0.5).decision.sent.x == 0.5


@pytest.mark.parametrize(("blank", "no_return"), CODES)
@pytest.mark.parametrize("around", [hall, lambda: [wall(1)], lambda: [Post(1 + 1j)]])
@pytest.mark.parametrize("yaw", [0, 180])
def test_a_side_that_was_always_blank_is_blind(blank, no_return, around, yaw):
    blanks = range(90 - yaw, 270 - yaw)
    lidar = Filtered(blanks=blanks, blank=blank, no_return=no_return, yaw=math.radians(yaw))
    world = World({"lidar": lidar}, [wall(1, math.pi), *around()]).drive(2, -0.5)
    assert min(step.decision.sent.x for step in world.steps) == pytest.approx(-0.1)


@pytest.mark.parametrize(("blank", "no_return"), CODES)
def test_a_blank_in_the_middle_of_a_wall_ahead_is_no_doorway(blank, no_return):
    lidar = Filtered(blanks=range(-45, 45), blank=blank, no_return=no_return)
    world = World({"lidar": lidar}, [wall(1.5)]).drive(2, 0.5)
    assert max(step.decision.sent.x for step in world.steps) == pytest.approx(0.1)


@pytest.mark.parametrize("no_return", [NAN, 0.0, BEYOND])
@pytest.mark.parametrize(
    ("posts", "speed"),
    [
        (hall(), 0.5),
        (hall(), -0.5),
        (hall()[:1], 0.5),
        ([wall(0.5, math.pi / 2), wall(0.5, -math.pi / 2)], 0.5),
        ([Post(complex(x, y), 0.15) for x in range(0, 12, 2) for y in (-1.5, 1.5)], 0.5),
    ],
)
def test_beams_that_meet_nothing_allow_full_speed(no_return, posts, speed):
    world = World({"lidar": Lidar(no_return=no_return)}, posts).drive(5, speed)
    assert {step.decision.sent.x for step in world.steps[40:]} == {speed}


def test_once_it_has_turned_round_in_the_open_it_reverses_at_full_speed():
    world = World({"lidar": Lidar(no_return=NAN, period=0.2)}, [wall(1)]).drive(4.2, turn=1.5)
    assert world.drive(0.5).drive(2, -0.5).decision.sent.x == -0.5


@dataclass(kw_only=True)
class Failing:
    """Makes any sensor send what `spoil` leaves of its readings."""

    sensor: object
    spoil: object = None

    def __getattr__(self, name):
        return getattr(self.sensor, name)

    def read(self, name, world, stamp):
        reading = self.sensor.read(name, world, stamp)
        return replace(reading, **self.spoil(reading)) if self.spoil else reading


@pytest.mark.parametrize("sensor", [Lidar(), Depth(x=0.1, width=80, height=60)])
@pytest.mark.parametrize("gap", [0.4, 0.5])
def test_a_reading_that_freezes_just_before_a_thing_does_not_move_it_away(sensor, gap):
    sensor, robot = Failing(sensor=sensor), {"max_speed": 0.8, "braking": 2.0}
    world = World({"eye": sensor}, [Post(2.2, 0.1)], robot=robot)
    while world.gap(world.posts[0]) > gap:
        world.drive(0, 0.8)
    last = sensor.read("eye", world, world.time)
    field = "ranges" if isinstance(sensor.sensor, Lidar) else "data"
    sensor.spoil = lambda _: {field: getattr(last, field)}
    assert world.drive(2, 0.8).least_gap > 0.03


def but_a_few(values, blank):
    values = values.copy()
    values[: -len(values) // 500] = blank
    return values


SCENE = [*stairs(2.5), Box((3.5, 3.6))]
CLOUD, DEPTH = (
    Depth(kind=kind, x=0.1, boxes=SCENE, width=80, height=60) for kind in ("cloud", "depth")
)
FAILURES = {
    "cloud of zeros": (CLOUD, lambda r: {"points": np.zeros_like(r.points)}),
    "cloud of nearly zeros": (CLOUD, lambda r: {"points": r.points * 1e-9}),
    "cloud of NaN": (CLOUD, lambda r: {"points": r.points * NAN}),
    "cloud of infinities": (CLOUD, lambda r: {"points": r.points + math.inf}),
    "cloud far off": (CLOUD, lambda r: {"points": r.points + 1e6}),
    "cloud of one place": (CLOUD, lambda r: {"points": np.ones_like(r.points)}),
    "cloud of a few points": (CLOUD, lambda r: {"points": but_a_few(r.points, NAN)}),
    "empty cloud": (CLOUD, lambda r: {"points": r.points[:0]}),
    "depth of zeros": (DEPTH, lambda r: {"data": bytes(len(r.data))}),
    "depth of 65535": (DEPTH, lambda r: {"data": b"\xff" * len(r.data)}),
    "depth of NaN": (DEPTH, lambda r: {"data": b"\xff" * 2 * len(r.data), "encoding": "32FC1"}),
    "depth of a few pixels": (DEPTH, lambda r: {"data": bytes(len(r.data) - 40) + r.data[-40:]}),
    "empty depth": (DEPTH, lambda r: {"data": b""}),
    "scan of zeros": (Lidar(), lambda r: {"ranges": np.zeros(360)}),
    "scan of NaN": (Lidar(), lambda r: {"ranges": r.ranges * NAN}),
    "scan past its range": (Lidar(), lambda r: {"ranges": np.full(360, BEYOND)}),
    "empty scan": (Lidar(), lambda r: {"ranges": []}),
    "sonar of zeros": (Sonar(x=0.15), lambda r: {"range": 0.0}),
    "sonar of nearly zero": (Sonar(x=0.15), lambda r: {"range": -2e-12}),
    "sonar of NaN": (Sonar(x=0.15), lambda r: {"range": NAN}),
    "cliff sensor of zeros": (Cliff(x=0.1), lambda r: {"range": 0.0}),
    "covered cliff sensor": (Cliff(x=0.1), lambda r: {"range": -math.inf}),
}


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("works_for", [0, 1])
@pytest.mark.parametrize("has_others", [False, True])
def test_a_sensor_that_shows_nothing_has_failed_until_it_recovers(failure, works_for, has_others):
    sensor = Failing(sensor=FAILURES[failure][0])
    others = {"lidar": Lidar(), "cliff": Cliff(x=0.1)} if has_others else {}
    world = World({"eye": sensor, **others}, [wall(3.4)] * (sensor.sensor not in (CLOUD, DEPTH)))
    if works_for:
        assert world.drive(works_for, 0.3).decision.sent.x
    sensor.spoil = FAILURES[failure][1]
    decision = world.drive(0.8, 0.3).decision
    assert (decision.rule, decision.sensor, decision.sent.x) == ("failed_sensor", "eye", 0)
    assert works_for or world.position == 0
    sensor.spoil = None
    assert world.drive(0.6, 0.3).decision.sent.x
