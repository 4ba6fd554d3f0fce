"""Hazards are laid round the default robot, whose radius is 0.15 m."""

import math

import pytest
from pytest import approx
from support.bench import echo
from support.situations import left_by, put, saying, sectors, situation, stops_within

from system1_agent.arbitration.safety import hazard_checks as checks
from system1_agent.vocabulary import Docking, Finding, Hold, Sense, Status

OBSTACLE, DROP, FREE, UNKNOWN = Finding.OBSTACLE, Finding.DROP, Finding.FREE, Finding.UNKNOWN
CHECKS = (
    checks.measured_drop,
    checks.measured_obstacle,
    checks.unseen_floor,
    checks.camera_hazard,
    checks.touched_obstacle,
    checks.unconfirmed_echo,
    checks.doubt,
    checks.deep_doubt,
)
FOR_ROOM = stops_within(0.12)  # with a gap of 0.25 m


@pytest.mark.parametrize(
    ("sensor", "finding", "confidence", "speeds"),
    [
        ("front", OBSTACLE, 0.8, {"measured_obstacle": FOR_ROOM}),
        ("depth", OBSTACLE, 1.0, {"measured_obstacle": FOR_ROOM}),
        ("depth", DROP, 1.0, {"measured_drop": FOR_ROOM}),
        ("depth", UNKNOWN, 1.0, {"unseen_floor": FOR_ROOM}),
        ("cliff", OBSTACLE, 1.0, {"measured_drop": FOR_ROOM}),
        ("cliff", DROP, 0.79, {"doubt": 0.15}),
        ("bumper", OBSTACLE, 1.0, {"touched_obstacle": FOR_ROOM}),
        ("bumper", DROP, 1.0, {"measured_drop": FOR_ROOM}),
        ("front", OBSTACLE, 0.79, {"unconfirmed_echo": FOR_ROOM, "doubt": 0.15}),
        ("camera", OBSTACLE, 0.8, {"camera_hazard": stops_within(0.08)}),
        ("camera", DROP, 0.4, {"camera_hazard": stops_within(0.08)}),
        ("camera", OBSTACLE, 0.5, {"doubt": 0.15}),
        ("camera", FREE, 0.5, {"doubt": FOR_ROOM}),
        ("camera", OBSTACLE, 0.49, {"deep_doubt": 0.08}),
    ],
)
def test_each_kind_of_hazard_has_its_own_rule(sensor, finding, confidence, speeds):
    s = situation(saying(sensor), (0.5,), doubted_since={sensor: 0.0})
    put(s, sensor, finding, 0.4, confidence=confidence)
    found = {check.__name__: speed for check in CHECKS for speed in left_by(check, s)}
    assert found == approx(speeds)


@pytest.mark.parametrize(("lasted", "left"), [(0.29, []), (0.31, [0.15])])
def test_a_doubt_counts_after_its_doubt_time(lasted, left):
    s = put(situation(saying("camera"), (0.5,)), "camera", OBSTACLE, 0.4, confidence=0.6)
    s.doubted_since["camera"] = s.now - lasted
    assert left_by(checks.doubt, s) == approx(left)


@pytest.mark.parametrize(
    ("mode", "creeping", "speed"),
    [("guard", False, 0.08), ("assist", False, 0.0), ("assist", True, 0.08)],
)
def test_a_deep_doubt_stops_a_robot_that_steers_until_it_is_told_to_creep(mode, creeping, speed):
    bench = saying("camera", mode=mode)
    s = situation(bench, (0.5,), doubted_since={"camera": 0.0}, creeping=creeping)
    assert left_by(checks.deep_doubt, put(s, "camera", FREE, 0.4, confidence=0.3)) == [speed]


def test_an_echo_that_may_be_false_never_stops_the_robot():
    s = put(situation(saying("front"), (0.5,)), "front", OBSTACLE, 0.16, confidence=0.6)
    assert left_by(checks.unconfirmed_echo, s) == [0.15]


