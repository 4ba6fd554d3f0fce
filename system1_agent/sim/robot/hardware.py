"""What a robot file does not say: how good the hardware really is. The agent never sees this."""

import math
from dataclasses import dataclass
from pathlib import Path

from ...settings.fields import build, setting
from ...settings.robot_file import read_yaml
from ...vocabulary import InputError
from ..gazebo import STEP


@dataclass(frozen=True, kw_only=True)
class Timing:
    period: float = setting(0.06, "s between readings", least=0.01, most=2)
    delay: float = setting(0.04, "s from a capture to its reading's arrival", least=0, most=60)
    clock_error: float = setting(0.0, "s by which its stamps are ahead", least=-1e9, most=1e9)

    def __post_init__(self) -> None:
        if abs(math.remainder(self.period, STEP)) > 1e-9:
            raise InputError(f"period must be a multiple of {STEP} s, the step of the physics")


@dataclass(frozen=True, kw_only=True)
class Sonar(Timing):
    """The defaults are those of a raw HC-SR04."""

    field_of_view: float = setting(0.5, "rad", above=0, most=1.5)
    max_range: float = setting(4.0, "m", least=0.1, most=20)
    noise: float = setting(0.008, "m, one standard deviation", least=0, most=1)
    mirror_angle: float = setting(0.7, "rad off square past which a smooth wall is mute", least=0)
    lost_far: float = setting(0.05, "share of echoes lost beyond 0.7 m", least=0, most=0.5)
    lost_near: float = setting(0.007, "share of echoes lost within it", least=0, most=0.5)
    lost_again: float = setting(0.58, "chance that the next is lost too", least=0, most=0.99)
    phantoms_near: float = setting(0.03, "false echoes a metre, within 0.55 m", least=0, most=2)
    phantoms_far: float = setting(0.08, "false echoes a metre, beyond it", least=0, most=2)
    motor_noise: float = setting(
        0.0, "share of readings that are random while it moves", least=0, most=1
    )


@dataclass(frozen=True, kw_only=True)
class Cliff(Timing):
    """An infrared ranger, for those that are pointed down."""

    max_range: float = setting(1.2, "m", least=0.05, most=20)
    noise: float = setting(0.004, "m, one standard deviation", least=0, most=1)
    freezes_after: float | None = setting(None, "s after which it repeats one reading", least=0)


@dataclass(frozen=True, kw_only=True)
class Lidar(Timing):
    """The defaults are those of a cheap spinning one."""

    period: float = setting(0.1, "s between scans", least=0.01, most=2)
    beams: int = setting(360, "in one scan", least=2, most=4000)
    field_of_view: float = setting(math.tau, "rad", above=0, most=6.284)
    min_range: float = setting(0.12, "m; anything nearer gives `too_near`", least=0.01, most=2)
    max_range: float = setting(8.0, "m", above=2, most=100)
    noise: float = setting(0.01, "m, one standard deviation", least=0, most=1)
    lost: float = setting(0.01, "share of beams that give no return", least=0, most=0.9)
    no_return: str = setting(
        "inf", "what it sends past `max_range`", choices=("inf", "zero", "nan")
    )
    too_near: str = setting(
        "zero", "and within `min_range`", choices=("zero", "nan", "inf", "minus_inf")
    )
    false_beams: int = setting(0, "in a scan, from 0.2 to 1 m, as in sunlight", least=0, most=100)


@dataclass(frozen=True, kw_only=True)
class Bumper(Timing):
    period: float = setting(0.02, "s between readings", least=0.01, most=2)
    delay: float = setting(0.02, "s from a touch to its reading's arrival", least=0, most=2)


@dataclass(frozen=True, kw_only=True)
class Camera(Timing):
    period: float = setting(0.1, "s between frames", least=0.01, most=2)
    delay: float = setting(0.08, "s from a capture to its frame's arrival", least=0, most=2)
    width: int = setting(160, "pixels", least=16, most=1920)
    height: int = setting(120, "pixels", least=16, most=1080)
    noise: float = setting(2.0, "grey levels, one standard deviation", least=0, most=100)


@dataclass(frozen=True, kw_only=True)
class Depth(Timing):
    """The defaults are those of a small stereo camera."""

    period: float = setting(0.1, "s between frames", least=0.01, most=2)
    delay: float = setting(0.08, "s from a capture to its frame's arrival", least=0, most=2)
    width: int = setting(160, "pixels", least=4, most=1280)
    height: int = setting(120, "pixels", least=4, most=1080)
    min_range: float = setting(0.2, "m within which it measures nothing", least=0.02, most=2)
    noise: float = setting(0.004, "m at 1 m, and four times that at 2 m", least=0, most=1)
    holes: float = setting(0.05, "share of pixels without depth", least=0, most=1)
    flying: float = setting(0.003, "share of pixels with a random depth", least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class Imu(Timing):
    period: float = setting(0.01, "s between readings", least=0.01, most=2)
    delay: float = setting(0.01, "s from a capture to its reading's arrival", least=0, most=2)
    noise: float = setting(0.05, "m/s² at rest, one standard deviation", least=0, most=10)
    vibration: float = setting(0.8, "m/s² more for each m/s of speed", least=0, most=50)
    bias: float = setting(0.1, "m/s², one standard deviation, drawn once", least=0, most=10)
    gyro_share: float = setting(0.05, "the gyro's errors in rad/s, over those", least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class Motors:
    """What is left unset is exactly as bad as the robot file admits."""

    braking: float | None = setting(None, "m/s², and acceleration", least=0.05, most=20)
    delay: float | None = setting(None, "s before they answer a command", least=0, most=2)
    deadband: float | None = setting(None, "m/s below which a wheel rests", least=0, most=1)
    speed_error: float = setting(0.02, "share too fast or too slow, by the seed", least=0, most=0.9)
    mismatch: float = setting(0.0, "share by which the wheels differ, at most", least=0, most=0.5)
    timeout: float = setting(0.5, "s without a command after which they stop", above=0, most=10)


@dataclass(frozen=True, kw_only=True)
class Hardware:
    sonar: Sonar = setting(Sonar(), "the level rangers")
    cliff: Cliff = setting(Cliff(), "the rangers that look down")
    lidar: Lidar = setting(Lidar(), "the sensors of type `scan`")
    bumper: Bumper = setting(Bumper(), "the bumpers")
    camera: Camera = setting(Camera(), "the cameras")
    depth: Depth = setting(Depth(), "the depth cameras and the clouds")
    imu: Imu = setting(Imu(), "the IMU")
    motors: Motors = setting(Motors(), "the motors")
    odometry: bool = setting(True, "whether the wheels have encoders")
    odometry_error: float = setting(0.01, "share that they miscount, at most", least=0, most=0.5)
    odometry_fault: str = setting(
        "none", "what its driver leaves at zero", choices=("none", "twist", "pose", "both")
    )
    stamps: bool = setting(True, "false for drivers that leave their stamps at zero")


def load_hardware(robot_file: Path) -> Hardware:
    """From the file of the same name in the `hardware` folder beside it, or else the defaults."""
    file = robot_file.parent / "hardware" / robot_file.name
    try:
        return build(Hardware, read_yaml(file)) if file.exists() else Hardware()
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
