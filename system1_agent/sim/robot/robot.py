"""Commands in, readings out, and the truth beside them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ...perception.sensor_type import type_of
from ...settings import Settings
from ...vocabulary import Odometry, Pose, Reading, Velocity
from ...vocabulary.rotations import angles_of, matrix_of
from ..gazebo import STEP, Gazebo, gz, stamp_of
from ..scene import Scene
from . import body
from .drive import Drivetrain
from .fitting import check_buildable
from .hardware import Hardware
from .sensors import RenderedSensor, SimulatedImu
from .unrendered import Surroundings, UnrenderedSensor

TICK = 0.02
SETTLING = 0.2
FALLEN_DEPTH, FALLEN_TILT = 0.02, 0.5


@dataclass(frozen=True)
class Truth:
    """What Gazebo knows. It scores an episode and steers its driver, and never enters the agent."""

    time: float
    pose: Pose
    speed: float = 0.0
    turn_rate: float = 0.0
    touching: frozenset[str] = frozenset()  # things by name, `floor` or `outer_wall`
    has_fallen: bool = False
    roll: float = 0.0


class SimulatedRobot:
    def __init__(
        self, gazebo: Gazebo, settings: Settings, hardware: Hardware, start: Pose, seed: int
    ) -> None:
        check_buildable(settings)
        self._gazebo = gazebo
        self._hardware = hardware
        seeds = np.random.SeedSequence(seed).spawn(len(settings.sensors) + 1)
        motors, *others = (np.random.default_rng(each) for each in seeds)
        self._drive = Drivetrain(settings.robot, hardware, motors)
        made = [
            resolve_name(type_of(sensor).simulated)(name, sensor, hardware, random)
            for (name, sensor), random in zip(settings.sensors.items(), others, strict=True)
            if type_of(sensor).simulated
        ]
        self._sensors = [each for each in made if isinstance(each, RenderedSensor)]
        self._unrendered = [each for each in made if isinstance(each, UnrenderedSensor)]
        self._radius = settings.robot.radius
        self.scene: Scene | None = None  # as it is now, if it is a scenario's
        self._under_way: list[tuple[float, Reading]] = []
        self._contacts: list[Any] = []
        parts = [each.sdf() for each in self._sensors]
        parts += [body.looks(settings.robot)] if gazebo.has_window else []
        self._spawn(body.robot_sdf(settings.robot, start, parts))
        self._born = gazebo.time
        self.truth = Truth(0.0, start)

    @property
    def time(self) -> float:
        return self.truth.time

    def command(self, velocity: Velocity) -> None:
        self._drive.command(self.time, velocity)

    def push(self, force: Sequence[float] = (0, 0, 0), torque: Sequence[float] = (0, 0, 0)) -> None:
        """N and Nm in the world's frame, at the floor under its centre, for the next TICK."""
        self._gazebo.apply_wrench(f"{body.NAME}::body", force, torque)

    def advance(self) -> list[Reading | Odometry]:
        """Lets one TICK pass, and returns what the drivers deliver at its end."""
        odometry = self._drive.advance(self.time, TICK)
        left, right = self._drive.wheel_speeds / body.WHEEL_RADIUS
        messages = self._gazebo.step(
            TICK, {(body.NAME, "left"): float(left), (body.NAME, "right"): float(right)}
        )
        contacts = self._contacts_of_tick(messages[body.CONTACTS])
        self.truth = self._truth(messages, contacts)
        touches = self._bearings(contacts)
        around = Surroundings(self.time, self.truth.pose, self._radius, touches, self.scene)
        for unrendered in self._unrendered:
            if felt := unrendered.read(around):
                self._under_way.append((round(self.time + unrendered.spec.delay, 3), felt))
        for sensor in self._sensors:
            for message in messages[sensor.topic]:
                captured = self._clock(stamp_of(message))
                stamp = captured + sensor.spec.clock_error if self._hardware.stamps else 0.0
                reading = sensor.read(message, stamp, self.truth.speed)
                self._under_way.append((round(captured + sensor.spec.delay, 3), reading))
        arrived = [reading for due, reading in self._under_way if due <= self.time]
        self._under_way = [each for each in self._under_way if each[0] > self.time]
        return [odometry, *arrived] if self._hardware.odometry else [*arrived]

    def remove(self) -> None:
        # Gazebo forgets an IMU only if it is listened to as it goes. Otherwise it publishes on.
        imus = {sensor.topic for sensor in self._sensors if isinstance(sensor, SimulatedImu)}
        for topic in {body.TRUTH, body.CONTACTS, *(each.topic for each in self._sensors)} - imus:
            self._gazebo.unsubscribe(topic)
        self._gazebo.remove(body.NAME)
        self._gazebo.step()
        for topic in imus:
            self._gazebo.unsubscribe(topic)

    def _spawn(self, sdf: str) -> None:
        gazebo = self._gazebo
        gazebo.spawn(sdf)
        gazebo.subscribe(body.TRUTH, gz("msgs.odometry_pb2").Odometry, STEP)
        gazebo.subscribe(body.CONTACTS, gz("msgs.contacts_pb2").Contacts)
        for sensor in self._sensors:
            gazebo.subscribe(sensor.topic, sensor.message, sensor.spec.period)
        gazebo.wait_for([body.TRUTH, *(sensor.topic for sensor in self._sensors)])
        gazebo.show()
        # Starting when all sensors fire together makes a seed repeat, whatever ran before it.
        cycle = math.lcm(*(round(sensor.spec.period * 1000) for sensor in self._sensors)) / 1000
        gazebo.step(math.ceil((gazebo.time + SETTLING) / cycle) * cycle - gazebo.time)

    def _clock(self, gazebo_time: float) -> float:
        return round(gazebo_time - self._born, 3)

    def _truth(self, messages: dict[str, list[Any]], contacts: list[Any]) -> Truth:
        place, turn = (newest := messages[body.TRUTH][-1].pose).position, newest.orientation
        roll, pitch, yaw = angles_of(matrix_of(turn.w, turn.x, turn.y, turn.z))
        before = self.truth.pose
        return Truth(
            self._clock(self._gazebo.time),
            Pose(place.x, place.y, yaw),
            math.hypot(place.x - before.x, place.y - before.y) / TICK,
            math.remainder(yaw - before.yaw, math.tau) / TICK,
            _touching(contacts),
            place.z < -FALLEN_DEPTH or max(abs(roll), abs(pitch)) > FALLEN_TILT,
            roll,
        )

    def _contacts_of_tick(self, arrived: list[Any]) -> list[Any]:
        # The very last step's contacts may or may not be here yet, so they always count next time.
        contacts, cut = self._contacts + arrived, self._gazebo.time - STEP / 2
        self._contacts = [message for message in contacts if stamp_of(message) > cut]
        return [each for message in contacts if stamp_of(message) < cut for each in message.contact]

    def _bearings(self, contacts: list[Any]) -> list[float]:
        pose = self.truth.pose
        points = (point for contact in contacts for point in contact.position)
        return [math.atan2(at.y - pose.y, at.x - pose.x) - pose.yaw for at in points]


def _touching(contacts: list[Any]) -> frozenset[str]:
    return frozenset(
        collision.name.partition("::")[0].removeprefix("thing_")
        for contact in contacts
        for collision in (contact.collision1, contact.collision2)
        if not collision.name.startswith(f"{body.NAME}::")
    )
