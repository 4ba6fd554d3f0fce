"""Scenes in which something that no ranger notices lies across the robot's way."""

import random
from dataclasses import replace

from system1_agent.sim.scene import ROOM, Floor, Material, Pattern, Scene, Thing

NEAR_EDGE = 0.45  # m from the robot's start, where that thing begins
FAMILIES = ("by_wall", "by_clutter", "mark", "by_edge", "barrier", "alone")


def draw_scene(family: str, seed: int) -> Scene:
    chance = random.Random(f"{family}/{seed}")
    between, side = chance.uniform, chance.choice((-1, 1))
    floor = Floor(
        pattern=chance.choice((Pattern.PLAIN, Pattern.PLANKS, Pattern.TILES, Pattern.SPECKLES)),
        hue=between(0, 0.7),
        saturation=between(0.05, 0.4),
        brightness=between(0.45, 0.9),
    )

    def soft(length: float, width: float, y: float = 0.0) -> Thing:
        """Lower than the camera, so that the frame shows what lies beside and beyond."""
        return Thing(
            x=NEAR_EDGE + length / 2,
            y=y,
            length=length,
            width=width,
            height=between(0.05, 0.08),
            material=Material.SOFT,
            hue=between(0, 1),
            saturation=between(0.4, 0.9),
            brightness=between(0.2, 0.9),
        )

    width = 3.0 if family in ("barrier", "mark") else between(0.12, 0.2)
    things = {"ahead": soft(between(0.1, 0.16), width)}
    if family == "mark":
        things["ahead"] = replace(
            things["ahead"], height=0.001, material=Material.PAINT, pattern=Pattern.BLOTCHES
        )
    elif family == "by_wall":
        things["wall"] = Thing(x=1.0, y=side * between(0.42, 0.5), length=4, width=0.1, height=0.5)
    elif family == "by_clutter":
        things["clutter"] = soft(0.8, 1.2, side * between(0.8, 0.85))
    elif family == "by_edge":
        floor = replace(floor, y=side * (between(0.36, 0.45) - ROOM / 4), width=ROOM / 2)
    return Scene(light=between(0.4, 1), light_bearing=between(-3, 3), floor=floor, things=things)
