"""Gives the demo a second look, calibrated as a user's would be: on photos of its own floor."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from system1_agent.deliberation.second_look.calibration import (
    Calibration,
    calibration_file,
    save_calibration,
)
from system1_agent.deliberation.second_look.cut_outs import in_question
from system1_agent.deliberation.second_look.viewers import Encoder
from system1_agent.learning.look_examples import JudgedPhoto, floor_examples, judged, side_examples
from system1_agent.learning.look_fitting import fit_look
from system1_agent.learning.planner_score import load_cases
from system1_agent.perception.camera.images import decode
from system1_agent.perception.camera.judge import CameraJudge
from system1_agent.perception.sensor_type import make_judge
from system1_agent.settings import Settings
from system1_agent.sim.gazebo import Gazebo
from system1_agent.sim.robot import Hardware, SimulatedRobot
from system1_agent.sim.scene import WORLD, Material, Pattern, Scene, Stage, Thing
from system1_agent.vocabulary import ImageReading, Pose, Velocity

from ..encoder import sandbox_encoder

THINGS, FRAMES, SPEED = 48, 6, 0.5  # the frames are of one approach, at that many m/s


def calibrated_encoder(settings: Settings, scene: Scene) -> dict[str, object]:
    """The settings that turn it on. The calibration takes minutes, and is kept in the sandbox."""
    encoder = str(sandbox_encoder())
    kept = Path(os.environ["SYSTEM1_SANDBOX"], "demo_calibration.json")
    file = calibration_file(encoder)
    if not kept.exists():
        viewer = Encoder(Path(encoder))
        floor = fit_look(asyncio.run(floor_examples(viewer, list(_photos(settings, scene)))))
        side = fit_look(asyncio.run(side_examples(viewer, load_cases())))
        save_calibration(encoder, Calibration(floor.weights, side.weights))
        kept.write_bytes(file.read_bytes())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(kept.read_bytes())
    return {"planner.describer": encoder}


def _photos(settings: Settings, scene: Scene) -> Iterator[JudgedPhoto]:
    """Of flat marks and of real obstacles that are drawn at random, and are not the course's."""
    settings = replace(settings, sensors={"camera": settings.sensors["camera"]})
    judge, random = make_judge("camera", settings), Random(0)
    assert isinstance(judge, CameraJudge)
    with Gazebo(WORLD) as gazebo:
        stage = Stage(gazebo)
        for number in range(THINGS):
            blocked = bool(number % 2)
            stage.show(replace(scene, things={"thing": _thing(random, scene, blocked)}))
            robot = SimulatedRobot(gazebo, settings, Hardware(), Pose(-1.0), number)
            frames: list[ImageReading] = []
            while len(frames) < 2 * FRAMES:
                robot.command(Velocity(SPEED))
                frames += [each for each in robot.advance() if isinstance(each, ImageReading)]
            robot.remove()
            for frame in frames[1::2]:
                photo = judged(judge, decode(frame), blocked, number // 2)
                if photo and (marks := in_question(photo.frame)):
                    yield photo._replace(hazard_chance=max(mark.hazard_chance for mark in marks))


def _thing(random: Random, scene: Scene, blocked: bool) -> Thing:
    length = random.uniform(0.1, 0.3) if blocked else random.uniform(0.3, 0.8)
    is_like_the_floor = random.random() < 0.7
    return Thing(
        x=length / 2 - 0.15,
        y=random.uniform(-0.1, 0.1),
        length=length,
        width=random.uniform(0.15, 0.5),
        height=random.uniform(0.04, 0.3) if blocked else 0.002,
        round=random.random() < 0.5,
        material=Material.SMOOTH if blocked else Material.PAINT,
        pattern=random.choice([Pattern.PLAIN, Pattern.SPECKLES, Pattern.BLOTCHES]),
        hue=scene.floor.hue if is_like_the_floor else random.random(),
        saturation=random.uniform(0.2, 0.7),
        brightness=random.uniform(0.4, 0.9),
    )
