"""The speed that each rule leaves, for a scene in which the number can be worked out by hand."""

import cmath
import math

import pytest
from pytest import approx
from support.bench import Bench, bumper, echo, felt, floor, measured, view
from support.situations import BOX, saying, sectors, situation, speeds, stops_within

from system1_agent.arbitration.safety.rules import rulings
from system1_agent.vocabulary import (
    Battery,
    Finding,
    Override,
    Release,
    Restore,
    Sense,
    Status,
)


@pytest.mark.parametrize(
    ("wanted", "moving", "speed"),
    [
        ((0.3, 0, 0), (), 0.3),
        ((7.0, 0, 0), (), 0.5),
        ((0.4, 0, -3.0), (), 0.2),
        ((0.1, 0.1, 0), (0.3, 0.2, 0), 0.5 / math.sqrt(2)),
        ((0.1, 0, 0), (-0.4, 0, 0), 0.1),
    ],
)
def test_it_looks_as_far_as_its_highest_speed_needs(wanted, moving, speed):
    fastest = 1.3 * speed
    assert situation(Bench(), wanted, moving).horizon == approx(0.15 * fastest + fastest**2 / 2)


@pytest.mark.parametrize(("turn", "rate"), [(1.2, 1.2), (-1.2, 0.2)])
def test_only_a_spin_the_same_way_counts_as_speed(turn, rate):
    fastest = 1.3 * rate * math.hypot(0.2, 0.1)
    found = situation(Bench(robot={"footprint": BOX}), (0, 0, 0.2), (0, 0, turn))
    assert found.horizon == approx(0.15 * fastest + fastest**2 / 2)


@pytest.mark.parametrize(
    ("turn", "shares"), [(0.1, []), (-0.4, [1]), (0.6, [1]), (1.4, [0.5, 1]), (-1.4, [0.5, 1])]
)
def test_the_path_may_also_begin_where_the_present_turn_ends(turn, shares):
    starts = situation(Bench(), (0.3, 0, 0), (0.3, 0, turn)).starts
    rolled = turn * (0.15 + abs(turn) * 0.15 / 2)
    assert [start.yaw for start in starts] == approx([0, *(rolled * share for share in shares)])


def test_a_ranger_stops_it_3_cm_before_the_margin_and_a_camera_7():
    assert speeds(saying("front", front=echo(0.25)), (0.5,))["obstacle"] == approx(
        stops_within(0.12), abs=2e-3
    )
    seen = saying("front", "camera", camera=view(Finding.OBSTACLE, 0.25))
    assert speeds(seen, (0.5,))["camera"] == approx(stops_within(0.08), abs=2e-3)


def test_the_nearer_of_two_hazards_gives_its_own_distance():
    bench = saying("front", "rear", "camera", front=echo(0.5), camera=view(Finding.DROP, 0.2))
    found = situation(bench, (0.5,)).encounters
    assert [(each.hazard.sensor, each.gap) for each in found] == [
        ("camera", approx(0.2, abs=2e-3)),
        ("front", approx(0.5, abs=2e-3)),
    ]


@pytest.mark.parametrize(
    ("room", "held", "speed"),
    [
        (0.004, False, 0),
        (0.04, False, stops_within(0.04)),
        (0.04, True, 0),
        (0.07, True, stops_within(0.07)),
        (1, True, 0.5),
    ],
)
def test_it_takes_5_cm_more_room_to_start_than_to_go_on(room, held, speed):
    assert situation(Bench(), (0.5,), held=held).braking_for(room) * 0.5 == approx(speed)


def test_a_command_below_the_least_speed_may_start_as_soon_as_it_fits():
    assert situation(Bench(), (0.01,), held=True).braking_for(0.053) == 1


@pytest.mark.parametrize(("cap", "scale"), [(0, 0), (0.05, 0.25), (0.2, 0.5), (0.6, 1)])
def test_a_cap_is_never_below_what_the_motors_can_do(cap, scale):
    assert situation(Bench(robot={"min_speed": 0.1}), (0.4,)).capped_at(cap) == approx(scale)


@pytest.mark.parametrize("turn", [3.0, -3.0])
def test_top_speed_holds_the_turn_too(turn):
    assert speeds(Bench(), (0, 0, turn)) == {"top_speed": approx(1.5)}
    assert speeds(Bench(), (2.0,))["top_speed"] == approx(0.5)


