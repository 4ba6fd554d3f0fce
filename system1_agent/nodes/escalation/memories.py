"""Serves the list of all that the robot has learnt, and forgets what it is asked to."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from system1_agent import msg
from system1_agent.srv import Memories

from ...deliberation.memory.habit_store import FILE_NAME, HabitStore
from ...deliberation.missions.forgetting import erase, memories
from ...deliberation.missions.resources import Memory, MissionResources
from ...recording.floor_files import FOLDER, FloorFiles
from ...vocabulary import InputError


async def serve_memories(means: MissionResources, storage: Path, request: Any) -> Any:
    faults: list[str] = []
    known = {(each.kind, each.id): each for each in _listed(means, storage, [])}
    for wanted in request.forget:
        try:
            if (memory := known.get((wanted.kind, wanted.id))) is None:
                faults.append(f"there is no such {wanted.kind[:20]}, so it was not forgotten")
            elif memory.kind == "habit":
                HabitStore(storage / FILE_NAME).forget([int(memory.id)])
            elif memory.kind == "floor":
                camera, _, floor = memory.id.rpartition("/")
                FloorFiles(storage, camera).forget([int(floor)])
            else:
                await erase(means, memory)
        except (InputError, OSError) as error:
            faults.append(str(error))
    listed = [msg.Memory(**each._asdict()) for each in _listed(means, storage, faults)]
    return Memories.Response(memories=listed, fault="; ".join(faults))


def _listed(means: MissionResources, storage: Path, faults: list[str]) -> list[Memory]:
    found = memories(means, faults)
    try:
        for camera in sorted(each.name for each in (storage / FOLDER).glob("*") if each.is_dir()):
            counts = Counter(floor for floor, _ in FloorFiles(storage, camera).files().values())
            for floor, count in sorted(counts.items()):
                text = f"floor {floor} of {camera}, from {count} pictures"
                found.append(Memory("floor", f"{camera}/{floor}", text))
        habits = HabitStore(storage / FILE_NAME).load()
        found += [Memory("habit", str(each.id), f"{each} ({each.standing})") for each in habits]
    except (InputError, OSError) as error:
        faults.append(str(error))
    return found
