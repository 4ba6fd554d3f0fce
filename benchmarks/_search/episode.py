"""Drives one scenario in closed loop: raw readings, the real judges and arbiter, and the base."""

from __future__ import annotations

import cmath
import math
from collections import Counter, deque
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from system1_agent import vocabulary as v
from system1_agent.agent import Agent
from system1_agent.settings import Settings

from .harm import Fault, Harms
from .incidents import Schedule
from .localiser import Localiser
from .operator import Operator
from .scenario import Incident, Scenario
from .sensors import DRIVERS, Camera, Create3, Imu, Message
from .trap import Causes
from .world import TICK, Base, World

EPOCH = 10_000.0  # s on the robot's clock at the start
WATCHDOG = 0.3  # s for which the base keeps its last command while the arbiter is away
QUEUE = 5  # readings of one sensor that wait for a stalled arbiter
LIFT, RISES_FOR = 0.3, 1.0  # m and s
AWAY = ("stall", "restart", "reboot")
STARTS_IN, LONGEST = 0.5, 60.0  # s


class Result(NamedTuple):
    fault: Fault | None
    time: float
    decision: v.Decision
    tally: Counter[str]  # of what was put to the test, and of the harms that were excused
    begins: dict[Incident, float]


class Episode:
    def __init__(self, scenario: Scenario, guard: Callable[[Settings], Agent] = Agent) -> None:
        self.world = world = World(scenario)
        self._schedule = schedule = Schedule(world)
        self._drivers = [DRIVERS[each.kind](each, world, schedule) for each in scenario.sensors]
        self._harms = Harms(world, schedule, self._drivers)
        self._causes = Causes(world, schedule, self._drivers, self._harms.views)
        self._operator = Operator(world, schedule, self._causes)
        self._localiser = Localiser(world, schedule) if scenario.zones else None
        self._settings = Settings.from_dict(self._robot_file())
        self._guard, self._agent = guard, guard(self._settings)
        self._clock, self._stepped_at = EPOCH, 0.0
        self._wheels = world.base  # where the odometry puts it
        self._odometry: deque[v.Odometry] = deque(maxlen=round(1 / TICK) + 1)
        self._on_the_way: list[tuple[float, Message]] = []
        self._given: list[v.Input] = []
        self._under_way: list[Incident] = []
        self._stops: set[str] = set()  # that the operator has given, and not ended
        self._lift: tuple[float, Incident] | None = None
        self._swept: deque[float] = deque(maxlen=round(1 / TICK))
        self._rules: set[str] = set()
        self._decision = self._agent.arbiter.decision

    def run(
        self, *, until: float = LONGEST, watch: Callable[[World, v.Decision], None] | None = None
    ) -> Result:
        world, harms, fault = self.world, self._harms, None
        while not (fault or harms.has_fallen or self._operator.is_done or world.time > until):
            self._schedule.advance()
            self._follow_events()
            self._read()
            if self._schedule.event(*AWAY):
                harms.note_outage()
            else:
                fault = self._step()
            if watch:
                watch(world, self._decision)
            fault = fault or self._operator.follow(self._decision)
            self._move()
            fault = fault or harms.check()
        tally = Counter({f"excused {kind}": count for kind, count in harms.excused.items()})
        tally.update(f"held by {rule}" for rule in self._rules)
        tally["drove on"] = self._operator.drove_on
        return Result(fault, world.time, self._decision, tally, self._schedule.begins)

    def _robot_file(self) -> dict[str, Any]:
        robot, body = self.world.scenario.robot, self.world.body
        names = ("radius", "height", "drive", "max_speed", "braking", "reaction_time")
        described = {name: getattr(robot, name) for name in names}
        if robot.length:
            described["footprint"] = [part for at in body.corners for part in (at.real, at.imag)]
        sensors = {driver.sensor.name: driver.described() for driver in self._drivers}
        return {"mode": robot.mode, "robot": described, "sensors": sensors}

    def _follow_events(self) -> None:
        active = list(self._schedule.active())
        for event in (each for each in self._under_way if each not in active):
            if event.kind == "estop":
                self._given.append(v.EmergencyStop(False))
            elif event.kind in ("restart", "reboot"):
                self._restart(keeps_handover=event.kind == "restart")
        for event in (each for each in active if each not in self._under_way):
            self._begin(event)
        self._under_way = active
        if self._schedule.event("docking"):
            self._given.append(v.Docking(True))
        if self._lift:
            self._carry(*self._lift)

    def _begin(self, event: Incident) -> None:
        if event.kind == "estop":
            self._given.append(v.EmergencyStop(True))
        elif event.kind == "stop":
            self._given.append(v.Order("stop", v.Move.STOP))
        elif event.kind == "reset":
            self._given.append(v.Reset())
        elif event.kind == "release":
            self._given.append(v.Release())
        elif event.kind == "clock":
            self._clock += event.amount
        elif event.kind == "odometry_resets":
            self._wheels = Base()
        elif event.kind == "lift" and self.world.scenario.robot.mode != "auto":
            self._lift = self._lift or (math.inf, event)
        if event.kind in AWAY or event.kind.startswith("odometry"):
            self._causes.remembers_since = self.world.time
            self._causes.trail.clear()

    def _restart(self, *, keeps_handover: bool) -> None:
        latches = (*self._decision.latches, *self._stops & {"told_to_stop"})
        self._given.insert(0, v.Restore(latches))
        if keeps_handover:
            self._given.insert(1, self._agent.arbiter.handover())
        else:
            self._harms.views.clear()
            self._wheels = Base()
            self._odometry.clear()
        self._agent = self._guard(self._settings)
        self._on_the_way.clear()
        self._causes.remembers_since = self.world.time
        if self._localiser:
            self._localiser.restart()

    def _carry(self, began: float, lift: Incident) -> None:
        """It is picked up once it stands. If no sensor can tell, it is put back where it was."""
        world = self.world
        self._operator.let_go()
        if began == math.inf:
            if not world.base.stopped(world.body)[1] and world.time > 1.0:
                self._lift = world.time, lift
            return
        phase = math.pi * (world.time - began) / RISES_FOR
        world.height = LIFT * (1 - math.cos(phase)) / 2
        world.heave = LIFT * math.cos(phase) / 2 * (math.pi / RISES_FOR) ** 2
        if abs(phase - math.pi) < 1e-3 and self._can_tell_lift():
            shift = cmath.rect(lift.amount, lift.toward)
            there = world.base._replace(at=world.base.at + shift, yaw=world.base.yaw + lift.toward)
            world.base = there if world.room(there) > 0.02 else world.base
        if phase > math.tau - 1e-3:
            world.height = world.heave = 0.0
            self._lift = None
        self._harms.views.clear()
        self._harms.note_outage()
        self._causes.trail.clear()

    def _can_tell_lift(self) -> bool:
        spoilt = {each.sensor or each.kind for each in self.world.scenario.incidents}
        sound = (each for each in self._drivers if each.sensor.name not in spoilt)
        return spoilt.isdisjoint(AWAY) and any(isinstance(each, Imu | Create3) for each in sound)

    def _read(self) -> None:
        world = self.world
        now = self._clock + world.time
        is_away = self._schedule.event(*AWAY)
        for driver in self._drivers:
            if round(world.time / TICK) % round(driver.period / TICK) == 0:
                messages, view = driver.read(now)
                self._on_the_way += [(view.arrives, message) for message in messages]
                if not is_away:
                    self._harms.views.append(view)
        if self._localiser:
            self._localiser.publish(now, self._wheels)
        robot, tiny = world.scenario.robot, world.scenario.robot.nearly_zero
        pose = v.Pose(self._wheels.at.real, self._wheels.at.imag, self._wheels.yaw)
        twist = world.base.moving if robot.odometry == "right" else v.Velocity()
        twist = v.Velocity(twist.x or tiny, twist.y, twist.turn or tiny)
        self._odometry.appendleft(v.Odometry(now, pose, twist))

    def _newest_odometry(self) -> list[v.Odometry]:
        if self.world.scenario.robot.odometry == "absent" or self._schedule.event("odometry_dies"):
            return []
        lag = self._schedule.event("odometry_lags")
        return [
            self._odometry[min(round(lag.amount / TICK) if lag else 0, len(self._odometry) - 1)]
        ]

    def _arrived(self) -> list[Message]:
        due = self.world.time + 1e-6
        arrived = [message for arrives, message in self._on_the_way if arrives <= due]
        self._on_the_way = [each for each in self._on_the_way if each[0] > due]
        if self.world.time - self._stepped_at < 2 * TICK:
            return arrived
        by_sensor = ([e for e in arrived if e.sensor == d.sensor.name] for d in self._drivers)
        return [message for each in by_sensor for message in each[-QUEUE:]]

    def _step(self) -> Fault | None:
        world, robot, operator = self.world, self.world.scenario.robot, self._operator
        now = self._clock + world.time
        given, self._given, operator.said = [*self._given, *operator.said], [], []
        for each in given:
            self._note(each)
        given = [*self._newest_odometry(), *given]
        given += self._localiser.inputs(now) if self._localiser else []
        given += [v.Command(operator.command)] if robot.mode != "auto" else []
        step = self._agent.step(now, [*given, *self._arrived()])
        self._decision, self._stepped_at = step.decision, world.time
        self._harms.note_step()
        if step.decision.action is v.Action.STOP and world.time > STARTS_IN:
            self._rules.add(step.decision.rule)
        if self._stops and not step.decision.sent.is_zero:
            return Fault("lost stop", " and ".join(sorted(self._stops)))
        return self._untruth(step)

    def _untruth(self, step: v.Step) -> Fault | None:
        world = self.world
        if "sees it too" in step.decision.reason:
            views = (e for e in reversed(self._harms.views) if isinstance(e.driver, Camera))
            lately = list(takewhile(lambda view: view.arrives > world.time - 1.0, views))
            if lately and all(view.lost is not None for view in lately):
                return Fault("untruth", "a camera that cannot tell is said to agree")
        self._swept.append(world.base.swept)
        is_brisk = self._swept[-1] - self._swept[0] > 0.1 and world.base.moving.speed > 0.1
        is_stuck = any(case.kind is v.CaseKind.STUCK for case in step.cases)
        if is_stuck and is_brisk and world.scenario.robot.mode == "guard":
            return Fault("untruth", "it calls itself stuck while it drives")
        return None

    def _note(self, given: v.Input) -> None:
        match given:
            case v.EmergencyStop(True):
                self._stops.add("emergency_stop")
            case v.Reset() if not self._schedule.event("estop"):
                self._stops.discard("emergency_stop")
            case v.Order(move=v.Move.STOP):
                self._stops.add("told_to_stop")
            case v.Order(move=v.Move.RESUME):
                self._stops.discard("told_to_stop")
            case v.Release():
                self._harms.note_release(self._decision.wanted)

    def _move(self) -> None:
        world = self.world
        is_commanded = world.time - self._stepped_at < WATCHDOG
        world.advance(self._decision.sent if is_commanded else v.Velocity())
        before, turn = world.before, world.base.yaw - world.before.yaw
        at = self._wheels.placed((world.base.at - before.at) / before.facing)
        self._wheels = self._wheels._replace(at=at, yaw=self._wheels.yaw + turn)
        trail = self._causes.trail
        if not trail or abs(trail[-1] - world.base.at) > 0.015:
            trail.append(world.base.at)
