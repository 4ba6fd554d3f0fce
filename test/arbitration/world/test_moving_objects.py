import cmath
import math

import pytest
from pytest import approx
from support.scans import LIDAR, ROOM, SETTINGS, START, board, scan

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.moving_objects import MovingObjects
from system1_agent.settings import Settings
from system1_agent.vocabulary import Velocity

STANDING, DRIVING, TURNING = Velocity(), Velocity(0.5), Velocity(turn=-0.5)


class Robot:
    def __init__(self, own=STANDING, period=0.1, travel_error=0.0, settings=SETTINGS):
        self.own, self.period, self.error, self.settings = own, period, travel_error, settings
        self.moving, self.now, self.pose, self.slip = MovingObjects(), 100.0, FixedPose(), 0j

    def scan(self, *boards):
        reckoned = self.pose._replace(position=self.pose.position + self.slip)
        return scan(boards, self.now, self.pose, reckoned, settings=self.settings)

    def see(self, *boards):
        """Returns the things that are found to move."""
        self.now, self.pose = self.now + self.period, self.pose.after(self.own, self.period)
        self.moving.follow(self.scan(*boards), self.own, self.error)
        return self.moving.found

    def watch(self, scans, velocity, start=2.0, width=0.3, beside=()):
        """One board on its way. Returns the number of the scan that first found it moving."""
        places = (start + velocity * self.period * n for n in range(scans))
        found = [bool(self.see(board(at, width), *beside)) for at in places]
        return found.index(True) + 1 if any(found) else None


def velocity_of(thing):
    """Among the boards."""
    return thing.velocity * cmath.rect(1, -START.yaw)


@pytest.mark.parametrize("own", [STANDING, Velocity(0.3, turn=0.4)])
@pytest.mark.parametrize("velocity", [-1.0, 1.2, 1.3j, -0.8 - 0.8j])
def test_it_finds_where_a_thing_is_and_how_it_moves(own, velocity):
    robot = Robot(own)
    robot.watch(6, velocity, beside=[board(-1.5)])
    (thing,) = robot.moving.found
    assert (thing.sensor, thing.captured) == ("lidar", robot.now)
    assert velocity_of(thing) == approx(velocity, abs=0.05)
    assert START.to_robot(thing.points.mean()) == approx(2 + velocity * 0.5, abs=0.03)


@pytest.mark.parametrize(
    ("period", "scans"), [(0.04, 7), (0.05, 5), (0.09, 4), (0.1, 3), (0.32, 3), (0.33, None)]
)
def test_it_takes_three_sightings_that_span_from_a_fifth_to_two_thirds_of_a_second(period, scans):
    assert Robot(period=period).watch(7, -0.8, start=3.0) == scans


@pytest.mark.parametrize(
    ("period", "speed", "is_found"),
    [
        (0.1, 0.145, False),
        (0.1, 0.155, True),
        (0.1, 2.25, True),
        (0.1, 2.35, False),
        (0.3, 2.15, True),
        (0.3, 2.25, False),  # it jumps too far to be the same thing
    ],
)
def test_a_thing_moves_if_it_is_neither_too_slow_nor_too_fast(period, speed, is_found):
    assert bool(Robot(period=period).watch(7, speed, width=0.4)) == is_found


@pytest.mark.parametrize("inferences", [{"moving_things": False}, {"slowest_thing": 1.1}])
def test_the_robot_file_can_rule_it_out(inferences):
    settings = Settings.from_dict({**LIDAR, "inferences": inferences})
    assert Robot(settings=settings).watch(4, -1.0) is None


@pytest.mark.parametrize(
    ("own", "travel_error", "feigned", "true"),
    [
        (DRIVING, 0.0, 0.19, 0.21),
        (DRIVING, 0.3, 0.29, 0.31),
        (TURNING, 0.0, 0.27, 0.31),
        (TURNING, 0.3, 0.39, 0.46),
    ],
)
def test_it_must_be_faster_than_the_robots_own_motion_could_feign(own, travel_error, feigned, true):
    assert not Robot(own, travel_error=travel_error).watch(7, -feigned)
    assert Robot(own, travel_error=travel_error).watch(7, -true)


@pytest.mark.parametrize(("speed", "is_found"), [(0.5, False), (0.64, False), (0.66, True)])
def test_what_keeps_its_place_in_the_view_of_a_driving_robot_does_not_move(speed, is_found):
    assert bool(Robot(DRIVING).watch(5, speed)) == is_found


