import random

import pytest
from support.habits import MARK, SIDE, TOY, painted

from system1_agent.deliberation.memory.floor_pictures import FloorPicture

KNOWN = FloorPicture(SIDE, painted(MARK))


def another_visit(seed):
    draw = random.Random(seed)
    shift = complex(draw.uniform(-0.08, 0.04), draw.uniform(-0.04, 0.04))
    light, turn = draw.uniform(0.8, 1.25), draw.uniform(-0.15, 0.15)
    return {"shift": shift, "turn": turn, "light": light, "seed": seed}


def test_a_mark_is_known_again_from_another_place_and_in_another_light():
    for seed in range(40):
        assert FloorPicture(SIDE, painted(MARK, **another_visit(seed))).shows(KNOWN), seed


@pytest.mark.parametrize(
    "patches",
    [
        pytest.param([MARK, TOY], id="a toy on it"),
        pytest.param([MARK, (0.42, -0.1, *TOY[2:])], id="a toy behind it"),
        pytest.param([MARK, (0.4, 0.0, 0.015, 1.0, (20, 20, 20))], id="a cable behind it"),
        pytest.param([(0.28, 0.0, 0.18, 0.15, MARK[4])], id="as tall as 2 cm, so drawn out"),
        pytest.param([(*MARK[:4], (30, 30, 150))], id="another colour"),
        pytest.param([], id="bare floor, on which the camera sees what the picture does not"),
    ],
)
def test_what_has_changed_never_matches(patches):
    for seed in range(40):
        assert not FloorPicture(SIDE, painted(*patches, **another_visit(seed))).shows(KNOWN), seed


def test_a_thing_on_floor_that_the_known_picture_did_not_reach_is_a_change():
    near = (0.06, 0.0, *TOY[2:])
    assert FloorPicture(SIDE, painted(MARK, shift=-0.12)).shows(KNOWN)
    assert not FloorPicture(SIDE, painted(MARK, near, shift=-0.12)).shows(KNOWN)


def test_darkness_blindness_and_another_scale_match_nothing():
    for pixels in (painted(MARK, light=0.1), bytes(len(KNOWN.pixels))):
        assert not FloorPicture(SIDE, pixels).shows(FloorPicture(SIDE, pixels))
    assert not FloorPicture(2 * SIDE, KNOWN.pixels).shows(KNOWN)
