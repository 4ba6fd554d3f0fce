"""The short fixed table that decides a case when no planner does."""

from ...vocabulary import Case, CaseKind, Decider, HabitAnswer, Skill, Verdict

_SKILLS = frozenset(skill.value for skill in (*Skill, HabitAnswer.RELEASE))


def fallback_verdict(case: Case) -> Verdict:
    """The first line of the table that is possible in the case and has not been tried."""
    tried = {attempt.answer for attempt in case.tried}
    for skill, reason in _table(case):
        if skill in case.answers and skill not in tried:
            return Verdict(case.id, skill.value, Decider.FALLBACK, reason)
    reason = "all else has been tried" if tried else "only the operator can tell"
    return Verdict(case.id, Skill.ASK_OPERATOR.value, Decider.FALLBACK, reason)


def _table(case: Case) -> list[tuple[Skill, str]]:
    # No manoeuvre repairs a sensor, and a guessed label would fire a rule of the user's.
    if case.kind is CaseKind.SENSOR or not _SKILLS.issuperset(case.answers):
        return []
    freer, other = ("right", "left") if case.freer_side == "right" else ("left", "right")
    creep = [(Skill.CREEP, "it is a doubt, not a block")] if case.kind is CaseKind.DOUBT else []
    return [
        (Skill.WAIT, "it may pass by itself"),
        (Skill(f"go_round_{freer}"), f"the {freer} is the freer side"),
        (Skill(f"go_round_{other}"), f"no way round was found on the {freer}"),
        *creep,
        (Skill.BACK_UP, "no way on was found"),
        (Skill(f"turn_{freer}"), f"the {freer} is the freer side"),
        (Skill(f"turn_{other}"), f"no way was found on the {freer}"),
    ]
