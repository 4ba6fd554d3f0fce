"""What real stacks and drivers send."""

import math
from itertools import cycle, pairwise

import pytest
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Imu, LaserScan, PointCloud2, Range, RegionOfInterest
from std_msgs.msg import Bool
from support.bench import BUMPER, FRONT, REAR
from support.graph import Graph, twist
from tf2_msgs.msg import TFMessage
from transforms3d.euler import euler2quat

from system1_agent import msg
from system1_agent.nodes.base.messages import to_stamp
from system1_agent.perception.imu import imu_reading
from system1_agent.perception.imu.judge import ImuJudge
from system1_agent.perception.imu.settings import ImuSettings
from system1_agent.perception.lens import Lens
from system1_agent.ros_data.mounts import Localisation, StaticTree
from system1_agent.settings.sensor_types import load_record
from system1_agent.vocabulary import Odometry, Pose, Velocity, seconds

ERROR = b"\x02"


def transform(parent, child, xyz=(0.0, 0.0, 0.0), rpy=(0.0, 0.0, 0.0)):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    t, q = message.transform.translation, message.transform.rotation
    (t.x, t.y, t.z), (q.w, q.x, q.y, q.z) = xyz, map(float, euler2quat(*rpy))
    return message


def test_a_mount_is_found_through_a_chain_above_the_floor_and_out_of_an_optical_frame():
    tree = StaticTree()
    chain = [
        transform("base_footprint", "base_link", (0.0, 0.0, 0.05)),
        transform("/base_link", "camera", (0.1, 0.0, 0.1), (0.0, 0.3, 0.0)),
        transform("camera", "camera_optical_frame", rpy=(-math.pi / 2, 0.0, -math.pi / 2)),
        transform("a", "b"),
        transform("b", "a"),
    ]
    tree.add(TFMessage(transforms=chain))
    mount = tree.mount("camera_optical_frame", "base_link")
    found = mount.x, mount.y, mount.z, mount.roll, mount.pitch, mount.yaw
    assert found == pytest.approx((0.1, 0, 0.15, 0, 0.3, 0))
    assert tree.mount("a", "base_link") is tree.mount("", "base_link") is None


@pytest.mark.parametrize("pitch", [0.0, 0.9])
def test_a_pictures_frame_is_optical_by_its_axes_and_a_lidar_may_lie_on_its_side(pitch):
    tree, optical = StaticTree(), (-math.pi / 2 - pitch, 0.0, -math.pi / 2)
    tree.add(TFMessage(transforms=[transform("base_link", "depth_camera_link", rpy=optical)]))
    depth, cloud = (
        load_record(kind).mount_in(tree, "depth_camera_link", "base_link")
        for kind in ("depth", "cloud")
    )
    assert (depth.roll, depth.pitch, depth.yaw) == pytest.approx((0, pitch, 0))
    assert cloud.roll == pytest.approx(optical[0])


def test_a_region_of_interest_narrows_the_lens_and_moves_its_centre():
    info = CameraInfo(width=640, height=480, k=[500.0, 0, 319.5, 0, 500, 239.5, 0, 0, 1])
    info.roi = RegionOfInterest(x_offset=160, y_offset=240, width=320, height=240)
    assert Lens.of_info(info) == pytest.approx((500 / 320, 500 / 240, 0.5, 0.0))


def test_a_mount_may_come_on_tf_and_where_the_robot_is_in_the_world_is_none():
    tree = StaticTree()
    links = [transform("base_link", "laser", (0.08, 0.0, 0.0)), transform("odom", "base_link")]
    assert tree.add(TFMessage(transforms=links), "/tf")
    assert not tree.add(TFMessage(transforms=links), "/tf")
    assert tree.mount("laser", "base_link").x == 0.08 and tree.mount("odom", "base_link") is None


@pytest.mark.parametrize("order", [1, -1])
def test_a_robot_with_a_tf_topic_of_its_own_takes_nothing_from_anothers(order):
    tree = Localisation("map", "base_link")
    own = [transform("odom", "base_link", (1.0, 0.0, 0.0))]
    other = [transform("odom", "base_link", (5.0, 0.0, 0.0)), transform("map", "odom")]
    for topic, links in [("/tf", other), ("/robot1/tf", own)][::order]:
        tree.add(TFMessage(transforms=links), topic)
    assert tree.pose(0.0) is None
    tree.add(TFMessage(transforms=[transform("map", "odom")]), "/robot1/tf")
    tree.add(TFMessage(transforms=other), "/tf")
    assert tree.pose(0.0).x == 1.0


