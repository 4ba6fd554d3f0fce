import math
from pkgutil import resolve_name

import numpy as np
import pytest
from support.track import CONFIG, robot

from system1_agent.perception.sensor_type import type_of
from system1_agent.settings import Settings
from system1_agent.settings.fields import build
from system1_agent.sim.gazebo import gz
from system1_agent.sim.robot import TICK, load_hardware
from system1_agent.sim.robot.drive import Drivetrain
from system1_agent.sim.robot.hardware import Hardware, Sonar
from system1_agent.sim.robot.sonar import Flaws
from system1_agent.vocabulary import InputError, Velocity


def rates(truths, readings):
    """Of lost echoes, of one following another, and of phantoms near and far."""
    is_far = truths > 0.7
    truths, readings = truths[is_far], readings[is_far]
    lost = readings < 0.02
    phantoms = ~lost & (readings < truths - 0.15)
    near = readings < 0.55
    return [
        lost.mean(),
        lost[1:][lost[:-1]].mean(),
        *((phantoms & n).mean() for n in (near, ~near)),
    ]


def test_the_sonar_is_as_bad_as_the_real_one(data):
    logs = [data / "sonar" / name for name in ("calibration.csv", "training2.csv")]
    rows = np.vstack([np.loadtxt(log, delimiter=",", skiprows=1) for log in logs])
    truths, flaws = np.tile(rows[:, 2], 10), Flaws(Sonar(), np.random.default_rng(0))
    simulated = rates(truths, np.array([flaws.spoil(truth) for truth in truths]))
    assert simulated == pytest.approx(rates(rows[:, 2], rows[:, 8]), rel=0.2)


def speeds(seed, command, until=1.5):
    """The rover's, commanded until then and to zero afterwards."""
    hardware = load_hardware(CONFIG / "rover.yaml")
    drive = Drivetrain(robot("rover").robot, hardware, np.random.default_rng(seed))
    found = []
    for tick in range(150):
        drive.command(tick * TICK, Velocity(command if tick * TICK < until else 0))
        drive.advance(tick * TICK, TICK)
        found.append(drive.wheel_speeds.mean())
    return np.array(found)


def test_the_rover_is_30_percent_too_fast_or_too_slow():
    assert {round(speeds(seed, 0.2).max(), 3) for seed in range(8)} == {0.14, 0.26}


def test_the_rover_rests_inside_its_deadband():
    assert not speeds(0, 0.05).any()
    assert speeds(0, 0.06).any()


def test_the_rover_answers_late_and_brakes_gently():
    found = speeds(0, 0.3)
    top, overrun = found.max(), found[round(1.5 / TICK) :].sum() * TICK
    assert overrun == pytest.approx(top * 0.16 + top**2 / (2 * 0.8), abs=0.006)


def test_open_space_is_infinite_but_for_the_flaws():
    flaws = Flaws(Sonar(), np.random.default_rng(0))
    assert 0.6 < np.mean([flaws.spoil(math.inf) == math.inf for _ in range(1000)]) < 0.8


def test_a_mistake_in_a_hardware_file_is_named(tmp_path):
    (tmp_path / "hardware").mkdir()
    (tmp_path / "hardware/mine.yaml").write_text("sonar: {nois: 1}")
    with pytest.raises(InputError, match=r"hardware/mine\.yaml: sonar\.nois .* did you mean noise"):
        load_hardware(tmp_path / "mine.yaml")


def test_a_period_between_two_physics_steps_is_refused():
    with pytest.raises(InputError, match="period must be a multiple of"):
        Sonar(period=0.055)


def read(kind, ranges, stamp=1.0, speed=0.0, *, sensor=None, **flaws):
    message = gz("msgs.laserscan_pb2").LaserScan(ranges=ranges, intensities=[0] * len(ranges))
    message.header.stamp.sec = round(stamp)
    own = {"type": "scan" if kind == "lidar" else "range", "topic": "t"}
    own["mount"] = {"z": 0.1, "pitch": 0.5 * (kind == "cliff")}
    settings = Settings.from_dict({"sensors": {"s": own}}).sensors["s"]
    sensor = sensor or resolve_name(type_of(settings).simulated)(
        "s", settings, build(Hardware, {kind: flaws}), np.random.default_rng(0)
    )
    return sensor, sensor.read(message, stamp, speed)


def test_a_lidar_sends_what_its_driver_would_and_false_beams():
    flaws = {"no_return": "nan", "too_near": "minus_inf", "false_beams": 2, "lost": 0}
    ranges = np.array(read("lidar", [0.03] * 60 + [math.inf] * 300, **flaws)[1].ranges)
    false = np.isfinite(ranges)
    assert false.sum() == 2 and ((ranges[false] >= 0.2) & (ranges[false] <= 1)).all()
    assert np.isneginf(ranges[:60][~false[:60]]).all() and np.isnan(ranges[60:][~false[60:]]).all()


@pytest.mark.parametrize(("speed", "share"), [(0.0, 0.0), (0.3, 0.3)])
def test_a_sonars_motor_noise_comes_only_while_it_moves(speed, share):
    flaws = {"motor_noise": 0.3, "phantoms_near": 0, "phantoms_far": 0, "lost_far": 0}
    sonar, _ = read("sonar", [math.inf] * 11, **flaws)
    heard = [read("sonar", [math.inf] * 11, 1, speed, sensor=sonar)[1].range for _ in range(300)]
    assert np.isfinite(heard).mean() == pytest.approx(share, abs=0.07)


def test_a_cliff_sensor_can_freeze():
    cliff, _ = read("cliff", [0.2] * 3, freezes_after=2)
    seen = [read("cliff", [0.1 * at] * 3, at, sensor=cliff)[1].range for at in (2, 3, 4, 5)]
    assert seen[0] != seen[1] == seen[2] == seen[3]


@pytest.mark.parametrize(
    ("fault", "moved"), [("twist", (1, 0)), ("pose", (0, 1)), ("both", (0, 0))]
)
def test_odometry_can_leave_its_fields_at_zero(fault, moved):
    drive = Drivetrain(
        robot("demo").robot, Hardware(odometry_fault=fault), np.random.default_rng(0)
    )
    drive.command(0.0, Velocity(0.2))
    odometry = [drive.advance(tick * TICK, TICK) for tick in range(20)][-1]
    assert (odometry.pose.x > 0, odometry.velocity.x > 0) == moved
