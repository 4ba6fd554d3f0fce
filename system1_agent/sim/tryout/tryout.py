"""Puts together Gazebo, the robot, what guards it, and who listens in."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from ...agent import Agent
from ...recording.storage import storage_folder
from ...settings import Settings
from ...settings.planner import Backend
from ...vocabulary import Input, InputError, Pose, Reading, Step, Word
from ..gazebo import GazeboError
from ..isolation import private_graph
from ..robot import TICK, Hardware, SimulatedRobot
from ..scene import WORLD, Scene, Stage
from ..track import Guard, Scenario, Track
from ..track.narrator import Narrator
from ..world import Trip, World, drive
from .interruption import Interruption
from .pacer import Pacer

if TYPE_CHECKING:
    from ..ros import Bridge


class Guarding(Word):
    AGENT = "agent"  # in this process
    NODES = "nodes"  # started for the drive, on a graph of their own
    JOINED = "joined"  # somebody else's nodes, on the user's graph


@dataclass(frozen=True)
class TryoutResult:
    failure: str  # empty if it passed
    harmed: bool  # by a contact or a fall
    seconds: float
    driven: float  # m

    def __str__(self) -> str:
        verdict = f"FAILED ({self.failure})" if self.failure else "passed"
        return f"{verdict}: it drove {self.driven:.2f} m in {self.seconds:.1f} s"


def simulated_storage(settings: Settings) -> str:
    """Apart from the real robot's, which must inherit no latch or habit from a simulation."""
    return str(storage_folder(settings, "") / "simulated")


@dataclass(frozen=True, kw_only=True)
class Tryout:
    hardware: Hardware
    seed: int
    guarding: Guarding
    window: bool
    bag: Path | None
    say: Callable[[str], None]

    def scenario(self, scenario: Scenario, settings: Settings) -> TryoutResult:
        """In the settings' mode."""
        if not scenario.suits(settings):
            self.say(f"note: this robot has no {scenario.needs}, which the scenario calls for")
        self.say(f"{scenario.summary} The mode is {settings.mode}.")
        scenario = replace(scenario, mode=settings.mode)
        with self._guard(settings, has_driver=True) as guard, Track(self.window) as track:
            episode = track.run(scenario, settings, self.hardware, self.seed, guard)
        result, driven = episode.result, sum(truth.speed for truth, _ in episode.moments) * TICK
        harmed = result.fell or bool(result.touched)
        return TryoutResult(result.failure, harmed, result.seconds, round(driven, 2))

    def trip(
        self, place: World | Scene, start: Pose, trip: Trip, settings: Settings
    ) -> TryoutResult:
        world = place if isinstance(place, World) else World(WORLD)
        for note in world.notes:
            self.say(f"note: {note}")
        with (
            self._guard(settings, has_driver=bool(trip.speed)) as guard,
            world.started(window=self.window) as gazebo,
        ):
            if isinstance(place, Scene):
                Stage(gazebo).show(place)
            robot = SimulatedRobot(gazebo, settings, self.hardware, start, self.seed)
            robot.scene = place if isinstance(place, Scene) else None
            arrival = drive(robot, guard, trip)
        return TryoutResult(arrival.failure, arrival.harmed, arrival.seconds, arrival.driven)

    @contextmanager
    def _guard(self, settings: Settings, *, has_driver: bool) -> Iterator[Guard]:
        interruption = Interruption()
        if self.bag or self.guarding is not Guarding.AGENT:
            self._check_ros()
        with interruption.listening(), ExitStack() as stack:
            try:
                guard = self._wrapped(stack, settings, has_driver)
                yield _Interruptible(Narrator(guard, self.say), interruption)
            except GazeboError as error:
                raise InputError(str(error)) from None

    def _wrapped(self, stack: ExitStack, settings: Settings, has_driver: bool) -> Guard:
        guard: Guard
        if self.guarding is Guarding.AGENT:
            if settings.planner.backend != Backend.NONE:
                self.say("note: the fallback decides the cases; with --nodes the planner does")
            guard = Pacer(Agent(settings)) if self.window else Agent(settings)
        else:
            guard = bridge = self._bridge(stack, settings)
        if self.bag:
            from ..ros import BagRecorder

            guard = recorder = stack.enter_context(BagRecorder(guard, settings, self.bag))
            if self.guarding is Guarding.JOINED and not has_driver:
                bridge.overhear_driver(recorder.record)
        return guard

    def _bridge(self, stack: ExitStack, settings: Settings) -> Bridge:
        from ..ros import joined, real_nodes

        if self.guarding is Guarding.JOINED:
            return stack.enter_context(joined(settings, self.say))
        storage = simulated_storage(settings)
        self.say(f"note: the nodes keep their trace and habits in {storage}")
        config = Path(stack.enter_context(tempfile.TemporaryDirectory()), "robot.yaml")
        config.write_text(yaml.safe_dump(settings.to_dict(), sort_keys=False), encoding="utf-8")
        stack.enter_context(private_graph())
        return stack.enter_context(real_nodes(config, {"storage.directory": storage}))

    def _check_ros(self) -> None:
        if not all(map(find_spec, ("rclpy", "tf2_msgs", "system1_agent.msg"))):
            raise InputError(
                "--record, --nodes and --join need ROS 2 and this package's messages: "
                "use ./run, or build with colcon and source install/setup.bash"
            )


@dataclass(frozen=True)
class _Interruptible:
    guard: Guard
    interruption: Interruption

    def step(self, time: float, inputs: Iterable[Reading | Input]) -> Step:
        self.interruption.check()
        return self.guard.step(time, inputs)