@pytest.mark.parametrize("has_gyroscope", [True, False])
def test_an_imu_in_an_optical_frame_is_level_and_may_lack_a_gyroscope(has_gyroscope):
    tree, optical = StaticTree(), (-math.pi / 2, 0.0, -math.pi / 2)
    tree.add(TFMessage(transforms=[transform("base_link", "imu_optical_frame", rpy=optical)]))
    judge = ImuJudge("imu", ImuSettings(type="imu", topic="imu"))
    judge.mount, labels = tree.mount("imu_optical_frame", "base_link", is_camera=False), set()
    for tick in range(300):
        message, time = Imu(), 1 + tick / 100
        message.linear_acceleration.y = -9.81 + 0.001 * (tick % 2)  # its y points down
        message.angular_velocity.y = -1.0 if has_gyroscope else math.nan
        message.angular_velocity_covariance[0] = 0 if has_gyroscope else -1
        judge.odometry = Odometry(time, Pose(), Velocity(turn=1.0))
        labels.add(judge.judge(imu_reading("imu", message), time).label)
    assert labels == {"steady"}


def test_sonars_share_a_topic_and_the_base_moves_to_another_for_nav2():
    def sonars():
        frame, distance = next(turns)
        return graph.stamped(Range(range=distance, max_range=4.0, field_of_view=0.5), frame)

    turns = cycle([("nose", math.inf), ("tail", 0.05), ("nose", math.inf), ("tail", 0.051)])
    sensors = {
        "front": {**FRONT, "topic": "sonars", "frame_id": "nose"},
        "rear": {**REAR, "topic": "sonars", "frame_id": "tail"},
    }
    remaps = "--remap", "cmd_vel_in:=cmd_vel", "--remap", "cmd_vel:=cmd_vel_safe"
    with Graph({"sensors": sensors}, *remaps) as graph:
        safe, ring = (
            graph.record(Twist, "cmd_vel_safe"),
            graph.record(PointCloud2, "system1/clearing"),
        )
        graph.stream("sonars", sonars, rate=40)
        graph.stream("cmd_vel", lambda: twist(0.3))
        graph.next(safe, lambda sent: sent == twist(0.3), "full speed ahead")
        graph.stream("cmd_vel", lambda: twist(-0.3))
        assert graph.decides("stop", "obstacle").sensor == "rear"
        assert graph.next(ring).width == 720


@pytest.fixture(scope="module")
def shared():
    sensors = {
        "front": {**FRONT, "latency": 0.02},
        "lidar": {"type": "scan", "topic": "scan"},
        "bumper": BUMPER,
        "mine": {"type": "external"},
        "fussy": {**FRONT, "topic": "fussy", "qos": "reliable", "authority": "advise"},
        "mistyped": {**FRONT, "topic": "mistyped", "authority": "advise"},
    }
    settings = {"sensors": sensors, "cmd_vel": {"output": "stamped", "timeout": 10}}
    with Graph(settings, output=TwistStamped) as graph:
        kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        backwards = transform("base_link", "laser", rpy=(0.0, 0.0, math.pi))
        graph.stream("scan", lambda: scan(graph))
        assert "no mount" in graph.diagnosis("lidar", "mount").message
        graph.publish("tf_static", TFMessage(transforms=[backwards]), kept)
        yield graph


def scan(graph, behind_the_laser=math.inf):
    ranges = [math.inf] * 180 + [behind_the_laser] + [math.inf] * 179
    fields = {"angle_increment": math.radians(1), "range_min": 0.05, "range_max": 8.0}
    return graph.stamped(LaserScan(ranges=ranges, **fields), "laser")


def external(finding=msg.Sector.FREE, distance=3.0, **fields):
    sector = msg.Sector(finding=finding, width=0.5, distance=distance, confidence=1.0)
    return msg.Judgment(**{"sensor": "mine", "sectors": [sector], **fields})


@pytest.fixture
def graph(shared):
    shared.sonar("front", 3.0)
    shared.stream("scan", lambda: scan(shared))
    shared.stream("bumper", lambda: Bool(data=False))
    shared.stream("system1/judgments", external)
    shared.drive(0.3)
    shared.decides("go")
    return shared


def test_the_output_is_stamped_with_the_nodes_clock(graph):
    sent = graph.next(graph.sent, lambda sent: sent.twist.linear.x == 0.3)
    assert abs(seconds(sent.header.stamp) - graph.node.get_clock().now().nanoseconds / 1e9) < 60
    assert sent.header.frame_id == "base_link"