@pytest.mark.parametrize(("sight", "room"), [(0.22, 0.12), (0.16, 0.08)])
@pytest.mark.parametrize("bearing", [0.0, math.pi / 2])
def test_it_can_stop_within_what_a_short_sensor_sees(sight, room, bearing):
    bench = saying("front", front=echo(bearing=bearing, most=sight))
    wanted = 0.5 * math.cos(bearing), 0.5 * math.sin(bearing)
    (first, *_) = (r.limit for r in rulings(situation(bench, wanted)) if r.limit.sensor)
    assert first.scale * 0.5 == approx(stops_within(room))


def test_the_sensor_that_sees_furthest_counts_and_one_that_looks_straight_comes_first():
    far, short = (Finding.FREE, 0.0, 0.5, 4.0), (Finding.FREE, 0.0, 0.5, 0.37)
    assert speeds(saying("front", "rear", front=sectors(short), rear=sectors(far)), (0.5,)) == {}
    assert speeds(saying("front", front=sectors(far, short)), (0.5,)) == {}
    aside = saying("front", front=sectors(short, (Finding.FREE, 0.6, 0.5, 4.0)))
    assert speeds(aside, (0.5,))["obstacle_coverage"] <= stops_within(0.12) + 1e-9


@pytest.mark.parametrize(
    ("sector", "is_blind"),
    [
        ((Finding.FREE, 0.75, 0.5, 4.0), False),
        ((Finding.FREE, 0.8, 0.5, 4.0), True),
        ((Finding.FREE, -0.8, 0.5, 4.0), True),
        ((Finding.UNKNOWN, 0.0, 0.5, 4.0), True),
    ],
)
def test_a_sensor_looks_a_way_that_is_within_30_degrees_of_its_field(sector, is_blind):
    found = rulings(situation(saying("front", front=sectors(sector)), (0.5,)))
    assert ("no sensor looks that way" in [each.limit.reason for each in found]) == is_blind


def test_the_blind_speed_is_one_that_the_motors_can_do_and_never_for_its_own_motion():
    assert speeds(Bench(robot={"min_speed": 0.2}), (-0.5,)) == {"obstacle_coverage": approx(0.2)}
    assert speeds(Bench(), (-0.05,)) == {}
    assert speeds(Bench(), (-0.5,), explores=True) == {"obstacle_coverage": 0}


def strip(side, end):
    """A narrow beam along the middle of one half of the lane."""
    return sectors((Finding.FREE, 0.0, 0.01, end), y=side * 0.075)


def lanes(left, right, **settings):
    return saying("front", "rear", front=left, rear=right, **settings)


@pytest.mark.parametrize("sides", [(1, -1), (-1, 1)])
def test_each_half_of_the_lane_must_be_seen(sides):
    one, other = sides
    assert speeds(lanes(strip(one, 4.0), strip(other, 4.0)), (0.5,)) == {}
    assert speeds(lanes(strip(one, 4.0), strip(one, 4.0)), (0.5,)) == {
        "obstacle_coverage": approx(0.1)
    }
    # A view counts for the margin and 0.1 m past its end, and the path is tried every 4 cm.
    short = speeds(lanes(strip(one, 4.0), strip(other, 0.16)), (0.5,))
    assert short == {"obstacle_coverage": approx(stops_within(0.2 - 0.1))}


@pytest.mark.parametrize(("offset", "is_seen"), [(0.17, True), (0.19, False)])
def test_a_view_may_miss_its_half_of_the_lane_by_3_cm(offset, is_seen):
    bench = lanes(strip(offset / 0.075, 4.0), strip(-1, 4.0))
    assert (speeds(bench, (0.5,)) == {}) == is_seen


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("direction", [0.0, 2.0])
def test_the_lane_bends_with_the_command(side, direction):
    bench = saying("front", front=sectors((Finding.FREE, direction + side * 0.9, 1.8, 4.0)))
    x, y = 0.5 * math.cos(direction), 0.5 * math.sin(direction)
    assert speeds(bench, (x, y, side * 1.5)) == {}
    assert speeds(bench, (x, y, -side * 1.5)) == {"obstacle_coverage": approx(0.1)}


def test_it_creeps_over_floor_that_is_too_near_for_the_sensor():
    bench = saying(
        "front", front=sectors((Finding.FREE, 0.0, 1.0, 4.0, 1.0, 0.5)), robot={"blind_speed": 0}
    )
    assert speeds(bench, (0.5,)) == {"obstacle_coverage": approx(0.08)}


