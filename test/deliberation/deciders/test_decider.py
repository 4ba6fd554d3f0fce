import asyncio

from support.cases import make_case, quietly

from system1_agent.deliberation.deciders.decider import Inquiry, decide
from system1_agent.vocabulary import Decider, Verdict


class Quick:
    def __init__(self, asked, name, answers=False):
        self.asked, self.name, self.answers = asked, name, answers

    def answer(self, inquiry):
        self.asked.append(self.name)
        return Verdict(inquiry.case.id, self.name, Decider.HABIT) if self.answers else None


class Slow(Quick):
    async def answer(self, inquiry):
        return super().answer(inquiry)


def test_deciders_are_asked_in_order_until_one_answers_and_quick_ones_at_once():
    asked = []
    deciders = [Quick(asked, "a"), Slow(asked, "b"), Quick(asked, "c", True), Quick(asked, "d")]
    deciding = decide(deciders, Inquiry(make_case(), 1.0, quietly))
    assert asked == ["a"]
    assert asyncio.run(deciding).answer == "c"
    assert asked == ["a", "b", "c"]
