"""The camera's view with its judgments, beside the route from above."""

import cmath
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from system1_agent.perception.camera.settings import CameraSettings
from system1_agent.settings import Settings
from system1_agent.sim.track import Episode
from system1_agent.vocabulary import Action, Finding, ImageReading, Judgment, Mount

from ..top_view import ACTION_COLOURS, INK, PAPER, TopView, as_image, font
from .summary import LANDMARKS

EVERY = 15  # ticks between frames
FRAME_TIME = 120  # ms
VIEW, MAP, SIZE = (320, 240), (440, 240), (760, 300)
UNNOTICED = 8  # grey levels
LINES, LINE_HEIGHT, CAMERA_COLUMNS = 3, 17, 52


def write_animation(episode: Episode, lines: Sequence[tuple[float, str]], file: Path) -> None:
    frames = list(_steadied(_frames(episode, lines)))
    # One palette and no dithering: what stays the same from frame to frame then takes no space.
    samples = frames[:: len(frames) // 12 + 1]
    sheet = Image.new("RGB", (frames[0].width, frames[0].height * len(samples)))
    for number, sample in enumerate(samples):
        sheet.paste(sample, (0, sample.height * number))
    palette = sheet.quantize(96, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=FRAME_TIME, loop=0, optimize=True
    )


def _steadied(frames: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """A pixel that has barely changed stays as it was, and so takes no space either."""
    shown = None
    for frame in frames:
        new = np.array(frame)
        if shown is not None:
            is_alike = cv2.inRange(
                cv2.absdiff(new, shown), np.zeros(3), np.full(3, float(UNNOTICED))
            )
            cv2.copyTo(shown, is_alike, new)
        shown = new
        yield Image.fromarray(shown)


def _frames(episode: Episode, lines: Sequence[tuple[float, str]]) -> Iterator[Image.Image]:
    scene, settings = episode.scenario.scene, episode.settings
    view = TopView(scene, (truth.pose for truth, _ in episode.moments), MAP)
    for name, words in LANDMARKS.items():
        if thing := scene.things.get(name):
            view.label(words, thing.x, thing.y - thing.width / 2 - 0.15)
        else:
            edge = scene.floor.x + scene.floor.length / 2
            view.label(words, edge - 0.45, -0.4)
    newest: dict[str, Judgment] = {}
    seen, before = None, episode.scenario.start
    for number, (truth, step) in enumerate(episode.moments):
        view.extend_route(before, truth.pose, step.decision.action)
        before = truth.pose
        newest.update((judgment.sensor, judgment) for judgment in step.judgments)
        seen = episode.frames.get(truth.time, seen)
        if number % EVERY == 0 and seen:
            frame = Image.new("RGB", SIZE, PAPER)
            frame.paste(_camera(seen, newest.get(seen.sensor), settings), (0, 0))
            frame.paste(view.with_robot(settings.robot, truth.pose, newest.values()), (VIEW[0], 0))
            _caption(frame, [(time, line) for time, line in lines if time <= truth.time][-LINES:])
            yield frame


def _camera(frame: ImageReading, judgment: Judgment | None, settings: Settings) -> Image.Image:
    """With a line across each sector, where the floor stops being free."""
    # The sensor's noise would make the file several times larger.
    image = as_image(frame).filter(ImageFilter.MedianFilter()).resize(VIEW)
    camera = settings.sensors[frame.sensor]
    if judgment is None or not isinstance(camera, CameraSettings):
        return image
    pen = ImageDraw.Draw(image)
    for sector in judgment.sectors:
        action = Action.GO if sector.finding is Finding.FREE else Action.STOP
        is_sure = sector.confidence >= settings.confidence.sure
        edges = (sector.bearing + side * sector.width / 2 for side in (-1, 1))
        ends = [_in_view(cmath.rect(sector.distance, edge), camera) for edge in edges]
        pen.line(ends, ACTION_COLOURS[action if is_sure else Action.SLOW], 4)
    pen.rectangle((0, 0, VIEW[0], 2 * LINE_HEIGHT), INK)
    says = textwrap.fill(f"camera: {judgment.reason}", CAMERA_COLUMNS, max_lines=2)
    pen.text((6, 1), says, PAPER, font(12), spacing=3)
    return image


def _in_view(on_floor: complex, camera: CameraSettings) -> tuple[float, float]:
    """The pixel of a point that is given from the camera's foot."""
    mount = camera.mount or Mount()
    point = on_floor * cmath.rect(1, -mount.yaw)
    depth_and_rise = complex(point.real, -mount.z) * cmath.rect(1, mount.pitch)
    scale = VIEW[0] / 2 / math.tan(camera.field_of_view / 2) / depth_and_rise.real
    return VIEW[0] / 2 - point.imag * scale, VIEW[1] / 2 - depth_and_rise.imag * scale


def _caption(frame: Image.Image, lines: Sequence[tuple[float, str]]) -> None:
    pen = ImageDraw.Draw(frame)
    for number, (time, line) in enumerate(lines):
        colour = INK if number == len(lines) - 1 else ACTION_COLOURS[Action.IDLE]
        pen.text((6, VIEW[1] + 6 + number * LINE_HEIGHT), f"{time:.0f} s  {line}", colour, font(12))
