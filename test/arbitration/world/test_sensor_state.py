import math

import pytest
from pytest import approx
from support.bench import BUMPER, CAMERA, CLIFF, DEPTH, DETECTOR, FRONT, IMU, REAR

from system1_agent.arbitration.world.geometry import FixedPose
from system1_agent.arbitration.world.pose_tracker import PoseTracker
from system1_agent.arbitration.world.sensor_state import SensorState
from system1_agent.settings import Settings
from system1_agent.vocabulary import Finding, Judgment, Sector, Sense, Status, Velocity

NOW, TICK, NEVER = 100.0, 0.02, math.inf
START = FixedPose(2 + 1j, 2.0)
LIDAR = {"type": "scan", "topic": "scan"}
LABELLER = {"type": "external", "topic": "mood", "hazards": False}


def sector(bearing=0.0, width=0.2, distance=1.0, finding=Finding.OBSTACLE, **fields):
    return Sector(finding, bearing, width, distance, **fields)


SCAN = (sector(-0.1), sector(0.1))


class Sensor:
    def __init__(self, described=FRONT, name="front"):
        settings = Settings.from_dict({"sensors": {name: described, "other": REAR}})
        self.state, self.robot = SensorState(name, settings.sensors[name], NOW), settings.robot
        self.tracker = PoseTracker(NOW)
        self.tracker.fix(NOW, START)

    def say(self, **fields):
        usual = {"sense": self.state.sense, "captured": self.tracker.now, "valid_for": 0.4}
        return self.state.take(Judgment(self.state.name, **usual | fields), self.tracker)

    def drive(self, seconds, velocity):
        self.tracker.advance(self.tracker.now + seconds, velocity, self.robot)

    def repeat(self, seconds, velocity, **fields):
        """Its readings stay as they were at the start. Returns the time until it failed."""
        failed = NEVER
        for tick in range(1, round(seconds / TICK) + 1):
            self.drive(TICK, velocity)
            self.say(unchanged_for=self.tracker.now - NOW, **fields)
            failed = min(failed, tick * TICK if self.fault else NEVER)
        return approx(failed, abs=1.5 * TICK)

    @property
    def fault(self):
        return self.state.fault(self.tracker.now)


@pytest.mark.parametrize(
    ("described", "name", "title"),
    [
        (FRONT, "front", "front sonar"),
        (FRONT, "Front_Sonar", "Front_Sonar"),
        (FRONT, "left_ir", "left_ir"),
        (LIDAR, "scan", "scan"),
        (CLIFF, "left", "left cliff sensor"),
        (CLIFF, "cliff_left", "cliff_left"),
        (LABELLER, "mood", "mood"),
    ],
)
def test_its_title_says_once_what_it_is(described, name, title):
    assert Sensor(described, name).state.title == title


@pytest.mark.parametrize(
    ("described", "counts"),
    [
        (FRONT, True),
        (FRONT | {"authority": "slow"}, True),
        (FRONT | {"authority": "advise"}, False),
        (LABELLER, False),
    ],
)
def test_a_sensor_that_only_advises_or_labels_does_not_count(described, counts):
    sensor = Sensor(described)
    sensor.say(sense=Sense.RANGE)
    assert sensor.state.counts == counts


def test_its_judgments_tell_how_it_senses():
    sensor = Sensor()
    sensor.say(sense=Sense.FLOOR)
    assert sensor.state.sense is Sense.FLOOR


def test_it_has_failed_until_its_first_judgment():
    state = Sensor().state
    assert state.fault(NOW) == state.account(NOW) == "nothing has come from front yet"
    assert state.failed_since == NOW and not state.is_false and state.turn_rate is None


@pytest.mark.parametrize(
    ("valid_for", "lasts"),
    [(0.2, 0.2), (3.39, 3.39), (3.41, 0.4), (0.0, 0.4), (-1.0, 0.4), (math.nan, 0.4)],
)
def test_a_judgment_lasts_as_long_as_it_says_if_that_is_sensible(valid_for, lasts):
    sensor = Sensor()
    sensor.say(valid_for=valid_for)
    assert not sensor.state.fault(NOW + lasts - 0.01)
    late = f"silent or late, its newest reading is {lasts:.1f} s old"
    assert sensor.state.fault(NOW + lasts + 0.01) == late
    assert not sensor.state.is_false


def test_a_judgment_that_was_expired_is_late():
    sensor = Sensor()
    sensor.say()
    sensor.state.expire()
    assert sensor.state.fault(NOW + 0.01).startswith("silent or late")


@pytest.mark.parametrize(
    ("fields", "account", "has_failed"),
    [
        ({"label": "free", "reason": "2.00 m"}, "2.00 m", False),
        ({"label": "dark", "status": Status.CANNOT_TELL}, "dark", False),
        ({"status": Status.BROKEN, "reason": "all zeros"}, "all zeros", True),
        ({"status": Status.BROKEN, "label": "free"}, "its judge calls it broken", True),
    ],
)
def test_its_account_is_its_fault_or_what_it_says(fields, account, has_failed):
    sensor = Sensor()
    sensor.say(**fields)
    assert sensor.state.account(NOW) == account
    assert sensor.state.is_false == bool(sensor.fault) == has_failed


