"""Writes a commented robot file from a running robot, or from a bag. It overwrites nothing.

examples: system1 init robot.yaml --radius 0.17
          system1 init robot.yaml --bag drive.mcap
"""

import argparse
import json
from pathlib import Path

from ..setup.draft import draft
from ..setup.graph_sample import GraphSample
from ..vocabulary import InputError
from .listening import add_listening_arguments, hear_robot, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", nargs="?", default="robot.yaml", metavar="ROBOT_FILE", help="default: robot.yaml"
    )
    parser.add_argument("--radius", type=float, metavar="M", help="from its centre to its rim")
    parser.add_argument("--bag", help="read this in place of a running robot; it needs no ROS")
    add_listening_arguments(parser)


def run(options: argparse.Namespace) -> int:
    file = Path(options.config).expanduser()
    if file.exists():
        hint = "name another file" if file.suffix in (".yaml", ".yml") else "a bag goes after --bag"
        raise InputError(f"{file} exists, and is left as it is; {hint}")
    if options.radius is not None and not 0.01 <= options.radius <= 3:
        raise InputError(f"--radius is in metres, from 0.01 to 3, and not {options.radius:g}")
    if options.bag:
        from ..setup.bags import hear_bag

        progress(f"Reading {options.bag}")
        heard = hear_bag(options.bag, options.namespace)
    else:
        heard = hear_robot(options, GraphSample.telling)
    text, settings, guesses, notes = draft(heard, options.radius)
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None
    sensors = {name: sensor.type for name, sensor in settings.sensors.items()}
    if options.json:
        found = {"file": str(file), "sensors": sensors, "guesses": guesses, "notes": notes}
        print(json.dumps(found, indent=2))
        return 0
    print(f"Wrote {file}, with " + ", ".join(f"{name} ({kind})" for name, kind in sensors.items()))
    print(*notes, "Guessed:", *(f"  {guess}" for guess in guesses), sep="\n")
    namespace = f" --namespace {heard.namespace}" * bool(heard.namespace)
    print(f"Check the body's size, and then run: system1 calibrate {file}{namespace}")
    return 0
