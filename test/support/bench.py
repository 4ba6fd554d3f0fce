"""An arbiter on the bench: judgments are handed to it, and time passes in ticks."""

import math

from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Command,
    Finding,
    Judgment,
    Odometry,
    Pose,
    Sector,
    Sense,
    Velocity,
)

TICK = 0.05
FRONT = {"type": "range", "topic": "front", "mount": {"x": 0.15}}
REAR = {"type": "range", "topic": "rear", "mount": {"x": -0.15, "yaw": math.pi}}
CLIFF = {"type": "range", "topic": "cliff", "mount": {"x": 0.1, "z": 0.16, "pitch": 0.43}}
CAMERA = {"type": "camera", "topic": "eye", "mount": {"x": 0.15, "z": 0.12, "pitch": 0.25}}
DEPTH = {"type": "depth", "topic": "depth", "mount": {"x": 0.15, "z": 0.2}}
DETECTOR = {"type": "detections", "topic": "found", "mount": {"x": 0.15, "z": 0.2}}
IMU = {"type": "imu", "topic": "imu"}
BUMPER = {"type": "bumper", "topic": "bumper"}


def echo(distance=math.inf, confidence=1.0, bearing=0.0, most=4.0):
    finding = Finding.FREE if distance == math.inf else Finding.OBSTACLE
    return {
        "sense": Sense.RANGE,
        "x": 0.15 * math.cos(bearing),
        "y": 0.15 * math.sin(bearing),
        "label": finding.value,
        "reason": f"{distance:.2f} m",
        "sectors": (Sector(finding, bearing, 0.5, min(distance, most), confidence),),
    }


def floor(finding=Finding.FREE, ahead=0.45):
    return {"sense": Sense.FLOOR, "sectors": (Sector(finding, 0.0, 0.4, ahead, near=ahead),)}


def view(finding=Finding.FREE, distance=1.2, confidence=0.95, label=None):
    """Nine sectors, of which the middle three hold the finding."""
    sectors = [Sector(Finding.FREE, 0.15 * i, 0.15, 1.2, 0.95, 0.15) for i in range(-4, 5)]
    for i in (3, 4, 5):
        sectors[i] = sectors[i]._replace(finding=finding, distance=distance, confidence=confidence)
    label = label or ("free" if finding is Finding.FREE else "blocked")
    return {"sense": Sense.VISION, "x": 0.15, "label": label, "sectors": tuple(sectors)}


def measured(distance=2.0, confidence=1.0, bearings=(-0.3, -0.1, 0.1, 0.3)):
    """Floor, which ends for want of depth if the confidence is low."""
    sectors = (Sector(Finding.FREE, bearing, 0.2, distance, confidence) for bearing in bearings)
    return {"sense": Sense.DEPTH, "x": 0.15, "sectors": tuple(sectors)}


def detected(distance=None, speed_limit=0.0):
    sectors = () if distance is None else (Sector(Finding.OBSTACLE, 0.0, 0.5, distance),)
    fields = {"x": 0.15, "reason": "cat", "speed_limit": speed_limit}
    return {"sense": Sense.OBJECT, "sectors": sectors, **fields}


def felt(label="steady", confidence=1.0):
    return {"sense": Sense.MOTION, "label": label, "confidence": confidence}


def bumper(pressed=False):
    finding = Finding.OBSTACLE if pressed else Finding.FREE
    return {"sense": Sense.TOUCH, "sectors": (Sector(finding, 0.0, 2.0, 0.0),)}


_CLEAR = {
    "front": (FRONT, echo()),
    "rear": (REAR, echo(bearing=math.pi)),
    "cliff": (CLIFF, floor()),
    "camera": (CAMERA, view()),
    "depth": (DEPTH, measured()),
    "detector": (DETECTOR, detected()),
    "imu": (IMU, felt()),
    "bumper": (BUMPER, bumper()),
}


class Bench:
    """Each sensor keeps saying what `says` holds: fields, a function of the bench, or None.

    With `moves`, a perfect base follows the output and reports its odometry. Without, the wheels
    are off the ground: odometry says so, and the scene stays as it is told.
    """

    def __init__(self, *names, moves=False, odometry=True, sensors=None, **settings):
        names = names or ("front",)
        described = {name: {**_CLEAR[name][0], **(sensors or {}).get(name, {})} for name in names}
        if not moves:
            settings.setdefault("stuck", {"time": 600})
        self.settings = Settings.from_dict({"sensors": described, **settings})
        self.arbiter = Arbiter(self.settings)
        self.says = {name: _CLEAR[name][1] for name in names}
        self.command = Velocity()
        self.moves, self.odometry = moves, odometry
        self.time, self.pose = 100.0, Pose()
        self.steps = []

    @property
    def decision(self):
        return self.steps[-1].decision

    @property
    def cases(self):
        return [case for step in self.steps for case in step.cases]

    @property
    def reports(self):
        return [report for step in self.steps for report in step.reports]

    def events(self, name):
        return [event for step in self.steps for event in step.events if event.name == name]

    def give(self, *inputs):
        """Without any time passing."""
        self.steps.append(self.arbiter.step(self.time, inputs))
        return self.decision

    def judgment(self, name, **fields):
        return Judgment(name, **{"captured": self.time, "valid_for": 0.4, **fields})

    def run(self, seconds=TICK, *inputs, x=None, turn=0.0, y=0.0, **says):
        """`inputs` are given at every tick."""
        self.says.update(says)
        if x is not None:
            self.command = Velocity(x, y, turn)
        for _ in range(round(seconds / TICK)):
            moving = self.decision.sent if self.moves and self.steps else Velocity()
            self._move(moving)
            given = [Odometry(self.time, self.pose, moving)] if self.odometry else []
            for name, said in self.says.items():
                if fields := said(self) if callable(said) else said:
                    given.append(self.judgment(name, **fields))
            self.give(*given, *inputs, *([Command(self.command)] if self.command else []))
        return self.decision

    def _move(self, moving):
        at, self.time = self.pose, round(self.time + TICK, 6)
        cos, sin = math.cos(at.yaw), math.sin(at.yaw)
        self.pose = Pose(
            at.x + (moving.x * cos - moving.y * sin) * TICK,
            at.y + (moving.x * sin + moving.y * cos) * TICK,
            at.yaw + moving.turn * TICK,
        )


def wall_at(x):
    """What the front sonar says of a wall across the robot's line, while it faces it."""
    return lambda bench: echo(x - bench.pose.x - 0.15) if abs(bench.pose.yaw) < 0.7 else echo()


def low_object_at(x, finding=Finding.OBSTACLE, confidence=0.95):
    """What the camera says of it; nothing once it is under the picture's edge or aside."""

    def says(bench):
        distance = x - bench.pose.x - 0.15
        in_view = 0.15 <= distance <= 1.2 and abs(bench.pose.yaw) < 0.1 and abs(bench.pose.y) < 0.1
        return view(finding, distance, confidence) if in_view else view()

    return says