@pytest.mark.parametrize(
    ("own", "speed", "beams", "is_found"),
    [
        (STANDING, -1.0, [1, 1, 1, 1, 1], False),
        (STANDING, -1.0, [2, 2, 2], True),
        (DRIVING, -1.0, [3, 3, 3], False),
        (DRIVING, -1.0, [2, 3, 3, 2], True),
        (DRIVING, -1.0, [1, 3, 3, 3], False),
        (DRIVING, 1.5, [3, 3, 3, 2], True),
        (DRIVING, 1.5, [3, 3, 3, 1], False),
    ],
)
def test_a_thin_thing_needs_two_beams_and_ten_in_all_while_the_view_shifts(
    own, speed, beams, is_found
):
    robot = Robot(own)
    for n, count in enumerate(beams):
        right = 2.0 + 0.1 * speed * n
        distance = right - 0.1 * own.x * (n + 1)
        found = robot.see((right, right + 1j * distance * math.radians(count)))
    assert bool(found) == is_found


@pytest.mark.parametrize(
    ("period", "places", "is_found"),
    [
        (0.1, [2.0, 1.955, 1.8], True),
        (0.1, [2.0, 1.965, 1.8], False),
        (0.1, [2.0, 1.835, 1.8], False),
        (0.3, [2.0, 1.72, 1.1], True),
        (0.3, [2.0, 1.74, 1.1], False),
    ],
)
def test_its_places_must_lie_on_a_line(period, places, is_found):
    robot = Robot(period=period)
    assert [bool(robot.see(board(at))) for at in places] == [False, False, is_found]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("period", "speed", "scans"), [(0.1, 0.4, 3), (0.065, 0.45, 5)])
def test_of_more_than_three_scans_two_must_show_that_it_crossed_7_cm_of_free_ground(
    way, period, speed, scans
):
    assert Robot(period=period).watch(6, way * speed, width=0.15) == scans


@pytest.mark.parametrize(("speed", "scans"), [(0.5, None), (1.2, 5)])
def test_a_driving_robot_needs_two_fifths_of_a_thing_to_be_12_cm_from_where_it_was(speed, scans):
    assert Robot(DRIVING).watch(7, speed * 1j, start=2.5, width=0.8) == scans
    assert Robot(STANDING).watch(7, speed * 1j, start=2.5, width=0.8)


@pytest.mark.parametrize("lengths", [(0.35, 0.65, 0.95), (0.95, 0.65, 0.35)])
def test_a_surface_that_comes_into_sight_or_leaves_it_does_not_move(lengths):
    robot = Robot(DRIVING)
    assert not any(robot.see((2.0, 2 + 1j * length)) for length in lengths)


@pytest.mark.parametrize(
    ("glimpse", "scans"), [(board(2.1, 0.14), 3), (board(2.1 + 0.02j, 0.11), 4)]
)
def test_a_glimpse_of_under_a_third_of_a_thing_is_no_sighting(glimpse, scans):
    """Four beams meet it, or three, and then ten."""
    robot = Robot()
    robot.see(glimpse)
    assert 1 + robot.watch(3, -1.0, width=0.36) == scans


def test_a_thing_that_is_known_to_move_may_turn_its_broad_side():
    robot = Robot()
    robot.watch(3, -1.0, width=0.14)
    assert robot.see(board(1.7, 0.6))


@pytest.mark.parametrize(("scans", "moves"), [(6, False), (7, True)])
def test_only_after_moving_in_three_scans_may_a_thing_falter(scans, moves):
    robot = Robot()
    assert robot.watch(scans, -0.3) == 5
    as_it_was_six_scans_ago = board(2.0 - 0.03 * (scans - 6))
    assert bool(robot.see(as_it_was_six_scans_ago)) == moves


@pytest.mark.parametrize(("place", "moves"), [(1.989, False), (1.983, True)])
def test_a_thing_that_is_back_within_a_centimetre_of_its_start_has_not_moved(place, moves):
    robot = Robot()
    assert robot.watch(3, -0.5) == 3
    assert bool(robot.see(board(place))) == moves


@pytest.mark.parametrize(("scans", "hidden_for"), [(4, 0), (5, 5)])
def test_a_thing_that_has_moved_in_three_scans_goes_on_for_half_a_second_unseen(scans, hidden_for):
    robot = Robot()
    robot.watch(scans, -1.0)
    assert [len(robot.see()) for _ in range(7)] == [1] * hidden_for + [0] * (7 - hidden_for)


@pytest.mark.parametrize(
    ("hidden_for", "off", "is_same"),
    [(0, 0.2, True), (0, 0.22, False), (3, -0.47, True), (3, -0.49, False)],
)
def test_it_is_known_again_near_where_it_should_be_by_now(hidden_for, off, is_same):
    robot = Robot()
    robot.watch(5, -1.0, start=3.0)
    for _ in range(hidden_for):
        robot.see()
    (thing,) = robot.see(board(2.5 - 0.1 * hidden_for + off))
    assert (thing.captured == robot.now) == is_same


@pytest.mark.parametrize(
    ("own", "speed", "moves"),
    [
        (STANDING, 0.08, True),
        (STANDING, 0.07, False),
        (DRIVING, 0.13, True),
        (DRIVING, 0.12, False),
    ],
)
def test_once_it_moves_it_may_slow_down_to_half_the_least_speed(own, speed, moves):
    robot = Robot(own)
    robot.watch(5, -1.0, start=3.0)
    robot.watch(8, -speed, start=2.5)
    assert bool(robot.moving.found) == moves


