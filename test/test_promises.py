"""The design's seven promises, over random streams of readings, commands and faults.

The streams go through the real judges, and each promise is checked by arithmetic of its own.
"""

import cmath
import math
import random

import pytest
from support.bench import BUMPER, CLIFF, FRONT, REAR, felt, view

from system1_agent.agent import Agent
from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.recording.drives import open_drive
from system1_agent.recording.rerun import rerun
from system1_agent.recording.trace import TraceWriter
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Action,
    Battery,
    BumperReading,
    Command,
    Decider,
    EmergencyStop,
    Finding,
    Judgment,
    Odometry,
    Override,
    Pose,
    RangeReading,
    Reset,
    Sense,
    Skill,
    Status,
    Velocity,
    Verdict,
)

SEEDS = range(12)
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

    def __iter__(self):
        sent = Velocity()
        for _ in range(400):
            self._advance(sent, self.random.uniform(0.01, 0.05))
            self.inputs = self._inputs(sent)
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
        rare += [[EmergencyStop(False), Reset(), Command(Velocity())]] * 6
        inputs += draw.choice(rare) if sometimes(0.02) else []
        inputs += [Override(True)] if self.overrides and sometimes(0.02) else []
        is_bad = sometimes(0.005)
        return [*inputs, Command(Velocity(draw.choice(NONSENSE[:3])) if is_bad else self.command)]


def stopping_distance(stream, speed):
    return speed * stream.robot["reaction_time"] + speed**2 / (2 * stream.robot["braking"])


def check_it_can_stop(stream, decision, senses):
    """For straight motion, against each sure sector that holds the heading. Returns their count."""
    speed, checked = decision.sent.x, 0
    if not speed or decision.sent.turn:
        return 0
    for name in senses:
        judgment = stream.valid(name)
        driven = stream.driven_since(judgment) if judgment else None
        for sector in judgment.sectors if driven is not None else ():
            way = math.cos(sector.bearing) * math.copysign(1, speed)
            if way < 0.9999 or sector.confidence < 0.8:
                continue
            ahead = abs(judgment.x) + sector.distance - math.copysign(1, speed) * driven
            if judgment.sense is Sense.FLOOR:
                room = ahead - RADIUS / 2 if sector.finding is Finding.FREE else 0
            elif name == "camera":
                # A ranger's distance to the same thing is preferred to the camera's.
                front = stream.valid("front")
                echoes = [other.distance for other in front.sectors] if front else []
                is_ranged = any(abs(echo - sector.distance) < 0.3 for echo in echoes)
                is_hazard = sector.finding is not Finding.FREE and not is_ranged
                room = ahead - RADIUS - stream.robot["margin"] if is_hazard else math.inf
            else:
                room = ahead - RADIUS - stream.robot["margin"]
            assert stopping_distance(stream, abs(speed)) <= room + 0.005, (name, decision)
            checked += 1
    return checked


@pytest.mark.parametrize("seed", SEEDS)
def test_1_it_is_never_faster_than_lets_it_stop(seed):
    stream = Stream(seed)
    stream.has_odometry = True
    senses = ("front", "rear", "cliff", "camera")
    assert sum(check_it_can_stop(stream, step.decision, senses) for step in stream)


@pytest.mark.parametrize("seed", SEEDS)
def test_2_standing_still_is_always_allowed(seed):
    stream = Stream(seed, overrides=True)
    for step in stream:
        if stream.command.is_zero:
            assert step.decision.sent.is_zero


@pytest.mark.parametrize("seed", SEEDS)
def test_2_a_hazard_never_forbids_gaining_clearance_from_it(seed):
    draw = random.Random(seed)
    corners = [0.2, 0.12, -0.2, 0.12, -0.2, -0.12, 0.2, -0.12] if seed % 2 else []
    robot = {"drive": "omnidirectional", "footprint": corners}
    settings = Settings.from_dict({"robot": robot, "sensors": {"any": {"type": "external"}}})

    def clearance(point):
        if not corners:
            return abs(point) - RADIUS
        return math.hypot(max(abs(point.real) - 0.2, 0), max(abs(point.imag) - 0.12, 0))

    checked = 0
    for _ in range(60):
        point = cmath.rect(draw.uniform(0.13, 0.35), draw.uniform(-math.pi, math.pi))
        way = cmath.rect(0.1, draw.uniform(-math.pi, math.pi))
        finding, sense = draw.choice(
            [(Finding.OBSTACLE, Sense.RANGE), (Finding.DROP, Sense.VISION)],
        )
        sector = view()["sectors"][0]._replace(
            finding=finding, bearing=cmath.phase(point), width=0.0, distance=abs(point)
        )
        arbiter = Arbiter(settings)
        # First held by it, as a robot that wants to leave usually is.
        toward = Command(Velocity(point.real, point.imag))
        arbiter.step(1.0, [Judgment("any", sense, 1.0, 0.4, sectors=(sector,)), toward])
        decision = arbiter.step(1.01, [Command(Velocity(way.real, way.imag))]).decision
        if 0 < clearance(point) < clearance(point - way * 0.01):
            assert decision.sent.speed > 0, (point, way, decision)
            checked += 1
    assert checked


