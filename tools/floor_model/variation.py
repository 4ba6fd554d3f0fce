"""Varies a labelled picture the way that lenses, floors, light and cheap sensors do."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.perception.camera.images import Picture, resize

from .backbone import HEIGHT, WIDTH

Labelled = tuple[Picture, Picture]  # a picture and its surfaces

_Y, _X = np.meshgrid(*(np.linspace(-1, 1, n, dtype="f4") for n in (HEIGHT, WIDTH)), indexing="ij")
_RADIUS_SQUARED = (_X * _X + _Y * _Y) / 2


def vary(
    random: Generator, labelled: Labelled, floors: Sequence[Picture], strength: float
) -> Labelled:
    """At the model's size. `strength` scales the chance of each change; `floors` are real ones."""

    def by_chance(chance: float) -> bool:
        return random.random() < chance * strength

    picture, surfaces = _reframe(random, labelled) if by_chance(0.7) else labelled
    picture = resize(picture, WIDTH, HEIGHT).astype(np.float32)
    surfaces = cv2.resize(surfaces, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST_EXACT)
    if random.random() < 0.5:
        picture, surfaces = picture[:, ::-1], surfaces[:, ::-1]
    is_floor = cv2.GaussianBlur((surfaces == Surface.FLOOR).astype(np.float32), (3, 3), 0.5)[
        ..., None
    ]
    if floors and by_chance(0.25):
        other = cv2.resize(floors[int(random.integers(len(floors)))], (WIDTH, HEIGHT))
        picture = picture + is_floor * (other * random.uniform(0.6, 1.4, 3) - picture)
    if by_chance(0.2):
        picture = (picture * (1 + is_floor * _boards(random))).astype(np.float32)
    for chance, change in ((0.4, _painted), (0.3, _shaded), (0.3, _hard_shadows), (0.25, _glaring)):
        if by_chance(chance):
            picture = picture + is_floor * (change(random, picture) - picture)
    if by_chance(0.25):
        picture = picture + is_floor * _reflection(random, picture, surfaces)
    if random.random() < 0.5:
        picture = picture[..., random.permutation(3)]
    if by_chance(0.15):
        picture = picture + random.uniform(0.5, 1) * (picture.mean(2, keepdims=True) - picture)
    if by_chance(0.8):
        picture = _relit(random, picture)
    if by_chance(0.3):
        picture = cv2.GaussianBlur(np.ascontiguousarray(picture), (5, 5), random.uniform(0.4, 1.1))
    if by_chance(0.6):
        picture = picture + random.uniform(0, 5) * random.standard_normal(picture.shape, np.float32)
    return picture.clip(0, 255).round().astype(np.uint8), np.ascontiguousarray(surfaces)


def pitch_down(random: Generator, labelled: Labelled, cut: float) -> Labelled:
    """Roughly the view of a camera that looks down so far that this share is lost at the top."""
    rows, columns = labelled[1].shape
    inset = columns * cut * random.uniform(0, 0.5)  # lines on the floor converge less
    kept = [(inset, cut * rows), (columns - inset, cut * rows), (columns, rows), (0, rows)]
    whole = [(0, 0), (columns, 0), (columns, rows), (0, rows)]
    warp = cv2.getPerspectiveTransform(np.array(kept, np.float32), np.array(whole, np.float32))
    picture, surfaces = (
        cv2.warpPerspective(each, warp, (columns, rows), None, method, cv2.BORDER_REPLICATE)
        for each, method in zip(labelled, (cv2.INTER_LINEAR, cv2.INTER_NEAREST), strict=True)
    )
    return picture, surfaces


def through_a_fisheye(random: Generator, labelled: Labelled) -> Labelled:
    """A cheap wide lens: the floor bulges like a ball, and the rim is dark and tinted."""
    barrel = random.uniform(0.4, 2.0)
    stretch = (1 + barrel * _RADIUS_SQUARED) / (1 + barrel * random.uniform(0.55, 1))
    picture, surfaces = _sampled(labelled, stretch * _X, stretch * _Y)
    faded = picture + random.uniform(0, 0.6) * (picture.mean((0, 1)) - picture)
    rim = random.uniform(-0.6, 0) + random.uniform(-0.4, 0.4, 3)
    shaded = faded * (1 + np.tanh(2 * _RADIUS_SQUARED)[..., None] * rim)
    return shaded.clip(0, 255).astype(np.uint8), surfaces


def _sampled(labelled: Labelled, x: Picture, y: Picture) -> Labelled:
    """Takes each pixel from that place, where the picture runs from -1 to 1."""
    rows, columns = labelled[1].shape
    from_x = np.asarray((x + 1) * (columns - 1) / 2, np.float32)
    from_y = np.asarray((y + 1) * (rows - 1) / 2, np.float32)
    picture, surfaces = (
        cv2.remap(each, from_x, from_y, method, borderMode=cv2.BORDER_REPLICATE)
        for each, method in zip(labelled, (cv2.INTER_LINEAR, cv2.INTER_NEAREST), strict=True)
    )
    return picture, surfaces


def _reframe(random: Generator, labelled: Labelled) -> Labelled:
    """Another lens, pitch and roll."""
    rows, columns = labelled[1].shape
    y, x = cv2.resize(_Y, (columns, rows)), cv2.resize(_X, (columns, rows))
    barrel, zoom, roll = random.uniform(-0.15, 0.5), random.uniform(0.55, 1), random.normal(0, 0.03)
    stretch = zoom * (1 + barrel * (x * x + y * y) / 2) / (1 + max(barrel, 0))
    across, down = (1 - zoom) * random.uniform(-1, 1), (1 - zoom) * random.triangular(-1, 1, 1)
    return _sampled(labelled, stretch * (x + roll * y) + across, stretch * (y - roll * x) + down)


