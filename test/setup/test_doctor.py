import itertools
import math
import re
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from sensor_msgs.msg import Range
from std_msgs.msg import Bool
from support import model_server
from support.heard import STAMPED, TWIST, Robot, camera, imu, lidar, sonar, transforms
from support.solids import Depth

from system1_agent.perception.models.model import Model
from system1_agent.settings import Settings
from system1_agent.setup.doctor import check_robot
from system1_agent.sim.ros.messages import reading_to_message
from system1_agent.vocabulary import Endpoint

SENSORS = {
    "front": {"type": "range", "topic": "front", "mount": {"x": 0.15}},
    "rear": {"type": "range", "topic": "rear", "mount": {"x": -0.15, "yaw": math.pi}},
}
CLIFF = {"type": "range", "topic": "cliff", "mount": {"x": 0.1, "z": 0.1, "pitch": 0.5}}
EYE = {"type": "camera", "topic": "eye", "mount": {"x": 0.15, "z": 0.12, "pitch": 0.25}}
PICTURE = (
    np.random.default_rng(0).integers(90, 140, (12, 16, 3), np.uint8).repeat(8, 0).repeat(8, 1)
)


@pytest.fixture
def robot():
    return Robot().play("front", sonar()).play("rear", sonar())


def problems(heard, sensors=None, **settings):
    settings = Settings.from_dict({**settings, "sensors": {**SENSORS, **(sensors or {})}})
    return [p for p in check_robot(settings, heard).problems if p.subject != "drops"]


def only(heard, subject, symptom, remedy, *, unfit=True, sensors=None, **settings):
    (problem,) = problems(heard, sensors, **settings)
    assert (problem.subject, problem.unfit) == (subject, unfit)
    assert symptom in problem.symptom and remedy in problem.remedy
    return problem


def front(**changes):
    return {"front": {**SENSORS["front"], **changes}}


def test_a_sound_robot_is_warned_only_of_drops(robot):
    (problem,) = check_robot(Settings.from_dict({"sensors": SENSORS}), robot).problems
    assert (problem.subject, problem.unfit) == ("drops", False)


@pytest.mark.parametrize(
    ("make", "how", "symptom", "remedy", "unfit"),
    [
        (sonar(), {"seconds": 0}, "/front is silent", "driver's log", True),
        (sonar(), {"rate": 2}, "a reading comes every 0.50 s", "timeout: 1.3", True),
        (sonar(), {"rate": 1, "seconds": 1}, "only one reading", "rate", True),
        (sonar(), {"age": 1.0}, "1.00 s old on arrival", "chrony", True),
        (sonar(), {"age": 30.0}, "30.00 s old on arrival", "chrony", True),
        (sonar(), {"age": 70.0}, "70.0 s behind", "chrony", False),
        (sonar(), {"age": -5.0}, "5.0 s ahead", "chrony", False),
        (sonar(), {"age": None}, "stamps are zero", "latency", False),
        (imu(), {}, "publishes Imu, and not Range", "topic", True),
        (sonar(120.0, max_range=400.0), {}, "cm or mm", "metres", True),
        (sonar(120.0), {}, "cm or mm", "metres", True),
        (sonar(field_of_view=30.0), {}, "degrees", "field_of_view: 0.52", True),
        (sonar(math.nan), {}, "NaN", "driver", True),
        (lambda _: Range(range=-math.inf), {}, "own body", "mount", True),
    ],
)
def test_a_rangers_faults_are_named(robot, make, how, symptom, remedy, unfit):
    only(robot.play("front", make, **how), "front", symptom, remedy, unfit=unfit)


@pytest.mark.parametrize("no_echo", [math.inf, 4.0, 65.535])
def test_no_echo_is_no_wrong_unit(robot, no_echo):
    assert not problems(robot.play("front", lambda _: Range(range=no_echo, max_range=4.0)))


def test_a_storage_folder_that_cannot_be_made(robot, tmp_path):
    (tmp_path / "file").touch()
    storage = {"directory": str(tmp_path / "file/below")}
    only(robot, "storage", "start with an emergency stop", "storage.directory", storage=storage)


