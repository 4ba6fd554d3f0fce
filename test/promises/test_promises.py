"""The design's seven promises, over random streams of readings, commands and faults.

The streams go through the real judges, and each promise is checked by arithmetic of its own.
"""

import cmath
import math
import random
from collections import Counter
from threading import Event, current_thread, main_thread

import pytest
from support.bench import BUMPER, CLIFF, FRONT, view
from support.flat_world import OwnJudge, Post, Sonar, World
from support.stream import FLOOR_RANGE, RADIUS, Stream

from system1_agent.agent import Agent
from system1_agent.arbitration.arbiter import Arbiter
from system1_agent.recording.replay.opening import open_drive
from system1_agent.recording.replay.rerun import rerun
from system1_agent.recording.trace.parts import PartWriter
from system1_agent.recording.trace.writer import TraceWriter
from system1_agent.settings import Settings
from system1_agent.vocabulary import (
    Action,
    BumperReading,
    Command,
    Decider,
    Finding,
    Judgment,
    RangeReading,
    Sense,
    Skill,
    Velocity,
    Verdict,
)

SEEDS = range(12)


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
def test_5_no_verdict_leaves_the_envelope(mode):
    draw, checked = random.Random(0), Counter()

    def hostile(case):
        answer = draw.choice([*case.answers[:-1], *Skill, "creep", "creep", "full_speed"])
        checked["verdicts"] += 1
        return Verdict(case.id, str(answer), draw.choice([Decider.PLANNER, Decider.HABIT]))

    for seed in SEEDS:
        stream = Stream(seed, mode, planner=hostile)
        stream.has_odometry, before = True, checked["verdicts"]
        for step in stream:
            decision, imu = step.decision, stream.valid("imu")
            sectors = check_it_can_stop(stream, decision, ("front", "rear", "cliff", "camera"))
            is_held = bool(decision.latches or (imu and imu.label in ("tilt", "lifted")))
            assert decision.sent.is_zero or not is_held
            assert decision.sent.speed <= stream.robot["max_speed"] + 1e-9
            checked["sectors during a skill"] += sectors * bool(decision.manoeuvre)
            checked["skills that were limited"] += bool(decision.manoeuvre and decision.rule)
            checked["holds after a verdict"] += is_held and checked["verdicts"] > before
    assert min(checked.values()) >= 10, checked


@pytest.mark.parametrize("delay", [20, math.inf], ids=["late", "never"])
def test_6_the_reflexes_are_the_same_whenever_the_planner_answers(delay):
    def driven(seed, delay):
        stream, due, sent = Stream(seed), [], []
        for number, step in enumerate(stream):
            due += [(number + delay, case) for case in step.cases]
            asked = [case for at, case in due if at == number]
            stream.verdicts = [Verdict(c.id, c.answers[0], Decider.PLANNER) for c in asked]
            sent.append(step.decision.sent)
        return sent, len(due)

    runs = [(driven(seed, 0), driven(seed, delay)) for seed in SEEDS[:4]]
    assert all(prompt[0] == slow[0] for prompt, slow in runs)
    assert sum(cases for _, (_, cases) in runs) >= 4


def test_6_it_stops_at_once_while_the_planner_the_camera_and_the_disk_all_hang(
    tmp_path, monkeypatch
):
    hangs, recovers, write = Event(), Event(), PartWriter._write

    def hanging(*arguments):
        hangs.set()
        assert current_thread() is not main_thread() and recovers.wait()
        write(*arguments)

    monkeypatch.setattr(PartWriter, "_write", hanging)
    camera = OwnJudge(sense=Sense.VISION, stated={"required": False})
    world = World({"front": Sonar(x=0.15), "camera": camera}, [Post(0.4)])
    world.agent = Agent(world.settings, lambda case: None)
    writer, steps = traced(world.agent.arbiter, tmp_path)
    try:
        assert hangs.wait(300)
        assert any(step.cases for step in world.drive(5, 0.3).steps)
        camera.late = math.inf
        assert world.drive(2, turn=1.0).drive(1, 0.3).decision.sent.x > 0
        world.posts.append(Post(world.to_world(0.26)))
        since = len(steps)
        world.drive(0.2, 0.3)
        told = next(s for s in steps[since:] if any(j.label == "obstacle" for j in s.judgments))
        assert (told.decision.rule, told.decision.sent.x) == ("obstacle", 0)
        assert not any(step.verdicts for step in steps) and not writer.folder.exists()
    finally:
        recovers.set()
        writer.close()
    assert len(list(open_drive(writer.folder))) == len(steps)


def traced(arbiter, folder):
    """Makes the arbiter write a trace. Returns the writer, and a list that collects the steps."""
    writer, steps = TraceWriter(folder, arbiter), []

    def step_and_write(time, inputs, step=arbiter.step):
        inputs = list(inputs)
        steps.append(step(time, inputs))
        writer.write(time, inputs, steps[-1])
        return steps[-1]

    arbiter.step = step_and_write
    return writer, steps


@pytest.mark.parametrize("seed", SEEDS)
def test_7_every_decision_is_explained_and_replays_exactly(seed, tmp_path):
    def last_skill(case):
        return Verdict(case.id, case.answers[max(len(case.answers) - 2, 0)], Decider.PLANNER)

    stream = Stream(seed, ["guard", "auto", "assist"][seed % 3], overrides=True, planner=last_skill)
    writer, made = traced(stream.agent.arbiter, tmp_path)
    for step in stream:
        decision = step.decision
        assert decision.reason
        assert bool(decision.rule) == (decision.action in (Action.SLOW, Action.STOP))
        assert decision.rule or decision.allowed == decision.wanted
    writer.close()
    pairs = list(rerun(open_drive(writer.folder)))
    assert [recorded.step.decision for recorded, _ in pairs] == [step.decision for step in made]
    assert [again.step.decision for _, again in pairs] == [step.decision for step in made]
