"""What the robot wants to do: follow its driver, steer round things, wander, or run a skill."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...settings import Settings
from ...settings.robot import DriveType, RobotSettings
from ...vocabulary import Action, Decision, Mode, Move, Order, Report, Skill, Velocity
from ..safety.interlocks import Interlocks
from ..world.evidence import Evidence
from .skills import Ending, Leg, Manoeuvre, StraightLeg, TurnLeg, legs_of
from .steering import Steering, freer_side

PAUSE_BEFORE_TURNING = 0.4
# A sonar that has just turned from a wall takes a near false echo for it, and holds on to that.
PAUSE_AFTER_FIRST_TURN = 1.5
SAME_CORNER = 0.25  # m within which wandering keeps turning the same way
HANDOVER = 1.0  # s for which an ordered move waits for the last driver's commands to die away
MAX_DISTANCE, MAX_ANGLE = 20.0, 2 * math.tau
BACKED_ENOUGH = (
    "ended, since it backs at most 0.9 m, over ground that it has just crossed; turn round to go on"
)


@dataclass
class MotionSource:
    wandering: bool
    resumes_wandering: bool = False  # a stop or a latch has interrupted it
    manoeuvre: Manoeuvre | None = None
    reports: list[Report] = field(default_factory=list)
    doing: str = ""  # the name of the arbiter's own motion, if the last wanted velocity was one
    _order: Order | None = None
    _ordered_at: float = 0.0
    _steering: Steering = field(default_factory=Steering)
    _stopped_since: float = math.inf
    _last_turn: tuple[Skill, float] = (Skill.TURN_LEFT, -math.inf)  # and the distance by then
    _turns_in_corner: int = 0

    def wanted(
        self, command: Velocity, evidence: Evidence, interlocks: Interlocks, last: Decision
    ) -> Velocity:
        mode, self.doing = evidence.settings.mode, ""
        if interlocks.latches or interlocks.battery.is_critical or interlocks.overridden:
            self.pause()
            self.resumes_wandering &= not (interlocks.battery.is_critical or interlocks.overridden)
            cause = "an override" if interlocks.overridden else "the battery"
            self.interrupt(f"was ended by {'a latch' if interlocks.latches else cause}", evidence)
            return command
        assists = mode is Mode.ASSIST and not self.follows_order
        # Outside auto mode an ordered move is one more driver, and gives way to any other.
        is_taken_over = self.follows_order and mode is not Mode.AUTO and not command.is_zero
        is_new = evidence.tracker.now - self._ordered_at < HANDOVER
        if is_taken_over and is_new and self.manoeuvre and not self.manoeuvre.has_begun:
            return command
        if is_taken_over or (assists and command.x <= 0):
            self.interrupt("was ended by the driver", evidence)
        if self.manoeuvre:
            own = self._run(self.manoeuvre, evidence, last)
            if self.manoeuvre and self.may_move(mode):
                self.doing = self.manoeuvre.name
                if assists and own.speed > command.speed:
                    return own.scaled(command.speed / own.speed)
                return own
        if mode is Mode.ASSIST and not interlocks.stop.reason:
            steered = self._steering.steer(command, evidence)
            self.doing = "steer" if self._steering.side else ""
            return steered
        return self._wander(evidence, last) if self.wandering else command

    def begin(self, name: str, skills: Sequence[Skill], evidence: Evidence) -> Manoeuvre:
        legs = [leg for skill in skills for leg in legs_of(skill, evidence.envelope)]
        return self._begin(name, legs, evidence)

    def interrupt(
        self, outcome: str, evidence: Evidence, ending: Ending = Ending.INTERRUPTED
    ) -> None:
        self._steering = Steering()
        if self.manoeuvre:
            self.manoeuvre.end(ending, outcome)
            self._finish(self.manoeuvre, evidence)

    def may_move(self, mode: Mode) -> bool:
        """By itself. In `auto` mode with nothing to do, it only guards its driver."""
        return mode is Mode.ASSIST or self.wandering or self.follows_order

    @property
    def follows_order(self) -> bool:
        return self._order is not None

    def pause(self) -> None:
        self.resumes_wandering |= self.wandering
        self.wandering = False

    def take(self, order: Order, evidence: Evidence) -> None:
        """For an order that is obeyed."""
        if order.move is Move.RESUME and self.follows_order:
            self.reports.append(Report(order.id, done=True, reason="changed nothing"))
            return
        self.interrupt("was replaced by another order", evidence)
        self.pause()
        if order.move is not Move.STOP:
            goes_on = order.move is Move.RESUME and self.resumes_wandering
            wanders = order.move is Move.WANDER or goes_on
            self.wandering = wanders and evidence.settings.mode is Mode.AUTO
            self.resumes_wandering = False
        if order.move in (Move.STOP, Move.RESUME, Move.FOLLOW, Move.WANDER):
            self.reports.append(Report(order.id, done=True, reason="was obeyed"))
            return
        self._begin(order.move.value, _legs_for(order, evidence), evidence)
        self._order, self._ordered_at = order, evidence.tracker.now

    def pace(self, order: Order, told_speed: float, robot: RobotSettings) -> float:
        """The top speed after an order to halve or double it."""
        usual = robot.wander_speed if self.may_move(Mode.AUTO) else robot.max_speed
        speed = min(told_speed, usual)
        speed = max(speed / 2, robot.creep_speed) if order.move is Move.SLOW_DOWN else speed * 2
        is_limit = speed < usual or order.move is Move.SLOW_DOWN
        told = f"up to {speed:.2g} m/s" if is_limit else "its usual speed"
        self.reports.append(Report(order.id, done=True, reason=f"it now drives at {told}"))
        return speed if is_limit else math.inf

    def _begin(self, name: str, legs: list[Leg], evidence: Evidence) -> Manoeuvre:
        self.interrupt(f"was replaced by {name}", evidence)
        self.manoeuvre = Manoeuvre.begin(name, legs, evidence.tracker.pose)
        return self.manoeuvre

    def _run(self, manoeuvre: Manoeuvre, evidence: Evidence, last: Decision) -> Velocity:
        tracker = evidence.tracker
        may_reverse = any(
            isinstance(leg, StraightLeg) and leg.distance < 0 for leg in manoeuvre.legs
        )
        crossed = evidence.crossed_behind() if may_reverse else 0.0
        is_stopped = last.action is Action.STOP and self.may_move(evidence.settings.mode)
        stopped_by = last.reason if is_stopped else ""
        own = manoeuvre.wanted(tracker.now, tracker.pose, evidence.envelope, crossed, stopped_by)
        if manoeuvre.outcome:
            self._finish(manoeuvre, evidence)
        return own

    def _finish(self, manoeuvre: Manoeuvre, evidence: Evidence) -> None:
        order, pose = self._order, evidence.tracker.pose
        self.manoeuvre, self._order, self._stopped_since = None, None, math.inf
        if order is None:
            return
        done, outcome = manoeuvre.ending is Ending.COMPLETED, manoeuvre.outcome
        amount = abs(pose.position - manoeuvre.start.position)
        if order.move is Move.TURN:
            amount = pose.yaw - manoeuvre.start.yaw
        elif order.move is Move.BACK_UP and done and amount < order.amount - 0.08:
            done, outcome = False, BACKED_ENOUGH
        estimated = not evidence.tracker.measured
        self.reports.append(Report(order.id, done, amount, estimated, outcome))

    def _wander(self, evidence: Evidence, last: Decision) -> Velocity:
        """Straight on. What was measured needs no deliberation: it turns away by itself."""
        now, travelled = evidence.tracker.now, evidence.tracker.pose.travelled
        self.doing = "wander"
        is_blocked = last.action is Action.STOP and last.rule in ("obstacle", "drop")
        self._stopped_since = min(self._stopped_since, now) if is_blocked else math.inf
        turn, turned_at = self._last_turn
        turns = self._turns_in_corner if 0 <= travelled - turned_at < SAME_CORNER else 0
        pause = PAUSE_AFTER_FIRST_TURN if turns == 1 else PAUSE_BEFORE_TURNING
        if now - self._stopped_since >= pause:
            if not turns:
                turn = Skill.TURN_LEFT if freer_side(evidence) > 0 else Skill.TURN_RIGHT
            self._last_turn, self._turns_in_corner = (turn, travelled), turns + 1
            self.begin(turn.value, [turn], evidence)
        robot = evidence.settings.robot
        return Velocity(min(max(robot.wander_speed, robot.min_speed), robot.max_speed))


def refusal_of(order: Order, settings: Settings, interlocks: Interlocks) -> str:
    """Why it cannot be carried out; empty if it can."""
    mode, goes_on = settings.mode, order.move in (Move.RESUME, Move.FOLLOW)
    if order.move is Move.STOP or (goes_on and mode is not Mode.AUTO):
        return ""
    if order.move is Move.WANDER and mode is not Mode.AUTO:
        return f'the robot does not wander in {mode} mode; say "auto mode" first'
    if mode is Mode.OBSERVE:
        return 'nothing guards the robot in observe mode; say "guard mode" first'
    if settings.robot.drive is DriveType.CAR_LIKE and order.move not in (
        Move.FORWARD,
        Move.BACK_UP,
    ):
        return "a car-like robot cannot turn on the spot"
    if interlocks.latches:
        return ", ".join(interlocks.latches.values()) + '; end its cause, and say "reset"'
    if interlocks.battery.is_critical or interlocks.overridden:
        return "the override is on" if interlocks.overridden else "the battery is nearly flat"
    least, most = (-MAX_ANGLE, MAX_ANGLE) if order.move is Move.TURN else (0.0, MAX_DISTANCE)
    if not least <= order.amount <= most:
        return f"its amount must be between {least:.1f} and {most:.1f}"
    return ""


def _legs_for(order: Order, evidence: Evidence) -> list[Leg]:
    robot = evidence.settings.robot

    def paced(usual: float) -> float:
        speed = min(usual, robot.max_speed)
        return max(speed / 2, min(speed, robot.creep_speed)) if order.slowly else usual

    match order.move:
        case Move.FORWARD:
            return [StraightLeg(order.amount, paced(robot.wander_speed))]
        case Move.BACK_UP:
            return [StraightLeg(-order.amount, paced(robot.slow_speed))]
        case Move.TURN:
            return [TurnLeg(order.amount, 0.5 if order.slowly else 1.0)]
    return legs_of(Skill(order.move.value), evidence.envelope)
