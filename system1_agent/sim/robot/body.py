"""The robot's SDF: a body the shape of its footprint, on two wheels and two casters."""

from collections.abc import Iterable

import numpy as np

from ...settings.robot import RobotSettings
from ...vocabulary import Mount, Pose
from ..gazebo import STEP
from ..outlines import footprint

NAME = "robot"
TRUTH, CONTACTS = "truth", "contacts"
WHEEL_RADIUS = 0.035
CASTER_RADIUS = 0.015
UNDERSIDE, TOP = 0.02, 0.17
HOVER = 0.01  # m under the front caster, which is the highest threshold that it can cross
ONLY_SHOWN = 1 << 8
# A tyre bulges from the shell and reports no contact, so a scene's obstacles lack this bit.
ROLLS = 1


def height_of(robot: RobotSettings) -> float:
    return max(robot.height or TOP, 4 * UNDERSIDE)


def half_track(robot: RobotSettings) -> float:
    """From the robot's centre to either wheel."""
    return float(np.abs(footprint(robot).imag).max()) * 0.85


def sensor_sdf(topic: str, kind: str, mount: Mount, period: float, details: str = "") -> str:
    # Gazebo cuts the period down to milliseconds here and nanoseconds there: both must agree.
    return (
        f'<sensor name="{topic}" type="{kind}"><topic>{topic}</topic><always_on>true</always_on>'
        f"<pose>{mount.x} {mount.y} {mount.z} {mount.roll} {mount.pitch} {mount.yaw}</pose>"
        f"<update_rate>{1 / (period + 1e-12)}</update_rate>{details}</sensor>"
    )


def looks(robot: RobotSettings) -> str:
    """For Gazebo's window: its flags are in no sensor's mask, so none sees the robot itself."""
    nose = (
        f"<pose>{footprint(robot).real.max() * 0.6} 0 {height_of(robot)} 0 0 0</pose>"
        "<geometry><sphere><radius>0.025</radius></sphere></geometry>"
    )
    return "".join(
        f'<visual name="visual_{number}">{part}<visibility_flags>{ONLY_SHOWN}</visibility_flags>'
        f"<material><ambient>{colour}</ambient><diffuse>{colour}</diffuse></material></visual>"
        for number, (part, colour) in enumerate(
            [(nose, "1 0.8 0 1"), *((part, "0.1 0.3 0.8 1") for part in _shell(robot))]
        )
    )


def robot_sdf(robot: RobotSettings, start: Pose, parts: Iterable[str]) -> str:
    """`parts` is the SDF of what is fixed to the body."""
    outline = footprint(robot)
    front = robot.wheel_reach if robot.wheel_reach is not None else outline.real.max() / 2
    rear = outline.real.min() * 0.7
    shell = _shell(robot)
    # The weight rests on the rear caster and the front one hovers, so both wheels always grip.
    return f"""<model name="{NAME}"><pose>{start.x} {start.y} 0 0 0 {start.yaw}</pose>
<link name="body">
  {_inertial(2.0, 0.02, f"{rear / 4} 0 0.03")}
  {"".join(f'<collision name="shell_{i}">{part}</collision>' for i, part in enumerate(shell))}
  {_caster("front", front, HOVER)}{_caster("rear", rear, 0.0)}
  <sensor name="contacts" type="contact"><contact><topic>{CONTACTS}</topic>
    {"".join(f"<collision>shell_{i}</collision>" for i in range(len(shell)))}
  </contact></sensor>
  {"".join(parts)}
</link>
{_wheel("left", half_track(robot))}{_wheel("right", -half_track(robot))}
<plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
  <odom_topic>{TRUTH}</odom_topic><dimensions>3</dimensions>
  <odom_publish_frequency>{2 / STEP}</odom_publish_frequency>
</plugin></model>"""


def _shell(robot: RobotSettings) -> list[str]:
    height, middle = height_of(robot) - UNDERSIDE, (height_of(robot) + UNDERSIDE) / 2
    if not robot.footprint:
        return [
            f"<pose>0 0 {middle} 0 0 0</pose><geometry><cylinder><radius>{robot.radius}</radius>"
            f"<length>{height}</length></cylinder></geometry>"
        ]
    corners = footprint(robot)
    sides = np.roll(corners, -1) - corners
    return [
        f"<pose>{centre.real} {centre.imag} {middle} 0 0 {np.angle(side)}</pose>"
        f"<geometry><box><size>{abs(side)} 0.002 {height}</size></box></geometry>"
        for centre, side in zip(corners + sides / 2, sides, strict=True)
    ]


def _inertial(mass: float, inertia: float, centre: str = "0 0 0") -> str:
    moments = "".join(f"<{axis}>{inertia}</{axis}>" for axis in ("ixx", "iyy", "izz"))
    return (
        f"<inertial><pose>{centre} 0 0 0</pose><mass>{mass}</mass>"
        f"<inertia>{moments}</inertia></inertial>"
    )


def _ball(name: str, centre: str, radius: float, friction: float) -> str:
    return (
        f'<collision name="{name}"><pose>{centre} 0 0 0</pose>'
        f"<geometry><sphere><radius>{radius}</radius></sphere></geometry><surface><friction>"
        f"<ode><mu>{friction}</mu><mu2>{friction}</mu2></ode></friction>"
        f"<contact><collide_bitmask>{ROLLS}</collide_bitmask></contact></surface></collision>"
    )


def _caster(name: str, x: float, lift: float) -> str:
    return _ball(f"{name}_caster", f"{x} 0 {CASTER_RADIUS + lift}", CASTER_RADIUS, 0.0)


def _wheel(side: str, y: float) -> str:
    return (
        f'<link name="{side}_wheel"><pose>0 {y} {WHEEL_RADIUS} 0 0 0</pose>'
        f"{_inertial(0.1, 1e-4)}{_ball('tyre', '0 0 0', WHEEL_RADIUS, 1.0)}</link>"
        f'<joint name="{side}" type="revolute"><parent>body</parent><child>{side}_wheel</child>'
        "<axis><xyz>0 1 0</xyz></axis></joint>"
    )
