"""The longer ways: to a place, back, and to the dock. Nav2 drives them if it is there."""

from __future__ import annotations

import cmath
import math

from ...vocabulary import Move, Pose, wrap
from ..memory.places import called, lost_place
from .moves import Moves, apart
from .resources import MissionResources
from .tool import ToolError

CLOSE_ENOUGH, ALIGNED = 0.04, 0.06  # m and rad
LAST_METRES = 0.5  # before the dock
OFF_THE_DOCK = 0.3  # m
AT_THE_DOCK = 0.25  # m within which being stopped means having reached it
ARRIVED = 0.5  # m; Nav2's own tolerance is 0.25 m
LONGEST_LEG = 1.0  # m, after which it takes aim again


class Travel:
    """Each way raises ToolError unless the robot is then measured to be at its goal."""

    def __init__(self, means: MissionResources, moves: Moves) -> None:
        self._means, self._moves, self._robot = means, moves, means.robot

    def check(self, name: str) -> Pose:
        """Where that place is, if the robot can go there."""
        places = self._means.places.all()
        if (place := places.get(name)) is None:
            raise ToolError("refused", unknown_place(name))
        if place.is_lost:
            raise ToolError("refused", lost_place(name))
        for each, zone in {name: place, **places}.items():
            if not zone.is_lost and zone.distance(place.spots[0]) < zone.keep_out:
                raise ToolError(
                    "refused",
                    f'I must stay out of {called(each)}, until you say "allow {called(each)}".',
                )
        if not self._means.navigation.can_navigate():
            raise ToolError(
                "refused", "going to a place needs Nav2, and navigate_to_pose has no server"
            )
        return place.spots[0]

    async def go_to(self, name: str) -> None:
        goal = self.check(name)
        await self._navigate(goal, in_map=True)
        _arrive(self._robot.map_pose(), goal)

    async def come_back(self, goal: Pose | None) -> None:
        if goal is None:
            raise ToolError("refused", "it does not know where it set off, for want of odometry")
        if self._means.navigation.can_navigate():
            await self._navigate(goal, in_map=False)
        else:
            await self._retrace(goal, docks=False)
        _arrive(self._robot.pose(), goal)

    async def dock(self) -> str:
        """Tells what it did."""
        navigation, start = self._means.navigation, self._means.route.start
        try:
            if navigation.can_dock():
                await self._moves.order(Move.FOLLOW)
                await navigation.dock(self._robot.near_dock)
                return "docked"
            if start is None:
                raise ToolError(
                    "refused", "there is no docking server, and no odometry since the start"
                )
            await self._retrace(start, docks=True)
        finally:
            self._robot.near_dock(False)
        _arrive(self._robot.pose(), start)
        battery = self._robot.battery()
        charging = "and is charging" if battery and battery.charging else "but is not charging yet"
        return f"is back at its start, {charging}"

    async def undock(self) -> None:
        if self._means.navigation.can_dock():
            await self._moves.order(Move.FOLLOW)
            try:
                self._robot.near_dock(True)
                return await self._means.navigation.undock()
            finally:
                self._robot.near_dock(False)
        if abs((await self._moves.order(Move.FORWARD, OFF_THE_DOCK)).amount) < OFF_THE_DOCK / 2:
            await self._moves.complete(Move.TURN, math.pi)  # it was facing the dock
            await self._moves.complete(Move.FORWARD, OFF_THE_DOCK)
        return None

    async def _navigate(self, goal: Pose, *, in_map: bool) -> None:
        await self._moves.order(Move.FOLLOW)
        await self._means.navigation.navigate(goal, in_map=in_map, progress=self._moves.show)

    async def _retrace(self, goal: Pose, *, docks: bool) -> None:
        way = self._means.route.way_to(goal, self._here())
        if way is None:
            raise ToolError("refused", "the way back is lost, since the odometry has jumped")
        for number, corner in enumerate(way):
            beyond = sum(abs(a - b) for a, b in zip(way[number:], way[number + 1 :], strict=False))
            if not await self._drive_to(corner, beyond if docks else math.inf):
                break
        if abs(turn := wrap(goal.yaw - self._here().yaw)) > ALIGNED:
            await self._moves.complete(Move.TURN, turn)

    async def _drive_to(self, corner: complex, beyond: float) -> bool:
        """The dock lies so far `beyond` the corner. False if the robot has met it already."""
        while abs(offset := corner - complex((at := self._here()).x, at.y)) > CLOSE_ENOUGH:
            if abs(turn := wrap(cmath.phase(offset) - at.yaw)) > ALIGNED:
                await self._moves.complete(Move.TURN, turn)
            spare = abs(offset) + beyond - LAST_METRES
            is_near = spare < 2 * CLOSE_ENOUGH
            self._robot.near_dock(is_near)
            length = min(abs(offset), LONGEST_LEG, math.inf if is_near else spare)
            try:
                await self._moves.complete(Move.FORWARD, length)
            except ToolError as error:
                if abs(offset) - error.amount + beyond > AT_THE_DOCK:
                    raise
                return False
            if length == abs(offset):
                break
        return True

    def _here(self) -> Pose:
        if pose := self._robot.pose():
            return pose
        raise ToolError("refused", "retracing its path needs odometry, and there is none")


def unknown_place(name: str) -> str:
    return f'I do not know {called(name)}. Drive there, and say "this is {called(name)}".'


def _arrive(pose: Pose | None, goal: Pose) -> None:
    if pose is None:
        raise ToolError("missed", "it cannot tell whether it has arrived")
    if (miss := apart(pose, goal)) > ARRIVED:
        raise ToolError("missed", f"it has ended {miss:.1f} m off its goal")
