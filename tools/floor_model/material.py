"""Turns rendered frames and real photos into stored examples. Each step skips what is there."""

from __future__ import annotations

import zlib
from pathlib import Path

import numpy as np

from system1_agent.learning.adapting.rehearsal import Surface
from system1_agent.learning.photos import find_photos, find_places
from system1_agent.perception.camera.images import Picture, resize
from tools.frames.stored import Frames

from . import teacher
from .backbone import HEIGHT, WIDTH, export_backbone
from .examples import open_examples, store_examples
from .variation import Labelled, pitch_down, through_a_fisheye, vary

RENDERED_STRENGTHS = (0.15, 0.9)  # each frame is stored once for each
EXAMPLES_PER_PLACE = 1700
MOST_COPIES = 7
HELD_OUT_EVERY = 14  # worlds
PHOTO_SIZE = (224, 224)
SAMPLES = 384  # rendered frames for the teacher


class TrainingData:
    def __init__(self, photos: Path, frames: Path, work: Path) -> None:
        self.work, self.backbone = work, work / "backbone.onnx"
        self._worlds = sorted(frames.glob("world*.npz"))
        self.held_out = self._worlds[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
        self._worlds += sorted(frames.glob("fisheye*.npz"))
        self._ledges = sorted(frames.glob("ledge*.npz"))
        self._photos = {each.name: find_photos(each) for each in find_places(photos)}
        self.places = list(self._photos)
        self._floors: list[Picture] = []  # real ones, to lay into other pictures
        self.photo_files = [photo.file for place in self._photos.values() for photo in place]

    def prepare_photos(self) -> None:
        (self.work / "second").mkdir(parents=True, exist_ok=True)
        labelled = self._labelled_photos()
        everywhere = [each for place in labelled.values() for each in place]
        if not self.backbone.exists():
            samples = [resize(picture, WIDTH, HEIGHT) for picture, _ in everywhere[::40]]
            export_backbone(self.backbone, samples + [each for each, _ in self._samples()[::6]])
        self._floors = floors = [
            picture[135:]
            for picture, surfaces in everywhere
            if (surfaces[135:] == Surface.FLOOR).all()
        ]
        for place, photos in labelled.items():
            plain = ((resize(p, WIDTH, HEIGHT), resize(s, WIDTH, HEIGHT)) for p, s in photos)
            store_examples(self.work / f"{place}.plain.npy", self.backbone, plain, photos=True)
            copies = min(MOST_COPIES, max(round(EXAMPLES_PER_PLACE / len(photos)), 2))
            self._store(f"{place}.varied", photos * copies, floors, 0.75, photos=True)
            steep = _pitched(photos * (copies // 2), 0.25, 0.62)
            self._store(f"{place}.steep", steep, floors, 0.7, photos=True)
            wide = _wide((photos * copies)[::2], 0.55)
            self._store(f"second/{place}", wide, floors, 0.5, photos=True)
            self._store(f"{place}.pitched", _pitched(photos, 0.1, 0.45), [], 0.0, photos=True)

    def prepare_worlds(self) -> None:
        floors = self._floors
        for world in (each for each in self._worlds if each not in self.held_out):
            frames = Frames.load(world)
            rendered = list(zip(frames.pictures, frames.surfaces, strict=True))
            for copy, strength in enumerate(RENDERED_STRENGTHS):
                self._store(f"{world.stem}.{copy}", rendered, floors, strength, photos=False)
            steep = _pitched(rendered[::8], 0.15, 0.5)
            self._store(f"{world.stem}.steep", steep, floors, 1.0, photos=False)
            self._store(f"second/{world.stem}.0", rendered[1::2], floors, 0.1, photos=False)
            if world.stem.startswith("fisheye"):
                self._store(f"second/{world.stem}.1", rendered[::2], floors, 0.4, photos=False)
            else:
                wide = _wide(rendered[1::6], 0.4)
                self._store(f"second/{world.stem}.wide", wide, floors, 0.6, photos=False)
        for world in self._ledges:
            rendered = list(zip(*Frames.load(world)[:2], strict=True))
            for copy, strength in enumerate((0.05, 0.4)):
                self._store(f"{world.stem}.{copy}", rendered, floors, strength, photos=False)

    def variations(self, world: Path, number: int) -> list[Picture]:
        """Of a world for training on failures. Each `number` gives others."""
        name, rendered = (
            f"rounds/{world.stem}.{number}",
            list(zip(*Frames.load(world)[:2], strict=True)),
        )
        lens = (
            _pitched(rendered[::8], 0.15, 0.5) if "fisheye" in name else _wide(rendered[::8], 0.4)
        )
        parts = {
            "mild": (rendered, 0.15),
            "strong": (rendered[number % 2 :: 2], 0.9),
            "lens": (lens, 0.7),
        }
        (self.work / "rounds").mkdir(exist_ok=True)
        for part, (given, strength) in parts.items():
            self._store(f"{name}.{part}", given, self._floors, strength, photos=False)
        return open_examples([self.work / f"{name}.{part}.npy" for part in parts])

    def ledges(self) -> list[Picture]:
        return open_examples(sorted(self.work.glob("ledge*.npy")))

    def rendered(self) -> list[Picture]:
        worlds = [world for world in self._worlds if world not in self.held_out]
        return open_examples(
            [file for world in worlds for file in sorted(self.work.glob(f"{world.stem}.*.npy"))]
        )

    def varied(self, places: list[str]) -> list[Picture]:
        return open_examples(
            [self.work / f"{place}.{kind}.npy" for place in places for kind in ("varied", "steep")]
        )

    def second_round(self) -> list[Picture]:
        """Fresh variations, and views through a fisheye, for when the others are well known."""
        return open_examples(sorted(self.work.glob("second/*.npy")))

    def at_two_pitches(self, place: str) -> list[Picture]:
        """The photos as they are, and then again as if the camera looked further down."""
        return self.plain(place) + open_examples([self.work / f"{place}.pitched.npy"])

    def plain(self, place: str) -> list[Picture]:
        return open_examples([self.work / f"{place}.plain.npy"])

    def blocked(self, place: str) -> Picture:
        return np.array([photo.label == "blocked" for photo in self._photos[place]])

    def _store(
        self, name: str, given: list[Labelled], floors: list[Picture], strength: float, photos: bool
    ) -> None:
        random = np.random.default_rng(zlib.crc32(name.encode()))
        varied = (vary(random, each, floors, strength) for each in given)
        store_examples(self.work / f"{name}.npy", self.backbone, varied, photos)

    def _samples(self) -> list[Labelled]:
        random, worlds = np.random.default_rng(0), self._worlds[:8]
        return [
            vary(random, each, [], 0.6)
            for frames in map(Frames.load, worlds)
            for each in zip(
                frames.pictures[: SAMPLES // len(worlds)], frames.surfaces, strict=False
            )
        ]

    def _labelled_photos(self) -> dict[str, list[Labelled]]:
        photos = [photo for place in self._photos.values() for photo in place]
        pictures = [resize(photo.read(), *PHOTO_SIZE) for photo in photos]
        if not (file := self.work / "photo_surfaces.npy").exists():
            rendered, surfaces = zip(*self._samples(), strict=True)
            blocked = np.concatenate([self.blocked(place) for place in self.places])
            real, made = teacher.patches(pictures), teacher.patches(rendered)
            np.save(file, teacher.label_photos(real, blocked, made, np.array(surfaces), PHOTO_SIZE))
        pairs = iter(zip(pictures, np.load(file), strict=True))
        return {place: [next(pairs) for _ in each] for place, each in self._photos.items()}


def _pitched(given: list[Labelled], least: float, most: float) -> list[Labelled]:
    random = np.random.default_rng(len(given))
    return [pitch_down(random, each, random.uniform(least, most)) for each in given]


def _wide(given: list[Labelled], steepest: float) -> list[Labelled]:
    random = np.random.default_rng(len(given))
    return [through_a_fisheye(random, each) for each in _pitched(given, 0.0, steepest)]