@pytest.mark.parametrize("seed", SEEDS)
def test_3_a_failed_sensor_forbids_the_motion_that_it_guards(seed):
    stream, checked = Stream(seed), 0
    stream.silent_until["rear"] = stream.time + 2
    for step in stream:
        speed = step.decision.sent.x
        for name in stream.scene:
            if not stream.valid(name):
                guarded = {"rear": speed < 0, "imu": not step.decision.sent.is_zero}
                assert not guarded.get(name, speed > 0), (name, step.decision)
                checked += 1
    assert checked


@pytest.mark.parametrize("seed", SEEDS)
def test_3_frozen_means_unchanged_although_the_robot_moved(seed):
    draw = random.Random(seed)
    echo, speed = draw.uniform(0.8, 3.5), draw.uniform(0.1, 0.5)

    def driven(distance, command, seconds):
        sensors = {"front": FRONT, "cliff": CLIFF, "bumper": BUMPER}
        agent, total = Agent(Settings.from_dict({"sensors": sensors})), 0.0
        for tick in range(1, seconds * 20):
            time = tick / 20
            readings = [
                RangeReading("front", time, distance, 0.02, 4.0, 0.5),
                RangeReading("cliff", time, FLOOR_RANGE, 0.02, 4.0, 0.1),
                BumperReading("bumper", time, False),
            ]
            total += agent.step(time, [*readings, Command(Velocity(command))]).decision.sent.x / 20
        return total, agent.arbiter.evidence.faults

    distance, faults = driven(echo, speed, 5)
    assert distance < 0.4 and list(faults) == ["front"] and "frozen" in faults["front"]
    assert not driven(echo, 0.0, 3)[1]
    assert not driven(draw.choice([4.0, math.inf]), speed, 5)[1]


@pytest.mark.parametrize("keep_curvature", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_4_in_guard_no_part_of_the_output_exceeds_the_input(seed, keep_curvature):
    def creep(case):
        return Verdict(case.id, "creep" if "creep" in case.answers else "wait", Decider.PLANNER)

    stream = Stream(seed, overrides=True, planner=creep, keep_curvature=keep_curvature)
    for step in stream:
        sent, command = step.decision.sent, stream.command
        for out, given in ((sent.x, command.x), (sent.y, command.y), (sent.turn, command.turn)):
            assert min(given, 0) <= out <= max(given, 0)
        if keep_curvature:
            assert sent.x * command.turn == pytest.approx(sent.turn * command.x)


@pytest.mark.parametrize("mode", ["assist", "auto"])
@pytest.mark.parametrize("seed", SEEDS)
def test_5_no_verdict_leaves_the_envelope(seed, mode):
    draw = random.Random(seed)

    def hostile(case):
        answer = draw.choice([*case.answers[:-1], *Skill, "creep", "creep", "full_speed"])
        return Verdict(case.id, str(answer), draw.choice([Decider.PLANNER, Decider.HABIT]))

    stream = Stream(seed, mode, planner=hostile)
    for step in stream:
        decision, imu = step.decision, stream.valid("imu")
        check_it_can_stop(stream, decision, ("front", "rear", "cliff", "camera"))
        if decision.latches or (imu and imu.label in ("tilt", "lifted")):
            assert decision.sent.is_zero
        assert decision.sent.speed <= stream.robot["max_speed"] + 1e-9


@pytest.mark.parametrize("seed", SEEDS)
def test_6_the_reflexes_do_not_depend_on_system_2(seed):
    def prompt(case):
        return Verdict(case.id, case.answers[0], Decider.PLANNER)

    answered = [step.decision.sent for step in Stream(seed, planner=prompt)]
    assert answered == [step.decision.sent for step in Stream(seed)]


@pytest.mark.parametrize("seed", SEEDS)
def test_7_every_decision_is_explained_and_replays_exactly(seed, tmp_path):
    def last_skill(case):
        return Verdict(case.id, case.answers[max(len(case.answers) - 2, 0)], Decider.PLANNER)

    stream = Stream(seed, ["guard", "auto", "assist"][seed % 3], overrides=True, planner=last_skill)
    arbiter, made = stream.agent.arbiter, []
    writer = TraceWriter(tmp_path, arbiter)

    def traced(time, inputs, step=arbiter.step):
        inputs = list(inputs)
        made.append(step(time, inputs))
        writer.write(time, inputs, made[-1])
        return made[-1]

    arbiter.step = traced
    for step in stream:
        decision = step.decision
        assert decision.reason
        assert bool(decision.rule) == (decision.action in (Action.SLOW, Action.STOP))
        assert decision.rule or decision.allowed == decision.wanted
    writer.close()
    pairs = list(rerun(open_drive(writer.folder)))
    assert [recorded.step.decision for recorded, _ in pairs] == [step.decision for step in made]
    assert [again.step.decision for _, again in pairs] == [step.decision for step in made]
