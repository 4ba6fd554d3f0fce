"""Starts Gazebo in a process that cannot outlive this one, and drives it step by step."""

from __future__ import annotations

import os
import sys
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from ...nodes.startup.children import start_child, stop_children
from ...vocabulary import InputError, Mount
from ...vocabulary.rotations import quaternion_of
from .modules import gz
from .window import BROADCASTER, lacking_for_window, open_window

EntityFactory = gz("msgs.entity_factory_pb2").EntityFactory
Entity, Pose = gz("msgs.entity_pb2").Entity, gz("msgs.pose_pb2").Pose

STEP = 0.01
START_PATIENCE = 120.0
WINDOW_PATIENCE, FIRST_LOOK = 30.0, 3.0
IRREGULAR_MESSAGES = 3  # a new sensor's first ones race with its creation

_WORLD = """<?xml version="1.0"?>
<sdf version="1.9"><world name="system1">
<physics name="physics" type="dart">
  <max_step_size>{step}</max_step_size><real_time_factor>0</real_time_factor>
</physics>
<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
<plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
<plugin filename="gz-sim-apply-link-wrench-system" name="gz::sim::systems::ApplyLinkWrench"/>
<plugin filename="gz-sim-imu-system" name="gz::sim::systems::Imu"/>
<plugin filename="gz-sim-contact-system" name="gz::sim::systems::Contact"/>
<plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
  <render_engine>ogre2</render_engine>
</plugin>
{contents}
</world></sdf>"""


def stamp_of(message: Any) -> float:
    """The simulated time of a Gazebo message, in seconds."""
    return float(message.header.stamp.sec + message.header.stamp.nsec / 1e9)


class Gazebo(ExitStack):
    """One world. `contents` is the SDF inside <world>: its scene, lights and first models.

    Spawning, removing and moving take effect in the next step. `model://` is looked for in the
    `resources` folders too.
    """

    def __init__(
        self, contents: str = "", *, window: bool = False, resources: Iterable[Path] = ()
    ) -> None:
        if window and (why := lacking_for_window()):
            raise InputError(f"Gazebo's window cannot open: {why}")
        super().__init__()
        self.time = 0.0
        self.has_window = window
        self._kinds: dict[str, Any] = {}
        folder = self.enter_context(tempfile.TemporaryDirectory(prefix="system1_gazebo_"))
        self.folder = Path(folder)  # for textures; it goes when Gazebo does
        world = self.folder / "world.sdf"
        world.write_text(
            _WORLD.format(step=STEP, contents=BROADCASTER * window + contents), "utf-8"
        )
        self._server, theirs = Pipe()
        self.callback(self._server.close)
        folders = [os.environ.get("GZ_SIM_RESOURCE_PATH", ""), *map(str, resources)]
        self._environment = {
            **os.environ,
            "GZ_IP": "127.0.0.1",
            "GZ_PARTITION": f"system1_{uuid.uuid4().hex}",
            "GZ_HOMEDIR": str(self.folder),
            "GZ_SIM_RESOURCE_PATH": os.pathsep.join(filter(None, folders)),
        }
        self._is_shown = False
        # Without a display Ogre renders off screen. Its threads only contend on small images.
        environment = self._environment | {"DISPLAY": "", "LP_NUM_THREADS": "0"}
        with theirs, (self.folder / "log").open("w") as log:
            process = start_child(
                [sys.executable, "-m", f"{__package__}.server", str(world), str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.callback(process.wait)
        self.callback(process.kill)

    def show(self) -> None:
        """Opens the window, if it is to have one. What is spawned while it opens, it misses."""
        if not self.has_window or self._is_shown:
            return
        self._is_shown, window = True, open_window(self._environment, self.folder)
        self.callback(stop_children, [window])
        # Or a short drive would be over unseen. The window is told of the world only in a step.
        deadline = time.monotonic() + WINDOW_PATIENCE
        while time.monotonic() < deadline and window.poll() is None:
            if self._ask("is_watched"):
                deadline = min(deadline, time.monotonic() + FIRST_LOOK)
            self.step()
            time.sleep(0.05)

    def step(
        self, seconds: float = STEP, joint_speeds: Mapping[tuple[str, str], float] | None = None
    ) -> dict[str, list[Any]]:
        """Advances, with joints (by model and name) turning at these rad/s.

        Returns what each subscribed topic has published since the last step.
        """
        now, messages = self._ask("step", max(1, round(seconds / STEP)), joint_speeds or {})
        self.time = now / 1000
        return {
            topic: [self._kinds[topic].FromString(raw) for raw in raws]
            for topic, raws in messages.items()
        }

    def subscribe(self, topic: str, kind: Any, period: float = 0.0) -> None:
        """With a sensor's period, no step after `wait_for` returns without its messages."""
        self._kinds[topic] = kind
        module = kind.__module__.rpartition(".")[2]
        self._ask("subscribe", topic, module, kind.__name__, round(period * 1000))

    def unsubscribe(self, topic: str) -> None:
        """Do this before removing a sensor, or the next step waits for it."""
        self._ask("unsubscribe", topic)
        del self._kinds[topic]

    def wait_for(self, topics: Iterable[str]) -> None:
        """Steps until each publishes steadily. The renderer starts seconds later than the clock."""
        awaited = Counter(dict.fromkeys(topics, IRREGULAR_MESSAGES))
        deadline = time.monotonic() + START_PATIENCE
        while awaited := awaited - Counter({name: len(got) for name, got in self.step().items()}):
            if time.monotonic() > deadline:
                raise self._failure(f"nothing came on {', '.join(awaited)}")
            time.sleep(0.002)

    def spawn(self, sdf: str) -> None:
        """Adds one <model> or <light>."""
        self._request("create", EntityFactory(sdf=f'<sdf version="1.9">{sdf}</sdf>'))

    def remove(self, name: str, *, light: bool = False) -> None:
        self._request("remove", Entity(name=name, type=Entity.LIGHT if light else Entity.MODEL))

    def set_pose(self, name: str, pose: Mount) -> None:
        w, x, y, z = quaternion_of(pose.roll, pose.pitch, pose.yaw)
        position = {"x": pose.x, "y": pose.y, "z": pose.z}
        orientation = {"w": w, "x": x, "y": y, "z": z}
        self._request("set_pose", Pose(name=name, position=position, orientation=orientation))

    def apply_wrench(self, link: str, force: Sequence[float], torque: Sequence[float]) -> None:
        """N and Nm in the world's frame, on `model::link`, throughout the next `step`."""
        message = gz("msgs.entity_wrench_pb2").EntityWrench(
            entity={"name": link, "type": Entity.LINK},
            wrench={
                "force": dict(zip("xyz", force, strict=True)),
                "torque": dict(zip("xyz", torque, strict=True)),
            },
        )
        self._ask("push", message.SerializeToString())

    def _request(self, service: str, request: Any) -> None:
        kind = request.DESCRIPTOR.full_name
        self._ask("request", f"/world/system1/{service}", kind, request.SerializeToString())

    def _ask(self, method: str, *arguments: object) -> Any:
        try:
            self._server.send((method, arguments))
            answer = self._server.recv()
        except (EOFError, OSError):
            raise self._failure("it ended") from None
        if isinstance(answer, RuntimeError):
            raise self._failure(str(answer))
        return answer

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def _failure(self, what: str) -> InputError:
        return InputError(f"Gazebo failed: {what}\n{self.log[-2000:]}")
