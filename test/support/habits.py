"""Pictures of painted floors, and a teacher of habits."""

import itertools

import numpy as np
from support.cases import SKILLS, make_case

from system1_agent.deliberation.memory.habit_store import HabitStore
from system1_agent.deliberation.memory.habits import Habits
from system1_agent.settings.storage import HabitSettings
from system1_agent.vocabulary import GROUND_CELLS, CaseKind, Decider, Event, Ground, Outcome, Sequel

SIDE = 0.6
# m ahead and to the left, length, width, colour
MARK = (0.25, 0.0, 0.12, 0.14, (150, 30, 30))
TOY = (0.25, 0.02, 0.04, 0.03, (30, 120, 40))
BLOCKED = {"kind": CaseKind.BLOCKED, "sensor": "eye", "rule": "camera", "releasable": True}


def painted(*patches, shift=0j, turn=0.0, light=1.0, seed=0):
    """RGBA pixels, as a camera sees them that has moved by `shift` and `turn`."""
    steps = (np.arange(GROUND_CELLS) + 0.5) * SIDE / GROUND_CELLS
    left, ahead = np.meshgrid(SIDE / 2 - steps, SIDE - steps)
    spots = (ahead + 1j * left) * np.exp(1j * turn) + shift
    colours = np.full((*ahead.shape, 3), (170.0, 160.0, 140.0))
    for x, y, length, width, colour in patches:
        colours[(abs(spots.real - x) < length / 2) & (abs(spots.imag - y) < width / 2)] = colour
    colours = colours * light + np.random.default_rng(seed).normal(0, 3, colours.shape)
    seen = (ahead > 0.12) & (abs(left) < 0.85 * ahead)
    return np.dstack([colours.clip(0, 255), seen * 255]).astype(np.uint8).tobytes()


class Teacher:
    """Plays the arbiter and the camera to habits that are kept in this file."""

    _ids = itertools.count()

    def __init__(self, file, **settings):
        self.store = HabitStore(file)
        self.habits = Habits(HabitSettings(**settings), self.store)

    def ask(self, pixels=None, age=0.0, **changes):
        """The habits' answer, or None."""
        number = next(self._ids)
        changes = {"answers": SKILLS, **BLOCKED, **changes}
        self.case = make_case(id=str(number), opened=10.0 * number, **changes)
        if pixels:
            self.habits.see(Ground("eye", self.case.opened - age, SIDE, pixels))
        verdict = self.habits.answer(self.case)
        return verdict and verdict.answer

    def tell(self, answer, result=Sequel.PROGRESS, by=Decider.PLANNER):
        self.habits.learn(Outcome(0.0, self.case.id, answer, by, result, "so it went"))

    def teach(self, answer, times=3, pixels=None, **changes):
        for _ in range(times):
            self.ask(pixels, **changes)
            if answer == "release":
                self.habits.hear(Event(self.case.opened, "released"))
            self.tell(answer, by=Decider.OPERATOR if answer == "release" else Decider.PLANNER)
