"""Judges the silence of a driver that sends only news, and still notices when it has gone."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace

from ..vocabulary import Judgment
from .judge import Judge, R, S


class QuietJudge(Judge[S, R]):
    """A driver that has once sent what was no news must go on sending, like any other."""

    streams = False

    @abstractmethod
    def implied(self, now: float) -> R | None:
        """The reading for which silence stands; None unless the driver is known to be there."""

    def idle(self, now: float) -> Judgment | None:
        # A reading that is still on its way must count as the newer one.
        delay = self.settings.timeout / 2
        if self.streams or self.has_publisher is False or 0 <= now - self._fresh_at < delay:
            return None
        if now < self._now:
            self._start_afresh()
        self._now, reading = now, self.implied(now)
        judgment = self._tell(reading, now - delay) if reading else None
        return judgment and replace(judgment, valid_for=judgment.valid_for + delay)
