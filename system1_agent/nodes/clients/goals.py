"""The operator's words as a goal that names the stop which it may end."""

from system1_agent import action, msg

from ..base.messages import stop_named


def mission_goal(
    text: str, question: str, decision: msg.Decision | None, waited: float
) -> action.Mission.Goal:
    """The words were given `waited` seconds before `decision`, the newest, was heard."""
    # Half of a letter, as from bytes that are no UTF-8, fits into no ROS message.
    text, question = (each.encode(errors="replace").decode() for each in (text, question))
    goal = action.Mission.Goal(text=text, question=question, last_stop=stop_named(decision, waited))
    if decision:
        goal.stamp = decision.stamp
    return goal
