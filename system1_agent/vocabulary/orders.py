"""What a mission or the operator asks the arbiter to do, and how it ended."""

from dataclasses import dataclass

from .words import Word

OLDEST_ORDER = 3.0  # s
NO_KNOWN_STOP = -1  # for an order whose giver cannot have known of the last stop


class Move(Word):
    STOP = "stop"
    RESUME = "resume"
    FOLLOW = "follow"  # the driver, without wandering
    WANDER = "wander"
    SLOW_DOWN = "slow_down"
    SPEED_UP = "speed_up"
    FORWARD = "forward"
    BACK_UP = "back_up"
    TURN = "turn"
    GO_ROUND_LEFT = "go_round_left"
    GO_ROUND_RIGHT = "go_round_right"


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    move: Move
    amount: float = 0.0  # m, or rad to the left
    stamp: float = 0.0  # when it was given, by the robot's clock; 0 stands for now
    last_stop: int = 0  # the number of the last stop before that; 0 stands for the present one
    slowly: bool = False  # at half the usual pace
    agent: str = ""  # what an outside agent has asked for; empty for the operator's own order

    @property
    def ends_a_stop(self) -> bool:
        """An order to go nowhere, as each mission begins with, does not."""
        if self.move in (Move.FORWARD, Move.BACK_UP, Move.TURN):
            return bool(self.amount)
        return self.move not in (Move.STOP, Move.SLOW_DOWN, Move.SPEED_UP)


@dataclass(frozen=True, slots=True)
class Report:
    order_id: str
    done: bool
    amount: float = 0.0  # m or rad really covered
    estimated: bool = False  # by dead reckoning, for want of odometry
    reason: str = ""
    refused: bool = False  # it was not even begun
    warning: str = ""

    @classmethod
    def refusal(cls, order_id: str, why: str) -> "Report":
        return cls(order_id, done=False, reason=f"was refused: {why}", refused=True)


def out_of_date(now: float, stamp: float, named: int, last_stop: int) -> str:
    """Why an order that names this stop must not be obeyed; empty if it may be."""
    if stamp and not abs(now - stamp) <= OLDEST_ORDER:
        return f"it was given {now - stamp:.1f} s ago"
    return "" if named in (0, last_stop) else "the robot may have been stopped since it was given"


def stop_before(last_stop: int, last_stop_age: float, waited: float) -> int:
    """The stop that an order names, if it was given so many seconds ago."""
    return last_stop if last_stop_age >= waited else NO_KNOWN_STOP


def next_stop(named: int) -> int:
    """What an order names if its sender has stopped the robot once more, and may end that stop."""
    return named + 1 if named > 0 else named
