"""Opens whichever recording a path names."""

from __future__ import annotations

from pathlib import Path

from ...settings import Settings
from ...vocabulary import InputError
from ..moments import Recording
from ..trace.reader import TraceRecording
from ..trace.runs import find_run


def open_drive(
    path: str | Path,
    settings: Settings | None = None,
    *,
    judges_frames: bool = True,
    **choices: str,
) -> Recording:
    """A trace as it was recorded, or a bag as the agent with these settings would have met it.

    Without `judges_frames` a bag's frames are handed over unseen, and its cameras are ignored.
    `choices` are a bag's `namespace`, `commands` and `odometry`.
    """
    path = Path(path).expanduser()
    if run := find_run(path):
        return TraceRecording(run)
    # Late, as a robot that only reads its own traces has no need of rosbags.
    from ..bags.bag import Bag
    from ..bags.playback import BagRecording
    from ..bags.topics import Choices

    if settings is None:
        Bag(path).close()
        raise InputError(
            f"{path} is a bag, so it needs a robot file: add --config robot.yaml "
            "(`system1 init` can write one from the bag)"
        )
    return BagRecording(path, settings, Choices(**choices), judges_frames=judges_frames)
