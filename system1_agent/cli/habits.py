"""Lists a robot's habits as rules, or forgets them. The robot may be running.

examples: system1 habits --config robot.yaml
          system1 habits forget 3 7
          system1 habits forget --all
"""

import argparse
import json
from datetime import datetime, timezone
from pathlib import Path

from ..deliberation.memory.habit import Habit, Standing
from ..deliberation.memory.habit_store import FILE_NAME, HabitStore
from ..deliberation.text import shorten
from ..recording.storage import storage_folder
from ..settings import load_settings
from ..vocabulary import InputError

PATIENCE = 5.0  # s to wait for a robot that is writing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "forget"), default="list")
    parser.add_argument("ids", nargs="*", type=int, metavar="ID", help="the habits to forget")
    parser.add_argument("--all", action="store_true", help="forget every habit")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--config", metavar="ROBOT_FILE", help="if it sets `storage.directory`")
    place.add_argument("--file", type=Path, help=f"a {FILE_NAME}, or the folder that holds it")
    parser.add_argument("--namespace", default="", help="the robot's")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    forgets = options.action == "forget"
    if forgets and bool(options.ids) == options.all:
        raise InputError("forget takes either the ids of habits or --all")
    if options.ids and not forgets:
        raise InputError("only forget takes ids")
    store = HabitStore(_file(options), PATIENCE)
    habits = store.load()
    if options.ids:
        if missing := sorted(set(options.ids) - {habit.id for habit in habits}):
            raise InputError(f"{store.file} has no habit {missing[0]}, so nothing was forgotten")
        habits = [habit for habit in habits if habit.id in options.ids]
    if forgets:
        store.forget([habit.id for habit in habits])
    if options.json:
        key = "forgotten" if forgets else "habits"
        print(json.dumps({"file": str(store.file), key: list(map(_fields, habits))}, indent=2))
    elif not habits:
        print(f"no habits in {store.file}")
    else:
        for habit in habits:
            rule = shorten(str(habit), 400)
            listed = f"{habit.id:>3}  {habit.standing:<8}  {rule}\n{'':15}{_record(habit)}"
            print(f"forgot {habit.id}: {rule}" if forgets else listed)
    return 0


def _file(options: argparse.Namespace) -> Path:
    if options.file is None:
        settings = load_settings(options.config) if options.config else None
        return storage_folder(settings, options.namespace) / FILE_NAME
    if not options.file.exists():
        raise InputError(f"there is no {options.file}")
    return Path(options.file / FILE_NAME if options.file.is_dir() else options.file)


def _record(habit: Habit) -> str:
    if habit.standing is Standing.RETIRED:
        return shorten(f"after {habit.retired_for}", 300)
    record = f"learnt from {habit.streak}, settled {habit.uses} itself; as in: {habit.example}"
    return shorten(record, 300)


def _fields(habit: Habit) -> dict[str, object]:
    return {
        "id": habit.id,
        "standing": habit.standing.value,
        "text": str(habit),
        "when": habit.likeness._asdict(),
        "answer": habit.answer,
        "streak": habit.streak,
        "uses": habit.uses,
        "pictures": len(habit.pictures),
        "example": habit.example,
        "retired_for": habit.retired_for,
        "changed": datetime.fromtimestamp(habit.changed, timezone.utc).isoformat("T", "seconds"),
    }
