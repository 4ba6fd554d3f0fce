"""The conditions of the rules about failed sensors, and about what an IMU feels."""

from __future__ import annotations

from collections.abc import Iterator

from ...vocabulary import Hold, Motion, Sense, Status
from ..world.sensor_state import SensorState
from .situation import Limit, Situation


def failed_sensor(s: Situation) -> Iterator[Limit]:
    for sensor in failed_guards(s):
        scale = 0.0 if sensor.settings.required else s.capped_at(s.settings.robot.slow_speed)
        reason = f"{sensor.title}: {s.evidence.faults[sensor.name]}"
        yield Limit(
            scale, reason, sensor.name, hold=Hold.USUAL if sensor.has_worked else Hold.NOT_UP
        )


def cannot_tell(s: Situation) -> Iterator[Limit]:
    is_round = s.evidence.envelope.footprint.is_round
    for sensor, judgment in s.evidence.valid(Sense.RANGE, Sense.DEPTH, Sense.VISION, Sense.FLOOR):
        if judgment.status is Status.CANNOT_TELL and sensor.guards(s.wanted, is_round):
            reason = f"{sensor.title} cannot tell: {judgment.reason}"
            yield Limit(s.capped_at(s.settings.robot.slow_speed), reason, sensor.name, 0.0)


def tilt(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.TILT)


def lifted(s: Situation) -> Iterator[Limit]:
    return _felt(s, Motion.LIFTED, Motion.FREE_FALL)


def failed_guards(s: Situation) -> Iterator[SensorState]:
    is_round = s.evidence.envelope.footprint.is_round
    sensors = (s.evidence.sensors[name] for name in s.evidence.faults)
    return (sensor for sensor in sensors if sensor.counts and sensor.guards(s.wanted, is_round))


def _felt(s: Situation, *labels: Motion) -> Iterator[Limit]:
    for sensor, judgment in s.evidence.valid(Sense.MOTION, Sense.TOUCH):
        if judgment.label in labels:
            reason = f"{sensor.title}: {judgment.reason or judgment.label}"
            yield Limit(0.0, reason, sensor.name, judgment.confidence)
