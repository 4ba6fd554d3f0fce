import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.habits import MARK, TOY, Teacher, painted

from system1_agent.deliberation.memory.habit_store import FORMAT, HabitStore
from system1_agent.vocabulary import InputError

SAMPLES = Path(__file__).parents[2] / "stored/samples"
# Forks a writer for each file and number. The writer saves habits with ever more pictures,
# and is killed at that step of SQLite's virtual machine. A cache of one page makes it write to the
# file in the middle of a transaction.
WRITER = """
import itertools, os, signal, sqlite3, sys
from pathlib import Path
from system1_agent.deliberation.memory.habit import Habit, Likeness
from system1_agent.deliberation.memory.floor_pictures import FloorPicture
from system1_agent.deliberation.memory.habit_store import HabitStore

picture, connect = FloorPicture(0.6, bytes(range(256)) * 36), sqlite3.connect
for file, last in zip(sys.argv[1::2], map(int, sys.argv[2::2])):
    if pid := os.fork():
        print(os.waitpid(pid, 0)[1])
        continue
    steps = itertools.count()
    def doomed(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA cache_size = 1")
        database.execute("PRAGMA synchronous = OFF")
        kill = lambda: next(steps) >= last and os.kill(os.getpid(), signal.SIGKILL)
        database.set_progress_handler(kill, 1)
        return database
    sqlite3.connect, habit = doomed, Habit(Likeness("eye", ""), "release")
    while True:
        habit.streak += 1
        habit.pictures.append(picture)
        HabitStore(Path(file)).save(habit)
"""


def test_a_kill_at_any_moment_leaves_whole_habits(tmp_path):
    moments = [*range(0, 300, 20), *random.Random(0).sample(range(300, 1500), 15)]
    files = [tmp_path / f"{moment}.sqlite" for moment in moments]
    arguments = [str(each) for pair in zip(files, moments, strict=True) for each in pair]
    ends = subprocess.run(
        [sys.executable, "-c", WRITER, *arguments],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert ends.stdout.split() == [str(signal.SIGKILL.value)] * len(files)
    assert len(list(tmp_path.glob("*-journal"))) > 5
    streaks = set()
    for file in files:
        for habit in HabitStore(file).load():
            assert len(habit.pictures) == habit.streak
            streaks.add(habit.streak)
        teacher = Teacher(file)
        teacher.teach("wait", 1)
        assert not teacher.habits.fault
    assert len(streaks) > 2


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_sample_of_each_format_opens_answers_and_learns(tmp_path, version):
    """The samples are never written again: a new format adds one."""
    teacher = Teacher(Path(shutil.copy(SAMPLES / f"format_{version}/habits.sqlite", tmp_path)))
    assert [f"{habit.standing}: {habit}" for habit in teacher.store.load()] == [
        "active: when eye holds the robot and the floor looks as in its pictures: release",
        "active: in auto mode, when eye calls the way blocked and the left is freer: go round left",
        "retired: in auto mode, in state docking, when eye calls the way blocked: back up",
    ]
    assert teacher.ask(painted(MARK, seed=9)) == "release"
    assert teacher.ask(painted(MARK, TOY)) == "go_round_left"
    teacher.teach("wait", state="new")
    assert teacher.ask(state="new") == "wait"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (f"PRAGMA user_version = {FORMAT + 1}", f"its format is {FORMAT + 1}"),
        ("PRAGMA application_id = 0", "something other than habits"),
        ("UPDATE habits SET standing = 'odd'", "odd"),
        ("UPDATE habits SET changed = 1e300", "time"),
        ("UPDATE pictures SET pixels = x'00'", "48 by 48"),
        ("DROP TABLE pictures", "no such table"),
    ],
)
def test_a_file_that_it_does_not_understand_is_refused_and_kept(tmp_path, damage, message):
    file = Path(shutil.copy(SAMPLES / "format_1/habits.sqlite", tmp_path))
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(damage)
    before = file.read_bytes()
    with pytest.raises(InputError, match=message):
        HabitStore(file).load()
    teacher = Teacher(file)
    teacher.teach("wait")
    assert teacher.ask() is None and file.read_bytes() == before


def test_reading_creates_nothing(tmp_path):
    assert HabitStore(tmp_path / "new/habits.sqlite").load() == []
    assert not list(tmp_path.iterdir())
