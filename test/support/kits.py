"""Seven robots with the topics, types, QoS, frames and quirks that their makers' sources give.

Cameras send smaller and fewer frames than the real ones. How the motors answer is in no source, so
those numbers are made up, and no test tells them to the agent.
"""

import math

import numpy as np
from geometry_msgs.msg import Twist
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float32, String

from system1_agent.nodes.base.message_types import message_type
from system1_agent.perception.create3 import HAZARDS
from system1_agent.vocabulary import Mount

from .stand_in import (
    BEST_EFFORT,
    KEPT,
    OPTICAL,
    Camera,
    Driver,
    Kit,
    imu,
    lidar,
    odometry,
    sonar,
    transforms,
)

DEGREE = math.pi / 180


def fixed(node, *links):
    return Driver(node, "tf_static", 0, transforms(*links), KEPT)


def description(text):
    return Driver(
        "robot_state_publisher", "robot_description", 0, lambda *_: String(data=text), KEPT
    )


def rplidar(node, frame, mount, rate=7.5, **more):
    angles = np.linspace(-179, 180, 360) * DEGREE
    scan = lidar(frame, mount, rate, angles, (0.15, 12.0), **more)
    return Driver(node, "scan", rate, scan, delay=0.5 / rate)


def outline(front, back, half):
    return {"footprint": [front, half, -back, half, -back, -half, front, -half]}


def turtlebot3():
    """A Burger on Jazzy with an LDS-02, by ROBOTIS-GIT/turtlebot3 and ROBOTIS-GIT/ld08_driver.

    The battery's percentage runs to 100, the lidar claims to see from 0 to 100 m and sends NaN for
    no return, and the base has no timeout.
    """
    angles, base = np.linspace(0.01, 6.27, 230), "turtlebot3_node"
    at = Mount(-0.032, 0, 0.182)
    scan = lidar("base_scan", at, 10, angles, (0.0, 100.0), none=math.nan, least=0.16)
    battery = BatteryState(voltage=11.9, percentage=77.0, present=True)
    return Kit(
        size={"radius": 0.105},
        body=(0.04, 0.1, 0.09),
        base=(base, "cmd_vel", "stamped"),
        speed=0.22,
        braking=1.5,
        reaction=0.06,
        drivers=[
            fixed(
                "robot_state_publisher",
                ("base_footprint", "base_link", Mount(z=0.01)),
                ("base_link", "imu_link", Mount(-0.032, 0, 0.068)),
                ("base_link", "base_scan", Mount(-0.032, 0, 0.172)),
            ),
            Driver("ld08_driver", "scan", 10, scan, BEST_EFFORT, 0.05),
            Driver("diff_drive_controller", "odom", 20, odometry("base_footprint")),
            Driver(base, "imu", 20, imu("imu_link")),
            Driver(base, "battery_state", 20, lambda *_: battery),
        ],
    )


def turtlebot4():
    """The standard model, by turtlebot/turtlebot4, turtlebot4_robot and the Create 3's manual.

    Its OAK-D sends only a square preview. The base reports no hazard until one comes, its IMU
    leaves gravity out, and the lidar is turned and stands among the tower's four posts.
    """
    laser, eye = Mount(-0.04, 0, 0.193, yaw=math.pi / 2), Mount(-0.06, 0, 0.244)
    camera = Camera("oakd_rgb_camera_optical_frame", eye, 0.74, (250, 250))
    posts = [side * angle - laser.yaw for angle in (1.02, 1.95) for side in (1, -1)]
    battery = BatteryState(voltage=15.6, current=-0.9, percentage=0.8, present=True)
    return Kit(
        size={},  # init knows a Create 3
        body=(0.171,) * 3,
        base=("motion_control", "cmd_vel", "stamped"),
        speed=0.306,
        braking=0.9,
        reaction=0.08,
        timeout=0.5,
        drivers=[
            fixed(
                "robot_state_publisher",
                ("base_link", "imu_link", Mount(0.05, 0.04, 0.084)),
                ("base_link", "rplidar_link", laser),
                ("base_link", "oakd_link", eye),
                ("oakd_link", camera.frame, OPTICAL),
            ),
            rplidar("rplidar_composition", "rplidar_link", laser, hidden=posts),
            Driver(
                "oakd", "oakd/rgb/preview/image_raw", 10, camera.picture("bgr8"), is_picture=True
            ),
            Driver("oakd", "oakd/rgb/preview/camera_info", 10, camera.info),
            Driver("robot_state", "odom", 20, odometry("base_link"), BEST_EFFORT),
            Driver("robot_state", "imu", 100, imu("imu_link", gravity=0), BEST_EFFORT),
            Driver("robot_state", "battery_state", 0.2, lambda *_: battery, BEST_EFFORT),
            Driver(
                "robot_state",
                "hazard_detection",
                None,
                lambda *_: message_type(HAZARDS)(),
                BEST_EFFORT,
            ),
        ],
    )


