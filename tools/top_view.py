"""A scene from above, with the robot's route and what its judges say."""

from __future__ import annotations

import cmath
from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from system1_agent.perception.camera.images import decode
from system1_agent.settings.robot import RobotSettings
from system1_agent.sim import outlines
from system1_agent.sim.scene import Material, Scene
from system1_agent.vocabulary import Action, Finding, ImageReading, Judgment, Pose, Sense

Colour = tuple[int, int, int]

ACTION_COLOURS: dict[Action, Colour] = {
    Action.GO: (30, 150, 70),
    Action.SLOW: (235, 150, 20),
    Action.STOP: (210, 40, 40),
    Action.IDLE: (130, 130, 130),
}
INK, PAPER, ABYSS, GLASS = (30, 30, 30), (244, 242, 236), (70, 74, 84), (130, 200, 235)
SENSE_COLOURS: dict[Sense, Colour] = {Sense.VISION: (160, 60, 200), Sense.FLOOR: (210, 40, 40)}
ECHO = (30, 110, 220)
BORDER = 0.8 + 0.8j


def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def as_image(frame: ImageReading) -> Image.Image:
    return Image.fromarray(decode(frame))


class TopView:
    """Framed to hold the whole route."""

    def __init__(self, scene: Scene, route: Iterable[Pose], size: tuple[int, int]) -> None:
        points = np.array([complex(pose.x, pose.y) for pose in route])
        low = complex(points.real.min(), points.imag.min()) - BORDER
        high = complex(points.real.max(), points.imag.max()) + BORDER
        self._scale = min(size[0] / (high - low).real, size[1] / (high - low).imag)
        self._middle, self._size = (low + high) / 2, size
        self.image = Image.new("RGB", size, ABYSS)
        self._pen = ImageDraw.Draw(self.image)
        self._pen.polygon(self._pixels(scene.floor.outline), PAPER)
        for thing in scene.things.values():
            red, green, blue = (round(255 * part) for part in thing.colour)
            fill = GLASS if thing.material is Material.GLASS else (red, green, blue)
            edge = GLASS if thing.material is Material.GLASS else INK
            self._pen.polygon(self._pixels(thing.outline), fill, edge)

    def label(self, text: str, x: float, y: float) -> None:
        place = self._pixels([complex(x, y)])[0]
        self._pen.text(place, text, INK, font(12), "mm", stroke_width=2, stroke_fill=PAPER)

    def extend_route(self, start: Pose, end: Pose, action: Action) -> None:
        ends = [complex(start.x, start.y), complex(end.x, end.y)]
        self._pen.line(self._pixels(ends), ACTION_COLOURS[action], 3)

    def with_robot(
        self, robot: RobotSettings, pose: Pose, judgments: Iterable[Judgment]
    ) -> Image.Image:
        image = self.image.copy()
        pen = ImageDraw.Draw(image)
        body = outlines.footprint(robot)
        pen.polygon(self._pixels(outlines.placed(body, pose)), (255, 255, 255), INK, 2)
        pen.line(self._pixels(outlines.placed(np.array([0, body.real.max()]), pose)), INK, 2)
        for judgment in judgments:
            for sector in judgment.sectors:
                if sector.finding in (Finding.OBSTACLE, Finding.DROP) and sector.distance < 1.5:
                    bearings = sector.bearing + np.linspace(-0.5, 0.5, 7) * sector.width
                    arc = np.array([cmath.rect(sector.distance, each) for each in bearings])
                    arc = outlines.placed(arc + complex(judgment.x, judgment.y), pose)
                    pen.line(self._pixels(arc), SENSE_COLOURS.get(judgment.sense, ECHO), 3)
        return image

    def _pixels(self, points: Iterable[complex]) -> list[tuple[float, float]]:
        offsets = ((point - self._middle) * self._scale for point in points)
        return [(self._size[0] / 2 + each.real, self._size[1] / 2 - each.imag) for each in offsets]
