"""Photographs shelves in Gazebo, fits a model to the photos, and inspects a new shelf with it.

example: ./run python -m examples.shelf.inspector
"""

import random
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PIL import Image

from system1_agent.agent import Agent
from system1_agent.learning.camera_training import train_camera
from system1_agent.perception.camera.images import decode
from system1_agent.settings import Settings, load_settings
from system1_agent.sim.robot import Hardware
from system1_agent.sim.robot.hardware import Camera
from system1_agent.sim.track import Episode, Scenario, Track
from system1_agent.sim.track.narrator import Narrator
from system1_agent.sim.track.scenario import Goal, Leg
from system1_agent.vocabulary import (
    Action,
    Case,
    Decider,
    Decision,
    Mode,
    Pose,
    Step,
    Velocity,
    Verdict,
)

from .shelves import BAY, CURTAIN, FIRST, bay_at, shelf

ROBOT = Path(__file__).parent / "robot.yaml"
LABELS = ["empty", "full", "foreign_object"]
BAYS = ["full", "empty", "full", CURTAIN, "full", "foreign_object", "full"]
SHELVES = 3
HARDWARE = Hardware(camera=Camera(period=0.2))
PHOTO_SPEED = Velocity(0.4)


class Photographer:
    """Drives straight on, unguarded: there is no model to guard with yet."""

    def step(self, time: float, inputs: Iterable[object]) -> Step:
        return Step(Decision(time, Mode.OBSERVE, PHOTO_SPEED, PHOTO_SPEED, PHOTO_SPEED, Action.GO))


def photograph(track: Track, settings: Settings, folder: Path) -> None:
    """Into a sub-folder for each label, by the bay that is in the middle of the picture."""
    for seed in range(SHELVES):
        chance = random.Random(seed)
        bays = chance.sample(LABELS * 4, 12)
        drive = Leg(goal=Goal.CROSS, x=FIRST + BAY * (len(bays) - 1))
        episode = track.run(_along(bays, drive, chance), settings, HARDWARE, seed, Photographer())
        places = {truth.time: truth.pose.x for truth, _ in episode.moments}
        for frame in episode.frames.values():
            label = folder / bays[bay_at(places[frame.stamp])]
            label.mkdir(parents=True, exist_ok=True)
            Image.fromarray(decode(frame)).save(label / f"{seed}_{frame.stamp:06.2f}.png")


def operator(case: Case) -> Verdict:
    """Stands for the person who would answer on a real robot."""
    return Verdict(case.id, "empty", Decider.OPERATOR, "there is nothing behind the curtain")


def inspect(say: Callable[[str], None], seed: int = SHELVES) -> Episode:
    settings = load_settings(ROBOT)
    with Track() as track, tempfile.TemporaryDirectory() as scratch:
        photos, model = Path(scratch, "photos"), Path(scratch, "model")
        photograph(track, settings, photos)
        say(f"Fitted to these photos: {train_camera(photos, model).photos}")
        settings = settings.changed({"sensors.shelf.model": str(model)})
        say(f"The shelf holds: {', '.join(BAYS)}")
        scenario = _along(BAYS, Leg(goal=Goal.LAST, duration=20), random.Random(seed))
        guard = Narrator(Agent(settings, operator), say)
        return track.run(scenario, settings, HARDWARE, seed, guard)


def _along(bays: Sequence[str], leg: Leg, chance: random.Random) -> Scenario:
    return Scenario(
        summary="It drives along a shelf.",
        mode=Mode.AUTO,
        time_limit=30,
        start=Pose(FIRST, chance.uniform(-0.02, 0.02)),
        scene=shelf(bays, chance),
        legs={"along": leg},
    )


if __name__ == "__main__":
    inspect(print)