def test_a_mistyped_topic_gets_the_topics_of_its_type(robot):
    only(robot, "front", "nothing publishes /frnt", "front, rear", sensors=front(topic="frnt"))


def test_a_reliable_subscription_to_a_best_effort_driver(robot):
    robot.play("front", sonar(), reliable=False)
    assert not problems(robot)
    only(robot, "front", "best effort", "qos: best_effort", sensors=front(qos="reliable"))


def test_a_mount_comes_from_tf_static_or_is_missed(robot):
    unmounted = {"front": {"type": "range", "topic": "front"}}
    robot.play("front", sonar(), frame="nose")
    only(robot, "front", "does not link its frame 'nose'", "mount", sensors=unmounted)
    robot.tree.add(transforms(nose=(0.15, 0, 0.05, 0)))
    assert not problems(robot, unmounted)


def test_a_mount_in_centimetres(robot):
    only(robot, "front", "2.00 m from the centre", "metres", sensors=front(mount={"x": 2}))


def test_an_imu_in_g_is_mended_by_the_remedy(robot):
    robot.play("imu", imu(1.0), rate=50)
    sensor = {"type": "imu", "topic": "imu"}
    only(robot, "imu", "data in g", "acceleration_unit: g", sensors={"imu": sensor})
    assert not problems(robot, {"imu": {**sensor, "acceleration_unit": "g"}})


@pytest.mark.parametrize("mount", [{"yaw": 1.0}, {"roll": math.pi, "yaw": 3.0}])
def test_the_proposed_mask_hides_the_body_from_a_lidar(robot, mount):
    robot.play("scan", lidar({*range(40, 50), *range(175, 186)}), rate=10)
    sensor = {"type": "scan", "topic": "scan", "mount": mount}
    problem = only(robot, "scan", "own body, 0.08 m", "mask", sensors={"scan": sensor})
    mask = [float(angle) for angle in re.findall(r"-?\d\.\d\d", problem.remedy)]
    assert not problems(robot, {"scan": {**sensor, "mask": mask}})


def test_a_silent_bumper_may_send_only_changes(robot):
    robot.play("bump", lambda _: Bool(), seconds=0)
    sensor = {"type": "bumper", "topic": "bump"}
    only(robot, "bump", "silent", "on_change", sensors={"bump": sensor})
    assert not problems(robot, {"bump": {**sensor, "on_change": True}})


def test_a_sensor_that_only_advises_cannot_make_it_unfit(robot):
    spare = {"spare": {**SENSORS["front"], "topic": "spare", "authority": "advise"}}
    only(robot, "spare", "nothing publishes", "driver", unfit=False, sensors=spare)


def test_uncovered_directions(robot):
    sideways = {"x": 0.0, "y": 0.15, "yaw": 1.57}
    only(robot, "coverage", "forward, no sensor", "add a sensor", sensors=front(mount=sideways))
    rear = {"rear": {**SENSORS["rear"], "mount": sideways}}
    only(robot, "coverage", "backward", "blind_speed: 0", unfit=False, sensors=rear)
    found = problems(robot, robot={"drive": "omnidirectional"})
    assert [p.symptom.partition(",")[0] for p in found] == ["to the left", "to the right"]


def test_the_proposed_top_speed_is_one_that_the_cliff_sensor_allows(robot):
    robot.play("cliff", sonar(0.1 / math.sin(0.5)))
    body = {"max_speed": 1.0, "blind_speed": 0}
    problem = only(robot, "max_speed", "from 1 m/s", "set", sensors={"cliff": CLIFF}, robot=body)
    speed = float(re.search(r"max_speed: ([\d.]+)", problem.remedy)[1])
    assert 0.2 < speed < 0.5
    assert not problems(robot, {"cliff": CLIFF}, robot={**body, "max_speed": speed})


