"""While no motion is wanted, no reading can lower the command, so none need wake the process.

They are taken just before each step instead, which then knows all that it would have known.
"""

from __future__ import annotations

import math

from ...vocabulary import Action, Decision
from ..base.polling import Polling

RESTS_AFTER = 1.0  # s, so that a driver's pause changes nothing


class Resting:
    def __init__(self, *pollings: Polling) -> None:
        self.pollings = list(pollings)
        self._busy_at = math.inf
        self._is_resting = self._is_catching_up = False

    def before_step(self) -> None:
        # So many readings may wait that they bring about a step of their own.
        if self._is_resting and not self._is_catching_up:
            self._is_catching_up = True
            for polling in self.pollings:
                polling.catch_up()
            self._is_catching_up = False

    def follow(self, decision: Decision) -> None:
        if decision.action is not Action.IDLE or decision.time < self._busy_at:
            self._busy_at = decision.time
        self._set(decision.time - self._busy_at > RESTS_AFTER)

    def end(self) -> None:
        """For an arbiter that takes no more steps."""
        self._set(False)

    def _set(self, is_resting: bool) -> None:
        if is_resting != self._is_resting:
            self._is_resting = is_resting
            for polling in self.pollings:
                polling.set_resting(is_resting)
