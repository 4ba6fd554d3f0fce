"""Whether commands pass through the arbiter, and only through it, to a base that hears them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from ..ros_data.conversion import COMMANDS, ODOMETRY, command_from_message
from ..settings import Settings
from ..vocabulary import Endpoint, Mode, Problem, TopicSample, warning
from .graph_sample import UNNAMED, GraphSample, short

KEYBOARD = "/teleop_twist_keyboard"
KEY_DELAY = 0.7  # s after which a key that is held has begun to repeat
_REDIRECT = "send it to cmd_vel_in, through twist_mux if several"
_MOVE_THE_BASE = (
    "start Nav2 with the files that system1 nav2 writes; or have the base listen to cmd_vel_safe, "
    "and set topics: {cmd_vel_in: cmd_vel, cmd_vel: cmd_vel_safe}"
)
_NAV2 = ("/docking_server", "/behavior_server", "/velocity_smoother", "/collision_monitor")


def command_problems(settings: Settings, heard: GraphSample) -> Iterator[Problem]:
    arbiter = f"{heard.namespace}/arbiter"
    twists = [topic for topic in heard.topics.values() if topic.type in COMMANDS]
    # A running arbiter shows how it was remapped.
    sent = next((t for t in twists if _has(t.publishers, arbiter)), heard.topic("cmd_vel"))
    given = next((t for t in twists if _has(t.subscribers, arbiter)), heard.topic("cmd_vel_in"))
    if given.name == sent.name:
        yield Problem("cmd_vel", f"cmd_vel_in and cmd_vel are both {sent.name}", "rename only one")
        return
    yield from _input_problems(settings, given)
    yield from _pause_problems(settings, given)
    yield from _output_problems(settings, sent, arbiter, heard)
    for topic in twists:
        shared = {end.node for end in topic.subscribers} & {end.node for end in sent.subscribers}
        shared.discard(UNNAMED)
        if shared and topic.publishers and topic.name not in (sent.name, given.name):
            symptom = (
                f"{min(shared)} also hears {topic.name} from {topic.publishers[0].node}, "
                "which may bypass the arbiter"
            )
            remedy = "if that is the base or a mux, put it before the arbiter"
            yield warning("cmd_vel", symptom, remedy)
    if settings.mode is Mode.OBSERVE:
        yield warning("mode", "in observe mode nothing is guarded", "set mode: guard when ready")


def odometry_problems(heard: GraphSample) -> Iterator[Problem]:
    topic = heard.topic("odom")
    if topic.type == ODOMETRY and topic.messages:
        return
    others = [each.name for each in heard.of_type([ODOMETRY]) if each.publishers]
    others = [name for name in others if name != topic.name]
    remedy = f"set topics.odom: {others[0]}" if others else "publish it, or check robot.speed_error"
    yield warning("odom", f"no odometry comes on {topic.name}, so speed is only reckoned", remedy)


def clock_problems(settings: Settings, heard: GraphSample) -> Iterator[Problem]:
    if settings.use_sim_time and not heard.has_simulated_clock:
        yield Problem("clock", "use_sim_time is set, and nothing publishes /clock", "unset it")
    elif heard.has_simulated_clock and not settings.use_sim_time:
        yield warning("clock", "something publishes /clock", "in a simulation, set use_sim_time")


def _input_problems(settings: Settings, given: TopicSample) -> Iterator[Problem]:
    if not given.publishers and settings.mode is not Mode.AUTO:
        yield warning("cmd_vel_in", f"nothing publishes {given.name}", "send teleop or Nav2 there")
    for end in given.publishers:
        if COMMANDS.get(end.type) != settings.cmd_vel.input:
            symptom = f"{end.node} sends {short(end.type)}"
            yield Problem("cmd_vel_in", symptom, _retype("input", end))


def _pause_problems(settings: Settings, given: TopicSample) -> Iterator[Problem]:
    timeout = settings.cmd_vel.timeout
    gaps = [
        later - at
        for (at, message), (later, _) in pairwise(given.messages if given.type in COMMANDS else ())
        if not command_from_message(message).is_zero
    ]
    by_key = [end.node for end in given.publishers if end.node.endswith(KEYBOARD)]
    if by_key and timeout < KEY_DELAY:
        symptom = f"{by_key[0]} sends one command for each key press, which lasts {timeout:g} s"
        remedy = f"hold the key down, and set cmd_vel.timeout: {KEY_DELAY:g} to bridge its delay"
        yield warning("cmd_vel_in", symptom, remedy)
    elif not by_key and max(gaps, default=0.0) > timeout:
        symptom = f"a command to move was not repeated for {max(gaps):.1f} s, so it would stop"
        remedy = f"have the driver repeat it, or raise cmd_vel.timeout from {timeout:g}"
        yield warning("cmd_vel_in", symptom, remedy)


def _output_problems(
    settings: Settings, sent: TopicSample, arbiter: str, heard: GraphSample
) -> Iterator[Problem]:
    for end in sent.publishers:
        if end.node != arbiter:
            symptom = f"{end.node} publishes {sent.name}, which bypasses the arbiter"
            yield Problem(
                "cmd_vel", symptom, _MOVE_THE_BASE if end.node.endswith(_NAV2) else _REDIRECT
            )
    if not sent.subscribers:
        others = [t.name for t in heard.of_type(COMMANDS) if t.subscribers and "_in" not in t.name]
        instead = f", or set topics.cmd_vel: {others[0]}" if others else ""
        yield Problem("cmd_vel", f"no base listens to {sent.name}", f"start its driver{instead}")
    for end in sent.subscribers:
        if COMMANDS.get(end.type) != settings.cmd_vel.output:
            yield Problem("cmd_vel", f"{end.node} wants {short(end.type)}", _retype("output", end))
        elif end.kept:
            symptom = f"{end.node} asks for transient local QoS, and so hears no command"
            yield Problem("cmd_vel", symptom, "make its subscription volatile")


def _retype(side: str, end: Endpoint) -> str:
    if kind := COMMANDS.get(end.type):
        return f"set cmd_vel.{side}: {kind}"
    return "have it use Twist, TwistStamped or AckermannDriveStamped"


def _has(ends: list[Endpoint], node: str) -> bool:
    return any(end.node == node for end in ends)
