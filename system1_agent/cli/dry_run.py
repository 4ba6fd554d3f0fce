"""`system1 tell --dry-run`: how a sentence is understood, without a robot and without a planner."""

from __future__ import annotations

import argparse
import json

from ..deliberation.commands.parser import STOP, CommandParser, Steps, Unclear, meaning_of, steps_of
from ..deliberation.commands.suggestions import Suggestions
from ..deliberation.commands.word_list import WordList
from ..deliberation.memory.phrases import Phrases, phrase_of
from ..deliberation.memory.places import Places
from ..deliberation.missions.options import in_words, moves, too_much
from ..recording.storage import storage_folder
from ..settings import load_settings
from ..settings.missions import MissionSettings, PlaceSettings


def dry_run(text: str, options: argparse.Namespace) -> int:
    settings = load_settings(options.config) if options.config else None
    limits = settings.missions if settings else MissionSettings()
    folder = storage_folder(settings, options.namespace)
    parser = CommandParser(WordList(limits.words))
    places = Places(folder, (settings.places if settings else PlaceSettings()).frame).all()
    understood, reply = parser.understand(text, places), ""
    if understood != STOP and (stored := Phrases(folder).all().get(phrase_of(text))):
        understood = meaning_of(stored)
    steps = steps_of(understood)
    if isinstance(understood, Unclear):
        reply = understood.question
    elif understood is None:
        suggestions = Suggestions(parser)
        guess = suggestions.by_spelling(text, places) or suggestions.by_intent(text)
        meant = in_words(steps_of(parser.understand(guess, places)))
        reply = f"Did you mean: {meant}?" if guess else "That is no plain command."
    else:
        reply = too_much(steps, limits)
    if reply and parser.stops.begins_with_stop(text):
        reply = f"The robot would stop. {reply}"
    found = {
        "understood": bool(steps),
        "moves": isinstance(understood, Steps) and moves(steps) and not reply,
        "steps": [{"tool": step.tool, **step.arguments} for step in steps],
        "reply": reply,
    }
    print(json.dumps(found) if options.json else reply or in_words(steps))
    return 0 if steps else 3
