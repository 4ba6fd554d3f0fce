import sqlite3

import pytest
from support.habits import MARK, SIDE, TOY, Teacher, painted

from system1_agent.deliberation.memory import habits
from system1_agent.deliberation.memory.habit import Standing
from system1_agent.vocabulary import Attempt, CaseKind, Decider, Event, Ground, Mode, Sequel

SEEN = painted(MARK)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "habits.sqlite"


@pytest.fixture
def teacher(file):
    return Teacher(file)


def test_a_skill_becomes_a_habit_on_its_third_success_and_outlives_a_restart(teacher, file):
    teacher.teach("go_round_left", 2)
    assert teacher.ask() is None
    teacher.teach("go_round_left", 1)
    assert teacher.ask() == Teacher(file).ask() == "go_round_left"


@pytest.mark.parametrize(
    "unlike",
    [
        {"kind": CaseKind.STUCK},
        {"sensor": "rear"},
        {"mode": Mode.ASSIST},
        {"state": "docking"},
        {"stops": False},
        {"freer_side": "right"},
        {"answers": ("wait", "ask_operator")},
        {"tried": (Attempt("go_round_left", "was stopped"),)},
    ],
    ids=lambda unlike: next(iter(unlike)),
)
def test_it_answers_only_like_cases_with_what_is_possible_and_untried(teacher, unlike):
    teacher.teach("go_round_left")
    assert teacher.ask(**unlike) is None


@pytest.mark.parametrize("result", [Sequel.IMPACT, Sequel.REPEATED, Sequel.FAILED])
@pytest.mark.parametrize("answer", ["back_up", "release"])
def test_one_bad_outcome_retires_it_until_it_is_learnt_afresh(teacher, file, answer, result):
    teacher.teach(answer, pixels=SEEN)
    assert teacher.ask(SEEN) == answer
    teacher.tell(answer, result, Decider.HABIT)
    assert teacher.ask(SEEN) is Teacher(file).ask(SEEN) is None
    assert teacher.store.load()[0].retired_for == f"{result}: so it went"
    teacher.teach(answer, 2, SEEN)
    assert teacher.ask(SEEN) is None
    teacher.teach(answer, 1, SEEN)
    assert teacher.ask(SEEN) == answer


def test_a_failure_breaks_a_streak_and_an_overtaken_verdict_does_not(teacher):
    for result, answer in ((Sequel.REPEATED, None), (Sequel.OVERTAKEN, "wait")):
        teacher.teach("wait", 1)
        teacher.ask()
        teacher.tell("wait", result)
        teacher.teach("wait", 1)
        assert teacher.ask() == answer


def test_an_outcome_that_is_told_again_counts_once(teacher):
    teacher.teach("wait", 1)
    for _ in range(5):
        teacher.tell("wait")
    assert teacher.ask() is None


def test_a_release_holds_only_while_a_fresh_picture_matches(teacher):
    teacher.teach("release", pixels=SEEN)
    assert teacher.ask(painted(MARK, shift=0.02j, seed=1), mode=Mode.GUARD) == "release"
    assert teacher.ask(SEEN, stops=False) is None
    assert teacher.ask(painted(MARK, TOY)) is None
    assert teacher.ask(SEEN, age=1.0) is None
    assert teacher.ask() is None
    assert teacher.ask(SEEN, releasable=False) is None


def test_releases_of_different_things_do_not_add_up(teacher):
    marks = [painted((*MARK[:4], colour)) for colour in ((150, 0, 0), (0, 150, 0), (0, 0, 150))]
    for mark in marks:
        teacher.teach("release", 2, mark)
    assert not any(map(teacher.ask, marks))


def test_what_is_learnt_is_the_floor_at_the_release_and_not_the_cat_before_it(teacher):
    cat = painted(MARK, TOY)
    for _ in range(3):
        teacher.ask(cat)
        teacher.habits.see(Ground("eye", teacher.case.opened + 5, SIDE, SEEN))
        teacher.habits.hear(Event(teacher.case.opened + 5, "released"))
        teacher.tell("release", by=Decider.OPERATOR)
    assert (teacher.ask(cat), teacher.ask(SEEN)) == (None, "release")


@pytest.mark.parametrize("by", [Decider.PLANNER, Decider.FALLBACK, Decider.HABIT])
def test_only_the_operator_teaches_a_release(teacher, by):
    for _ in range(3):
        teacher.ask(SEEN)
        teacher.habits.hear(Event(teacher.case.opened, "released"))
        teacher.tell("release", by=by)
    assert not teacher.store.load()


def test_its_own_successes_are_counted_and_change_no_picture(teacher):
    teacher.teach("release", pixels=SEEN)
    teacher.ask(painted(MARK, seed=1))
    teacher.tell("release", by=Decider.HABIT)
    (habit,) = teacher.store.load()
    assert (habit.uses, {picture.pixels for picture in habit.pictures}) == (1, {SEEN})


def test_creeping_is_learnt_for_one_doubtful_picture_and_never_into_a_block(teacher):
    teacher.teach("creep", pixels=SEEN)
    teacher.teach("ask_operator")
    teacher.teach("cat", answers=("cat", "dog"))
    assert not teacher.store.load()
    teacher.teach("creep", pixels=SEEN, kind=CaseKind.DOUBT)
    assert teacher.ask(SEEN, kind=CaseKind.DOUBT) == "creep"
    assert teacher.ask(painted(TOY), kind=CaseKind.DOUBT) is teacher.ask(SEEN) is None


@pytest.mark.parametrize(("off", "answer"), [("enabled", "wait"), ("releases", "release")])
def test_turned_off_they_neither_answer_nor_learn_and_the_file_is_kept(teacher, file, off, answer):
    teacher.teach(answer, pixels=SEEN)
    before, without = file.read_bytes(), Teacher(file, **{off: False})
    without.teach(answer, pixels=SEEN)
    assert without.ask(SEEN) is None and file.read_bytes() == before


def test_forgetting_takes_effect_at_once(teacher, file):
    teacher.teach("wait")
    teacher.ask()
    teacher.store.forget([1])
    teacher.tell("wait", by=Decider.HABIT)
    assert teacher.ask() is None and not teacher.store.load()
    teacher.teach("wait")
    file.unlink()
    assert teacher.ask() is None


def test_past_the_limit_what_is_not_active_goes_first(teacher, monkeypatch):
    monkeypatch.setattr(habits, "MAX_HABITS", 3)
    teacher.teach("wait")
    for state in "abcd":
        teacher.teach("wait", 1, state=state)
    assert [habit.likeness.state for habit in teacher.store.load()] == ["", "c", "d"]


def test_a_damaged_file_is_a_fault_and_is_left_alone(file):
    file.write_bytes(b"not a database, but somebody's letter")
    teacher = Teacher(file)
    teacher.teach("wait")
    assert teacher.ask() is None and "habits.sqlite cannot be used" in teacher.habits.fault
    assert file.read_bytes().endswith(b"letter")
    file.unlink()
    teacher.teach("wait")
    assert (teacher.ask(), teacher.habits.fault) == ("wait", "")


def test_a_habit_that_cannot_be_stored_as_retired_is_retired_all_the_same(teacher, file):
    teacher.teach("wait")
    teacher.ask()
    other = sqlite3.connect(file)
    other.execute("BEGIN IMMEDIATE")
    teacher.tell("wait", Sequel.IMPACT, Decider.HABIT)
    other.close()
    assert "locked" in teacher.habits.fault
    assert teacher.ask() is None and not teacher.habits.fault
    assert teacher.store.load()[0].standing is Standing.RETIRED