@pytest.mark.parametrize("turn", [1.5, -1.5])
@pytest.mark.parametrize(
    ("robot", "bearings", "rate"),
    [
        ({}, [0.0], 0.5),
        ({}, [0.9], 0.5),
        ({}, [-0.9], 0.5),
        ({}, [2.3, -2.3], None),
        ({}, [0.9, -0.9], None),
        ({}, [0.7, -0.9], 0.5),
        ({}, [2.5, -2.5], 0.5),
        ({"min_speed": 0.065}, [0.0], 1.0),
        ({"min_speed": 0.13}, [0.0], None),
        ({"blind_speed": 0}, [0.0], 0.0),
        ({"blind_speed": 0.31}, [0.0], None),
    ],
)
def test_corners_swing_slowly_unless_sensors_look_to_both_sides(turn, robot, bearings, rate):
    looks = sectors(*((Finding.FREE, bearing, 0.5, 4.0) for bearing in bearings))
    bench = saying("front", front=looks, robot={"footprint": BOX, **robot})
    assert speeds(bench, (0, 0, turn)).get("obstacle_coverage") == (rate and approx(rate))


@pytest.mark.parametrize(("speed", "swings"), [(0.32, True), (0.35, False)])
def test_a_turn_is_tight_when_its_centre_lies_within_the_corners(speed, swings):
    found = rulings(situation(Bench(robot={"footprint": BOX}), (speed, 0, 1.5)))
    assert any("swing" in each.limit.reason for each in found) == swings


@pytest.mark.parametrize("bearing", [0.0, 1.0])
def test_it_can_stop_before_the_spot_that_a_cliff_sensor_sees(bearing):
    spot = sectors((Finding.FREE, bearing + 0.5, 0.2, 0.2), sense=Sense.FLOOR)
    wanted = 0.5 * math.cos(bearing), 0.5 * math.sin(bearing)
    room = 0.2 * math.cos(0.5) - 0.075 - 0.02
    assert speeds(saying("cliff", cliff=spot), wanted)["drop_coverage"] == approx(
        stops_within(room)
    )


@pytest.mark.parametrize(
    "sector", [(Finding.FREE, 0.9), (Finding.FREE, -0.9), (Finding.UNKNOWN, 0)]
)
def test_where_no_cliff_sensor_looks_only_the_override_moves_it_and_slowly(sector):
    bench = saying("cliff", cliff=sectors((*sector, 0.2, 0.45), sense=Sense.FLOOR))
    assert speeds(bench, (0.5,))["drop_coverage"] == 0
    bench.give(Override(True))
    assert speeds(bench, (0.5,))["drop_coverage"] == approx(0.1)


@pytest.mark.parametrize(
    ("wanted", "stops"),
    [((0.1, 0.1), True), ((0.2, -0.1), True), ((0.1, -0.2), False), ((-0.1, 0), False)],
)
def test_no_motion_goes_toward_the_spot_where_a_drop_was_found(wanted, stops):
    bench = saying("cliff", cliff=sectors((Finding.DROP, 0.8, 0.2, 0.39), sense=Sense.FLOOR))
    assert (speeds(bench, wanted).get("drop") == 0) == stops


@pytest.mark.parametrize("sense", [Sense.RANGE, Sense.FLOOR])
def test_a_drop_that_is_measured_from_afar_is_braked_for(sense):
    bench = saying("front", front=sectors((Finding.DROP, 0.0, 0.01, 0.41), sense=sense))
    found = speeds(bench, (0.5,))
    assert found["drop"] == approx(stops_within(0.13), abs=2e-3) and "obstacle" not in found


@pytest.mark.parametrize(
    ("sensor", "speed"),
    [({}, None), ({"required": False}, 0.1), ({"authority": "slow"}, 0.1)],
)
def test_a_failed_sensors_side_is_blind_unless_its_failure_stops_the_robot(sensor, speed):
    bench = saying("front", front=None, sensors={"front": sensor})
    assert speeds(bench, (0.5,)).get("obstacle_coverage") == (speed and approx(speed))
    bench.give(Override(True))
    assert "obstacle_coverage" not in speeds(bench, (0.5,))


@pytest.mark.parametrize(
    ("finding", "confidence", "distance", "mode", "rule", "speed"),
    [
        (Finding.OBSTACLE, 0.6, 0.5, "guard", "doubt", 0.15),
        (Finding.FREE, 0.6, 0.25, "guard", "doubt", stops_within(0.12)),
        (Finding.FREE, 0.6, 0.16, "guard", "doubt", 0.15),
        (Finding.OBSTACLE, 0.3, 0.5, "guard", "deep_doubt", 0.08),
        (Finding.OBSTACLE, 0.3, 0.5, "assist", "deep_doubt", 0.0),
    ],
)
def test_a_doubt_counts_once_it_has_lasted(finding, confidence, distance, mode, rule, speed):
    bench = saying("front", "camera", camera=view(finding, distance, confidence), mode=mode)
    assert speeds(bench, (0.5,), doubted_since={"camera": bench.time}) == {}
    assert speeds(bench, (0.5,), doubted_since={"camera": 99.0}) == {rule: approx(speed, abs=2e-3)}