def test_a_robot_that_would_not_move_is_not_fit(robot):
    only(robot.play("front", sonar(0.08)), "front", "would not drive forward", "open floor")
    robot.play("front", sonar()).play("rear", sonar(0.08))
    only(robot, "rear", "would not drive backward", "open floor", unfit=False)


def test_it_is_told_how_to_reverse_where_there_are_no_drops(robot):
    robot.play("cliff", sonar(0.1 / math.sin(0.5)))
    body, sensors = {"max_speed": 0.2}, {"cliff": CLIFF}
    only(robot, "arbiter", "backward", "no_drops: true", unfit=False, sensors=sensors, robot=body)
    assert not problems(robot, sensors, robot={**body, "no_drops": True})


def test_a_teleop_that_does_not_repeat_its_commands(robot):
    robot.play("cmd_vel_in", lambda _: Twist(linear=Vector3(x=0.2)), rate=1)
    only(robot, "cmd_vel_in", "not repeated for 1.0 s", "cmd_vel.timeout", unfit=False)
    robot.wire("cmd_vel_in", [Endpoint("/teleop_twist_keyboard", TWIST)])
    only(robot, "cmd_vel_in", "each key press", "cmd_vel.timeout: 0.7", unfit=False)
    assert not problems(robot, cmd_vel={"timeout": 0.7})


def test_a_cliff_sensor_that_finds_no_floor(robot):
    robot.play("cliff", sonar(0.6))
    body = {"max_speed": 0.2, "blind_speed": 0}
    only(robot, "cliff", "lower", "z and pitch", sensors={"cliff": CLIFF}, robot=body)


@pytest.mark.parametrize(
    ("topic", "publishers", "subscribers", "symptom", "remedy"),
    [
        ("cmd_vel", [("/nav", TWIST)], [("/base", TWIST)], "/nav publishes", "cmd_vel_in"),
        ("cmd_vel", [], [("/base", STAMPED)], "wants TwistStamped", "output: stamped"),
        ("cmd_vel", [], [("/base", TWIST, True, True)], "transient local", "volatile"),
        ("cmd_vel", [("/arbiter", TWIST)], [], "no base listens", "driver"),
        ("cmd_vel_in", [("/nav", STAMPED)], [], "sends TwistStamped", "input: stamped"),
    ],
)
def test_miswired_commands(robot, topic, publishers, subscribers, symptom, remedy):
    robot.wire(topic, *([Endpoint(*end) for end in ends] for ends in (publishers, subscribers)))
    only(robot, topic, symptom, remedy)


def test_a_second_way_to_the_base(robot):
    robot.wire("joy_vel", [Endpoint("/joy", TWIST)], [Endpoint("/base", TWIST)])
    only(robot, "cmd_vel", "/base also hears /joy_vel", "before the arbiter", unfit=False)


def test_a_remapped_output_is_followed(robot):
    del robot.topics["/cmd_vel"]
    wheels = robot.wire("wheels/cmd_vel", subscribers=[Endpoint("/base", TWIST)])
    only(robot, "cmd_vel", "no base listens", "topics.cmd_vel: /wheels/cmd_vel")
    robot.remaps = {"cmd_vel": "wheels/cmd_vel"}
    assert not problems(robot)
    robot.remaps, wheels.publishers = {}, [Endpoint("/arbiter", TWIST)]
    assert not problems(robot)


def test_a_simulated_clock_that_is_missing(robot):
    only(robot, "clock", "nothing publishes /clock", "unset", use_sim_time=True)


def test_a_missing_model(robot, tmp_path):
    robot.play("eye", camera(PICTURE), rate=10)
    only(robot, "eye", "gone", "model", sensors={"eye": {**EYE, "model": str(tmp_path / "gone")}})


def test_a_model_that_is_too_slow(robot, monkeypatch):
    predict, clock = Model.predict, [0.0]

    def slowly(model, picture):
        clock[0] += 0.3
        return predict(model, picture)

    monkeypatch.setattr(Model, "predict", slowly)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    found = problems(robot.play("eye", camera(PICTURE), rate=10), {"eye": EYE})
    assert [p.unfit for p in found if "takes 300 ms a frame" in p.symptom] == [True]
    (load,) = (p for p in found if p.subject == "processor")
    assert "% of a core" in load.symptom and "lower sensors.eye.max_rate" in load.remedy