@pytest.mark.parametrize(
    ("distance", "near", "wanted", "stops"),
    [
        (0.39, 0.0, (0.1, 0.3), True),
        (0.39, 0.0, (-0.1, 0.3), True),
        (0.39, 0.0, (0.1, -0.3), False),
        (0.41, 0.0, (0.1, 0.3), False),  # such a judge shows where the edge runs
        (0.6, 0.6, (0.1, 0.3), True),
    ],
)
def test_a_cliff_sensors_spot_forbids_all_motion_toward_it(distance, near, wanted, stops):
    cliff = sectors((DROP, 0.8, 0.01, distance, 1.0, near), sense=Sense.FLOOR)
    s = situation(saying("cliff", cliff=cliff), wanted)
    assert (0 in left_by(checks.measured_drop, s)) == stops


def beside(gap, wanted=0.5, ago=None, ahead=0.045, kind="scan", inputs=(), **settings):
    """The speed past a thing that will be so far from the robot's side."""
    bench = saying("front", sensors={"front": {"type": kind}}, **settings)
    s = situation(bench, (wanted,))
    bench.give(*inputs)
    put(s, "front", OBSTACLE, complex(ahead, 0.15 + gap), ago=ago)
    return min(left_by(checks.measured_obstacle, s), default=wanted)


@pytest.mark.parametrize(
    ("gap", "how", "speed"),
    [
        (0.042, {}, 0.5),
        (0.027, {}, 0.16),
        (0.023, {}, 0.08),
        (0.012, {}, 0.08),
        (0.008, {"ahead": 0.03}, 0.0),
        (0.027, {"wanted": 0.12}, 0.12),
        (0.012, {"wanted": 0.12}, 0.08),
        (0.027, {"robot": {"min_speed": 0.1}}, 0.2),
        (0.018, {"robot": {"creep_margin": 0.02}, "ahead": 0.03}, 0.0),
        (0.022, {"robot": {"creep_margin": 0.02}}, 0.08),
        (0.027, {"robot": {"creep_margin": 0.04}}, 0.0),
        (0.027, {"kind": "range"}, 0.0),
        (0.027, {"inputs": [Docking(True)]}, 0.0),
    ],
)
def test_the_slower_it_goes_the_closer_it_passes_what_a_lidar_sees(gap, how, speed):
    assert beside(gap, **how) == approx(speed)


@pytest.mark.parametrize(
    ("ago", "odometry", "speed"), [(0.29, True, 0.16), (0.31, True, 0.0), (0.0, False, 0.0)]
)
def test_with_odometry_that_holds_for_its_own_length_after_the_thing_left_the_view(
    ago, odometry, speed
):
    assert beside(0.027, ago=ago, odometry=odometry) == approx(speed)


@pytest.mark.parametrize("room", [-0.005, 0.01, 0.02, 0.12])
def test_what_a_lidar_sees_straight_ahead_keeps_the_whole_margin(room):
    speed = stops_within(room) if room > 0 else 0
    assert beside(-0.15, ahead=0.15 + 0.13 + room) == approx(speed, abs=1e-3)


@pytest.mark.parametrize(
    ("gap", "apart", "ago", "inputs", "speed"),
    [
        (0.004, 0.02, None, [], 0.08),
        (0.004, 0.03, None, [], 0.0),
        (0.004, 0.02, 0.1, [], 0.0),
        (0.004, 0.02, None, [Docking(True)], 0.0),
        (0.25, 0.02, None, [], FOR_ROOM),
    ],
)
def test_a_sonars_echo_of_what_a_lidar_shows_too_only_makes_it_creep(
    gap, apart, ago, inputs, speed
):
    bench = saying("front", "rear", sensors={"rear": {"type": "scan"}})
    s = situation(bench, (0.5,))
    bench.give(*inputs)
    put(s, "front", OBSTACLE, 0.15 + gap, ago=ago)
    put(s, "rear", OBSTACLE, 0.15 + gap + apart)
    (sonar,) = (each for each in checks.measured_obstacle(s) if each.sensor == "front")
    assert sonar.scale * 0.5 == approx(speed)


@pytest.mark.parametrize(("others", "speed"), [((), 0.0), (("cliff",), 0.08)])
def test_it_creeps_onto_floor_without_depth_only_with_a_cliff_sensor(others, speed):
    s = put(situation(saying("depth", *others), (0.5,)), "depth", UNKNOWN, 0.2)
    assert left_by(checks.unseen_floor, s) == [speed]


