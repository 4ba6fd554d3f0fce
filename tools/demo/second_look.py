"""Gives the demo a second look. It has no photos of its floor, so rendered frames stand in."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path

from system1_agent.deliberation.second_look.calibration import (
    Calibration,
    calibration_file,
    save_calibration,
)
from system1_agent.deliberation.second_look.cut_outs import in_question
from system1_agent.deliberation.second_look.viewers import Encoder
from system1_agent.learning.adapting.rehearsal import Rehearsal
from system1_agent.learning.camera_scores import camera_judge
from system1_agent.learning.look_examples import JudgedPhoto, floor_examples, judged, side_examples
from system1_agent.learning.look_fitting import fit_look
from system1_agent.learning.planner_score import load_cases
from system1_agent.learning.surfaces import Surface
from system1_agent.perception.camera.images import resize

from ..encoder import sandbox_encoder

EACH = 60  # frames of floor, and of hazards
ABOVE = 0.08  # of the picture, by which a hazard may begin above its mark


def calibrated_encoder() -> dict[str, object]:
    """The settings that turn it on. The calibration takes a minute, and is kept in the sandbox."""
    encoder = str(sandbox_encoder())
    kept, file = (
        Path(os.environ["SYSTEM1_SANDBOX"], "demo_calibration.json"),
        calibration_file(encoder),
    )
    if not kept.exists():
        viewer = Encoder(Path(encoder))
        floor = fit_look(asyncio.run(floor_examples(viewer, _doubted_frames())))
        side = fit_look(asyncio.run(side_examples(viewer, load_cases())))
        save_calibration(encoder, Calibration(floor.weights, side.weights))
        kept.write_bytes(file.read_bytes())
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(kept.read_bytes())
    return {"planner.describer": encoder}


def _doubted_frames() -> list[JudgedPhoto]:
    """Each is blocked if anything but floor lies where System 1 has its doubt."""
    judge, found = camera_judge(), {True: list[JudgedPhoto](), False: list[JudgedPhoto]()}
    rehearsal = Rehearsal.load()
    for number, scene in enumerate([*rehearsal.practice, *rehearsal.trial]):
        photo = judged(judge, resize(scene.picture, 160, 120), False, number // 20)
        if photo is None:
            continue
        marks, (rows, columns) = in_question(photo.frame), scene.surfaces.shape
        blocked = any(
            (
                scene.surfaces[
                    max(int((m.row - ABOVE) * rows), 0) :,
                    int(m.left * columns) : int(m.right * columns),
                ]
                != Surface.FLOOR
            ).any()
            for m in marks
        )
        chance = max((mark.hazard_chance for mark in marks), default=photo.hazard_chance)
        found[blocked].append(photo._replace(blocked=blocked, hazard_chance=chance))
    # Those of which it is least sure teach most.
    return [
        p
        for each in found.values()
        for p in sorted(each, key=lambda p: abs(p.hazard_chance - 0.5))[:EACH]
    ]
