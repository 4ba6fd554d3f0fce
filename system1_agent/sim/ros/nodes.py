"""Brings a simulation and the real nodes together: its own, or those of a launch file."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ...nodes.startup.children import start_child, stop_children
from ...settings import Settings, load_settings
from ...vocabulary import InputError
from .bridge import Bridge

START_PATIENCE = 120.0
SYSTEM1 = [sys.executable, "-c", "from system1_agent.cli.main import main; exit(main())"]


@contextmanager
def joined(settings: Settings, say: Callable[[str], None]) -> Iterator[Bridge]:
    """On the caller's own graph, where the nodes must follow `/clock`."""
    with Bridge(settings) as bridge:
        bridge.check_alone()
        if others := bridge.other_bases():
            say(f"note: {', '.join(others)} will hear cmd_vel too; it must be no real base")
        say("Waiting for the agent's nodes, which need use_sim_time.")
        bridge.await_nodes(START_PATIENCE)
        yield bridge


@contextmanager
def real_nodes(config: Path, overrides: Mapping[str, object]) -> Iterator[Bridge]:
    """Use it inside `private_graph()`: they publish `cmd_vel`."""
    command = [*SYSTEM1, "up", str(config), "--set", "use_sim_time=true"]
    command += [word for name, value in overrides.items() for word in ("--set", f"{name}={value}")]
    with (
        Bridge(load_settings(config).changed(overrides)) as bridge,
        tempfile.NamedTemporaryFile() as log,
    ):
        # In a session of its own, so that Ctrl-C reaches only us, and we end things in order.
        up = start_child(command, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + START_PATIENCE
            while "ready" not in (said := Path(log.name).read_text(errors="replace")).splitlines():
                if up.poll() is not None or time.monotonic() > deadline:
                    raise InputError(f"the nodes did not start:\n{said[-2000:]}")
                time.sleep(0.05)
            bridge.await_nodes(START_PATIENCE)
            yield bridge
        finally:
            stop_children([up], patience=15)