def test_a_scan_is_placed_by_tf_static(graph):
    graph.stream("scan", lambda: scan(graph, 0.22))
    assert graph.decides("stop", "obstacle").sensor == "lidar"


def test_a_silent_lidar_is_named_once_and_a_mount_that_it_repeats_on_tf_is_found():
    with Graph({"sensors": {"lidar": {"type": "scan", "topic": "scan"}}}) as graph:
        graph.wait(lambda: any("arbiter]: lidar: nothing has come" in line for line in graph.log))
        backwards = transform("base_link", "laser", rpy=(0.0, 0.0, math.pi))
        graph.stream("tf", lambda: TFMessage(transforms=[backwards]), rate=10)
        graph.stream("scan", lambda: scan(graph, 0.22))
        graph.drive(0.3)
        assert graph.decides("stop", "obstacle").sensor == "lidar"


def test_a_bumper_stops_it(graph):
    graph.stream("bumper", lambda: Bool(data=True))
    assert graph.decides("stop", "impact").sensor == "bumper"
    graph.stream("bumper", lambda: Bool(data=False))
    graph.diagnosis("bumper", "free")
    assert graph.trigger("system1/reset").success


def test_anyones_judgment_stops_it(graph):
    graph.stream("system1/judgments", lambda: external(msg.Sector.OBSTACLE, 0.2))
    assert graph.decides("stop", "obstacle").sensor == "mine"


@pytest.mark.parametrize(
    "fields",
    [
        {"distance": math.nan},
        {"finding": 9},
        {"sense": "smell"},
        {"confidence": 7.0},
        {"status": 9},
    ],
)
def test_a_malformed_judgment_is_a_failed_sensor(graph, fields):
    graph.stream("system1/judgments", lambda: external(**fields))
    assert graph.diagnosis("mine", "malformed").level == ERROR
    graph.decides("stop", "failed_sensor")


def test_a_judgment_of_an_unknown_sensor_is_named(graph):
    graph.stream("system1/judgments", lambda: external(sensor="mien"))
    graph.diagnosis("judgments", "'mien' is no sensor")
    graph.decides("stop", "failed_sensor", "mine")


def test_nan_is_an_error_and_a_bare_message_still_works(graph):
    graph.stream("front", lambda: Range(range=math.nan))
    assert graph.diagnosis("front", "NaN").level == ERROR
    graph.decides("stop", "failed_sensor")
    graph.stream("front", lambda: Range(range=math.inf, field_of_view=1e9))
    graph.decides("go")
    graph.diagnosis("front", "stamps are zero")
    graph.stream("front", lambda: Range(range=-math.inf, field_of_view=1e9))
    graph.decides("stop", "obstacle")


def test_a_message_that_is_cut_short_is_named_and_the_robot_stands(graph):
    sonar, short = graph.node.create_publisher(Range, "front", 5), serialize_message(Range())[:24]
    graph.stream("front", None)
    graph.wait(lambda: sonar.publish(short) or "on front is no valid Range" in "".join(graph.log))
    graph.decides("stop", "failed_sensor", "front")
    graph.node.destroy_publisher(sonar)


def test_a_robot_without_an_imu_has_no_node_for_one(graph):
    graph.diagnosis("load of range_judge")
    assert ("imu_judge", graph.namespace) not in graph.node.get_node_names_and_namespaces()


def test_a_resting_robot_judges_fewer_scans_and_still_knows_what_has_come_near(graph):
    heard = graph.record(msg.Judgment, "system1/judgments")

    def is_thinned():
        times = [seconds(each.captured) for each in heard if each.sensor == "lidar"][-5:]
        return len(times) == 5 and all(new - old > 0.17 for old, new in pairwise(times))

    graph.drive(0.0)
    graph.wait(is_thinned, "five scans a second, of twenty")
    graph.stream("scan", lambda: scan(graph, 0.22))
    graph.diagnosis("lidar", "0.22 m")
    graph.drive(0.3)
    assert graph.next(graph.decisions, lambda each: each.wanted.linear.x).action == "stop"


def test_a_sonar_that_dies_after_future_stamps_is_missed(graph):
    def from_the_future():
        reading = graph.stamped(Range(range=math.inf))
        reading.header.stamp.sec += 3600
        return reading

    graph.stream("front", from_the_future)
    graph.diagnosis("front", "in the future")
    graph.decides("go")
    graph.stream("front", None)
    graph.decides("stop", "failed_sensor", "front")


