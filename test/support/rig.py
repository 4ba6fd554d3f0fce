"""The dispatcher on a robot that does as it is told up to a wall, with a scripted planner."""

import asyncio
import cmath

from support.cases import quietly

from system1_agent.deliberation.commands.parser import CommandParser
from system1_agent.deliberation.commands.suggestions import Suggestions
from system1_agent.deliberation.commands.word_list import WordList
from system1_agent.deliberation.deciders.trends import Trends
from system1_agent.deliberation.memory.notes import Notes
from system1_agent.deliberation.memory.phrases import Phrases
from system1_agent.deliberation.memory.places import Places
from system1_agent.deliberation.missions.dispatcher import Dispatcher
from system1_agent.deliberation.missions.questions import Questions
from system1_agent.deliberation.missions.resources import MissionResources
from system1_agent.deliberation.missions.robot import Orders
from system1_agent.deliberation.missions.route import Route
from system1_agent.deliberation.planner.client import PlannerClient
from system1_agent.deliberation.planner.request import Choice, Step
from system1_agent.settings import Settings
from system1_agent.vocabulary import Finding, Judgment, Mode, Move, Pose, Report, Sector, Sense

PARSER = CommandParser(WordList())


def plan(*steps):
    first, *further = steps
    return Choice(first.tool, first.arguments, further=tuple(further))


def forward(metres):
    return Step("forward", {"metres": metres})


def turn(side, degrees=90):
    return Step(f"turn_{side}", {"degrees": degrees})


def go_to(place):
    return Step("go_to", {"place": place})


async def until(condition):
    while not condition():
        await asyncio.sleep(0)


class Rig:
    def __init__(self, folder, *script, wall=50.0, odometry=True, own=None, launch="", **settings):
        self.trends, self.sent, self.requests, self.shown, self.calls = Trends(), [], [], [], []
        self.script, self.wall, self.odometry = list(script), wall, odometry
        self.place, self.yaw, self.silent_on, self.held = 0j, 0.0, (), ""
        self.is_localised, self.has_nav2, self.now_in, self.docking = True, False, Mode.AUTO, []
        self.stops, self.named, self.answered = 0, [], []  # others' stops; what each order named
        self.cut_short = None  # the report of a move that a stop ends
        self.orders, self.route = Orders(self), Route()
        self.route.add(Pose())
        self.notes, self.places = (
            Notes(folder / "notes.sqlite", PARSER.words),
            Places(folder, settings.get("places", {}).get("frame", "map"), launch),
        )
        questions = Questions(lambda still_open: setattr(self, "shown", still_open))
        described = {"sensors": {"eye": {"type": "external"}}, "planner": {}, **settings}
        stored = self.route, self.notes, self.places, Phrases(folder)
        self.means = MissionResources(
            Settings.from_dict(described),
            PARSER,
            self,
            self,
            self.orders,
            *stored,
            questions,
            own or {},
        )
        client = PlannerClient(self.consult, 0) if script else None
        self.dispatcher = Dispatcher(self.means, Suggestions(PARSER), client)

    def telling(self, text, question="", show=quietly):
        return asyncio.ensure_future(self.dispatcher.tell(text, show, question))

    def tell(self, *texts):
        """The result of the last."""

        async def tell_all():
            return [await self.telling(text) for text in texts][-1]

        return asyncio.run(tell_all())

    @property
    def moves(self):
        return [(move, round(amount, 2)) for move, amount in self.sent if amount]

    async def consult(self, request, progress):
        self.requests.append(request)
        answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        if isinstance(answer, Exception):
            raise answer
        return answer

    async def evidence(self):
        return self.trends.summary(self.now())

    def now(self):
        return 1.0

    def pose(self):
        return Pose(self.place.real, self.place.imag, self.yaw) if self.odometry else None

    def map_pose(self):
        return self.pose() if self.is_localised else None

    def battery(self):
        return None

    def frame(self):
        return b"frame"

    def mode(self):
        return self.now_in

    def is_stopped(self):
        return [move for move, _ in self.sent[-1:]] == [Move.STOP]

    def last_stop(self, waited=0.0):
        return 1 + self.stops + [move for move, _ in self.sent].count(Move.STOP)

    def wanders(self):
        return [move for move, _ in self.sent[-1:]] == [Move.WANDER]

    async def answer(self, case_id, *, drop):
        self.answered.append(case_id)
        return await self.call("release_drop" if drop else "release")

    async def call(self, service):
        self.calls += [service] * (service != "status")
        return True, f"idle\n{self.held}"

    async def holding(self):
        return self.held

    async def set_mode(self, mode):
        self.now_in = mode

    async def enforce_zones(self):
        return True

    def near_dock(self, is_near):
        self.docking.append((is_near, abs(self.place)))

    def can_navigate(self):
        return self.has_nav2

    def can_dock(self):
        return False

    async def navigate(self, goal, *, in_map, progress):
        self.place = complex(goal.x, goal.y) if self.has_nav2 != "lies" else self.place

    def send(self, order):
        self.sent.append((order.move, order.amount))
        self.named.append(order)
        if order.move is Move.STOP and self.cut_short:
            self.orders.take(self.cut_short)
        if self.sent[-1] in self.silent_on:
            return
        amount = order.amount
        if order.move is Move.TURN:
            self.yaw += amount
        elif order.move is Move.GO_ROUND_LEFT:
            self.place, self.wall = self.place + 1.2, 50.0
        elif amount:
            amount = min(amount, self.wall - self.place.real) if abs(self.yaw) < 1 else amount
            for _ in range(100):
                self.place += (
                    cmath.rect(-amount if order.move is Move.BACK_UP else amount, self.yaw) / 100
                )
                self.route.add(Pose(self.place.real, self.place.imag, self.yaw))
        ahead = Sector(Finding.OBSTACLE, 0.0, 0.4, self.wall - self.place.real + 0.1)
        self.trends.take(Judgment("front", Sense.RANGE, 1.0, 0.4, sectors=(ahead,)))
        report = Report(order.id, amount == order.amount, amount, not self.odometry, "met a wall")
        asyncio.get_running_loop().call_soon(self.orders.take, report)
