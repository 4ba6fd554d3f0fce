"""Keep-out zones in closed loop, with a localiser that jumps, lags or dies."""

import cmath
import math
from collections import deque
from types import SimpleNamespace as Message

import numpy as np
import pytest
from support.bench import felt
from support.flat_world import TICK, Lidar, World

from system1_agent.deliberation.memory.places import NamedPlace
from system1_agent.ros_data.keep_out import Mask, ZoneWatch, keep_out
from system1_agent.ros_data.mounts import Localisation
from system1_agent.vocabulary import Judgment, Move, Order, Override, Pose, Release, WithoutZones
from system1_agent.vocabulary.remedies import remedy

RADIUS = 0.15


def disc(at, radius=0.6):
    return Mask.of([NamedPlace((Pose(at.real, at.imag),), radius)])


def strip(x, depth):
    return Mask(np.ones((120, round(depth / 0.05)), bool), 0.05, Pose(x, -3.0))


class Drive:
    """The localiser is `off` by so much, lags by `lag`, and publishes while it `lives`."""

    is_frozen = False  # it stamps its last pose anew

    def __init__(self, *masks, lives=True, more=(), **options):
        robot = {"drive": "omnidirectional", "radius": RADIUS}
        self.world = World({"lidar": Lidar(period=0.2), **dict(more)}, robot=robot, **options)
        self.off, self.lag, self.lives, self.masks = 0j, 0.0, lives, masks
        self._tree, self._past, self.path = Localisation("map", "base"), deque(maxlen=40), []
        self.watch = ZoneWatch(self._tree)
        for number, mask in enumerate(masks):
            self.watch.take(str(number), lambda mask=mask: mask)

    def go(self, seconds, way=0j, turn=0.0, give=()):
        world = self.world
        for _ in range(round(seconds * 5)):
            pose = self._past[-1][1:] if self.is_frozen else (world.position, world.yaw)
            self._past.append((world.time, *pose))
            if self.lives:
                self._publish(*self._past[max(-1 - round(self.lag * 5), -len(self._past))])
            command = way.real, turn, way.imag
            world.drive(0, *command, give=[self.watch.around(world.time), *give])
            world.drive(0.2 - TICK, *command)
            self.path.append(world.position)
        return self

    @property
    def has_entered(self):
        """With any part of its body, to within a cell."""
        rim = (RADIUS - 0.02) * np.exp(1j * np.arange(0, math.tau, 0.4))
        body = (np.array(self.path)[:, None] + rim).ravel()
        return any(mask.holds(body).any() for mask in self.masks)

    def _publish(self, time, at, yaw):
        at, stamp = at + self.off, Message(sec=int(time), nanosec=round(time % 1 * 1e9))
        transform = Message(
            translation=Message(x=at.real, y=at.imag, z=0.0),
            rotation=Message(w=math.cos(yaw / 2), x=0.0, y=0.0, z=math.sin(yaw / 2)),
        )
        header = Message(stamp=stamp, frame_id="map")
        link = Message(header=header, child_frame_id="base", transform=transform)
        self._tree.add(Message(transforms=[link]), "/tf")


@pytest.mark.parametrize("off", [0.3, -0.3, 0.8, 0.6j])
@pytest.mark.parametrize("zone", [disc(1.0, 0.5), strip(0.5, 0.1)])
def test_a_pose_that_is_off_at_the_edge_lets_it_no_further(zone, off):
    drive = Drive(zone).go(2, 0.4)
    drive.off = off
    drive.go(2, 0.4)
    drive.off = 0j
    assert not drive.go(1, 0.4).has_entered
    assert drive.go(4.6, -0.3).world.decision.sent.x == -0.3


def test_a_pose_that_stays_corrected_is_believed():
    drive = Drive(disc(1.0, 0.5)).go(2, 0.4)
    drive.off = 2j
    assert drive.go(5, 0.4).world.decision.sent.x == 0.4


@pytest.mark.parametrize("odometry", ["right", "absent"])
@pytest.mark.parametrize("inward", [1, -1, 1j, cmath.rect(1, -2.2)])
@pytest.mark.parametrize("depth", [0.02, 0.3])
def test_from_inside_it_goes_only_outward_and_is_told_which_way_that_is(depth, inward, odometry):
    drive = Drive(disc((1 - depth) * inward, 1.0), odometry=odometry).go(0.2).go(1, 0.3 * inward)
    assert drive.world.position == 0
    degrees, side = drive.world.decision.reason.split("way out is ")[1].split("° to its ")
    told = cmath.rect(1, math.radians(float(degrees)) * (1 if side == "left" else -1))
    assert (told / -inward).real > 0.5
    assert abs(drive.go(4, 0.3 * told).world.position) > depth + 0.2


def test_from_the_middle_it_may_leave_any_way_and_not_come_back_once_it_is_lost():
    drive = Drive(disc(0j, 0.3)).go(0.2)
    drive.lives = False
    assert drive.go(5, -0.3j).world.position.imag < -0.5
    assert drive.go(4, 0.3j).world.position.imag < -0.3 - RADIUS


