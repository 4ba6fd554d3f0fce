"""What the operator tells the robot to keep or to forget: notes, places, zones and phrases."""

from __future__ import annotations

from typing import NamedTuple

from ...vocabulary import InputError, Mode, Pose
from ..commands.word_list import normalise
from ..memory.phrases import phrase_of
from ..memory.places import lost_place
from .options import in_words
from .resources import MissionResources
from .result import MissionResult, done, failed


class Memory(NamedTuple):
    kind: str
    id: str
    text: str


def memories(means: MissionResources, faults: list[str]) -> list[Memory]:
    """A file that cannot be read adds to `faults`, and hides nothing else."""

    def notes() -> list[Memory]:
        return [Memory("note", str(number), text) for number, text in means.notes.all().items()]

    def places() -> list[Memory]:
        found = []
        for name, place in means.places.all().items():
            spot, lost = place.spots[0], ", lost and not used until it is named again"
            where = lost if place.is_lost else f", at x {spot.x:.1f} m and y {spot.y:.1f} m"
            found.append(Memory("place", name, name + where))
            if place.keep_out:
                reach = f"{name}, and {place.keep_out:g} m round it"
                found.append(Memory("zone", name, reach + lost * place.is_lost))
        return found

    def phrases() -> list[Memory]:
        known = means.phrases.all().items()
        return [
            Memory("phrase", text, f'"{text}" means: {in_words(steps)}') for text, steps in known
        ]

    found = []
    for read in (places, notes, phrases):
        try:
            found += read()
        except InputError as error:
            faults.append(str(error))
    return found


async def erase(means: MissionResources, memory: Memory) -> None:
    """Of one that `memories` has listed."""
    if memory.kind == "note":
        means.notes.remove(int(memory.id))
    elif memory.kind == "phrase":
        means.phrases.forget(memory.id)
    else:
        if memory.kind == "zone":
            means.places.keep_out(memory.id, 0.0)
        else:
            means.places.forget(memory.id)
        await means.robot.enforce_zones()


async def forget(means: MissionResources, text: str) -> MissionResult:
    """The phrase or the place of just that name, or else every note that holds those words."""
    names = {"phrase": phrase_of(text.strip("\"'")), "place": means.parser.place_name(text)}
    for memory in memories(means, []):
        if names.get(memory.kind) == memory.id:
            await erase(means, memory)
            return done(f"Forgot the {memory.kind} {memory.text}.")
    if forgotten := means.notes.forget(text):
        return done(f"Forgot: {'; '.join(forgotten)}")
    return failed("no place or phrase has that name, and no note holds those words")


def remember(means: MissionResources, text: str) -> MissionResult:
    words, plain = means.parser.words, normalise(text)
    place = place_here(means) if words.this_spot.search(plain) else ""
    means.notes.remember(f"{text} (in the {place})" if place else text)
    is_fact = words.links.search(plain) and not words.wishes.search(plain)
    if not is_fact and (means.parser.forbids(plain) or words.wishes.search(plain)):
        return failed(
            "I cannot enforce that. I have kept it only as a note, which limits nothing. "
            'I can enforce "stay out of" a named place, and "slow down".'
        )
    return done(f"Noted, for the {place}." if place else "Noted.")


def recall(means: MissionResources, about: str) -> list[str]:
    """Notes only help, so a file that cannot be read costs no case and no mission."""
    try:
        return means.notes.recall(about, place_here(means))
    except InputError:
        return []


def place_here(means: MissionResources) -> str:
    try:
        return means.places.at(means.robot.map_pose(), means.settings.places.radius)
    except InputError:
        return ""


async def name_place(means: MissionResources, name: str, *, extends: bool) -> MissionResult:
    means.places.name(name, _here(means), extends=extends)
    place = means.places.all()[name]
    if place.keep_out:
        return await _enforced(means, f"The zone of the {name} now reaches to here.")
    return done(f"This is {'also ' * (len(place.spots) > 1)}the {name}.")


async def keep_out(means: MissionResources, name: str) -> MissionResult:
    """Without a name, of the spot where the robot stands."""
    places, radius = means.places.all(), means.settings.places.radius
    if not (name := name or place_here(means)):
        name = next(n for n in (f"zone {i}" for i in range(1, 1000)) if n not in places)
        means.places.name(name, _here(means))
    elif name not in places:
        return failed(
            f"I cannot enforce that, because I do not know where the {name} is. Drive there, "
            f'say "this is the {name}", and then tell me again.'
        )
    means.places.keep_out(name, radius)
    if name in places and places[name].is_lost:
        return failed(f"The zone is stored, but it is not enforced. {lost_place(name)}")
    return await _enforced(
        means,
        f"I will stay out of the {name}: {radius:g} m round where it was named. "
        f'To make that larger, say "this is also the {name}" at its corners.',
    )


async def allow(means: MissionResources, name: str) -> MissionResult:
    place = means.places.all().get(name)
    if not (place and place.keep_out):
        return failed(f"the {name} is no keep-out zone")
    await erase(means, Memory("zone", name, ""))
    return done(f"I may enter the {name} again.")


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
