"""The person at the controls: drives the legs, and does what the reason for a hold advises."""

from __future__ import annotations

from collections import deque

from system1_agent import vocabulary as v
from system1_agent.vocabulary.remedies import remedy

from .harm import Fault
from .incidents import Schedule
from .scenario import Leg
from .trap import PATIENCE, Causes
from .world import TICK, World

LOOKS_EVERY = 0.5  # s
GIVES_UP = 1.5  # s of standing before a hazard, after which the next leg begins
PROGRESS = 0.05  # m
CRAWLS_FOR = 5.0  # s
LONGEST = 20.0  # s for all the legs
DRIVE_ON = Leg(0.25, x=0.3)
BACKS_FOR, HALF_A_METRE, LETS_GO_FOR = 2.0, 5.0, 0.3  # s; it backs blindly at 0.1 m/s


class Operator:
    """After the last leg every thing is taken away and every flaw ends, and it must drive on."""

    _farthest: float
    _began: float
    _moved_at: float
    _looked_at: float
    _tried: list[str]

    def __init__(self, world: World, schedule: Schedule, causes: Causes) -> None:
        self._world, self._schedule, self._causes = world, schedule, causes
        self._legs = deque(world.scenario.legs)
        self.said: list[v.Input] = []
        self.is_done = False
        self.drove_on = 0  # times that the robot moved again after a hold
        self._instead: tuple[v.Velocity, float] = v.Velocity(), 0.0  # a command, and until when
        self._begin_leg()

    @property
    def wanted(self) -> v.Velocity:
        return v.Velocity(self._leg.x, self._leg.y, self._leg.turn)

    @property
    def command(self) -> v.Velocity:
        return self._instead[0] if self._world.time < self._instead[1] else self.wanted

    def let_go(self) -> None:
        self._instead = v.Velocity(), self._world.time + LETS_GO_FOR

    def follow(self, decision: v.Decision) -> Fault | None:
        world, now, wanted = self._world, self._world.time, self.wanted
        moving = world.base.moving
        if wanted.speed:
            rate = (moving.x * wanted.x + moving.y * wanted.y) / wanted.speed
        else:
            rate = abs(moving.turn) if wanted.turn else 1.0
        if world.body.robot.mode != "guard":
            rate = max(abs(rate), abs(moving.turn) * world.body.reach)
        # It may still be braking from the last leg, which is no ground to make up.
        self._covered += (rate if self._tried else max(rate, 0.0)) * TICK
        if self._covered > self._farthest + PROGRESS:
            self.drove_on += now - self._moved_at > GIVES_UP
            self._farthest, self._moved_at, self._free_since = self._covered, now, now
            self._tried.clear()
        elif self._tried and rate > PROGRESS:  # it makes up the ground that the advice has cost
            self._free_since = now
        left = self._leg.amount - self._covered
        if wanted.turn and not wanted.speed:
            left -= abs(world.base.stopped(world.body)[0].yaw - world.base.yaw)
        # A long crawl far from all hazards costs much, and puts nothing new to the test.
        is_crawling = 0 < moving.speed < wanted.speed / 2 and now - self._began > CRAWLS_FOR
        is_late = now > LONGEST or (is_crawling and world.room(world.base) > 0.6)
        if left <= 0 or (is_late and now < self._schedule.over_at and now - self._moved_at < 1):
            self._begin_leg()
        elif now - max(self._looked_at, self._moved_at + 0.2) >= LOOKS_EVERY:
            self._looked_at = now
            return self._when_held(decision)
        return None

    def _when_held(self, decision: v.Decision) -> Fault | None:
        now = self._world.time
        if self._causes.is_present(self.wanted) or self._world.body.robot.mode == "auto":
            self._free_since = now
            if self._schedule.ends_within(4.0):
                self._waited_at = now
            elif now - max(self._moved_at, self._waited_at) >= GIVES_UP:
                self._begin_leg()
        elif now < self._instead[1] or self._take(_advice(decision)):
            self._free_since = now
        elif now - self._free_since > PATIENCE:
            return Fault("trap", f"held by {decision.rule or 'no rule'}")
        return None

    def _take(self, advice: str) -> bool:
        """Each piece of advice is tried twice at one hold, and then the turn that it offers."""
        words: dict[str, v.Input] = {
            '"reset"': v.Reset(),
            '"resume"': v.Order("resume", v.Move.RESUME),
            '"release"': v.Release(),
            '"no drop"': v.Release(drop=True),
        }
        if self._tried.count(advice) >= 2:
            may_turn = "turn away" in advice and self._tried.count(advice) == 2
            if may_turn:
                self._instead = v.Velocity(turn=0.6), self._world.time + BACKS_FOR
                self._tried.append(advice)
            return may_turn
        said = [given for word, given in words.items() if word in advice]
        if said and self._causes.has_been():
            self.said.append(said[0])
        elif "let go" in advice.lower():
            self.let_go()
        elif any(each in advice.lower() for each in ("drive away", "back ")) and not said:
            lasts = HALF_A_METRE if "half a metre" in advice else BACKS_FOR
            self._instead = self.wanted.scaled(-1.0), self._world.time + lasts
            self._tried.append(advice)
        else:
            return False
        self._tried.append(advice)
        return True

    def _begin_leg(self) -> None:
        world, schedule = self._world, self._schedule
        if self._legs and world.time < LONGEST:
            self._leg = self._legs.popleft()
        elif world.time < schedule.over_at:
            self._leg, schedule.over_at = DRIVE_ON, world.time
            world.scene = world.scene._replace(boxes={})
        else:
            self.is_done = True
        self._covered, self._farthest, self._began = 0.0, 0.0, world.time
        self._moved_at = self._free_since = self._looked_at = self._waited_at = world.time
        self._tried = []


def _advice(decision: v.Decision) -> str:
    """The rule's remedy, and what the reason itself adds after the cause."""
    return f"{remedy(decision.rule, decision.hold)} {decision.reason.partition('; ')[2]}"
