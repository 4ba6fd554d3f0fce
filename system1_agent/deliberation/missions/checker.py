"""Holds what was measured against what was asked. A model's word counts for nothing here."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..planner.request import Step
from .options import in_words
from .wishes import Wish

SLACK = {"metres": 0.08, "degrees": 10.0}  # and a tenth of the amount
ARRIVED = 0.5  # m; Nav2's own tolerance is 0.25 m


class Measured(NamedTuple):
    step: Step
    told: str
    amount: float = math.nan  # in the unit of the step's argument
    miss: float = 0.0  # m from where it was to end; NaN if that is not known


def shortfalls(wishes: Sequence[Wish], done: Sequence[Measured]) -> list[str]:
    faults, rest = [], list(done)
    for wish in wishes:
        at = next((at for at, each in enumerate(rest) if each.step.tool in wish.tools), None)
        if at is None:
            faults.append(f'nothing was done for "{wish.words or wish.tools[0]}"')
            continue
        measured, rest = rest[at], rest[at + 1 :]
        asked = wish.words or in_words([measured.step])
        slack = SLACK.get(next(iter(measured.step.arguments), ""))
        if slack and isinstance(wish.value, float | int):
            if abs(measured.amount - wish.value) > slack + wish.value / 10:
                faults.append(f'it {measured.told}, and was asked to "{asked}"')
        elif not measured.miss <= ARRIVED:
            where = "where it is" if math.isnan(measured.miss) else f"{measured.miss:.1f} m off"
            known = "cannot tell" if math.isnan(measured.miss) else "is"
            faults.append(f'after "{asked}" it {known} {where}')
    return faults
