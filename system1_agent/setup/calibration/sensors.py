"""Measures each sensor's mount, and turns its readings into the robot's motion."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...arbitration.safety.footprint import Footprint
from ...perception.imu.units import MAX_RATE
from ...perception.lidar.judge import facing
from ...vocabulary import Mount, wrap
from ...vocabulary.rotations import rotation
from . import lidar
from .drive import Drive
from .fitting import Array, Estimate
from .floor import fit_floor
from .measurement import Measurement
from .motors import fit_motors
from .tracks import LEAST_SPANS, Motion, Track, by_gyroscope, by_ranges, commanded, lag_of

# The largest error with which each part of a mount is written, unless it was far more wrong.
GOOD_ENOUGH = {"x": 0.02, "y": 0.02, "z": 0.01, "roll": 0.017, "pitch": 0.017, "yaw": 0.035}
WORST_YAW = 0.15  # rad of error, beyond which nothing of a lidar is written
TO_AND_FRO = "drive to and fro, and turn both ways, near furniture or a corner"


class SensorSurvey:
    """`reference` is what the robot is believed to have done: odometry, or else the commands."""

    def __init__(self, drive: Drive, name: str, reference: Motion) -> None:
        self._name, self._stream, self._reference = name, drive.sensors[name], reference
        self._settings: Any = drive.settings.sensors[name]
        self._known, self._body = drive.mount(name), Footprint(drive.settings.robot)
        self.mount = self._known or Mount()
        self._commands = np.array(drive.commands).T
        shift, turn = commanded(drive)
        assert shift and turn
        self._told_turn, self._times = turn, self._stream.times
        paced = (np.abs(each.between(self._times - 0.5, self._times)) for each in (shift, turn))
        self._is_moving = sum(paced, np.zeros(1)) > 0.03
        self._moving = [self._stream.items[at] for at in np.flatnonzero(self._is_moving)]
        self.motion = Motion()
        survey = {"scan": self._lidar, "range": self._ranger, "imu": self._imu}.get(
            self._settings.type, self._depth if self._settings.sense == "depth" else tuple
        )
        self.measurements: list[Measurement] = list(survey())

    def _imu(self) -> Iterator[Measurement]:
        spins = [math.hypot(*each.angular_velocity) for each in self._moving]
        unit = self._settings.rate_unit
        # At rest, a gyroscope's readings do not show their unit.
        if unit != "deg/s" and sum(spin > MAX_RATE for spin in spins) > len(spins) / 20:
            unit, found = "deg/s", self._said("sends_degrees", True)
            found.changes = {f"sensors.{self._name}.rate_unit": unit}
            yield found
        scale = math.pi / 180 if unit == "deg/s" else 1.0
        self.motion = by_gyroscope(self._stream, self.mount, scale, self._told_turn)

    def _ranger(self) -> Iterator[Measurement]:
        if not self._known or self._settings.sense != "range":
            return
        ranges = np.array([each.range for each in self._stream.items], float)
        first = self._stream.items[0]
        ranges[~((ranges > max(first.min_range, 0)) & (ranges < (first.max_range or 15)))] = np.nan
        self.motion = by_ranges(self._times, ranges, self.mount.yaw, self._told_turn)
        near = (ranges[self._is_moving] < self._body.reach).sum()
        if near > max(0.9 * len(self._moving), LEAST_SPANS):
            yield self._said("sees_body", True, "its echo is always near; clear its view")

    def _lidar(self) -> Iterator[Measurement]:
        body = lidar.own_body(self._moving, 2 * self._body.reach)
        shift, turn = lidar.scan_motion(self._stream.items, self._times, body)
        ahead, upright = facing(self.mount)
        was_mirrored, turning = upright < 0, lag_of(turn, self._reference.turn)
        if not turning and (motors := fit_motors(turn, self._commands[0], self._commands[3])):
            turning = motors.delay, motors.gain  # a base that times out is unlike its commands
        is_mirrored = turning[1].value < 0 if turning else was_mirrored
        if is_mirrored:
            shift, turn = Track(shift.times, shift.steps.conj()), Track(turn.times, -turn.steps)
        self.motion = Motion(turn=turn)
        yield self._said("mirrored", turning and is_mirrored, "" if turning else TO_AND_FRO)
        assert self._reference.shift
        lag = turning[0].value if turning else 0.0
        if not (found := lidar.fit_mount(shift, turn, self._reference.shift, lag)):
            yield self._said("yaw", None, TO_AND_FRO)
            return
        yaw, x, y = found
        is_sure = bool(turning) and yaw.error < WORST_YAW
        if is_sure and (is_mirrored != was_mirrored or abs(wrap(ahead - self.mount.yaw)) > 1):
            self.mount = replace(self.mount, roll=math.pi * is_mirrored, pitch=0.0, yaw=wrap(ahead))
        # A sweep's smear and a wheel's slip are the same all through a drive.
        parts = {"yaw": Estimate(wrap(yaw.value), yaw.error + 0.005)}
        parts |= {key: Estimate(v, e + 0.01) for key, (v, e) in (("x", x), ("y", y)) if e < 0.1}
        note = "it faces backwards" if math.cos(yaw.value) < -0.9 else ""
        yield from self._mounted(parts, note if is_sure else f"not sure; {TO_AND_FRO}", is_sure)
        steps = shift.steps * cmath.rect(1, yaw.value) - 1j * turn.steps * complex(x.value, y.value)
        self.motion = Motion(Track(shift.times, steps), turn)
        yield self._masked(body, is_mirrored, is_sure)

    def _masked(self, body: Array, is_mirrored: bool, is_sure: bool) -> Measurement:
        if np.isnan(body).all():
            return self._said("sees_body", False)
        mask, angles = list(self._settings.mask), lidar.BINS + lidar.BIN / 2
        bearings = self.mount.yaw + (-angles if is_mirrored else angles)
        spots = complex(self.mount.x, self.mount.y) + np.nan_to_num(body) * np.exp(1j * bearings)
        is_new = body >= self._settings.mask_radius
        for start, end in zip(mask[::2], mask[1::2], strict=True):
            is_new &= (angles - start) % math.tau > (end - start) % math.tau
        found = self._said("sees_body", True, f"between the angles {lidar.mask_of(body > 0)}")
        if (self._body.clearance(spots)[body > 0] > 0.03).any():
            found.note += ", beyond the size in the file; correct that, and calibrate again"
        elif is_sure and self._known and (added := lidar.mask_of(is_new)):
            found.changes = {f"sensors.{self._name}.mask": mask + added}
        return found

    def _depth(self) -> Iterator[Measurement]:
        if floor := fit_floor(self._moving, rotation(self.mount.roll, self.mount.pitch, 0.0)[2]):
            has_lens = self._settings.type == "cloud" or self._stream.lens
            note = "" if has_lens else "no camera_info came, so this is not written"
            parts = dict(zip(("z", "roll", "pitch"), floor, strict=True))
            yield from self._mounted(parts, note, not note)
            yield from self._above_floor(*(each.value for each in floor))
        else:
            yield self._said("z", None, "drive over level floor, with a metre or two of it in view")
        depths = (
            np.abs(each[0]) if self._settings.type == "depth" else np.linalg.norm(each, axis=0)
            for each in self._stream.items
        )
        nearest = sorted(float(np.sort(each)[2]) for each in depths if len(each) > 2)[:5]
        if nearest:
            note = "the nearest that it gave; drive up to a wall, if it may see nearer"
            spread = nearest[-1] - nearest[0] + 0.01
            yield Measurement(f"{self._name}.least_range", nearest[0], spread, "m", note)

    def _above_floor(self, height: float, roll: float, pitch: float) -> Iterator[Measurement]:
        """What stands ahead shows the robot's motion, and what is within its outline is its own."""
        place, facing = complex(self.mount.x, self.mount.y), cmath.rect(1, self.mount.yaw)
        ahead, own = [], []
        for points in self._stream.items:
            x, y, z = rotation(roll, pitch, 0.0) @ points
            is_high = z + height > 0.04
            is_own = is_high & (self._body.clearance(place + (x + 1j * y) * facing) < 0)
            is_ahead = is_high & ~is_own & (np.abs(y) < 0.1 * x) & (z < 0.5)
            ahead.append(np.median(x[is_ahead]) if is_ahead.sum() > 5 else np.nan)
            own.append(is_own.sum() / max(len(x), 1))
        self.motion = by_ranges(self._times, np.array(ahead), self.mount.yaw, self._told_turn)
        share = float(np.median(own))
        yield self._said("sees_body", share > 0, f"in {share:.0%} of its points" * (share > 0))

    def _mounted(self, parts: dict[str, Estimate], note: str, is_sure: bool) -> list[Measurement]:
        """A mount that the measurement agrees with is left as it is."""
        found = []
        for key, (value, error) in parts.items():
            off = abs(wrap(value - getattr(self.mount, key)))
            if is_sure and error < min(off, max(GOOD_ENOUGH[key], off / 4)):
                self.mount = replace(self.mount, **{key: round(value, 3)})
            unit = "m" if key in "xyz" else "rad"
            found.append(Measurement(f"{self._name}.{key}", value, error, unit))
        found[0].note = note
        if not self._known:  # the robot may have one in a TF that was not recorded
            found[0].note = f"{note}; give it a rough mount, so that this is written".lstrip("; ")
        elif self.mount != self._known:
            # One that came from TF is written whole.
            given = asdict(self._settings.mount) if self._settings.mount else {}
            new = {
                key: value for key, value in asdict(self.mount).items() if value != given.get(key)
            }
            found[0].changes = {f"sensors.{self._name}.mount.{k}": round(new[k], 3) for k in new}
        return found

    def _said(self, what: str, value: bool | None, note: str = "") -> Measurement:
        return Measurement(f"{self._name}.{what}", value, note=note)
