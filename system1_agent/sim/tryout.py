"""One drive of a user's own robot: Gazebo, the robot, what guards it, and who listens in."""

from __future__ import annotations

import signal
import tempfile
import time as wall
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import yaml

from ..agent import Agent
from ..recording.storage import storage_folder
from ..settings import Settings
from ..settings.planner import Backend
from ..vocabulary import Input, InputError, Pose, Reading, Step
from .isolation import private_graph
from .robot import TICK, Hardware, SimulatedRobot
from .scene import WORLD, Scene, Stage
from .track import Guard, Scenario, Track
from .track.narrator import Narrator
from .world import Arrival, Trip, World, drive


def simulated_storage(settings: Settings) -> str:
    """Apart from the real robot's, which must inherit no latch or habit from a simulation."""
    return str(storage_folder(settings, "") / "simulated")


@dataclass(frozen=True, kw_only=True)
class Tryout:
    """Unless it has `nodes` or `joins`, an Agent in this process guards the robot."""

    hardware: Hardware
    seed: int
    nodes: bool  # starts the real ones for the drive, on a graph of their own
    joins: bool  # somebody else's nodes, on the user's graph
    window: bool
    bag: Path | None
    say: Callable[[str], None]

    def scenario(self, scenario: Scenario, settings: Settings) -> Arrival:
        """In the settings' mode."""
        if not scenario.suits(settings):
            self.say(f"note: this robot has no {scenario.needs}, which the scenario calls for")
        self.say(f"{scenario.summary} The mode is {settings.mode}.")
        scenario = replace(scenario, mode=settings.mode)
        with Watched(self.window) as watched:
            watched.guard = Narrator(self._guard(watched, settings, has_driver=True), self.say)
            track = watched.enter_context(Track(self.window))
            episode = track.run(scenario, settings, self.hardware, self.seed, watched)
        result, driven = episode.result, sum(truth.speed for truth, _ in episode.moments) * TICK
        harmed = result.fell or bool(result.touched)
        return Arrival(result.failure, harmed, result.seconds, round(driven, 2))

    def trip(self, place: World | Scene, start: Pose, trip: Trip, settings: Settings) -> Arrival:
        world, scene = (place, None) if isinstance(place, World) else (World(WORLD), place)
        for note in world.notes:
            self.say(f"note: {note}")
        with Watched(self.window) as watched:
            guard = self._guard(watched, settings, has_driver=bool(trip.speed))
            watched.guard = Narrator(guard, self.say)
            gazebo = watched.enter_context(world.started(window=self.window))
            if scene:
                Stage(gazebo).show(scene)
            robot = SimulatedRobot(gazebo, settings, self.hardware, start, self.seed)
            robot.scene = scene
            return drive(robot, watched, trip)

    def _guard(self, stack: ExitStack, settings: Settings, *, has_driver: bool) -> Guard:
        if not (self.nodes or self.joins):
            if settings.planner.backend != Backend.NONE:
                self.say("note: the fallback decides the cases; with --nodes the planner does")
            if not self.bag:
                return Agent(settings)
        if not all(map(find_spec, ("rclpy", "tf2_msgs", "system1_agent.msg"))):
            raise InputError(
                "--record, --nodes and --join need ROS 2 and this package's messages: "
                "use ./run, or build with colcon and source install/setup.bash"
            )
        from .ros import BagRecorder, joined, real_nodes

        guard: Guard
        if self.joins:
            guard = bridge = stack.enter_context(joined(settings, self.say))
        elif self.nodes:
            storage = simulated_storage(settings)
            self.say(f"note: the nodes keep their trace and habits in {storage}")
            config = Path(stack.enter_context(tempfile.TemporaryDirectory()), "robot.yaml")
            config.write_text(yaml.safe_dump(settings.to_dict(), sort_keys=False), encoding="utf-8")
            stack.enter_context(private_graph())
            guard = stack.enter_context(real_nodes(config, {"storage.directory": storage}))
        else:
            guard = Agent(settings)
        if self.bag:
            guard = recorder = stack.enter_context(BagRecorder(guard, settings, self.bag))
            if self.joins and not has_driver:
                bridge.overhear_driver(recorder.record)
        return guard


class Watched(ExitStack):
    """Wraps the `guard` of a drive that somebody watches, and owns all that the drive starts.

    From the first step on, Ctrl-C ends it only between two steps, so that no bag is left with half
    a message, and rclpy cannot turn it into another error. In real time, lost time is not made up.
    """

    guard: Guard

    def __init__(self, in_real_time: bool) -> None:
        super().__init__()
        self._in_real_time, self._due = in_real_time, 0.0
        self._has_stepped = self._is_interrupted = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.callback(signal.signal, number, signal.signal(number, self._interrupt))

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        self._has_stepped = True
        if self._is_interrupted:
            raise KeyboardInterrupt
        if self._in_real_time:
            now = wall.monotonic()
            self._due = max(self._due + TICK, now - 5 * TICK)
            wall.sleep(max(self._due - now, 0.0))
        return self.guard.step(time, inputs)

    def _interrupt(self, *_: object) -> None:
        """A second signal must not cut the cleaning up short."""
        is_deferred, self._is_interrupted = self._has_stepped or self._is_interrupted, True
        if not is_deferred:
            raise KeyboardInterrupt
