"""Which processes a robot file needs. `system1 up` and the launch file both ask here."""

from __future__ import annotations

import json
import re
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...perception.sensor_type import type_of
from ...settings import load_settings
from ...vocabulary import InputError
from ...vocabulary.libraries import remedy_for
from .output import say

# The robot is guarded without these, so their failing to start ends nothing.
DISPENSABLE = ("escalation", "planner", "ui", "voice")
LIGHT_NODES = ("range_judge", "imu_judge")  # which run in the arbiter's process
ITSELF = "system1 up"  # the supervisor
BAD_INPUT = 2  # the exit status of a node that starting again would not fix
NO_LIBRARY = 3  # that of one which lacks a library
ENDINGS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
AT_A_TERMINAL = "SYSTEM1_AT_A_TERMINAL"  # set if what the processes print ends there, and in no log
ENVIRONMENT = {
    # Each process is one thread's work, and idle BLAS threads cost memory and start-up time.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "SPT_NOENV": "1",  # or a process's title would overwrite its /proc/PID/environ
}
# By the name of each executable in lib/system1_agent.
MODULES = {
    "supervisor": "system1_agent.nodes.startup.supervisor",
    "arbiter": "system1_agent.nodes.arbiter",
    "watchdog": "system1_agent.nodes.watchdog",
    "camera_judge": "system1_agent.nodes.judges.camera_judge",
    "depth_judge": "system1_agent.nodes.judges.depth_judge",
    "features_judge": "system1_agent.nodes.judges.features_judge",
    "escalation": "system1_agent.nodes.escalation",
    "planner": "system1_agent.nodes.planner",
    "ui": "system1_agent.ui",
    "voice": "system1_agent.voice",
}


@contextmanager
def refusing(process: str) -> Iterator[None]:
    """Ends the process with one sentence, for what starting it again would not mend."""
    try:
        yield
    except InputError as error:
        say(f"{process}: {error}", 2)
        raise SystemExit(BAD_INPUT) from None
    except ImportError as error:
        say("; ".join(filter(None, [f"{process}: {error}", remedy_for(error)])), 2)
        raise SystemExit(NO_LIBRARY) from None


class Processes(NamedTuple):
    executables: list[str]
    ros_arguments: list[str]


def remap_arguments(rules: Mapping[str, str]) -> list[str]:
    return [word for old, new in rules.items() for word in ("-r", f"{old}:={new}")]


def processes(
    config: str | Path,
    namespace: str = "",
    overrides: Mapping[str, object] | None = None,
    remaps: Iterable[tuple[str, str]] = (),
) -> Processes:
    """Raises InputError for a mistake in the first three, before anything is started."""
    overrides = overrides or {}
    settings = load_settings(config).changed(overrides)
    values = settings.parameters()
    given = {"config": str(Path(config).expanduser().resolve())}
    given |= {name: values[name] for name in overrides if name in values}
    # JSON is YAML, and keeps text from being read as anything else.
    arguments = [
        word
        for name, value in given.items()
        for word in ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
    ]
    if namespace := namespace.strip("/"):
        if not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
            raise InputError(f"the namespace must be a ROS name such as robot1, not {namespace!r}")
        arguments += ["-r", f"__ns:=/{namespace}"]
    arguments += remap_arguments(settings.topics.remaps(remaps))
    nodes = {type_of(sensor).node for sensor in settings.sensors.values()}
    needed = {
        "arbiter": True,
        "watchdog": True,
        "camera_judge": "camera_judge" in nodes,
        "depth_judge": "depth_judge" in nodes,
        "features_judge": "features_judge" in nodes,
        "escalation": True,
        "planner": settings.planner.runs_here,
        "ui": settings.ui.enabled,
        "voice": settings.voice.enabled,
    }
    return Processes([name for name, is_needed in needed.items() if is_needed], arguments)
