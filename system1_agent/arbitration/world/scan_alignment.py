"""Takes the robot's own motion out of a sensor's last outlines, by matching each to the one before.

Wheels slip, and stamps are late. But a trolley that fills a corridor looks just like slipping
toward the corridor's end, so a large correction must be borne out in several directions.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...vocabulary import Pose, Velocity, scan_matching
from .clusters import Outline
from .geometry import FixedPose, gaps
from .pose_tracker import PoseTracker

CREEP, SLIP = 0.05, 0.4  # m/s of a correction that is taken on trust, and of one whose turn is
WITNESSES, FACING, FITS = 6, 0.5, 0.06  # points, the cosine to their normal, and m
THINGS, APART = 4, 0.5  # that do not move as one, and the m between them
WIDEST, LONGEST = 2.8, 1.5  # rad of the view that one thing may fill, and m that it may be deep
FEW = 40  # points, which two passing things can give; they are about 2 m of surface


def align(outlines: Sequence[Outline]) -> None:
    """The newest keeps its pose, and the others are put where it shows that they were."""
    pairs = list(pairwise(outlines))
    speeds = (abs(b.pose.position - a.pose.position) / (b.captured - a.captured) for a, b in pairs)
    # Neither a wheel nor a stamp errs by much more than the robot moves.
    most_slip = max(speeds, default=0.0) + SLIP
    for number, (before, after) in enumerate(pairs, 1):
        if not after.is_matched and (true := matched_pose(before, after, most_slip)):
            for each in outlines[:number]:
                each.pose = after.pose.then(true.to(each.pose))
        after.is_matched = True


def locate(tracker: PoseTracker, before: Outline, now: Outline, pose: FixedPose) -> FixedPose:
    """Where the robot was, that reckoned itself at `pose`. Odometry in doubt is checked too."""
    if tracker.reported and (step := scan_matching.match(before.prepared, now.prepared)):
        lever = now.pose.to(pose).position * (cmath.rect(1, step.yaw) - 1)
        shift = (complex(step.x, step.y) + lever) * cmath.rect(1, -step.yaw / 2)
        seen = Velocity(shift.real, shift.imag, step.yaw).scaled(
            1 / (now.captured - before.captured)
        )
        tracker.check.witness(tracker.now, tracker.reported, seen)
    if tracker.measured or not (true := matched_pose(before, now)):
        return pose
    true = true.then(now.pose.to(pose))._replace(travelled=pose.travelled)
    tracker.fix(now.captured, true)
    return true


def matched_pose(before: Outline, now: Outline, most_slip: float = math.inf) -> FixedPose | None:
    """Where the one puts the other; None if it cannot tell."""
    guess, elapsed = before.pose.to(now.pose), now.captured - before.captured
    scans = before.prepared, now.prepared
    found = scan_matching.match(*scans, Pose(guess.position.real, guess.position.imag, guess.yaw))
    if found is None:
        return None
    step = FixedPose(complex(found.x, found.y), found.yaw)
    slip, reckoned = abs(step.position - guess.position), step._replace(position=guess.position)
    if slip > most_slip * elapsed and len(scans[1].points) < FEW:
        return None
    if slip < CREEP * elapsed or _is_borne_out(*scans, step, guess):
        return before.pose.then(step)
    # A turn moves all that is in view, so no thing can feign it.
    return before.pose.then(reckoned) if slip < SLIP * elapsed else None


def _is_borne_out(
    before: scan_matching.Outline, now: scan_matching.Outline, step: FixedPose, guess: FixedPose
) -> bool:
    """Whether the surfaces that face the slip, and fit, are too spread out to be one thing's."""
    slip = cmath.rect(1, cmath.phase(step.position - guess.position) - step.yaw)
    misses = gaps(step.to_fixed(now.points), before.points)
    # A post or a corner has no normal, and faces every way.
    is_nearer = gaps(guess.to_fixed(now.points), before.points) > 2 * misses + FITS / 2
    # But not the end of a wall that runs along the slip, which jumps from one beam to the next.
    hops = np.array([np.roll(now.points, by) - now.points for by in (1, -1)]) / slip
    is_nearer &= ~((np.abs(hops.imag) < FITS / 2) & (np.abs(hops) < APART)).any(axis=0)
    faces = np.where(now.normals, np.abs((now.normals / slip).real) > FACING, is_nearer)
    witnesses = now.points[faces & (misses < FITS)]
    if len(witnesses) < WITNESSES:
        return False
    bearings = np.sort(np.angle(witnesses))
    span = math.tau - np.diff(bearings, append=bearings[0] + math.tau).max()
    depths = np.sort((witnesses / slip).real)
    things = np.count_nonzero(np.abs(witnesses - np.roll(witnesses, 1)) > APART)
    return bool(things >= THINGS or span > WIDEST or depths[-2] - depths[1] > LONGEST)
