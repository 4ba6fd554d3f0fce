"""One room with furniture, a pane of glass, low things lying about, and a stairwell."""

from __future__ import annotations

import math
import zlib
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.perception.camera.images import Picture
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.scene import SEEN, Floor, Material, Pattern, Scene, Stage, Thing
from system1_agent.vocabulary import Mount
from tools.frames.solids import Solid, surfaces_seen

from .floors import floor_texture

SIZE, STAIRWELL = 5.0, 2.6
FURNITURE, LOW_THINGS = 6, 7
CLEAR_ROUND_START = 0.5


class Home:
    """The floor's name and the seed fix the home. On each `day` other things lie elsewhere."""

    def __init__(self, floor: str, seed: int, day: int) -> None:
        key = [zlib.crc32(floor.encode()), seed]
        random, today = np.random.default_rng(key), np.random.default_rng([*key, day + 1])
        self._texture = floor_texture(floor, SIZE, random)
        things = _walls(random)
        _scatter(things, "glass", random, _glass(random))
        for number in range(FURNITURE):
            _scatter(things, f"furniture{number}", random, _furniture(random))
        for number in range(LOW_THINGS):
            _scatter(things, f"low{number}", today, _low_thing(today))
        self.scene = Scene(
            light=today.uniform(0.5, 0.9),
            light_bearing=today.uniform(0, math.tau),
            floor=Floor(length=SIZE, width=SIZE),
            things=things,
        )

    def show(self, gazebo: Gazebo) -> None:
        Stage(gazebo).show(self.scene)
        cv2.imwrite(str(file := gazebo.folder / "floor.png"), self._texture[..., ::-1])
        gazebo.spawn(
            '<model name="covering"><static>true</static><link name="link"><visual name="top">'
            f"<geometry><box><size>{SIZE} {SIZE} 0.001</size></box></geometry>"
            f"<visibility_flags>{SEEN}</visibility_flags><material>"
            "<ambient>1 1 1 1</ambient><diffuse>1 1 1 1</diffuse><pbr><metal>"
            f"<albedo_map>{file}</albedo_map><metalness>0</metalness><roughness>1</roughness>"
            "</metal></pbr></material></visual></link></model>"
        )

    def surfaces(self, view: Mount, field_of_view: float, width: int, height: int) -> Picture:
        """What each pixel of that view shows, which is never the glass."""
        things = self.scene.things.values()
        seen = [_solid(thing) for thing in things if thing.material is not Material.GLASS]
        return surfaces_seen(view, field_of_view, (width, height), _solid(self.scene.floor), seen)


def _solid(thing: Thing) -> Solid:
    return Solid(
        "cylinder" if thing.round else "box",
        (thing.x, thing.y, thing.z + thing.height / 2),
        (thing.length, thing.length if thing.round else thing.width, thing.height),
        thing.yaw,
        "",
    )


def _walls(random: Generator) -> dict[str, Thing]:
    wall = _coloured(random, Thing(length=0.1, width=SIZE, height=1.2), most_saturation=0.35)
    walls = {
        f"wall{number}": replace(
            wall, x=side.real * SIZE / 2, y=side.imag * SIZE / 2, yaw=float(np.angle(side))
        )
        for number, side in enumerate((1, 1j, -1, -1j))
    }
    walls["wall0"] = replace(walls["wall0"], y=STAIRWELL / 2, width=SIZE - STAIRWELL)
    return walls


def _glass(random: Generator) -> Thing:
    return Thing(length=0.02, width=random.uniform(0.8, 1.1), height=1, material=Material.GLASS)


def _furniture(random: Generator) -> Thing:
    length, width = random.uniform(0.15, 0.7, 2).tolist()
    thing = Thing(
        length=length,
        width=width,
        height=random.uniform(0.2, 0.8),
        round=random.random() < 0.3,
        material=(Material.ROUGH, Material.SMOOTH, Material.SOFT)[random.integers(5) // 2],
        pattern=list(Pattern)[random.integers(4)],
    )
    return _coloured(random, thing)


def _low_thing(random: Generator) -> Thing:
    length, width = random.uniform(0.08, 0.3, 2).tolist()
    height, is_round = random.uniform(0.025, 0.06), random.random() < 0.3
    return _coloured(random, Thing(length=length, width=width, height=height, round=is_round))


def _coloured(random: Generator, thing: Thing, most_saturation: float = 0.9) -> Thing:
    saturation, brightness = random.uniform(0, most_saturation), random.uniform(0.2, 0.95)
    return replace(thing, hue=random.random(), saturation=saturation, brightness=brightness)


def _scatter(things: dict[str, Thing], name: str, random: Generator, thing: Thing) -> None:
    """Puts it where it touches nothing else, and leaves the middle of the room to the robot."""

    def reach(each: Thing) -> float:
        return math.hypot(each.length, each.width) / 2

    others = [other for key, other in things.items() if not key.startswith("wall")]
    while True:
        x, y = (random.uniform(-1, 1, 2) * (SIZE / 2 - reach(thing) - 0.05)).tolist()
        if math.hypot(x, y) > CLEAR_ROUND_START + reach(thing) and all(
            math.hypot(x - other.x, y - other.y) > reach(thing) + reach(other) for other in others
        ):
            things[name] = replace(thing, x=x, y=y, yaw=random.uniform(0, math.pi))
            return
