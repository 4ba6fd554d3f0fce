"""System 1 reads a plan against the request, before anything moves."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...settings.missions import Meaning
from ..commands import lexer
from ..commands.parser import CommandParser
from ..commands.word_list import normalise
from ..planner.request import Option, Step
from .options import in_words
from .wishes import Wish, wishes_in

LEAST = {"metres": 0.01, "degrees": 1.0, "seconds": 0.05}
# What an amount that the request does not give may come to, without the operator's word.
MOST_UNSAID = {"metres": 0.5, "degrees": 45.0}
ONCE_IS_ENOUGH = ("go_to", "come_back", "dock", "undock", "approach", "look", "recall")
MOST_UNKNOWN = 2  # words in a clause, beyond which they may say more than a verb would
_TELLS = ("look", "recall", "ask_operator")


class Review(NamedTuple):
    steps: tuple[Step, ...]  # without those that do nothing or repeat
    faults: tuple[str, ...]  # where the plan departs from the request; the planner may mend these
    doubts: tuple[str, ...]  # what cannot be told from the words, so only the operator can say


class Editor:
    def __init__(
        self,
        request: str,
        parser: CommandParser,
        places: Collection[str],
        own: Mapping[str, Option],
    ) -> None:
        """`own` holds the user's tools."""
        self._plain, self._parser, self._places, self._own = normalise(request), parser, places, own
        self._wishes = [self._with_own_tool(w) for w in wishes_in(self._plain, parser, places)]
        self._read = [wish for wish in self._wishes if wish.tools]

    def review(self, plan: Sequence[Step]) -> Review:
        steps = self._trimmed(plan)
        faults, rest = list(self._lost_numbers(steps)), list(steps)
        extra, unsaid = list[Step](), list[Step]()
        for wish in self._read:
            at = next((at for at, step in enumerate(rest) if self._meets(wish, step)), None)
            if at is None:
                faults.append(f'no step does "{wish.words}" in its turn')
                continue
            unsaid += [rest[at]] * _is_more_than_said(wish, rest[at])
            extra, rest = extra + rest[:at], rest[at + 1 :]
        extra = [step for step in extra + rest if step.tool not in _TELLS]
        for step in (step for step in extra if step.tool == "go_to"):
            if str(step.arguments["place"]) not in self._plain:
                faults.append(f'the request does not name the place "{step.arguments["place"]}"')
        if len(self._read) == len(self._wishes):
            faults += [f'the request does not ask for "{in_words([step])}"' for step in extra]
        doubts = [*self._doubts(), *(f'it chose the amount of "{in_words([s])}"' for s in unsaid)]
        if not steps:
            faults.append("the plan does nothing")
        return Review(tuple(steps), tuple(faults), tuple(doubts))

    def own_reading(self) -> tuple[Step, ...]:
        """The steps that the words themselves give; none unless every clause gives just one."""
        steps = [wish.as_step() for wish in self._wishes]
        is_whole = all(steps) and not any(self._doubts())
        return tuple(filter(None, steps)) if is_whole else ()

    def _trimmed(self, plan: Sequence[Step]) -> list[Step]:
        steps: list[Step] = []
        for given in plan:
            step = self._with_plain_name(given)
            is_idle = step.tool not in self._own and any(
                name in LEAST and float(value) < LEAST[name]
                for name, value in step.arguments.items()
            )
            asked = sum(self._meets(wish, step) for wish in self._read)
            is_enough = step.tool in ONCE_IS_ENOUGH or 0 < asked <= steps.count(step)
            if not (is_idle or (steps[-1:] == [step] and is_enough)):
                steps.append(step)
        return steps

    def _with_plain_name(self, step: Step) -> Step:
        if step.tool != "go_to":
            return step
        given = str(step.arguments["place"]).replace("_", " ")
        return Step("go_to", {"place": self._parser.place_name(given) or normalise(given)})

    def _meets(self, wish: Wish, step: Step) -> bool:
        return step.tool in wish.tools if step.tool in self._own else wish.is_met_by(step)

    def _with_own_tool(self, wish: Wish) -> Wish:
        """A user's tool is asked for by a word of its name or of its description."""
        said = set(re.findall(r"\w{4,}", wish.words))
        named = tuple(
            name
            for name, option in self._own.items()
            if said & set(re.findall(r"[^\W_]{4,}", f"{name} {option.consequence}".lower()))
        )
        return wish._replace(tools=named) if len(named) == 1 and not wish.tools else wish

    def _lost_numbers(self, steps: Sequence[Step]) -> Iterator[str]:
        given = [v for step in steps for v in step.arguments.values() if not isinstance(v, str)]
        for wish in self._wishes:
            for number in wish.numbers:
                if not any(math.isclose(number, value, rel_tol=0.03) for value in given):
                    yield f'no step has the number in "{wish.words}"'

    def _doubts(self) -> Iterator[str]:
        parser, plain = self._parser, self._plain
        if parser.forbids(plain) or parser.is_question(plain) or not self._wishes:
            yield "the words may be no order"
        elif caution := parser.words.cautions.search(
            parser.words.polite.sub("", plain).replace("after that", "")
        ):
            yield f'I cannot check what "{caution[0]}" asks for'
        elif slowly := parser.words.pattern(Meaning.SLOWLY).search(plain):
            yield f'a plan cannot do "{slowly[0]}"'
        for wish in dict.fromkeys(self._wishes):
            if not wish.tools or (self._names_a_thing(wish) and wish.tools[0] not in self._own):
                yield f'I cannot check "{wish.words}"'

    def _names_a_thing(self, wish: Wish) -> bool:
        """Such as "the red box", which no measurement can confirm."""
        tokens = self._parser.lexer.tokens(wish.words, self._places)
        unknown = [token for token in tokens if token.kind == lexer.WORD]
        return len(unknown) > MOST_UNKNOWN or self._parser.names_a_thing(wish.words, unknown)


def _is_more_than_said(wish: Wish, step: Step) -> bool:
    return wish.is_open and any(
        name in MOST_UNSAID and not isinstance(value, str) and value > MOST_UNSAID[name]
        for name, value in step.arguments.items()
    )