def test_a_judges_share_of_a_core_follows_the_rate_that_it_judges(robot, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) * 0.004)
    settings = Settings.from_dict({"sensors": {"eye": {**EYE, "max_rate": 5}}})
    (load,) = check_robot(settings, robot.play("eye", camera(PICTURE), rate=10)).load.judges
    assert (load.sensor, load.rate) == ("eye", 5) and load.share == pytest.approx(5 * load.seconds)
    assert load.seconds >= 0.004 - 1e-9


def test_the_planner_must_answer_by_its_deadline(robot):
    answer = model_server.answer("wait")
    with model_server.ModelServer(answer, model_server.slow(60, answer)) as server:
        assert not problems(robot, planner=server.settings(deadline=60))
        late = server.settings(deadline=0.2)
        only(robot, "planner", "by the deadline", "planner.deadline", unfit=False, planner=late)
        unknown = server.settings(model="other")
        only(robot, "planner", "other", "ollama pull", unfit=False, planner=unknown)
    only(robot, "planner", "nothing serves", "launch", unfit=False, planner={"backend": "remote"})


@pytest.mark.parametrize(
    ("authority", "found"),
    [
        ("stop", {"drops": "only a camera"}),
        ("slow", {"authority": "no sensor may stop", "drops": "nothing that may stop"}),
    ],
)
def test_only_a_sensor_that_may_stop_the_robot_counts(authority, found):
    settings = Settings.from_dict({"sensors": {"eye": {**EYE, "authority": authority}}})
    told = {
        p.subject: p for p in check_robot(settings, Robot().play("eye", camera(PICTURE))).problems
    }
    assert all(told[subject].symptom.startswith(words) for subject, words in found.items())
    assert ("authority" in told and told["authority"].unfit) == (authority == "slow")


def test_a_topic_with_several_rangers_needs_a_frame_id_for_each(robot):
    robot.play("front", sonar(), frame=("a", "b"))
    only(robot, "front", "carries several rangers: a, b", "frame_id")
    only(robot, "front", "no reading has its frame_id", "a, b", sensors=front(frame_id="c"))
    assert not problems(robot, front(frame_id="a"))


def test_nav2s_docking_server_gets_a_recipe_that_works(robot):
    nav2, base = [Endpoint("/docking_server", TWIST)], [Endpoint("/base", TWIST)]
    robot.wire("cmd_vel", publishers=nav2, subscribers=base)
    only(robot, "cmd_vel", "bypasses", "cmd_vel_in: cmd_vel, cmd_vel: cmd_vel_safe")
    del robot.topics["/cmd_vel_in"]
    robot.wire("cmd_vel", publishers=nav2)
    robot.wire("cmd_vel_safe", subscribers=base)
    robot.remaps = {"cmd_vel_in": "cmd_vel", "cmd_vel": "cmd_vel_safe"}
    assert not problems(robot)


def test_a_create_3_whose_reports_are_ignored_is_unfit(robot):
    robot.wire(
        "hazard_detection", [Endpoint("/base", "irobot_create_msgs/msg/HazardDetectionVector")]
    )
    only(robot, "sensors", "ignores /hazard_detection", "type: create3")


@pytest.mark.parametrize("pitch", [0.15, 0.5])
def test_a_depth_camera_passes_unless_its_mount_is_far_off(robot, pitch):
    eye = Depth(x=0.15, pitch=pitch, true_pitch=0.15)
    robot.play("eye", lambda n: reading_to_message(eye.reading("", 0, eye.depths(seed=n))), rate=10)
    found = problems(robot, {"eye": eye.settings("eye")})
    assert any(each.unfit and "pitch" in each.remedy for each in found) == (pitch > 0.2)