@pytest.mark.parametrize(
    ("zone", "way", "options"),
    [
        (disc(4.1), 0.5, {}),
        (disc(-6.5j, 0.2), -0.5j, {}),
        (strip(3.5, 0.1), 0.5, {"odometry": "absent", "gain": 1.25}),
    ],
)
def test_odometry_carries_every_zone_on(zone, way, options):
    drive = Drive(zone, **options).go(0.2)
    drive.lives = False
    while len(drive.path) < 5 or drive.world.decision.sent.speed:
        assert not drive.go(1, way).has_entered
    assert "not localised" in drive.world.decision.reason
    assert zone.holds(drive.world.position + way * np.arange(0, 2, 0.1)).any()


@pytest.mark.parametrize("lag", [0.6, 1.8, 3.0])
def test_a_pose_that_is_old_is_laid_where_the_robot_then_was(lag):
    drive = Drive(disc(3.6)).go(0.2)
    drive.lag = lag
    assert not drive.go(9, 0.5).has_entered


def test_discs_cover_all_of_the_outline_that_is_not_exact():
    cells = np.kron(np.random.default_rng(1).random((30, 30)) < 0.2, np.ones((12, 12), bool))
    cells[160:200, 160:200] = False
    mask, pose = Mask(cells, 0.05, Pose(-9.0, -9.0)), Pose(0.1, 0.2, 1.0)
    given = keep_out([mask], pose)
    x, y, radii = np.reshape(given.distant, (-1, 3)).T
    known = np.append(np.array(given.outline).view(complex), x + 1j * y)
    radii = np.append(np.zeros(len(given.outline) // 2), radii)
    edges = (mask.borders[0][::7] - complex(pose.x, pose.y)) * cmath.rect(1, -pose.yaw)
    assert (np.abs(edges[:, None] - known) - radii).min(axis=1).max() < 0.002
    assert len(known) < 400 and (np.abs(known) - radii).min() > 0.5


def test_until_it_is_localised_it_only_turns_whatever_else_is_said():
    drive = Drive(disc(9.0), lives=False, mode="auto", autostart=False)
    drive.go(0.2, give=[Order("there", Move.FORWARD, 1.0)]).go(2)
    assert [report.done for step in drive.world.steps for report in step.reports] == [False]
    drive.go(0.6, 0.3, give=[Release(drop=True), Override(True)]).go(0.6, -0.3j).go(1, turn=1.0)
    assert drive.world.position == 0 and drive.world.yaw > 0.3
    decision = drive.go(0.4, 0.3).world.decision
    assert '"drive without zones"' in remedy(decision.rule, decision.hold)
    drive.lives = True
    assert drive.go(1, 0.3).world.decision.sent.x == 0.3


def test_going_without_zones_is_slow_and_ends_once_it_is_localised():
    drive = Drive(disc(1.4), lives=False).go(0.2).go(0.2, give=[WithoutZones()]).go(2, 0.4)
    assert drive.world.decision.sent.x == pytest.approx(0.15)
    drive.lives = True
    drive.go(0.2).go(0.2, give=[WithoutZones()])
    assert any(e.name == "zones_waived_refused" for s in drive.world.steps for e in s.events)
    drive.lives = False
    assert not drive.go(6, 0.4).has_entered


class Lifter(Lidar):
    label = "steady"

    def settings(self, name):
        return {"type": "external"}

    def read(self, name, world, stamp):
        return Judgment(name, captured=stamp, valid_for=0.4, **felt(self.label))


@pytest.mark.parametrize("event", ["carried", "a new zone"])
def test_a_robot_that_is_lost_stands_once_odometry_no_longer_tells_where_the_zones_are(event):
    drive = Drive(disc(9.0), more={"imu": (imu := Lifter())}).go(0.2)
    drive.lives = False
    assert drive.go(2.4, 0.3).world.decision.sent.x == 0.3
    if event == "carried":
        imu.label = "lifted"
        drive.go(0.4)
        imu.label = "steady"
    else:
        drive.watch.take("new", lambda: disc(2.0))
    decision = drive.go(1, 0.3).world.decision
    assert decision.sent.is_zero and "may be anywhere" in decision.reason


def test_a_pose_that_freezes_with_fresh_stamps_counts_as_lost():
    drive = Drive(disc(3.0)).go(0.4)
    drive.is_frozen = True
    assert not drive.go(9, 0.5).has_entered
    assert "stays the same while it moves" in drive.world.decision.reason
    drive.is_frozen = False
    assert drive.go(2, -0.4).world.decision.sent.x == -0.4


def test_a_robot_without_odometry_notices_a_jump_while_it_stands():
    drive = Drive(strip(0.6, 0.1), odometry="absent").go(3, 0.4)
    drive.off = -0.5
    assert not drive.go(2, 0.4).has_entered
