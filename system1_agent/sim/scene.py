"""A room and the things in it, as data, and how they are put into Gazebo."""

from __future__ import annotations

import cmath
import colorsys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from ..settings.fields import setting
from ..vocabulary import InputError, Mount, Pose, Word
from . import outlines
from .gazebo import Gazebo

# A visual is drawn for the sensors whose mask shares a bit with its flags.
SEEN, RANGED = 1, 2
MEETS_NO_TYRE = 2  # a collision mask: the tyres bulge from the footprint, and feel no contact
ROUGH = 100  # the intensity of a ray that meets a rough surface
ROOM = 10.0
WORLD = "<scene><ambient>0.55 0.55 0.55</ambient><shadows>false</shadows></scene>"


class Material(Word):
    SMOOTH = "smooth"  # mirrors sound away at a glancing angle
    ROUGH = "rough"  # echoes at any angle
    GLASS = "glass"  # smooth, and no camera sees it
    SOFT = "soft"  # swallows sound
    PAINT = "paint"  # only seen: it can be driven through
    GROUND = "ground"  # carries the robot, as a ramp does


class Pattern(Word):
    PLAIN = "plain"
    PLANKS = "planks"
    TILES = "tiles"
    SPECKLES = "speckles"
    BLOTCHES = "blotches"


@dataclass(frozen=True, kw_only=True)
class Thing:
    x: float = setting(0.0, "m, of its middle")
    y: float = setting(0.0, "m, of its middle")
    z: float = setting(0.0, "m, of its underside")
    yaw: float = setting(0.0, "rad")
    pitch: float = setting(0.0, "rad by which its own x points down", least=-1, most=1)
    speed: float = setting(0.0, "m/s along its own x, from the first leg on", least=-5, most=5)
    length: float = setting(0.3, "m along its own x", above=0, most=100)
    width: float = setting(0.3, "m along its own y", above=0, most=100)
    height: float = setting(0.3, "m", above=0, most=10)
    round: bool = setting(False, "an upright cylinder, as wide as it is long")
    material: Material = setting(Material.SMOOTH, "which sensors notice it")
    label: str = setting("", "the class as which a detector reports it, such as person")
    pattern: Pattern = setting(Pattern.PLAIN, "of its surface")
    hue: float = setting(0.1, "round the colour wheel", least=0, most=1)
    saturation: float = setting(0.1, "0 is grey", least=0, most=1)
    brightness: float = setting(0.8, "0 is black", least=0, most=1)

    @property
    def colour(self) -> tuple[float, float, float]:
        return colorsys.hsv_to_rgb(self.hue, self.saturation, self.brightness)

    def is_obstacle(self, robot_height: float) -> bool:
        return self.material not in (Material.PAINT, Material.GROUND) and self.z < robot_height

    def after(self, seconds: float) -> Thing:
        moved = cmath.rect(self.speed * seconds, self.yaw)
        return replace(self, x=self.x + moved.real, y=self.y + moved.imag) if moved else self

    @property
    def outline(self) -> outlines.Outline:
        if self.round:
            shape = outlines.ellipse(self.length, self.length)
        else:
            shape = outlines.rectangle(self.length, self.width)
        return outlines.placed(shape, Pose(self.x, self.y, self.yaw))


@dataclass(frozen=True, kw_only=True)
class Floor(Thing):
    """The slab that the robot drives on. Where it is smaller than the room, its edge is a drop."""

    length: float = setting(ROOM, "m along its own x", above=0, most=100)
    width: float = setting(ROOM, "m along its own y", above=0, most=100)
    height: float = setting(0.4, "m above the ground beyond its edge", above=0, most=10)


@dataclass(frozen=True, kw_only=True)
class Scene:
    light: float = setting(0.7, "the lamp's strength", least=0, most=5)
    light_bearing: float = setting(0.6, "rad that it shines toward")
    shadows: bool = setting(False, "whether the lamp casts any")
    exposure: float = setting(1.0, "share of the light that cameras get", above=0, most=1)
    glare: float = setting(0.0, "of a lamp that shines into cameras; 1 is white", least=0, most=2)
    floor: Floor = setting(Floor(), "the slab, whose top is at height 0")
    things: Mapping[str, Thing] = setting({}, "what stands on it, by name")

    def __post_init__(self) -> None:
        if "floor" in self.things:
            raise InputError("things.floor: that name is the floor's own")

    def outline(self, name: str) -> outlines.Outline:
        return (self.floor if name == "floor" else self.things[name]).outline


