import asyncio

from support.cases import make_case, quietly

from system1_agent.deliberation.deciders.decider import Inquiry, decide
from system1_agent.vocabulary import Decider, Verdict


class Scripted:
    def __init__(self, asked, name, answers=False):
        self.asked, self.name, self.answers = asked, name, answers

    async def answer(self, inquiry):
        self.asked.append(self.name)
        return Verdict(inquiry.case.id, self.name, Decider.HABIT) if self.answers else None


def test_deciders_are_asked_in_order_until_one_answers():
    asked = []
    deciders = [Scripted(asked, "a"), Scripted(asked, "b", True), Scripted(asked, "c")]
    assert asyncio.run(decide(deciders, Inquiry(make_case(), 1.0, quietly))).answer == "b"
    assert asked == ["a", "b"]
