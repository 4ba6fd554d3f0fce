"""From a drive to measurements and settings. A setting gets the safe end of its error bar, and
weak evidence may only make the robot more careful."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ...settings.robot import RobotSettings
from .drive import Drive
from .measurement import Measurement
from .motions import ODOMETRY, SCALE_ERROR, WORST_DELAY, Motions
from .motors import least_speed, slow_acceleration
from .sensors import TO_AND_FRO
from .tracks import commanded

LEAST_STOPS = 3
TIME_ERROR = 0.005  # s, of the listener's own clock readings
IN_STEP = 0.05  # s within which stamps count as right
STOPS = "drive straight at top speed, stop at once and stand for a second, three times or more"
BY_TAPE = "none of its sensors shows how it moves, so measure that with a tape, as the manual says"
WALL = "; without odometry, a lidar, a ranger or a depth camera must face a wall meanwhile"


def measure(drive: Drive) -> list[Measurement]:
    types = {each.type for each in drive.settings.sensors.values()}
    if not (drive.odometry.items or types - {"camera", "detections", "bumper"}):
        return [Measurement("braking", note=BY_TAPE)]
    motions, robot = Motions(drive), drive.settings.robot
    found = [
        *[Measurement("odometry", note="it only repeats the commands")] * motions.is_echo,
        _braking(motions, robot),
        *_acceleration(motions, drive),
        _reaction(motions, robot),
        _least_speed(motions, drive),
        *_gains(motions, robot),
        _timeout(motions),
    ]
    for name in drive.sensors:
        found.append(_delay(motions, drive, name))
        found += motions.surveys[name].measurements if name in motions.surveys else []
    # A base that is wired the wrong way round looks like a lidar that is turned or mirrored.
    if any(fit.gain.value < 0 for fit in (*motions.driving.values(), *motions.turning.values())):
        for each in found:
            each.changes = {}
    return found


def _braking(motions: Motions, robot: RobotSettings) -> Measurement:
    if not (name := motions.brakes_by()):
        return Measurement("braking", note=STOPS + WALL * (ODOMETRY not in motions.seen))
    motors, scale = motions.driving[name], motions.scale(name)
    fall, error = motors.fall
    least = scale * (1 - SCALE_ERROR) / max(fall + error, 0.05)
    note = f"by {name}, in {motors.stops} stops from about {motors.speed:.2f} m/s"
    found = Measurement("braking", least, None, "m/s²", note)
    if fall > max(2 * error, 0.05):
        found.value, found.error = scale / fall, scale / fall - least
    if motors.stops < LEAST_STOPS or error > 0.15 * fall:
        found.note += f"; for a better value, {STOPS}"
    if motors.stops >= LEAST_STOPS or fall > 1 / robot.braking:
        found.changes = {"robot.braking": max(math.floor(least * 100) / 100, 0.05)}
    return found


def _acceleration(motions: Motions, drive: Drive) -> Iterator[Measurement]:
    shift, told = motions.seen[motions.witness].shift, commanded(drive).shift
    if shift and told and shift.moves and (rise := slow_acceleration(shift.along_x, told.along_x)):
        found = Measurement("acceleration", *rise, "m/s²")
        if sum(rise) < 0.8 * drive.settings.robot.acceleration:
            found.note = "it accelerates more slowly than the file says"
            found.changes = {"robot.acceleration": max(round(sum(rise), 2), 0.05)}
        yield found


def _reaction(motions: Motions, robot: RobotSettings) -> Measurement:
    name = motions.witness
    motors, lag = motions.driving.get(name) or motions.turning[name], motions.lags[name]
    smeared = motors.fall.value * motors.speed
    value = motors.delay.value - lag.value + (smeared - motions.sharp(name, smeared)) / 2
    error = math.hypot(motors.delay.error, lag.error) + TIME_ERROR
    if error > WORST_DELAY:
        return Measurement("reaction_time", note=STOPS)
    found = Measurement("reaction_time", max(value, 0.0), error, "s", f"by {name}")
    # If all stamps are old on arrival, the robot's clock may be behind, which hides as much.
    doubt = min(stream.age for stream in motions.streams.values())
    is_in_step = doubt < IN_STEP and value > -error
    if not is_in_step:
        found.note += f"; up to {max(doubt, -value):.2f} s more, if the robot's clock is behind"
    is_sure = is_in_step and motors.stops >= LEAST_STOPS and error < IN_STEP
    if is_sure or value > robot.reaction_time:
        found.changes = {"robot.reaction_time": min(round(max(value, 0.0) + error, 3), 2.0)}
    return found


def _least_speed(motions: Motions, drive: Drive) -> Measurement:
    robot, shift = drive.settings.robot, motions.seen[motions.witness].shift
    times, x, y, turn = np.array(drive.commands).T
    straight = x * (np.hypot(y, turn) < 0.05)
    stood, drove = least_speed(shift.along_x, times, straight) if shift else (0.0, math.inf)
    if drove - stood > 0.055:
        return Measurement("min_speed", note="hold ever lower speeds for 2 s each, until it stands")
    note = f"it drove at {drove:g} m/s" + f", and stood at {stood:g}" * (stood > 0)
    found = Measurement("min_speed", (stood + drove) / 2, (drove - stood) / 2, "m/s", note)
    if stood and drove < robot.max_speed and not stood < robot.min_speed <= drove:
        found.changes = {"robot.min_speed": drove}
    return found


def _gains(motions: Motions, robot: RobotSettings) -> Iterator[Measurement]:
    # Wheels slip in a turn, so anything else that saw it is believed first.
    turner = min(motions.turning, key=lambda name: name == ODOMETRY, default="")
    for what, motors, scale in (
        ("speed_gain", motions.driving.get(motions.witness), motions.scale(motions.witness)),
        ("turn_gain", motions.turning.get(turner), 1.0),
    ):
        if not motors:
            yield Measurement(what, note=TO_AND_FRO)
            continue
        value = motors.gain.value * scale
        note = "it goes the wrong way, so nothing is written" if value < 0 else "of the command"
        error = motors.gain.error + SCALE_ERROR * abs(value)
        found = Measurement(what, value, error, note=note)
        if what == "speed_gain" and value > 1 + robot.speed_error:
            found.changes = {"robot.speed_error": min(round(value + error - 1, 2), 1.0)}
        yield found


def _timeout(motions: Motions) -> Measurement:
    fits = [*motions.driving.values(), *motions.turning.values()]
    silence = max(each.silence for each in fits)
    if timeouts := [f.timeout for f in fits if f.timeout and silence < f.timeout.value + 1.5]:
        value, error = min(timeouts, key=lambda each: each.error)
        note = "after that long without a command, the base stops"
        return Measurement("base_timeout", value, error + TIME_ERROR, "s", note)
    if silence > 2:
        note = f"it kept going for {silence:.1f} s without a command; give its driver a timeout"
        return Measurement("base_timeout", False, note=note)
    return Measurement("base_timeout", note="turn slowly, and send no command at all for 3 s")


def _delay(motions: Motions, drive: Drive, name: str) -> Measurement:
    stream, sensor, what = drive.sensors[name], drive.settings.sensors[name], f"{name}.delay"
    if name not in motions.streams:
        why = stream.fault or f"too few readings with a stamp came on {sensor.topic}"
        return Measurement(what, note=why)
    if name not in motions.lags or len(motions.lags) == 1:
        told = stream.check.warning or f"its stamps say {stream.age:.3f} s"
        rest = "; what they hide is in reaction_time" if name in motions.lags else ""
        return Measurement(what, note=f"no other sensor showed the same motion; {told}{rest}")
    lag, error = motions.lags[name].value, motions.lags[name].error + TIME_ERROR
    delay = max(stream.age + lag, 0.0)
    found = Measurement(what, delay, error, "s", stream.check.warning)
    if not stream.check.warning and lag > max(error, IN_STEP):
        found.note = f"it lags {lag:.2f} s behind its stamps"
    if found.note and sensor.latency < delay:
        if delay + error + np.median(np.diff(stream.arrivals)) < sensor.timeout:
            found.changes = {f"sensors.{name}.latency": round(delay + error, 3)}
        else:
            found.note += "; raise its timeout, so that this can be written as its latency"
    return found