class Stage:
    """Shows one scene after another in a Gazebo that was started with WORLD."""

    def __init__(self, gazebo: Gazebo) -> None:
        self._gazebo = gazebo
        self._models: list[str] = []
        self._is_lit = False

    def show(self, scene: Scene) -> None:
        while self._models:
            self._gazebo.remove(self._models.pop())
        if self._is_lit:
            self._gazebo.remove("lamp", light=True)
        self._gazebo.step()
        self._gazebo.spawn(_lamp(scene))
        self._is_lit = True
        self._add("floor", _floors(scene.floor))
        self._add("outer_wall", _outer_walls(scene.floor))
        for name, thing in scene.things.items():
            self._add(f"thing_{name}", [thing])

    def take_away(self, name: str) -> None:
        self._models.remove(f"thing_{name}")
        self._gazebo.remove(f"thing_{name}")

    def move(self, name: str, thing: Thing, seconds: float) -> None:
        """Puts a moving thing where it is after so long."""
        if f"thing_{name}" in self._models:
            moved = thing.after(seconds)
            self._gazebo.set_pose(f"thing_{name}", Mount(moved.x - thing.x, moved.y - thing.y))

    def _add(self, model: str, things: list[Thing]) -> None:
        parts = "".join(_part(i, thing, self._gazebo.folder) for i, thing in enumerate(things))
        self._gazebo.spawn(
            f'<model name="{model}"><static>true</static><link name="link">{parts}</link></model>'
        )
        self._models.append(model)


def _lamp(scene: Scene) -> str:
    x, y = np.cos(scene.light_bearing) * 0.6, np.sin(scene.light_bearing) * 0.6
    return (
        '<light name="lamp" type="directional">'
        f"<cast_shadows>{str(scene.shadows).lower()}</cast_shadows>"
        f"<diffuse>1 1 1 1</diffuse><intensity>{scene.light}</intensity>"
        f"<direction>{x} {y} -1</direction></light>"
    )


def _floors(floor: Floor) -> list[Thing]:
    ground = Thing(
        z=-floor.height - 0.1, length=ROOM, width=ROOM, height=0.1, brightness=floor.brightness / 2
    )
    return [replace(floor, z=-floor.height), ground]


def _outer_walls(floor: Floor) -> list[Thing]:
    wall = Thing(z=-floor.height, length=0.1, width=ROOM, height=3)
    return [
        replace(wall, x=side.real * ROOM / 2, y=side.imag * ROOM / 2, yaw=float(np.angle(side)))
        for side in (1, 1j, -1, -1j)
    ]


def _part(number: int, thing: Thing, folder: Path) -> str:
    shape = (
        f"<cylinder><radius>{thing.length / 2}</radius><length>{thing.height}</length></cylinder>"
        if thing.round
        else f"<box><size>{thing.length} {thing.width} {thing.height}</size></box>"
    )
    body = (
        f"<pose>{thing.x} {thing.y} {thing.z + thing.height / 2} "
        f"0 {thing.pitch} {thing.yaw}</pose><geometry>{shape}</geometry>"
    )
    flags = {Material.GLASS: RANGED, Material.SOFT: SEEN, Material.PAINT: SEEN}
    colour = "{} {} {} 1".format(*thing.colour)
    visual = (
        f'<visual name="visual_{number}">{body}'
        f"<visibility_flags>{flags.get(thing.material, SEEN | RANGED)}</visibility_flags>"
        f"<laser_retro>{ROUGH if thing.material is Material.ROUGH else 0}</laser_retro>"
        f"<material><ambient>{colour}</ambient><diffuse>{colour}</diffuse>"
        f"{_texture(thing.pattern, folder)}</material></visual>"
    )
    if thing.material is Material.PAINT:
        return visual
    is_ground = thing.material is Material.GROUND or isinstance(thing, Floor) or thing.z < 0
    mask = "" if is_ground else f"<collide_bitmask>{MEETS_NO_TYRE}</collide_bitmask>"
    surface = f"<surface><contact>{mask}</contact></surface>"
    return f'{visual}<collision name="collision_{number}">{body}{surface}</collision>'


def _texture(pattern: Pattern, folder: Path) -> str:
    if pattern is Pattern.PLAIN:
        return ""
    file = folder / f"{pattern}.png"
    if not file.exists():
        grey = (np.clip(_shades(pattern), 0, 1) * 255).astype(np.uint8)
        cv2.imwrite(str(file), cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    return (
        f"<pbr><metal><albedo_map>{file}</albedo_map>"
        "<metalness>0</metalness><roughness>1</roughness></metal></pbr>"
    )


def _shades(pattern: Pattern, size: int = 1024) -> np.ndarray:
    """A texture is stretched once over a face, so on the whole floor a pixel is a centimetre."""
    random = np.random.default_rng(0)

    def patches(rows: int, columns: int, blend: int = cv2.INTER_NEAREST) -> np.ndarray:
        return cv2.resize(random.random((rows, columns)), (size, size), interpolation=blend)

    if pattern is Pattern.BLOTCHES:
        return np.where(patches(9, 9, cv2.INTER_CUBIC) > 0.5, 1.0, 0.25)
    if pattern is Pattern.PLANKS:
        shades = 0.75 + 0.17 * patches(64, 8) + 0.08 * patches(size, 32, cv2.INTER_LINEAR)
        shades[::16] *= 0.8
    elif pattern is Pattern.TILES:
        shades = 0.9 + 0.1 * patches(32, 32)
        shades[::32] = shades[:, ::32] = 0.7
    else:
        shades = 0.75 + 0.2 * patches(size, size) + 0.05 * patches(40, 40, cv2.INTER_CUBIC)
    return np.asarray(shades)
