"""A row of shelf bays in Gazebo, on the left of the line y = 0."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from system1_agent.sim.scene import Pattern, Scene, Thing

BAY = 0.5
FIRST = -4.0  # x of the first bay's middle
FRONT, DEPTH, BOARD = 0.45, 0.25, 0.06
CURTAIN = "curtain"  # hides a bay, and is in no photo that the model learns from


def bay_at(x: float) -> int:
    return round((x - FIRST) / BAY)


def shelf(bays: Sequence[str], chance: random.Random) -> Scene:
    length, middle = BAY * (len(bays) + 2), FIRST + BAY * (len(bays) - 1) / 2
    things = [
        Thing(x=middle, y=FRONT + DEPTH, length=length, width=0.02, height=0.6, brightness=0.9),
        Thing(x=middle, y=FRONT + DEPTH / 2, length=length, width=DEPTH, height=BOARD),
    ]
    for number, label in enumerate(bays):
        things += _contents(label, FIRST + number * BAY, chance)
    named = {f"part_{number}": thing for number, thing in enumerate(things)}
    return Scene(light=chance.uniform(0.5, 0.9), light_bearing=chance.uniform(1, 2), things=named)


def _contents(label: str, x: float, chance: random.Random) -> Iterator[Thing]:
    spot = Thing(x=x, y=FRONT + 0.08, z=BOARD, saturation=0.7)
    if label == "full":
        for place in (-2, -1, 0, 1, 2):
            hue, height = chance.uniform(0.52, 0.68), chance.uniform(0.16, 0.22)
            yield replace(
                spot, x=x + place * BAY / 5, length=0.08, width=0.1, height=height, hue=hue
            )
    elif label == "foreign_object":
        size, hue = chance.uniform(0.1, 0.14), chance.uniform(0, 0.08)
        yield replace(spot, round=True, length=size, height=size, hue=hue)
    elif label == CURTAIN:
        cloth = replace(spot, pattern=Pattern.BLOTCHES, hue=0.3)
        yield replace(cloth, y=FRONT - 0.01, z=0, length=BAY, width=0.01, height=0.5)
