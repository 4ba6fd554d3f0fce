"""How near `system1 calibrate` comes to the truth, on random robots that it knows nothing of.

example: ./run bench calibration --robots 30 --first 1000
"""

from __future__ import annotations

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from system1_agent.setup.calibration.measuring import measure
from system1_agent.vocabulary import wrap

from ._hand_drive import HandDrive, Robot, heard, random_robot
from ._tables import markdown

KINDS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "odometry, lidar": (("odom", "scan"), {}),
    "odometry, depth camera": (("odom", "depth"), {}),
    "odometry, sonar": (("odom", "sonar"), {}),
    "wheels that skid, lidar": (("odom", "scan"), {"wheel_braking": 4.0}),
    "echoed odometry, lidar, gyroscope": (("odom", "scan", "imu"), {"echoes": True}),
    "sonar, gyroscope": (("sonar", "imu"), {}),
}
LIMITS = {
    "braking within 15%": 0.15,
    "written braking within 15%": 0.15,
    "written braking over 5% too high": 0.05,
    "reaction time within 30 ms": 0.03,
    "delays within 30 ms": 0.03,
    "yaw within 2°": math.radians(2),
    "height within 1 cm": 0.01,
    "pitch within 1°": math.radians(1),
}


def errors(robot: Robot, seed: int) -> Iterator[tuple[str, float]]:
    """In the order of LIMITS. What was not measured is infinitely wrong."""
    found = {each.name: each for each in measure(heard(robot, seed))}
    drive = HandDrive(robot, seed)

    def value(name: str) -> float:
        given = found[name].value if name in found else None
        return math.inf if given is None else given

    braking, written, too_high, reaction, delays, yaw, height, pitch = LIMITS
    share = found["braking"].changes.get("robot.braking", 0) / robot.braking - 1
    yield from ((braking, value("braking") / robot.braking - 1), (written, share))
    yield too_high, max(share, 0)
    yield reaction, value("reaction_time") - robot.reaction
    for name in set(robot.sensors) - {"odom"}:
        yield delays, value(f"{name}.delay") - drive.delay(name)
    if "scan" in robot.sensors:
        is_right = value("scan.mirrored") == bool(robot.lidar.roll) and value("scan.yaw") < math.inf
        yield yaw, wrap(value("scan.yaw") - robot.lidar.yaw) if is_right else math.inf
    if "depth" in robot.sensors:
        yield height, value("depth.z") - robot.camera.z
        yield pitch, value("depth.pitch") - robot.camera.pitch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=30, help="of each kind")
    parser.add_argument("--first", type=int, default=1000, help="the first robot's seed")
    options, rows = parser.parse_args(), []
    for kind, (sensors, fixed) in KINDS.items():
        met = defaultdict(list)
        for seed in range(options.first, options.first + options.robots):
            for name, error in errors(random_robot(seed, sensors, **fixed), seed):
                met[name].append((abs(error) <= LIMITS[name]) != ("too high" in name))
        rows.append([kind, *(f"{sum(met[n])}/{len(met[n])}" if met[n] else "" for n in LIMITS)])
    print(markdown(["robot", *LIMITS], rows))


if __name__ == "__main__":
    main()