def only(**fields):
    return {"sectors": (sector(**fields),)}


@pytest.mark.parametrize(
    ("sound", "flawed", "named"),
    [
        ({"captured": NOW + 0.19}, {"captured": NOW + 0.21}, "future"),
        ({"captured": 0.0}, {"captured": -math.inf}, "at no time"),
        ({}, {"captured": math.nan}, "at no time"),
        ({"confidence": 0.0}, {"confidence": -0.1}, "confidence -0.1"),
        ({"confidence": 1.0}, {"confidence": 1.1}, "confidence 1.1"),
        ({"x": -999.5}, {"x": -1000.5}, "origin"),
        ({"y": -999.5}, {"y": -1000.5}, "origin"),
        ({"z": -999.5}, {"z": -1000.5}, "origin"),
        ({}, {"x": math.nan}, "origin"),
        ({"unchanged_for": 1e6}, {"unchanged_for": math.inf}, "unchanged_for"),
        ({}, {"unchanged_for": -0.1}, "unchanged_for"),
        ({"speed_limit": 999.5}, {"speed_limit": 1000.5}, "speed_limit"),
        ({}, {"speed_limit": -0.1}, "speed_limit"),
        ({"turn_rate": -99.5}, {"turn_rate": -100.5}, "turn_rate"),
        ({"sectors": SCAN * 1000}, {"sectors": (*SCAN * 1000, sector())}, "2000 sectors"),
        (only(confidence=0.0), only(confidence=-0.1), "confidence -0.1"),
        (only(confidence=1.0), only(confidence=1.1), "confidence 1.1"),
        (only(distance=0.0), only(distance=-0.1), "from 0 to -0.1 m"),
        (only(distance=1000.0), only(distance=1000.5), "from 0 to 1000.5 m"),
        (only(near=0.0), only(near=-0.1), "from -0.1 to 1 m"),
        (only(near=1000.0), only(near=1000.5), "from 1000.5 to 1 m"),
        (only(bearing=-99.5), only(bearing=-100.5), "bearing -100.5"),
        (only(width=0.0), only(width=-0.1), "width -0.1"),
        (only(width=math.tau), only(width=7.5), "width 7.5"),
    ],
)
def test_a_malformed_judgment_makes_the_sensor_fail_and_the_reason_names_the_flaw(
    sound, flawed, named
):
    sensor = Sensor()
    assert sensor.say(**sound).status is Status.OK
    assert not sensor.say(**flawed).sectors
    assert sensor.fault.startswith("its judgment is malformed") and named in sensor.fault
    assert sensor.state.fault(NOW + 0.41).startswith("silent or late")


@pytest.mark.parametrize("field", ["label", "reason", "warning"])
@pytest.mark.parametrize(
    ("text", "shown"), [("a\x1b[2J\nb", "a [2J b"), ("é" * 300, "é" * 300), ("x" * 301, "x" * 300)]
)
def test_its_texts_are_cut_short_and_hold_no_control_characters(field, text, shown):
    assert getattr(Sensor().say(**{field: text}), field) == shown


@pytest.mark.parametrize(
    ("last", "age", "valid_for", "is_taken"),
    [
        (Status.OK, 0.0, 0.2, True),
        (Status.OK, 0.1, 0.49, False),
        (Status.OK, 0.1, 0.51, True),
        (Status.BROKEN, 0.1, 0.2, True),
    ],
)
def test_an_older_judgment_counts_only_if_it_lasts_longer_or_the_newer_is_broken(
    last, age, valid_for, is_taken
):
    sensor = Sensor()
    newer = sensor.say(status=last)
    older = sensor.say(captured=NOW - age, valid_for=valid_for)
    assert (older is not None) == is_taken
    assert sensor.state.judgment == (older or newer)


def test_a_late_judgment_is_seen_from_where_the_robot_was():
    sensor = Sensor(LIDAR)
    sensor.drive(0.4, Velocity(0.5))
    sensor.say(captured=NOW + 0.1, sectors=SCAN)
    assert START.to(sensor.state.seen_from).position == approx(0.05)


@pytest.mark.parametrize(("sectors", "ahead"), [(SCAN, 0.0), (SCAN[:1], 0.05)])
def test_a_scan_that_repeats_is_seen_from_where_it_first_was_and_one_beam_is_not(sectors, ahead):
    sensor = Sensor(LIDAR)
    sensor.repeat(0.1, Velocity(0.5), sectors=sectors)
    assert START.to(sensor.state.seen_from).position == approx(ahead)


def toward(degrees):
    return Velocity(0.2 * math.cos(math.radians(degrees)), 0.2 * math.sin(math.radians(degrees)))


@pytest.mark.parametrize(
    ("degrees", "guards"), [(0, False), (19, False), (21, True), (179, True), (-179, False)]
)
def test_it_guards_motion_within_60_degrees_of_its_view(degrees, guards):
    sensor = Sensor()
    quarter = math.pi / 2
    sensor.say(sectors=(sector(quarter, math.radians(20)), sector(quarter + 0.35, 0.35)))
    assert sensor.state.guards(toward(degrees), is_round=False) == guards


