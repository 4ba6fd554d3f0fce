"""What the operator can do about each rule that stops the robot."""

from .decisions import Decision
from .words import Hold

START_UP = 20.0  # s
_AWAY = "Take the thing away, or drive another way."
_GONE = 'If the thing has gone, say "release".'
_RESET = 'Find the cause, and then say "reset".'
_REMEDIES = {
    "emergency_stop": 'Release the emergency stop, and then say "reset".',
    "no_heartbeat": "Start the node that publishes system1/estop.",
    "bad_command": "Repair the node that publishes cmd_vel_in.",
    "old_command": "Check the link to the driver, and let go of the controls for a few seconds.",
    "bad_wiring": "Mend that. If it is about a topic, system1 doctor names the one to change.",
    "repeated_impacts": _RESET,
    "repeated_braking": _RESET,
    "told_to_stop": 'Say "resume".',
    "awaits_zero": "Let go of the controls for a moment.",
    "starting": "Wait until all nodes are up.",
    "lifted": "Put the robot down.",
    "tilt": "Put the robot on level ground.",
    "impact": "Wait a moment.",
    "failed_sensor": "Check that sensor's cable and its driver.",
    "drop": "Drive away from the edge.",
    "obstacle": _AWAY,
    "keep_out": 'Drive another way, or say "remove the zone".',
    "detection": "Wait until the way is free. If it is, turn away, or back away to look again.",
    "moving_object": "Wait until it has passed.",
    "unseen_floor": 'If you can see that there is floor, say "no drop".',
    "touched": _AWAY,
    "camera": 'If that is only floor, say "release" and drive over it. The robot then learns it.',
    "deep_doubt": 'If that is only floor, say "release".',
    "obstacle_coverage": "Turn so that a sensor looks that way.",
    "drop_coverage": "Turn so that a sensor for drops looks that way.",
    "user_stop": "That is a rule in your robot file.",
    "user_cap": "That is a rule in your robot file.",
    "low_battery": "Charge the battery.",
}
_SPECIAL = {
    ("camera", Hold.SEEN_DROP): 'If you have looked and there is none, say "no drop".',
    ("drop", Hold.OUT_OF_VIEW): (
        "Drive away from the edge. If there is none, back off half a metre and come again, or turn "
        "on the spot, so that a sensor looks there anew. It is also forgotten after a few metres."
    ),
    ("obstacle", Hold.OUT_OF_VIEW): _GONE,
    ("touched", Hold.OUT_OF_VIEW): _GONE,
    ("keep_out", Hold.ZONES_LOST): (
        'Localise the robot or mend its zones, or else say "drive without zones".'
    ),
}
_COMMANDS: dict[str | tuple[str, Hold], str] = {
    **dict.fromkeys(("emergency_stop", "repeated_impacts", "repeated_braking"), "reset"),
    "told_to_stop": "resume",
    "keep_out": "remove the zone",
    "unseen_floor": "no drop",
    "camera": "release",
    "deep_doubt": "release",
    ("camera", Hold.SEEN_DROP): "no drop",
    ("obstacle", Hold.OUT_OF_VIEW): "release",
    ("touched", Hold.OUT_OF_VIEW): "release",
    ("keep_out", Hold.ZONES_LOST): "drive without zones",
}


def remedy(rule: str, hold: Hold) -> str:
    """Empty for a rule that only slows the robot."""
    return _SPECIAL.get((rule, hold)) or _REMEDIES.get(rule, "")


def command_for(rule: str, hold: Hold) -> str:
    """The one that the remedy quotes, which the live page offers as a button; empty if none."""
    return _COMMANDS.get((rule, hold)) or _COMMANDS.get(rule, "")


def is_start_up(decision: Decision, running: float) -> bool:
    """Whether a stop so many seconds after the start only waits for what has yet to come up."""
    return running < START_UP and (decision.rule == "starting" or decision.hold is Hold.NOT_UP)
