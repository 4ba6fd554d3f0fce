"""A drive through a home, with the truth of its frames kept aside for scoring."""

from __future__ import annotations

import cmath
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from system1_agent.perception.camera.images import decode
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.settings import Settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.robot.hardware import Camera, Sonar
from system1_agent.sim.scene import WORLD
from system1_agent.sim.track.episode import DRIVER_TICKS, Guard
from system1_agent.vocabulary import Command, ImageReading, Input, Pose, Reading
from tools.frames.stored import Frames

from .driver import Driver
from .home import Home

CAMERA = "camera"
ROBOT = Settings.from_dict(
    {
        "mode": "observe",
        "robot": {"radius": 0.15},
        "sensors": {
            **{
                name: {"type": "range", "topic": f"range/{name}", "mount": {"z": 0.08, **mount}}
                for name, mount in {
                    "front": {"x": 0.15},
                    "left": {"x": 0.125, "y": 0.08, "yaw": 0.6},
                    "right": {"x": 0.125, "y": -0.08, "yaw": -0.6},
                }.items()
            },
            CAMERA: {
                "type": "camera",
                "topic": "camera/image_raw",
                "mount": {"x": 0.15, "z": 0.12, "pitch": 0.25},
            },
            "imu": {"type": "imu", "topic": "imu/data"},
        },
    }
)
# Slow sensors, since rendering them is most of the cost.
HARDWARE = Hardware(sonar=Sonar(period=0.1), camera=Camera(period=0.2, width=192, height=144))


def drive(home: Home, seconds: float, seed: int, guard: Guard) -> Frames:
    """The guard is given all that the robot senses, and must be in observe mode."""
    camera = ROBOT.sensors[CAMERA]
    assert isinstance(camera, CameraSettings) and camera.mount
    mount, lens = camera.mount, camera.field_of_view
    pictures, surfaces = [], []
    for pose, frame in _frames(home, seconds, seed, guard):
        at = complex(pose.x, pose.y) + complex(mount.x, mount.y) * cmath.rect(1, pose.yaw)
        view = replace(mount, x=at.real, y=at.imag, yaw=pose.yaw)
        pictures.append(decode(frame))
        surfaces.append(home.surfaces(view, lens, frame.width, frame.height))
    views = np.tile((mount.z, mount.roll, mount.pitch, lens), (len(pictures), 1))
    return Frames(np.array(pictures), np.array(surfaces), views)


def _frames(
    home: Home, seconds: float, seed: int, guard: Guard
) -> Iterator[tuple[Pose, ImageReading]]:
    driver = Driver(home.scene, ROBOT.robot.radius, np.random.default_rng(seed))
    with Gazebo(WORLD) as gazebo:
        home.show(gazebo)
        robot = SimulatedRobot(gazebo, ROBOT, HARDWARE, Pose(), seed)
        poses: dict[float, Pose] = {}
        while robot.time < seconds:
            inputs: list[Reading | Input] = [*robot.advance()]
            poses[robot.time] = robot.truth.pose
            if len(poses) % DRIVER_TICKS == 0:
                inputs.append(Command(driver.command(robot.truth)))
            robot.command(guard.step(robot.time, inputs).decision.sent)
            for item in inputs:
                if isinstance(item, ImageReading) and item.stamp in poses:
                    yield poses[item.stamp], item
