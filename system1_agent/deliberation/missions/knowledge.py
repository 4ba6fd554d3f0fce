"""What the operator tells the robot to keep, and what it recalls of that: notes, places, zones."""

from __future__ import annotations

from dataclasses import replace

from ...vocabulary import Case, InputError, Mode, Pose
from ..commands.word_list import normalise, tidy
from ..deciders.case_prompt import Background
from ..memory.places import called, lost_place
from .resources import MissionResources
from .result import MissionResult, done, failed


def remember(means: MissionResources, text: str) -> MissionResult:
    words, plain = means.parser.words, normalise(text)
    place = place_here(means) if words.this_spot.search(plain) else ""
    note = f"{text} (in {called(place)})" if place else text
    stored = means.notes.remember(note)
    is_fact = words.links.search(plain) and not words.wishes.search(plain)
    if not is_fact and (means.parser.forbids(plain) or words.wishes.search(plain)):
        return failed(
            "I cannot enforce that. I have kept it only as a note, which limits nothing. "
            'I can enforce "stay out of" a named place, and "slow down".'
        )
    masked = f' A private part is masked, so it reads: "{stored}".' * (stored != tidy(note))
    return done((f"Noted, for {called(place)}." if place else "Noted.") + masked)


def recall(means: MissionResources, about: str) -> list[str]:
    """Notes only help, so a file that cannot be read costs no case and no mission."""
    try:
        return means.notes.recall(about, place_here(means))
    except InputError:
        return []


async def background(means: MissionResources, case: Case, task: str) -> Background:
    lines, latest, _ = await means.robot.evidence()
    # The case also has a line for each sensor that never spoke. Each begins with its sensor's name.
    heard = tuple(judgment.sensor + end for judgment in latest for end in " :")
    unheard = [f"now, {line}" for line in case.evidence if not line.startswith(heard)]
    notes = recall(means, f"{case.summary} {task}")
    return Background([*unheard, *lines], task, notes, means.robot.frame())


def place_here(means: MissionResources) -> str:
    try:
        return means.places.at(means.robot.map_pose(), means.settings.places.radius)
    except InputError:
        return ""


async def name_place(means: MissionResources, name: str, *, extends: bool) -> MissionResult:
    means.places.name(name, _here(means), extends=extends)
    place = means.places.all()[name]
    if place.keep_out:
        return await _enforced(means, "That zone now reaches to here.")
    return done(f"This is {'also ' * (len(place.spots) > 1)}{called(name)}.")


async def keep_out(means: MissionResources, name: str) -> MissionResult:
    """Without a name, of the spot where the robot stands."""
    places, radius = means.places.all(), means.settings.places.radius
    if not name:
        name = next(n for n in (f"zone {i}" for i in range(1, 1000)) if n not in places)
        means.places.name(name, _here(means))
    elif name not in places:
        return failed(
            f"I cannot enforce that, because I do not know where {called(name)} is. Drive there, "
            f'say "this is {called(name)}", and then tell me again.'
        )
    means.places.put(name, replace(means.places.all()[name], keep_out=radius))
    centre = "where it was named" if name in places else "here"
    if name in places and places[name].is_lost:
        return failed(f"The zone is stored, but it is not enforced. {lost_place(name)}")
    return await _enforced(
        means,
        f"I will stay out of {called(name)}: {radius:g} m round {centre}. "
        f'To make that larger, say "this is also {called(name)}" at its corners.',
    )


async def _enforced(means: MissionResources, reply: str) -> MissionResult:
    robot = means.robot
    if not await robot.enforce_zones():
        return failed("The zone is stored, but it is not enforced: the arbiter does not answer.")
    if robot.mode() is Mode.OBSERVE:
        return failed("The zone is stored, but observe mode enforces nothing.")
    if robot.map_pose() is None:
        return failed(
            "The zone is stored, but I am not localised. Until I am, I only turn on the spot."
        )
    return done(reply)


def _here(means: MissionResources) -> Pose:
    if pose := means.robot.map_pose():
        return pose
    raise InputError(
        f"I do not know where I am: TF has no fresh pose in {means.settings.places.frame}. "
        "Start AMCL or a SLAM node."
    )
