"""Judges, arbiter and fallback in one process, without ROS. The nodes run the same code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from .arbitration.arbiter import Arbiter
from .deliberation.deciders.fallback import fallback_verdict
from .perception.sensor_type import make_judge
from .settings import Settings
from .vocabulary import Case, Input, InputError, Odometry, Reading, Step, Verdict


class Agent:
    """Has no clock, so the same inputs at the same times give the same steps.

    `deliberate` answers each case, and its verdict enters at the next step. If it returns None, the
    caller may pass a verdict in later, as one of the inputs. Sensors named in `unjudged` get no
    judge.
    """

    def __init__(
        self,
        settings: Settings,
        deliberate: Callable[[Case], Verdict | None] | None = None,
        *,
        unjudged: Collection[str] = (),
    ) -> None:
        self.arbiter = Arbiter(settings)
        judges = {n: make_judge(n, settings) for n in settings.sensors if n not in unjudged}
        self.judges = {name: judge for name, judge in judges.items() if judge}
        for judge in self.judges.values():
            judge.locate = self._locate
        self.given: tuple[Input, ...] = ()  # to the arbiter, in the last step
        self._deliberate = deliberate or fallback_verdict
        self._verdicts: list[Verdict] = []

    def step(self, time: float, inputs: Iterable[Reading | Input] = ()) -> Step:
        given: list[Input | None] = [*self._verdicts]
        for item in inputs:
            if not isinstance(item, Reading):
                given.append(item)
            elif item.sensor in self.judges:
                given.append(self.judges[item.sensor].take(time, item))
            else:
                raise InputError(f"the robot file has no sensor {item.sensor} that takes readings")
            if isinstance(item, Odometry):
                self.tell_judges(item)
        given += [judge.idle(time) for judge in self.judges.values()]
        self.given = tuple(filter(None, given))
        step = self.arbiter.step(time, self.given)
        events = [event.name for event in step.events]
        for judge in self.judges.values():
            judge.follow(step.decision, events)
        self._verdicts = list(filter(None, map(self._deliberate, step.cases)))
        return step

    def tell_judges(self, odometry: Odometry) -> None:
        for judge in self.judges.values():
            judge.odometry = odometry

    def _locate(self) -> tuple[complex, float]:
        return self.arbiter.evidence.tracker.pose[:2]