def yahboom_x3():
    """With an RPLIDAR A1 and an Astra, by the copy in HaojieZhang6848/yahboomcar_ros2_ws.

    The IMU is upside down, and the lidar faces backwards. The Astra is level, repeats its frames on
    `tf`, and also sends infrared pictures. `vel_raw` is a Twist that commands nothing.
    """
    turned = Mount(-0.06, 0.01, 0.01, 0, 3.1415, 1.5707)
    laser, eye = Mount(0.0435, 0, 0.1915, yaw=3.14), Mount(0.057, 0, 0.119)
    colour, depth = (
        Camera(f"camera_{name}_optical_frame", eye, 1.02, (240, 180)) for name in ("color", "depth")
    )
    infrared, base = Camera("camera_ir_optical_frame", eye, 1.02, (240, 180)), "driver_node"
    colour.rays = infrared.rays = depth.rays
    astra = [
        link
        for name in ("camera_color", "camera_depth")
        for link in (
            ("camera_link", f"{name}_frame", Mount()),
            (f"{name}_frame", f"{name}_optical_frame", OPTICAL),
        )
    ]
    return Kit(
        size={**outline(0.12, 0.12, 0.1), "height": 0.22},
        body=(0.12, 0.12, 0.1),
        base=(base, "cmd_vel", "twist"),
        speed=0.4,
        braking=1.2,
        reaction=0.1,
        is_mecanum=True,
        fears_drops=True,
        drivers=[
            fixed(
                "robot_state_publisher",
                ("base_footprint", "base_link", Mount(z=0.0815)),
                ("base_link", "imu_link", turned),
                ("base_link", "camera_link", Mount(0.057, 0, 0.0376)),
            ),
            fixed("static_transform", ("base_link", "laser", Mount(0.0435, 0, 0.11, yaw=3.14))),
            description('<mesh filename="package://yahboomcar_description/meshes/mecanum/a.STL"/>'),
            rplidar("sllidar_node", "laser", laser),
            Driver("camera", "tf", 10, transforms(*astra)),
            Driver("camera", "camera/color/image_raw", 10, colour.picture("rgb8"), is_picture=True),
            Driver("camera", "camera/color/camera_info", 10, colour.info),
            Driver("camera", "camera/ir/image_raw", 5, infrared.picture("mono8"), is_picture=True),
            Driver("camera", "camera/depth/image_raw", 10, depth.depth(0.6), delay=0.04),
            Driver("camera", "camera/depth/camera_info", 10, depth.info),
            Driver(base, "imu/data_raw", 10, imu("imu_link", turned)),
            Driver(base, "voltage", 10, lambda *_: Float32(data=11.8)),
            Driver(base, "vel_raw", 10, lambda *_: Twist()),
            Driver("imu_filter", "imu/data", 10, imu("imu_link", turned)),
            Driver("base_node", "odom_raw", 10, odometry("base_footprint")),
            Driver("ekf_filter_node", "odom", 20, odometry("base_footprint")),
        ],
    )