def test_a_driver_that_repeats_itself_is_not_fresh(graph):
    same = graph.stamped(Range(range=math.inf))
    graph.stream("front", lambda: same)
    graph.diagnosis("front", "repeat")
    graph.decides("stop", "failed_sensor")


def test_a_publisher_that_cannot_be_heard_is_named(graph):
    graph.stream("fussy", lambda: Range(range=1.0), qos=qos_profile_sensor_data)
    graph.stream("mistyped", LaserScan)
    # A publisher may be discovered before the name of its node.
    graph.diagnosis("fussy", f"probe publishes {graph.namespace}/fussy with an incompatible QoS")
    graph.diagnosis("mistyped", f"probe publishes {graph.namespace}/mistyped as LaserScan")


def test_a_second_publisher_on_cmd_vel_is_named(graph):
    assert graph.diagnosis("cmd_vel", "only the arbiter").level == b"\x00"
    graph.publish("cmd_vel", TwistStamped())
    assert graph.diagnosis("cmd_vel", "probe also publishes").level == ERROR


def test_the_other_twist_type_is_named_at_either_end():
    types = {"input": "stamped", "output": "stamped"}
    with Graph({"sensors": {"front": FRONT}, "cmd_vel": types}, output=Twist) as graph:
        graph.drive(0.3)
        assert graph.diagnosis("cmd_vel_in", "as Twist, and the robot file says").level == ERROR
        assert graph.diagnosis("cmd_vel", "probe subscribes").level == ERROR
        assert graph.decides("idle").wanted == twist()


def test_input_and_output_on_one_topic_give_zeros():
    with Graph({"sensors": {"front": FRONT}}, "--remap", "cmd_vel_in:=cmd_vel") as graph:
        assert graph.diagnosis("cmd_vel_in", "the same topic").level == ERROR
        graph.sends(0.0)


def test_a_lifecycle_manager_and_the_simulations_clock_are_obeyed():
    def state(node):
        return graph.call(GetState, f"{node}/get_state", GetState.Request()).current_state.label

    def change(transition, goal):
        """The reply may be lost to discovery, and a transition cannot be asked for twice."""
        for node in ("arbiter", "range_judge"):
            client = graph.node.create_client(ChangeState, f"{node}/change_state")
            graph.wait(client.service_is_ready, node)
            client.call_async(ChangeState.Request(transition=Transition(id=transition)))
            graph.wait(lambda node=node: state(node) == goal, f"{node} to be {goal}")

    def tick():
        nonlocal time
        time += 0.02 * running
        reading = Range(range=math.inf)
        reading.header.stamp = to_stamp(time)
        if sonar_works:
            graph.publish("front", reading)
        return Clock(clock=to_stamp(time))

    time, running, sonar_works = 500.0, True, True
    settings = {"sensors": {"front": FRONT}, "cmd_vel": {"input": "stamped"}}
    with Graph(settings, "--set", "autostart=false", "--set", "use_sim_time=true") as graph:
        graph.stream("/clock", tick, rate=50)
        graph.stream("cmd_vel_in", lambda: TwistStamped(twist=twist(0.3)))
        assert state("arbiter") == "unconfigured" and not graph.decisions
        assert all(sent == twist() for sent in graph.sent)  # which are the watchdog's
        change(Transition.TRANSITION_CONFIGURE, "inactive")
        change(Transition.TRANSITION_ACTIVATE, "active")
        assert 500 < seconds(graph.decides("go").stamp) < time + 1

        graph.sends(0.3)
        running = False
        for _ in range(30):  # commands pass through a pause
            graph.sends(0.3)

        # With no ticks in a pause, and no more commands, only the judgment itself can stop it.
        sonar_works = False
        graph.stream("cmd_vel_in", None)
        near = Range(range=0.05)
        near.header.stamp = to_stamp(time + 0.01)
        graph.publish("front", near)
        graph.sends(0.0)

        graph.stream("cmd_vel_in", lambda: TwistStamped(twist=twist(0.3)))
        running, time, sonar_works = True, 10.0, True
        graph.next(graph.decisions, lambda d: d.action == "go" and d.stamp.sec < 500, "a rewind")
        sonar_works = False  # from here on only its own timer can wake the arbiter
        graph.stream("cmd_vel_in", None)
        graph.decides("idle")
        graph.publish_once("system1/estop", Bool(data=True))
        graph.decides("stop", "emergency_stop")
        time = 1.0
        rewound = graph.next(graph.decisions, lambda d: d.stamp.sec < 10, "another rewind")
        assert rewound.latches == ["emergency_stop"]
