"""The answers to what the operator asks."""

from __future__ import annotations

from collections.abc import Callable

from ...settings.missions import Meaning
from ...vocabulary import InputError
from ..memory.places import called
from .forgetting import memories
from .knowledge import place_here
from .moves import apart
from .resources import MissionResources

MOST_LISTED = 100
HELP = """\
Moves: "forward 1 m", "back up a bit", "turn left 45 degrees", "go forward 30 cm then turn right".
Pace: "stop", "resume", "wander", "slow down", "speed up".
Places: "this is the kitchen", "go to the kitchen", "stay out of the nursery", "come back", \
"go charge", "undock".
Questions: "why did you stop?", "where are you?", "battery level", "what do you remember?".
When it is held: "release", "no drop", "reset", "drive without zones".
Modes: "guard mode", "auto mode".
Notes: "remember ...", "forget ...", "undo"."""


async def status(means: MissionResources, task: str, planners_fault: str) -> str:
    try:
        _, told = await means.robot.call("status")
    except InputError:
        told = "the arbiter is silent"
    parts = [("under way", task), ("planner", planners_fault)]
    parts += [("question", means.questions.show(each)) for each in means.questions.open]
    return "\n".join([told, *(f"{title}: {text}" for title, text in parts if text)])


def landmark(means: MissionResources) -> str:
    """By which the owner can find the spot where the robot is; empty if there is none."""
    if place := place_here(means):
        return f"in {called(place)}"
    start, pose = means.route.start, means.robot.pose()
    return f"{apart(pose, start):.1f} m from where it started" if start and pose else ""


def where(means: MissionResources) -> str:
    robot, start, parts = means.robot, means.route.start, []
    if place := place_here(means):
        parts.append(f"in {called(place)}")
    if pose := robot.map_pose():
        x, y = round(pose.x, 1) + 0.0, round(pose.y, 1) + 0.0  # and not -0.0
        parts.append(f"at x {x:.1f} m and y {y:.1f} m in {means.settings.places.frame}")
    if start and (pose := robot.pose()):
        parts.append(f"{apart(pose, start):.1f} m from where I started")
    return f"I am {', '.join(parts)}." if parts else "I cannot tell: I have no map and no odometry."


def battery(means: MissionResources) -> str:
    state = means.robot.battery()
    if not (state and state.level):
        return "I cannot tell: I hear no percentage. If the battery sends volts, set battery.volts."
    return f"The battery is at {state.level:.0%}{', and charging' * state.charging}."


def what_is_remembered(means: MissionResources) -> str:
    faults: list[str] = []
    lines = [f"{each.kind}: {each.text}" for each in memories(means, faults)]
    more = [f"... and {len(lines) - MOST_LISTED} more"] * (len(lines) > MOST_LISTED)
    return (
        "\n".join([*lines[:MOST_LISTED], *more, *faults]) or "I have no places, notes or phrases."
    )


ANSWERS: dict[Meaning, Callable[[MissionResources], str]] = {
    Meaning.WHERE: where,
    Meaning.BATTERY: battery,
    Meaning.MEMORIES: what_is_remembered,
    Meaning.HELP: lambda _: HELP,
}