def f1tenth():
    """A car with a Hokuyo, by f1tenth/f1tenth_system and the ros2 branch of f1tenth/vesc.

    Its base's frame is on the rear axle, and its commands go through a mux. The IMU names no frame,
    and sends g and deg/s. Odometry shows rest below 5 cm/s.
    """
    laser = Mount(0.27, 0, 0.11)
    scan = lidar("laser", laser, 40, np.linspace(-135, 135, 1081) * DEGREE, (0.02, 30.0))
    return Kit(
        size={**outline(0.42, 0.1, 0.14), "wheelbase": 0.32},
        body=(0.42, 0.1, 0.14),
        base=("ackermann_to_vesc_node", "ackermann_cmd", "ackermann"),
        mux=("ackermann_mux", "drive"),
        speed=0.5,
        braking=2.0,
        reaction=0.06,
        wheelbase=0.32,
        sees=(1,),
        drivers=[
            fixed("static_baselink_to_laser", ("base_link", "laser", laser)),
            Driver("urg_node", "scan", 40, scan, delay=0.02),
            Driver("vesc_to_odom_node", "odom", 50, odometry("base_link", least=0.05)),
            Driver(
                "vesc_driver_node",
                "sensors/imu/raw",
                50,
                imu("", force_unit=9.81, rate_unit=DEGREE),
            ),
        ],
    )


def linorobot2():
    """The 2WD build with an RPLIDAR, by linorobot/linorobot2 and linorobot2_hardware.

    Its firmware stops after only 0.2 s without a command, and a filter republishes its odometry.
    """
    base = "linorobot_base_node"
    return Kit(
        size=outline(0.14, 0.12, 0.14),
        body=(0.14, 0.12, 0.14),
        base=(base, "cmd_vel", "twist"),
        speed=0.4,
        braking=0.7,
        reaction=0.05,
        timeout=0.2,
        drivers=[
            fixed(
                "robot_state_publisher",
                ("base_footprint", "base_link", Mount(z=0.075)),
                ("base_link", "imu_link", Mount()),
                ("base_link", "laser", Mount(0.12, 0, 0.33)),
            ),
            rplidar("sllidar_node", "laser", Mount(0.12, 0, 0.405)),
            Driver(base, "odom/unfiltered", 50, odometry("base_footprint")),
            Driver(base, "imu/data", 50, imu("imu_link")),
            Driver("ekf_filter_node", "odom", 50, odometry("base_footprint")),
        ],
    )


def jetbot():
    """By dusty-nv/jetbot_ros and ros_deep_learning.

    Its topics lie under `jetbot`, and it has no TF, odometry, camera_info or timeout.
    Its pictures name no frame. The lens is as wide as in the maker's simulation.
    """
    camera = Camera("", Mount(0.06, 0, 0.09, pitch=0.35), 2.0, (320, 240))
    return Kit(
        size={"radius": 0.1},
        body=(0.08, 0.08, 0.06),
        base=("motors", "jetbot/cmd_vel", "twist"),
        speed=0.3,
        braking=1.2,
        reaction=0.1,
        gain=0.8,
        sees=(1,),
        least_speed=0.05,
        drivers=[
            Driver(
                "video_source",
                "jetbot/camera/image_raw",
                15,
                camera.picture("bgr8"),
                is_picture=True,
            )
        ],
    )


def pi_rover():
    """Its drivers are like hiwad-aziz/ros2_mpu6050_driver and the sonars' in DucTrung1802/ROS-2.

    It has no TF or odometry, and every message names the base's frame. The gyroscope sends deg/s,
    and the motors turn at 60% of the command.
    """
    sonars = {
        "front": Mount(0.11, 0, 0.06),
        "front_left": Mount(0.09, 0.06, 0.06, yaw=0.6),
        "front_right": Mount(0.09, -0.06, 0.06, yaw=-0.6),
    }
    return Kit(
        size=outline(0.11, 0.11, 0.08),
        body=(0.11, 0.11, 0.08),
        base=("motors", "cmd_vel", "twist"),
        speed=0.5,
        braking=0.6,
        reaction=0.12,
        gain=0.6,
        sees=(1,),
        least_speed=0.04,
        drivers=[
            *(
                Driver("sonars", f"sonar/{n}", 20, sonar("/base_link", m))
                for n, m in sonars.items()
            ),
            Driver("mpu6050publisher", "imu", 10, imu("base_link", rate_unit=DEGREE)),
        ],
    )


KITS = [turtlebot3, turtlebot4, yahboom_x3, f1tenth, linorobot2, jetbot, pi_rover]