@pytest.mark.parametrize(("finding", "holds"), [(Finding.OBSTACLE, False), (Finding.DROP, True)])
def test_a_trusted_planner_overrules_the_cameras_obstacles_and_not_its_drops(finding, holds):
    bench = saying("front", "camera", camera=view(finding, 0.16))
    assert ("camera" in speeds(bench, (0.5,), camera_overruled=True)) == holds


@pytest.mark.parametrize(
    ("says", "reason"),
    [
        ({"front": echo(0.12)}, "front sonar 0.12 m, camera sees nothing there"),
        (
            {"front": echo(0.12), "camera": view(Finding.OBSTACLE, 0.15)},
            "front sonar 0.12 m, camera sees it too",
        ),
        (
            {
                "front": {**sectors(*[(Finding.OBSTACLE, 0, 0.01, 0.27)] * 2), "reason": "x"},
                "camera": None,
            },
            "front sonar 0.12 m",
        ),
        ({"camera": view(Finding.DROP, 0.16)}, "camera sees a drop 0.16 m away, confidence 0.95"),
        ({"bumper": bumper(True)}, "bumper is pressed"),
        (
            {"bumper": sectors((Finding.DROP, 0.0, 0.8, 0.0), sense=Sense.TOUCH)},
            "bumper finds no floor under the robot's edge",
        ),
        ({"imu": felt("tilt")}, "imu: tilt"),
        ({"imu": {**felt("lifted"), "reason": "it rose"}}, "imu: it rose"),
        (
            {"cliff": {**floor(), "status": Status.CANNOT_TELL, "reason": "noisy"}},
            "cliff cannot tell: noisy",
        ),
    ],
)
def test_the_reason_names_the_sensor_and_what_it_found(says, reason):
    bench = saying("front", "camera", "imu", "bumper", "cliff", **says)
    assert reason in [each.limit.reason for each in rulings(situation(bench, (0.5,)))]


def test_a_robot_that_swings_blind_is_told_so_once():
    found = rulings(situation(Bench(robot={"footprint": BOX}), (0, 0, 1.5)))
    assert [each.limit.reason for each in found] == ["no sensor looks where its corners swing"]


@pytest.mark.parametrize("direction", [0.0, 1.0, -2.0])
def test_the_lane_begins_at_a_sensor_that_sticks_out_and_is_as_wide_as_the_body(direction):
    way = cmath.rect(1, direction)

    def reasons(offset, near):
        at = (0.4 + 1j * offset) * way
        says = sectors((Finding.FREE, direction, 0.01, 4.0, 1.0, near), x=at.real, y=at.imag)
        found = rulings(situation(saying("front", front=says), (0.5 * way.real, 0.5 * way.imag)))
        return [each.limit.reason[:14] for each in found]

    assert reasons(0.0, 0.0) == []
    assert reasons(0.0, 0.1) == ["the floor just"]
    assert reasons(0.04, 0.0) == ["its path leave"]


@pytest.mark.parametrize(("half_width", "is_seen"), [(0.1, False), (0.3, True)])
def test_the_halves_of_the_lane_are_as_wide_as_the_body(half_width, is_seen):
    body = [0.15, half_width, -0.5, half_width, -0.5, -half_width, 0.15, -half_width]
    bench = lanes(strip(0.3 / 0.075, 4.0), strip(-0.3 / 0.075, 4.0), robot={"footprint": body})
    assert (speeds(bench, (0.5,)) == {}) == is_seen


def test_a_latch_is_told_at_rest_and_a_cap_is_not():
    bench = Bench()
    bench.run(0.1, Restore(("repeated_impacts",)), Battery(0.18), front=None)
    assert [each.rule.name for each in rulings(situation(bench, ()))] == ["repeated_impacts"]


def test_a_sensor_that_cannot_tell_has_no_confidence():
    bench = saying("front", front={**echo(), "status": Status.CANNOT_TELL})
    (found,) = (r for r in rulings(situation(bench, (0.5,))) if r.rule.name == "cannot_tell")
    assert found.limit.confidence == 0


def test_released_ground_is_crept_over_from_a_stopping_distance_before_it():
    bench = Bench("camera")
    bench.run(0.5, x=0.3, camera=view(Finding.OBSTACLE, 0.6))
    bench.run(0.1, Release())
    assert speeds(bench, (0.5,))["released_ground"] == approx(0.08)