@pytest.mark.parametrize(("drop", "holds"), [(0.49, 2), (0.31, 2), (0.51, 1), (0.29, 1)])
def test_a_cameras_obstacle_within_10_cm_of_its_drop_is_that_edge(drop, holds):
    s = situation(saying("camera"), (0.5,), camera_overruled=True)
    put(put(s, "camera", OBSTACLE, 0.4), "camera", DROP, drop)
    assert [each.hold for each in checks.camera_hazard(s)] == [Hold.SEEN_DROP] * holds


@pytest.mark.parametrize(
    ("sensor", "finding", "how", "reason", "hold"),
    [
        ("camera", OBSTACLE, {}, "camera sees an obstacle 0.25 m away, confidence 1.00", ""),
        ("camera", DROP, {}, "camera sees a drop 0.25 m away, confidence 1.00", "seen_drop"),
        ("depth", DROP, {}, "depth sees a drop 0.25 m away, confidence 1.00", ""),
        ("depth", UNKNOWN, {}, "depth cannot measure the floor 0.25 m away", ""),
        ("bumper", DROP, {}, "bumper finds no floor under the robot's edge", ""),
        ("bumper", OBSTACLE, {}, "bumper is pressed", ""),
        ("imu", OBSTACLE, {"ago": 1}, "imu felt an obstacle 0.25 m from here", "out_of_view"),
        (
            "front",
            OBSTACLE,
            {"ago": 1},
            "front sonar saw an obstacle, now 0.25 m away and out of view",
            "out_of_view",
        ),
        (
            "front",
            OBSTACLE,
            {"confidence": 0.6},
            "front sonar is unsure of an obstacle 0.25 m away, confidence 0.60",
            "",
        ),
    ],
)
def test_the_reason_says_who_found_what_and_where(sensor, finding, how, reason, hold):
    s = put(situation(saying(sensor), (0.5,)), sensor, finding, 0.4, **how)
    assert [(each.reason, each.hold) for check in CHECKS for each in check(s)] == [(reason, hold)]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({}, "its own words"),
        ({"status": Status.CANNOT_TELL}, "0.12 m"),
        ({"sectors": echo(0.12)["sectors"] * 2}, "0.12 m"),
    ],
)
def test_a_single_beam_speaks_for_itself(more, said):
    bench = saying("front", front={**echo(0.12), "reason": "its own words", **more})
    (limit,) = checks.measured_obstacle(situation(bench, (0.5,)))
    assert limit.reason == f"front sonar {said}"


@pytest.mark.parametrize(
    ("seen", "said"),
    [
        ([(OBSTACLE, 0.0, 0.36, 0.8), (FREE, 0.1, 1.0, 1.0)], ", camera sees it too"),
        ([(OBSTACLE, -0.29, 0.36, 1.0)], ", camera sees it too"),
        ([(OBSTACLE, -0.31, 0.36, 1.0)], ""),
        ([(OBSTACLE, 0.0, 0.38, 1.0)], ""),
        ([(OBSTACLE, 0.0, 0.36, 0.79)], ""),
        ([(FREE, 0.0, 0.38, 1.0), (OBSTACLE, 0.5, 0.2, 1.0)], ", camera sees nothing there"),
        ([(FREE, 0.0, 0.36, 1.0)], ""),
        ([(FREE, 0.0, 1.0, 1.0), (FREE, 0.1, 1.0, 0.79)], ""),
    ],
)
def test_a_camera_agrees_with_a_ranger_or_not_only_if_it_is_sure_of_that_spot(seen, said):
    each = ((finding, 1 + bearing, 0.1, far, sure) for finding, bearing, far, sure in seen)
    camera = sectors(*each, sense=Sense.VISION)
    bench = saying("front", "camera", front=echo(0.12, bearing=1.0), camera=camera)
    (limit,) = checks.measured_obstacle(situation(bench, (0.3 * math.cos(1), 0.3 * math.sin(1))))
    assert limit.reason == f"front sonar 0.12 m{said}"
