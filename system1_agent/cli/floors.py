"""Lists the floors that a robot's cameras remember, or forgets them. The robot may be running.

`forget` also removes the adapted models, and the robot adapts again to the floors that are left.
`rollback` removes the newest model that online learning has fitted, so that the one before it, or
the shipped one, is used again.

examples: system1 floors --config robot.yaml
          system1 floors forget 3 7
          system1 floors forget --all
          system1 floors rollback
"""

import argparse
import json
import shutil
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

from ..recording.floor_files import FOLDER
from ..recording.floor_store import FloorStore
from ..recording.storage import storage_folder
from ..settings import load_settings
from ..settings.fields import suggestion
from ..vocabulary import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("list", "forget", "rollback"), default="list")
    add("ids", nargs="*", type=int, metavar="ID", help="the floors to forget")
    add("--all", action="store_true", help="forget every floor")
    add("--camera", default="", help="the sensor's name, if there are several cameras")
    add("--config", metavar="ROBOT_FILE", help="if it sets `storage.directory`")
    add("--namespace", default="", help="the robot's")
    add("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    if options.action == "forget" and bool(options.ids) == options.all:
        raise InputError("forget takes either the ids of floors or --all")
    if options.action != "forget" and (options.ids or options.all):
        raise InputError("only forget takes ids or --all")
    settings = load_settings(options.config) if options.config else None
    storage = storage_folder(settings, options.namespace)
    cameras = sorted(each.name for each in (storage / FOLDER).glob("*") if each.is_dir())
    if options.camera and options.camera not in cameras:
        hint = suggestion(options.camera, cameras) if cameras else ""
        raise InputError(f"no camera {options.camera!r} has floors in {storage / FOLDER}{hint}")
    cameras = [options.camera] if options.camera else cameras
    if len(cameras) > 1 and (options.ids or options.action == "rollback"):
        raise InputError(f"say which camera with --camera: {', '.join(cameras)}")
    stores = [FloorStore(storage, camera) for camera in cameras]
    try:
        act = {"list": _list, "forget": _forget, "rollback": _roll_back}[options.action]
        result, lines = act(stores, options.ids)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    text = "\n".join(lines) or f"There are no floors in {storage / FOLDER}."
    print(json.dumps(result, indent=2) if options.json else text)
    return 0


def _list(stores: list[FloorStore], _: list[int]) -> tuple[dict[str, Any], list[str]]:
    floors = [floor for store in stores for floor in _floors(store)]
    models = {s.folder.name: str(model) for s in stores for model in s.models()[-1:]}
    lines = [
        f"{each['id']:>3}  {each['camera']}: {each['pictures']} pictures, last added to on "
        f"{each['changed'].replace('T', ' at ')}\n     such as {each['example']}"
        for each in floors
    ]
    lines += [f"{camera} has learnt the model {model}" for camera, model in models.items()]
    return {"floors": floors, "models": models}, lines


def _forget(stores: list[FloorStore], ids: list[int]) -> tuple[dict[str, Any], list[str]]:
    floors = [each for store in stores for each in _floors(store) if each["id"] in ids or not ids]
    if missing := sorted(set(ids) - {each["id"] for each in floors}):
        raise InputError(f"there is no floor {missing[0]}, so nothing was forgotten")
    lines = [f"Forgot floor {each['id']} of {each['camera']}." for each in floors]
    for store in stores:
        if store.models():
            lines.append(f"{store.folder.name} goes back to the shipped model.")
        store.forget(each["id"] for each in floors)
    return {"forgotten": floors}, lines


def _roll_back(stores: list[FloorStore], _: list[int]) -> tuple[dict[str, Any], list[str]]:
    if not (models := [model for store in stores for model in store.models()]):
        raise InputError("online learning has fitted no model, so there is nothing to roll back")
    shutil.rmtree(models.pop())
    now = str(models[-1]) if models else ""
    return {"model": now}, [f"The camera goes back to {now or 'the shipped model'}."]


def _floors(store: FloorStore) -> list[dict[str, Any]]:
    files: dict[int, list[Path]] = defaultdict(list)
    for file, (floor, _) in store.files().items():
        files[floor].append(file)
    return [
        {
            "id": floor,
            "camera": store.folder.name,
            "pictures": len(some),
            "changed": datetime.fromtimestamp(some[-1].stat().st_mtime).isoformat("T", "minutes"),
            "example": str(some[0]),
        }
        for floor, some in sorted(files.items())
    ]
