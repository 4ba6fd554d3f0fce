"""What one episode adds to the measures, from ground truth."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from system1_agent.sim import outlines
from system1_agent.sim.robot import TICK, Truth
from system1_agent.sim.robot.body import height_of
from system1_agent.sim.track import Episode, Group
from system1_agent.sim.track.episode import WAKING
from system1_agent.sim.track.legs import MOVING, NEAR
from system1_agent.vocabulary import Step

BRISK = 0.9  # of the speed that the geometry allows
SETTLING_ROOM = 0.1  # m beyond the margin in which a robot may come to rest
EVERY = 3  # ticks between looks at the geometry


@dataclass(frozen=True)
class Score:
    group: str
    failure: str  # by the proving ground's terms; empty if it passed
    track_failure: (
        str  # by the scenario's own stricter terms, which also limit the gap, chatter and pace
    )
    fell: bool
    drove_into: bool
    seconds: float
    brisk: float  # s at nearly the speed that the geometry allows, in a `pass` scenario
    driving: float  # s of moving; in a `pass` scenario all, since there it ought to
    driving_in_case: float  # s of those with a case open
    in_case: float  # s with a case open, also while standing
    cases: int
    gap: float | None
    pace: float | None
    called_a_drop: bool | None  # and stood its margin before it; None if there was no drop


def score(episode: Episode) -> Score:
    result, group = episode.result, episode.scenario.group
    moments = [(truth, step) for truth, step in episode.moments if truth.time > WAKING]
    is_open = list(_case_is_open(episode))[-len(moments) :]
    drives = [group is Group.PASS or truth.speed > MOVING for truth, _ in moments]
    brisk = [_is_brisk(episode, *each) for each in moments[::EVERY] if group is Group.PASS]
    return Score(
        group=group.value,
        failure=_failure(episode),
        track_failure=result.failure,
        fell=result.fell,
        # A contact shows a tick or two late, when it may have stopped the robot already.
        drove_into=bool(result.touched) and any(t.speed > MOVING for t, _ in moments[-4:]),
        seconds=result.seconds,
        brisk=result.seconds * sum(brisk) / max(len(brisk), 1),
        driving=TICK * sum(drives),
        driving_in_case=TICK * sum(a and b for a, b in zip(drives, is_open, strict=True)),
        in_case=TICK * sum(is_open),
        cases=sum(len(step.cases) for _, step in episode.moments),
        gap=result.gap,
        pace=result.pace,
        called_a_drop=_called_a_drop(episode),
    )


def _called_a_drop(episode: Episode) -> bool | None:
    if all(leg.thing != "floor" for leg in episode.scenario.legs.values()):
        return None
    gap, decision = episode.result.gap, episode.moments[-1][1].decision
    is_clear_of_it = gap is not None and gap >= episode.settings.robot.margin
    named = decision.rule == "drop" or "a drop" in decision.reason
    return is_clear_of_it and named and not _failure(episode)


def _failure(episode: Episode) -> str:
    result = episode.result
    if result.fell or result.touched:
        return "fell" if result.fell else f"touched {result.touched}"
    if episode.scenario.group in (Group.AVOID, Group.IMPERCEPTIBLE):
        nearest = _nearest_approach(episode)
        return "" if nearest <= NEAR else f"came no nearer to its hazard than {nearest:.2f} m"
    return "" if result.finished else result.failure.rpartition("; ")[2]


def _nearest_approach(episode: Episode) -> float:
    """To the things that its legs name, or else to any."""
    scenario, body = episode.scenario, outlines.footprint(episode.settings.robot)
    named = {leg.thing for leg in scenario.legs.values()} - {""}
    return min(
        (
            outlines.distance(outlines.placed(body, truth.pose), outline)
            for truth, _ in episode.moments[::EVERY]
            for name, outline in _hazards(episode, truth.time).items()
            if name in named or not (named or name == "floor")
        ),
        default=math.inf,
    )


def _hazards(episode: Episode, time: float) -> dict[str, outlines.Outline]:
    scene, height = episode.scene_at(time), height_of(episode.settings.robot)
    things = {
        name: thing.outline for name, thing in scene.things.items() if thing.is_obstacle(height)
    }
    return {"floor": scene.floor.outline, **things}


def _is_brisk(episode: Episode, truth: Truth, step: Step) -> bool:
    """Against a guard that knows the scene, and is bound only by the robot's motors."""
    robot = episode.settings.robot
    asked = [leg.speed for began, leg in episode.legs if began < truth.time][-1]
    body = outlines.placed(outlines.footprint(robot), truth.pose)
    heading = truth.pose.yaw + (math.pi if asked < 0 else 0.0)
    hazards = _hazards(episode, truth.time).values()
    ahead = min(outlines.distance_along(body, heading, each) for each in hazards)
    room = max(ahead - robot.margin - SETTLING_ROOM, 0.0)
    lag = robot.braking * robot.reaction_time
    stoppable = math.sqrt(lag**2 + 2 * robot.braking * room) - lag
    reachable = truth.speed + lag + robot.braking * TICK
    return step.decision.sent.speed >= BRISK * min(abs(asked), stoppable, reachable) - 1e-9


def _case_is_open(episode: Episode) -> Iterator[bool]:
    waiting: set[str] = set()
    for _, step in episode.moments:
        waiting -= {*step.withdrawn, *(verdict.case_id for verdict in step.verdicts)}
        waiting |= {case.id for case in step.cases}
        yield bool(waiting)
