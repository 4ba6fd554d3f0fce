"""The driver's newest command, made safe to compute with."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...vocabulary import Command, Velocity
from .command_age import CommandAge

LET_GO = 2.0  # s of silence after which a driver has let go, even if it sent no zero
LEAST_COMMAND, MAX_COMMAND = 1e-4, 1e6


@dataclass
class Driver:
    velocity: Velocity = field(default_factory=Velocity)  # zero for an old or absurd command
    is_absurd: bool = False
    stamps: CommandAge = field(default_factory=CommandAge)
    commanded_at: float = -math.inf
    _held_at: float = -math.inf  # when the controls were last held, unless a zero has come since

    def take(self, now: float, command: Command, timeout: float) -> None:
        is_old = self.stamps.take(now, command.stamp, timeout) > timeout
        given = Velocity() if is_old else command.velocity
        self.is_absurd = not given.speed + abs(given.turn) < MAX_COMMAND
        parts = (0.0, 0.0, 0.0) if self.is_absurd else (given.x, given.y, given.turn)
        # A smoother's output dies away through numbers too small to divide by.
        self.velocity = Velocity(*(0.0 if 0 < abs(p) < LEAST_COMMAND else p for p in parts))
        self.commanded_at = now
        has_let_go = self.velocity.is_zero and not (self.is_absurd or is_old)
        self._held_at = -math.inf if has_let_go else now

    def holds_the_controls(self, now: float) -> bool:
        return now - self._held_at < LET_GO
