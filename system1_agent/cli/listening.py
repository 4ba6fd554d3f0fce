"""What `system1 init`, `calibrate` and `doctor` share: listening to a live robot."""

import argparse
import sys
from collections.abc import Callable, Iterable

from ..nodes.startup.output import kept_off_stdout
from ..settings import Settings
from ..setup.graph_sample import GraphSample
from ..vocabulary import InputError, TopicSample
from .up import remaps_of

MAX_SECONDS = 120


def add_listening_arguments(parser: argparse.ArgumentParser, seconds: int = 4) -> None:
    parser.add_argument("--namespace", default="", help="the robot's")
    parser.add_argument(
        "--listen", type=float, default=seconds, metavar="S", help="for how long (%(default)s s)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def hear_robot(
    options: argparse.Namespace,
    wanted: Callable[[GraphSample], Iterable[TopicSample]],
    settings: Settings | None = None,
) -> GraphSample:
    if not 0 < options.listen <= MAX_SECONDS:
        raise InputError(f"--listen must be above 0 and at most {MAX_SECONDS}")
    from ..nodes.clients.listener import listen  # here, since a bag needs no ROS

    remaps = settings.topics.remaps(remaps_of(options)) if settings else {}
    heard = GraphSample(options.namespace, remaps=remaps)
    progress(f"Listening for {options.listen:g} s")
    with kept_off_stdout():
        listen(heard, options.listen, wanted, settings.use_sim_time if settings else None)
    return heard


def progress(stage: str) -> None:
    print(f"{stage} ...", file=sys.stderr, flush=True)
