"""What a mission or the operator asks the arbiter to do, and how it ended."""

from dataclasses import dataclass

from .words import Word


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


@dataclass(frozen=True, slots=True)
class Report:
    order_id: str
    done: bool
    amount: float = 0.0  # m or rad really covered
    estimated: bool = False  # by dead reckoning, for want of odometry
    reason: str = ""
