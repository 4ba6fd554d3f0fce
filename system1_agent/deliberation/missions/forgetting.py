"""Lists what the operator has taught the robot, forgets just what is named, and undoes that."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...settings.missions import Meaning
from ...vocabulary import InputError
from ..commands.word_list import LETTER, normalise
from ..memory.phrases import phrase_of
from ..memory.places import called
from .options import in_words
from .resources import Memory, MissionResources
from .result import MissionResult, done, failed, unclear

MOST_OFFERED = 5
NEAR_A_ZONE = 1.5  # m
UNDO = 'Say "undo" to bring it back.'
_KIND = re.compile(r"(?:the )?(note|phrase|place|zone) (.+)")
_UNNAMED = re.compile(r"zone \d+")  # such a place is nothing but its zone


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
    name = memory.id
    restore: Callable[[], object]
    if memory.kind == "note":
        restore = partial(means.notes.remember, memory.text)
        means.notes.remove(int(name))
    elif memory.kind == "phrase":
        restore = partial(means.phrases.learn, name, means.phrases.all()[name])
        means.phrases.forget(name)
    else:
        place = means.places.all()[name]
        restore = partial(means.places.put, name, place)
        if _UNNAMED.fullmatch(name) or not place.keep_out:
            means.places.forget(name)
        elif memory.kind == "zone":
            means.places.put(name, replace(place, keep_out=0.0))
        else:
            raise InputError(f'that is a keep-out zone too, so first say "allow {called(name)}"')
        await means.robot.enforce_zones()
    means.forgotten.clear()
    means.forgotten[memory] = restore


async def undo(means: MissionResources) -> MissionResult:
    for memory, restore in means.forgotten.items():
        restore()
        means.forgotten.clear()
        if memory.kind in ("zone", "place") and not await means.robot.enforce_zones():
            return failed(f"I have {_title(memory)} again, but the arbiter does not answer.")
        return done(f"I have {_title(memory)} again.")
    return failed("there is nothing to undo: I can only bring back what I last forgot")


async def forget(means: MissionResources, text: str) -> MissionResult:
    known, words = memories(means, []), phrase_of(text.strip("\"'"))
    found = _named(means, known, words)
    if not found and (kind := _KIND.fullmatch(words)):
        found = _named(means, [each for each in known if each.kind == kind[1]], kind[2])
    is_sure = len(found) == 1
    if not found:
        found = [each for each in known if each.kind == "note" and _holds(means, each.text, words)]
        is_sure = len(found) == 1 and _is_subject(means, found[0].text, words)
    if not found:
        return failed("no place or phrase has that name, and no note holds those words")
    if not is_sure:
        ways = (f'"forget {_title(each)}"' for each in found)
        return unclear(f"I forgot nothing. Say which: {', or '.join([*ways][:MOST_OFFERED])}.")
    await erase(means, found[0])
    return done(f"Forgot {_title(found[0]).rstrip('.')}. {UNDO}")


async def allow(means: MissionResources, name: str) -> MissionResult:
    """Without a name, the zone that the robot stands at."""
    zones = {n: place for n, place in means.places.all().items() if place.keep_out}
    if not name and (pose := means.robot.map_pose()):
        near = [n for n, z in zones.items() if z.distance(pose) < z.keep_out + NEAR_A_ZONE]
        if not near:
            return failed("no zone of mine is near; one in Nav2's mask must be removed there")
        name, zones = near[0] * (len(near) == 1), {each: zones[each] for each in near}
    if not name and zones:
        ways = ", or ".join([f'"allow {called(each)}"' for each in zones][:MOST_OFFERED])
        return unclear(f"Which zone? Say {ways}.")
    if not (zone := _named(means, [m for m in memories(means, []) if m.kind == "zone"], name)):
        return failed(f"{called(name)} is no keep-out zone" if name else "I have no zones")
    await erase(means, zone[0])
    return done(f'I may enter {called(zone[0].id)} again. Say "undo" to make it a zone again.')


def _title(memory: Memory) -> str:
    """As in "the place kitchen", but "zone 1", whose name says what it is."""
    if memory.kind in ("zone", "place") and _UNNAMED.fullmatch(memory.id):
        return memory.id
    return f"the {memory.kind} {memory.text if memory.kind == 'note' else memory.id}"


def _named(means: MissionResources, known: list[Memory], words: str) -> list[Memory]:
    """A place stands for its zone too."""
    place = means.parser.place_name(words)
    names = {"phrase": [words], "place": [place], "zone": [place, f"zone {place}"]}
    found = [
        each
        for each in known
        if (phrase_of(each.text) == words if each.kind == "note" else each.id in names[each.kind])
    ]
    has_place = any(each.kind == "place" for each in found)
    return [each for each in found if not (has_place and each.kind == "zone")]


def _holds(means: MissionResources, note: str, words: str) -> bool:
    """All of them, and a statement must not be the note's opposite."""
    said, plain = means.parser.words, normalise(note)
    denies = said.pattern(Meaning.NOT).search
    is_opposite = said.links.search(words) and bool(denies(plain)) != bool(denies(words))
    return set() < _terms(means, words) <= _terms(means, plain) and not is_opposite


def _is_subject(means: MissionResources, note: str, words: str) -> bool:
    """As "the hall rug" is of "the rug in the hall is safe", and "the kitchen" is not. The name
    of what was just forgotten was only said twice."""
    said = means.parser.words
    subject = said.small_words.sub(" ", said.links.split(normalise(note))[0])
    place = "place", means.parser.place_name(words)
    is_repeat = any((each.kind, each.id) == place for each in means.forgotten)
    return _terms(means, subject) <= _terms(means, words) and not is_repeat


def _terms(means: MissionResources, plain: str) -> set[str]:
    """Even "a" counts, which may name a room."""
    found = re.findall(rf"{LETTER}+|\d+|\w", means.parser.words.determiners.sub(" ", plain))
    return {term.removesuffix("s") if len(term) > 3 else term for term in found}