def _painted(random: Generator, picture: Picture) -> Picture:
    """Lines, rings and patches, drawn from above and then seen in perspective."""
    size = 256
    plan = np.zeros((size, size, 4), np.uint8)
    palette = [random.uniform(0, 255, random.choice([1, 3])) * np.ones(3) for _ in range(3)]
    for _ in range(int(random.choice([1, 2, 4, 8, 24]))):
        colour, pen = (*palette[random.integers(3)], 255), int(random.integers(1, 8))
        x, y, dx, dy = (int(value) for value in random.integers(0, size, 4))
        if (kind := random.random()) < 0.55:
            cv2.line(plan, (x, y), (dx, dy), colour, pen)
        elif kind < 0.75:
            cv2.circle(plan, (x, y), dx // 2, colour, pen)
        else:
            corners = cv2.boxPoints(((x, y), (dx / 4, dy / 4), random.uniform(0, 90)))
            cv2.fillConvexPoly(plan, corners.astype(np.int32), colour)
    seen = _in_perspective(random, plan) * random.uniform(0.5, 1)
    return np.asarray(picture * (1 - seen[..., 3:] / 255) + seen[..., :3])


def _hard_shadows(random: Generator, picture: Picture) -> Picture:
    """Bands and boards, or the patches of sun between them, in the colour of the sky's light."""
    plan, turn = np.zeros((256, 256), np.uint8), random.normal(0, random.choice([8, 60]))
    for _ in range(random.integers(1, 6)):
        x, y, width, depth = random.uniform((60, 50, 40, 5), (196, 220, 400, 70))
        corners = cv2.boxPoints(((x, y), (width, depth), turn))
        cv2.fillConvexPoly(plan, corners.astype(np.int32), (255,))
    shadow = _in_perspective(random, plan)[..., None] / 255
    shadow = 1 - shadow if random.random() < 0.2 else shadow
    return np.asarray(
        picture * (1 - shadow * (random.uniform(0.2, 0.7) + random.normal(0, 0.02, 3)))
    )


def _in_perspective(random: Generator, plan: Picture) -> Picture:
    below_horizon = np.maximum(_Y - random.uniform(-1.2, -0.3), 0.02)
    from_x = np.asarray(len(plan) / 2 + 50 * _X / below_horizon, np.float32)
    from_y = np.asarray(80 / below_horizon, np.float32)
    seen = cv2.remap(plan, from_x, from_y, cv2.INTER_LINEAR).astype(np.float32)
    return cv2.GaussianBlur(seen, (3, 3), 0.5)


def _boards(random: Generator) -> Picture:
    """Changes of shade for floorboards or tiles with thin joints, through a wide lens."""
    bulge = 1 + random.uniform(0, 0.8) * _RADIUS_SQUARED
    below_horizon = np.maximum(_Y * bulge - random.uniform(-2, -0.5), 0.05)
    right, ahead, turn = _X * bulge / below_horizon, 1.5 / below_horizon, random.uniform(0, np.pi)
    across = (right * np.cos(turn) + ahead * np.sin(turn)) * random.uniform(1, 5)
    along = (ahead * np.cos(turn) - right * np.sin(turn)) * random.uniform(0.3, 2)
    along += random.random(16)[np.floor(across).astype(int) % 16]
    shades = random.normal(0, random.uniform(0.02, 0.12), (16, 16, 1)) + random.normal(
        0, 0.01, (16, 16, 3)
    )
    boards = shades[np.floor(across).astype(int) % 16, np.floor(along).astype(int) % 16]
    joints = np.minimum(across % 1, along % 1) < random.uniform(0.01, 0.05)
    jointed: Picture = boards - random.uniform(0, 0.4) * joints[..., None]
    return cv2.GaussianBlur(jointed, (3, 3), 0.6)


def _blotches(random: Generator, rows: int, columns: int) -> Picture:
    coarse = random.random((rows, columns), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None]


def _shaded(random: Generator, picture: Picture) -> Picture:
    shadow = ((_blotches(random, 6, 3) - 0.55) * random.uniform(3, 30)).clip(0, 1)
    return np.asarray(picture * (1 - random.uniform(0.2, 0.6) * shadow))


def _glaring(random: Generator, picture: Picture) -> Picture:
    glare = ((_blotches(random, 4, 8) - 0.7) * 4).clip(0, 1)
    return np.asarray(picture + random.uniform(30, 150) * glare)


def _reflection(random: Generator, picture: Picture, surfaces: Picture) -> Picture:
    """What a glossy floor adds: each column, mirrored where its floor ends."""
    ends = HEIGHT - np.argmax(surfaces[::-1] != Surface.FLOOR, axis=0)
    rows = (2 * ends - 1 - np.arange(HEIGHT)[:, None]).clip(0, HEIGHT - 1)
    mirrored = cv2.GaussianBlur(picture[rows, np.arange(WIDTH)], (0, 0), random.uniform(1, 3))
    return np.asarray(random.uniform(0.1, 0.4) * (mirrored - picture))


def _relit(random: Generator, picture: Picture) -> Picture:
    """Uneven light, a lens that darkens and tints its corners, exposure, and gamma."""
    corners = random.uniform(-0.5, 0.1) + random.uniform(-0.3, 0.3, 3) * random.random()
    uneven = 1 + random.uniform(0, 0.7) * (_blotches(random, 3, 3) - 0.5)
    gain = np.exp(random.normal(0, 0.25) + random.normal(0, 0.12, 3))
    lit = picture * uneven * (1 + _RADIUS_SQUARED[..., None] * corners) * gain
    gamma = float(np.exp(random.normal(0, 0.2)))
    return np.asarray(255 * (lit.astype(np.float32) / 255).clip(0, 1) ** gamma)
