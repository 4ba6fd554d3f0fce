"""The exit status of `ros2 launch`, which by itself is 0 however its processes end."""

from typing import Any


def pass_on_failure(ended: Any, context: Any) -> None:
    """An `on_exit` that makes the launch's status 1 if the process failed before any Ctrl-C."""
    if ended.returncode and not context.is_shutdown:
        # Launch counts what this handler is told as an error. Raising would count too, but would
        # also end the drivers of an including file, perhaps before the base has its last zero.
        message = f"{ended.process_name} failed with status {ended.returncode}"
        context.asyncio_loop.call_exception_handler({"message": message})
