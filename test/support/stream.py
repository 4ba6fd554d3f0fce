"""A random drive for property tests: readings, commands and faults, through the real judges."""

import cmath
import math
import random

from support.bench import BUMPER, CLIFF, FRONT, REAR, felt, view

from system1_agent.agent import Agent
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Battery,
    BumperReading,
    Command,
    EmergencyStop,
    Finding,
    Judgment,
    Odometry,
    Override,
    Pose,
    RangeReading,
    Reset,
    Status,
    Velocity,
)

RADIUS, FLOOR_RANGE = 0.15, 0.16 / math.sin(0.43)
NONSENSE = (math.nan, math.inf, -math.inf, 0.0, -1.0, 1e30)


class Stream:
    """A drive on which anything may happen. Iterating gives each step, with `self` up to date."""

    def __init__(self, seed, mode="guard", *, overrides=False, planner=None, **robot):
        self.random = draw = random.Random(seed)
        self.robot = {
            "braking": draw.uniform(0.3, 2),
            "reaction_time": draw.uniform(0, 0.3),
            "margin": draw.uniform(0.05, 0.2),
            "max_speed": draw.uniform(0.3, 1.2),
            "min_speed": draw.choice([0, 0, 0.08]),
            **robot,
        }
        judged_elsewhere = {"type": "external"}
        sensors = {"front": FRONT, "rear": REAR, "cliff": CLIFF, "bumper": BUMPER}
        sensors |= {"camera": judged_elsewhere, "imu": judged_elsewhere}
        self.settings = Settings.from_dict({"mode": mode, "robot": self.robot, "sensors": sensors})
        self.agent = Agent(self.settings, planner or (lambda case: None))
        self.overrides, self.has_odometry = overrides, draw.random() < 0.7
        self.time, self.pose, self.command = 50.0, Pose(), Velocity()
        self.scene = {"front": 3.0, "rear": 3.0, "cliff": FLOOR_RANGE, "bumper": False}
        self.scene |= {"camera": view(), "imu": felt()}
        self.silent_until = dict.fromkeys(self.scene, 0.0)
        self.judgments, self.poses = {}, {}
        self.verdicts = []  # for the next step

    def __iter__(self):
        sent = Velocity()
        for _ in range(400):
            self._advance(sent, self.random.uniform(0.01, 0.05))
            self.inputs = [*self.verdicts, *self._inputs(sent)]
            step = self.agent.step(self.time, self.inputs)
            self.judgments.update({judgment.sensor: judgment for judgment in step.judgments})
            sent = step.decision.sent
            yield step

    def valid(self, sensor):
        judgment = self.judgments.get(sensor)
        is_valid = judgment and self.time <= judgment.captured + judgment.valid_for
        return judgment if is_valid and judgment.status is not Status.BROKEN else None

    def driven_since(self, judgment):
        """Along the robot's heading, or None if it has turned or the way is not known."""
        then = self.poses[judgment.captured]
        if abs(self.pose.yaw - then.yaw) > 1e-6 or not self.has_odometry:
            return None
        shift = complex(self.pose.x - then.x, self.pose.y - then.y)
        return (shift * cmath.rect(1, -then.yaw)).real

    def _advance(self, sent, duration):
        at, self.time = self.pose, self.time + duration
        heading = at.yaw + sent.turn * duration / 2
        shift = cmath.rect(sent.x * duration, heading)
        self.pose = Pose(at.x + shift.real, at.y + shift.imag, at.yaw + sent.turn * duration)
        self.poses[self.time] = self.pose
        self.scene["front"] = max(self.scene["front"] - sent.x * duration, 0.03)
        self.scene["rear"] = max(self.scene["rear"] + sent.x * duration, 0.03)

    def _inputs(self, sent):
        draw, scene, inputs = self.random, self.scene, []

        def sometimes(chance):
            return draw.random() < chance

        if sometimes(0.04):
            turn = draw.choice([0, 0, 0, draw.uniform(-3, 3)])
            self.command = Velocity(draw.choice([0, *[draw.uniform(-0.6, 1.5)] * 5]), 0.0, turn)
        for name in ("front", "rear"):
            if sometimes(0.02):
                scene[name] = draw.choice([draw.uniform(0.05, 1.0), 3.0, math.inf])
        if sometimes(0.02):
            scene["cliff"] = draw.choice([FLOOR_RANGE] * 5 + [1.0])
            scene["bumper"] = sometimes(0.05)
            scene["imu"] = felt(draw.choice(["steady"] * 12 + ["tilt", "impact", "jolt", "lifted"]))
            finding = draw.choice([Finding.OBSTACLE, Finding.OBSTACLE, Finding.DROP])
            hazard = view(finding, draw.uniform(0.1, 0.5), draw.choice([0.3, 0.6, 0.9, 0.9]))
            scene["camera"] = draw.choice([view(), hazard, hazard])
        if sometimes(0.005):
            self.silent_until[draw.choice(list(scene))] = self.time + draw.uniform(0.2, 1.5)
        if self.has_odometry:
            inputs.append(Odometry(self.time, self.pose, sent))
        for name, value in scene.items():
            if self.time < self.silent_until[name] or sometimes(0.3):
                continue
            if name == "bumper":
                inputs.append(BumperReading(name, self.time, value))
            elif isinstance(value, dict):
                inputs.append(Judgment(name, captured=self.time, valid_for=0.4, **value))
            else:
                value = draw.choice(NONSENSE) if sometimes(0.005) else value + draw.gauss(0, 0.002)
                inputs.append(RangeReading(name, self.time, value, 0.02, 4.0, 0.5))
        rare = [[EmergencyStop(True)], [Battery(draw.uniform(0.16, 1))]]
        carried = Judgment("imu", captured=self.time, valid_for=0.4, **felt("lifted"))
        rare += [[EmergencyStop(False), Reset(), carried, Command(Velocity())]] * 6
        inputs += draw.choice(rare) if sometimes(0.02) else []
        inputs += [Override(True)] if self.overrides and sometimes(0.02) else []
        is_bad = sometimes(0.005)
        return [*inputs, Command(Velocity(draw.choice(NONSENSE[:3])) if is_bad else self.command)]
