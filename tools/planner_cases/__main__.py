"""Adds cases to a file until it holds enough. Interrupted, it goes on where it was.

example: ./run python -m tools.planner_cases config/demo.yaml cases.jsonl
"""

import argparse
import json
from pathlib import Path

from system1_agent.settings import load_settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.scene import WORLD, Stage

from .scenes import FAMILIES, draw_scene
from .trials import try_every_answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", metavar="ROBOT_FILE")
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=60)
    options = parser.parse_args()
    # With the camera open to being overruled, a mark can be crossed and a cushion can be hit.
    trusting = {"mode": "auto", "planner.may_overrule_camera": True}
    settings = load_settings(options.config).changed(trusting)
    lines = options.out.read_text().splitlines() if options.out.exists() else []
    made = len(lines)
    seed = int(json.loads(lines[-1])["name"].rpartition("_")[2]) + 1 if lines else 0
    with Gazebo(WORLD) as gazebo, options.out.open("a") as out:
        stage = Stage(gazebo)
        while made < options.count:
            family = FAMILIES[seed % len(FAMILIES)]
            stage.show(draw_scene(family, seed))
            record = try_every_answer(gazebo, settings, seed)
            print(f"{family}_{seed}: {record['right'] if record else 'no case'}", flush=True)
            if record:
                print(json.dumps({"name": f"{family}_{seed}", **record}), file=out, flush=True)
                made += 1
            seed += 1


if __name__ == "__main__":
    main()
