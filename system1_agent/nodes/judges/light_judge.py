"""The node of judges that cost microseconds: rangers, scans, bumpers and IMUs.

It runs in the arbiter's process, because sending a judgment costs more than making it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...perception.bumper import BumperJudge
from ...perception.judge import Judge
from ...vocabulary import Judgment, Reading
from .judge_node import JudgeNode
from .resting_rate import RestingRate

# s between the scans that are judged at rest. Five a second still show what moves, and the rest
# allows for jitter.
SCAN_PERIOD = 0.23


class LightJudgeNode(JudgeNode):
    def __init__(
        self, name: str, hand_over: Callable[[Judgment], None], resting: RestingRate
    ) -> None:
        super().__init__(name)
        self._hand_over, self._resting = hand_over, resting
        # A bumper that tells only of changes would not tell a restarted judge that it is pressed.
        self._bumpers = {n: j for n, j in self.judges.items() if isinstance(j, BumperJudge)}
        self._pressed = self.launch.read("pressed_bumpers", [])
        for sensor, bumper in self._bumpers.items():
            bumper.is_pressed = sensor in self._pressed

    def judge(self, judge: Judge[Any, Any], reading: Reading) -> None:
        if not (judge.settings.sees_motion and self._resting.may_skip(self.now(), judge.name)):
            super().judge(judge, reading)

    def publish(self, judgment: Judgment | None) -> None:
        if not judgment:
            return
        self._hand_over(judgment)
        self._resting.judged(judgment, self.arrived() + SCAN_PERIOD)
        if self.judgments.get_subscription_count() > 1:  # the arbiter is one
            super().publish(judgment)
        if judgment.sensor in self._bumpers:
            pressed = [name for name, bumper in self._bumpers.items() if bumper.is_pressed]
            if pressed != self._pressed:
                self._pressed = pressed
                self.launch.write("pressed_bumpers", pressed)
