import math

import numpy as np
import pytest
from support.track import CONFIG, robot

from system1_agent.sim.robot import TICK, load_hardware
from system1_agent.sim.robot.drive import Drive
from system1_agent.sim.robot.hardware import Sonar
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
    drive = Drive(robot("rover").robot, hardware, np.random.default_rng(seed))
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