def test_a_remembered_obstacle_says_that_it_is_out_of_view():
    bench = Bench()
    bench.run(0.5, front=echo(0.12))
    bench.run(0.5, front={"sense": Sense.RANGE, "status": Status.CANNOT_TELL})
    reasons = [each.limit.reason for each in rulings(situation(bench, (0.5,)))]
    assert any(reason.endswith("away and out of view") for reason in reasons)


def test_a_camera_that_looks_elsewhere_is_not_asked_to_agree():
    bench = saying("rear", "camera", rear=echo(0.12, bearing=math.pi))
    assert rulings(situation(bench, (-0.5,)))[0].limit.reason == "rear sonar 0.12 m"


@pytest.mark.parametrize(("others", "speed"), [((), 0.0), (("cliff",), 0.08)])
def test_floor_without_depth_stops_it_unless_cliff_sensors_would_find_an_edge(others, speed):
    near = saying("depth", *others, depth=measured(0.1, 0.4))
    assert speeds(near, (0.5,))["unseen_floor"] == approx(speed)
    further = saying("depth", *others, depth=measured(0.25, 0.4))
    assert speeds(further, (0.5,))["unseen_floor"] == approx(stops_within(0.12), abs=0.01)


@pytest.mark.parametrize(
    ("bearing", "looks"), [(1.0, True), (1.15, True), (1.25, False), (-1.0, False)]
)
def test_a_depth_camera_looks_for_drops_only_where_it_has_sectors(bearing, looks):
    bench = saying("depth", depth=measured(bearings=[bearing]))
    found = speeds(bench, (0.3 * math.cos(1), 0.3 * math.sin(1)))
    assert ("drop_coverage" not in found) == looks


@pytest.mark.parametrize("mode", ["guard", "auto"])
def test_a_drop_that_a_camera_only_thinks_likely_holds_the_robot_even_when_it_creeps(mode):
    bench = saying("front", "camera", camera=view(Finding.DROP, 0.16, 0.55), mode=mode)
    assert speeds(bench, (0.5,), doubted_since={"camera": 99.0}, creeping=True) == {"camera": 0}


def test_a_cameras_obstacle_that_ends_up_under_the_robot_was_none():
    bench = Bench("camera", moves=True, mode="observe")
    bench.run(0.5, x=0.3)
    bench.run(0.15, camera=view(Finding.OBSTACLE, 0.16))
    assert "out of view" in bench.run(0.1, camera=view()).reason
    assert bench.run(0.6).rule in ("", "ramp")
    assert not bench.arbiter.evidence.hazard_map.hazards


def test_what_a_camera_sees_at_the_body_has_no_distance():
    bench = Bench("camera")
    reason = bench.run(0.2, x=0.3, camera=view(Finding.OBSTACLE, 0.0)).reason
    assert reason == "camera sees an obstacle right at the robot, confidence 0.95"


def test_a_drop_that_only_a_camera_can_find_outlasts_the_frames_that_miss_it():
    bench = Bench("camera")
    bench.run(0.2, x=0.3, camera=view(Finding.DROP, 0.2))
    assert "sees a drop" in bench.run(1.5, camera=view()).reason
    assert "sees a drop" in bench.run(5, camera=view(Finding.FREE, 0.2, 0.7)).reason
    assert "sees a drop" in bench.run(0.2, camera=view(Finding.OBSTACLE, 0.18)).reason
    assert bench.run(3.5, camera=view()).reason == "the way is clear"


@pytest.mark.parametrize(("sensors", "seconds"), [(("camera",), 0.05), (("camera", "cliff"), 1)])
def test_a_drop_in_one_frame_or_before_a_cliff_sensor_does_not_last(sensors, seconds):
    bench = Bench(*sensors)
    bench.run(seconds, x=0.3, camera=view(Finding.DROP, 0.3))
    bench.run(0.1, camera=view())
    assert not bench.arbiter.evidence.hazard_map.hazards


@pytest.mark.parametrize(("more", "stays"), [((), True), (("cliff",), False)])
def test_a_cameras_drop_at_a_measured_wall_is_that_wall_if_drops_are_measured(more, stays):
    bench = Bench("front", "camera", *more)
    bench.run(0.2, x=0.3, front=echo(0.3), camera=view(Finding.DROP, 0.3))
    hazards = bench.arbiter.evidence.hazard_map.hazards
    assert any(hazard.finding is Finding.DROP for hazard in hazards) == stays
