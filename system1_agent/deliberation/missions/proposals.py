"""What the robot offers to do where it is not sure of the words, and what a "yes" teaches it."""

from __future__ import annotations

import asyncio

from ...vocabulary import InputError
from ..commands.parser import Say, meaning_of, steps_of
from ..commands.word_list import normalise
from ..memory.phrases import phrase_of
from ..planner.request import Step
from ..text import inert, mask
from .options import GO_ON, in_words
from .questions import YES_OR_NO, Proposal
from .resources import MissionResources
from .result import MissionResult, unclear

PROPOSAL_LASTS = 120.0  # s


def propose(
    means: MissionResources, question: str, steps: tuple[Step, ...], phrase: str = ""
) -> MissionResult:
    proposal = Proposal(question, YES_OR_NO, steps=steps, phrase=phrase)
    means.questions.put(proposal)
    asyncio.get_running_loop().call_later(PROPOSAL_LASTS, means.questions.withdraw, proposal)
    return unclear(question)


def suggest(means: MissionResources, text: str, guess: str) -> MissionResult:
    steps = steps_of(means.parser.understand(guess, means.places.all()))
    return propose(means, f"Did you mean: {in_words(steps)}?", steps, text)


def ask_to_go_on(means: MissionResources, text: str, rest: tuple[Step, ...]) -> MissionResult:
    paused = f'I have stopped, because I did not understand "{inert(mask(text), 80)}".'
    if not rest:
        return unclear(f"{paused} What should I do?")
    left = "" if rest == GO_ON else f" with: {in_words(rest)}"
    return propose(means, f"{paused} Shall I go on{left}?", rest)


def learn(means: MissionResources, proposal: Proposal) -> str:
    """Gives a line to add to the reply, or nothing."""
    plain = normalise(proposal.phrase)
    # A negation or a question must never come to move the robot unasked.
    is_no_order = means.parser.forbids(plain) or means.parser.is_question(plain)
    if not plain or (is_no_order and not isinstance(meaning_of(proposal.steps), Say)):
        return ""
    try:
        means.phrases.learn(proposal.phrase, proposal.steps)
    except InputError as error:
        return f"\nThe phrase was not learnt: {error}"
    return f'\nI have learnt that phrase. To drop it, say "forget {phrase_of(plain)}".'
