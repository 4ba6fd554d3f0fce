"""What the operator can do about each rule that stops the robot."""

from .decisions import Decision

START_UP = 20.0  # s
STILL_HELD = "It is still held"
_AWAY = "Take the thing away, or drive another way."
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
    "keep_out": "Drive another way, or remove the zone.",
    "detection": "Wait until the way is free.",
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


def remedy(rule: str, reason: str) -> str:
    """Empty for a rule that only slows the robot."""
    if rule == "camera" and "a drop" in reason:
        return 'If you have looked and there is none, say "no drop".'
    if rule in ("obstacle", "touched") and ("out of view" in reason or "from here" in reason):
        return 'If the thing has gone, say "release".'
    if rule == "keep_out" and any(each in reason for each in ("localised", "are unknown")):
        return 'Localise the robot or mend its zones, or else say "drive without zones".'
    return _REMEDIES.get(rule, "")


def is_start_up(decision: Decision, running: float) -> bool:
    """Whether a stop so many seconds after the start only waits for what has yet to come up."""
    return running < START_UP and (decision.rule == "starting" or decision.reason.endswith(" yet"))
