"""Times the real escalation server while it answers from a full file of habits.

Every habit is a release with three pictures, which is the slowest kind. The time is the server's
own, by the wall clock, from a case's arrival to its verdict. Run it on a quiet machine.

example: ./run bench habit_speed
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from rclpy.action import ActionClient
from sensor_msgs.msg import Image
from system1_agent.action import Deliberate

from system1_agent import msg
from system1_agent.deliberation.memory.floor_pictures import FloorPicture
from system1_agent.deliberation.memory.habit import Habit, Likeness, Standing
from system1_agent.deliberation.memory.habit_store import FILE_NAME, HabitStore
from system1_agent.deliberation.memory.habits import MAX_HABITS, MAX_PICTURES
from system1_agent.nodes.base.ground_messages import GROUND_TOPIC, ground_to_message
from system1_agent.nodes.base.records import to_message
from system1_agent.nodes.startup.children import start_child, stop_children
from system1_agent.settings.storage import HabitSettings
from system1_agent.sim.isolation import private_graph
from system1_agent.vocabulary import GROUND_CELLS, Case, CaseKind, Ground, Mode

from ._tables import ROOT, markdown, write_table

TARGET = 5.0  # ms
PATIENCE, PAUSE = 60.0, 0.03  # s
SIDE = HabitSettings().ground


def mark(number: int, visit: int) -> bytes:
    """Each number has its own size and colour, and each visit its own place and noise."""
    looks, chance = np.random.default_rng(number), np.random.default_rng([number, visit])
    (top, left), (length, width) = chance.integers(16, 21, 2), looks.integers(5, 16, 2)
    cells = np.full((GROUND_CELLS, GROUND_CELLS, 4), 170.0)
    cells[top : top + length, left : left + width, :3] = looks.uniform(20, 120, 3)
    return bytes((cells + chance.normal(0, 3, cells.shape)).astype(np.uint8))


def fill(folder: Path) -> Path:
    """Returns the robot file."""
    store = HabitStore(folder / FILE_NAME)
    for number in range(MAX_HABITS):
        pictures = [FloorPicture(SIDE, mark(number, visit)) for visit in range(MAX_PICTURES)]
        store.save(Habit(Likeness("eye", ""), "release", 0, Standing.ACTIVE, pictures=pictures))
    settings = {"sensors": {"eye": {"type": "external"}}, "storage": {"directory": str(folder)}}
    (config := folder / "robot.yaml").write_text(json.dumps({"/**": {"ros__parameters": settings}}))
    return config


def ask_about_each_mark() -> list[tuple[Any, float]]:
    """Each verdict, with the seconds that it took through ROS and back."""
    node = rclpy.create_node("habit_speed")
    grounds = node.create_publisher(Image, GROUND_TOPIC, 5)
    server = ActionClient(node, Deliberate, "system1/deliberate")

    def wait(condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("the escalation server does not answer")
            rclpy.spin_once(node, timeout_sec=0.01)

    wait(lambda: server.server_is_ready() and grounds.get_subscription_count())
    time.sleep(1.0)  # for the server to find this node too
    verdicts = []
    for number in range(MAX_HABITS):
        now = time.time()
        grounds.publish(ground_to_message(Ground("eye", now, SIDE, mark(number, MAX_PICTURES))))
        time.sleep(PAUSE)
        about = ("a mark", ("wait", "ask_operator"))
        case = Case(
            str(number), CaseKind.BLOCKED, now, Mode.GUARD, *about, sensor="eye", releasable=True
        )
        asked = time.monotonic()
        sent = server.send_goal_async(Deliberate.Goal(situation=to_message(msg.Case, case)))
        wait(sent.done)
        ended = sent.result().get_result_async()
        wait(ended.done)
        verdicts.append((ended.result().result.verdict, time.monotonic() - asked))
    return verdicts


def main() -> int:
    argparse.ArgumentParser(prog="./run bench habit_speed", description=__doc__).parse_args()
    with private_graph(), tempfile.TemporaryDirectory() as folder:
        arguments = ["--ros-args", "-p", f"config:={fill(Path(folder))}"]
        server = start_child([sys.executable, "-m", "system1_agent.nodes.escalation", *arguments])
        rclpy.init()
        try:
            verdicts = ask_about_each_mark()
        finally:
            rclpy.try_shutdown()
            stop_children([server])
    times = [1000 * verdict.took for verdict, _ in verdicts if verdict.by == "habit"]
    median, high, most = np.percentile(times or [np.nan], [50, 99, 100])
    columns = ["answered by a habit", "median (ms)", "99% (ms)", "most (ms)", "target (ms)"]
    figures = [f"{each:.1f}" for each in (median, high, most, TARGET)]
    rows = [[f"{len(times)} of {len(verdicts)}", *figures]]
    note = f"The real escalation server, with {MAX_HABITS} habits of {MAX_PICTURES} pictures each."
    trip = 1000 * np.median([seconds for _, seconds in verdicts])
    note += f" The action's whole round trip took {trip:.1f} ms at the median."
    write_table(ROOT / "out/tables/habit_speed.json", "Habits' speed", note, columns, rows)
    print(f"{markdown(columns, rows)}\n\n{note}")
    return int(not high < TARGET)


if __name__ == "__main__":
    sys.exit(main())