@pytest.mark.parametrize(
    ("described", "fields"),
    [
        (FRONT, {}),
        (FRONT, {"sectors": (sector(math.pi),), "status": Status.CANNOT_TELL}),
        (DETECTOR, {"sectors": (sector(math.pi),)}),
        (DEPTH, {"sectors": (sector(), sector(math.pi, 0.0, finding=Finding.UNKNOWN))}),
    ],
)
def test_only_what_it_really_looks_at_changes_the_side_that_it_guards(described, fields):
    sensor = Sensor(described)
    sensor.say(**fields)
    assert [sensor.state.guards(toward(each), is_round=True) for each in (0, 180)] == [True, False]


def test_a_depth_sensor_guards_its_whole_view():
    sensor = Sensor(DEPTH)
    sensor.say(sectors=(sector(), sector(math.pi), sector(0.0, 0.0, finding=Finding.UNKNOWN)))
    assert sensor.state.guards(toward(180), is_round=True)


@pytest.mark.parametrize("described", [LIDAR, IMU | {"mount": {"x": 0.1}}])
def test_an_imu_and_a_lidar_that_has_not_spoken_guard_every_way(described):
    assert Sensor(described).state.guards(toward(180), is_round=True)


@pytest.mark.parametrize(
    ("velocity", "is_round", "width", "guards"),
    [
        (Velocity(turn=1.0), False, 0.2, True),
        (Velocity(turn=1.0), True, 3.1, False),
        (Velocity(turn=1.0), True, 3.2, True),
        (Velocity(-0.2, turn=1.0), False, 0.2, False),
        (Velocity(), False, 0.2, False),
    ],
)
def test_a_turn_on_the_spot_is_guarded_by_all_sensors_or_if_round_by_wide_ones(
    velocity, is_round, width, guards
):
    sensor = Sensor()
    sensor.say(sectors=(sector(width=width),))
    assert sensor.state.guards(velocity, is_round) == guards


@pytest.mark.parametrize(
    ("described", "velocity", "sectors", "seconds"),
    [
        (LIDAR, Velocity(), SCAN, NEVER),
        (LIDAR, Velocity(-0.2), SCAN, 0.5),
        (LIDAR, Velocity(1.0), SCAN, 0.3),
        (LIDAR, Velocity(turn=-0.5), SCAN, 0.4),
        (CAMERA, Velocity(y=0.2), SCAN[:1], 0.5),
        (BUMPER, Velocity(0.5), SCAN, NEVER),
        # One beam must have come half its distance nearer, and between 0.1 and 0.3 m.
        (FRONT, Velocity(0.25), (sector(distance=0.1),), 0.4),
        (FRONT, Velocity(-0.25), (sector(distance=0.4),), 0.8),
        (FRONT, Velocity(0.5), (sector(distance=3.0),), 0.6),
        (FRONT, Velocity(0.3, 0.4), (sector(bearing=0.93),), 0.6),
        (FRONT, Velocity(0.5, 0.12), (sector(),), 0.6),
        (FRONT, Velocity(0.5, -0.13), (sector(),), NEVER),
        (FRONT, Velocity(0.5, turn=-0.3), (sector(),), 0.6),
        (FRONT, Velocity(0.5, turn=-0.4), (sector(),), NEVER),
        (FRONT, Velocity(0.5), (sector(finding=Finding.FREE),), NEVER),
    ],
)
def test_it_is_frozen_once_motion_must_have_changed_its_readings(
    described, velocity, sectors, seconds
):
    assert Sensor(described).repeat(1, velocity, sectors=sectors) == seconds


@pytest.mark.parametrize("unchanged_for", [0.0, 0.1])
def test_it_stays_frozen_until_a_reading_differs(unchanged_for):
    sensor = Sensor(LIDAR)
    sensor.repeat(0.4, Velocity(turn=1.0), sectors=SCAN)
    sensor.repeat(0.4, Velocity(turn=-1.0), sectors=SCAN)
    assert sensor.fault.startswith("frozen") and sensor.state.is_false
    sensor.say(sectors=SCAN, unchanged_for=unchanged_for)
    assert not sensor.fault and not sensor.state.is_false


@pytest.mark.parametrize(("turn", "seconds"), [(0.89, NEVER), (0.91, 1.0), (0.09, 1.0)])
def test_a_gyroscope_is_frozen_if_it_misses_a_change_of_the_turn_for_a_second(turn, seconds):
    sensor = Sensor(IMU)
    assert sensor.repeat(1.5, Velocity(0.3, turn=0.5)) == NEVER
    assert sensor.repeat(1.5, Velocity(0.3, turn=turn)) == seconds


@pytest.mark.parametrize(("seconds", "rate"), [(0.28, 0.1), (0.32, None)])
def test_a_gyroscope_that_may_be_freezing_gives_no_turn_rate(seconds, rate):
    sensor = Sensor(IMU)
    sensor.repeat(0.5, Velocity(), turn_rate=0.1)
    sensor.repeat(seconds, Velocity(turn=1.0), turn_rate=0.1)
    assert sensor.state.turn_rate == rate
