"""The closed sets of words. Each reads the same in code, messages, robot files and traces."""

from enum import Enum


class Word(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class Mode(Word):
    OBSERVE = "observe"
    GUARD = "guard"
    ASSIST = "assist"
    AUTO = "auto"

    @property
    def steers(self) -> bool:
        """Whether the arbiter may make motion of its own."""
        return self in (Mode.ASSIST, Mode.AUTO)


class Hold(Word):
    """What sets one stop by a rule apart from its others, so that it has another way out."""

    USUAL = ""
    OUT_OF_VIEW = "out_of_view"  # the hazard is only remembered
    SEEN_DROP = "seen_drop"  # by a camera
    ZONES_LOST = "zones_lost"
    NOT_UP = "not_up"  # the sensor has never worked


class Authority(Word):
    """The most that a sensor may do to the command."""

    ADVISE = "advise"
    SLOW = "slow"
    STOP = "stop"


class Sense(Word):
    """How a sensor perceives. Only the sense that found a hazard can show it to be gone."""

    RANGE = "range"
    DEPTH = "depth"  # as range, and its free sectors are floor that it has measured
    FLOOR = "floor"
    VISION = "vision"
    TOUCH = "touch"
    MOTION = "motion"
    OBJECT = "object"  # finds things of certain classes, and shows no ground to be free
    LABEL = "label"  # says nothing about driving, but through the user's rules


class Status(Word):
    OK = "ok"
    CANNOT_TELL = "cannot_tell"
    BROKEN = "broken"


class Finding(Word):
    UNKNOWN = "unknown"
    FREE = "free"
    OBSTACLE = "obstacle"
    DROP = "drop"


class Motion(Word):
    """The labels of a judgment whose sense is motion."""

    STEADY = "steady"
    JOLT = "jolt"  # a hard acceleration that is no impact
    IMPACT = "impact"
    TILT = "tilt"
    LIFTED = "lifted"
    FREE_FALL = "free_fall"
    STALL = "stall"
    SLIP = "slip"


class Skill(Word):
    WAIT = "wait"
    CREEP = "creep"
    BACK_UP = "back_up"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"
    GO_ROUND_LEFT = "go_round_left"
    GO_ROUND_RIGHT = "go_round_right"
    ASK_OPERATOR = "ask_operator"


class HabitAnswer(Word):
    """It is no skill: it sets a camera's opinion aside. Only a trusted planner is offered it. A
    habit that was learnt from the operator's releases gives it too, and so does a second look."""

    RELEASE = "release"


class CaseKind(Word):
    DOUBT = "doubt"  # low confidence on the path
    BLOCKED = "blocked"  # the camera is sure of a hazard that no ranger confirms
    IMPACT = "impact"
    STUCK = "stuck"
    SENSOR = "sensor"  # a required sensor has failed
    STATE = "state"  # a state of the user's has lasted beyond its time limit
    RULE = "rule"  # a rule of the user's asks, and the answers are its own


class Decider(Word):
    HABIT = "habit"
    SECOND_LOOK = "second_look"
    PLANNER = "planner"
    FALLBACK = "fallback"
    OPERATOR = "operator"


class Sequel(Word):
    """What followed a verdict."""

    PROGRESS = "progress"
    IMPACT = "impact"
    REPEATED = "repeated"  # the same case came again
    FAILED = "failed"  # the skill was stopped, or the emergency stop was pressed
    OVERTAKEN = "overtaken"  # by an order, the driver or the scene, so it shows nothing

    @property
    def is_bad(self) -> bool:
        return self not in (Sequel.PROGRESS, Sequel.OVERTAKEN)


class Action(Word):
    """What a decision did to the wanted velocity."""

    GO = "go"
    SLOW = "slow"
    STOP = "stop"
    IDLE = "idle"
