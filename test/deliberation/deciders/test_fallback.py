from dataclasses import replace

import pytest
from support.cases import SKILLS, make_case

from system1_agent.deliberation.deciders.fallback import fallback_verdict
from system1_agent.vocabulary import Attempt, CaseKind, Decider


def sequence(case):
    answers = []
    while "ask_operator" not in answers:
        verdict = fallback_verdict(replace(case, tried=tuple(Attempt(a, "") for a in answers)))
        assert (verdict.case_id, verdict.by) == (case.id, Decider.FALLBACK)
        answers.append(verdict.answer)
    return " ".join(answers)


def test_the_table_for_a_doubt():
    assert sequence(make_case(answers=SKILLS, freer_side="right")) == (
        "wait go_round_right go_round_left creep back_up turn_right turn_left ask_operator"
    )


@pytest.mark.parametrize("kind", sorted(set(CaseKind) - {CaseKind.DOUBT}))
def test_it_creeps_through_nothing_but_doubt(kind):
    assert "creep" not in sequence(make_case(kind=kind, answers=SKILLS))


def test_it_keeps_to_what_is_possible():
    assert sequence(make_case(answers=("ask_operator", "turn_right"))) == "turn_right ask_operator"


def test_it_guesses_no_label_and_drives_on_no_failed_sensor():
    labels = make_case(kind=CaseKind.RULE, answers=("wait", "empty_shelf", "ask_operator"))
    assert sequence(labels) == "ask_operator"
    assert sequence(make_case(kind=CaseKind.SENSOR, answers=SKILLS)) == "ask_operator"
