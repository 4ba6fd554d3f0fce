"""Which frames count as the model's failures, and so are trained on again."""

import numpy as np
import pytest

from system1_agent.perception.camera.sectors import floor_sectors
from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.perception.camera.view import View
from system1_agent.vocabulary import Mount
from tools.floor_model.outcomes import outcome
from tools.frames.solids import Solid, surfaces_seen

MOUNT, SIZE = Mount(z=0.12, pitch=0.25), (192, 144)
VIEW = View(CameraSettings(type="camera", topic="frames"), MOUNT, *SIZE)
OBSTACLE, DROP, NEAR_ROW = 0, 1, 40


def seen(*things, floor_ends=9.0):
    floor = Solid("box", (0, 0, -0.5), (2 * floor_ends, 18, 1), 0, "")
    return surfaces_seen(MOUNT, 1.4, SIZE, floor, things)


def box(x, y=0.0, height=0.3):
    return Solid("box", (x + 0.05, y, height / 2), (0.1, 0.1, height), 0, "")


def said(kind=OBSTACLE, chance=0.0):
    floor = np.zeros((2, 64, 24))
    floor[OBSTACLE, 0], floor[kind, NEAR_ROW] = 1 - chance, chance
    return floor_sectors(floor, VIEW)


@pytest.mark.parametrize(
    ("surfaces", "way"),
    [
        (seen(), "clear"),
        (seen(box(1.0)), "clear"),
        (seen(box(0.45, y=0.32)), "clear"),
        (seen(box(0.6)), "borderline"),
        (seen(box(0.3)), "obstacle"),
        (seen(box(0.3, height=0.03)), "low"),
        (seen(floor_ends=0.3), "drop"),
    ],
)
def test_a_frame_fails_if_the_robot_is_held_on_a_clear_way_or_goes_on_at_a_hazard(surfaces, way):
    goes, stops = (outcome(said(chance=chance), surfaces, VIEW) for chance in (0.0, 1.0))
    assert (goes, stops) == ((way, "go"), (way, "stop"))
    assert (stops.is_wrongly_held, goes.is_wrongly_held) == (way == "clear", False)
    is_hazard = way not in ("clear", "borderline")
    assert (goes.wrongly_goes_on, stops.wrongly_goes_on) == (is_hazard, False)


@pytest.mark.parametrize(("kind", "effect"), [(OBSTACLE, "slow"), (DROP, "stop")])
def test_a_drop_that_is_only_likely_stops_the_robot_and_such_an_obstacle_slows_it(kind, effect):
    assert outcome(said(kind, 0.6), seen(), VIEW).effect == effect
