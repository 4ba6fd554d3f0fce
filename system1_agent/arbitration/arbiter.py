"""Weighs the evidence against what is wanted. The same inputs at the same times decide the same."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..settings import Settings
from ..settings.robot import DriveType
from ..settings.rules import Consequence
from ..vocabulary import (
    Action,
    Battery,
    CaseKind,
    Change,
    Command,
    Decider,
    Decision,
    Docking,
    EmergencyStop,
    Event,
    HabitAnswer,
    Handover,
    Input,
    InputError,
    Judgment,
    KeepOut,
    Mode,
    Move,
    Odometry,
    Order,
    Override,
    Release,
    Report,
    Reset,
    Restore,
    Skill,
    Startup,
    Step,
    Velocity,
    Verdict,
    WiringFault,
    WithoutZones,
)
from .cases.case_tracker import CaseTracker
from .cases.causes import find_cause
from .cases.stuck_detector import StuckDetector
from .motion.motion_source import MotionSource, refusal_of
from .motion.skills import Ending
from .safety.braking_check import BrakingCheck
from .safety.decision import decision_of
from .safety.driver import Driver
from .safety.impacts import ImpactDetector
from .safety.interlocks import Interlocks
from .safety.near_misses import NearMisses
from .safety.rules import Effect, Ruling, rulings
from .safety.situation import Situation
from .safety.speed_limiter import LimitedVelocity, SpeedLimiter
from .safety.user_rules import UserRules
from .world.evidence import Evidence
from .world.handover import hand_over, take_over

ZERO_TIME = 1.0  # s of zeros after the last command, before falling silent
REWIND = 0.05  # s by which the clock must go back to count as rewound
Brake = Callable[[Velocity], None]


class Arbiter:
    """The annotated attributes, here and in its parts, are the state that a checkpoint holds."""

    evidence: Evidence
    interlocks: Interlocks
    decision: Decision
    _braking: BrakingCheck
    _user_rules: UserRules
    _limiter: SpeedLimiter
    _impacts: ImpactDetector
    _near_misses: NearMisses
    _motion: MotionSource
    _cases: CaseTracker
    _stuck: StuckDetector
    _driver: Driver
    _last_wanted: Velocity  # the last that was not zero
    _active_at: float
    _started: bool = False
    _now: float = 0.0
    _events: list[Event]
    _calls: list[str]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._events, self._calls, self._braking = [], [], BrakingCheck()
        self.interlocks = Interlocks(self._tell)
        self._user_rules = UserRules(settings, 0.0)
        self._cases = CaseTracker(self._tell)
        self._motion = MotionSource(wandering=settings.mode is Mode.AUTO)
        self.evidence = Evidence(settings, 0.0)
        self._start_afresh()

    def step(self, now: float, inputs: Iterable[Input] = (), brake: Brake | None = None) -> Step:
        """Advances to `now`, takes the inputs in order, and decides.

        `brake` is given a lower command as soon as a measured hazard demands one. The decision is
        no faster than that, and does not depend on it.
        """
        if not self._started or now < self._now - REWIND:
            self._now, self._started = now, True
            self._start_afresh()
        self._now = max(now, self._now)
        was_set_aside = bool(self.evidence.tracker.check.fault)
        self.evidence.advance(self._now, self.decision.sent)
        given = tuple(inputs)
        for item in given:
            self._take(item)
            self._note_letting_go()
        self._note_letting_go()
        self.interlocks.advance(self._now, self.settings)
        self.interlocks.docking.advance(self._now, self.evidence.tracker.pose.travelled)
        self.evidence.refresh()
        if bool(fault := self.evidence.tracker.check.fault) != was_set_aside:
            self._tell("odometry_set_aside" if fault else "odometry_believed", fault)
        self._fire_user_rules()
        self._decide(brake)
        self.evidence.hazard_map.moving.catch_up()
        cases, motion = self._cases, self._motion
        step = Step(
            self.decision,
            cases=tuple(cases.opened),
            withdrawn=tuple(cases.withdrawn),
            events=tuple(self._events),
            calls=tuple(self._calls),
            reports=tuple(motion.reports),
            judgments=tuple(item for item in given if isinstance(item, Judgment)),
            verdicts=tuple(item for item in given if isinstance(item, Verdict)),
            outcomes=tuple(cases.outcomes.judged),
        )
        for handed_out in (
            cases.opened,
            cases.withdrawn,
            cases.outcomes.judged,
            self._events,
            self._calls,
            motion.reports,
        ):
            handed_out.clear()
        return step

    def handover(self) -> Handover:
        """To be stored whenever it changes, and given to the arbiter that takes over."""
        is_paused = self._motion.resumes_wandering and bool(self.interlocks.lasting)
        return hand_over(self.evidence, wandering=self._motion.wandering or is_paused)

    def holding(self) -> Ruling | None:
        """What would stop the robot if it were now asked to move as it last was."""
        found = rulings(self._if_driven_on())
        return found[0] if found and found[0].limit.scale == 0 else None

    @property
    def weak_braking(self) -> str:
        """Empty while the robot brakes as its file claims."""
        got, claim = self._braking.measured, self.settings.robot.braking
        said = f"it counts on braking at {got:.2f} m/s², since a stop fell short of {claim:g}"
        return said if got < claim else ""

    def resume(self) -> None:
        """Call this once a checkpoint has been loaded into it."""
        self._configure()
        if self._motion.manoeuvre:
            self._cases.follow_again(self._motion.manoeuvre)

    def _if_driven_on(self) -> Situation:
        return Situation(
            self._now,
            self._last_wanted,
            self.evidence,
            self.interlocks,
            self._user_rules,
            self._limiter.doubted_since,
            held=self._limiter.is_held,
        )

    def _start_afresh(self) -> None:
        now, still = self._now, Velocity()
        self._motion.interrupt("was ended by the clock going back", self.evidence)
        self._cases.clear()
        self.interlocks.rewind(now)
        self._user_rules.rewind(now)
        self.evidence.rewind(now)
        self._limiter, self._stuck = SpeedLimiter(), StuckDetector()
        self._impacts, self._near_misses = ImpactDetector(), NearMisses()
        self._driver, self._active_at = Driver(), -math.inf
        self._last_wanted = Velocity(self.settings.robot.slow_speed)
        self.decision = Decision(now, self.settings.mode, still, still, still, Action.IDLE)

    def _tell(self, name: str, detail: str) -> None:
        self._events.append(Event(self._now, name, detail))
        self._user_rules.hear(self._now, name)
        self._cases.outcomes.hear(name, detail)

    def _take(self, item: Input) -> None:
        now, interlocks = self._now, self.interlocks
        match item:
            case Judgment():
                self._take_judgment(item)
            case Command():
                self._driver.take(now, item, self.settings.cmd_vel.timeout)
            case Odometry():
                self._take_odometry(item)
            case Verdict():
                self._take_verdict(item)
            case Order():
                self._take_order(item)
            case Battery():
                interlocks.take_battery(now, item, self.settings)
            case EmergencyStop(asserted):
                interlocks.take_estop(now, asserted)
            case Override(asserted):
                interlocks.take_override(now, asserted)
            case Docking(asserted):
                interlocks.docking.take(now, asserted, self.evidence.tracker.pose.travelled)
            case KeepOut():
                self.evidence.zones.take(item, self.evidence.tracker)
            case WithoutZones() if not self.evidence.zones.lost:
                self._tell("zones_waived_refused", "it knows where its zones are, so they hold")
            case WithoutZones():
                self.evidence.zones.waive()
                self._tell(
                    "zones_waived", "it drives slowly and without zones, until it finds them"
                )
            case Restore():
                interlocks.restore(item)
                self._motion.wandering &= not interlocks.stop.reason
            case Handover():
                self._motion.wandering &= item.wandering
                self._motion.resumes_wandering = item.wandering
                take_over(item, self.evidence)
            case Startup():
                interlocks.startup = item
            case WiringFault(reason):
                interlocks.wiring_fault = reason
            case Change(values):
                self._change(values)
            case Reset():
                if interlocks.latches:
                    self._motion.pause()
                if interlocks.reset(now, self.settings):
                    self._cases.clear()
            case Release(case_id=asked) if asked and asked != self._cases.question:
                self._tell("released_refused", "that question is no longer open")
            case Release(drop):
                self._cases.release(self.evidence)
                self._tell("released", self.evidence.release(self._last_wanted, drop=drop))

    def _take_order(self, order: Order) -> None:
        motion, interlocks = self._motion, self.interlocks
        is_pace = order.move in (Move.SLOW_DOWN, Move.SPEED_UP)
        refusal = interlocks.stop.refusal(self._now, order)
        if not (refusal or is_pace):
            refusal = refusal_of(order, self.settings, interlocks)
        if refusal:
            motion.reports.append(Report.refusal(order.id, refusal))
        elif is_pace:
            interlocks.told_speed = motion.pace(order, interlocks.told_speed, self.settings.robot)
        else:
            self._cases.clear()
            interlocks.take_order(order, self.settings)
            motion.take(order, self.evidence)

    def _note_letting_go(self) -> None:
        self.interlocks.awaits_zero &= self._driver.holds_the_controls(self._now)

    def _take_odometry(self, odometry: Odometry) -> None:
        self.evidence.take_odometry(odometry)
        tracker, check, robot = self.evidence.tracker, self._braking, self.settings.robot
        before = check.measured
        if tracker.measured and self.settings.inferences.weak_braking:
            check.take(odometry.stamp, tracker.velocity.speed, self.decision.sent.speed, robot)
        if check.measured != before:
            self._configure()
            self._tell("braking_changed", self.weak_braking or "it brakes as well as its file says")

    def _configure(self) -> None:
        robot = self.settings.robot
        robot = replace(robot, braking=min(robot.braking, self._braking.measured))
        self.evidence.configure(replace(self.settings, robot=robot))

    def _take_judgment(self, given: Judgment) -> None:
        if judgment := self.evidence.take(given):
            self._user_rules.see(self._now, judgment)
            self._impacts.take(judgment, self.evidence, self.interlocks)

    def _take_verdict(self, verdict: Verdict) -> None:
        cause = self._cases.take(verdict, self.settings)
        if cause is None or verdict.answer == Skill.ASK_OPERATOR:
            return
        if cause.rule:
            self._user_rules.answer(self._now, cause.rule, verdict.answer)
        if cause.labels:
            return
        self._stuck.try_again()
        if verdict.answer == HabitAnswer.RELEASE:
            release = self._cases.released_by(verdict, cause, self.evidence)
            self.evidence.hazard_map.release_by_verdict(release)
        else:
            manoeuvre = self._motion.begin(verdict.answer, [Skill(verdict.answer)], self.evidence)
            manoeuvre.overrules_camera = (
                verdict.answer == Skill.CREEP
                and cause.kind is CaseKind.BLOCKED
                and verdict.by is not Decider.FALLBACK
            )
            self._cases.follow(manoeuvre)

    def _change(self, values: dict[str, object]) -> None:
        try:
            settings = self.settings.changed_while_running(values)
        except InputError as error:
            self._tell("change_refused", str(error))
            return
        self.settings = settings
        is_anew = "robot.braking" in values or not settings.inferences.weak_braking
        self._braking = BrakingCheck() if is_anew else self._braking
        self._configure()
        if "mode" in values:
            self._motion.interrupt("was ended by a change of mode", self.evidence)
            self._cases.clear()
            self._motion.wandering = settings.mode is Mode.AUTO
            self._motion.resumes_wandering = False
            self.interlocks.awaits_zero &= not self._motion.wandering
        self._tell("changed", ", ".join(f"{name}: {value}" for name, value in values.items()))

    def _fire_user_rules(self) -> None:
        state, mode = self._user_rules.state, self.settings.mode
        steers = self._motion.may_move(mode) and not self._motion.follows_order
        for name, rule in self._user_rules.advance(self._now):
            if rule.consequence is Consequence.EVENT:
                self._tell(rule.event or name, f"rule {name}")
            elif rule.consequence is Consequence.CALL and mode is not Mode.OBSERVE:
                self._calls.append(rule.service)
            elif rule.consequence is Consequence.SKILLS and steers:
                self._motion.begin(name, rule.skills, self.evidence)
        if self._user_rules.state != state:
            self._tell("state", self._user_rules.state)

    def _decide(self, brake: Brake | None) -> None:
        now, motion, mode = self._now, self._motion, self.settings.mode
        driver = self._driver
        is_commanded = now - driver.commanded_at <= self.settings.cmd_vel.timeout
        command = driver.velocity if is_commanded else Velocity()
        wanted = motion.wanted(command, self.evidence, self.interlocks, self.decision)
        if wanted.y and self.settings.robot.drive is not DriveType.OMNIDIRECTIONAL:
            # The base ignores it, and a path checked with it would be the wrong path.
            wanted = Velocity(wanted.x, 0.0, wanted.turn)
        self._last_wanted = self._last_wanted if wanted.is_zero else wanted
        skill, is_own = motion.manoeuvre, mode is Mode.AUTO or motion.follows_order
        situation = Situation(
            now,
            wanted,
            self.evidence,
            self.interlocks,
            self._user_rules,
            self._limiter.doubted_since,
            bad_command=is_commanded and driver.is_absurd,
            command_age=driver.stamps.age if is_commanded else 0.0,
            explores=is_own and bool(motion.doing) and not (skill and skill.reverses),
            creeping=bool(skill and skill.name == Skill.CREEP),
            camera_overruled=bool(skill and skill.overrules_camera),
        )

        def hurry(scale: float) -> None:
            if brake and (lower := wanted.scaled(scale)).speed < self.decision.sent.speed:
                brake(lower)

        # Another path has yet to pass the later rules.
        is_same_path = wanted == self.decision.wanted and mode is not Mode.OBSERVE
        limited = self._limiter.limit(situation, hurry if is_same_path else None)
        if is_commanded or motion.doing or self.interlocks.latches or self.interlocks.wiring_fault:
            self._active_at = now
        silent = now - self._active_at > ZERO_TIME
        self.decision = decision_of(situation, limited, command, motion.doing, silent=silent)
        self._impacts.follow(self.decision)
        for encounter in situation.encounters if self.interlocks.docking.is_on else ():
            self.interlocks.docking.near(encounter.gap, self.evidence.tracker.pose.travelled)
        near_miss = self._near_misses.watch(situation, limited.allowed)
        if near_miss and self.settings.inferences.near_misses:
            self.interlocks.take_near_miss(now, near_miss, self.settings)
        if mode is not Mode.OBSERVE:
            self._raise_cases(situation, limited)

    def _raise_cases(self, situation: Situation, limited: LimitedVelocity) -> None:
        stopped = self.decision.action is Action.STOP
        is_held = stopped and limited.found[0].rule.effect is Effect.BRAKE
        stuck = self._stuck.trouble(self.decision, is_held, self.evidence)
        if stuck and not self._motion.follows_order:
            self._motion.interrupt("made no progress", self.evidence, Ending.STALLED)
        cause = find_cause(situation, limited.found, stuck)
        if not cause and situation.wanted.is_zero and self._cases.question:
            # The question stands for as long as its cause does, even if the driver lets go.
            driven_on = self._if_driven_on()
            found = rulings(driven_on)
            is_held = bool(found) and found[0].limit.scale == 0
            cause = find_cause(
                driven_on, found, f"stuck: held by {found[0].limit.reason}" if is_held else ""
            )
        busy = self._motion.manoeuvre is not None
        steers = self._motion.may_move(self.settings.mode)
        self._cases.advance(cause, self.evidence, self._user_rules.state, busy=busy, steers=steers)