def test_two_things_that_pass_each_other_keep_their_own_velocities():
    robot = Robot(period=0.2)
    for n in range(5):
        found = robot.see(board(2.6 - 0.2 * n + 0.25j, 0.1), board(1.9 + 0.1 * n - 0.25j, 0.1))
    assert sorted(velocity_of(each).real for each in found) == approx([-1.0, 0.5], abs=0.01)


def test_one_thing_continues_only_one_of_two_tracks():
    robot = Robot(period=0.3)
    for n in range(5):
        robot.see(board(3 - 0.3 * n + 0.26j, 0.1), board(3 - 0.3 * n - 0.26j, 0.1))
    assert [each.captured == robot.now for each in robot.see(board(1.5))].count(True) == 1


@pytest.mark.parametrize(("nearer", "is_found"), [(39, True), (40, False)])
def test_it_follows_the_40_nearest_things(nearer, is_found):
    ways = (cmath.rect(1, math.radians(20.5 + 8 * n)) for n in range(nearer))
    posts = [tuple(end * way for end in board(3.5, 0.03)) for way in ways]
    assert bool(Robot().watch(3, -1.0, start=5.0, beside=posts)) == is_found


def test_wheels_that_slip_in_a_room_make_nothing_move():
    robot = Robot()
    for n in range(5):
        robot.slip = 0.035 * n
        found = robot.see(*ROOM, board(-1.0), board(2 - 0.1 * n))
    assert [velocity_of(each) for each in found] == approx([-1.0], abs=0.02)


WALL = (2.15 + 0.3j, 2.15 + 2j)


def test_a_walker_is_followed_while_they_brush_along_a_wall():
    robot = Robot()
    robot.watch(12, 1.2j, start=2 - 0.6j, width=0.2, beside=[WALL])
    (thing,) = robot.moving.found
    assert thing.captured == robot.now and velocity_of(thing) == approx(1.2j, abs=0.1)


@pytest.mark.parametrize(("first_width", "is_found"), [(0.14, True), (0.24, False)])
def test_one_who_is_coming_into_sight_is_expected_at_the_wall(first_width, is_found):
    robot = Robot()
    robot.see(WALL, board(2 - 0.2j, first_width))
    robot.see(WALL, board(2.0, 0.2))
    assert bool(robot.see(WALL, board(2 + 0.175j, 0.25))) == is_found


@pytest.mark.parametrize(
    ("velocity", "period", "scans"), [(-1.0, 0.1, 4), (-1.0, 0.7, 1), (1.0, 0.1, 0), (0.0, 0.1, 0)]
)
def test_a_sensor_that_failed_while_something_came_nearer_is_given_time_to_find_it(
    velocity, period, scans
):
    robot = Robot()
    robot.watch(4, velocity)
    for _ in range(2):
        robot.moving.lose("lidar")
        assert not robot.moving.found and not robot.moving.finding_anew
    robot.period, waits = period, []
    for _ in range(6):
        robot.see()
        waits.append(robot.moving.finding_anew)
    assert waits == [["lidar"]] * scans + [[]] * (6 - scans)


@pytest.mark.parametrize(("start", "waits"), [(-0.38j, True), (-0.26j, False)])
def test_one_who_passes_has_come_nearer_if_they_are_nearer_than_at_first(start, waits):
    robot = Robot()
    robot.watch(5, 1.6j, start=1 + start, width=0.2)
    robot.moving.lose("lidar")
    robot.see()
    assert bool(robot.moving.finding_anew) == waits


@pytest.mark.parametrize(
    ("gap", "is_pair"), [(0.04, False), (0.05, True), (0.64, True), (0.66, False)]
)
def test_two_scans_are_matched_if_they_are_neither_too_close_in_time_nor_too_far(gap, is_pair):
    robot = Robot()
    assert robot.moving.last_pair(robot.scan()) is None
    robot.watch(3, 0.0)
    last, robot.now = robot.now, robot.now + gap
    pair = robot.moving.last_pair(robot.scan())
    assert [each.captured for each in pair or ()] == [last, robot.now] * is_pair


@pytest.mark.parametrize(
    ("speed", "screen", "hidden_for"),
    [(0.55, board(1.0, 2.0), 14), (0.45, board(1.0, 2.0), 5), (0.55, board(-1.0, 2.0), 5)],
)
def test_a_brisk_thing_goes_on_for_longer_where_it_cannot_be_seen(speed, screen, hidden_for):
    robot = Robot(period=0.101)
    robot.watch(6, -speed, start=3.0)
    found = [
        [velocity_of(each) for each in robot.see(screen) if each.captured < 100.7]
        for _ in range(16)
    ]
    assert found == [[approx(-speed, abs=0.01)]] * hidden_for + [[]] * (16 - hidden_for)
