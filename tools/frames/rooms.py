"""A random room: a raised floor with walls or open edges, things on it, marks, rugs and ramps."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

from system1_agent.perception.camera.images import Picture
from system1_agent.vocabulary import Mount

from .materials import Materials
from .solids import Shape, Solid, hump, surfaces_seen


class Room:
    """Its floor is at height 0, round (`x`, 0)."""

    _ASTRAY = 0.33  # rad by which a view's heading misses its target
    _STEEPEST = 0.12  # rad, of a ramp

    def __init__(self, random: Generator, materials: Materials, x: float, is_ledge: bool) -> None:
        """A ledge is mostly open and is seen from close by, where a drop is most like a rug."""
        self._is_ledge = is_ledge
        self._is_lit_inside = False  # so that the walls cast no shadow
        self._random, self._materials, self._x = random, materials, x
        is_hall = random.random() < 0.4 and not is_ledge  # a bare floor that reaches to the horizon
        self._half = random.uniform(2.5, 6.0, 2) if is_hall else random.uniform(1.3, 3.0, 2)
        self.ramps: list[Solid] = []
        self._rugs: list[tuple[float, float]] = []  # spots on rugs and ramps
        self.things: list[Solid] = []
        self.marks: list[Solid] = []
        self.walls: list[Solid] = []
        self._edges: list[tuple[float, float]] = []
        self._lay_floor()
        self._furnish(is_hall)

    def _furnish(self, is_hall: bool) -> None:
        random, materials, is_ledge = self._random, self._materials, self._is_ledge
        area = random.uniform(5, 15) if is_hall or is_ledge else 4 * self._half.prod()
        for _ in range(random.integers(1, 4 if is_hall else 3)):
            self._add_rug()
        for _ in range(random.integers(0, 3 if is_hall else 2)):
            self._add_ramp()
        for _ in range(int(area * random.uniform(0.15, 0.9)) + 1):
            self._add_thing()
        for _ in range(int(area * random.uniform(0, 0.7))):
            self._add_mark()
        for _ in range(random.integers(0, 4)):  # for their shadows
            size = (random.uniform(0.05, 0.6), random.uniform(0.4, 3), 0.03)
            centre, yaw = (*self._somewhere(), random.uniform(0.6, 1.2)), random.uniform(0, math.pi)
            self.things.append(Solid("box", centre, size, yaw, materials.plain(0.3)))

    def sdf(self) -> str:
        flat, raised = [self.lower_floor, *self.marks], [self.floor]
        (flat if self._is_lit_inside else raised).extend(self.walls)
        visuals = [solid.visual(f"flat{n}", casts_shadows=False) for n, solid in enumerate(flat)]
        raised += [*self.things, *self.ramps]
        visuals += [solid.visual(f"raised{n}") for n, solid in enumerate(raised)]
        return (
            f'<model name="room{self._x:.0f}"><static>true</static>'
            f'<link name="link">{"".join(visuals)}</link></model>'
        )

    def random_view(self, usual: Mount) -> Mount:
        random = self._random
        while True:
            x, y, yaw = self._random_spot()
            inside = (np.abs((x - self._x, y)) < self._half - 0.06).all()
            if inside and not any(solid.covers(x, y, 0.05) for solid in self.things + self.walls):
                break
        spread = 1.0 if random.random() < 0.6 else 3.0
        yaw += random.normal(0, self._ASTRAY)
        behind = self._ground_at(x - 0.2 * math.cos(yaw), y - 0.2 * math.sin(yaw))
        below = self._ground_at(x, y)
        pitch = float(np.clip(random.normal(usual.pitch, 0.055 * spread), -0.05, 0.75))
        return Mount(
            x=x,
            y=y,
            z=below + usual.z * math.exp(spread * random.normal(0, 0.11)),
            roll=random.normal(0, 0.008 * spread),
            pitch=pitch - float(np.clip((below - behind) / 0.2, -self._STEEPEST, self._STEEPEST)),
            yaw=yaw,
        )

    def _random_spot(self) -> tuple[float, float, float]:
        """With a heading: mostly towards something, from where a robot must decide."""
        random = self._random
        kinds = [[s.centre[:2] for s in solids] for solids in (self.things, self.marks)]
        shares = [0.17, 0.03, 0.5, 0.3, 0] if self._is_ledge else [0.33, 0.1, 0.24, 0.25, 0.08]
        targets = [*kinds, self._edges, self._rugs, []][random.choice(5, p=shares)]
        x, y = targets[random.integers(len(targets))] if targets else self._somewhere()
        distance = random.triangular(*((0.08, 0.2, 1.0) if self._is_ledge else (0.1, 0.4, 1.6)))
        yaw = random.uniform(-math.pi, math.pi)
        return x - distance * math.cos(yaw), y - distance * math.sin(yaw), yaw

    def _ground_at(self, x: float, y: float) -> float:
        origin, down = np.array([x, y, 1.0]), np.array([[1e-6], [1e-6], [-1]], np.float32)
        return max([0.0, *(1 - float(ramp.hit(origin, down)[0]) for ramp in self.ramps)])

    def surfaces(self, view: Mount, angle: float, size: tuple[int, int], fisheye: bool) -> Picture:
        """What each pixel of that view shows."""
        raised = self.things + self.walls
        return surfaces_seen(view, angle, size, self.floor, raised, self.ramps, fisheye=fisheye)

    def _lay_floor(self) -> None:
        random, materials, (half_x, half_y) = self._random, self._materials, self._half
        depth, covering = math.exp(random.uniform(math.log(0.15), 0)), materials.floor()
        size = (2 * half_x, 2 * half_y, depth)
        self.floor = Solid("box", (self._x, 0, -depth / 2), size, 0, covering)
        lower = (
            covering
            if random.random() < 0.15
            else materials.floor(plain=0.75 if self._is_ledge else 0.5)
        )
        side = random.uniform(14, 38)
        self.lower_floor = Solid("box", (self._x, 0, -depth - 0.05), (side, side, 0.1), 0, lower)
        paint, height = materials.thing(0.65, vivid=0.25), random.uniform(0.25, 1.0) * half_x
        skirting = materials.plain(0.1) if random.random() < 0.3 else ""
        for quarter in range(4):
            yaw = quarter * math.pi / 2
            out, along = self._half[quarter % 2], self._half[1 - quarter % 2]

            def at(forward: float, left: float, yaw: float = yaw) -> tuple[float, float]:
                cos, sin = math.cos(yaw), math.sin(yaw)
                return self._x + forward * cos - left * sin, forward * sin + left * cos

            is_open = random.random() < (0.85 if self._is_ledge else 0.35)
            self._edges += [at(out, random.uniform(-along, along)) for _ in range(9 + 9 * is_open)]
            if not is_open:
                size = (0.1, 2 * along, height)
                self.walls.append(Solid("box", (*at(out, 0), height / 2), size, yaw, paint))
                if skirting:
                    size = (0.12, 2 * along, 0.07)
                    self.walls.append(Solid("box", (*at(out, 0), 0.035), size, yaw, skirting))
            elif random.random() < 0.75 or self._is_ledge:
                beyond = at(out + random.uniform(0.8, 5), 0)
                size = (0.1, 4 * along, height + depth)
                self.walls.append(Solid("box", (*beyond, (height - depth) / 2), size, yaw, paint))
        if random.random() < 0.5:
            self._add_doorway(paint, height)

    def _add_doorway(self, paint: str, height: float) -> None:
        random = self._random
        (x, y), yaw = self._somewhere(0.5), random.uniform(0, math.pi)
        gap, length = random.uniform(0.4, 0.9), random.uniform(0.4, 1.0)
        for offset in ((gap + length) / 2, -(gap + length) / 2):
            centre = (x + offset * math.cos(yaw), y + offset * math.sin(yaw), height / 2)
            self.things.append(Solid("box", centre, (length, 0.08, height), yaw, paint))

    def _add_thing(self) -> None:
        random, material = self._random, self._materials.thing(0.6)
        (x, y), yaw = self._somewhere(), random.uniform(0, math.pi)
        if random.random() < 0.12:
            x, y = self._rugs[random.integers(len(self._rugs))]
        kind = random.choice(
            ["low", "bulky", "thin", "lying", "legs"], p=[0.44, 0.3, 0.12, 0.07, 0.07]
        )
        shape: Shape = random.choice(["box", "cylinder", "ellipsoid"], p=[0.62, 0.25, 0.13])
        length, width = random.uniform(0.12, 0.6, 2)
        height = random.uniform(0.08, 0.6)
        if kind == "low":
            (length, width), height = random.uniform(0.06, 0.35, 2), random.uniform(0.02, 0.06)
        elif kind == "thin":
            length = width = random.uniform(0.02, 0.1)
        elif kind == "lying":
            thickness = random.uniform(0.02, 0.08)
            size = (thickness, thickness, length)
            lying = Solid("cylinder", (x, y, thickness / 2), size, yaw, material, math.pi / 2)
            self.things.append(lying)
            return
        elif kind == "legs":
            for corner in yaw + np.arange(4) * math.pi / 2:
                centre = (x + 0.25 * math.cos(corner), y + 0.25 * math.sin(corner), 0.2)
                self.things.append(Solid("box", centre, (0.03, 0.03, 0.4), yaw, material))
            seat = Solid("box", (x, y, 0.41), (0.42, 0.42, 0.03), yaw + math.pi / 4, material)
            self.things.append(seat)
            return
        if shape == "ellipsoid":  # half sunk, so that it touches the floor at its widest
            self.things.append(Solid(shape, (x, y, 0), (length, width, 2 * height), yaw, material))
        else:
            size = (length, length if shape == "cylinder" else width, height)
            self.things.append(Solid(shape, (x, y, height / 2), size, yaw, material))

    def _add_rug(self) -> None:
        random = self._random
        length, width = np.minimum(random.uniform(0.5, 2.0, 2), self._half.min() * 1.2)
        (x, y), yaw = self._somewhere(math.hypot(length, width) / 2), random.uniform(0, math.pi)
        size = (length, width, random.uniform(0.001, 0.007))
        centre = (x, y, 0.00004 * len(self.marks) + size[2] / 2)
        self.marks.append(Solid("box", centre, size, yaw, self._materials.rug()))
        self._rugs += [(x + dx, y + dy) for dx, dy in random.uniform(-0.4, 0.4, (4, 2)) * length]

    def _add_ramp(self) -> None:
        """A short one is a threshold."""
        random, material = self._random, self._materials.rug(plain=0.2)
        run, top, width = random.uniform(0.4, 0.9), random.uniform(0.2, 0.6), random.uniform(1, 2.4)
        slope = random.uniform(0.03, 0.12)
        if random.random() < 0.25:
            run, top, slope = 0.05, random.uniform(0.03, 0.1), random.uniform(0.1, 0.22)
        reach = math.hypot(run + top / 2, width / 2)
        if reach > self._half.min():
            return
        (x, y), yaw = self._somewhere(reach), random.uniform(0, math.pi)
        for part in hump(x, y, yaw, (run, top, width), slope, material):
            self.ramps.append(part)
            self._rugs += [part.centre[:2]] * 2

    def _add_mark(self) -> None:
        random = self._random
        kind = random.choice(["tape", "patch", "spot"], p=[0.45, 0.33, 0.22])
        length, width = random.uniform(0.06, 0.6, 2)
        if kind == "tape":
            length, width = random.uniform(0.3, 2.2), random.uniform(0.015, 0.08)
        shape: Shape = "cylinder" if kind == "spot" else "box"
        size = (length, length if kind == "spot" else width, 0.001)
        x, y = self._somewhere(math.hypot(length, width) / 2)
        material = self._materials.thing(0.8)
        if random.random() < 0.2:  # as dark as a shadow or a hole
            grey = f"{random.uniform(0, 0.08):.3f} " * 3
            material = f"<ambient>{grey}1</ambient><diffuse>{grey}1</diffuse>"
        centre = (x, y, 0.00004 * len(self.marks))
        self.marks.append(Solid(shape, centre, size, random.uniform(0, math.pi), material))

    def _somewhere(self, margin: float = 0.2) -> tuple[float, float]:
        x, y = self._random.uniform(-1, 1, 2) * np.maximum(self._half - margin, 0)
        return self._x + x, y
