"""Where a mission has taken the robot, and whether that bears out the plan."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...vocabulary import Finding, Judgment, Move, Pose, Report, Sense, Status, Word, wrap

DISTANCE_SLACK = 0.05  # m, and a tenth of the distance
HEADING_SLACK = math.radians(25)
NEAR = 0.6  # m from the sensor
AHEAD = 0.2  # rad to either side
SURE = 0.8


class PlannedEnding(Word):
    ANYWHERE = "anywhere"
    AT_AN_OBSTACLE = "at_an_obstacle"
    WAY_CLEAR = "way_clear"


@dataclass(frozen=True)
class MissionPlan:
    """What the planner commits to before it starts, in terms that can be measured."""

    steps: str
    least_distance: float  # m from the start
    turn: float  # rad, in all
    ending: PlannedEnding

    @property
    def is_checkable(self) -> bool:
        return bool(self.least_distance or self.turn or self.ending is not PlannedEnding.ANYWHERE)

    def __str__(self) -> str:
        return (
            f"{self.steps} (ends at least {self.least_distance:g} m from the start, "
            f"turned {math.degrees(self.turn):.0f} degrees, {self.ending})"
        )


class MissionProgress:
    def __init__(self, start: Pose | None) -> None:
        self.distance = 0.0  # m driven
        self.estimated = start is None
        self._start = start
        self._place = 0j  # in the frame of the start
        self._heading = 0.0

    def add(self, move: Move, report: Report, pose: Pose | None) -> None:
        before = self._place
        driven = 0.0 if move is Move.TURN else abs(report.amount)
        self.estimated |= report.estimated or pose is None
        if pose and self._start:
            offset = complex(pose.x - self._start.x, pose.y - self._start.y)
            self._place = offset * cmath.rect(1, -self._start.yaw)
            self._heading = pose.yaw - self._start.yaw
        elif move is Move.TURN:
            self._heading += report.amount
        else:
            self._place += cmath.rect(-driven if move is Move.BACK_UP else driven, self._heading)
        self.distance += max(driven, abs(self._place - before))

    @property
    def cell(self) -> tuple[int, int, int]:
        """Equal for places that are about the same."""
        heading = round(self._heading / math.radians(15)) % 24
        return round(self._place.real / 0.15), round(self._place.imag / 0.15), heading

    def __str__(self) -> str:
        return (
            f"drove {self.distance:.2f} m, is {abs(self._place):.2f} m from the start, "
            f"turned {round(math.degrees(wrap(self._heading)))} degrees "
            f"({'estimates, for want of odometry' if self.estimated else 'by odometry'})"
        )

    def shortfalls(self, plan: MissionPlan, evidence: Sequence[Judgment], now: float) -> list[str]:
        """Each way in which odometry and the evidence contradict the plan."""
        faults = []
        if abs(self._place) < 0.9 * plan.least_distance - DISTANCE_SLACK:
            faults.append(
                f"it is {abs(self._place):.2f} m from the start, "
                f"and the plan said {plan.least_distance:g} m at least"
            )
        if abs(wrap(self._heading - plan.turn)) > HEADING_SLACK:
            faults.append(
                f"it turned {math.degrees(wrap(self._heading)):.0f} degrees, "
                f"and the plan said {math.degrees(plan.turn):.0f}"
            )
        if (
            plan.ending is not PlannedEnding.ANYWHERE
            and _what_is_ahead(evidence, now) is not plan.ending
        ):
            faults.append(f"the sensors do not show it {plan.ending.replace('_', ' ')}")
        return faults


def _what_is_ahead(evidence: Sequence[Judgment], now: float) -> PlannedEnding:
    sectors = [
        sector
        for judgment in evidence
        if judgment.status is Status.OK and now - judgment.captured <= max(judgment.valid_for, 1.0)
        for sector in judgment.sectors
        if abs(wrap(sector.bearing)) <= sector.width / 2 + AHEAD
        and sector.confidence >= SURE
        and sector.finding is not Finding.UNKNOWN
        and (judgment.sense is not Sense.FLOOR or sector.finding is Finding.DROP)
    ]
    if any(one.finding is not Finding.FREE and one.distance <= NEAR for one in sectors):
        return PlannedEnding.AT_AN_OBSTACLE
    return PlannedEnding.WAY_CLEAR if sectors else PlannedEnding.ANYWHERE
