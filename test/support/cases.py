"""Cases for the tests of System 2."""

from system1_agent.vocabulary import Case, CaseKind, Mode, Skill

SKILLS = tuple(skill.value for skill in Skill)


def make_case(**changes):
    fields = {
        "id": "7",
        "kind": CaseKind.DOUBT,
        "opened": 10.0,
        "mode": Mode.AUTO,
        "summary": "the camera is unsure of the floor 0.5 m ahead",
        "answers": ("wait", "back_up", "ask_operator"),
    }
    return Case(**{**fields, **changes})


def quietly(*_):
    """Takes progress, and does nothing with it."""
