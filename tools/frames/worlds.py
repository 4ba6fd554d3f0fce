"""Teleports a camera through one world of random rooms, under one random light."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from gz.msgs.image_pb2 import Image
from numpy.random import Generator

from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.gazebo.client import STEP
from system1_agent.sim.robot.lens import SimulatedLens
from system1_agent.vocabulary import Mount

from .materials import Materials
from .passages import Passage
from .rooms import Room
from .stored import Frames

WIDTH, HEIGHT = 192, 144
ROOM_SPACING = 40.0  # m; beyond the camera's range, so that it draws one room at a time
FRAMES_PER_ROOM = 25
_TOPIC = "/frames/image"


def render_world(
    seed: int,
    rooms: int,
    photos: Sequence[Path] = (),
    *,
    fisheye: bool = False,
    ledges: bool = False,
    passages: bool = False,
) -> Frames:
    random = np.random.default_rng(seed)
    field_of_view = random.normal(1.4, 0.06) if seed % 3 else random.uniform(1.0, 2.0)
    usual, size = Mount(z=0.12, pitch=0.25), (WIDTH, HEIGHT)
    if fisheye:  # as on a JetBot, and smaller, since it is cut from a much larger picture
        field_of_view = random.uniform(1.7, 2.2)
        usual, size = Mount(z=0.095, pitch=0.33), (144, 108)
    kind = "fisheye" if fisheye else "pinhole"
    lens = SimulatedLens(
        CameraSettings(type="camera", topic="frames", field_of_view=field_of_view, lens=kind), *size
    )
    pictures, surfaces, views = [], [], []
    with tempfile.TemporaryDirectory(prefix="system1_textures_") as folder:
        materials = Materials(random, Path(folder), photos)
        places = [ROOM_SPACING * number for number in range(rooms)]
        sun = complex(*random.normal(0, 0.55, 2)) if passages else None
        built = [
            Room(random, materials, x, ledges)
            if sun is None
            else Passage(random, materials, x, sun)
            for x in places
        ]
        contents = _light(random, sun) + _camera(lens) + "".join(room.sdf() for room in built)
        with Gazebo(contents) as gazebo:
            gazebo.subscribe(_TOPIC, Image, STEP)
            gazebo.wait_for([_TOPIC])
            for room in built * FRAMES_PER_ROOM:
                view = room.random_view(usual)
                gazebo.set_pose("camera", view)
                image = gazebo.step()[_TOPIC][-1]
                rendered = np.frombuffer(image.data, np.uint8).reshape(lens.height, lens.width, 3)
                pictures.append(lens.bend(rendered))
                surfaces.append(room.surfaces(view, field_of_view, size, fisheye))
                views.append((view.z, view.roll, view.pitch, field_of_view))
    return Frames(np.array(pictures), np.array(surfaces), np.array(views))


def _light(random: Generator, sun: complex | None) -> str:
    """A given `sun` slants that way, and mostly casts hard shadows."""

    def rgba(level: float, tint: float) -> str:
        parts = (level * random.uniform(1 - tint, 1, 3)).clip(0, 1)
        return " ".join(f"{part:.3f}" for part in parts) + " 1"

    shadows = str(random.random() < (0.45 if sun is None else 0.8)).lower()
    x, y = random.normal(0, 0.5, 2) if sun is None else (sun.real, sun.imag)
    ambient, direct = (0.25, 0.4) if sun is None else (0.15, 0.6)  # the least
    return f"""<scene><ambient>{rgba(random.uniform(ambient, 0.8), 0.1)}</ambient>
<background>{rgba(random.uniform(0.4, 1), 0.3)}</background><shadows>{shadows}</shadows>
<grid>false</grid></scene>
<light name="sun" type="directional"><cast_shadows>{shadows}</cast_shadows>
<diffuse>{rgba(random.uniform(direct, 1), 0.15)}</diffuse><specular>0.2 0.2 0.2 1</specular>
<direction>{x} {y} -1</direction></light>"""


def _camera(lens: SimulatedLens) -> str:
    return f"""<model name="camera"><static>true</static><link name="link">
<sensor name="camera" type="camera"><topic>{_TOPIC}</topic><always_on>true</always_on>
<update_rate>{1 / STEP}</update_rate><camera><horizontal_fov>{lens.field_of_view}</horizontal_fov>
<image><width>{lens.width}</width><height>{lens.height}</height></image>
<clip><near>0.02</near><far>20</far></clip></camera></sensor></link></model>"""
