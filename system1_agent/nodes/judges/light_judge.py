"""The node of judges that cost microseconds: rangers, scans, bumpers and IMUs.

It runs in the arbiter's process, because sending a judgment costs more than making it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ...perception.bumper.judge import BumperJudge
from ...perception.sensor_type import type_of
from ...settings import Settings
from ...vocabulary import Judgment
from ..startup.processes import LIGHT_NODES
from .judge_node import JudgeNode


class LightJudgeNode(JudgeNode):
    def __init__(self, name: str, hand_over: Callable[[Judgment], None]) -> None:
        super().__init__(name)
        self._hand_over = hand_over
        # A bumper that tells only of changes would not tell a restarted judge that it is pressed.
        self._bumpers = {n: j for n, j in self.judges.items() if isinstance(j, BumperJudge)}
        self._pressed = self.launch.read("pressed_bumpers", [])
        for sensor, bumper in self._bumpers.items():
            bumper.is_pressed = sensor in self._pressed
        for sensor in self.judges:
            self.connect(sensor)

    def publish(self, judgment: Judgment | None) -> None:
        if not judgment:
            return
        self._hand_over(judgment)
        if self.judgments.get_subscription_count() > 1:  # the arbiter is one
            super().publish(judgment)
        if judgment.sensor in self._bumpers:
            pressed = [name for name, bumper in self._bumpers.items() if bumper.is_pressed]
            if pressed != self._pressed:
                self._pressed = pressed
                self.launch.write("pressed_bumpers", pressed)


def light_judges(
    settings: Settings, hand_over: Callable[[Judgment], None]
) -> Iterator[LightJudgeNode]:
    for name in LIGHT_NODES:
        if any(type_of(sensor).node == name for sensor in settings.sensors.values()):
            yield LightJudgeNode(name, hand_over)
